"""Terms that need no model."""

from collections.abc import Sequence
from itertools import pairwise

from g2lc.constraints.length import LengthBounds
from g2lc.objectives.term import Term
from g2lc.request import Request
from g2lc.support.settings import Amount, Count
from g2lc.text.english.inflection import FUNCTION_WORDS
from g2lc.text.sentence import Sentence, count_words, is_mark


class Length(Term):
    """The words by which a sentence falls short of `words`, or of a `share` of its source's.

    A summed likelihood prefers the shortest without it.
    """

    quick = True

    def __init__(self, words: Count = 0, share: Amount = 0.0) -> None:
        self.words, self.share = words, share

    def wished_words(self, request: Request) -> float:
        """Return the number of words from which the loss is 0."""
        wish = max(self.words, self.share and self.share * count_words(request.source))
        return LengthBounds.in_words(request).clamp(wish)

    def losses(self, requests: Sequence[Request], sentences: Sequence[Sentence]) -> Sequence[float]:
        pairs = zip(requests, sentences, strict=True)
        return [max(0, self.wished_words(request) - count_words(sentence.text)) for request, sentence in pairs]


def bigram_form(word: str) -> str:
    """Return the form under which a word counts as part of a repeated bigram."""
    return word.lower().strip(".,;:!?")


def repeated_bigrams(text: str) -> int:
    """How many pairs of neighbouring words have occurred before in the text."""
    pairs = list(pairwise(map(bigram_form, text.split())))
    return len(pairs) - len(set(pairs))


def content_stem(word: str) -> str | None:
    """Return the form under which a content word counts as repeated, or None for any other word."""
    if word.lower() in FUNCTION_WORDS or is_mark(word):
        return None
    return word.lower().removesuffix("s")


def _repeated_words(sentence: Sentence) -> int:
    content = [stem for stem in map(content_stem, sentence.bare) if stem is not None]
    return len(content) - len(set(content))


class Repetition(Term):
    """The repeated bigrams, and `words` for each repeated content word. Likelihood rewards both; readers don't."""

    quick = True

    def __init__(self, words: Amount = 0.0) -> None:
        self.words = words

    def losses(self, requests: Sequence[Request], sentences: Sequence[Sentence]) -> Sequence[float]:
        return [repeated_bigrams(s.text) + (self.words and self.words * _repeated_words(s)) for s in sentences]
