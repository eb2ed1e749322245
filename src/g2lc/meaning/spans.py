"""The places of meaning changes, in the text that a model read and in the text that the user sees."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate

from rapidfuzz import fuzz

from g2lc.result import MeaningChange
from g2lc.text.sentence import Sentence, folded

_CONTEXT = 40  # characters on each side, by which one occurrence is told from another
_PIECE = re.compile(r"[^\W_]+|\S")


def word_span(sentence: Sentence, first: int, stop: int) -> tuple[int, int]:
    """Return where the words from `first` up to `stop` start and end, in characters."""
    end = _word_ends(sentence)[min(stop, len(sentence))]
    return end - len("".join(sentence.words[first:stop]).lstrip()), end


@lru_cache(maxsize=64)
def _word_ends(sentence: Sentence) -> list[int]:
    return list(accumulate(map(len, sentence.words), initial=0))


def relocated(change: MeaningChange, read: str, shown: str) -> MeaningChange | None:
    """Return a change of the text that was `read` at its place in the text that is `shown`, or None if it has none.

    The two may differ in case, spacing and markup, and the second may have more sentences.
    """
    if read == shown:
        return change
    pieces = _PIECE.findall(folded(change.text))
    if not pieces:
        return None
    plain = folded(shown)
    places = _occurrences(pieces, plain) or _occurrences([max(pieces, key=len)], plain)
    if not places:
        return None
    context = _context(folded(read), change.start, change.end)
    start, stop = max(places, key=lambda place: fuzz.ratio(context, _context(plain, *place)))
    return MeaningChange(change.kind, shown[start:stop], start)


def _occurrences(pieces: Sequence[str], text: str) -> list[tuple[int, int]]:
    pattern = r"\s*".join(map(re.escape, pieces))
    return [match.span() for match in re.finditer(rf"(?<![^\W_]){pattern}(?![^\W_])", text)]


def _context(text: str, start: int, stop: int) -> str:
    before = text[max(0, start - _CONTEXT) : start].rjust(_CONTEXT)
    return before + text[start : stop + _CONTEXT]


def quoted(changes: Sequence[MeaningChange]) -> str:
    """Return the changes as they stand in a message, such as `lost: "most"; added: "all"`."""
    return "; ".join(f'{change.kind}: "{change.text}"' for change in changes)
