"""Writes a replacement in the source, with the no-break spaces and the access key of the words that it replaces."""

import re

from g2lc.documents.document import Escape
from g2lc.documents.excerpt import Excerpt

ACCESS_KEY_MARKS = ("&", "_")
_NO_BREAK_SPACES = "\xa0\u202f"


def spelled_like(old: Excerpt, new: str, source: str, escape: Escape) -> str:
    """Return what to write in the source so that a piece of prose reads as a new text.

    Args:
        old: The prose that is replaced.
        new: The text that replaces it, as a reader is to see it.
        source: The source to which the offsets of `old` refer.
        escape: How the format writes a text.
    """
    spellings = _no_break_spaces(old, new, source) | _access_key(old, new, source, escape)
    parts = []
    done = 0
    for index, spelling in sorted(spellings.items()):
        parts.append(escape(new[done:index]))
        parts.append(spelling)
        done = index + 1
    parts.append(escape(new[done:]))
    return "".join(parts)


def _as_written(old: Excerpt, index: int, source: str) -> str:
    return source[old.starts[index] : old.stops[index]]


def _no_break_spaces(old: Excerpt, new: str, source: str) -> dict[int, str]:
    """Return how to write each space of the new text that stands for a no-break space, by its index.

    The spaces of the two texts are paired in order. If the old words never break, the new ones do not either.
    """
    old_spaces = [match.start() for match in re.finditer(r"\s", old.text)]
    new_spaces = [match.start() for match in re.finditer(r"\s", new)]
    if old_spaces and all(old.text[index] in _NO_BREAK_SPACES for index in old_spaces):
        old_spaces += [old_spaces[-1]] * len(new_spaces)
    spellings = {}
    for old_index, new_index in zip(old_spaces, new_spaces, strict=False):
        if old.text[old_index] in _NO_BREAK_SPACES:
            spellings[new_index] = _as_written(old, old_index, source)
    return spellings


def _access_key(old: Excerpt, new: str, source: str, escape: Escape) -> dict[int, str]:
    """Return how to write the letter of the new text that takes over an access key, by its index.

    A reader of locale files reads "&l" as one letter, and so such a letter is known by how it is written.
    """
    for old_index, letter in enumerate(old.text):
        written = _as_written(old, old_index, source)
        mark = written.removesuffix(letter)
        if letter.isalpha() and mark in ACCESS_KEY_MARKS:
            new_index = _place_for_key(new, letter, mark)
            return {} if new_index is None else {new_index: mark + escape(new[new_index])}
    return {}


def _place_for_key(new: str, letter: str, mark: str) -> int | None:
    """Return the index of the same letter, best at the start of a word, or else that of the first letter."""
    patterns = [rf"(?i)\b{letter}"]
    if mark == "&":
        patterns.append(rf"(?i){letter}")
    else:  # inside a word in lower case, an underscore would make an identifier
        patterns.append(rf"\b[A-Z][a-z]*?{letter.lower()}")
    patterns.append(r"[A-Za-z]")
    for pattern in patterns:
        match = re.search(pattern, new)
        if match:
            return match.end() - 1
    return None
