"""Streaming a data set from the Hugging Face hub, through `datasets`."""

import os
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from itertools import islice
from typing import Any

from g2lc.errors import DataError, first_line

_WAITS = (5, 20, 60, 240)  # seconds; the hub counts requests over five minutes


def hub_splits(name: str) -> dict[str, list[Callable[[], Iterator[Mapping[str, Any]]]]]:
    """Each split's shards, as functions that give their rows. A name may end in `:subset`."""
    os.environ.setdefault("HF_UPDATE_DOWNLOAD_COUNTS", "0")  # or it calls the hub even for local files
    import datasets

    try:
        splits = datasets.load_dataset(*name.rsplit(":", 1), streaming=True)
    except Exception as error:  # datasets raises many kinds, and none of its own
        raise DataError(f"cannot get {name} from the hub ({first_line(error)})") from None
    return {
        str(key): [partial(_rows, split.shard(split.num_shards, at), name) for at in range(split.num_shards)]
        for key, split in splits.items()
    }


def _rows(dataset: Any, name: str) -> Iterator[Mapping[str, Any]]:
    """A stream that the hub refuses or drops is waited for, and taken up where it was."""
    done, waits = 0, iter(_WAITS)
    while True:
        try:
            # `iter`, unlike `__iter__`, does not shard again inside a DataLoader's worker.
            for batch in islice(dataset.iter(batch_size=1000), done, None):
                yield from (dict(zip(batch, row, strict=True)) for row in zip(*batch.values(), strict=True))
                done, waits = done + 1, iter(_WAITS)
            return
        except Exception as error:  # of requests, httpx, fsspec or pyarrow, by version
            if (seconds := next(waits, None)) is None:
                raise DataError(f"cannot read {name} from the hub ({first_line(error)}); try again later") from None
            print(f"g2lc: the hub failed ({first_line(error)}); trying again in {seconds} s", file=sys.stderr)
            time.sleep(seconds)
