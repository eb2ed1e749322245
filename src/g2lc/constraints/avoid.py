"""The constraint `avoid`: banned words, phrases and marks."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from g2lc.constraints.constraint import RequestConstraint, Violation
from g2lc.constraints.source_atoms import NO_ATOMS, SourceAtoms
from g2lc.text.english.inflection import phrase_inflections
from g2lc.text.normalising import NormalisedText
from g2lc.text.sentence import any_of

_WORD = re.compile(r"[^\W_]+")
_BETWEEN_WORDS = re.compile(r"(?<=[^\W_])[\s-]+(?=[^\W_])|\s+")  # other hyphens are marks, as those of "--" are
_SHORTEST_RESPACED = 5  # letters. A shorter ban is too often met by chance, as "into" is by "log in to"


class Avoid(RequestConstraint):
    """None of the phrases occurs, in any case or spelling that `NormalisedText` makes the same.

    Between a phrase's words, a space and a hyphen are alike. To be safe, a ban also holds inside "dog's" and
    "dog-eared". Nor may a rewrite of a `source` dodge a ban by splitting a word or joining two.
    """

    def __init__(self, phrases: Sequence[str], inflect: bool, source: str = "", atoms: SourceAtoms = NO_ATOMS) -> None:
        self._atoms = atoms
        self._phrase_by_form: dict[str, str] = {}
        for phrase in phrases:
            lower = NormalisedText(phrase).lower
            for form in phrase_inflections(lower) if inflect else (lower,):
                if form.strip():
                    self._phrase_by_form[_with_spaces(form)] = phrase
        self._pattern = _pattern(self._phrase_by_form) if self._phrase_by_form else None

        self._phrase_by_letters: dict[str, str] = {}
        self._allowed_spacings: set[tuple[str, ...]] = set()  # those that the source has itself
        if source and self._phrase_by_form:
            for form, phrase in self._phrase_by_form.items():
                letters = form.replace(" ", "")
                if len(letters) >= _SHORTEST_RESPACED:
                    self._phrase_by_letters[letters] = phrase
            spacings = _words_and_pairs(source)
            self._allowed_spacings = {words for words in spacings if "".join(words) in self._phrase_by_letters}

    @property
    def forms(self) -> list[str]:
        """Every form of every banned phrase, in lower case and with spaces between its words."""
        return list(self._phrase_by_form)

    def spans(self, text: str) -> Iterator[tuple[int, int, str]]:
        """Yield the start and the end of each banned phrase in a text, and the phrase as it was given."""
        if self._pattern is None:
            return
        normalised = NormalisedText(self._atoms.blanked(text))
        previous_stop = 0
        for match in self._pattern.finditer(normalised.lower):
            start, stop = normalised.original_span(*match.span())
            if start >= previous_stop:  # a ban on "." is met three times in one ellipsis character
                yield start, stop, self._phrase_by_form.get(_with_spaces(match[0]), match[0])
                previous_stop = stop

    def find(self, text: str) -> str | None:
        """Return the first banned phrase that a text holds or dodges, or None."""
        if self._pattern is None:
            return None
        for _, _, phrase in self.spans(text):
            return phrase
        return self._dodged_phrase(text)

    def _dodged_phrase(self, text: str) -> str | None:
        if not self._phrase_by_letters:
            return None
        for words in _words_and_pairs(text):
            phrase = self._phrase_by_letters.get("".join(words))
            if phrase and words not in self._allowed_spacings:
                return phrase
        return None

    def violations(self, text: str) -> Iterator[Violation]:
        """Yield a violation for each banned phrase in the text. One that is only dodged has no span."""
        spans = list(self.spans(text))
        for start, stop, phrase in spans:
            yield Violation("avoid", f"it holds the avoided {phrase!r}", (start, stop))
        dodged = None if spans else self._dodged_phrase(text)
        if dodged:
            yield Violation("avoid", f"it holds the avoided {dodged!r}")

    def rules_out(self, prefix: str) -> bool:
        """Return whether the start of a text holds a banned phrase already."""
        return self.find(self._atoms.finished(prefix)) is not None


def _with_spaces(phrase: str) -> str:
    return _BETWEEN_WORDS.sub(" ", phrase)


def _pattern(forms: Iterable[str]) -> re.Pattern[str]:
    """Return a pattern for any of the forms. Those with the same boundaries share them, which keeps it quick."""
    forms_by_boundaries: dict[tuple[str, str], list[str]] = {}
    for form in forms:
        forms_by_boundaries.setdefault(_boundaries(form), []).append(form)
    branches = [f"{before}(?:{any_of(own)}){after}" for (before, after), own in forms_by_boundaries.items()]
    return re.compile("|".join(branches).replace(r"\ ", r"[\s-]+"))


def _boundaries(form: str) -> tuple[str, str]:
    """Return the patterns for what may not stand before a form, and after it.

    A boundary is wanted only where a form starts or ends in a letter, so that a mark is found anywhere. But one letter
    or a number is no word of its own in "U.S." or "3.5", nor is the comma of "1,250" a mark.
    """
    is_letter_or_number = len(form) == 1 or form.isdigit()
    if not form[0].isalnum():
        before = r"(?!(?<=\d)[.,:]\d)"
    elif is_letter_or_number:
        before = r"(?<![^\W_])(?<!\w\.)"
    else:
        before = r"(?<![^\W_])"

    if not form[-1].isalnum():
        after = ""
    elif is_letter_or_number:
        after = r"(?![^\W_]|[\u0300-\u036f])(?!\.\w)"
    else:
        after = r"(?![^\W_]|[\u0300-\u036f])"
    return before, after


def _words_and_pairs(text: str) -> list[tuple[str, ...]]:
    """Return each word of a text, and each pair of neighbours, in lower case."""
    words = _WORD.findall(NormalisedText(text).lower)
    return [*((word,) for word in words), *pairwise(words)]
