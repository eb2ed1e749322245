"""Glossary entries whose terms are regular expressions, as Vale's rules have them. Each runs under a time limit."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import NamedTuple

import regex

from g2lc.errors import RequestError
from g2lc.glossary.entries import Entry, Occurrence
from g2lc.glossary.messages import filled_message, quoted_choice, without_first_quotes
from g2lc.glossary.swaps import with_groups
from g2lc.text.english.inflection import phrase_inflections
from g2lc.text.sentence import capitalised
from g2lc.text.splitting import sentence_places

# One rule may take this long on one passage.
_SECONDS = 1.0
_SECONDS_PER_CHARACTER = 1e-5

_PLAIN_WORDS = regex.compile(r"[a-z]+(?:[ -][a-z]+)*")
_ANCHOR = regex.compile(r"(?<![\[\\])[$^]|\\[AZz]")


@cache
def compiled(pattern: str) -> regex.Pattern[str]:
    """Return a compiled pattern. Raises `regex.error` if it is malformed."""
    return regex.compile(pattern, regex.MULTILINE)


class Scope(NamedTuple):
    """Where a rule applies."""

    name: str  # as the rule gives it
    blocks: frozenset[str]  # the kinds of block
    by_sentence: bool = False  # whether each sentence is searched alone


@dataclass(frozen=True)
class PatternRule:
    """One Vale rule, of the kind `substitution` or `existence`.

    Attributes:
        entries: One for each pattern, which is its term. The first that matches at a place wins.
        frame: What goes before any of the patterns, and after it.
        ignores_case: Whether the patterns match in any letter case.
        scope: Where the rule applies.
        exceptions: A pattern. A match that holds it does not count.
        swap: For a substitution rule, the value of each pattern as the rule has it.
        lists_options: Whether the message gives the replacements as "'a' or 'b'".
        capitalises: Whether a match with a capital asks for a replacement with one.
    """

    entries: Sequence[Entry]
    frame: tuple[str, str]
    ignores_case: bool
    scope: Scope
    exceptions: str = ""
    swap: Mapping[str, str] = field(default_factory=dict)
    lists_options: bool = False
    capitalises: bool = False

    def compile(self) -> None:
        """Compile the patterns. Raises `regex.error` if one is malformed."""
        self._framed("|".join(self._alternatives()))
        compiled(self.exceptions)

    def fingerprint(self) -> str:
        """Return what the rule says. Stored runs hold a hash of this text, so its form can never change."""
        entries = [
            f"Entry(term={entry.term!r}, replacements={entry.replacements!r}, place={entry.place!r}, "
            f"always=False, origin={entry.origin!r}, advice={entry.advice!r})"
            for entry in self.entries
        ]
        listed = ", ".join(entries) + ("," if len(entries) == 1 else "")
        scope = "body" if self.scope.name in ("paragraph", "summary", "~heading") else self.scope.name
        return (
            f"PatternRule(entries=({listed}), frame={self.frame!r}, ignores_case={self.ignores_case}, "
            f"scope={scope!r}, exceptions={self.exceptions!r})"
        )

    def occurrences(self, text: str, inflect: bool, block: str, settled: bool) -> list[Occurrence]:
        """Return the matches in a passage. Each has an entry of its own, whose term is the text that matched.

        The arguments are those of `Glossary.occurrences`. Raises `RequestError` if the search takes too long.
        """
        if block not in self.scope.blocks:
            return []
        text = text.replace("\n", " ")  # where a line is wrapped changes nothing
        timeout = _SECONDS + _SECONDS_PER_CHARACTER * len(text)
        pattern = self._any_form if inflect else self._any_term
        found = []
        try:
            for start, stop in self._places(pattern, text, timeout):
                for match in pattern.finditer(text[start:stop], timeout=timeout):
                    occurrence = self._occurrence(match, inflect, settled, timeout)
                    if occurrence:
                        found.append(occurrence._replace(start=start + occurrence.start, stop=start + occurrence.stop))
        except TimeoutError:
            message = f"a pattern of {self.entries[0].place} ran for over {timeout:.0f} s on one passage"
            raise RequestError(message, "glossary") from None
        except regex.error as error:  # it compiled only as a part of the whole
            message = f"{self.entries[0].place}: a pattern is not a regular expression ({error})"
            raise RequestError(message, "glossary") from None
        return found

    def _framed(self, pattern: str) -> regex.Pattern[str]:
        before, after = self.frame
        flags = "(?i)" if self.ignores_case else ""
        return compiled(f"{flags}{before}(?:{pattern}){after}")

    def _alternatives(self) -> Iterator[str]:
        """Yield the terms as Vale joins them: those of a `swap` are each in a group, which holds their flags."""
        for entry in self.entries:
            yield f"(?:{entry.term})" if self.swap else entry.term

    @cached_property
    def _any_term(self) -> regex.Pattern[str]:
        return self._framed("|".join(self._alternatives()))

    @cached_property
    def _any_form(self) -> regex.Pattern[str]:
        return self._framed("|".join([*self._alternatives(), *self._entry_by_form]))

    @cached_property
    def _entry_by_form(self) -> dict[str, Entry]:
        """The entry of each other form of the terms that are plain words."""
        plain = [entry for entry in self.entries if _PLAIN_WORDS.fullmatch(entry.term)]
        return {form: entry for entry in plain for form in phrase_inflections(entry.term)[1:]}

    def _places(self, pattern: regex.Pattern[str], text: str, timeout: float) -> list[tuple[int, int]]:
        """Return the stretches to search. A text is split into sentences, which is slow, only if one may match."""
        if not self.scope.by_sentence:
            return [(0, len(text))]
        if _ANCHOR.search(pattern.pattern) or pattern.search(text, timeout=timeout):
            return sentence_places(text)
        return []

    def _occurrence(self, match: regex.Match[str], inflect: bool, settled: bool, timeout: float) -> Occurrence | None:
        """Return a match without the spaces round it, or None if it is an exception or is right as it stands."""
        written = match[0].strip()
        if not written or (self.exceptions and compiled(self.exceptions).search(written, timeout=timeout)):
            return None
        start = match.start() + match[0].index(written)
        stop = start + len(written)
        term = written.lower() if self.ignores_case else written

        if inflect and not self._any_term.match(match.string, match.start(), timeout=timeout):
            base = self._entry_by_form.get(term)
            if base is None or (not settled and self._is_a_replacement(written, base.replacements)):
                return None
            return Occurrence(start, stop, base._replace(advice=""), _inflected_index(term, base.term))

        entry, groups = self._matching_entry(match, timeout)
        value = with_groups(self.swap.get(entry.term, ""), groups)
        filled = (with_groups(replacement, groups).strip() for replacement in entry.replacements)
        replacements = tuple(replacement for replacement in filled if replacement)
        is_right = self._is_a_replacement(written, replacements)
        if entry.wanted and not is_right:
            is_right = compiled(entry.wanted).fullmatch(written, timeout=timeout) is not None
        if is_right and not settled:
            return None
        advice = self._message(entry.advice, written, value, replacements)
        return Occurrence(start, stop, entry._replace(term=term, replacements=replacements, advice=advice))

    def _matching_entry(self, match: regex.Match[str], timeout: float) -> tuple[Entry, list[str]]:
        """Return the first entry that matches at a place, and its groups, of which the first is the whole match."""
        first = self.entries[0]
        entries_differ = self.swap or any("$" in replacement for replacement in first.replacements)
        if entries_differ:
            for entry in self.entries:
                own = self._framed(entry.term).match(match.string, match.start(), timeout=timeout)
                if own:
                    return entry, [own[0], *own.groups("")]
        return first, [match[0]]

    def _is_a_replacement(self, written: str, replacements: Sequence[str]) -> bool:
        """Return whether a match is one of its replacements. In a rule that ignores case, it may have more capitals."""
        if written in replacements:
            return True
        if (self.ignores_case or self.capitalises) and written in map(capitalised, replacements):
            return True
        return self.ignores_case and written in map(str.upper, replacements)

    def _message(self, message: str, written: str, value: str, replacements: Sequence[str]) -> str:
        """Return the rule's message for a match. Its first `%s` is the `swap` value, or else the match."""
        if not self.swap:
            return filled_message(message, [written, quoted_choice(replacements)])
        if self.capitalises and written == capitalised(written):
            value = capitalised(value)
            replacements = [capitalised(replacement) for replacement in replacements]
        if self.lists_options and replacements:
            return filled_message(without_first_quotes(message), [quoted_choice(replacements), written])
        return filled_message(message, [value, written])


def _inflected_index(form: str, term: str) -> int:
    """Return the index of the word in which a form differs from its term: the first, or else the last."""
    words = form.split()
    return 0 if words[0] != term.split()[0] else len(words) - 1
