"""A glossary: terms, what to write in their place, and where they stand in a text."""

import copy
import hashlib
import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence

from g2lc.errors import LimitError, RequestError
from g2lc.glossary.casing import corrects_case, fits_case
from g2lc.glossary.entries import Entry, Occurrence
from g2lc.glossary.index import TermIndex, key_of
from g2lc.glossary.patterns import PatternRule
from g2lc.glossary.scanning import Scan
from g2lc.support import limits
from g2lc.text.cells import UNPRINTABLE
from g2lc.text.normalising import normalised
from g2lc.text.sentence import is_mark

_NOTHING = re.compile(r"[-–—_?/. ]+")  # what people put in a cell that they leave empty


class Glossary:
    """Entries, and Vale's pattern rules. Raises `RequestError` for an entry that is malformed or contradicts another.

    `unread` names the Vale rules that cannot be followed, each with the reason.
    """

    def __init__(
        self, entries: Iterable[Entry], patterns: Iterable[PatternRule] = (), unread: Iterable[str] = ()
    ) -> None:
        self.entries: list[Entry] = []
        self.patterns = tuple(patterns)
        self.unread = tuple(unread)
        self._index = TermIndex()
        for entry in entries:
            self._add(entry)
        for entry in self.entries:
            self._refuse_chain(entry)
        self._index.add_replacements(self.entries)
        for rule in self.patterns:
            self._index.add_replacements(rule.entries)
        self._digest = _digest(self.entries, self.patterns)

    def _add(self, entry: Entry) -> None:
        """Add an entry, unless an earlier one says the same."""
        _refuse_malformed(entry)
        for earlier in self._index.terms.get(key_of(entry.term), ()):
            if earlier.pos != entry.pos or not _covers(earlier, entry):
                continue
            if earlier.replacements == entry.replacements:
                return
            if _covers(entry, earlier):
                raise RequestError(f"{entry.place}: {entry.term!r} has another replacement at {earlier.place}")
        self._index.add_term(entry)
        self.entries.append(entry)
        if len(self.entries) > limits.GLOSSARY_ENTRIES:
            raise LimitError(f"{entry.place}: too many glossary entries; the limit is {limits.GLOSSARY_ENTRIES:,}")

    def _refuse_chain(self, entry: Entry) -> None:
        """Raise `RequestError` if a replacement would have to be replaced in its turn."""
        for replacement in entry.replacements:
            key = key_of(replacement)
            if key not in self._index.terms or key == key_of(entry.term):
                continue
            for other in self._index.entries_for(key, normalised(replacement)):
                is_for_another_pos = entry.pos and other.pos and entry.pos != other.pos
                if replacement not in other.replacements and not is_for_another_pos:
                    raise RequestError(
                        f"{entry.place}: the replacement {replacement!r} is itself a term, at {other.place}"
                    )

    @classmethod
    def joined(cls, parts: Sequence["Glossary"]) -> "Glossary":
        """Return one glossary with the entries of them all."""
        if len(parts) == 1:
            return parts[0]
        entries: list[Entry] = []
        patterns: list[PatternRule] = []
        unread: list[str] = []
        for part in parts:
            entries += part.entries
            patterns += [rule for rule in part.patterns if rule not in patterns]
            unread += part.unread
        return cls(entries, patterns, dict.fromkeys(unread))

    def over(self, other: "Glossary") -> "Glossary":
        """Return a row's glossary joined to a run's, in a time that does not grow with the run's.

        For a term of both, this one's entry wins. `entries` lists only this one's.
        """
        both = copy.copy(self)
        both._index = self._index.over(other._index)
        both._digest = self._digest + other._digest
        both.patterns = (*self.patterns, *other.patterns)
        for entry in self.entries:
            both._refuse_chain(entry)
        for key in self._index.terms:
            feeding = other._index.replacements.get(key)
            if feeding and key_of(feeding.term) not in self._index.terms:
                both._refuse_chain(feeding)
        return both

    def __repr__(self) -> str:
        return f"Glossary({self._digest})"

    def occurrences(
        self,
        text: str,
        inflect_patterns: bool = False,
        *,
        settled: bool = False,
        block: str = "paragraph",
    ) -> list[Occurrence]:
        """Return the terms in a text, in order, with their plurals and tenses.

        A term with an entry for each part of speech has one occurrence for each that fits its form, at the same place.
        An entry with a `pos` comes before one without.

        Args:
            text: A passage of prose.
            inflect_patterns: Whether a plain word in a Vale rule matches its other forms too, unlike in Vale.
            settled: Whether a term counts even where it is written as its entry wants, or inside a replacement.
            block: The kind of block that the passage is, for the scope of a Vale rule.
        """
        matches = [
            match for rule in self.patterns for match in rule.occurrences(text, inflect_patterns, block, settled)
        ]
        if not matches and not self._index.terms:
            return []
        scan = Scan(self._index, text, settled)
        found = scan.occurrences + [match for match in matches if not _is_inside(match, scan.replacement_spans)]
        return sorted(found, key=lambda occurrence: (occurrence.start, -occurrence.stop))


def _refuse_malformed(entry: Entry) -> None:
    texts = (entry.term, *entry.replacements)
    if max(map(len, texts)) > limits.PHRASE_CHARACTERS:
        raise LimitError(f"{entry.place}: a term or a replacement has over {limits.PHRASE_CHARACTERS} characters")
    unprintable = UNPRINTABLE.search("".join(texts))
    if unprintable:
        raise RequestError(f"{entry.place} holds the unprintable character U+{ord(unprintable[0]):04X}")
    if not key_of(entry.term):
        raise RequestError(f"{entry.place}: {entry.term!r} is no term; it needs more than hyphens and underscores")
    for text in entry.replacements:
        if not text.strip() or (_NOTHING.fullmatch(text) and not is_mark(entry.term)):
            raise RequestError(f"{entry.place}: {text!r} is no replacement; leave it empty to ban the term")


def _covers(entry: Entry, other: Entry) -> bool:
    """Return whether an entry is meant for the spelling that another gives to the same term.

    `Apple` also matches "apple", but leaves that spelling to an entry `apple` if there is one.
    """
    leaves_lower_case = entry.term[0].isupper() and other.term[0].islower() and not corrects_case(entry)
    return fits_case(normalised(other.term), entry) and not leaves_lower_case


def _is_inside(match: Occurrence, spans: list[tuple[int, int]]) -> bool:
    """Return whether a match is a smaller part of one of these spans, which are in order."""
    index = bisect_right(spans, match.start, key=lambda span: span[0]) - 1
    return index >= 0 and match.stop <= spans[index][1] and (match.start, match.stop) != spans[index]


def _digest(entries: Sequence[Entry], patterns: Sequence[PatternRule]) -> str:
    """Return a hash of what a glossary says. Stored runs hold it, so what is hashed for an entry can never change."""
    stated = []
    for entry in entries:
        fields: list[object] = [entry.term, entry.replacements]
        if entry.always:
            fields.append(True)
        if entry.pos:
            fields.append(entry.pos)
        stated.append(repr(tuple(fields)))
    stated += [rule.fingerprint() for rule in patterns]
    return hashlib.sha256(f"[{', '.join(stated)}]".encode()).hexdigest()
