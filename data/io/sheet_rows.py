"""Requests from a workbook: the rows of every sheet that has a header."""

import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import chain, islice
from pathlib import Path
from typing import Any

from g2lc.data.io.cell import Cell, shown
from g2lc.data.io.columns import KnownColumns
from g2lc.data.io.headers import HeaderFinder, column_names
from g2lc.data.io.row import Origin, Row, spellings_of
from g2lc.data.io.tables import HEADER_WITHIN
from g2lc.data.io.workbooks import Sheet, read_sheets
from g2lc.errors import DataError

DETAILS = "g2lc details"  # the sheet of a workbook of results that has their losses, times and changes
_SCORED = ("loss", "method", "seconds", "evaluations")
_Scores = Mapping[tuple[Any, ...], dict[str, Any]]  # by a row's sheet, number and output


def workbook_rows(path: Path, name: str, headers: HeaderFinder, as_lists: bool) -> Iterator[Row]:
    """Yield the rows of one sheet after another. A sheet that is left out is named in a warning.

    With `as_lists`, no sheet has a header, and each row's cells are its main field.
    """
    left_out = []
    has_read_a_sheet = False
    table_widths = set()
    scores = cache(partial(_read_scores, path, name))  # this opens the workbook again, so only results ask for it
    for sheet in read_sheets(path, name):
        if sheet.name.startswith(DETAILS):
            continue
        place = f"{name}, sheet {sheet.name!r}"
        if sheet.hidden:
            if any(sheet.rows):
                left_out.append(f"{place} is left out, since it is hidden")
            continue
        if as_lists:
            has_read_a_sheet = True
            yield from _list_rows(sheet, headers.main, place)
            continue

        head = list(islice(sheet.rows, HEADER_WITHIN))
        header = headers.in_sheet([list(map(_as_heading, cells)) for cells in head], place)
        width = max(map(len, head), default=0)
        sheet = sheet._replace(rows=chain(head, sheet.rows))
        if header:
            has_read_a_sheet = True
            table_widths.add(len(header.names))
            for row in _table_rows(sheet, header.line, headers.columns, place):
                yield _with_scores(row, sheet.name, scores)
        elif width > 1 and width in table_widths:
            raise DataError(f"{place} may hold further rows, but has no header; give it one, or hide it")
        elif any(sheet.rows):
            left_out.append(f"{place} is left out, since it has no header with a {headers.main!r} column")

    if not has_read_a_sheet:
        raise headers.missing(name)
    for message in left_out:
        warnings.warn(message, stacklevel=1)


def _as_heading(cell: Cell) -> str:
    return " ".join(shown(cell).split())


def _read_scores(path: Path, name: str) -> _Scores:
    """Return the scores in a workbook of results."""
    scores = {}
    for sheet in read_sheets(path, name):
        if not sheet.name.startswith(DETAILS):
            continue
        headings = list(map(shown, next(sheet.rows, [])))
        for cells in sheet.rows:
            details = {heading: cell.value for heading, cell in zip(headings, cells, strict=False)}
            key = (details.get("sheet"), details.get("row"), details.get("output"))
            scores[key] = {field: details.get(field) for field in _SCORED}
    return scores


def _with_scores(row: Row, sheet_name: str, scores: Callable[[], _Scores]) -> Row:
    """Return a row of results with its scores. Any other row, and one that was moved, stays as it is."""
    if "output" not in row.fields:
        return row
    found = scores().get((sheet_name, row.line, row.fields["output"]), {})
    return replace(row, fields={**found, **row.fields})


def _table_rows(sheet: Sheet, header_line: int, columns: KnownColumns, place: str) -> Iterator[Row]:
    """Yield the rows below the header, without empty ones and repeats of it."""
    header_cells = next(islice(sheet.rows, header_line - 1, None))
    headings = [shown(cell).strip() for cell in header_cells]
    names = column_names(headings, columns, f"{place}, row {header_line}")
    spellings = spellings_of(headings, columns)
    for number, cells in enumerate(sheet.rows, header_line + 1):
        texts = [shown(cell).strip() for cell in cells]
        is_empty = not any(texts) and not any(cell.fault for cell in cells)
        if is_empty or texts == headings:
            continue
        if len(cells) > len(headings):  # a column with no heading
            headings = headings + [""] * (len(cells) - len(headings))
            names = column_names(headings, columns, place)
        cells += [Cell()] * (len(headings) - len(cells))

        fields = {}
        cells_read = []
        for name, heading, cell in zip(names, headings, cells, strict=True):
            is_field = name in spellings
            if heading or cell.value is not None:
                # A request's field gets the text that the user sees. In another column, a number stays one.
                keeps_number = isinstance(cell.value, int | float) and not is_field
                fields[name] = cell.value if keeps_number else shown(cell)
            if is_field or name in columns.own:
                cells_read.append((heading, cell))
        error = _first_fault(cells_read, f"{place}, row {number}")
        yield Row(fields, error, line=number, origin=Origin(sheet.name, headings, cells), spellings=spellings)


def _list_rows(sheet: Sheet, main: str, place: str) -> Iterator[Row]:
    """Yield the rows of a sheet with no header. The main field is a row's one text, or the list of its texts."""
    for number, cells in enumerate(sheet.rows, 1):
        texts = [text for text in map(shown, cells) if text.strip()]
        error = _first_fault([(main, cell) for cell in cells], f"{place}, row {number}")
        if error or texts:
            value = texts[0] if len(texts) == 1 else texts
            yield Row({main: value}, error, line=number, origin=Origin(sheet.name, [main], [Cell(value)]))


def _first_fault(cells: Sequence[tuple[str, Cell]], place: str) -> str | None:
    """Return the error for the first of these cells that has no value, or None. Each comes with its heading."""
    for heading, cell in cells:
        if cell.fault:
            return f"{place}: {heading!r} holds {cell.fault}"
    return None
