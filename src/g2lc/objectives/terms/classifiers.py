"""Terms that ask a classifier."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor

from g2lc.constraints.request import Request
from g2lc.models.classifier import Classifier
from g2lc.models.loader import ModelLoader
from g2lc.models.tokens import Vectors
from g2lc.objectives.term import VectorTerm
from g2lc.settings import Share
from g2lc.text.sentence import Sentence

_SAME_MEANING = ("entailment", "paraphrase", "duplicate", "equivalent")


class _Classified(VectorTerm):
    model: Classifier
    floor = 0.0

    @torch.no_grad()
    def losses(self, requests: Sequence[Request], sentences: Sequence[Sentence]) -> Sequence[float]:
        return self.vector_losses(requests, self.model.embed_all(sentences)).tolist()


class Label(_Classified):
    """-log P(label | sentence) under any text classifier: tone, topic, formality."""

    def __init__(self, library: ModelLoader, model: str, label: str) -> None:
        self.model = library.classifier(model)
        self.label = self.model.label(label)

    def vector_losses(self, requests: Sequence[Request], sentences: Sequence[Vectors]) -> Tensor:
        return -self.model.log_probs([[vectors.values] for vectors in sentences])[:, self.label]


class Recognizer(_Classified):
    """Whether the sentence means what the source does, by a classifier of pairs.

    Equation 3 is 1 - P. The default here is -log P, whose gradient does not vanish where the model is sure
    that the meaning is lost. It is asked both ways, as an entailment model must be. With a `guard` it is the
    critic, and a result must reach that probability.
    """

    def __init__(
        self,
        library: ModelLoader,
        model: str,
        label: str | None = None,
        both_ways: bool = True,
        log: bool = True,
        guard: Share = 0.0,
    ) -> None:
        self.model = library.recognizer(model)
        self.label = self.model.label(*([label] if label else _SAME_MEANING))
        self.both_ways, self.log = both_ways, log
        self.most = (-math.log(guard) if log else 1 - guard) if guard else math.inf

    def losses(self, requests: Sequence[Request], sentences: Sequence[Sentence]) -> Sequence[float]:
        """A text that is to get another label is meant to change its meaning, so that costs nothing."""
        asked = [at for at, request in enumerate(requests) if not request.toward]
        found = iter(super().losses([requests[at] for at in asked], [sentences[at] for at in asked]) if asked else ())
        return [0.0 if request.toward else next(found) for request in requests]

    def vector_losses(self, requests: Sequence[Request], sentences: Sequence[Vectors]) -> Tensor:
        texts = list(dict.fromkeys(request.sentence for request in requests))
        sources = dict(zip(texts, self.model.embed_all(texts), strict=True))
        pairs = [[sources[r.sentence].values, vectors.values] for r, vectors in zip(requests, sentences, strict=True)]
        pairs += [pair[::-1] for pair in pairs] if self.both_ways else []
        log_probs = self.model.log_probs(pairs)[:, self.label].view(-1, len(sentences)).sum(0)
        return -log_probs if self.log else 1 - log_probs.exp()
