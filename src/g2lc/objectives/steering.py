"""Terms that ask a classifier."""

from collections.abc import Sequence

import torch
from torch import Tensor

from g2lc.constraints.request import Request
from g2lc.models.classifier import Classifier
from g2lc.models.library import Library
from g2lc.models.tokens import Vectors
from g2lc.objectives.term import VectorTerm
from g2lc.text.sentence import Sentence


class _Classified(VectorTerm):
    model: Classifier

    def __init__(self, library: Library, model: str, label: str) -> None:
        self.model = library.classifier(model)
        self.label = self.model.label(label)

    @torch.no_grad()
    def losses(self, requests: Sequence[Request], sentences: Sequence[Sentence]) -> Sequence[float]:
        return self.vector_losses(requests, [self.model.embed(sentence) for sentence in sentences]).tolist()


class Label(_Classified):
    """-log P(label | sentence) under any text classifier: tone, topic, formality."""

    def vector_losses(self, requests: Sequence[Request], sentences: Sequence[Vectors]) -> Tensor:
        return -self.model.log_probs([[vectors.values] for vectors in sentences])[:, self.label]
