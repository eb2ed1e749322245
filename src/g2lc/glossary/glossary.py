"""A glossary: terms, what to write in their place, and where they stand in a text."""

import copy
import hashlib
import re
from collections import ChainMap
from collections.abc import Iterable, Iterator, MutableMapping, Sequence
from functools import cached_property, lru_cache
from itertools import pairwise

from g2lc.errors import LimitError, RequestError
from g2lc.glossary.entries import Entry, Occurrence
from g2lc.glossary.patterns import PatternRule
from g2lc.support import limits
from g2lc.support.pausing import pause_point
from g2lc.text.cells import UNPRINTABLE
from g2lc.text.english.inflection import FUNCTION_WORDS, inflections, is_common, phrase_inflections, regular_stems
from g2lc.text.sentence import as_read, capitalised, folded, is_mark

_WORD = re.compile(r"[^\W_](?:[^\W_]|[\u0300-\u036f])*+[+#]*+|[^\s\w-]")
_SEPARATOR = re.compile(r"\s+|-|")
_NOTHING = re.compile(r"[-–—_?/. ]+")  # what people put in a cell that they leave empty
_Key = tuple[str, ...]


def _key(phrase: str) -> tuple[str, ...]:
    return tuple(_WORD.findall(folded(as_read(phrase))))


def corrects_case(entry: Entry) -> bool:
    """Whether the entry is there to give its term other capitals."""
    return any(folded(one) == folded(entry.term) and one != entry.term for one in entry.replacements)


def _has_case_of(written: str, entry: Entry) -> bool:
    """A term in lower case matches any case. Another matches only its own, as far as an inflection leaves it."""
    if entry.term == entry.term.lower() or corrects_case(entry):
        return True
    ours, theirs = (re.findall(r"[^\W_]+", as_read(text)) for text in (written, entry.term))
    pairs = zip(ours, theirs, strict=True) if len(ours) == len(theirs) else [("".join(ours), "".join(theirs))]
    return all(a == b or a.lower() != b.lower() for words in pairs for a, b in zip(*words, strict=False))


class Glossary:
    """Entries by their words, so that a text is looked up word by word and the glossary's size costs nothing.

    `unread` names the Vale rules that are of no kind that it can hold.
    """

    def __init__(
        self, entries: Iterable[Entry], patterns: Iterable[PatternRule] = (), unread: Iterable[str] = ()
    ) -> None:
        self.entries: list[Entry] = []
        self._parts: tuple[Glossary, ...] = ()  # of one that lies over another
        self.patterns, self.unread = tuple(patterns), tuple(unread)
        self._by_key: MutableMapping[_Key, list[Entry]] = {}  # terms with capitals of their own come first
        for entry in entries:
            self._add(entry)
        for entry in self.entries:
            self._refuse_chain(entry)
        everything = (*self.entries, *(entry for rule in self.patterns for entry in rule.entries))
        # The replacements, inside which no term counts.
        self._allowed: MutableMapping[_Key, Entry] = {
            key: entry for entry in everything for key in map(_key, entry.replacements) if key
        }
        self._sizes = sorted({*map(len, self._by_key), *map(len, self._allowed), 2}, reverse=True)
        self._first_words = [{key[0] for key in (*self._by_key, *self._allowed)}]
        stated = [(*entry[:2], True) if entry.always else entry[:2] for entry in self.entries]
        self._digest = hashlib.sha256(repr([*stated, *self.patterns]).encode()).hexdigest()

    def _add(self, entry: Entry) -> None:
        if max(map(len, (entry.term, *entry.replacements))) > limits.PHRASE_CHARACTERS:
            raise LimitError(f"{entry.place}: a term or a replacement has over {limits.PHRASE_CHARACTERS} characters")
        if unprintable := UNPRINTABLE.search("".join((entry.term, *entry.replacements))):
            raise RequestError(f"{entry.place} holds the unprintable character U+{ord(unprintable[0]):04X}")
        if not (key := _key(entry.term)):
            raise RequestError(f"{entry.place}: {entry.term!r} is no term; it needs more than hyphens and underscores")
        for text in entry.replacements:
            if not _key(text) or (_NOTHING.fullmatch(text) and not is_mark(entry.term)):
                raise RequestError(f"{entry.place}: {text!r} is no replacement; leave it empty to ban the term")
        alike = self._by_key.setdefault(key, [])
        twin = next((one for one in alike if _has_case_of(one.term, entry) and _has_case_of(entry.term, one)), None)
        if twin and twin.replacements != entry.replacements:
            raise RequestError(f"{entry.place}: {entry.term!r} has another replacement at {twin.place}")
        if not any(one.replacements == entry.replacements and _has_case_of(entry.term, one) for one in alike):
            alike.insert(0 if entry.term != entry.term.lower() else len(alike), entry)
            self.entries.append(entry)
        if len(self.entries) > limits.GLOSSARY_ENTRIES:
            raise LimitError(f"{entry.place}: too many glossary entries; the limit is {limits.GLOSSARY_ENTRIES:,}")

    def _refuse_chain(self, entry: Entry) -> None:
        for replacement in entry.replacements:
            other = self._entry_for(_key(replacement), replacement)
            if other and _key(other.term) != _key(entry.term) and replacement not in other.replacements:
                raise RequestError(f"{entry.place}: the replacement {replacement!r} is itself a term, at {other.place}")

    def _entry_for(self, key: tuple[str, ...], written: str) -> Entry | None:
        return next((entry for entry in self._by_key.get(key, ()) if _has_case_of(written, entry)), None)

    @classmethod
    def joined(cls, parts: Sequence["Glossary"]) -> "Glossary":
        """One glossary with the entries of them all."""
        if len(parts) == 1:
            return parts[0]
        entries, patterns, unread = list[Entry](), list[PatternRule](), list[str]()
        for part in parts:
            entries += part.entries
            patterns += [rule for rule in part.patterns if rule not in patterns]
            unread += part.unread
        return cls(entries, patterns, dict.fromkeys(unread))

    def over(self, other: "Glossary") -> "Glossary":
        """This glossary and a run's, whose size costs nothing here. For a term of both, this one's entry wins."""
        both = copy.copy(self)
        both._parts = (self, other)
        alike = {key: [*own, *other._by_key.get(key, ())] for key, own in self._by_key.items()}
        both._by_key, both._allowed = ChainMap(alike, other._by_key), ChainMap(self._allowed, other._allowed)
        both._sizes = sorted({*self._sizes, *other._sizes}, reverse=True)
        both._first_words = [*self._first_words, *other._first_words]
        both.patterns, both._digest = (*self.patterns, *other.patterns), self._digest + other._digest
        feeding = filter(None, map(other._allowed.get, self._by_key))
        for entry in (*self.entries, *(one for one in feeding if _key(one.term) not in self._by_key)):
            both._refuse_chain(entry)
        return both

    @property
    def bans(self) -> "Glossary | None":
        """The entries that have no replacement."""
        if self._parts:
            own, other = (part.bans for part in self._parts)
            return own.over(other) if own and other else own or other
        return self._bans

    @cached_property
    def _bans(self) -> "Glossary | None":
        entries = [entry for entry in self.entries if not entry.replacements]
        return Glossary(entries) if entries else None

    def __repr__(self) -> str:
        return f"Glossary({self._digest})"

    def occurrences(
        self, text: str, inflect: bool, settled: bool = False, is_heading: bool = False
    ) -> list[Occurrence]:
        """The terms in a text, in order. Those that stand as the glossary wants count only if `settled`."""
        line = text.replace("\n", " ")
        matched = [one for rule in self.patterns for one in rule.occurrences(line, inflect, is_heading)]
        if not (self._by_key or matched):
            return []
        found, allowed = list[Occurrence](), dict[int, tuple[int, int]]()
        for start, stop, entry, inflected in self._phrases(text, inflect, settled):
            if entry:
                found.append(Occurrence(start, stop, entry, inflected))
            else:
                allowed |= dict.fromkeys(range(start, stop), (start, stop))
        for one in matched:
            start, stop = allowed.get(one.start, one[:2])
            found += [] if one.stop <= stop and one[:2] != (start, stop) else [one]
        wanted = (one for one in found if settled or not _is_as_wanted(text[one.start : one.stop], one.entry, inflect))
        return sorted(wanted, key=lambda one: (one.start, -one.stop))

    def _phrases(self, text: str, inflect: bool, settled: bool) -> Iterator[tuple[int, int, Entry | None, int | None]]:
        """Each term, the longest first, and with no entry each replacement that is there already."""
        words = list(_WORD.finditer(folded(text)))
        plain = [word[0] for word in words] if text.isascii() else [as_read(word[0]) for word in words]
        at = 0
        while at < len(words):
            pause_point()
            for size in self._sizes if self._may_start(plain[at : at + 2], inflect) else ():
                run = words[at : at + size]
                if len(run) < size or not all(_SEPARATOR.fullmatch(text, a.end(), b.start()) for a, b in pairwise(run)):
                    continue
                start, stop = run[0].start(), run[-1].end()
                keys = list(_readings(tuple(plain[at : at + size]), inflect, text[start:stop]))
                entries = ((self._entry_for(key, text[start:stop]), where) for key, where in keys)
                entry, where = next((pair for pair in entries if pair[0]), (None, None))
                if entry or (not settled and any(key in self._allowed for key, _ in keys)):
                    is_replaced = where is not None and keys[0][0] in self._allowed  # as "data" is for "datum"
                    yield start, stop, None if is_replaced else entry, where
                    at += size - 1
                    break
            at += 1

    def _may_start(self, pair: list[str], inflect: bool) -> bool:
        """Whether a term or a replacement may start with the first of two words, or with both written as one."""
        firsts, lasts = ((word, *(_other_forms(word) if inflect else ())) for word in (pair[0], pair[-1]))
        words = [*firsts, *(pair[0] + last for last in lasts)]
        return not all(known.isdisjoint(words) for known in self._first_words)


def _readings(words: tuple[str, ...], inflect: bool, written: str) -> Iterator[tuple[tuple[str, ...], int | None]]:
    """The terms that these words could be, each with the index of the word that is inflected."""
    yield words, None
    # "White-list" and "white list" are still "whitelist", but "set up" is not "setup".
    split = len(words) == 2 and all(map(str.isalpha, words)) and ("-" in written or FUNCTION_WORDS.isdisjoint(words))
    if split:
        yield ("".join(words),), None
    if inflect:
        for form in _other_forms(words[-1]):
            yield (*words[:-1], form), len(words) - 1
            yield from [((words[0] + form,), 1)] if split else []
        yield from (((form, *words[1:]), 0) for form in (_other_forms(words[0]) if len(words) > 1 else ()))


@lru_cache(maxsize=1 << 16)
def _other_forms(word: str) -> tuple[str, ...]:
    """With those that it would have as a regular form of a word that the dictionary lacks."""
    if not word.isalpha() or word in FUNCTION_WORDS:
        return ()
    return tuple(dict.fromkeys([*inflections(word)[1:], *(() if is_common(word) else regular_stems(word))]))


def _is_as_wanted(written: str, entry: Entry, inflect: bool) -> bool:
    if written == entry.term:
        return written in entry.replacements
    forms = (form for text in entry.replacements for form in (phrase_inflections(text) if inflect else (text,)))
    return any(as_read(written) in (form, capitalised(form), form.upper()) for form in map(as_read, forms))
