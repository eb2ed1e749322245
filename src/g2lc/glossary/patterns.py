"""Glossary entries whose terms are regular expressions, as Vale's rules have them. Each runs under a time limit."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Literal

import regex

from g2lc.errors import RequestError
from g2lc.glossary.entries import Entry, Occurrence
from g2lc.text.english.inflection import phrase_inflections
from g2lc.text.sentence import capitalised
from g2lc.text.splitting import sentence_places

Scope = Literal["text", "sentence", "heading", "body"]

_SECONDS, _SECONDS_A_CHARACTER = 1.0, 1e-5  # that one rule may take on one passage
_LITERAL = regex.compile(r"[a-z]+(?:[ -][a-z]+)*")
_GROUP = regex.compile(r"\$\{?(\d)\}?")


@cache
def compiled(pattern: str) -> regex.Pattern[str]:
    return regex.compile(pattern, regex.MULTILINE)


@dataclass(frozen=True)
class PatternRule:
    """Each entry's term is a pattern. `frame` is what goes before and after any of them."""

    entries: Sequence[Entry]
    frame: tuple[str, str]
    ignores_case: bool = False
    scope: Scope = "text"
    exceptions: str = ""  # a pattern for matches that do not count

    def framed(self, pattern: str) -> regex.Pattern[str]:
        return compiled(f"{'(?i)' * self.ignores_case}{self.frame[0]}(?:{pattern}){self.frame[1]}")

    def compile(self) -> None:
        """Raises the error of a pattern that is malformed."""
        self._any_term(inflect=False)
        compiled(self.exceptions)

    @cached_property
    def _terms(self) -> dict[bool, tuple[regex.Pattern[str], dict[str, Entry]]]:
        return {}

    def _any_term(self, inflect: bool) -> tuple[regex.Pattern[str], dict[str, Entry]]:
        """One pattern for all the terms, and the entries of the inflected forms that it also matches."""
        if inflect not in self._terms:
            literal = (entry for entry in self.entries if inflect and _LITERAL.fullmatch(entry.term))
            forms = {form: entry for entry in literal for form in phrase_inflections(entry.term)[1:]}
            patterns = [*(f"(?:{entry.term})" for entry in self.entries), *forms]
            self._terms[inflect] = self.framed("|".join(patterns)), forms
        return self._terms[inflect]

    def fingerprint(self) -> str:
        """Return what the rule says, as the text that stored runs have hashed."""
        return repr(self).replace(", pos=None)", ")")

    def occurrences(self, text: str, inflect: bool, block: str, settled: bool) -> Iterator[Occurrence]:
        """Each has an entry of its own, whose term is the text that matched."""
        if self.scope == ("body" if block == "heading" else "heading"):
            return
        text = text.replace("\n", " ")
        limit = _SECONDS + _SECONDS_A_CHARACTER * len(text)
        try:
            for start, stop in self._places(text, inflect, limit):
                for found in self._in(text[start:stop], inflect, limit):
                    if settled or not _is_as_wanted(text[start + found.start : start + found.stop], found.entry):
                        yield found._replace(start=start + found.start, stop=start + found.stop)
        except TimeoutError:
            place = self.entries[0].place.partition(", line")[0]
            raise RequestError(f"a pattern of {place} ran for over {limit:.0f} s on one passage", "glossary") from None

    def _places(self, text: str, inflect: bool, limit: float) -> list[tuple[int, int]]:
        if self.scope != "sentence":
            return [(0, len(text))]
        pattern, _ = self._any_term(inflect)
        is_anchored = regex.search(r"(?<![\[\\])[$^]", pattern.pattern)
        return sentence_places(text) if is_anchored or pattern.search(text, timeout=limit) else []

    def _in(self, text: str, inflect: bool, limit: float) -> Iterator[Occurrence]:
        pattern, forms = self._any_term(inflect)
        for match in pattern.finditer(text, timeout=limit):
            written = match[0].strip()
            if not written or (self.exceptions and compiled(self.exceptions).search(written, timeout=limit)):
                continue
            start = match.start() + match[0].index(written)
            term = written.lower() if self.ignores_case else written
            if entry := self._entry_at(text, match.start(), limit):
                advice = _filled(entry.advice, [" | ".join(entry.replacements)] * bool(entry.replacements) + [written])
                yield Occurrence(start, start + len(written), entry._replace(term=term, advice=advice))
            elif entry := forms.get(term):
                first_differs = term.split()[0] != entry.term.split()[0]
                index = 0 if first_differs else len(term.split()) - 1
                yield Occurrence(start, start + len(written), entry._replace(advice=""), index)

    def _entry_at(self, text: str, at: int, limit: float) -> Entry | None:
        """The first entry that matches here, with its groups put into the replacements."""
        for entry in self.entries:
            if match := self.framed(entry.term).match(text, at, timeout=limit):
                groups = dict(enumerate([match[0], *match.groups("")]))
                expanded = (_GROUP.sub(lambda n, g=groups: g.get(int(n[1]), ""), one) for one in entry.replacements)
                return entry._replace(replacements=tuple(filter(None, map(str.strip, expanded))))
        return None


def _is_as_wanted(written: str, entry: Entry) -> bool:
    if written == entry.term:
        return written in entry.replacements
    return any(written in (text, capitalised(text), text.upper()) for text in entry.replacements)


def _filled(message: str, values: Sequence[str]) -> str:
    left = list(values)
    return regex.sub("%s", lambda _: left.pop(0) if left else "", message)
