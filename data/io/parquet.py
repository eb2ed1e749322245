"""Parquet files, read and written a few rows at a time."""

import math
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from itertools import islice
from pathlib import Path
from typing import IO, Any

from g2lc.data.io.cell import Cell, shown, with_all_digits
from g2lc.data.io.json_values import to_json
from g2lc.data.io.lines import kind_of, room_to_expand, too_packed
from g2lc.errors import DataError, first_line
from g2lc.support import limits

MAGIC = b"PAR1"
_READ = 32  # rows at a time
_WRITTEN = 2000  # rows at a time
_LEAST_ROW = 20  # bytes that a row counts as


def is_parquet(path: Path, name: str) -> bool:
    """Return True if the file begins as Parquet does, and also ends or is named so."""
    with path.open("rb") as file:
        if file.read(len(MAGIC)) != MAGIC:
            return False
        file.seek(-len(MAGIC), os.SEEK_END)
        return file.read() == MAGIC or kind_of(Path(name)) == "parquet"


def read_parquet(path: Path, name: str) -> Iterator[dict[str, Any]]:
    """Yield the rows, with values that JSON can hold."""
    import pyarrow as pa
    from pyarrow import parquet

    try:
        with parquet.ParquetFile(path, buffer_size=1 << 20, pre_buffer=False) as file:
            room = room_to_expand(path)
            groups = map(file.metadata.row_group, range(file.num_row_groups))
            if max(sum(group.total_byte_size for group in groups), _LEAST_ROW * file.metadata.num_rows) > room:
                raise too_packed(name)
            # A value that is repeated is stored once, so the sizes on record say little of a batch's.
            for batch in file.iter_batches(_READ, use_threads=False):
                room -= batch.nbytes
                if room < 0 or batch.nbytes > limits.EXPANDED_BYTES:
                    raise too_packed(name)
                columns = list(map(_readable, batch.columns))
                yield from map(_plain, pa.RecordBatch.from_arrays(columns, batch.schema.names).to_pylist())
    except (OSError, ValueError, OverflowError, pa.ArrowException) as error:
        raise DataError(f"cannot read {name}: {first_line(error)}") from None


def _readable(column: Any) -> Any:
    """A short float as the number that it was written from, and as text a time that Python cannot hold."""
    import pyarrow as pa

    kind = column.type
    if kind == pa.list_(pa.float32()):
        return column.cast(pa.list_(pa.string())).cast(pa.list_(pa.float64()))
    if kind == pa.float32():
        return column.cast(pa.string()).cast(pa.float64())
    try:
        if pa.types.is_temporal(kind):
            column.to_pylist()
    except (OverflowError, ValueError):
        return column.cast(pa.string())
    return column


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _plain(own) for key, own in value.items() if not key.startswith("__index_level_")}
    if isinstance(value, list | tuple):
        is_map = value and all(isinstance(item, tuple) for item in value)
        return {str(key): _plain(own) for key, own in value} if is_map else list(map(_plain, value))
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    if isinstance(value, float) and not math.isfinite(value):
        return None
    if value is None or isinstance(value, str | int | float):
        return with_all_digits(value)
    return f"{value:f}" if isinstance(value, Decimal) else shown(Cell(value))


def _chunks(rows: Iterable[Mapping[str, Any]]) -> Iterator[list[Mapping[str, Any]]]:
    left = iter(rows)
    while chunk := list(islice(left, _WRITTEN)):
        yield chunk


def _column(chunk: Sequence[Mapping[str, Any]], name: str) -> list[Any]:
    return [None if (value := row.get(name)) == {} else value for row in chunk]  # Parquet has no empty struct


def _as_text(value: object) -> str | None:
    return None if value is None else to_json(value) if not isinstance(value, str) else _plain(_bytes(value))


def _holds(kind: Any, values: Sequence[Any]) -> bool:
    import pyarrow as pa

    try:
        pa.array(values, kind)
    except (ValueError, TypeError, OverflowError, pa.ArrowException):
        return False
    return not (pa.types.is_floating(kind) and any(isinstance(value, bool) for value in values))


def _bytes(text: str) -> bytes:
    return text.encode(errors="backslashreplace")


def write_parquet(file: IO[bytes], rows: Callable[[], Iterable[Mapping[str, Any]]], names: Sequence[str]) -> None:
    """Each column has the one type that holds all its values, or else is text, with JSON for what is not."""
    import pyarrow as pa
    from pyarrow import parquet

    types: dict[str, Any] = dict.fromkeys(names, pa.null())
    if "meaning_changes" in types:  # so that a file in which every list is empty has the same schema
        change = pa.struct([("kind", pa.string()), ("text", pa.string()), ("start", pa.int64())])
        types["meaning_changes"] = pa.list_(change)
    for chunk in _chunks(rows()):
        for name in [name for name in names if types[name] is not None]:
            try:
                kinds = (types[name], pa.array(_column(chunk, name)).type)
                both = pa.unify_schemas([pa.schema([(name, kind)]) for kind in kinds], promote_options="permissive")
                types[name] = None if "struct<>" in str(both.types[0]) else both.types[0]
            except (ValueError, TypeError, OverflowError, pa.ArrowException):
                types[name] = None
    types = {name: None if kind == pa.null() else kind for name, kind in types.items()}
    for chunk in _chunks(rows()):  # a float does not hold every integer, and would turn a truth into 1.0
        typed = [name for name in names if types[name] is not None]
        types |= dict.fromkeys(name for name in typed if not _holds(types[name], _column(chunk, name)))
    schema = pa.schema([(_as_text(name), pa.string() if kind is None else kind) for name, kind in types.items()])
    with parquet.ParquetWriter(file, schema) as writer:
        for chunk in _chunks(rows()):
            columns = [
                [_as_text(row.get(name)) for row in chunk] if kind is None else _column(chunk, name)
                for name, kind in types.items()
            ]
            writer.write_table(pa.table(columns, schema=schema))
