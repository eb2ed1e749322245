"""A glossary as values from JSON, YAML, Parquet or Python: a mapping, or a list of records, pairs or terms."""

import reprlib
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any

from g2lc.data.io import vale
from g2lc.data.io.glossary_header import heading_of, is_header, quote_row
from g2lc.data.io.glossary_rows import GlossaryRow, refuse_pattern
from g2lc.data.io.glossary_table import GlossaryTable
from g2lc.errors import DataError
from g2lc.glossary.entries import Entry
from g2lc.text.cells import tidied

_WRAPPER_KEYS = ("glossary", "terms", "entries", "rules", "replacements")
_RULES_FILE_KEYS = ("glossary", "avoid", "include", "exclude")
_MOST_KEYS = 200
_NOT_TEXT = "a term and its replacements must be text"


def value_entries(values: object, name: str) -> Iterator[Entry]:
    """Return the entries of a parsed file. Its mapping or list may be wrapped under one key."""
    if isinstance(values, Mapping):
        values = _unwrapped(values)
    if isinstance(values, Mapping):
        _refuse_other_meanings(values, name)
        return mapping_entries(values, name)
    if not isinstance(values, list | tuple):
        raise DataError(f"{name} must map terms to their replacements, not {reprlib.repr(values)}")
    if _are_records(values, name):
        return record_entries(values, name)
    return _list_entries(values, name)


def _unwrapped(values: Mapping[Any, Any]) -> object:
    """Return what `{"glossary": {...}}` or `{"title": ..., "terms": [{...}]}` wraps, or else the mapping itself."""
    nested = [key for key, value in values.items() if isinstance(value, Mapping | list | tuple)]
    if len(nested) != 1:
        return values
    inner = values[nested[0]]
    is_wrapper = len(values) == 1 and str(nested[0]).lower() in _WRAPPER_KEYS
    if isinstance(inner, Mapping):
        return inner if is_wrapper else values
    if _is_list_of_mappings(inner) and (is_wrapper or _could_be_record(inner[0])):
        return inner
    return values


def _refuse_other_meanings(values: Mapping[Any, Any], name: str) -> None:
    """Refuse a mapping that could be a rules file, a list under its title, or one record."""
    for key, value in values.items():
        if not isinstance(value, list | dict):
            continue
        as_term = "if it is a term, put | between its replacements"
        if key in _RULES_FILE_KEYS:
            raise DataError(f"{name} has the key `{key}` of a rules file, but is read as a glossary; {as_term}")
        is_title = str(key).lower() in _WRAPPER_KEYS or is_header([str(key)], is_no_rule=True)
        if is_title and isinstance(value, list):
            raise DataError(f"{name}: if {key!r} is a title, give just the list under it; {as_term}")
    if _has_term_and_replacement(values):
        raise _record_or_mapping(values, name)


def _has_term_and_replacement(mapping: Mapping[Any, Any]) -> bool:
    return len(mapping) <= _MOST_KEYS and {"term", "replacement"} <= {heading_of(str(key)) for key in mapping}


def _could_be_record(mapping: Mapping[Any, Any]) -> bool:
    return 1 < len(mapping) <= _MOST_KEYS and is_header(list(map(str, mapping)), is_no_rule=True)


def _record_or_mapping(mapping: Mapping[Any, Any], name: str) -> DataError:
    return DataError(
        f"{name}: the keys {quote_row(list(map(str, mapping)))} could be a record's headings or terms. Write a record "
        'in a list, as [{"term": ..., "replacement": ...}], or write terms as lines of `term = replacement`'
    )


def _is_list_of_mappings(value: object) -> bool:
    return isinstance(value, list | tuple) and bool(value) and all(isinstance(item, Mapping) for item in value)


def _are_records(items: Sequence[Any], name: str) -> bool:
    """Return True if a list holds records, whose keys are headings, and False if the keys are terms."""
    if not _is_list_of_mappings(items):
        return False
    if any(map(_has_term_and_replacement, items[:_MOST_KEYS])):
        return True
    first = items[0]
    if len(items) > 1 and not first.keys().isdisjoint(items[1]):
        return True
    if _could_be_record(first):
        raise _record_or_mapping(first, name)
    return False


def record_entries(records: Sequence[Mapping[Any, Any]], name: str) -> Iterator[Entry]:
    """Return the entries of records. Their keys are the header."""
    keys = list(dict.fromkeys(key for record in records for key in record))
    if len(keys) > _MOST_KEYS:
        raise DataError(f"{name} has records with {len(keys):,} different keys; give each a `term` and a `replacement`")
    rows = [GlossaryRow(name, list(map(str, keys)), is_marked_header=True)]
    for number, record in enumerate(records, 1):
        rows.append(_row([record.get(key) for key in keys], f"{name}, entry {number}"))
    return GlossaryTable(rows, name).entries()


def _list_entries(items: Sequence[Any], name: str) -> Iterator[Entry]:
    """Yield the entries of a list of mappings, pairs and lone terms. Each run of pairs and terms is a table."""
    placed = [(f"{name}, entry {number}", item) for number, item in enumerate(items, 1)]
    for are_mappings, run in groupby(placed, key=lambda placed_item: isinstance(placed_item[1], Mapping)):
        if are_mappings:
            for place, mapping in run:
                yield from mapping_entries(mapping, place)
        else:
            rows = [_row(item if isinstance(item, list | tuple) else [item], place) for place, item in run]
            yield from GlossaryTable(rows, name).entries()


def _row(values: Sequence[Any], place: str) -> GlossaryRow:
    """Return values as a row. One that is no text is an error only if its column is read."""
    cells = []
    faults = {}
    for column, value in enumerate(values):
        texts = _texts(value)
        if texts is None:
            faults[column] = f"a mapping or a nested list, but {_NOT_TEXT}"
        cells.append("|".join(texts or ()))
    return GlossaryRow(place, cells, faults=faults)


def _texts(value: object) -> list[str] | None:
    """Return the texts in a value or a flat list, or None if it holds anything else."""
    items = value if isinstance(value, list | tuple) else [value]
    if not all(isinstance(item, str | int | float | None) for item in items):
        return None
    return [str(item) for item in items if item is not None]


def mapping_entries(mapping: Mapping[Any, Any], name: str) -> Iterator[Entry]:
    """Yield the entries of a mapping. Its keys and values are taken as written, except that `|` separates several."""
    if vale.is_rule(mapping):
        raise DataError(f"{name} is a Vale rule, and patterns come only from a file that is named as a glossary")
    for number, (key, value) in enumerate(mapping.items(), 1):
        place = f"{name}, entry {number}"
        written = value.split("|") if isinstance(value, str) else _texts(value)
        if written is None or key is None or isinstance(key, bool) or isinstance(value, bool):
            raise DataError(f"{place}: {_NOT_TEXT}")
        refuse_pattern(str(key), place)
        replacements = tuple(dict.fromkeys(_tidy_phrases(written)))
        terms = _tidy_phrases(str(key).split("|")) or [tidied(str(key))]
        for term in terms:
            yield Entry(term, replacements, place)


def _tidy_phrases(texts: Sequence[str]) -> list[str]:
    return [phrase for phrase in map(tidied, texts) if phrase]
