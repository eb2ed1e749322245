"""Result rows as an Excel workbook: the user's own sheets with the texts added, and a sheet of details."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import chain, repeat
from typing import IO, Any

from g2lc.data.io.cell import Cell, shown
from g2lc.data.io.json_values import to_json
from g2lc.data.io.layouts import RESULTS, VERDICTS, Layout, in_words
from g2lc.data.io.row import Origin, Row
from g2lc.data.io.sheet_rows import DETAILS
from g2lc.data.io.workbooks import SHEET_ROWS

_CELL_CHARACTERS = 32_767  # as in Excel; the rest of a longer text goes to further columns
_NOT_XML = re.compile(r"[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_OF_THE_DETAILS = (
    "sheet",
    "row",
    "output",
    *(name for name in RESULTS.fields if name not in RESULTS.on_the_sheet),
    "meaning_changes",  # as JSON, with their places
)
_DIGITS = 15  # of a number, that Excel keeps
_TEXT_WIDTH, _WIDTH = 60, 16
Column = tuple[int, int, str, int]  # the user's (0) or ours (1), its place among those, its heading, and which part


def _columns(
    row: Mapping[str, Any], origin: Origin | None, layout: Layout
) -> Iterator[tuple[tuple[int, int, str], Cell]]:
    if origin:
        for at, (heading, cell) in enumerate(zip(origin.headers, origin.cells, strict=True)):
            if layout is VERDICTS and heading == "error" and not _is_displaced(cell, row):
                continue  # the row's own `error` gives it back
            yield (0, at, f"input_{heading}" if heading in layout.fields else heading), cell
    else:
        yield from (((0, 0, name), Cell(value)) for name, value in row.items() if name not in layout.fields)
    for at, name in enumerate(layout.on_the_sheet):
        if name == "option":
            options = enumerate(layout.options(row), 1)
            yield from (((1, at, f"option_{number}"), Cell(option)) for number, option in options)
        elif name == "meaning_changes":
            if row.get(name) or layout is not RESULTS:
                yield (1, at, name), Cell(in_words(row[name]) or None)
        elif name in row or name == "error":
            yield (1, at, name), Cell(row.get(name))


def _is_displaced(error: Cell, verdict: Mapping[str, Any]) -> bool:
    """Return whether a verdict has an error of its own in the place of the input's."""
    return verdict["faithful"] is None and shown(error).strip() not in ("", verdict["error"].strip())


def _cells(columns: Iterable[tuple[tuple[int, int, str], Cell]]) -> dict[Column, Cell]:
    """What Excel would spoil becomes text: a list, and a number with more digits than it keeps."""
    cells: dict[Column, Cell] = {}
    for column, cell in columns:
        is_long = isinstance(cell.value, int) and abs(cell.value) >= 10**_DIGITS
        text = to_json(cell.value) if is_long or isinstance(cell.value, list | dict) else cell.value
        if not isinstance(text, str):
            cells[*column, 0] = cell
            continue
        text = _escaped(text)
        for part, start in enumerate(range(0, len(text) or 1, _CELL_CHARACTERS)):
            cells[*column, part] = Cell(text[start : start + _CELL_CHARACTERS])
    return cells


def _laid_out(
    rows: Iterable[Mapping[str, Any]], inputs: Iterable[Row], layout: Layout
) -> Iterator[tuple[str, dict[Column, Cell]]]:
    """The sheet and the cells of each row, and of its details. Rows past the last of a sheet go to another."""
    counts = Counter[str]()

    def placed(sheet: str) -> tuple[str, int]:
        further, above = divmod(counts[sheet], SHEET_ROWS - 1)
        counts[sheet] += 1
        return f"{sheet[:26]} ({further + 1})" if further else sheet, above + 2

    for row, given in zip(rows, chain(inputs, repeat(Row())), strict=False):
        sheet, number = placed((given.origin and given.origin.sheet) or "results")
        yield sheet, _cells(_columns(row, given.origin, layout))
        details = {**row, "sheet": sheet, "row": number}
        named = (((1, at, name), Cell(details[name])) for at, name in enumerate(_OF_THE_DETAILS) if name in details)
        yield placed(DETAILS)[0], _cells(named)


def _escaped(text: str) -> str:
    return _NOT_XML.sub(lambda match: f"_x{ord(match[0]):04X}_", text)


def write_workbook(
    file: IO[bytes], rows: Callable[[], Iterable[Mapping[str, Any]]], inputs: Iterable[Row], layout: Layout
) -> None:
    """`inputs` are the rows that the results answer, in their order. No text becomes a formula."""
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.styles import Font
    from openpyxl.utils import get_column_letter

    def written(sheet: Any, cell: Cell) -> Any:
        made = WriteOnlyCell(sheet, cell.value)
        if isinstance(cell.value, str):
            made.data_type = "s"
        elif cell.format != "General":
            made.number_format = cell.format
        return made

    columns_of: dict[str, dict[Column, None]] = {}
    for name, cells in _laid_out(rows(), inputs, layout):
        columns_of.setdefault(name, {}).update(dict.fromkeys(cells))
    book, sheets = Workbook(write_only=True), {}
    for name, found in sorted((columns_of or {"results": {}}).items(), key=lambda item: item[0].startswith(DETAILS)):
        several = any(column[0] and column[2] == "option_2" for column in found)
        columns = sorted((c for c in found if several or c[::2] != (1, "option_1")), key=lambda column: column[:2])
        sheet = book.create_sheet(name)
        sheet.freeze_panes, sheets[name] = "A2", (sheet, columns)
        headings = [written(sheet, Cell(_escaped(own) + f" ({part + 1})" * (part > 0))) for *_, own, part in columns]
        for at, heading in enumerate(headings, 1):
            wordy = re.match(
                r"(source|instruction|output|option_|rejected|caveat|error|meaning_)", heading.value.lower()
            )
            heading.font = Font(bold=True)
            sheet.column_dimensions[get_column_letter(at)].width = _TEXT_WIDTH if wordy else _WIDTH
        sheet.append(headings)
    for name, cells in _laid_out(rows(), inputs, layout):
        sheet, columns = sheets[name]
        sheet.append([written(sheet, cells.get(column, Cell())) for column in columns])
    book.save(file)
