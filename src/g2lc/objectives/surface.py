"""Terms that need no model."""

from collections.abc import Sequence
from itertools import pairwise

from g2lc.constraints.request import Request
from g2lc.objectives.term import Term
from g2lc.settings import Count
from g2lc.text.sentence import Sentence, count_words


class Length(Term):
    """The words by which a sentence falls short. A summed likelihood prefers the shortest without it."""

    quick = True

    def __init__(self, words: Count) -> None:
        self.words = words

    def losses(self, requests: Sequence[Request], sentences: Sequence[Sentence]) -> Sequence[float]:
        return [
            max(0, min(self.words, request.max_words or self.words) - count_words(sentence.text))
            for request, sentence in zip(requests, sentences, strict=True)
        ]


def repeated_bigrams(text: str) -> int:
    """How many pairs of neighbouring words have occurred before in the text."""
    pairs = list(pairwise(word.strip(".,;:!?") for word in text.lower().split()))
    return len(pairs) - len(set(pairs))


class Repetition(Term):
    """The repeated bigrams, which likelihood rewards and readers don't."""

    quick = True

    def losses(self, requests: Sequence[Request], sentences: Sequence[Sentence]) -> Sequence[float]:
        return [repeated_bigrams(sentence.text) for sentence in sentences]
