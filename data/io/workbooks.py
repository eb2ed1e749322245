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
    """Whether the file is a zip archive, as a workbook is."""
    with path.open("rb") as file:
        return file.read(len(ZIP)) == ZIP


def read_sheets(path: Path, name: str) -> Iterator[Sheet]:
    """The sheets in their order. Each must be read before the next is taken."""
    with ExitStack() as stack, _explained(name):
        file, room = stack.enter_context(path.open("rb")), room_to_expand(path)
        _check_size(file, name, room)
        path = _transitional(path, stack)
        # Formulas are read only to learn whether a cell with no value is one that was never calculated.
        book = cache(lambda values: stack.enter_context(closing(_open(stack.enter_context(path.open("rb")), values))))
        for sheet in book(True).worksheets:
            formulas = (row for _ in [0] for row in _cells(book(False)[sheet.title]))
            rows = _filled_down(_rows(_cells(sheet), formulas, name, room), sheet, name, room)
            yield Sheet(sheet.title, sheet.sheet_state != "visible", rows)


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


def _transitional(path: Path, stack: ExitStack) -> Path:
    """The workbook, or if it is in Strict Open XML, which openpyxl does not read, a copy that is not."""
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
    """openpyxl does not give them for a sheet that it streams, as they stand after the rows."""
    from openpyxl.utils import column_index_from_string

    merges, text = defaultdict[int, list[tuple[int, int]]](list), b""
    with sheet._get_source() as source:
        while chunk := source.read(_CHUNK):
            text = text[-100:] + chunk
            for column, first, last in _MERGED.findall(text) if b"mergeCell" in text else ():
                merges[int(first)].append((column_index_from_string(column.decode()) - 1, int(last)))
    return merges


def _filled_down(rows: Iterator[list[Cell]], sheet: Any, name: str, room: int) -> Iterator[list[Cell]]:
    """A merged cell stands in each of its rows that has anything else."""
    with _explained(name):
        merges = _merges(sheet)
    above: dict[int, tuple[Cell, int]] = {}  # by column, with the last row
    for number, cells in enumerate(rows, 1):
        if cells:
            above = {at: (cell, last) for at, (cell, last) in above.items() if last >= number}
            cells += [_EMPTY] * (max(above, default=-1) + 1 - len(cells))
            cells = [above[at][0] if at in above else cell for at, cell in enumerate(cells)]
            own = ((at, last) for at, last in merges.get(number, ()) if at < len(cells) and cells[at] is not _EMPTY)
            above |= {at: (cells[at], last) for at, last in own}
            if (room := room - len(cells) - sum(len(str(cell.value)) for cell, _ in above.values())) < 0:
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
        return Cell(re.sub("\r+\n?", "\n", text), fault=f"the error {text}" * (cell.data_type == "e"))
    return Cell(with_all_digits(cell.value), cell.number_format or "General")
