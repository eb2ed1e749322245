"""Finding the terms of an index in a text, in any of their forms."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from g2lc.glossary.casing import corrects_case, following_case
from g2lc.glossary.entries import Entry, Occurrence, PartOfSpeech
from g2lc.glossary.forms import BaseForm, base_forms, can_be_verb, is_also_another_word, is_mainly_another_word
from g2lc.glossary.index import TOKEN, Key, TermIndex, key_of
from g2lc.support.pausing import pause_point
from g2lc.text.english.inflection import FUNCTION_WORDS
from g2lc.text.normalising import NormalisedText, normalised
from g2lc.text.sentence import capitalised, is_mark

_BETWEEN_WORDS = re.compile(r"\s+|-|")
_MARKS_INSIDE_WORDS = "&/.'@+"


class _Reading(NamedTuple):
    """One way to read some words of a text as a key of the index."""

    key: Key
    spelling: str  # of the words, with the inflected one in its base form
    inflected: int | None = None  # the index of that word
    base: BaseForm | None = None


class Scan:
    """One pass over a text. Where several terms or replacements start at a word, the longest wins.

    `occurrences` are the terms that were found, and `replacement_spans` the replacements that the text has already.
    With `settled`, replacements hide no term, and a term counts even where it is written as its entry wants.
    """

    def __init__(self, index: TermIndex, text: str, settled: bool) -> None:
        self._index = index
        self._original = text
        self._settled = settled
        self._normalised = NormalisedText(text)
        self._spans = [match.span() for match in TOKEN.finditer(self._normalised.lower)]
        self._words = [self._normalised.lower[start:stop] for start, stop in self._spans]
        self._bases = [base_forms(self._normalised.text[start:stop]) for start, stop in self._spans]
        self.occurrences: list[Occurrence] = []
        self.replacement_spans: list[tuple[int, int]] = []

        position = 0
        while position < len(self._words):
            pause_point()
            position += self._take_longest(position)

    def _take_longest(self, first: int) -> int:
        """Record the longest term or replacement that starts at a word, and return how many words to go on by."""
        for size in self._possible_sizes(first):
            words = range(first, first + size)
            if self._is_phrase(words) and self._take(words):
                return size
        return 1

    def _possible_sizes(self, first: int) -> list[int]:
        """Return the numbers of words that a key which starts here may have, the largest first."""
        first_words = self._index.first_words
        word = self._words[first]
        sizes = set(first_words.get(word, ()))
        for base in self._bases[first]:
            sizes.update(first_words.get(base.word, ()))
        if first + 1 < len(self._words):  # the first two words may be one word of a key
            if word + self._words[first + 1] in first_words:
                sizes.add(2)
            for base in self._bases[first + 1]:
                if word + base.word in first_words:
                    sizes.add(2)
        return sorted(sizes, reverse=True)

    def _is_phrase(self, words: range) -> bool:
        """Return whether the text has these words, with only spaces or a hyphen between them."""
        if words.stop > len(self._words):
            return False
        gaps = ((stop, start) for (_, stop), (start, _) in pairwise(self._spans[words.start : words.stop]))
        return all(_BETWEEN_WORDS.fullmatch(self._normalised.text, *gap) for gap in gaps)

    def _take(self, words: range) -> bool:
        """Record these words if they are a term or a replacement, and return whether they are."""
        span = self._normalised.original_span(self._spans[words[0]][0], self._spans[words[-1]][1])
        readings = list(self._readings(words))
        is_replacement_as_given = readings[0].key in self._index.replacements

        found: dict[PartOfSpeech | None, tuple[Entry, _Reading]] = {}
        for reading in readings:
            if reading.base and is_replacement_as_given:  # as "data" is under `datum → data`
                break
            if found and reading.key not in (other.key for _, other in found.values()):
                continue
            for entry in self._index.entries_for(reading.key, reading.spelling):
                applied = self._applied(entry, reading, words)
                if applied:
                    found.setdefault(entry.pos, (applied, reading))

        for entry, reading in sorted(found.values(), key=lambda pair: pair[0].pos is None):
            if self._settled or not _is_as_wanted(entry, self._original[span[0] : span[1]], reading):
                self.occurrences.append(Occurrence(*span, entry, reading.inflected))
        if found:
            return True
        if not self._settled and any(reading.key in self._index.replacements for reading in readings):
            self.replacement_spans.append(span)
            return True
        return False

    def _readings(self, words: range) -> Iterator[_Reading]:
        """Yield the keys that these words could be: as they stand, and then with one word in its base form."""
        key = tuple(self._words[words.start : words.stop])
        written = self._written(words)
        may_be_one_word = _may_be_one_word(key, written)
        yield _Reading(key, written)
        if may_be_one_word:
            yield _Reading(("".join(key),), written)

        last = len(key) - 1
        for base in self._bases[words[-1]]:
            spelling = self._with_base_form(words, words[-1], base)
            yield _Reading((*key[:-1], base.word), spelling, last, base)
            if may_be_one_word:
                yield _Reading((key[0] + base.word,), spelling, last, base)
        if len(key) > 1:
            for base in self._bases[words[0]]:
                yield _Reading((base.word, *key[1:]), self._with_base_form(words, words[0], base), 0, base)

    def _written(self, words: range) -> str:
        return self._normalised.text[self._spans[words[0]][0] : self._spans[words[-1]][1]]

    def _with_base_form(self, words: range, inflected: int, base: BaseForm) -> str:
        """Return the words as they are written, but with the inflected one in its base form."""
        text = self._normalised.text
        start, stop = self._spans[inflected]
        before = text[self._spans[words[0]][0] : start]
        after = text[stop : self._spans[words[-1]][1]]
        return before + _cased_like(base.word, text[start:stop]) + after

    def _applied(self, entry: Entry, reading: _Reading, words: range) -> Entry | None:
        """Return the entry as it applies to a reading of these words, or None if they are no form of its term."""
        if self._is_part_of_longer_word(entry, words):
            return None
        written = self._written(words)
        base = reading.base
        if base is None or reading.inflected is None:
            return following_case(entry, written)

        form = self._words[words[reading.inflected]]
        if not _takes_form(entry, base, written) or is_mainly_another_word(form, base):
            return None
        needs_evidence = _may_be_no_unit(self._words[words.start : words.stop], written, reading.inflected, base.pos)
        if needs_evidence and entry.pos is None:
            if base.pos == "noun" or not _may_be_replaced_by_verb(entry):
                return None
            entry = entry._replace(pos="verb", always=False)
        elif needs_evidence and base.pos == "noun":
            return None
        elif len(words) == 1 and is_also_another_word(form):
            entry = entry._replace(pos=base.pos, always=False)
        return following_case(entry, written)

    def _is_part_of_longer_word(self, entry: Entry, words: range) -> bool:
        """Return whether a term that words replace is tied to a letter by its own mark, as `&` is in "R&D"."""
        text = self._normalised.text
        start = self._spans[words[0]][0]
        stop = self._spans[words[-1]][1]
        is_tied_before = text[start] in _MARKS_INSIDE_WORDS and text[start - 1 : start].isalpha()
        is_tied_after = text[stop - 1] in _MARKS_INSIDE_WORDS and text[stop : stop + 1].isalpha()
        return (is_tied_before or is_tied_after) and not all(map(is_mark, entry.replacements))


def _cased_like(base: str, form: str) -> str:
    """Return a base form with the capitals of an inflected one: "iPhone" for "iPhones"."""
    if form.lower().startswith(base):
        return form[: len(base)]
    if form.isupper():
        return base.upper()
    return base.capitalize() if form[0].isupper() else base


def _may_be_one_word(words: Key, written: str) -> bool:
    """Return whether two words may be one: "white list" is still "whitelist", but "set up" is not "setup"."""
    if len(words) != 2 or not all(map(str.isalpha, words)):
        return False
    return "-" in written or FUNCTION_WORDS.isdisjoint(words)


def _takes_form(entry: Entry, base: BaseForm, written: str) -> bool:
    """Return whether the entry's term can be inflected as this part of speech."""
    if entry.pos is not None:
        return entry.pos == base.pos
    if entry.term.isupper() and written.isupper():  # "APIs" is a plural, and "HTTPS" is another word
        return False
    is_name = corrects_case(entry) and not all(map(str.islower, entry.replacements))
    return base.pos == "noun" or not is_name  # `go → Go` says nothing of "went"


def _may_be_no_unit(words: Sequence[str], written: str, inflected: int, pos: PartOfSpeech) -> bool:
    """Return whether an inflected phrase may be words that merely meet, as "a file named x" is for `file name`.

    These are safe: a plural at the end, a tense of a hyphenated compound, and any form before a function word, as in
    "logged in" and "points of contact".
    """
    if len(words) == 1:
        return False
    if inflected == 0:
        return words[1] not in FUNCTION_WORDS
    return pos == "verb" and " " in written


def _may_be_replaced_by_verb(entry: Entry) -> bool:
    """Return whether the entry is a ban, or has a replacement that starts or ends with a verb."""
    keys = [key_of(replacement) for replacement in entry.replacements]
    return not keys or any(can_be_verb(key[0]) or can_be_verb(key[-1]) for key in keys)


def _is_as_wanted(entry: Entry, original: str, reading: _Reading) -> bool:
    """Return whether a term is already written as one of its entry's replacements."""
    if original in entry.replacements:
        return True
    spelling = " ".join(reading.spelling.split())
    term = normalised(entry.term)
    replacements = [normalised(replacement) for replacement in entry.replacements]
    if spelling == term:  # `... → …` is about a difference that the normalisation hides
        return reading.base is not None and spelling in replacements
    return any(spelling in (text, capitalised(text), text.upper()) for text in replacements)
