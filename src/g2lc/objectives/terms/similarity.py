"""The measures of likeness to the source that CGMH and UPSA use. Each is the -log of a factor of their objectives."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import Literal

import torch
from torch import Tensor

from g2lc.models.loader import ModelLoader
from g2lc.objectives.term import Term
from g2lc.request import Request
from g2lc.text.bleu import sentence_bleu
from g2lc.text.english.rake import rake
from g2lc.text.sentence import Sentence

_LEAST = 0.01  # of a likeness, so that its logarithm is finite


@lru_cache(maxsize=1024)
def _keywords(source: str) -> list[str]:
    return [word.lower() for word in rake(source)]


class WordMatch(Term):
    """Cosines between the language model's word vectors, where the papers have GloVe's.

    `mean` (CGMH's WVA and WMA) and `least` (WVM) go over each word's best match in the source. `keywords` (UPSA)
    is the least, over the source's keywords, of the best match in the sentence.
    """

    floor = 0.0

    def __init__(self, library: ModelLoader, model: str, over: Literal["mean", "least", "keywords"] = "mean") -> None:
        self.model, self.over = library.language_model(model), over
        self._vector = lru_cache(maxsize=1 << 14)(self._unit_vector)
        self._cosine = lru_cache(maxsize=1 << 18)(self._word_cosine)
        self._in_source = lru_cache(maxsize=1 << 16)(self._best)

    def _unit_vector(self, word: str) -> Tensor:
        """An unknown word is like no other."""
        known = not self.model.tokenize_word(f" {word}", False)[1]
        return torch.nn.functional.normalize(self.model.word_vectors(1, [word])[0].cpu(), dim=0) * known

    def _word_cosine(self, one: str, other: str) -> float:
        return 1.0 if one == other else min(1.0, float(self._vector(one) @ self._vector(other)))

    def _best(self, word: str, others: tuple[str, ...]) -> float:
        return 1.0 if word in others else max((self._cosine(word, other) for other in others), default=0.0)

    def _likeness(self, request: Request, sentence: Sentence) -> float:
        if self.over == "keywords":
            return min((self._best(word, sentence.wording) for word in _keywords(request.source)), default=1.0)
        best = [self._in_source(word, request.sentence.wording) for word in sentence.wording] or [1.0]
        return sum(best) / len(best) if self.over == "mean" else min(best)

    def losses(self, requests: Sequence[Request], sentences: Sequence[Sentence]) -> Sequence[float]:
        return [-math.log(max(_LEAST, self._likeness(r, s))) for r, s in zip(requests, sentences, strict=True)]


class SentenceMatch(Term):
    """CGMH's ST: the cosine between sentence embeddings, here any encoder's in place of skip-thoughts."""

    floor = 0.0

    def __init__(self, library: ModelLoader, model: str) -> None:
        self.encoder = library.sentence_encoder(model)

    def losses(self, requests: Sequence[Request], sentences: Sequence[Sentence]) -> Sequence[float]:
        rows = {source: row for row, source in enumerate({request.source: 0 for request in requests})}
        sources = self.encoder(list(rows))[[rows[request.source] for request in requests]]
        cosines = (self.encoder([sentence.text for sentence in sentences]) * sources).sum(1)
        return (-cosines.clamp(_LEAST, 1).log()).tolist()


class Diversity(Term):
    """UPSA's factor for new wording: 1.01 - the BLEU to the source."""

    quick = True

    def losses(self, requests: Sequence[Request], sentences: Sequence[Sentence]) -> Sequence[float]:
        pairs = zip(requests, sentences, strict=True)
        return [-math.log(1.01 - sentence_bleu(s.wording, [r.sentence.wording])) for r, s in pairs]
