"""Requests from a workbook: the rows of every sheet that has a header."""

import warnings
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import chain, islice
from pathlib import Path
from typing import Any

from g2lc.constraints.columns import Columns, field_named
from g2lc.data.io.cell import Cell, shown
from g2lc.data.io.headers import column_names, no_header, request_header
from g2lc.data.io.row import Origin, Row, as_row, spellings_of
from g2lc.data.io.tables import HEADER_WITHIN
from g2lc.data.io.workbooks import Sheet, read_sheets
from g2lc.errors import DataError

DETAILS = "g2lc details"  # the sheet of a workbook of results that has their losses, times and changes
_SCORED = ("loss", "method", "seconds", "evaluations")


def workbook_rows(path: Path, name: str, main: str, columns: Columns, headless: bool) -> Iterator[Row]:
    """The sheets' rows, one sheet after another. A sheet that is left out is named in a warning."""
    left_out, read, widths = [], 0, set[int]()
    details = cache(partial(_details, path, name))  # it opens the workbook again, which only results are worth
    for sheet in (sheet for sheet in read_sheets(path, name) if not sheet.name.startswith(DETAILS)):
        head, place = list(islice(sheet.rows, HEADER_WITHIN)), f"{name}, sheet {sheet.name!r}"
        lines = ["\t".join(" ".join(shown(cell).replace('"', "").split()) for cell in cells) for cells in head]
        header = None if sheet.hidden or headless else request_header(lines, main, columns, place, "\t")
        sheet = sheet._replace(rows=chain(head, sheet.rows))
        if header:
            widths.add(len(header.names))
            for row in _table(sheet, header.line, columns, place):
                scores = "output" in row.fields and details().get((sheet.name, row.line, row.fields["output"]))
                yield replace(row, fields={**scores, **row.fields}) if scores else row
        elif headless and not sheet.hidden:
            yield from _list(sheet, main, place)
        elif not sheet.hidden and (width := max(map(len, head), default=0)) > 1 and width in widths:
            raise DataError(f"{place} may hold further rows, but has no header; give it one, or hide it")
        else:
            why = "it is hidden" if sheet.hidden else f"it has no header with a {main!r} column"
            left_out += [f"{place} is left out, since {why}"] if any(sheet.rows) else []
            continue
        read += 1
    if not read:
        raise no_header(name, main, columns)
    for message in left_out:
        warnings.warn(message, stacklevel=1)


def _details(path: Path, name: str) -> dict[tuple[Any, ...], dict[str, Any]]:
    """The scores of a workbook of results, by each row's sheet, number and output. A row that was moved has none."""
    found = {}
    for sheet in (sheet for sheet in read_sheets(path, name) if sheet.name.startswith(DETAILS)):
        names = list(map(shown, next(sheet.rows, [])))
        for own in ({name: cell.value for name, cell in zip(names, cells, strict=False)} for cells in sheet.rows):
            found[own.get("sheet"), own.get("row"), own.get("output")] = {name: own.get(name) for name in _SCORED}
    return found


def _value(name: str, cell: Cell) -> Any:
    """A request's field gets the text that the user sees. In another column, a number stays one."""
    return cell.value if isinstance(cell.value, int | float) and not field_named(name) else shown(cell)


def _table(sheet: Sheet, line: int, columns: Columns, place: str) -> Iterator[Row]:
    written = [shown(cell).strip() for cell in next(islice(sheet.rows, line - 1, None))]
    names = column_names(written, columns, f"{place}, row {line}")
    for number, cells in enumerate(sheet.rows, line + 1):
        texts = [shown(cell).strip() for cell in cells]
        if texts == written or not (any(texts) or any(cell.fault for cell in cells)):
            continue
        if len(cells) > len(written):  # a column with no heading
            written = written + [""] * (len(cells) - len(written))
            names = column_names(written, columns, place)
        cells += [Cell()] * (len(written) - len(cells))
        named = list(zip(names, written, cells, strict=True))
        fields = {name: _value(name, cell) for name, heading, cell in named if heading or cell.value is not None}
        asked = [(heading, cell) for name, heading, cell in named if field_named(name) or name in columns.own]
        error = _fault(asked, f"{place}, row {number}")
        yield Row(
            fields, error, line=number, origin=Origin(sheet.name, written, cells), spellings=spellings_of(written)
        )


def _list(sheet: Sheet, main: str, place: str) -> Iterator[Row]:
    for number, cells in enumerate(sheet.rows, 1):
        texts = [text for text in map(shown, cells) if text.strip()]
        error = _fault([(main, cell) for cell in cells], f"{place}, row {number}")
        if error or texts:
            row = as_row(texts[0] if len(texts) == 1 else texts, main)
            yield replace(row, error=error, line=number, origin=Origin(sheet.name, [main], [Cell(row.fields[main])]))


def _fault(cells: Sequence[tuple[str, Cell]], place: str) -> str | None:
    return next((f"{place}: {heading!r} holds {cell.fault}" for heading, cell in cells if cell.fault), None)
