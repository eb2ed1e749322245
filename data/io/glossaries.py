"""The one reader of glossaries: for a file, a row's cell, a request to the service and the page.

Only a file may hold Vale's rules, and so patterns.
"""

import re
import reprlib
import warnings
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, groupby, islice
from pathlib import Path
from typing import Any

from g2lc.data.io import vale
from g2lc.data.io.cell import shown
from g2lc.data.io.glossary_header import ADVICE, is_header, is_surely_header
from g2lc.data.io.glossary_table import PAIR_MARK, Line, Table, refuse_pattern
from g2lc.data.io.glossary_text import text_rows
from g2lc.data.io.json_values import parse_values
from g2lc.data.io.lines import kind_of, read_rules_text
from g2lc.data.io.parquet import is_parquet, read_parquet
from g2lc.data.io.tables import HEADER_WITHIN
from g2lc.data.io.workbooks import Sheet, is_workbook, read_sheets
from g2lc.data.io.yaml_values import parse_yaml, with_nulls
from g2lc.errors import DataError, RequestError
from g2lc.glossary.entries import Entry
from g2lc.glossary.glossary import Glossary
from g2lc.support.limits import GLOSSARY_ENTRIES
from g2lc.text.cells import tidied

_JSON = re.compile(r"""\s*+(?:\{\s*+["“}]|\[\s*+[\[{"“\]])""")
_YAML_LINE = re.compile(r"""(?:"[^"]*+"|[^\s#,\t=|][^,\t=|:]*+):(?: |$)|\s|- |#|---|$""")
_OF_A_RULES_FILE = ("glossary", "avoid", "include", "exclude")
_MOST_KEYS = 200
_ABOUT = re.compile(r"(?i)read ?me|about|notes?|instructions?|help|info|cover|change ?log|history|legend|contents")


def read_glossary(path: Path, encoding: str | None = None) -> Glossary:
    """The glossary of a file, or of a Vale style's folder. `encoding` is for a file that is not in Unicode."""
    name = str(path)
    try:
        if path.is_dir():
            return vale.read_style(path)
        if path.is_file() and is_workbook(path):
            return _glossary(_of_workbook(path), name)
        if path.is_file() and is_parquet(path, name):
            return _glossary(_of_records(list(islice(read_parquet(path, name), 2 * GLOSSARY_ENTRIES)), name), name)
    except OSError as error:
        raise DataError(f"cannot read {name[:300]}: {error.strerror}") from None
    text = _bare(read_rules_text(path, encoding))
    values = _parsed(text, name, kind_of(path))
    if vale.is_rule(values):
        return vale.read_rule(path, values)
    return _glossary(Table(text_rows(text, name), name) if values is None else _of_values(values, name), name)


def read_glossaries(paths: Sequence[Path], encoding: str | None = None) -> Glossary:
    """The entries of several files. The Vale rules that are of other kinds are named in a warning."""
    glossary = Glossary.joined([read_glossary(path.expanduser(), encoding) for path in paths])
    if glossary.unread:
        warnings.warn(vale.not_applied(glossary.unread), stacklevel=1)
    return glossary


def glossary_of(value: object, name: str = "glossary") -> Glossary:
    """From a mapping or a list, or from a text such as a file could hold. Raises `RequestError`."""
    try:
        if isinstance(value, Mapping):
            return Glossary(_of_mapping(value, name))
        if not isinstance(value, str):
            return Glossary(_of_values(value, name))
        if (values := _parsed(text := _bare(value), name)) is not None:
            return Glossary(_of_values(values, name))
        if not (PAIR_MARK.search(text) or re.search(r"[,;|\t\n]|  ", text.strip())):  # perhaps a file's name
            raise DataError(f"{name} must hold lines such as `term = replacement`, not {reprlib.repr(value)}")
        return _glossary(Table(text_rows(text, name), name), name)
    except DataError as error:
        raise RequestError(str(error), "glossary") from None


def _glossary(entries: Iterator[Entry] | Table, name: str) -> Glossary:
    glossary = Glossary(entries)
    if not glossary.entries:
        raise DataError(f"{name} holds no glossary entries")
    return glossary


def _bare(text: str) -> str:
    """With "\\n" for a line's end, and without the fence of a text that was pasted from a chat or a page."""
    return re.sub(r"(?m)^```\w*+[ \t]*+$", "", re.sub("\r\n?|[\u2028\u2029]", "\n", text.replace("\ufeff", "")))


def _parsed(text: str, name: str, kind: str = "") -> Any:
    """The text's values if it is JSON or YAML, and else None."""
    if kind in ("json", "jsonl", "ndjson") or (kind not in ("yml", "yaml") and _JSON.match(text)):
        try:
            values = parse_values(text)
        except ValueError as error:
            raise DataError(f"{name} is not valid JSON: {error}") from None
        return values[0] if len(values) == 1 and values[0] is not None else values
    lines = text.split("\n", 200)[:200]
    has_pairs = any(PAIR_MARK.search(line.partition(": ")[0] if line[:1] in "- " else line) for line in lines)
    has_keys = any(re.match(r"[^#:]++: ++\S|- - |[\w ]++:$", line) for line in lines) and not has_pairs
    is_yaml = (has_keys and all(map(_YAML_LINE.match, lines))) or re.search(r"(?m)^extends: |\A\s*\{.*: ", text[:5000])
    return with_nulls(parse_yaml(text, name) or []) if kind in ("yml", "yaml") or is_yaml else None


def _of_values(values: object, name: str) -> Iterator[Entry]:
    """A mapping, or a list of records, mappings, pairs or terms; perhaps wrapped under one key."""
    if isinstance(values, Mapping):
        inner = [own for own in values.values() if isinstance(own, Mapping) or _holds_records(own)]
        if len(inner) == len(values) == 1 or (len(inner) == 1 and _holds_records(inner[0])):
            yield from _of_values(inner[0], name)
        elif key := next((key for key in _OF_A_RULES_FILE if isinstance(values.get(key), list | dict)), None):
            raise DataError(f"{name} has the key `{key}` of a rules file; a glossary maps terms to their replacements")
        elif is_surely_header(list(map(str, values))) and len(values) <= 4:
            yield from _of_records([values], name)
        else:
            yield from _of_mapping(values, name)
    elif not isinstance(values, list | tuple):
        raise DataError(f"{name} must map terms to their replacements, not {reprlib.repr(values)}")
    elif _holds_records(values) and any(len(one) > 1 for one in values) and _share_keys(values):
        yield from _of_records(values, name)
    else:
        numbered = ((f"{name}, entry {number}", item) for number, item in enumerate(values, 1))
        for are_mappings, items in groupby(numbered, lambda pair: isinstance(pair[1], Mapping)):
            if are_mappings:
                yield from chain.from_iterable(_of_mapping(item, place) for place, item in items)
            else:
                rows = ((place, item if isinstance(item, list | tuple) else [item]) for place, item in items)
                yield from Table((Line(place, [_cell(one, place) for one in row]) for place, row in rows), name)


def _holds_records(value: object) -> bool:
    return isinstance(value, list | tuple) and bool(value) and all(isinstance(one, Mapping) for one in value)


def _share_keys(records: Sequence[Mapping[Any, Any]]) -> bool:
    keys = list(map(str, records[0]))
    return is_header(keys, ()) or (len(records) > 1 and not records[0].keys().isdisjoint(records[1]))


def _of_records(records: Sequence[Mapping[Any, Any]], name: str) -> Iterator[Entry]:
    """The keys are the header. Two that say nothing are a term and its replacement."""
    keys = list(dict.fromkeys(key for record in records for key in record))
    if len(keys) > _MOST_KEYS:
        raise DataError(f"{name} has records with {len(keys):,} different keys; give each a `term` and a `replacement`")
    placed = ((f"{name}, entry {number}", record) for number, record in enumerate(records, 1))
    lines = [Line(place, [_cell(record.get(key), place) for key in keys]) for place, record in placed]
    header = Line(name, [tidied(str(key)) for key in keys])
    is_headed = any(header.cells) and is_header(header.cells, [line.cells for line in lines[:100]])
    yield from Table([header, *lines] if is_headed else lines, name)


def _texts(value: object, place: str) -> list[str]:
    items = [item for item in (value if isinstance(value, list | tuple) else [value]) if item is not None]
    if not all(isinstance(item, str | int | float) for item in items):
        raise DataError(f"{place}: a term and its replacements must be text")
    return list(map(str, items))


def _cell(value: object, place: str) -> str:
    return "|".join(_texts(value, place)) if not isinstance(value, Mapping) else ""


def _of_mapping(values: Mapping[Any, Any], name: str) -> Iterator[Entry]:
    """Its keys and values are taken as they are written, but that `|` separates several."""
    if vale.is_rule(values):
        raise DataError(f"{name} is a Vale rule, and patterns come only from a file that is named as a glossary")
    for number, (key, value) in enumerate(values.items(), 1):
        place = f"{name}, entry {number}"
        if isinstance(key, bool) or isinstance(value, bool) or key is None:
            raise DataError(f"{place}: a term and its replacements must be text")
        refuse_pattern(str(key), place)
        written = value.split("|") if isinstance(value, str) else _texts(value, place)
        replacements = tuple(dict.fromkeys(filter(None, map(tidied, written))))
        terms = list(filter(None, map(tidied, str(key).split("|")))) or [tidied(str(key))]
        yield from (Entry(term, replacements, place) for term in terms)


def _of_workbook(path: Path) -> Iterator[Entry]:
    """Every sheet. One with no header is passed over if it is hidden, or is named as a note."""
    tables, about = dict[str, Table](), []
    for sheet in read_sheets(path, str(path)):
        lines = list(_sheet_lines(sheet, place := f"{path}, sheet {sheet.name!r}"))
        is_aside = sheet.hidden or _ABOUT.fullmatch(sheet.name.strip())
        if is_aside and not any(is_surely_header(line.cells) for line in lines[:HEADER_WITHIN]):
            about += [f"{place} is left out, since it has no header"] * bool(lines)
        elif sheet.hidden:
            raise DataError(f"{place} is hidden, so it is unclear whether its rules apply; show it or delete it")
        else:
            tables[place] = Table(lines, place)
    is_reversed = any(table.layout.is_reversed for table in tables.values())
    for place, table in tables.items():
        if is_reversed and table.rows and not table.layout.header:
            raise DataError(f"{place} has no header, so it is unclear which column replaces which; {ADVICE}")
        yield from table
    for message in about:
        warnings.warn(message, stacklevel=1)


def _sheet_lines(sheet: Sheet, place: str) -> Iterator[Line]:
    for number, cells in enumerate(sheet.rows, 1):
        faults = {at: cell.fault for at, cell in enumerate(cells) if cell.fault}
        yield from [Line(f"{place}, row {number}", list(map(shown, cells)), faults=faults)] if cells else []
