"""Streaming a data set from the Hugging Face hub, through `datasets`."""

import os
import re
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from g2lc.errors import DataError, first_line

_WAITS = (5, 20, 60, 240)  # seconds; the hub counts requests over five minutes
_HUB_NAME = re.compile(r"(?P<owner>\w[\w.-]*)/[\w.-]+(:[\w.-]+)?(@\w[\w./-]*)?")
_SUBSET = re.compile(r":([\w.-]+)$")

Rows = Callable[[], Iterator[Mapping[str, Any]]]


def is_hub_name(name: str) -> bool:
    """Return True for `owner/name[:subset][@revision]`, unless `owner` is a local folder."""
    match = _HUB_NAME.fullmatch(name)
    return match is not None and not Path(match["owner"]).exists()


def hub_splits(name: str, name_classes: bool = False) -> dict[str, list[Rows]]:
    """Return each split's shards, as functions that give their rows.

    `name` is `owner/name[:subset][@revision]`, or a local copy's folder with perhaps a `:subset`.
    If `name_classes`, a numbered class is given as its name, where the data set has one for it.
    """
    os.environ.setdefault("HF_UPDATE_DOWNLOAD_COUNTS", "0")  # or it calls the hub even for local files
    import datasets

    address = name
    revision = ""
    if is_hub_name(name):  # in a folder's path, "@" is an ordinary character
        address, _, revision = name.partition("@")
    repository_and_subset = _SUBSET.split(address)[:2]
    try:
        splits = datasets.load_dataset(*repository_and_subset, revision=revision or None, streaming=True)
    except Exception as error:  # datasets raises many kinds, and none of its own
        raise DataError(f"cannot get {name} from the hub ({first_line(error)})") from None
    shards: dict[str, list[Rows]] = {}
    for key, split in splits.items():
        names = class_names(split.features.to_dict()) if name_classes and split.features else {}
        parts = [split.shard(split.num_shards, index) for index in range(split.num_shards)]
        shards[str(key)] = [partial(_named_rows, part, name, names) for part in parts]
    return shards


def class_names(features: Mapping[str, Any]) -> dict[str, list[str]]:
    """Return the names of the classes of each column that numbers them, from features as `datasets` stores them."""
    return {
        column: list(feature["names"])
        for column, feature in features.items()
        if isinstance(feature, dict) and feature.get("_type") == "ClassLabel"
    }


def with_class_names(row: Mapping[str, Any], names: Mapping[str, list[str]]) -> dict[str, Any]:
    """Return the row with each class's number replaced by its name. -1, for no class, becomes None.

    The numbers alone mislead: 0 is a pair that differs in GLUE's QQP, and an entailment in its RTE.
    """
    named = dict(row)
    for column, classes in names.items():
        number = row.get(column)
        if isinstance(number, int) and number < len(classes):
            named[column] = classes[number] if number >= 0 else None
    return named


def _named_rows(dataset: Any, name: str, names: Mapping[str, list[str]]) -> Iterator[Mapping[str, Any]]:
    return (with_class_names(row, names) for row in _rows(dataset, name))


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
