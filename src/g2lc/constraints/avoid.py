"""The constraint `avoid`: banned words, phrases and marks."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import pairwise

from g2lc.constraints.constraint import RequestConstraint, Violation
from g2lc.text.english.inflection import phrase_inflections
from g2lc.text.sentence import any_of, as_read, folded

_WORD = re.compile(r"[^\W_]+")
_JOINER = re.compile(r"[\s-]+")


def _pattern(forms: Sequence[str]) -> str:
    """A boundary is wanted only where a form starts or ends in a letter, so that a mark is found anywhere.

    One letter or a number is no word of its own in "U.S." or "3.5", nor is the comma of "1,250" a mark.
    """
    groups: dict[tuple[str, str], list[str]] = {}
    for form in forms:
        slight = len(form) == 1 or form.isdigit()
        before = r"(?<![^\W_])" + r"(?<!\w\.)" * slight if form[0].isalnum() else r"(?!(?<=\d)[.,:]\d)"
        after = r"(?![^\W_]|[\u0300-\u036f])" + r"(?!\.\w)" * slight if form[-1].isalnum() else ""
        groups.setdefault((before, after), []).append(form)
    return "|".join(f"{before}(?:{any_of(own)}){after}" for (before, after), own in groups.items()).replace(
        r"\ ", r"[\s-]+"
    )


class Avoid(RequestConstraint):
    """None of the phrases occurs, in any case. To be safe, a ban also holds inside "dog's" and "dog-eared".

    Nor may a rewrite of a `source` dodge a ban by a space or a hyphen that it adds or drops.
    """

    def __init__(self, phrases: Sequence[str], inflect: bool, source: str = "") -> None:
        self._banned = {
            folded(spelling): phrase
            for phrase in phrases
            for form in (phrase_inflections(as_read(phrase).lower()) if inflect else (as_read(phrase).lower(),))
            for spelling in (form, unicodedata.normalize("NFD", form))
        }
        self._pattern = re.compile(_pattern(list(self._banned))) if self._banned else None
        squeezed = {_JOINER.sub("", form): phrase for form, phrase in self._banned.items()} if source else {}
        present = set(_squeezed(source)) if squeezed else set()
        self._dodges = {form: phrase for form, phrase in squeezed.items() if len(form) > 4}
        self._present = {pair for pair in present if "".join(pair) in self._dodges}

    @property
    def forms(self) -> list[str]:
        """Every spelling of every banned phrase, in lower case."""
        return list(self._banned)

    def spans(self, text: str) -> Iterator[tuple[int, int, str]]:
        """Where each banned phrase stands, and which it is."""
        for match in self._pattern.finditer(folded(text)) if self._pattern else ():
            yield *match.span(), self._banned.get(match[0]) or self._banned.get(_JOINER.sub(" ", match[0]), match[0])

    def find(self, text: str) -> str | None:
        """The first banned phrase that the text holds."""
        if self._pattern is None:
            return None
        for _, _, phrase in self.spans(text):
            return phrase
        new = ("".join(words) for words in _squeezed(text) if words not in self._present) if self._dodges else ()
        return next(filter(None, map(self._dodges.get, new)), None)

    def violations(self, text: str) -> Iterator[Violation]:
        if (first := self.find(text)) is None:
            return
        found = [Violation("avoid", f"it holds the avoided {word!r}", (a, b)) for a, b, word in self.spans(text)]
        yield from found or [Violation("avoid", f"it holds the avoided {first!r}")]

    def rules_out(self, prefix: str) -> bool:
        return bool(self.find(prefix))


def _squeezed(text: str) -> list[tuple[str, ...]]:
    """Each word, and each pair of neighbours."""
    words = _WORD.findall(folded(text))
    return [*zip(words), *pairwise(words)]
