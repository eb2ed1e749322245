"""A glossary from a file: a table of two columns in any input format, a JSON or YAML mapping, or Vale's rules."""

import csv
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from g2lc.constraints.glossary import Glossary
from g2lc.data.io import vale
from g2lc.data.io.cell import Cell
from g2lc.data.io.json_values import parse_values
from g2lc.data.io.lines import kind_of, read_lines
from g2lc.data.io.parquet import is_parquet, read_parquet
from g2lc.data.io.tables import HEADER_WITHIN, split_line
from g2lc.data.io.workbooks import is_workbook, read_sheets, shown
from g2lc.data.io.yaml_values import read_yaml
from g2lc.errors import DataError
from g2lc.limits import GLOSSARY_ENTRIES, LONG_LINE_CHARACTERS

_HEADINGS = re.compile(
    r"(source|target|old|new|banned|preferred|approved|wrong|right|bad|good)?[ _-]?(terms?|words?|phrases?)?"
    r"|from|to|find|replace|replace[ _]with|replacements?|translations?"
    r"|avoid|use|use[ _]instead|instead( of)?|don'?t use"
    r"|english|german|french|spanish|en|de|fr|es|src|tgt|notes?|comments?"
)


_REPLACEMENTS = re.compile(
    r"target|new|preferred|approved|right|good|to$|replace.*with|replacement|translation|use|tgt"
)


_YES, _NO = ("true", "yes", "y", "x", "1", "1.0", "always"), ("", "none", "false", "no", "n", "0", "0.0")


def read_glossary(path: Path) -> Glossary:
    """The glossary of a file, or of a Vale style's folder."""
    if path.is_dir():
        return vale.read_style(path)
    if kind_of(path) not in ("yml", "yaml"):
        return _read_table(path)
    values = read_yaml(path)
    return vale.read_rule(path, values) if vale.is_rule(values) else glossary_of_mapping(values, str(path))


def glossary_of_mapping(values: object, name: str) -> Glossary:
    """From YAML, where `~` and `null` leave a term with no replacement."""
    if not isinstance(values, Mapping) or not values:
        raise DataError(f"{name} must map terms to their replacements")
    pairs = ((term, None if new in ("~", "null") else new) for term, new in values.items())
    return Glossary.of_pairs(pairs, name)


def _is_always(path: Path, line: int, cells: Sequence[Any]) -> bool:
    if (cell := str([*cells, None][0]).strip().lower()) not in (*_YES, *_NO):
        raise DataError(f"{path}, line {line}: `always` must be yes or no, not {cell!r}")
    return cell in _YES


def _read_table(path: Path) -> Glossary:
    """A row of the usual names for such columns is a header, if nothing but a title stands above it."""
    found = ((line, cells) for line, cells in _rows(path) if any(cell not in (None, "") for cell in cells))
    if len(rows := list(islice(found, GLOSSARY_ENTRIES + HEADER_WITHIN))) == GLOSSARY_ENTRIES + HEADER_WITHIN:
        raise DataError(f"{path} has too many glossary entries; the limit is {GLOSSARY_ENTRIES:,}")
    first = next((at for at, (_, cells) in enumerate(rows[:HEADER_WITHIN]) if any(cells[1:])), 0)
    always: set[int] = set()
    for at in dict.fromkeys([first, 0]) if rows else ():
        names, body = [str(cell).strip().lower() for cell in rows[at][1]], rows[at + 1 :]
        column = names.index("always") if len(names) > 2 and "always" in names else None
        used = [number for number in range(len(names)) if number != column][:2]  # further columns are notes
        if all(isinstance(rows[at][1][number], str) and _HEADINGS.fullmatch(names[number]) for number in used):
            step = -1 if _is_reversed([names[number] for number in used]) else 1
            always = {line for line, cells in body if column is not None and _is_always(path, line, cells[column:])}
            rows = [
                (line, [*(cell for n, cell in enumerate(cells) if n != column), None][:2][::step])
                for line, cells in body
            ]
            break
    if not rows:
        raise DataError(f"{path} holds no glossary entries")
    for line, cells in rows:
        if any(cells[2:]):
            raise DataError(f"{path}, line {line}: more than a term and its replacement; put | between replacements")
    return Glossary(
        Glossary.entry(cells[0], [*cells, None][1], f"{path}, line {line}", line in always) for line, cells in rows
    )


def _is_reversed(headings: Sequence[str]) -> bool:
    """Whether the replacements' column comes first."""
    return [bool(_REPLACEMENTS.match(heading.strip().lower())) for heading in headings] == [True, False]


def _in_order(row: Mapping[str, Any]) -> list[Any]:
    return list(row.values())[:2][:: -1 if _is_reversed(list(row)[:2]) else 1]


def _rows(path: Path) -> Iterator[tuple[int, list[Any]]]:
    if path.is_file() and is_workbook(path):
        return _sheet_rows(path)
    if path.is_file() and is_parquet(path, str(path)):
        return enumerate(map(_in_order, read_parquet(path, str(path))), 1)
    return _text_rows(path)


def _sheet_rows(path: Path) -> Iterator[tuple[int, list[Any]]]:
    """Those of the first sheet that shows, without the empty columns before them."""
    for sheet in (sheet for sheet in read_sheets(path, str(path)) if not sheet.hidden):
        rows = list(islice(((line, own) for line, own in enumerate(sheet.rows, 1) if own), 4 * GLOSSARY_ENTRIES))
        margin = min((next(at for at, cell in enumerate(cells) if cell != Cell()) for _, cells in rows), default=0)
        for line, cells in rows:
            if fault := next((cell.fault for cell in cells[margin : margin + 2] if cell.fault), None):
                raise DataError(f"{path}, line {line}: a cell holds {fault}")
            yield line, [shown(cell).strip() for cell in cells[margin:]]
        return


def _text_rows(path: Path) -> Iterator[tuple[int, list[Any]]]:
    lines = list(islice(read_lines(path, limit=LONG_LINE_CHARACTERS), 4 * GLOSSARY_ENTRIES + 9))
    if len(lines) > 4 * GLOSSARY_ENTRIES + 8:
        raise DataError(f"{path} has too many glossary entries; the limit is {GLOSSARY_ENTRIES:,}")
    lines = ["\n" if line.startswith("```") else line for line in lines]  # pasted from a chat or a page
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
            yield _in_order(value)
        else:
            yield from (
                map(list, value.items()) if isinstance(value, dict) else [value if isinstance(value, list) else [value]]
            )
