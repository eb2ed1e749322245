"""A glossary in a workbook. Every sheet is a table."""

import re
import warnings
from collections.abc import Iterator
from pathlib import Path

from g2lc.data.io.cell import shown
from g2lc.data.io.glossary_header import ADVICE
from g2lc.data.io.glossary_rows import GlossaryRow
from g2lc.data.io.glossary_table import GlossaryTable, find_header_row
from g2lc.data.io.workbooks import Sheet, read_sheets
from g2lc.errors import DataError
from g2lc.glossary.entries import Entry

_NAME_OF_NOTES = re.compile(
    r"(?i)read ?me|about|notes?|instructions?|help|info|cover|change ?log|history|legend|contents"
)


def workbook_entries(path: Path) -> Iterator[Entry]:
    """Yield the sheets' entries. A hidden sheet or one of notes is left out with a warning, if it has no header."""
    tables: dict[str, GlossaryTable] = {}
    left_out = []
    for sheet in read_sheets(path, str(path)):
        place = f"{path}, sheet {sheet.name!r}"
        rows = list(_sheet_rows(sheet, place))
        filled = [row for row in rows if row.filled or row.faults]
        if not filled:
            continue
        is_aside = sheet.hidden or _NAME_OF_NOTES.fullmatch(sheet.name.strip())
        if is_aside and find_header_row(filled) is None:
            left_out.append(place)
        elif sheet.hidden:
            raise DataError(f"{place} is hidden, so it is unclear whether its rules apply; show it or delete it")
        else:
            tables[place] = GlossaryTable(rows, place)

    has_reversed_table = any(table.layout.is_reversed for table in tables.values())
    for place, table in tables.items():
        if has_reversed_table and table.rows and not table.layout.header:
            raise DataError(f"{place} has no header, so it is unclear which column replaces which; {ADVICE}")
        yield from table.entries()
    for place in left_out:
        warnings.warn(f"{place} is left out, since it has no header", stacklevel=1)


def _sheet_rows(sheet: Sheet, place: str) -> Iterator[GlossaryRow]:
    """Yield a sheet's rows as its user sees them. A run of empty rows counts as one."""
    follows_cells = False
    for number, cells in enumerate(sheet.rows, 1):
        if cells or follows_cells:
            faults = {column: cell.fault for column, cell in enumerate(cells) if cell.fault}
            yield GlossaryRow(f"{place}, row {number}", list(map(shown, cells)), faults=faults)
        follows_cells = bool(cells)
