"""Reading an Excel workbook (.xlsx), one row at a time."""

import re
import shutil
import tempfile
import warnings
import zipfile
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from functools import cache
from pathlib import Path
from typing import IO, Any, NamedTuple

from g2lc.data.io.cell import Cell, with_all_digits
from g2lc.data.io.lines import ZIP, room_to_expand, too_packed
from g2lc.errors import DataError, G2LCError, first_line
from g2lc.support import limits

SHEET_ROWS = 1_048_576  # as in Excel
_EMPTY = Cell()
_ESCAPE = re.compile(r"_x([0-9A-Fa-f]{4})_")
_MERGED = re.compile(rb"""<(?:\w+:)?mergeCell\s+ref=["']([A-Z]{1,3})(\d{1,7}):[A-Z]{1,3}(\d{1,7})["']""")
_CHUNK = 1 << 20
# Strict Open XML differs, for our purposes, only in its namespaces.
_STRICT = re.compile(rb"http://purl\.oclc\.org/ooxml/(spreadsheetml|officeDocument|drawingml)/")
_TRANSITIONAL = rb"http://schemas.openxmlformats.org/\1/2006/"
_Merges = Mapping[int, Sequence[tuple[int, int]]]  # by their first row: each one's column and last row


class Sheet(NamedTuple):
    """A sheet's name and its rows, each without its empty end."""

    name: str
    hidden: bool
    rows: Iterator[list[Cell]]


def is_workbook(path: Path) -> bool:
    """Return True if the file is a zip archive, as a workbook is."""
    with path.open("rb") as file:
        return file.read(len(ZIP)) == ZIP


def read_sheets(path: Path, name: str) -> Iterator[Sheet]:
    """Yield the sheets in their order. Each must be read before the next is taken."""
    with ExitStack() as stack, _explained(name):
        room = room_to_expand(path)
        _check_size(stack.enter_context(path.open("rb")), name, room)
        readable = _transitional(path, stack)

        @cache
        def book(values: bool) -> Any:
            file = stack.enter_context(readable.open("rb"))
            return stack.enter_context(closing(_open(file, values)))

        def formula_rows(title: str) -> Iterator[Any]:
            """Yield a sheet's rows with their formulas. The book is opened again for these, at the first use."""
            yield from _cells(book(values=False)[title])

        for sheet in book(values=True).worksheets:
            rows = _rows(_cells(sheet), formula_rows(sheet.title), name, room)
            yield Sheet(sheet.title, sheet.sheet_state != "visible", _filled_down(rows, sheet, name, room))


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
    """Refuse a workbook that would expand too far. Sheets are streamed, and all else is held in memory."""
    entries = zipfile.ZipFile(file).infolist()
    held = sum(entry.file_size for entry in entries if not re.match(r"xl/(worksheets|media)/", entry.filename))
    if held > limits.EXPANDED_BYTES or sum(entry.file_size for entry in entries) > room:
        raise too_packed(name)


def _transitional(path: Path, stack: ExitStack) -> Path:
    """Return the path, or that of a converted copy if the file is in Strict Open XML, which openpyxl cannot read."""
    with zipfile.ZipFile(path) as archive:
        if "_rels/.rels" not in archive.namelist() or not _STRICT.search(archive.read("_rels/.rels")):
            return path
        copy = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="g2lc-")), "workbook.xlsx")
        with zipfile.ZipFile(copy, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as written:
            for entry in archive.namelist():
                with archive.open(entry) as source, written.open(entry, "w", force_zip64=True) as target:
                    target.write(_STRICT.sub(_TRANSITIONAL, source.read(_CHUNK)))
                    shutil.copyfileobj(source, target)
    return copy


def _merges(sheet: Any) -> _Merges:
    """Return a sheet's merged cells. openpyxl gives none for a sheet that it streams, as they stand after the rows."""
    from openpyxl.utils import column_index_from_string

    merges: dict[int, list[tuple[int, int]]] = defaultdict(list)
    text = b""
    with sheet._get_source() as source:
        while chunk := source.read(_CHUNK):
            text = text[-100:] + chunk
            if b"mergeCell" not in text:
                continue
            for column, first, last in _MERGED.findall(text):
                merges[int(first)].append((column_index_from_string(column.decode()) - 1, int(last)))
    return merges


def _filled_down(rows: Iterator[list[Cell]], sheet: Any, name: str, room: int) -> Iterator[list[Cell]]:
    """Yield the rows, with a merged cell repeated in each of its rows that is not empty."""
    with _explained(name):
        merges = _merges(sheet)
    above: dict[int, tuple[Cell, int]] = {}  # by column: a merged cell, and its last row
    for number, cells in enumerate(rows, 1):
        if cells:
            above = {column: (cell, last) for column, (cell, last) in above.items() if last >= number}
            cells += [_EMPTY] * (max(above, default=-1) + 1 - len(cells))
            for column, (cell, _) in above.items():
                cells[column] = cell
            for column, last in merges.get(number, ()):
                if column < len(cells) and cells[column] is not _EMPTY:
                    above[column] = (cells[column], last)
            room -= len(cells) + sum(len(str(cell.value)) for cell, _ in above.values())
            if room < 0:
                raise too_packed(name)
        yield cells


def _open(file: IO[bytes], values: bool) -> Any:
    import openpyxl

    warnings.filterwarnings("ignore", module="openpyxl")  # about styles and extensions that it passes over
    return openpyxl.load_workbook(file, read_only=True, data_only=values, keep_links=False)


def _cells(sheet: Any) -> Iterator[Any]:
    sheet.reset_dimensions()  # some programs write wrong ones, which would cut the sheet short
    return sheet.iter_rows()


def _rows(values: Iterator[Any], formulas: Iterator[Any], name: str, room: int) -> Iterator[list[Cell]]:
    """Yield each row's cells, without its empty end. A formula that has no value is a fault."""
    numbered_formulas = enumerate(formulas, 1)
    with _explained(name):
        for number, row in enumerate(values, 1):
            room -= 10 * len(row)
            if room < 0 or number > SHEET_ROWS:
                raise too_packed(name)
            cells = [_EMPTY if cell.value is None else _cell(cell) for cell in row]
            if any(map(_lacks_value, row)):
                formula_row = next(own for line, own in numbered_formulas if line == number)
                for column, cell in enumerate(formula_row):
                    if cell.data_type == "f" and _lacks_value(row[column]):
                        cells[column] = Cell(fault="a formula that was never calculated; open the workbook and save it")
            while cells and cells[-1] is _EMPTY:
                cells.pop()
            yield cells


def _lacks_value(cell: Any) -> bool:
    """Return True if a cell is stored in the file but has no value, as a formula that was never calculated is."""
    return cell.value is None and cell.data_type == "n" and hasattr(cell, "column")


def _cell(cell: Any) -> Cell:
    if isinstance(cell.value, str):
        text = _ESCAPE.sub(lambda match: chr(int(match[1], 16)), cell.value)
        fault = f"the error {text}" if cell.data_type == "e" else ""
        return Cell(re.sub("\r+\n?", "\n", text), fault=fault)
    return Cell(with_all_digits(cell.value), cell.number_format or "General")
