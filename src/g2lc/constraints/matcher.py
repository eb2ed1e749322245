"""The one matcher: whether a text obeys a request, and what it still lacks.

It errs on the safe side both ways. A keyword counts only where it stands alone ("dog's" and "dog-eared"
are not "dog"), and an avoided word is found inside both.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from g2lc.constraints.request import Request
from g2lc.errors import RequestError
from g2lc.text.english.inflection import phrase_inflections
from g2lc.text.sentence import CLOSERS, DASHES, OPENERS, capitalised, count_words, straightened

Span = tuple[int, int]

_OPEN = f"[{re.escape(OPENERS)}]*"
_WORD_START = rf"(?<![^\s{DASHES}]){_OPEN}"
_WORD_END = rf"(?=[{re.escape(CLOSERS)}]*(?:[\s{DASHES}]|$))"
_ENDS_WORD = re.compile(_WORD_END)


def _any_of(forms: Iterable[str]) -> str:
    return "|".join(map(re.escape, sorted(forms, key=lambda form: (len(form), form))))


@dataclass(frozen=True)
class Keyword:
    name: str
    forms: tuple[str, ...]  # every spelling that satisfies it
    words: int  # in the shortest form
    ordered: bool  # whether it must follow the ordered ones before it
    pattern: re.Pattern[str]

    def find(self, text: str, start: int = 0) -> Span | None:
        match = self.pattern.search(text, start)
        return match.span(match.lastindex or 0) if match else None


def _keyword(name: str, forms: tuple[str, ...], ordered: bool, capital: bool) -> Keyword:
    initial = [capitalised(form) for form in forms] if capital else forms
    pattern = rf"(?:{_WORD_START}({_any_of(forms)})|^{_OPEN}({_any_of(initial)})){_WORD_END}"
    return Keyword(name, forms, min(map(count_words, forms)), ordered, re.compile(pattern))


class Matcher:
    """Raises `RequestError` for a request that contradicts itself on its face.

    A lower-case keyword may take a capital only at the very start, so not unless this `opens_text`.
    """

    def __init__(self, request: Request, opens_text: bool = True) -> None:
        self.request = request
        self._banned = {self._folded(form): phrase for phrase in request.avoid for form in self._forms(phrase.lower())}
        banned = _any_of(self._banned).replace(r"\ ", r"[\s-]+")
        self._avoid = re.compile(rf"(?<!\w)(?<!\w\.)(?:{banned})(?!\w|\.\w)") if banned else None
        self.keywords = (
            *(_keyword(*self._allowed_forms(group), request.ordered, opens_text) for group in request.keywords),
            *(_keyword(f"{group[0]!r} (kept from the source)", group, False, True) for group in request.kept),
        )
        self._check_conflicts()

    def _forms(self, phrase: str) -> tuple[str, ...]:
        return phrase_inflections(phrase) if self.request.inflect else (phrase,)

    @staticmethod
    def _folded(text: str) -> str:
        return straightened(text).casefold()

    def _allowed_forms(self, group: tuple[str, ...]) -> tuple[str, tuple[str, ...]]:
        name = " or ".join(map(repr, group))
        forms = dict.fromkeys(form for phrase in group for form in self._forms(phrase))
        allowed = tuple(form for form in forms if not self.avoided(form))
        if not allowed:
            raise RequestError(f"the keyword {name} conflicts with avoid {self.avoided(group[0])!r}")
        return name, allowed

    def _check_conflicts(self) -> None:
        request = self.request
        for field, text in (("prefix", request.prefix), ("suffix", request.suffix)):
            if phrase := self.avoided(text):
                raise RequestError(f"the {field} {text!r} conflicts with avoid {phrase!r}")
        if request.max_words is not None and request.min_words > request.max_words:
            raise RequestError(f"min_words {request.min_words} conflicts with max_words {request.max_words}")

    def avoided(self, text: str) -> str | None:
        """The first item of `avoid` that the text holds."""
        match = self._avoid.search(self._folded(text)) if self._avoid else None
        return self._banned.get(match[0], match[0]) if match else None

    def find(self, text: str, keywords: Iterable[Keyword] | None = None) -> list[Span | None]:
        """Where each keyword is met. Different ones may share words; a repeated one needs words of its own."""
        spans: list[Span | None] = []
        taken: dict[re.Pattern[str], int] = {}
        after = 0
        for keyword in self.keywords if keywords is None else keywords:
            span = keyword.find(text, max(after if keyword.ordered else 0, taken.get(keyword.pattern, 0)))
            spans.append(span)
            taken[keyword.pattern] = span[1] if span else len(text)
            if keyword.ordered:
                after = span[0] + 1 if span else len(text)
        return spans

    def violations(self, text: str) -> Iterator[str]:
        request = self.request
        for keyword, span in zip(self.keywords, self.find(text), strict=True):
            if span is None:
                yield f"the keyword {keyword.name} is missing{' or out of order' if keyword.ordered else ''}"
        if phrase := self.avoided(text):
            yield f"it holds the avoided {phrase!r}"
        if prefix := request.prefix:
            whole = not prefix[-1].isalnum() or _ENDS_WORD.match(text, len(prefix)) is not None
            if not (text.startswith(prefix) and whole):
                yield f"it does not start with the prefix {prefix!r}"
        if suffix := request.suffix:
            before = text[len(prefix) :].removesuffix(suffix)
            whole = not suffix[0].isalnum() or not (prefix + before)[-1:].isalnum()
            if not (text[len(prefix) :].endswith(suffix) and whole):
                yield f"it does not end with the suffix {suffix!r}"
        words = count_words(text) if request.min_words or request.max_words else 0
        if words < request.min_words:
            yield f"it has {words} words, fewer than min_words {request.min_words}"
        if request.max_words and words > request.max_words:
            yield f"it has {words} words, more than max_words {request.max_words}"

    def allows(self, text: str) -> bool:
        return next(self.violations(text), None) is None
