"""A glossary's entries by their words, so that a text is looked up word by word and their number costs nothing."""

import re
from collections import ChainMap
from collections.abc import Iterable, MutableMapping

from g2lc.glossary.casing import fits_case
from g2lc.glossary.entries import Entry
from g2lc.text.normalising import NormalisedText

TOKEN = re.compile(r"[^\W_](?:[^\W_]|[\u0300-\u036f])*+[+#]*+|[^\s\w-]")  # a word, as "C++" is too, or a mark

Key = tuple[str, ...]


def key_of(phrase: str) -> Key:
    """Return the words and marks of a phrase, in lower case. Spaces and hyphens only separate them."""
    return tuple(TOKEN.findall(NormalisedText(phrase).lower))


def can_apply_together(one: Entry, other: Entry) -> bool:
    """Return whether two entries for one term are for different parts of speech."""
    return one.pos != other.pos


class TermIndex:
    """Terms and replacements by their keys. It is empty at first."""

    def __init__(self) -> None:
        self.terms: MutableMapping[Key, list[Entry]] = {}
        self.replacements: MutableMapping[Key, Entry] = {}
        self.first_words: MutableMapping[str, set[int]] = {}  # the lengths of the keys that start with each word

    def add_term(self, entry: Entry) -> None:
        """Add an entry under its term."""
        key = key_of(entry.term)
        self.terms.setdefault(key, []).append(entry)
        self._note_first_word(key)

    def add_replacements(self, entries: Iterable[Entry]) -> None:
        """Add the entries under their replacements, inside which no term counts."""
        for entry in entries:
            for key in filter(None, map(key_of, entry.replacements)):
                self.replacements[key] = entry
                self._note_first_word(key)

    def _note_first_word(self, key: Key) -> None:
        self.first_words.setdefault(key[0], set()).add(len(key))

    def entries_for(self, key: Key, written: str) -> list[Entry]:
        """Return the entries that apply to one spelling of a key: the best one for each part of speech.

        Of `Apple` and `apple`, the best is the one that starts as the text does. An entry with a `pos` comes before
        one without.
        """
        fitting = [entry for entry in self.terms.get(key, ()) if fits_case(written, entry)]
        if len(fitting) < 2:
            return fitting
        fitting.sort(key=lambda entry: (entry.term[0].isupper() != written[0].isupper(), entry.term.islower()))
        chosen: list[Entry] = []
        for entry in fitting:
            if all(can_apply_together(entry, other) for other in chosen):
                chosen.append(entry)
        return sorted(chosen, key=lambda entry: entry.pos is None)

    def over(self, other: "TermIndex") -> "TermIndex":
        """Return an index of both, in which this one's entries win. The time does not grow with the other's size."""
        terms = {}
        for key, own_entries in self.terms.items():
            kept = [entry for entry in other.terms.get(key, ()) if not _is_overruled(entry, own_entries)]
            terms[key] = [*own_entries, *kept]
        first_words = {word: sizes | other.first_words.get(word, set()) for word, sizes in self.first_words.items()}

        both = TermIndex()
        both.terms = ChainMap(terms, other.terms)
        both.replacements = ChainMap(self.replacements, other.replacements)
        both.first_words = ChainMap(first_words, other.first_words)
        return both


def _is_overruled(entry: Entry, winners: list[Entry]) -> bool:
    """Return whether one of the winners applies wherever the entry does."""
    return any(winner.pos in (None, entry.pos) and fits_case(entry.term, winner) for winner in winners)
