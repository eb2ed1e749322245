"""A glossary: terms, what to write in their place, and where they stand in a text."""

import hashlib
import json
import re
import reprlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from g2lc import limits
from g2lc.constraints.constraint import RequestConstraint, Violation
from g2lc.errors import LimitError, RequestError
from g2lc.text.english.inflection import FUNCTION_WORDS, inflections, is_common, phrase_inflections, regular_stems
from g2lc.text.sentence import as_read, capitalised, folded

_WORD = re.compile(r"[^\W_](?:[^\W_]|[\u0300-\u036f])*+[+#]*+|[^\s\w-]")
_SEPARATOR = re.compile(r"\s+|-|")
_PAIR = re.compile(r"\s*(?:=>|->|→|=)\s*")


class Entry(NamedTuple):
    """A term and its replacements. With none, the term is just to be avoided. `place` is for messages."""

    term: str
    replacements: tuple[str, ...]
    place: str

    @property
    def rule(self) -> str:
        return f"glossary: {self.term}" + (f" → {' | '.join(self.replacements)}" if self.replacements else "")


class Occurrence(NamedTuple):
    """An entry's term in a text. `inflected` is the index of the word that has another form there, if one has."""

    start: int
    stop: int
    entry: Entry
    inflected: int | None = None


def _key(phrase: str) -> tuple[str, ...]:
    return tuple(_WORD.findall(folded(as_read(phrase))))


class Glossary:
    """Entries by their words, so that a text is looked up word by word and the glossary's size costs nothing."""

    def __init__(self, entries: Iterable[Entry]) -> None:
        self._entries: dict[tuple[str, ...], Entry] = {}
        for entry in entries:
            self._add(entry)
        self._allowed: set[tuple[str, ...]] = set()  # the replacements, inside which no term counts
        for own, entry in self._entries.items():
            for replacement in entry.replacements:
                other = self._entries.get(key := _key(replacement))
                if other and key != own and replacement not in other.replacements:
                    raise RequestError(
                        f"{entry.place}: the replacement {replacement!r} is itself a term, at {other.place}"
                    )
                self._allowed.add(key)
        self._sizes = sorted({*map(len, self._entries), *map(len, self._allowed), 2}, reverse=True)
        self._digest = hashlib.sha256(repr([entry[:2] for entry in self._entries.values()]).encode()).hexdigest()

    def _add(self, entry: Entry) -> None:
        if not (key := _key(entry.term)) or max(map(len, (entry.term, *entry.replacements))) > limits.PHRASE_CHARACTERS:
            raise RequestError(
                f"{entry.place}: a term or a replacement must have 1 to {limits.PHRASE_CHARACTERS} characters"
            )
        if (first := self._entries.setdefault(key, entry)).replacements != entry.replacements:
            raise RequestError(f"{entry.place}: {entry.term!r} has another replacement at {first.place}")
        if len(self._entries) > limits.GLOSSARY_ENTRIES:
            raise LimitError(f"{entry.place}: too many glossary entries; the limit is {limits.GLOSSARY_ENTRIES:,}")

    def __repr__(self) -> str:
        return f"Glossary({self._digest})"

    @staticmethod
    def entry(term: object, value: object, place: str) -> Entry:
        """In a text, `|` separates replacements."""
        options = value.split("|") if isinstance(value, str) else value if isinstance(value, list | tuple) else [value]
        options = [option for option in options if option is not None]
        if not all(isinstance(text, str | int | float) and not isinstance(text, bool) for text in (term, *options)):
            raise RequestError(f"{place}: a term and its replacements must be text")
        texts = (" ".join(str(option).split()) for option in options)
        return Entry(" ".join(str(term).split()), tuple(dict.fromkeys(filter(None, texts))), place)

    @classmethod
    def of(cls, value: object) -> "Glossary":
        """From a mapping, or from a cell that holds one as JSON or as `term = replacement; term = replacement`."""
        if isinstance(value, str) and value.lstrip().startswith("{"):
            with suppress(ValueError, RecursionError):
                value = json.loads(value)
        elif isinstance(value, str):
            pairs = [_PAIR.split(pair) for pair in re.split(r"[;\n]", value) if pair.strip()]
            if all(len(pair) == 2 for pair in pairs):
                return cls(cls.entry(term, new, f"glossary, entry {n}") for n, (term, new) in enumerate(pairs, 1))
        if not isinstance(value, Mapping):
            raise RequestError(f"glossary must map terms to replacements, not {reprlib.repr(value)}")
        return cls(cls.entry(term, new, f"glossary, entry {n}") for n, (term, new) in enumerate(value.items(), 1))

    def occurrences(self, text: str, inflect: bool, settled: bool = False) -> Iterator[Occurrence]:
        """The terms in a text, the longest first. Those that stand as the glossary wants count only if `settled`."""
        words = list(_WORD.finditer(folded(text)))
        plain, at = [as_read(word[0]) for word in words], 0
        joined = [_SEPARATOR.fullmatch(text, a.end(), b.start()) is not None for a, b in pairwise(words)]
        while at < len(words):
            sizes = (n for n in self._sizes if at + n <= len(words) and all(joined[at : at + n - 1]))
            for size in sizes:
                start, stop = words[at].start(), words[at + size - 1].end()
                keys = list(_readings(tuple(plain[at : at + size]), inflect, text[start:stop]))
                found = next(((self._entries[key], where) for key, where in keys if key in self._entries), None)
                replaced = found and found[1] is not None and keys[0][0] in self._allowed  # as "data" is for "datum"
                if found and not replaced and (settled or not _is_as_wanted(text[start:stop], found[0], inflect)):
                    yield Occurrence(start, stop, *found)
                if found or (not settled and any(key in self._allowed for key, _ in keys)):
                    at += size - 1
                    break
            at += 1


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
    forms = (form for text in entry.replacements for form in (phrase_inflections(text) if inflect else (text,)))
    return any(as_read(written) in (form, capitalised(form), form.upper()) for form in map(as_read, forms))


class GlossaryTerms(RequestConstraint):
    """No term of the glossary is left in the text."""

    def __init__(self, glossary: Glossary, inflect: bool) -> None:
        self._glossary, self._inflect = glossary, inflect

    def violations(self, text: str) -> Iterator[Violation]:
        for start, stop, entry, _ in self._glossary.occurrences(text, self._inflect):
            yield Violation("glossary", f"it holds the term {entry.term!r} ({entry.place})", (start, stop))
