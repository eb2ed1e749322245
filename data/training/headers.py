"""Whether a text file is a table of pairs, what separates its cells, and whether it has a header."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

from g2lc.data.io.lines import read_lines
from g2lc.data.io.tables import DELIMITERS, HEADER_WITHIN, Header, find_header, split_line
from g2lc.data.training.corpus import column_name
from g2lc.data.training.labels import as_number, is_label_or_number
from g2lc.data.training.layout import PAIRED, is_placeholder, is_short, placeholder_names
from g2lc.errors import DataError

_PAIR_NAMES = {name for names in PAIRED for name in names}


def find_pair_header(path: Path, chosen: Sequence[str] = ()) -> Header | None:
    """Return the file's header, or one with placeholder names, or None if the file is no table.

    `chosen` holds the names of columns that the recipe asks for.
    """
    lines = list(islice(read_lines(path), HEADER_WITHIN))
    wanted = [column_name(name) for name in chosen[:2]]
    header = find_header(lines, lambda name: column_name(name) in _PAIR_NAMES or column_name(name) in wanted)
    if header:
        names = set(map(column_name, header.names))
        if any(names.issuperset(pair) for pair in (*PAIRED, wanted) if pair):
            return _with_distinct_names(path, header)
    is_headless = bool(chosen) and all(map(is_placeholder, chosen))
    for delimiter in DELIMITERS:
        header = _header_by_shape(path, lines, delimiter, is_headless)
        if header:
            return _with_distinct_names(path, header)
    return None


def _with_distinct_names(path: Path, header: Header) -> Header:
    """Return the header, unless two columns share a name, since one would hide the other."""
    for name, count in Counter(filter(None, map(column_name, header.names))).items():
        if count > 1:
            raise DataError(f"{path}, line {header.line}: {count} columns are named {name!r}; give each its own name")
    return header


def _header_by_shape(path: Path, lines: Sequence[str], delimiter: str, is_headless: bool) -> Header | None:
    """Return the header under this delimiter, if that divides most lines into equally many cells.

    If `is_headless`, the recipe asks for columns by their placeholder names, so the first row is data.
    """
    rows = {number: _cells(line, delimiter) for number, line in enumerate(lines, 1)}
    filled = {number: cells for number, cells in rows.items() if any(cells)}
    widths = Counter(len(cells) for cells in filled.values() if len(cells) > 1)
    if not widths:
        return None
    width, count = widths.most_common(1)[0]
    # A title may stand above the table.
    table = [number for number, cells in filled.items() if len(cells) >= width and sum(map(bool, cells)) > 1]
    if 2 * count <= len(filled) or not table:
        return None
    start = table[0]
    first = filled[start]
    placeholders = placeholder_names(width)
    if list(filter(None, first)) == [str(number) for number in range(width - first.count(""))]:
        return Header(start, delimiter, placeholders)  # pandas numbers the columns that have no names
    is_prose = {number: _is_prose(lines[number - 1], delimiter) for number in table}
    is_mostly_prose = 2 * sum(is_prose.values()) >= len(table)
    if not is_headless and _could_be_names(first) and not (is_prose[start] and is_mostly_prose):
        short_rows = [number for number in table[1:] if all(map(is_short, filled[number]))]
        if 2 * len(short_rows) >= len(table):
            raise DataError(
                f"{path}, line {start} could be a header or a pair; name the sentences' columns source and target"
            )
        return Header(start, delimiter, first)
    if is_mostly_prose and not is_headless:
        return None
    # A line above the table that leaves a quote open is no title, but begins a cell with a line break.
    opening = [number for number in filled if number < start and lines[number - 1].count('"') % 2]
    return Header(min(opening, default=start) - 1, delimiter, placeholders)


def _cells(line: str, delimiter: str) -> list[str]:
    """Return the cells of a line. If its quoting is broken, the quotes are text."""
    return split_line(line, delimiter) or [cell.strip() for cell in line.split(delimiter)]


def _could_be_names(cells: Sequence[str]) -> bool:
    """Return True if each cell is a word or two, and none is a number."""
    return all(is_short(cell) and as_number(cell) is None for cell in cells)


def _is_prose(line: str, delimiter: str) -> bool:
    """Return True if a comma or a semicolon of the line stands inside a sentence, and not between two cells."""
    if delimiter not in ",;":
        return False
    texts = [cell for cell in _cells(line, delimiter) if cell and not is_label_or_number(cell)]
    if len(texts) < 2:
        return False
    before, after = texts[:2]
    if f'"{after}"' in line:
        return False
    if before.endswith((".", "?", "!")) or f'"{before}"' in line:
        return f"{delimiter} {after}" in line and before[0].isupper() and after[0].islower()  # "Why?", she asked.
    if before[0].isupper() and after[0].islower():
        return True
    joint = re.search(rf"{re.escape(before)}\s*{delimiter}(\s*){re.escape(after)}", line)
    if joint is None:
        return f"{delimiter} " in line and '"' not in line
    inside_number = before[-1].isdigit() and after[0].isdigit()
    return bool(joint[1]) or inside_number
