"""The terms of a paraphrase that compare its wording with the source's. They need no model."""

from collections.abc import Sequence
from functools import lru_cache

from g2lc.objectives.term import Term
from g2lc.request import Request
from g2lc.support.settings import Amount, Share
from g2lc.text.bleu import sentence_bleu
from g2lc.text.english.frequency import unigram_surprisal
from g2lc.text.english.inflection import inflections, is_function_word
from g2lc.text.english.questions import question_kind
from g2lc.text.sentence import Sentence

_INSISTENCE = 4.0  # how much more a request's own `novelty` counts than the recipe's wish
_TELLING = 10.0  # nats: the information in a middling content word


class Overlap(Term):
    """The BLEU to the source above `free`, plus `unchanged` for a copy, or `articles` if just those differ.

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
        pairs = zip(requests, sentences, strict=True)
        return [self._loss(r, _one_article(s), _one_article(r.sentence)) for r, s in pairs]


@lru_cache(maxsize=256)
def _one_article(sentence: Sentence) -> Sequence[str]:
    """Or "an computer" would be the cheapest way to seem new."""
    return ["a" if word == "an" else word for word in sentence.wording]


def _without_articles(wording: Sequence[str]) -> list[str]:
    return [word for word in wording if word not in ("a", "the")]


def _lost(wording: Sequence[str], kept: Sequence[str]) -> float:
    present = set(kept)
    gone = (word for word in dict.fromkeys(wording) if word not in present and not is_function_word(word))
    return sum((unigram_surprisal(w) / _TELLING) ** 2 for w in gone if present.isdisjoint(inflections(w)))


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
        kinds = (question_kind(request.source) if request.is_question else None for request in requests)
        return [bool(kind and kind != question_kind(s.text)) for kind, s in zip(kinds, sentences, strict=True)]
