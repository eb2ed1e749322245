"""JSON from users, bounded in depth and with no key given twice; and JSON for them."""

import json
import math
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from g2lc.support.limits import NESTING

_STRING_OR_BRACKET = re.compile(r'"(?:[^"\\]|\\.)*+"?|([\[\]{}])')
_SEPARATOR = re.compile(r"[\s,]*")
_LINE_SEPARATOR = re.compile("[\x85\u2028\u2029]")


def _object_with_unique_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    mapping = dict(pairs)
    if len(mapping) < len(pairs):
        counts = Counter(key for key, _ in pairs)
        raise ValueError(f"the key {max(counts, key=counts.__getitem__)!r} is given twice")
    return mapping


def _finite_float(text: str) -> float:
    """Return a JSON number as a float. Raises ValueError if it is too large for one, since JSON has no infinity."""
    number = float(text)
    if math.isinf(number):
        raise ValueError(f"the number {text[:30]} is too large")
    return number


def _constant(name: str) -> str | None:
    """Return None for `NaN`, which is how pandas writes an empty cell, and `Infinity` as text."""
    return None if name == "NaN" else name


_DECODER = json.JSONDecoder(
    object_pairs_hook=_object_with_unique_keys, parse_float=_finite_float, parse_constant=_constant, strict=False
)


def parse_values(text: str) -> list[Any]:
    """Return the JSON values in a text, one after another. Raises ValueError."""
    if '"' not in text:  # typed in a word processor
        text = text.replace("“", '"').replace("”", '"')
    _check_depth(text)
    return list(_values(text))


def _check_depth(text: str) -> None:
    depth = 0
    for bracket in filter(None, _STRING_OR_BRACKET.findall(text)):
        depth += 1 if bracket in "[{" else -1
        if depth > NESTING:
            raise ValueError(f"nested deeper than the limit of {NESTING}")


def _values(text: str) -> Iterator[Any]:
    position = 0
    while True:
        separator = _SEPARATOR.match(text, position)
        if separator is None or separator.end() == len(text):
            return
        value, position = _DECODER.raw_decode(text, separator.end())
        yield value


def to_json(value: object) -> str:
    """Return one line of JSON that any reader of UTF-8 lines takes whole. A number that is not finite is null."""
    try:
        text = json.dumps(value, ensure_ascii=False, allow_nan=False)
    except ValueError:
        finite = json.loads(json.dumps(value), parse_constant=lambda name: None)
        text = json.dumps(finite, ensure_ascii=False)
    # A lone surrogate, which JSON input may hold, cannot be written as UTF-8; its escape can.
    text = text.encode(errors="backslashreplace").decode()
    return _LINE_SEPARATOR.sub(lambda match: f"\\u{ord(match[0]):04x}", text)
