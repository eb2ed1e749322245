"""The loss as the paper prints it: a function of word vectors, one of which may be fuzzy."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import torch
from torch import Tensor

from g2lc.constraints.frame import Frame
from g2lc.models.language import word_log_likelihoods
from g2lc.models.tokens import FUZZY, Fuzzy, TokenModel, Vectors
from g2lc.objectives.keyword_distance import keyword_distance
from g2lc.objectives.likelihood import Fluency, Likelihood
from g2lc.objectives.objective import Objective, word_gradient_norms
from g2lc.text.sentence import Sentence


@dataclass(frozen=True)
class Point:
    """A sentence as the models see it. If it has `words`, the one at `position` is the fuzzy `vector`."""

    frame: Frame
    sentence: Sentence
    position: int = 0
    words: Sequence[str] = ()
    vector: Tensor | None = None


@dataclass(frozen=True)
class PaperLoss:
    """Equation 11, with the task's objective in the place of its language model's loss.

    That objective holds the terms of equations 12 and 13 where the task has them. Vectors live in the
    table of `model`; another model mixes its own vectors for the candidates by equation 6.
    """

    objective: Objective
    keyword_weight: float
    objective_weight: float
    temperature: float

    @property
    def term(self) -> Likelihood:
        """The fluency term, or failing that the generator's."""
        return next((t.term for t in self.objective.terms if isinstance(t.term, Fluency)), self.objective.lead)

    def candidates(self, point: Point) -> Tensor:
        """[words, width]."""
        return self.term.model.word_vectors(point.position, point.words)

    def embed(self, model: TokenModel, point: Point) -> Vectors:
        if point.vector is None:
            return model.embed(point.sentence)
        weights = word_log_likelihoods(point.vector[None], self.candidates(point), self.temperature)[0].exp()
        vectors = model.embed(point.sentence, Fuzzy(point.position, point.words, weights, weights))
        if model is not self.term.model:
            return vectors
        slot = model.tensor([vectors.encoding.ids.index(FUZZY)])
        return replace(vectors, values=vectors.values.index_put((slot,), point.vector[None]))

    def parts(self, points: Sequence[Point], watch: bool = False) -> list[tuple[Tensor, list[Vectors]]]:
        """For each model: its share of each point's loss, and the vectors that it read."""
        requests, parts = [point.frame.request for point in points], []
        for weight, term in self.objective.differentiable:
            embedded = [self.embed(term.model, point) for point in points]
            for vectors in embedded if watch else ():
                vectors.values.requires_grad_()
            if term is self.term:
                losses = self.objective_weight * weight * self.term.vector_losses(requests, embedded, self.temperature)
                distances = [
                    keyword_distance(term.model, point.sentence, vectors, point.frame.matcher.keywords)
                    for point, vectors in zip(points, embedded, strict=True)
                ]
                parts.append((losses + self.keyword_weight * torch.stack(distances), embedded))
            else:
                parts.append((self.objective_weight * weight * term.vector_losses(requests, embedded), embedded))
        return parts

    def __call__(self, points: Sequence[Point]) -> Tensor:
        """[points]."""
        losses = torch.stack([share for share, _ in self.parts(points)]).sum(0)
        quick = [self.objective.quick_loss(point.frame.request, point.sentence) for point in points]
        return losses + self.objective_weight * losses.new_tensor(quick)

    @torch.no_grad()
    def values(self, points: Sequence[Point]) -> list[float]:
        return [
            value
            for part in self.objective.in_passes([p.sentence for p in points])
            for value in self(points[part]).tolist()
        ]

    @torch.enable_grad()
    def gradient_norms(self, points: Sequence[Point]) -> list[list[float]]:
        """Section 3.2.1: the norm of the gradient at each word."""
        norms = [torch.zeros(len(point.sentence)) for point in points]
        for part in self.objective.in_passes([point.sentence for point in points]):
            for losses, embedded in self.parts(points[part], watch=True):
                for norm, pooled in zip(norms[part], word_gradient_norms(losses.sum(), embedded), strict=True):
                    norm += pooled
        return [norm.tolist() for norm in norms]
