"""The rules under and over a heading, which follow its length."""

import unicodedata
from collections.abc import Sequence

from g2lc.documents.document import Dependent
from g2lc.documents.excerpt import Excerpt
from g2lc.text.changes import Change, applied


def width(text: str) -> int:
    """The columns that a text takes in a terminal."""
    return sum(1 + (unicodedata.east_asian_width(c) in "WF") for c in text if not unicodedata.combining(c))


def underlined(source: str, title: Excerpt, rules: Sequence[Excerpt], inset: int = 0) -> Dependent:
    """A rule as long as the title stays so. A longer one only grows where it must."""
    old = source[title.start : title.stop]

    def follow(changes: Sequence[Change]) -> list[Change]:
        new = applied(old, [change.moved(-title.start) for change in changes])
        size, needed = len(rules[0]), width(new) + 2 * inset
        wanted = needed if size == width(old) + 2 * inset else max(size, needed)
        return [Change(rule.start, rule.text, rule.text[0] * wanted) for rule in rules if wanted != size]

    return Dependent(title.start, title.stop, follow)
