"""Result rows to a file: JSON Lines, JSON, CSV, TSV, a workbook, Parquet or plain sentences."""

import csv
import gzip
import io
import re
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, TextIO

from g2lc.data.io.json_values import to_json
from g2lc.data.io.layouts import NOTES, RESULTS, Layout, in_words
from g2lc.data.io.lines import kind_of
from g2lc.data.io.parquet import write_parquet
from g2lc.data.io.result_workbook import write_workbook
from g2lc.data.io.row import Row
from g2lc.errors import DataError

Rows = Callable[[], Iterable[Mapping[str, Any]]]  # can be read twice

_BINARY = ("xlsx", "parquet")
_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_NUMBER = re.compile(r"[+-]?\d[\d.,]*(?:[eE][+-]?\d+)?%?")


def _cell(value: object) -> str:
    """A spreadsheet would run a cell that starts like a formula. The apostrophe keeps it text."""
    text = "" if value is None else value if isinstance(value, str) else to_json(value)
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def unguarded(cell: str) -> str:
    """A cell of a table that was written here, without the apostrophe that keeps it from being a formula."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell, 1) else cell


def _write_table(file: TextIO, rows: Rows, layout: Layout, delimiter: str) -> None:
    """Write a CSV or TSV file. Its lists are JSON, so options and meaning changes also get columns that people read."""
    names: dict[str, None] = {}
    is_ascii = True
    has_changes = False
    most_options = 0
    for row in rows():
        names |= dict.fromkeys(row)
        is_ascii = is_ascii and to_json(row).isascii()
        has_changes = has_changes or bool(row.get("meaning_changes"))
        most_options = max(most_options, len(layout.options(row)))
    columns = layout.columns(names)
    readable = [f"option_{number}" for number in range(1, most_options + 1)] if most_options > 1 else []
    if has_changes:
        readable.append(NOTES)
    file.write("" if is_ascii else "\ufeff")  # without the mark, Excel does not read UTF-8
    writer = csv.writer(file, delimiter=delimiter)
    writer.writerow(map(_cell, [*columns, *(f"output_{name}" if name in names else name for name in readable)]))
    for row in rows():
        texts = {f"option_{number}": text for number, text in enumerate(layout.options(row), 1)}
        texts[NOTES] = in_words(row.get("meaning_changes") or ())
        writer.writerow(map(_cell, [*map(row.get, columns), *map(texts.get, readable)]))


def _write_json(file: TextIO, rows: Rows, layout: Layout) -> None:
    file.write("[")
    file.writelines(f"{',' if index else ''}\n{to_json(row)}" for index, row in enumerate(rows()))
    file.write("\n]\n")


_WRITERS: dict[str, Callable[[TextIO, Rows, Layout], None]] = {
    "csv": lambda file, rows, layout: _write_table(file, rows, layout, ","),
    "tsv": lambda file, rows, layout: _write_table(file, rows, layout, "\t"),
    "json": _write_json,
    "txt": lambda file, rows, layout: file.writelines(layout.line(row) + "\n" for row in rows()),
    "jsonl": lambda file, rows, layout: file.writelines(to_json(row) + "\n" for row in rows()),
}


def check_output_name(path: Path) -> None:
    """Refuse a format that cannot be written, before any work is done."""
    if kind_of(path) in ("xls", "xlsm", "xlsb", "ods") or (kind_of(path) in _BINARY and path.suffix.lower() == ".gz"):
        raise DataError(f"cannot write {path}; name a file that ends in .{', .'.join([*_WRITERS, *_BINARY])}")


def write_rows(
    path: Path, rows: Rows, like: Path | None = None, inputs: Iterable[Row] = (), layout: Layout = RESULTS
) -> None:
    """In the format that the extension of `like`, or else of `path`, names; as JSON Lines if it names none.

    A workbook gives back the cells of the `inputs`, which can be read twice.
    """
    like = like or path
    with path.open("wb") as raw:
        if kind_of(like) == "xlsx":
            write_workbook(raw, rows, inputs, layout)
        elif kind_of(like) == "parquet":
            write_parquet(raw, rows, layout.columns(dict.fromkeys(name for row in rows() for name in row)))
        else:
            stream = gzip.GzipFile("", "wb", fileobj=raw, mtime=0) if like.suffix.lower() == ".gz" else raw
            with io.TextIOWrapper(stream, "utf-8", "backslashreplace", newline="") as file:
                _WRITERS.get(kind_of(like), _WRITERS["jsonl"])(file, rows, layout)
