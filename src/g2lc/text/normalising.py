"""The one normalisation under which bans and glossary terms are looked for, with a way back to the original offsets."""

import unicodedata
from bisect import bisect_left, bisect_right
from functools import lru_cache

import regex

from g2lc.text.sentence import folded

_NON_ASCII_CHARACTER = regex.compile(r"[\x00-\x7f]\p{M}+|[^\x00-\x7f]\p{M}*")  # with its combining marks
_INVISIBLE = regex.compile(r"\p{Default_Ignorable_Code_Point}")
_PLAIN_MARKS = str.maketrans({"‘": "'", "’": "'", "“": '"', "”": '"', "\u2010": "-", "\u2011": "-", "…": "..."})


@lru_cache(maxsize=1 << 14)
def _normalise_character(character: str) -> str:
    """Return the plain spelling of one character and its combining marks.

    Only letters, digits and spaces are put in their compatibility form. For a symbol, that would turn "Acme™" into
    the one word "AcmeTM".
    """
    visible = _INVISIBLE.sub("", character).translate(_PLAIN_MARKS)
    if visible and unicodedata.category(visible[0]) in ("Lu", "Ll", "Lt", "Nd", "Zs"):
        return unicodedata.normalize("NFKC", visible)
    return unicodedata.normalize("NFC", visible)


class NormalisedText:
    """A text with one spelling for all that a reader takes to be the same.

    Ligatures and the ellipsis character are spelt out, and accents are composed. Curly quotes, non-breaking spaces and
    non-breaking hyphens become plain ones. Soft hyphens and zero-width characters are left out.

    `text` keeps its capitals. `lower` is the same in lower case, with the same offsets.
    """

    def __init__(self, original: str) -> None:
        # For each character whose length changed: where it starts and ends in `text`, and its span in the original.
        self._starts: list[int] = []
        self._ends: list[int] = []
        self._original_spans: list[tuple[int, int]] = []
        if original.isascii():
            self.text = original
            self.lower = original.lower()
        else:
            self.text = self._normalise(original)
            self.lower = folded(self.text)

    def _normalise(self, original: str) -> str:
        pieces = []
        copied_up_to = 0
        growth = 0
        for match in _NON_ASCII_CHARACTER.finditer(original):
            plain = _normalise_character(match[0])
            pieces.append(original[copied_up_to : match.start()])
            pieces.append(plain)
            copied_up_to = match.end()
            if len(plain) != len(match[0]):
                start = match.start() + growth
                self._starts.append(start)
                self._ends.append(start + len(plain))
                self._original_spans.append(match.span())
                growth += len(plain) - len(match[0])
        pieces.append(original[copied_up_to:])
        return "".join(pieces)

    def original_span(self, start: int, stop: int) -> tuple[int, int]:
        """Return the span of the original text that gave `text[start:stop]`. It never cuts a character in two."""
        return self._original_start(start), self._original_stop(stop)

    def _original_start(self, start: int) -> int:
        index = bisect_right(self._starts, start) - 1
        if index < 0:
            return start
        original_start, original_stop = self._original_spans[index]
        if start < self._ends[index]:
            return original_start
        return original_stop + start - self._ends[index]

    def _original_stop(self, stop: int) -> int:
        index = bisect_left(self._starts, stop) - 1
        if index < 0:
            return stop
        _, original_stop = self._original_spans[index]
        return original_stop + max(0, stop - self._ends[index])


def normalised(text: str) -> str:
    """Return the text as `NormalisedText` spells it, with its capitals."""
    return text if text.isascii() else NormalisedText(text).text
