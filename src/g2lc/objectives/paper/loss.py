"""The loss as the paper prints it: a function of word vectors, one of which may be fuzzy."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial

import torch
from torch import Tensor

from g2lc.constraints.draft_rules import DraftRules
from g2lc.models.tokens import FUZZY, Fuzzy, TokenModel, Vectors
from g2lc.objectives.objective import Objective, by_sentence, word_gradient_norms
from g2lc.objectives.paper.keyword_distance import KeywordDistance
from g2lc.objectives.paper.soft_likelihood import SoftLikelihood, word_log_likelihoods
from g2lc.objectives.terms.likelihood import Fluency, Likelihood
from g2lc.text.sentence import Sentence


@dataclass(frozen=True)
class Point:
    """A sentence as the models see it. If it has `words`, the one at `position` is the fuzzy `vector`."""

    rules: DraftRules
    sentence: Sentence
    position: int = 0
    words: Sequence[str] = ()
    vector: Tensor | None = None


class PaperLoss:
    """Equation 11, with the task's objective in the place of its language model's loss.

    That objective holds the terms of equations 12 and 13 where the task has them. Vectors live in the
    table of `term`, which is the fluency model if there is one;
    another model mixes its own vectors for the candidates by equation 6.
    """

    def __init__(
        self, objective: Objective, keyword_weight: float, objective_weight: float, temperature: float
    ) -> None:
        self.objective, self.keyword_weight, self.objective_weight = objective, keyword_weight, objective_weight
        self.term: Likelihood = next(
            (t.term for t in objective.terms if isinstance(t.term, Fluency)), objective.proposal_term
        )
        self._likelihood = SoftLikelihood(self.term.model, temperature)
        self._distance = lru_cache(maxsize=1024)(partial(KeywordDistance, self.term.model))

    def candidates(self, point: Point) -> Tensor:
        """[words, width]."""
        return self.term.model.word_vectors(point.position, point.words)

    def embed(self, model: TokenModel, points: Sequence[Point]) -> list[Vectors]:
        fuzzy = [(point, point.vector) for point in points if point.vector is not None]
        plain = [point.sentence for point in points if point.vector is None]
        real, mixed = iter(model.embed_all(plain) if plain else ()), iter(self._fuzzy(model, fuzzy) if fuzzy else ())
        return [next(real if point.vector is None else mixed) for point in points]

    def _fuzzy(self, model: TokenModel, points: Sequence[tuple[Point, Tensor]]) -> list[Vectors]:
        sentences = [point.sentence for point, _ in points]
        if model is not self.term.model:
            temperature = self._likelihood.temperature
            weights = (word_log_likelihoods(v[None], self.candidates(p), temperature)[0].exp() for p, v in points)
            fuzzies = [Fuzzy(p.position, p.words, w, w) for (p, _), w in zip(points, weights, strict=True)]
            return model.embed_all(sentences, fuzzies)
        one, found = model.embedding_matrix.new_ones(1), []
        placed = model.embed_all(sentences, [Fuzzy(point.position, point.words[:1], one, one) for point, _ in points])
        for (_, vector), vectors in zip(points, placed, strict=True):
            slot, values = vectors.encoding.ids.index(FUZZY), vectors.values
            found.append(replace(vectors, values=torch.cat([values[:slot], vector[None], values[slot + 1 :]])))
        return found

    def parts(self, points: Sequence[Point], watch: bool = False) -> list[tuple[Tensor, list[Vectors]]]:
        """For each model: its share of each point's loss, and the vectors that it read."""
        requests, parts = [point.rules.request for point in points], []
        for weight, term in self.objective.differentiable:
            embedded = self.embed(term.model, points)
            for vectors in embedded if watch else ():
                vectors.values.requires_grad_()
            if term is self.term:
                losses = (
                    self.objective_weight * weight * self._likelihood(list(map(self.term.prompt, requests)), embedded)
                )
                losses = losses / losses.new_tensor([self.term.divisor(vectors.encoding) for vectors in embedded])
                distances = [
                    self._distance(point.rules.matcher.keywords.items)(point.sentence, vectors)
                    for point, vectors in zip(points, embedded, strict=True)
                ]
                parts.append((losses + self.keyword_weight * torch.stack(distances), embedded))
            else:
                parts.append((self.objective_weight * weight * term.vector_losses(requests, embedded), embedded))
        return parts

    def __call__(self, points: Sequence[Point]) -> Tensor:
        """[points]."""
        losses = torch.stack([share for share, _ in self.parts(points)]).sum(0)
        quick = [self.objective.quick_loss(point.rules.request, point.sentence) for point in points]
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
        found = []
        for part in self.objective.in_passes([point.sentence for point in points]):
            sentences = [point.sentence for point in points[part]]
            norms = [word_gradient_norms(loss.sum(), sentences, read) for loss, read in self.parts(points[part], True)]
            found += by_sentence(torch.stack(norms).sum(0), sentences)
        return found
