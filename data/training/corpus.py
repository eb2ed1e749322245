"""Where training data comes from: a file, a folder of splits, or a data set on the hub."""

import json
import random
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, compress, cycle, islice
from pathlib import Path
from typing import Any, Generic, Protocol, TypeVar

from g2lc.data.io.columns import NoFields
from g2lc.data.io.lines import kind_of, read_lines
from g2lc.data.io.parquet import read_parquet
from g2lc.data.io.requests import RowFile
from g2lc.data.io.tables import Header, read_records
from g2lc.data.training.hub import class_names, hub_splits, is_hub_name, with_class_names
from g2lc.errors import DataError
from g2lc.support.files import expanded

T = TypeVar("T")
T_co = TypeVar("T_co", covariant=True)
Shard = Callable[[], Iterator[T]]
Placed = tuple[str, Mapping[Any, Any]]  # where a row is, for messages, and the row

_TRAIN = re.compile(r"(?<![a-z])train(ing)?(?![a-z])")
_VALID = re.compile(r"(?<![a-z])(valid(ation)?|val|dev|heldout)(?![a-z])")
_EXTENSIONS = re.compile(r"(\.(txt|[ct]sv|jsonl?|ndjson|parquet|gz|bz2|xz))+$")
_HOLD_EVERY, _HOLD_WITHIN = 20, 60_000


class Reader(Protocol[T_co]):
    """What a kind of model takes from the data."""

    wants: str  # what to tell a user to pass

    def from_rows(self, rows: Iterable[Placed]) -> Iterator[T_co]: ...

    def from_text(self, path: Path) -> Iterator[T_co]: ...


@dataclass(frozen=True)
class Corpus(Generic[T]):
    """A data set's training and validation splits, each as shards that can be read again."""

    train: Sequence[Shard[T]]
    valid: Sequence[Shard[T]]


def read_shards(shards: Sequence[Shard[T]], part: int = 0, parts: int = 1, seed: int | None = None) -> Iterator[T]:
    """One of `parts` disjoint and equal shares: whole shards if there are plenty, and else slices of at most three."""
    mine: dict[int, list[bool]] = {}  # for a shard, which of every `parts` items in it are ours
    if len(shards) >= 2 * parts:
        mine = {index: [True] for index in range(part, len(shards), parts)}
    for unit in () if mine else range(part * len(shards), (part + 1) * len(shards)):
        mine.setdefault(unit // parts, [False] * parts)[unit % parts] = True
    order = list(mine)
    if seed is not None:
        random.Random(seed).shuffle(order)
    return chain.from_iterable(compress(shards[index](), cycle(mine[index])) for index in order)


def open_corpus(data: str, reader: Reader[T]) -> Corpus[T]:
    """Open the corpus in a file, a folder or a data set on the hub.

    With no validation split, every 20th of the first 60,000 items is held out as one.
    """
    corpus = open_splits(data, reader)
    if corpus.valid:
        return corpus
    first, *others = corpus.train
    return Corpus([partial(_held, first, False), *others], [partial(_held, first, True)])


def open_splits(data: str, reader: Reader[T]) -> Corpus[T]:
    """Open the splits that a file, a folder or a data set on the hub has. There may be no validation split."""
    path = expanded(data)
    if path.is_dir():
        train, valid = ([file_shard(file, reader) for file in _split_files(path, name)] for name in (_TRAIN, _VALID))
        if not train:
            raise DataError(f"{data} holds no file with 'train' in its name; {_advice(reader)}")
    elif path.exists():
        train, valid = [file_shard(path, reader)], []
    elif is_hub_name(data):
        train, valid = _hub_shards(data, reader)
    else:
        raise DataError(f"{data} does not exist; {_advice(reader)}")
    return Corpus(train, valid)


def is_held_out(index: int) -> bool:
    """Return True if the item at this index is kept for validation, in data that has no split for that."""
    return index < _HOLD_WITHIN and index % _HOLD_EVERY == 1


def _advice(reader: Reader[Any]) -> str:
    return f"pass DATA= (or --data) {reader.wants}, or a folder with train and valid files"


def _held(shard: Shard[T], out: bool) -> Iterator[T]:
    for index, item in enumerate(islice(shard(), _HOLD_WITHIN if out else None)):
        if is_held_out(index) == out:
            yield item


def visible_files(folder: Path) -> list[Path]:
    """Every file below a folder, but for hidden ones."""
    inside = (file for file in folder.rglob("*") if file.is_file())
    return sorted(file for file in inside if not any(part[0] == "." for part in file.relative_to(folder).parts))


def _split_files(folder: Path, split: re.Pattern[str]) -> list[Path]:
    """`valid.tsv` wins over `search-valid.jsonl`, and a file that comes in two formats is read once."""
    by_name = {_EXTENSIONS.sub("", str(file.relative_to(folder)).lower()): file for file in visible_files(folder)}
    exact = [file for name, file in by_name.items() if split.fullmatch(name)]
    return exact or [file for name, file in by_name.items() if split.search(name)]


def file_shard(path: Path, reader: Reader[T]) -> Shard[T]:
    """One file as a shard, read in the format that its extension names."""
    formats = {"parquet": _parquet_rows, "jsonl": _json_rows, "ndjson": _json_rows, "json": _json_rows}
    rows = formats.get(kind_of(path))
    return partial(_through, reader, partial(rows, path)) if rows else partial(reader.from_text, path)


def _through(reader: Reader[T], rows: Callable[[], Iterable[Placed]]) -> Iterator[T]:
    return reader.from_rows(rows())


def column_name(name: object) -> str:
    """A column's name without case, spaces or joiners, for comparing."""
    return re.sub(r"[\s_-]", "", str(name).lower())


def table_rows(path: Path, header: Header) -> Iterator[Placed]:
    """A table's rows by column name. A bad row is an error."""
    for record in read_records(read_lines(path), header):
        if record.error:
            raise DataError(f"{path}, line {record.line}: {record.error}")
        yield f"{path}, line {record.line}", dict(zip(header.names, record.cells, strict=True))


def _json_rows(path: Path) -> Iterator[Placed]:
    for number, row in enumerate(RowFile(path, str(path), "text", columns=NoFields()), 1):
        if row.error:
            raise DataError(row.error)
        if not row.blank:
            yield f"{path}, line {row.line}" if row.line else f"{path}, row {number}", row.fields


def _parquet_rows(path: Path) -> Iterator[Placed]:
    names = _parquet_class_names(path)
    for number, row in enumerate(read_parquet(path, str(path)), 1):
        yield f"{path}, row {number}", with_class_names(row, names)


def _parquet_class_names(path: Path) -> dict[str, list[str]]:
    """Return the names of the numbered classes in a Parquet file that `datasets` wrote."""
    import pyarrow as pa
    from pyarrow import parquet

    try:
        return class_names(json.loads(parquet.read_schema(path).metadata[b"huggingface"])["info"]["features"])
    except (OSError, ValueError, LookupError, TypeError, AttributeError, pa.ArrowException):
        return {}  # it has none, or it is damaged, which reading its rows will say


def _hub_shards(name: str, reader: Reader[T]) -> tuple[list[Shard[T]], list[Shard[T]]]:
    try:
        splits = {
            key: [partial(_through, reader, partial(_placed, name, rows)) for rows in own]
            for key, own in hub_splits(name, name_classes=True).items()
        }
    except DataError as error:
        raise DataError(f"{error}; {_advice(reader)}") from None
    if "train" not in splits:
        raise DataError(f"{name} has no split named train, only {', '.join(splits)}; {_advice(reader)}")
    return list(splits["train"]), list(next((own for key, own in splits.items() if _VALID.search(key)), ()))


def _placed(name: str, rows: Callable[[], Iterable[Mapping[str, Any]]]) -> Iterator[Placed]:
    return ((f"{name}, row {number} of a shard", row) for number, row in enumerate(rows(), 1))
