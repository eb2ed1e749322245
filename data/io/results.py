"""Result rows to a file: JSON Lines, JSON, CSV, TSV, a workbook, Parquet or plain sentences."""

import csv
import gzip
import io
import re
from collections.abc import Callable, Collection, Iterable, Mapping
from pathlib import Path
from typing import Any, TextIO

from g2lc.data.io.json_values import to_json
from g2lc.data.io.lines import kind_of
from g2lc.data.io.parquet import write_parquet
from g2lc.data.io.result_workbook import write_workbook
from g2lc.data.io.row import Row
from g2lc.errors import DataError
from g2lc.result import OUTPUT_FIELDS

Rows = Callable[[], Iterable[Mapping[str, Any]]]  # can be read twice

_BINARY = ("xlsx", "parquet")
_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_NUMBER = re.compile(r"[+-]?\d[\d.,]*(?:[eE][+-]?\d+)?%?")


def to_line(row: Mapping[str, Any]) -> str:
    """One line whatever the row, so that output lines match input lines. Alternatives are parted by tabs."""
    texts = [alternative["output"] for alternative in row["alternatives"]]
    return "\t".join(re.sub(r"\r\n|[\n\r]", " ", text) for text in texts)


def _cell(value: object) -> str:
    """A spreadsheet would run a cell that starts like a formula. The apostrophe keeps it text."""
    text = "" if value is None else value if isinstance(value, str) else to_json(value)
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def unguarded(cell: str) -> str:
    """A cell of a table that was written here, without the apostrophe that keeps it from being a formula."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell, 1) else cell


def _columns(names: Collection[str]) -> list[str]:
    """The input's columns, then ours."""
    ours = [name for name in OUTPUT_FIELDS if name in names or (name == "error" and "output" in names)]
    return [*(name for name in names if name not in OUTPUT_FIELDS), *ours]


def _write_table(file: TextIO, rows: Rows, delimiter: str) -> None:
    names: dict[str, None] = {}
    plain, most = True, 0
    for row in rows():
        names |= dict.fromkeys(row)
        most = max(most, len(row.get("alternatives") or ()))
        plain = plain and to_json(row).isascii()
    columns, numbers = _columns(names), range(1, most + 1 if most > 1 else 1)
    options = [f"option_{n}" if f"option_{n}" not in names else f"output_option_{n}" for n in numbers]
    file.write("" if plain else "\ufeff")  # without the mark, Excel does not read UTF-8
    writer = csv.writer(file, delimiter=delimiter)
    writer.writerow(map(_cell, [*columns, *options]))
    for row in rows():
        texts = [one["output"] for one in row.get("alternatives") or ()] + [""] * most
        writer.writerow(map(_cell, [*map(row.get, columns), *texts[: len(options)]]))


def _write_json(file: TextIO, rows: Rows) -> None:
    file.write("[")
    file.writelines(f"{',' if index else ''}\n{to_json(row)}" for index, row in enumerate(rows()))
    file.write("\n]\n")


_WRITERS: dict[str, Callable[[TextIO, Rows], None]] = {
    "csv": lambda file, rows: _write_table(file, rows, ","),
    "tsv": lambda file, rows: _write_table(file, rows, "\t"),
    "json": _write_json,
    "txt": lambda file, rows: file.writelines(to_line(row) + "\n" for row in rows()),
    "jsonl": lambda file, rows: file.writelines(to_json(row) + "\n" for row in rows()),
}


def check_output_name(path: Path) -> None:
    """Refuse a format that cannot be written, before any work is done."""
    if kind_of(path) in ("xls", "xlsm", "xlsb", "ods") or (kind_of(path) in _BINARY and path.suffix.lower() == ".gz"):
        raise DataError(f"cannot write {path}; name a file that ends in .{', .'.join([*_WRITERS, *_BINARY])}")


def write_rows(path: Path, rows: Rows, like: Path | None = None, inputs: Iterable[Row] = ()) -> None:
    """In the format that the extension of `like`, or else of `path`, names; as JSON Lines if it names none.

    A workbook gives back the cells of the `inputs`, which can be read twice.
    """
    like = like or path
    with path.open("wb") as raw:
        if kind_of(like) == "xlsx":
            write_workbook(raw, rows, inputs)
        elif kind_of(like) == "parquet":
            write_parquet(raw, rows, _columns(dict.fromkeys(name for row in rows() for name in row)))
        else:
            stream = gzip.GzipFile("", "wb", fileobj=raw, mtime=0) if like.suffix.lower() == ".gz" else raw
            with io.TextIOWrapper(stream, "utf-8", "backslashreplace", newline="") as file:
                _WRITERS.get(kind_of(like), _WRITERS["jsonl"])(file, rows)
