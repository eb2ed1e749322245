"""The constraints on a text's length."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Any

from g2lc.constraints.constraint import RequestConstraint, Violation
from g2lc.errors import RequestError
from g2lc.request import Request
from g2lc.text.sentence import count_characters, count_words
from g2lc.text.splitting import split_sentences

_WORDS_IN = {"words": 1.0, "chars": 1 / 6, "sentences": 10.0}  # roughly


@dataclass(frozen=True)
class LengthBounds(RequestConstraint):
    """The fields `min_UNIT` and `max_UNIT`: bounds on what `count` gives for the whole text."""

    unit: str
    count: Callable[[str], int]
    least: int
    most: int | None

    def __post_init__(self) -> None:
        if self.most is not None and self.least > self.most:
            raise RequestError(f"min_{self.unit} {self.least} conflicts with {self.upper_bound}", f"min_{self.unit}")

    @classmethod
    def in_words(cls, request: Request) -> "LengthBounds":
        return cls("words", count_words, request.min_words, request.max_words)

    @classmethod
    def of(cls, request: Request) -> list["LengthBounds"]:
        """Those that the request states."""
        in_chars = cls("chars", count_characters, request.min_chars, request.max_chars)
        in_sentences = cls("sentences", lambda text: len(split_sentences(text)[0]), 0, request.max_sentences)
        return [bounds for bounds in (cls.in_words(request), in_chars, in_sentences) if bounds]

    def __bool__(self) -> bool:
        """Whether there is a bound at all."""
        return bool(self.least or self.most)

    @property
    def upper_bound(self) -> str:
        """As a message names it."""
        return f"max_{self.unit} {self.most}"

    def clamp(self, wish: float) -> float:
        """The length that is wished for, or the most that is allowed."""
        return min(wish, self.most or wish)

    def violations(self, text: str) -> Iterator[Violation]:
        size, unit, words = self.count(text), self.unit.replace("chars", "characters"), _WORDS_IN[self.unit]
        if size < self.least:
            message = f"it has {size} {unit}, fewer than min_{self.unit} {self.least}"
            yield Violation(f"min_{self.unit}", message, amount=words * (self.least - size))
        if self.most and size > self.most:
            message = f"it has {size} {unit}, more than {self.upper_bound}"
            yield Violation(f"max_{self.unit}", message, amount=words * (size - self.most))

    def rules_out(self, prefix: str) -> bool:
        return self.most is not None and self.count(prefix) > self.most

    def share(self, sentences: Sequence[str]) -> list[dict[str, Any]]:
        """In proportion to their lengths."""
        ends = list(accumulate((max(1, self.count(sentence)) for sentence in sentences), initial=0))

        def parts(bound: int) -> list[int]:
            return [bound * stop // ends[-1] - bound * start // ends[-1] for start, stop in pairwise(ends)]

        return [
            {f"min_{self.unit}": least, f"max_{self.unit}": self.most and max(1, most)}
            for least, most in zip(parts(self.least), parts(self.most or 0), strict=True)
        ]


def bounds_less(request: Request, taken: Callable[[Callable[[str], int]], int]) -> dict[str, Any]:
    """The request's bounds as fields, less what is `taken` up elsewhere, which is counted by each bound's unit."""
    fields: dict[str, Any] = {}
    for bounds in LengthBounds.of(request):
        less = taken(bounds.count)
        fields |= {f"min_{bounds.unit}": max(0, bounds.least - less)} if bounds.least else {}
        fields |= {f"max_{bounds.unit}": max(1, bounds.most - less)} if bounds.most else {}
    return fields
