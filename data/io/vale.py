"""Vale's substitution and existence rules, from one file or from a style's folder, as a glossary."""

import re
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

import regex

from g2lc.data.io.yaml_values import read_yaml
from g2lc.errors import DataError
from g2lc.glossary.entries import Entry
from g2lc.glossary.glossary import Glossary
from g2lc.glossary.patterns import PatternRule, Scope
from g2lc.glossary.swaps import is_pattern, replacements_in

_COMMON_KEYS = "extends message name level link description limit scope action vocab ignorecase nonword exceptions"
_KEYS_BY_KIND = {
    "substitution": {*_COMMON_KEYS.split(), "swap", "capitalize"},
    "existence": {*_COMMON_KEYS.split(), "tokens", "raw", "append"},
}

# The kinds of block, as a document's passages have them, that each of Vale's scopes covers.
_ALL_BLOCKS = frozenset({"heading", "paragraph", "list item", "table cell", "quotation", "other"})
_BLOCKS_BY_SCOPE = {
    "text": _ALL_BLOCKS,
    "sentence": _ALL_BLOCKS,
    "summary": _ALL_BLOCKS - {"heading", "table cell"},
    "paragraph": frozenset({"paragraph"}),
    "heading": frozenset({"heading"}),
    "list": frozenset({"list item"}),
    "table": frozenset({"table cell"}),
    "blockquote": frozenset({"quotation"}),
}
_NEGATABLE_SCOPES = ("heading", "list", "table", "blockquote")

_TRUE = ("true", "t", "yes", "y", "on", "1")
_FALSE = ("false", "f", "no", "n", "off", "0", "")
_GO_CODE_POINT = re.compile(r"\\x\{([\da-fA-F]{1,6})\}")


class _NotAppliedError(Exception):
    """A rule that cannot be followed as Vale would follow it. The message says what stands in the way."""


def is_rule(values: object) -> bool:
    """Return whether the values of a YAML file are a Vale rule."""
    if not isinstance(values, dict) or "extends" not in values:
        return False
    return any(key in values for key in ("message", "swap", "tokens"))


def not_applied(rules: Collection[str]) -> str:
    """Return the warning that names the rules of `Glossary.unread`."""
    return f"some Vale rules are not applied ({len(rules)}): {', '.join(rules)}"


def read_style(folder: Path) -> Glossary:
    """Return the rules of a style's folder, in the order of their names. Raises `DataError` if it has none."""
    values_by_path = {}
    for path in sorted(folder.iterdir()):
        if path.suffix in (".yml", ".yaml") and not path.name.startswith("."):
            values = read_yaml(path)
            if is_rule(values):
                values_by_path[path] = values
    if not values_by_path:
        raise DataError(f"{folder} is a folder with no Vale rules")
    return _glossary(values_by_path, str(folder))


def read_rule(path: Path, values: dict[str, Any]) -> Glossary:
    """Return the glossary of one rule, given the values of its file."""
    return _glossary({path: values}, str(path))


def _glossary(values_by_path: Mapping[Path, dict[str, Any]], name: str) -> Glossary:
    rules = []
    unread = []
    for path, values in values_by_path.items():
        file = _RuleFile(path, values)
        try:
            rules.append(file.rule())
        except _NotAppliedError as obstacle:
            unread.append(f"{file.name} ({obstacle})")
    if not rules:
        raise DataError(f"{name} has no Vale rule that is read: {', '.join(unread)}")
    return Glossary((), rules, unread)


class _RuleFile:
    """The values of one rule's file. Each method raises `DataError` for a value that is malformed."""

    def __init__(self, path: Path, values: dict[str, Any]) -> None:
        self.name = f"{path.resolve().parent.name}.{path.stem}"
        self._path = path
        self._values = {key.lower(): value for key, value in values.items()}  # Vale takes `ignoreCase` too
        action = self._values.get("action")
        is_replace = isinstance(action, dict) and action.get("name") == "replace"
        self._replace_action: dict[str, Any] | None = action if is_replace else None

    def rule(self) -> PatternRule:
        """Return the rule, with its patterns compiled. Raises `_NotAppliedError` for one that cannot be followed."""
        kind = str(self._values["extends"])
        if kind not in _KEYS_BY_KIND:
            raise _NotAppliedError(f"extends: {kind}")
        for key in self._values:
            if key not in _KEYS_BY_KIND[kind]:
                raise _NotAppliedError(f"the key {key}")
        scope = _scope(self._texts("scope") or ["text"])

        swap = self._swap() if kind == "substitution" else {}
        entries = [self._entry(term, value) for term, value in swap.items()] if swap else self._token_entries()
        exceptions = [rf"\b(?:{_in_python(exception)})\b" for exception in self._texts("exceptions")]
        rule = PatternRule(
            entries=tuple(entries),
            frame=self._frame(has_terms=bool(entries[0].term)),
            ignores_case=self._switch("ignorecase"),
            scope=scope,
            exceptions="|".join(exceptions),
            swap=swap,
            lists_options=self._replace_action is not None and not self._action_replacements(),
            capitalises=self._switch("capitalize"),
        )
        try:
            rule.compile()
        except (regex.error, RecursionError, OverflowError) as error:
            raise DataError(f"{self._path}: a pattern is not a regular expression ({error})") from None
        return rule

    def _texts(self, key: str, values: Mapping[str, Any] | None = None) -> list[str]:
        """Return a key's list of texts, which may be written as one text."""
        found = (self._values if values is None else values).get(key) or []
        if isinstance(found, str):
            return [found]
        if not isinstance(found, list) or not all(isinstance(item, str) for item in found):
            raise DataError(f"{self._path}: `{key}` must be a list of texts")
        return found

    def _switch(self, key: str) -> bool:
        value = str(self._values.get(key, "")).lower()
        if value not in _TRUE and value not in _FALSE:
            raise DataError(f"{self._path}: `{key}` must be true or false")
        return value in _TRUE

    def _action_replacements(self) -> tuple[str, ...]:
        """Return the `params` of the action `replace`, which are the replacements for every match."""
        params = self._texts("params", self._replace_action or {})
        return tuple(param.strip() for param in params if param.strip())

    def _swap(self) -> dict[str, str]:
        """Return each pattern with its value, the longest first as Vale tries them."""
        swap = self._values.get("swap")
        parts: list[Any] = swap if isinstance(swap, list) else [swap]
        message = f"{self._path}: `swap` must map patterns to their replacements"
        if not all(isinstance(part, dict) for part in parts):
            raise DataError(message)
        pairs = [pair for part in parts for pair in part.items()]
        if not pairs or not all(term and isinstance(value, str) for term, value in pairs):
            raise DataError(message)
        pairs.sort(key=lambda pair: -len(pair[0]))
        return {_in_python(term): _in_python(value) for term, value in pairs}

    def _token_entries(self) -> list[Entry]:
        """Return an existence rule's entries. One that has only `raw` gets a single entry, with an empty term."""
        tokens = [_in_python(token) for token in self._texts("tokens") if token.strip()]
        if not tokens and not "".join(self._texts("raw")):
            raise DataError(f"{self._path}: an existence rule needs `tokens` or `raw`")
        return [self._entry(token) for token in dict.fromkeys(tokens or [""])]

    def _entry(self, term: str, value: str = "") -> Entry:
        return Entry(
            term=term,
            replacements=self._action_replacements() or replacements_in(value),
            place=str(self._path),
            origin=self.name,
            advice=str(self._values.get("message", "")),
            wanted=value if is_pattern(value) else "",
        )

    def _frame(self, has_terms: bool) -> tuple[str, str]:
        """Return what goes before any of the terms, and after it."""
        boundary = r"\b" if has_terms and not self._switch("nonword") else ""
        raw = _in_python("".join(self._texts("raw")))
        if self._switch("append"):
            return boundary, boundary + raw
        return raw + boundary, boundary


def _scope(selectors: list[str]) -> Scope:
    """Return the scope that any of the selectors covers. Each may be several, joined by `&`."""
    blocks: set[str] = set()
    by_sentence = set()
    for selector in selectors:
        names = [name.strip() for name in selector.split("&")]
        blocks |= _ALL_BLOCKS.intersection(*map(_blocks_of, names))
        by_sentence.add("sentence" in names)
    name = ", ".join(selectors)
    if len(by_sentence) > 1:
        raise _NotAppliedError(f"scope: {name}")
    return Scope(name, frozenset(blocks), by_sentence.pop())


def _blocks_of(name: str) -> frozenset[str]:
    if name in _BLOCKS_BY_SCOPE:
        return _BLOCKS_BY_SCOPE[name]
    if name.startswith("~") and name[1:] in _NEGATABLE_SCOPES:
        return _ALL_BLOCKS - _BLOCKS_BY_SCOPE[name[1:]]
    raise _NotAppliedError(f"scope: {name}")


def _in_python(pattern: str) -> str:
    """Return a pattern with each code point as Python writes it. Go writes `\\x{2014}`."""
    return _GO_CODE_POINT.sub(lambda match: f"\\U{int(match[1], 16):08x}", pattern)
