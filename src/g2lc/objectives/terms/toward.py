"""The term that steers a revision to the label that its request names."""

import math
from collections.abc import Sequence
from functools import cached_property

import torch
from torch import Tensor

from g2lc.errors import RequestError
from g2lc.models.classifier import Classifier
from g2lc.models.language_model import rounded
from g2lc.models.loader import ModelLoader
from g2lc.models.tokens import Vectors
from g2lc.objectives.term import Term, TokenTerm
from g2lc.request import Request
from g2lc.support.files import expanded
from g2lc.support.settings import Share
from g2lc.text.sentence import Sentence

SENTIMENT = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"


class RequestedLabel(TokenTerm):
    """-log P(the request's label | sentence)."""

    model: Classifier

    def __init__(self, model: Classifier, threshold: float = 0.0) -> None:
        self.model = model
        self._most = -math.log(threshold) if threshold else math.inf

    def _labels(self, requests: Sequence[Request]) -> Tensor:
        for request in requests:
            if request.toward.lower() not in self.model.labels:
                known = ", ".join(self.model.labels)
                raise RequestError(f"{self.model.name} has no label {request.toward!r}; choose from: {known}", "toward")
        return self.model.tensor([self.model.labels[request.toward.lower()] for request in requests])[:, None]

    def vector_losses(self, requests: Sequence[Request], sentences: Sequence[Vectors]) -> Tensor:
        labels = self._labels(requests)
        return -self.model.log_probs([[vectors.values] for vectors in sentences]).gather(1, labels)[:, 0]

    def losses(self, requests: Sequence[Request], sentences: Sequence[Sentence]) -> Sequence[float]:
        return [loss for loss, _ in self.verdicts(list(zip(requests, sentences, strict=True)))]

    @torch.no_grad()
    def verdicts(self, pairs: Sequence[tuple[Request, Sentence]]) -> list[tuple[float, bool]]:
        """Each sentence's loss, and whether the classifier gives it the label."""
        labels = self._labels([request for request, _ in pairs])
        log_probs = self.model.log_probs([[v.values] for v in self.model.embed_all([text for _, text in pairs])])
        own = log_probs.gather(1, labels)[:, 0]
        given = (own >= log_probs.amax(1)) & (own > -math.log(max(2, log_probs.shape[1])) - 1e-6)
        given &= -own <= self._most
        return list(zip(rounded(-own), given.tolist(), strict=True))


class Toward(Term):
    """-log P(label) for a request with `toward`, and nothing for the others.

    The classifier is loaded when first asked. A text has the label if that is its likeliest, and reaches any
    `threshold`. A function `toward` is a rule and no term; see `constraints/target.py`.
    """

    floor = 0.0

    def __init__(self, library: ModelLoader, classifier: str = SENTIMENT, threshold: Share = 0.0) -> None:
        self._library = library
        self._name = classifier
        self._threshold = threshold
        if expanded(classifier).exists():  # so that a mistake in a user's own shows at once
            library.classifier(classifier)

    @cached_property
    def label(self) -> RequestedLabel:
        return RequestedLabel(self._library.classifier(self._name), self._threshold)

    def losses(self, requests: Sequence[Request], sentences: Sequence[Sentence]) -> Sequence[float]:
        asked = [(request, sentence) for request, sentence in zip(requests, sentences, strict=True) if request.toward]
        found = iter(self.label.verdicts(asked) if asked else ())
        return [next(found)[0] if request.toward else 0.0 for request in requests]
