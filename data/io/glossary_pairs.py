"""Lines of pairs, such as `purchase = buy` or `a -> b; c -> d`."""

import re
from collections.abc import Iterator

from g2lc.data.io.glossary_rows import GlossaryRow
from g2lc.errors import DataError

# "=", or an arrow to the right. Not "==", "<=", "!=" or "<->".
PAIR_MARK = re.compile(r"(?<![=<>!-])(?:={1,2}+>|-{1,2}+>|[–—]>|[→⟶⇒➔➜➡]\ufe0f?|=)(?![=>])")
_LAST_SEPARATOR = re.compile(r"[;,](?=[^;,]*+$)")


def holds_pair(text: str) -> bool:
    """Return True if a text has a pair's mark after its first character."""
    return PAIR_MARK.search(text.lstrip(), 1) is not None


def split_pairs(text: str, place: str) -> Iterator[GlossaryRow]:
    """Yield a row for each pair in a text. A line with no mark gives a row of one cell."""
    for line in text.split("\n"):
        without_comment = line.partition(" # ")[0]
        term, *parts = PAIR_MARK.split(without_comment)
        if not parts:
            yield GlossaryRow(place, [line])
            continue
        # Between two marks stand one pair's replacement and the next pair's term.
        for part in parts[:-1]:
            halves = _LAST_SEPARATOR.split(part)
            if len(halves) != 2:
                raise DataError(f"{place}: a line has two marks; put ; between one pair and the next")
            yield _pair(term, halves[0], place)
            term = halves[1]
        yield _pair(term, parts[-1], place)


def _pair(term: str, replacement: str, place: str) -> GlossaryRow:
    return GlossaryRow(place, [term.strip(" ,;"), replacement.strip(" ,;")], is_pair=True)
