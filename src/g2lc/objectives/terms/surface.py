"""Terms that need no model."""

from collections.abc import Sequence
from itertools import pairwise

from g2lc.constraints.length import LengthBounds
from g2lc.constraints.request import Request
from g2lc.objectives.term import Term
from g2lc.settings import Amount, Count
from g2lc.text.english.inflection import FUNCTION_WORDS
from g2lc.text.sentence import Sentence, count_words, is_mark


class Length(Term):
    """The words by which a sentence falls short of `words`, or of a `share` of its source's.

    A summed likelihood prefers the shortest without it.
    """

    quick = True

    def __init__(self, words: Count = 0, share: Amount = 0.0) -> None:
        self.words, self.share = words, share

    def _wish(self, request: Request) -> float:
        wish = max(self.words, self.share and self.share * count_words(request.source))
        return LengthBounds.in_words(request).clamp(wish)

    def losses(self, requests: Sequence[Request], sentences: Sequence[Sentence]) -> Sequence[float]:
        return [max(0, self._wish(r) - count_words(s.text)) for r, s in zip(requests, sentences, strict=True)]


def repeated_bigrams(text: str) -> int:
    """How many pairs of neighbouring words have occurred before in the text."""
    pairs = list(pairwise(word.strip(".,;:!?") for word in text.lower().split()))
    return len(pairs) - len(set(pairs))


def _repeated_words(sentence: Sentence) -> int:
    content = [
        word.lower().removesuffix("s")
        for word in sentence.bare
        if word.lower() not in FUNCTION_WORDS and not is_mark(word)
    ]
    return len(content) - len(set(content))


class Repetition(Term):
    """The repeated bigrams, and `words` for each repeated content word. Likelihood rewards both; readers don't."""

    quick = True

    def __init__(self, words: Amount = 0.0) -> None:
        self.words = words

    def losses(self, requests: Sequence[Request], sentences: Sequence[Sentence]) -> Sequence[float]:
        return [repeated_bigrams(s.text) + (self.words and self.words * _repeated_words(s)) for s in sentences]
