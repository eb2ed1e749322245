"""Terms that compare a sentence's wording with the source's. They need no model."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate

from g2lc.constraints.request import Request
from g2lc.objectives.term import Term
from g2lc.settings import Amount, Share
from g2lc.tasks.correct import variants
from g2lc.text.bleu import sentence_bleu
from g2lc.text.inflection import FUNCTION_WORDS, inflections
from g2lc.text.sentence import Sentence, is_mark, straightened
from g2lc.text.spelling import is_misspelt


def _wording(sentence: Sentence) -> list[str]:
    return [straightened(word).lower() for word in sentence.bare if not is_mark(word)]


@lru_cache(maxsize=1024)
def _source(request: Request) -> Sentence:
    return Sentence(request.source.strip())


class Overlap(Term):
    """The BLEU to the source above `free`, and `unchanged` more for the very same words."""

    quick = True

    def __init__(self, free: Share = 0.0, unchanged: Amount = 1.0) -> None:
        self.free, self.unchanged = free, unchanged

    def losses(self, requests: Sequence[Request], sentences: Sequence[Sentence]) -> Sequence[float]:
        pairs = ((_wording(s), _wording(_source(r))) for r, s in zip(requests, sentences, strict=True))
        return [max(0.0, sentence_bleu(new, [old]) - self.free) + self.unchanged * (new == old) for new, old in pairs]


class Dropped(Term):
    """The source's content words that are gone in every form."""

    quick = True

    def losses(self, requests: Sequence[Request], sentences: Sequence[Sentence]) -> Sequence[float]:
        found = []
        for request, sentence in zip(requests, sentences, strict=True):
            present = set(_wording(sentence))
            content = set(_wording(_source(request))) - FUNCTION_WORDS
            found.append(sum(present.isdisjoint(inflections(word)) for word in content - present))
        return found


class Edits(Term):
    """The edit distance to the source, in words.

    Another form or spelling of a word costs 1, or `respell` if the word was misspelt. A function word or a
    mark that comes, goes or changes costs `grammar`, and any other word `content`.
    """

    quick = True

    def __init__(self, respell: Amount = 0.3, grammar: Amount = 1.0, content: Amount = 2.0) -> None:
        self.respell, self.grammar, self.content = respell, grammar, content
        self._change = lru_cache(maxsize=1 << 16)(self._change_cost)

    def _alone(self, word: str) -> float:
        return self.grammar if is_mark(word) or word.lower() in FUNCTION_WORDS else self.content

    def _change_cost(self, old: str, new: str) -> float:
        if old == new:
            return 0.0
        if old.lower() == new.lower():
            return self.respell if new[0].isupper() else 1.0
        if new.lower() in _lower_variants(old):
            return self.respell if is_misspelt(old) else 1.0
        return max(self._alone(old), self._alone(new))

    def _distance(self, old: Sequence[str], new: Sequence[str]) -> float:
        same = _common_start(old, new)
        old, new = old[same:], new[same:]
        same = _common_start(old[::-1], new[::-1])
        old, new = old[: len(old) - same], new[: len(new) - same]
        row = [0.0, *accumulate(map(self._alone, new))]
        for word in old:
            above, row = row, [row[0] + self._alone(word)]
            for index, other in enumerate(new):
                costs = [
                    above[index] + self._change(word, other),
                    above[index + 1] + self._alone(word),
                    row[-1] + self._alone(other),
                ]
                if index and f"{new[index - 1]} {other}".lower() in _lower_variants(word):  # "alot"
                    costs.append(above[index - 1] + self.respell)
                row.append(min(costs))
        return row[-1]

    def losses(self, requests: Sequence[Request], sentences: Sequence[Sentence]) -> Sequence[float]:
        return [self._distance(_source(r).bare, s.bare) for r, s in zip(requests, sentences, strict=True)]


@lru_cache(maxsize=1 << 14)
def _lower_variants(word: str) -> frozenset[str]:
    return frozenset(variant.lower() for variant in variants(word))


def _common_start(one: Sequence[str], other: Sequence[str]) -> int:
    differing = (index for index, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differing, min(len(one), len(other)))
