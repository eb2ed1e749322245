"""The one reader of glossaries: for a file, a row's cell, a request to the service and the page.

This module tells the format. Only a file may hold Vale's rules, and so patterns.
"""

import re
import reprlib
import warnings
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from g2lc.data.io import vale
from g2lc.data.io.glossary_pairs import PAIR_MARK
from g2lc.data.io.glossary_table import GlossaryTable
from g2lc.data.io.glossary_text import text_rows
from g2lc.data.io.glossary_values import mapping_entries, record_entries, value_entries
from g2lc.data.io.glossary_workbook import workbook_entries
from g2lc.data.io.json_values import parse_values
from g2lc.data.io.lines import kind_of, read_rules_text
from g2lc.data.io.parquet import is_parquet, read_parquet
from g2lc.data.io.workbooks import is_workbook
from g2lc.data.io.yaml_values import parse_yaml, with_nulls
from g2lc.errors import DataError, RequestError
from g2lc.glossary.entries import Entry
from g2lc.glossary.glossary import Glossary
from g2lc.support.files import expanded
from g2lc.support.limits import GLOSSARY_ENTRIES

__all__ = ["PAIR_MARK", "glossary_of", "read_glossaries", "read_glossary"]

_CODE_FENCE = re.compile(r"(?m)^```\w*+[ \t]*+$")
_SEPARATOR = re.compile(r"[,;|\t\n]|  ")
_JSON_START = re.compile(r"""\s*+(?:\{\s*+["“}]|\[\s*+[\[{"“\]])""")
_YAML_SIGN = re.compile(r"(?m)^extends: |\A\s*+\{.*: ")  # a Vale rule, or a mapping in braces
_YAML_TOP_LINE = re.compile(r"""(?:"[^"]*+"|[^\s#,\t=|][^,\t=|:]*+):(?: |$)|\s|- |#|---|$""")
_YAML_STRUCTURE = re.compile(r"[^#:]++: ++\S|[\w ]++:$|- [-\[{]")
_SAMPLE = 200  # lines from which YAML is told


def read_glossary(path: Path, encoding: str | None = None) -> Glossary:
    """Return the glossary of a file, or of a Vale style's folder. `encoding` is for a file that is not in Unicode."""
    name = str(path)
    try:
        if path.is_dir():
            return vale.read_style(path)
        if path.is_file() and is_workbook(path):
            return _nonempty_glossary(workbook_entries(path), name)
        if path.is_file() and is_parquet(path, name):
            records = list(islice(read_parquet(path, name), 2 * GLOSSARY_ENTRIES))
            return _nonempty_glossary(record_entries(records, name), name)
    except OSError as error:
        raise DataError(f"cannot read {name[:300]}: {error.strerror}") from None

    text = _normalised(read_rules_text(path, encoding))
    values = _parse_values(text, name, kind_of(path))
    if values is None:
        return _glossary_of_text(text, name)
    if vale.is_rule(values):
        return vale.read_rule(path, values)
    return _nonempty_glossary(value_entries(values, name), name)


def read_glossaries(paths: Sequence[Path], encoding: str | None = None) -> Glossary:
    """Return one glossary with the entries of several files. Vale rules that it cannot hold are named in a warning."""
    glossary = Glossary.joined([read_glossary(expanded(path), encoding) for path in paths])
    if glossary.unread:
        warnings.warn(vale.not_applied(glossary.unread), stacklevel=1)
    return glossary


def glossary_of(value: object, name: str = "glossary") -> Glossary:
    """Return the glossary of a mapping, a list, or a text such as a file could hold. Raises `RequestError`."""
    try:
        if isinstance(value, Mapping):
            return Glossary(mapping_entries(value, name))
        if not isinstance(value, str):
            return Glossary(value_entries(value, name))
        text = _normalised(value)
        values = _parse_values(text, name)
        if values is not None:
            return Glossary(value_entries(values, name))
        if not PAIR_MARK.search(text) and not _SEPARATOR.search(text.strip()):  # perhaps a file's name
            raise DataError(f"{name} must hold lines such as `term = replacement`, not {reprlib.repr(value)}")
        return _glossary_of_text(text, name)
    except DataError as error:
        raise RequestError(str(error), "glossary") from None


def _glossary_of_text(text: str, name: str) -> Glossary:
    table = GlossaryTable(text_rows(text, name), name)
    return _nonempty_glossary(table.entries(), name)


def _nonempty_glossary(entries: Iterable[Entry], name: str) -> Glossary:
    glossary = Glossary(entries)
    if not glossary.entries:
        raise DataError(f"{name} holds no glossary entries")
    return glossary


def _normalised(text: str) -> str:
    """Return a text with "\\n" as its line end, and without the code fence that comes along from a chat or a page."""
    without_marks = text.replace("\ufeff", "")
    with_newlines = re.sub("\r\n?|[\u2028\u2029]", "\n", without_marks)
    return _CODE_FENCE.sub("", with_newlines)


def _parse_values(text: str, name: str, extension: str = "") -> Any:
    """Return a text's values if it is JSON or YAML, by its file's extension or by its syntax. Otherwise return None."""
    is_named_yaml = extension in ("yml", "yaml")
    if extension in ("jsonl", "ndjson"):
        values = _parse_json(text, name)
        return values[0] if len(values) == 1 and _is_list_of_rows(values[0]) else values
    if extension == "json" or (_JSON_START.match(text) and not is_named_yaml):
        values = _parse_json(text, name)
        is_one_value = len(values) == 1 and values[0] is not None
        return values[0] if is_one_value else values
    if is_named_yaml or _has_yaml_syntax(text):
        return with_nulls(parse_yaml(text, name) or [])
    return None


def _is_list_of_rows(value: Any) -> bool:
    """Return True for a list of records or of pairs, as against one pair."""
    return isinstance(value, list) and all(isinstance(item, dict | list) for item in value)


def _parse_json(text: str, name: str) -> list[Any]:
    try:
        return parse_values(text)
    except ValueError as error:
        raise DataError(f"{name} is not valid JSON: {error}") from None


def _has_yaml_syntax(text: str) -> bool:
    """Return True if every line is a key, an item or indented, some line has a key, and none is a pair."""
    if _YAML_SIGN.search(text[:5000]):
        return True
    lines = text.split("\n", _SAMPLE)[:_SAMPLE]
    for line in lines:
        is_nested = line.startswith(("-", " "))
        outside_value = line.partition(": ")[0] if is_nested else line  # a record's note may hold an arrow
        if PAIR_MARK.search(outside_value) or not _YAML_TOP_LINE.match(line):
            return False
    return any(map(_YAML_STRUCTURE.match, lines))
