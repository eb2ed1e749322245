"""A glossary from a file: a table of two columns in any input format, or one JSON object."""

import csv
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from g2lc.constraints.glossary import Glossary
from g2lc.data.io.json_values import parse_values
from g2lc.data.io.lines import kind_of, read_lines
from g2lc.data.io.tables import split_line
from g2lc.errors import DataError
from g2lc.limits import GLOSSARY_ENTRIES, LONG_LINE_CHARACTERS

_HEADINGS = re.compile(
    r"(source|target|old|new|banned|preferred|approved|wrong|right|bad|good)?[ _-]?(terms?|words?|phrases?)?"
    r"|from|to|find|replace|replace[ _]with|replacements?|translations?"
    r"|avoid|use|use[ _]instead|instead( of)?|don'?t use"
    r"|english|german|french|spanish|en|de|fr|es|src|tgt|notes?|comments?"
)


def read_glossary(path: Path) -> Glossary:
    """The first row is a header if all its cells are the usual names for such columns."""
    rows = [(line, cells) for line, cells in _rows(path) if any(cell not in (None, "") for cell in cells)]
    if rows and all(isinstance(cell, str) and _HEADINGS.fullmatch(cell.strip().lower()) for cell in rows[0][1]):
        rows = [(line, cells[:2]) for line, cells in rows[1:]]  # under a header, further columns are notes
    if not rows:
        raise DataError(f"{path} holds no glossary entries")
    for line, cells in rows:
        if any(cells[2:]):
            raise DataError(f"{path}, line {line}: more than a term and its replacement; put | between replacements")
    return Glossary(Glossary.entry(cells[0], [*cells, None][1], f"{path}, line {line}") for line, cells in rows)


def _rows(path: Path) -> Iterator[tuple[int, list[Any]]]:
    lines = list(islice(read_lines(path, limit=LONG_LINE_CHARACTERS), 4 * GLOSSARY_ENTRIES + 9))
    if len(lines) > 4 * GLOSSARY_ENTRIES + 8:
        raise DataError(f"{path} has too many glossary entries; the limit is {GLOSSARY_ENTRIES:,}")
    if kind_of(path) in ("json", "jsonl", "ndjson"):
        yield from enumerate(_json_rows(path, "".join(lines)), 1)
        return
    sample = [line for line in lines[:200] if line.strip()]
    delimiter = max("\t;,", key=lambda mark: sum(len(split_line(line, mark)) > 1 for line in sample))
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=delimiter != "\t")
    try:
        yield from ((reader.line_num, [cell.strip() for cell in cells]) for cells in reader)
    except csv.Error as error:
        raise DataError(f"{path}, line {reader.line_num}: {error}") from None


def _json_rows(path: Path, text: str) -> Iterator[list[Any]]:
    try:
        values = parse_values(text)
    except ValueError as error:
        raise DataError(f"{path} is not valid JSON: {error}") from None
    for value in values[0] if len(values) == 1 and isinstance(values[0], list) else values:
        if isinstance(value, dict) and len(value) > 1 and all(_HEADINGS.fullmatch(key.lower()) for key in value):
            yield list(value.values())[:2]
        else:
            yield from (
                map(list, value.items()) if isinstance(value, dict) else [value if isinstance(value, list) else [value]]
            )
