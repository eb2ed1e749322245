"""The rules under and over a heading, which follow its length."""

import unicodedata
from collections.abc import Sequence

from g2lc.documents.document import Dependent
from g2lc.documents.excerpt import Excerpt
from g2lc.text.changes import Change, applied


def width(text: str) -> int:
    """Return how many columns a text takes in a terminal."""
    columns = 0
    for character in text:
        if not unicodedata.combining(character):
            columns += 2 if unicodedata.east_asian_width(character) in ("W", "F") else 1
    return columns


def underlined(source: str, title: Excerpt, rules: Sequence[Excerpt], inset: int = 0) -> Dependent:
    """Make a title's rules follow it. A rule as long as the title stays so, and a longer one only grows if it must."""
    old_title = source[title.start : title.stop]
    old_length = len(rules[0])
    fits_exactly = old_length == width(old_title) + 2 * inset

    def follow(changes: Sequence[Change]) -> list[Change]:
        new_title = applied(old_title, [change.moved(-title.start) for change in changes])
        needed = width(new_title) + 2 * inset
        length = needed if fits_exactly else max(old_length, needed)
        if length == old_length:
            return []
        return [Change(rule.start, rule.text, rule.text[0] * length) for rule in rules]

    return Dependent(title.start, title.stop, follow)
