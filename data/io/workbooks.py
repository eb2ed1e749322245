"""Reading an Excel workbook (.xlsx), one row at a time."""

import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from datetime import datetime, time
from functools import cache
from pathlib import Path
from typing import IO, Any, NamedTuple

from g2lc import limits
from g2lc.data.io.cell import Cell
from g2lc.data.io.lines import ZIP, room_to_expand, too_packed
from g2lc.errors import DataError, G2LCError, first_line

SHEET_ROWS = 1_048_576  # as in Excel
_EMPTY = Cell()
_NUMBER_FORMAT = re.compile(r"([^#0?]*)([#0,]*0)(?:\.(0+))?([^#0?]*)")
_LITERALS = re.compile(r'"([^"]*)"|\[\$([^\]-]*)[^\]]*\]|\\(.)|\[[^\]]*\]|[_*].')
_ESCAPE = re.compile(r"_x(00[0-9A-F]{2})_")


class Sheet(NamedTuple):
    """A sheet's name and its rows, each without its empty end."""

    name: str
    hidden: bool
    rows: Iterator[list[Cell]]


def is_workbook(path: Path) -> bool:
    """Whether the file is a zip archive, as a workbook is."""
    with path.open("rb") as file:
        return file.read(len(ZIP)) == ZIP


def shown(cell: Cell) -> str:
    """A cell's text: a number as its format shows it, and a date as ISO 8601, since its look depends on the reader."""
    value = cell.value
    if isinstance(value, datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    if isinstance(value, time):
        return value.isoformat("auto" if value.second else "minutes")
    if isinstance(value, bool) or not isinstance(value, int | float):
        return "" if value is None else str(value)
    if not (parts := _NUMBER_FORMAT.fullmatch(_LITERALS.sub(_literal, cell.format.partition(";")[0]))):
        return f"{value:.15g}"
    before, whole, decimals, after = parts.groups("")
    size = abs(value) * (100 if "%" in after else 1) * (1 + 1e-15)  # Excel rounds a half up
    width = whole.count("0") + len(decimals) + bool(decimals)
    return f"{'-' * (value < 0)}{before}{size:0{width}{',' * (',' in whole)}.{len(decimals)}f}{after}".strip()


def _literal(match: re.Match[str]) -> str:
    return "".join(match.groups(""))


def read_sheets(path: Path, name: str) -> Iterator[Sheet]:
    """The sheets in their order. Each must be read before the next is taken."""
    with ExitStack() as stack, _explained(name):
        file, room = stack.enter_context(path.open("rb")), room_to_expand(path)
        _check_size(file, name, room)
        # Formulas are read only to learn whether a cell with no value is one that was never calculated.
        book = cache(lambda values: stack.enter_context(closing(_open(stack.enter_context(path.open("rb")), values))))
        for sheet in book(True).worksheets:
            formulas = (row for _ in [0] for row in _cells(book(False)[sheet.title]))
            yield Sheet(sheet.title, sheet.sheet_state != "visible", _rows(_cells(sheet), formulas, name, room))


@contextmanager
def _explained(name: str) -> Iterator[None]:
    try:
        yield
    except G2LCError:
        raise
    except Exception as error:  # openpyxl passes on whatever zipfile and the XML parser raise
        raise DataError(
            f"{name} is a zip file but no whole Excel workbook ({first_line(error)}); save it as .xlsx or CSV"
        ) from None


def _check_size(file: IO[bytes], name: str, room: int) -> None:
    """Sheets are streamed, and all else is held in memory. An entry cannot be longer than its archive says."""
    entries = zipfile.ZipFile(file).infolist()
    held = sum(entry.file_size for entry in entries if not re.match(r"xl/(worksheets|media)/", entry.filename))
    if held > limits.EXPANDED_BYTES or sum(entry.file_size for entry in entries) > room:
        raise too_packed(name)


def _open(file: IO[bytes], values: bool) -> Any:
    import openpyxl

    warnings.filterwarnings("ignore", module="openpyxl")  # about styles and extensions that it passes over
    return openpyxl.load_workbook(file, read_only=True, data_only=values, keep_links=False)


def _cells(sheet: Any) -> Iterator[Any]:
    sheet.reset_dimensions()  # some programs write wrong ones, which would cut the sheet short
    return sheet.iter_rows()


def _rows(values: Iterator[Any], formulas: Iterator[Any], name: str, room: int) -> Iterator[list[Cell]]:
    numbered = enumerate(formulas, 1)
    with _explained(name):
        for number, row in enumerate(values, 1):
            if (room := room - 10 * len(row)) < 0 or number > SHEET_ROWS:
                raise too_packed(name)
            cells = [_EMPTY if cell.value is None else _cell(cell) for cell in row]
            if any(cell.value is None and cell.data_type == "n" and hasattr(cell, "column") for cell in row):
                for at, cell in enumerate(next(own for line, own in numbered if line == number)):
                    if cell.data_type == "f" and row[at].value is None and row[at].data_type == "n":
                        cells[at] = Cell(fault="a formula that was never calculated; open the workbook and save it")
            while cells and cells[-1] is _EMPTY:
                cells.pop()
            yield cells


def _cell(cell: Any) -> Cell:
    if isinstance(cell.value, str):
        text = _ESCAPE.sub(lambda match: chr(int(match[1], 16)), cell.value)
        return Cell(text.replace("\r\n", "\n"), fault=f"the error {text}" * (cell.data_type == "e"))
    return Cell(cell.value, cell.number_format or "General")
