"""Where training sentences come from: a file, a folder of splits, or a data set on the hub."""

import glob
import os
import random
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any

from g2lc.data.lines import kind_of, read_lines
from g2lc.data.rows import RowFile
from g2lc.data.tables import HEADER_WITHIN, Header, find_header, read_records
from g2lc.errors import DataError, first_line

Shard = Callable[[], Iterator[str]]

_WHAT_TO_PASS = "pass DATA= (or --data) a text file with a sentence a line, or a folder with train and valid files"
_TRAIN = re.compile(r"(?<![a-z])train(ing)?(?![a-z])")
_VALID = re.compile(r"(?<![a-z])(valid(ation)?|val|dev|heldout)(?![a-z])")
_TEXT_COLUMNS = {"text", "sentence", "sentence1", "sentence2", "question1", "question2", "premise", "hypothesis"}
_HOLD_EVERY, _HOLD_WITHIN = 20, 60_000


@dataclass(frozen=True)
class Corpus:
    train: Sequence[Shard]
    valid: Sequence[Shard]


def read_shards(shards: Sequence[Shard], part: int = 0, parts: int = 1, seed: int | None = None) -> Iterator[str]:
    """One of `parts` disjoint shares: whole shards if there are plenty, else every `parts`-th sentence."""
    by_shard = len(shards) >= 2 * parts
    mine = list(shards[part::parts] if by_shard else shards)
    if seed is not None:
        random.Random(seed).shuffle(mine)
    sentences = chain.from_iterable(shard() for shard in mine)
    return sentences if by_shard else islice(sentences, part, None, parts)


def open_corpus(data: str) -> Corpus:
    """With no validation split, every 20th of the first 60,000 sentences is held out as one."""
    path = Path(data).expanduser()
    if path.is_dir():
        train, valid = ([_file_shard(file) for file in _split_files(path, name)] for name in (_TRAIN, _VALID))
        if not train:
            raise DataError(f"{data} holds no file with 'train' in its name; {_WHAT_TO_PASS}")
    elif path.exists():
        train, valid = [_file_shard(path)], []
    elif re.fullmatch(r"\w[\w.-]*/[\w.-]+", data) and not path.parent.exists():
        train, valid = _hub_shards(data)
    else:
        raise DataError(f"{data} does not exist; {_WHAT_TO_PASS}")
    if valid:
        return Corpus(train, valid)
    return Corpus([partial(_held, train[0], False), *train[1:]], [partial(_held, train[0], True)])


def _held(shard: Shard, out: bool) -> Iterator[str]:
    for index, sentence in enumerate(islice(shard(), _HOLD_WITHIN if out else None)):
        if (index < _HOLD_WITHIN and index % _HOLD_EVERY == 1) == out:
            yield sentence


def _split_files(folder: Path, name: re.Pattern[str]) -> list[Path]:
    inside = (file.relative_to(folder) for file in folder.rglob("*") if file.is_file())
    visible = (file for file in inside if not any(part.startswith(".") for part in file.parts))
    return sorted(folder / file for file in visible if name.search(str(file).lower()))


def _file_shard(path: Path) -> Shard:
    readers = {"parquet": _parquet_sentences, "jsonl": _json_sentences, "json": _json_sentences}
    return partial(readers.get(kind_of(path), _text_sentences), path)


def _is_text_column(name: object) -> bool:
    return re.sub(r"[\s_]", "", str(name).lower()) in _TEXT_COLUMNS


def _sentences(rows: Iterable[Mapping[Any, Any]], name: str) -> Iterator[str]:
    """Those of every text column, so that a file of pairs serves too."""
    for row in rows:
        texts = [text for column, text in row.items() if _is_text_column(column)]
        if not texts:
            raise DataError(f"{name} has no 'text' column, only {', '.join(map(str, row))}")
        yield from filter(None, (line.strip() for text in texts for line in str(text or "").splitlines()))


def _text_sentences(path: Path) -> Iterator[str]:
    """A sentence a line, unless the file is a table by its name or by a header with tabs."""
    header = find_header(list(islice(read_lines(path), HEADER_WITHIN)), _is_text_column)
    is_table = kind_of(path) in ("csv", "tsv")
    if header and (is_table or (header.delimiter == "\t" and len(header.names) > 1)):
        return _sentences(_table_rows(path, header), str(path))
    if is_table:
        raise DataError(f"{path} has no header with a 'text' column; add one, or name the file .txt")
    return filter(None, map(str.strip, read_lines(path)))


def _table_rows(path: Path, header: Header) -> Iterator[dict[str, str]]:
    for record in read_records(read_lines(path), header):
        if record.error:
            raise DataError(f"{path}, line {record.line}: {record.error}")
        yield dict(zip(header.names, record.cells, strict=True))


def _json_sentences(path: Path) -> Iterator[str]:
    for row in RowFile(path, str(path), "text"):
        if row.error:
            raise DataError(row.error)
        yield from _sentences([row.fields], str(path))


def _datasets() -> Any:
    os.environ.setdefault("HF_UPDATE_DOWNLOAD_COUNTS", "0")  # or it calls the hub even for local files
    import datasets

    return datasets


def _parquet_sentences(path: Path) -> Iterator[str]:
    return _dataset_sentences(_datasets().IterableDataset.from_parquet(glob.escape(str(path))), str(path))


def _hub_shards(name: str) -> tuple[list[Shard], list[Shard]]:
    try:
        splits = _datasets().load_dataset(name, streaming=True)
        train = splits["train"]
    except Exception as error:  # datasets raises many kinds, and none of its own
        raise DataError(f"cannot get {name} from the hub ({first_line(error)}); {_WHAT_TO_PASS}") from None

    def shards(split: Any) -> list[Shard]:
        count = split.num_shards
        return [partial(_dataset_sentences, split.shard(count, index), name) for index in range(count)]

    valid = next((split for key, split in splits.items() if _VALID.search(key)), None)
    return shards(train), [] if valid is None else shards(valid)


def _dataset_sentences(dataset: Any, name: str) -> Iterator[str]:
    # `iter`, unlike `__iter__`, does not shard again inside a DataLoader's worker.
    for batch in dataset.iter(batch_size=1000):
        yield from _sentences((dict(zip(batch, row, strict=True)) for row in zip(*batch.values(), strict=True)), name)
