"""JSON from users, bounded in depth and with no key given twice; and JSON for them."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from itertools import accumulate
from typing import Any

from g2lc.support.limits import NESTING

_STRING_OR_BRACKET = re.compile(r'"(?:[^"\\]|\\.)*+"?|([\[\]{}])')
_SEPARATOR = re.compile(r"[\s,]*")


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(found := dict(pairs)) < len(pairs):
        ((name, _),) = Counter(name for name, _ in pairs).most_common(1)
        raise ValueError(f"the key {name!r} is given twice")
    return found


# NaN is how pandas writes an empty cell.
_DECODER = json.JSONDecoder(
    object_pairs_hook=_unique, parse_constant=lambda name: None if name == "NaN" else name, strict=False
)


def parse_values(text: str) -> list[Any]:
    """The JSON values in a text, one after another. Raises ValueError."""
    steps = (1 if bracket in "[{" else -1 for bracket in _STRING_OR_BRACKET.findall(text) if bracket)
    if max(accumulate(steps), default=0) > NESTING:
        raise ValueError(f"nested deeper than the limit of {NESTING}")
    if '"' not in text:  # typed in a word processor
        text = text.replace("“", '"').replace("”", '"')
    return list(_values(text))


def _values(text: str) -> Iterator[Any]:
    position = 0
    while (separator := _SEPARATOR.match(text, position)) and separator.end() < len(text):
        value, position = _DECODER.raw_decode(text, separator.end())
        yield value


def to_json(value: object) -> str:
    """One line of JSON that any reader of UTF-8 lines takes whole."""
    # A lone surrogate, which JSON input may hold, cannot be written as UTF-8; its escape can.
    text = json.dumps(value, ensure_ascii=False).encode(errors="backslashreplace").decode()
    return re.sub("[\x85\u2028\u2029]", lambda match: f"\\u{ord(match[0]):04x}", text)
