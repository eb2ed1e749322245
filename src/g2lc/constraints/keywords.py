"""The constraint `keywords`: words and phrases that must occur."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from g2lc.constraints.avoid import Avoid
from g2lc.constraints.constraint import RequestConstraint, Violation
from g2lc.errors import RequestError
from g2lc.request import Request
from g2lc.text.english.inflection import phrase_inflections
from g2lc.text.sentence import CLOSERS, DASHES, OPENERS, any_of, capitalised, count_words

Span = tuple[int, int]

_OPEN = f"[{re.escape(OPENERS)}]*"
_WORD_START = rf"(?<![^\s{DASHES}]){_OPEN}"
WORD_END = rf"(?=[{re.escape(CLOSERS)}]*(?:[\s{DASHES}]|$))"


@dataclass(frozen=True)
class Keyword:
    """One thing that must occur, with every spelling that satisfies it."""

    name: str
    forms: tuple[str, ...]
    shortest: str  # the form with fewest words
    ordered: bool  # whether it must follow the ordered ones before it
    pattern: re.Pattern[str]
    literal: re.Pattern[str]  # any spelling, anywhere: far quicker to look for

    @classmethod
    def of(cls, name: str, forms: tuple[str, ...], ordered: bool, capital: bool) -> "Keyword":
        spellings = {unicodedata.normalize(kind, form) for form in forms for kind in ("NFC", "NFD")} | set(forms)
        initial = {capitalised(form) for form in spellings} if capital else spellings
        pattern = rf"(?:{_WORD_START}({any_of(spellings)})|^{_OPEN}({any_of(initial)})){WORD_END}"
        shortest, literal = min(forms, key=lambda f: (count_words(f), len(f))), any_of(spellings | initial)
        return cls(name, forms, shortest, ordered, re.compile(pattern), re.compile(literal))

    def find(self, text: str, start: int = 0) -> Span | None:
        if not (first := self.literal.search(text, start)):
            return None
        match = self.pattern.search(text, max(start, len(text[: first.start()].rstrip(OPENERS))))
        return match.span(match.lastindex or 0) if match else None


class Keywords(RequestConstraint):
    """Every keyword occurs. To be safe, it counts only where it stands alone: "dog's" and "dog-eared" are not "dog".

    A lower-case keyword may take a capital only at the very start, so not unless this text `opens_text`.
    """

    def __init__(self, request: Request, avoid: Avoid, opens_text: bool) -> None:
        self._request = request
        self.items = (
            *(Keyword.of(*self._allowed(group, avoid), request.ordered, opens_text) for group in request.keywords),
            *(Keyword.of(f"{group[0]!r} (kept from the source)", group, False, True) for group in request.kept),
        )

    def _allowed(self, group: tuple[str, ...], avoid: Avoid) -> tuple[str, tuple[str, ...]]:
        name = " or ".join(map(repr, group))
        forms = (form for phrase in group for form in phrase_inflections(phrase)) if self._request.inflect else group
        allowed = tuple(form for form in dict.fromkeys(forms) if not avoid.find(form))
        if not allowed:
            raise RequestError(f"the keyword {name} conflicts with avoid {avoid.find(group[0])!r}", "keywords")
        return name, allowed

    def find(self, text: str, keywords: Iterable[Keyword] | None = None) -> list[Span | None]:
        """Where each keyword is met. Different ones may share words; a repeated one needs words of its own."""
        spans: list[Span | None] = []
        taken: dict[re.Pattern[str], int] = {}
        after = 0
        for keyword in self.items if keywords is None else keywords:
            span = keyword.find(text, max(after if keyword.ordered else 0, taken.get(keyword.pattern, 0)))
            spans.append(span)
            taken[keyword.pattern] = span[1] if span else len(text)
            if keyword.ordered:
                after = span[0] + 1 if span else len(text)
        return spans

    def violations(self, text: str) -> Iterator[Violation]:
        for keyword, span in zip(self.items, self.find(text), strict=True):
            if span is None:
                fault = "missing or out of order" if keyword.ordered else "missing"
                yield Violation("keywords", f"the keyword {keyword.name} is {fault}")

    def share(self, sentences: Sequence[str]) -> list[dict[str, Any]]:
        """A keyword goes to the sentence that has it, or else to the last."""
        request, last = self._request, len(sentences) - 1
        homes: list[int] = []
        for keyword in self.items:
            earliest = homes[-1] if request.ordered and homes else 0
            twins = [home for home, other in zip(homes, self.items, strict=False) if other.pattern == keyword.pattern]
            later = range(earliest, last + 1)
            holders = (i for i in later if all(self.find(sentences[i], [keyword] * (twins.count(i) + 1))))
            homes.append(next(holders, earliest if request.ordered or keyword.find(request.prefix) else last))
        placed = list(zip(request.keywords, homes, strict=True))
        return [{"keywords": tuple(group for group, home in placed if home == i)} for i in range(last + 1)]
