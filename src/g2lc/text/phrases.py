"""Checks of the texts and the lists of phrases that users give. They need no pydantic, so a rules file uses them too.

Each function raises `RequestError`, or `LimitError` for a value that is past a limit.
"""

import re
import reprlib
from typing import Any

from g2lc.errors import LimitError, RequestError
from g2lc.support import limits
from g2lc.text.cells import UNPRINTABLE, is_pattern, split_cell, tidied
from g2lc.text.sentence import count_words

_BETWEEN_ALTERNATIVES = re.compile(r"(?<=\w) ?\| ?(?=\w)")


def check_count(what: str, count: int, limit: int) -> None:
    """Raise `LimitError` if there are more than `limit` of something."""
    if count > limit:
        raise LimitError(f"too many {what}: {count:,}, and the limit is {limit:,}")


def read_long_text(value: object, name: str, limit: int = limits.DOCUMENT_CHARACTERS) -> str:
    """Return a value as printable text of at most `limit` characters. `name` is what messages call it.

    A number counts as text. A word may be of any length, since a document may hold data such as a picture.
    """
    if isinstance(value, int | float) and not isinstance(value, bool):
        value = str(value)
    if not isinstance(value, str):
        raise RequestError(f"{name} must be text, not {reprlib.repr(value)}")
    unprintable = UNPRINTABLE.search(value)
    if unprintable:
        raise RequestError(f"{name} holds the unprintable character U+{ord(unprintable[0]):04X}")
    check_count(f"characters in {name}", len(value), limit)
    return value


def read_text(value: object, name: str) -> str:
    """Return a value as a short printable text, in which only a URL may be an overlong word."""
    text = read_long_text(value, name, limits.TEXT_CHARACTERS)
    longest = max((len(word) for word in text.split() if "://" not in word), default=0)
    check_count(f"characters in a word of {name}", longest, limits.PHRASE_CHARACTERS)
    return text


def read_phrase(value: object, field: str) -> str:
    """Return one item of a field, with single spaces and without invisible characters."""
    phrase = tidied(read_text(value, f"each item of {field}"))
    if not phrase:
        raise RequestError(f"{field} holds an empty item")
    check_count(f"characters in an item of {field}", len(phrase), limits.PHRASE_CHARACTERS)
    return phrase


def read_keywords(value: object) -> tuple[tuple[str, ...], ...]:
    """Return the keywords of a list, a cell or a single item. Each keyword is a tuple of alternatives."""
    groups = _read_groups(value, "keywords", limits.KEYWORDS)
    words = sum(max(map(count_words, group)) for group in groups)
    check_count("words in keywords", words, limits.SENTENCE_WORDS)
    return tuple(tuple(dict.fromkeys(group)) for group in groups)


def read_avoid(value: object) -> tuple[str, ...]:
    """Return the bans of a list, a cell or a single item. Each alternative is a ban of its own."""
    bans: list[str] = []
    for group in _read_groups(value, "avoid", limits.AVOID):
        for phrase in group:
            if is_pattern(phrase):
                raise RequestError(f"avoid holds the pattern {phrase[:60]!r}, as only a Vale rule may; list its words")
            bans.extend(_BETWEEN_ALTERNATIVES.split(phrase))
    return tuple(dict.fromkeys(bans))


def _read_groups(value: object, field: str, limit: int) -> list[list[str]]:
    """Return at most `limit` items, each as the list of its alternatives."""
    items = _items(value, field)
    check_count(f"items in {field}", len(items), limit)
    groups = []
    for item in items:
        alternatives = item if isinstance(item, list | tuple) else [item]
        if not alternatives:
            raise RequestError(f"{field} holds an empty list of alternatives")
        check_count(f"alternatives in {field}", len(alternatives), limits.ALTERNATIVES)
        groups.append([read_phrase(alternative, field) for alternative in alternatives])
    return groups


def _items(value: object, field: str) -> list[Any]:
    """Return the items of a cell or of a collection. Any other value is one item."""
    if isinstance(value, str):
        check_count(f"characters in {field}", len(value), limits.LINE_CHARACTERS)
        return split_cell(value)
    if isinstance(value, set | frozenset):
        return sorted(value, key=str)
    if isinstance(value, list | tuple):
        return list(value)
    return [value]
