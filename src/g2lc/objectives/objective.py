"""A weighted sum of terms: its exact value, and what its gradient says about a sentence.

Every method takes a batch of (request, ...) pairs, which may come from different rows.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from g2lc.constraints.request import Request
from g2lc.errors import ConfigError, ModelError
from g2lc.models.language import Gap, LanguageModel
from g2lc.models.tokens import Fuzzy, Vectors
from g2lc.objectives.likelihood import Generator, Likelihood
from g2lc.objectives.term import Term, VectorTerm
from g2lc.text.sentence import Sentence

_TRUSTED_SPREAD = 2.0  # nats: a first-order estimate that spreads candidates wider is scaled down to this


@dataclass(frozen=True)
class Weighted:
    name: str
    weight: float
    term: Term

    def losses(self, pairs: Sequence[tuple[Request, Sentence]]) -> list[float]:
        requests, sentences = zip(*pairs, strict=True)
        losses = [self.weight * float(loss) for loss in self.term.losses(requests, sentences)]
        if len(losses) != len(sentences):
            raise ModelError(f"the term {self.name!r} gave {len(losses)} losses for {len(sentences)} sentences")
        for loss, sentence in zip(losses, sentences, strict=True):
            if loss - loss != 0:
                raise ModelError(f"the term {self.name!r} gave the loss {loss} for {sentence.text!r}")
        return losses


@dataclass(frozen=True)
class Writer:
    """A term whose model a beam search can write with: the lead, and any other generator, even of weight 0."""

    weight: float
    term: Likelihood


@dataclass(frozen=True)
class Saliency:
    """For each word: its surprise under the language models, and the norm of the loss's gradient."""

    surprise: list[float]
    gradient: list[float]


@dataclass(frozen=True)
class Slot:
    """Candidates for the word at `position`, with the weights of the fuzzy word that stands in for them."""

    sentence: Sentence
    position: int
    words: Sequence[str]
    weights: Sequence[float]


def word_gradient_norms(loss: Tensor, sentences: Sequence[Vectors]) -> list[Tensor]:
    """The gradient's norm over each word's tokens, scaled to a mean of 1 so that models can be added."""
    norms = []
    for vectors, gradient in zip(sentences, torch.autograd.grad(loss, [v.values for v in sentences]), strict=True):
        owners = torch.tensor(vectors.encoding.owners)
        pooled = torch.bincount(owners, gradient.float().square().sum(1).cpu()).sqrt()
        norms.append(pooled / pooled.mean().clamp(min=1e-12))
    return norms


class Objective:
    """The first likelihood term is the `lead`: its model proposes words, and writes in a beam search."""

    def __init__(self, terms: Sequence[Weighted], backward: LanguageModel | None = None) -> None:
        self.terms, self.backward = tuple(t for t in terms if t.weight), backward
        self.differentiable = [(t.weight, t.term) for t in self.terms if isinstance(t.term, VectorTerm)]
        likelihoods = [t.term for t in self.terms if isinstance(t.term, Likelihood)]
        if not likelihoods:
            raise ConfigError("the objective needs a model that can write: name one with --lm or --generator")
        self.lead = likelihoods[0]
        self.stages = sorted(self.terms, key=lambda t: not t.term.quick)  # the order in which they are asked
        # A writer's loss stands in for all the likelihoods', beside the quick terms.
        weight = sum(t.weight for t in terms if isinstance(t.term, Likelihood))
        others = [t.term for t in terms if isinstance(t.term, Generator) and t.term is not self.lead]
        self.writers = [Writer(weight, term) for term in (self.lead, *others)]

    def in_passes(self, sentences: Sequence[Sentence]) -> Iterator[slice]:
        """Cut a batch so that a backward pass over each part fits in memory."""
        start, words, most = 0, 0, min(term.model.gradient_words for _, term in self.differentiable)
        for index, sentence in enumerate(sentences):
            if words and words + len(sentence) > most:
                yield slice(start, index)
                start, words = index, 0
            words += len(sentence)
        yield slice(start, len(sentences))

    def parts(self, pairs: Sequence[tuple[Request, Sentence]]) -> list[dict[str, float]]:
        """Each term's weighted share of each sentence's loss."""
        columns = {t.name: t.losses(pairs) for t in self.terms}
        return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]

    def quick_loss(self, request: Request, sentence: Sentence) -> float:
        return sum(t.losses([(request, sentence)])[0] for t in self.terms if t.term.quick)

    def next_words(self, pairs: Sequence[tuple[Request, Gap]]) -> list[dict[str, float]]:
        return self.lead.model.next_words([self.lead.prompt(r) for r, _ in pairs], [gap for _, gap in pairs])

    def previous_words(self, gaps: Sequence[Gap]) -> list[dict[str, float]]:
        assert self.backward is not None
        return self.backward.next_words([""] * len(gaps), gaps)

    @torch.no_grad()
    def surprises(self, pairs: Sequence[tuple[Request, Sentence]]) -> list[Saliency]:
        """The saliency that needs no backward pass."""
        return self._saliency(pairs)

    @torch.enable_grad()
    def saliency(self, pairs: Sequence[tuple[Request, Sentence]]) -> list[Saliency]:
        return [found for part in self.in_passes([s for _, s in pairs]) for found in self._saliency(pairs[part])]

    def _saliency(self, pairs: Sequence[tuple[Request, Sentence]]) -> list[Saliency]:
        requests, sentences = zip(*pairs, strict=True)
        surprises = [torch.zeros(len(sentence)) for sentence in sentences]
        norms, watched = [torch.zeros(len(sentence)) for sentence in sentences], torch.is_grad_enabled()
        for weight, term in self.differentiable:
            embedded = [term.model.embed(sentence) for sentence in sentences]
            for vectors in embedded:
                vectors.values.requires_grad_(watched)
            if isinstance(term, Likelihood):
                tokens = term.token_losses(requests, embedded)
                for surprise, vectors, losses in zip(surprises, embedded, tokens, strict=True):
                    owners = torch.tensor([*vectors.encoding.owners, len(surprise) - 1])  # the end counts last
                    surprise.index_add_(0, owners, weight * losses.detach().float().cpu())
            if watched:
                total = torch.cat(tokens) if isinstance(term, Likelihood) else term.vector_losses(requests, embedded)
                for norm, pooled in zip(norms, word_gradient_norms(total.sum(), embedded), strict=True):
                    norm += weight * pooled
        return [Saliency(s.tolist(), n.tolist()) for s, n in zip(surprises, norms, strict=True)]

    def estimates(self, pairs: Sequence[tuple[Request, Slot]]) -> list[list[tuple[float, float]]]:
        parts = self.in_passes([slot.sentence for _, slot in pairs])
        return [found for part in parts for found in self._estimates(pairs[part])]

    @torch.enable_grad()
    def _estimates(self, pairs: Sequence[tuple[Request, Slot]]) -> list[list[tuple[float, float]]]:
        """For each candidate: its own surprise, and the first-order change that it makes to all the rest."""
        requests, slots = zip(*pairs, strict=True)
        totals = [torch.zeros(len(slot.words), 2) for slot in slots]
        for weight, term in self.differentiable:
            leaves = [torch.tensor([slot.weights] * 2, requires_grad=True) for slot in slots]
            embedded = [
                term.model.embed(slot.sentence, Fuzzy(slot.position, slot.words, weights=leaf[1], stakes=leaf[0]))
                for slot, leaf in zip(slots, leaves, strict=True)
            ]
            gradients = torch.autograd.grad(term.vector_losses(requests, embedded).sum(), leaves)
            for total, (own, rest) in zip(totals, gradients, strict=True):
                rest = rest - rest.mean()
                damping = (_TRUSTED_SPREAD / rest.square().mean().sqrt()).clamp(max=1)
                total += weight * torch.stack([own, rest * damping], 1)
        return [[(own, rest) for own, rest in total.tolist()] for total in totals]
