"""Terms that compare a sentence's wording with the source's. They need no model."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate

from g2lc.constraints.request import Request
from g2lc.objectives.term import Term
from g2lc.settings import Amount, Share
from g2lc.tasks.correct import variants
from g2lc.text.bleu import sentence_bleu
from g2lc.text.frequency import information
from g2lc.text.inflection import FUNCTION_WORDS, inflections
from g2lc.text.questions import question_kind
from g2lc.text.sentence import Sentence, is_mark
from g2lc.text.spelling import is_misspelt, respellings

_INSISTENCE = 4.0  # how much more a request's own `novelty` counts than the recipe's wish
_TELLING = 10.0  # nats: the information in a middling content word


class Overlap(Term):
    """The BLEU to the source above `free`, plus `unchanged` for the very same words, or `articles` if just those differ.

    A request with a `novelty` pays instead for the distance of that BLEU from 1 - novelty, on either side.
    """

    quick = True

    def __init__(self, free: Share = 0.0, unchanged: Amount = 1.0, articles: Amount = 0.0) -> None:
        self.free, self.unchanged, self.articles = free, unchanged, articles

    def _loss(self, request: Request, new: Sequence[str], old: Sequence[str]) -> float:
        bleu, novelty = sentence_bleu(new, [old]), request.novelty
        miss = max(0.0, bleu - self.free) if novelty is None else _INSISTENCE * abs(bleu - (1 - novelty))
        if novelty == 0:
            return miss
        trivial = self.articles and _without_articles(new) == _without_articles(old)
        return miss + (self.unchanged if new == old else self.articles * trivial)

    def losses(self, requests: Sequence[Request], sentences: Sequence[Sentence]) -> Sequence[float]:
        return [self._loss(r, s.wording, r.sentence.wording) for r, s in zip(requests, sentences, strict=True)]


def _without_articles(wording: Sequence[str]) -> list[str]:
    return [word for word in wording if word not in ("a", "an", "the")]


def _lost(wording: Sequence[str], kept: Sequence[str]) -> float:
    present = set(kept)
    gone = (word for word in dict.fromkeys(wording) if word not in present and word not in FUNCTION_WORDS)
    return sum((information(w) / _TELLING) ** 2 for w in gone if w != "i" and present.isdisjoint(inflections(w)))


class Dropped(Term):
    """The source's content words that are gone in every form, and `added` for each that is new.

    A middling word counts 1, and a rare one up to 3.
    """

    quick = True

    def __init__(self, added: Amount = 0.0) -> None:
        self.added = added

    def losses(self, requests: Sequence[Request], sentences: Sequence[Sentence]) -> Sequence[float]:
        pairs = ((r.sentence.wording, s.wording) for r, s in zip(requests, sentences, strict=True))
        return [_lost(old, new) + (self.added and self.added * _lost(new, old)) for old, new in pairs]


class Question(Term):
    """1 where a question is no longer put as one of its kind: an open one, or one to answer with yes or no."""

    quick = True

    def losses(self, requests: Sequence[Request], sentences: Sequence[Sentence]) -> Sequence[float]:
        kinds = (question_kind(request.source) if "?" in request.source[-3:] else None for request in requests)
        return [bool(kind and kind != question_kind(s.text)) for kind, s in zip(kinds, sentences, strict=True)]


@lru_cache(maxsize=1 << 16)
def _is_slip(word: str) -> bool:
    return len(word) > 2 and word.islower() and is_misspelt(word) and bool(respellings(word))


class Misspelt(Term):
    """The lower-case words that are in no dictionary, but are a slip away from one that is."""

    quick = True

    def losses(self, requests: Sequence[Request], sentences: Sequence[Sentence]) -> Sequence[float]:
        return [sum(map(_is_slip, sentence.bare)) for sentence in sentences]


class Edits(Term):
    """The edit distance to the source, in words.

    Another form or spelling of a word costs 1, or `respell` if the word was misspelt. A function word or a
    mark that comes, goes or changes costs `grammar`, and any other word `content`. Errors come in company, so a
    sentence that is changed at all pays `first` more.
    """

    quick = True

    def __init__(self, respell: Amount = 0.3, grammar: Amount = 1.0, content: Amount = 2.0, first: Amount = 0.0) -> None:
        self.respell, self.grammar, self.content, self.first = respell, grammar, content, first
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
        pairs = ((r.sentence.bare, s.bare) for r, s in zip(requests, sentences, strict=True))
        return [self._distance(old, new) + self.first * (old != new) for old, new in pairs]


@lru_cache(maxsize=1 << 14)
def _lower_variants(word: str) -> frozenset[str]:
    return frozenset(variant.lower() for variant in variants(word))


def _common_start(one: Sequence[str], other: Sequence[str]) -> int:
    differing = (index for index, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differing, min(len(one), len(other)))
