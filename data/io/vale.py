"""Vale's substitution and existence rules, from one file or from a style's folder, as a glossary."""

import re
from collections.abc import Collection
from pathlib import Path
from typing import Any

import regex

from g2lc.data.io.yaml_values import read_yaml
from g2lc.errors import DataError
from g2lc.glossary.entries import Entry
from g2lc.glossary.glossary import Glossary
from g2lc.glossary.patterns import PatternRule, Scope

_SCOPES: dict[str, Scope] = {
    "text": "text",
    "sentence": "sentence",
    "heading": "heading",
    "paragraph": "body",
    "summary": "body",
    "~heading": "body",
}
_KINDS = ("substitution", "existence")


def is_rule(values: object) -> bool:
    return (
        isinstance(values, dict)
        and "extends" in values
        and ("message" in values or bool({"swap", "tokens"} & {*values}))
    )


def not_applied(rules: Collection[str]) -> str:
    return f"Vale rules of other kinds are not applied ({len(rules)}): {', '.join(rules)}"


def read_style(folder: Path) -> Glossary:
    """The rules of a folder, in the order of their names."""
    files = sorted(path for path in folder.iterdir() if path.suffix in (".yml", ".yaml") and path.name[0] != ".")
    rules = [(path, values) for path in files if is_rule(values := read_yaml(path))]
    if not rules:
        raise DataError(f"{folder} is a folder with no Vale rules")
    return _glossary(rules, str(folder))


def read_rule(path: Path, values: dict[str, Any]) -> Glossary:
    return _glossary([(path, values)], str(path))


def _glossary(rules: list[tuple[Path, dict[str, Any]]], name: str) -> Glossary:
    made = {f"{path.resolve().parent.name}.{path.stem}": (path, values) for path, values in rules}
    read = {origin: _pattern_rule(origin, *rule) for origin, rule in made.items()}
    if not any(read.values()):
        raise DataError(f"{name} has no Vale rule that is read: a substitution or existence rule on prose")
    return Glossary((), filter(None, read.values()), (origin for origin, rule in read.items() if rule is None))


def _texts(path: Path, values: dict[str, Any], key: str) -> list[str]:
    found = values.get(key) or []
    found = [found] if isinstance(found, str) else found
    if not isinstance(found, list) or not all(isinstance(item, str) for item in found):
        raise DataError(f"{path}: `{key}` must be a list of texts")
    return found


def _in_python(pattern: str) -> str:
    """Go writes a code point as \\x{2014}."""
    return re.sub(r"\\x\{([\da-fA-F]{1,6})\}", lambda match: f"\\U{int(match[1], 16):08x}", pattern)


def _terms(path: Path, values: dict[str, Any]) -> dict[str, str]:
    """Each pattern, with its replacements as Vale writes them."""
    if values["extends"] == "existence":
        action = values["action"] if isinstance(values.get("action"), dict) else {}
        replaces = action.get("name") == "replace"
        return dict.fromkeys(
            _texts(path, values, "tokens") or [""], "|".join(_texts(path, action, "params")) if replaces else ""
        )
    swap = values.get("swap")
    pairs = [
        pair for part in (swap if isinstance(swap, list) else [swap]) if isinstance(part, dict) for pair in part.items()
    ]
    if not pairs or not all(isinstance(new, str) for _, new in pairs):
        raise DataError(f"{path}: `swap` must map patterns to their replacements")
    return dict(sorted(pairs, key=lambda pair: -len(pair[0])))


def _pattern_rule(origin: str, path: Path, values: dict[str, Any]) -> PatternRule | None:
    """None for a rule of another kind, or about something other than prose."""
    scopes = _texts(path, values, "scope") or ["text"]
    if values["extends"] not in _KINDS or "pos" in values or len(scopes) > 1 or scopes[0] not in _SCOPES:
        return None
    is_on = {key: str(values.get(key)).lower() in ("true", "yes") for key in ("ignorecase", "nonword", "append")}
    raw, terms = _in_python("".join(_texts(path, values, "raw"))), _terms(path, values)
    if list(terms) == [""] and not raw:
        raise DataError(f"{path}: an existence rule needs `tokens` or `raw`")
    edge = "" if is_on["nonword"] or list(terms) == [""] else r"\b"
    entries = tuple(
        Entry(_in_python(term), _alternatives(new), str(path), origin=origin, advice=str(values.get("message", "")))
        for term, new in terms.items()
    )
    rule = PatternRule(
        entries,
        (edge, edge + raw) if is_on["append"] else (raw + edge, edge),
        is_on["ignorecase"],
        _SCOPES[scopes[0]],
        "|".join(rf"\b(?:{_in_python(one)})\b" for one in _texts(path, values, "exceptions")),
    )
    try:
        rule.compile()
    except (regex.error, RecursionError, OverflowError) as error:
        raise DataError(f"{path}: a pattern is not a regular expression ({error})") from None
    return rule


def _alternatives(replacement: str) -> tuple[str, ...]:
    return tuple(filter(None, (one.replace("\\|", "|").strip() for one in re.split(r"(?<!\\)\|", replacement))))
