"""A weighted sum of terms: its exact value, and what its gradient says about a sentence.

Every method takes a batch of (request, ...) pairs, which may come from different rows.
"""

import copy
import math
from collections.abc import Iterable, Iterator, Sequence, Sized
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, islice
from typing import Any, TypeVar

import torch
from torch import Tensor

from g2lc.errors import ConfigError, ModelError, RequestError
from g2lc.models.language_model import Gap, LanguageModel
from g2lc.models.tokens import Fuzzy, Vectors
from g2lc.objectives.prompted_writer import PromptedWriter
from g2lc.objectives.term import Term, TokenTerm
from g2lc.objectives.terms.likelihood import Generator, Likelihood
from g2lc.objectives.terms.toward import RequestedLabel, Toward
from g2lc.request import Request
from g2lc.text.sentence import Sentence

T = TypeVar("T", bound=Term)
NO_WRITER = "the objective needs a model that can write: name one with --lm or --generator"
_TRUSTED_SPREAD = 2.0  # nats: a first-order estimate that spreads candidates wider is scaled down to this


@dataclass(frozen=True)
class Weighted:
    """A term with its name and weight."""

    name: str
    weight: float
    term: Term
    for_questions: float | None = None  # its weight where the source is a question
    steers: bool = False  # whether the search goes on for its sake after a draft has passed

    def weight_for(self, request: Request) -> float:
        return self.for_questions if self.for_questions is not None and request.is_question else self.weight

    def losses(self, pairs: Sequence[tuple[Request, Sentence]]) -> list[float]:
        requests, sentences = zip(*pairs, strict=True)
        losses = list(map(float, self.term.losses(requests, sentences)))
        if len(losses) != len(sentences):
            raise ModelError(f"the term {self.name!r} gave {len(losses)} losses for {len(sentences)} sentences")
        for loss, sentence in zip(losses, sentences, strict=True):
            if loss - loss != 0:
                raise ModelError(f"the term {self.name!r} gave the loss {loss} for {sentence.text!r}")
        return [self.weight_for(request) * loss for request, loss in zip(requests, losses, strict=True)]


@dataclass(frozen=True)
class Writer:
    """A term whose model can write drafts: the proposal term, or any generator, even of weight 0."""

    weight: float
    term: Likelihood


@dataclass(frozen=True)
class Saliency:
    """For each word: its surprisal under the language models, and the norm of the loss's gradient."""

    surprisal: list[float]
    gradient: list[float]


@dataclass(frozen=True)
class Slot:
    """Candidates for the word at `position`, with the weights of the fuzzy word that stands in for them."""

    sentence: Sentence
    position: int
    words: Sequence[str]
    weights: Sequence[float]


def _by_word(values: Tensor, sentences: Sequence[Sentence], owners: Iterable[Sequence[int]]) -> Tensor:
    """Sums [tokens] to [words], those of all sentences in a row."""
    firsts = [0, *accumulate(map(len, sentences))]
    places = [first + owner for first, own in zip(firsts, owners, strict=False) for owner in own]
    values = values.detach().float()
    return values.new_zeros(firsts[-1]).index_add_(0, torch.tensor(places, device=values.device), values)


def _group_means(values: Tensor, sizes: Sequence[int]) -> Tensor:
    """For each value, the mean of its run."""
    groups = torch.tensor([group for group, size in enumerate(sizes) for _ in range(size)], device=values.device)
    return (values.new_zeros(len(sizes)).index_add_(0, groups, values) / values.new_tensor(sizes))[groups]


def by_sentence(values: Tensor, sentences: Sequence[Sized]) -> list[list[Any]]:
    """Values for the words of all sentences, as a list for each."""
    flat = iter(values.tolist())
    return [list(islice(flat, len(sentence))) for sentence in sentences]


def word_gradient_norms(loss: Tensor, sentences: Sequence[Sentence], read: Sequence[Vectors]) -> Tensor:
    """The gradient's norm over each word's tokens, at a mean of 1 in each sentence so that models can be added."""
    squares = torch.cat(torch.autograd.grad(loss, [vectors.values for vectors in read])).square().sum(1)
    norms = _by_word(squares, sentences, (vectors.encoding.word_ids for vectors in read)).sqrt()
    return norms / _group_means(norms, list(map(len, sentences))).clamp(min=1e-12)


class Objective:
    """The loss of a search, and the model that writes.

    That is the model of the first likelihood, which is the `proposal_term`, or else a `chat_writer` that gives only
    text. With neither, an objective can still check texts.
    """

    def __init__(
        self,
        terms: Sequence[Weighted],
        backward: LanguageModel | None = None,
        chat_writer: PromptedWriter | None = None,
    ) -> None:
        self.terms = tuple(t for t in terms if t.weight)
        self.backward = backward
        self.chat_writer = chat_writer
        self.differentiable = [(t.weight, t.term) for t in self.terms if isinstance(t.term, TokenTerm)]
        self._likelihood = self.find(Likelihood)
        self._toward_terms = [t for t in terms if isinstance(t.term, Toward)]
        self._writing = [t for t in terms if t.term is self._likelihood or isinstance(t.term, Generator)]

    @property
    def proposal_term(self) -> Likelihood:
        """The term whose model proposes words. Raises `ConfigError` if no model gives logits."""
        if self._likelihood is None and self.chat_writer:
            raise ConfigError(
                f"the method needs logits or gradients, and {self.chat_writer.model.name} gives only text"
            )
        if self._likelihood is None:
            raise ConfigError(NO_WRITER)
        return self._likelihood

    @property
    def can_write(self) -> bool:
        """Whether there is a model that writes."""
        return bool(self._likelihood or self.chat_writer)

    @cached_property
    def critics(self) -> dict[Weighted, float]:
        """The terms that a result must pass, each with the largest unweighted loss that does."""
        return {t: t.term.most for t in self.terms if t.term.most < math.inf}

    @cached_property
    def guides(self) -> list[TokenTerm]:
        """The terms whose gradient says where to edit. Beside a critic's, a likelihood's only blurs the fault."""
        has_a_critic = any(term.most < math.inf for _, term in self.differentiable)
        return [term for _, term in self.differentiable if not (has_a_critic and isinstance(term, Likelihood))]

    @cached_property
    def is_checked(self) -> bool:
        """Whether a result is held to its task's exact checks. A language model alone could seldom meet them."""
        return bool(self.critics or self.chat_writer) or self.proposal_term.model.chats

    def find(self, kind: type[T]) -> T | None:
        """Return the first term of a class, or None."""
        return next((part.term for part in self.terms if isinstance(part.term, kind)), None)

    @cached_property
    def stages(self) -> list[Weighted]:
        """The terms in the order of asking: the quick ones, the others, the cheap critics, and the expensive ones."""
        return sorted(self.terms, key=lambda t: (t in self.critics, t.term.expensive, not t.term.quick))

    @cached_property
    def shares_prefixes(self) -> bool:
        """Whether drafts that begin alike cost least in one call."""
        return all(t.term.quick or isinstance(t.term, Likelihood) for t in self.terms)

    @cached_property
    def _toward(self) -> tuple[float, Toward]:
        for part in self._toward_terms:
            if isinstance(part.term, Toward):
                return part.weight, part.term
        raise RequestError("toward needs a term of that kind in the recipe for a label", "toward")

    @property
    def label(self) -> RequestedLabel:
        """The term that gives a request's label."""
        return self._toward[1].label

    @cached_property
    def toward_label(self) -> "Objective":
        """This objective for a request with `toward`, where the label's gradient guides the edits."""
        turned = copy.copy(self)
        turned.differentiable = [*self.differentiable, (self._toward[0], self.label)]
        turned.guides = [self.label]
        return turned

    def writers(self, request: Request) -> list[Writer]:
        """The weightiest first. A writer's loss stands in for all the likelihoods', beside the quick terms."""
        weight = sum(t.weight_for(request) for t in self.terms if isinstance(t.term, Likelihood))
        ranked = sorted(self._writing, key=lambda t: -t.weight_for(request))
        return [Writer(weight, t.term) for t in ranked if isinstance(t.term, Likelihood)]

    def in_passes(self, sentences: Sequence[Sentence]) -> Iterator[slice]:
        """Cut a batch so that a backward pass over each part fits in memory."""
        most = min((term.model.gradient_words for _, term in self.differentiable), default=0)
        start, words = 0, 0
        for index, sentence in enumerate(sentences):
            if words and words + len(sentence) > most:
                yield slice(start, index)
                start, words = index, 0
            words += len(sentence)
        yield slice(start, len(sentences))

    def quick_loss(self, request: Request, sentence: Sentence) -> float:
        return sum(t.losses([(request, sentence)])[0] for t in self.terms if t.term.quick)

    def next_words(self, pairs: Sequence[tuple[Request, Gap]]) -> list[dict[str, float]]:
        return self.proposal_term.model.next_words(
            [self.proposal_term.prompt(r) for r, _ in pairs], [gap for _, gap in pairs]
        )

    @torch.no_grad()
    def surprisals(self, pairs: Sequence[tuple[Request, Sentence]]) -> list[Saliency]:
        """The saliency that needs no backward pass."""
        return self._saliency(pairs)

    @torch.enable_grad()
    def saliency(self, pairs: Sequence[tuple[Request, Sentence]]) -> list[Saliency]:
        return [found for part in self.in_passes([s for _, s in pairs]) for found in self._saliency(pairs[part])]

    def _saliency(self, pairs: Sequence[tuple[Request, Sentence]]) -> list[Saliency]:
        requests, sentences = zip(*pairs, strict=True)
        surprisals, norms = torch.zeros(2, sum(map(len, sentences)), device=self.proposal_term.model.device)
        for weight, term in self.differentiable:
            guides, read = torch.is_grad_enabled() and term in self.guides, term.model.embed_all(sentences)
            for vectors in read:
                vectors.values.requires_grad_(guides)
            if isinstance(term, Likelihood):
                losses = torch.cat(term.token_losses(requests, read))
                # The end is the last word's.
                owners = ((*v.encoding.word_ids, len(s) - 1) for v, s in zip(read, sentences, strict=True))
                surprisals.add_(_by_word(losses, sentences, owners), alpha=weight)
            elif guides:
                losses = term.vector_losses(requests, read)
            if guides:
                norms.add_(word_gradient_norms(losses.sum(), sentences, read), alpha=1 if self.critics else weight)
        return list(map(Saliency, by_sentence(surprisals, sentences), by_sentence(norms, sentences)))

    def estimates(self, pairs: Sequence[tuple[Request, Slot]]) -> list[list[tuple[float, float]]]:
        parts = self.in_passes([slot.sentence for _, slot in pairs])
        return [found for part in parts for found in self._estimates(pairs[part])]

    @torch.enable_grad()
    def _estimates(self, pairs: Sequence[tuple[Request, Slot]]) -> list[list[tuple[float, float]]]:
        """For each candidate: its own surprisal, and the first-order change that it makes to all the rest."""
        requests, slots = zip(*pairs, strict=True)
        sizes, flat = [len(slot.words) for slot in slots], [weight for slot in slots for weight in slot.weights]
        leaves = torch.tensor([flat] * 2, device=self.proposal_term.model.device, requires_grad=True)
        totals = torch.zeros_like(leaves)
        for weight, term in self.differentiable:
            target_weights, weights = (leaf.split(sizes) for leaf in leaves)
            fuzzies = [Fuzzy(s.position, s.words, w, t) for s, w, t in zip(slots, weights, target_weights, strict=True)]
            read = term.model.embed_all([slot.sentence for slot in slots], fuzzies)
            own, rest = torch.autograd.grad(term.vector_losses(requests, read).sum(), leaves)[0]
            rest = rest - _group_means(rest, sizes)
            damping = (_TRUSTED_SPREAD / _group_means(rest.square(), sizes).sqrt()).clamp(max=1)
            totals += weight * torch.stack([own, rest * damping])
        return [list(map(tuple, found)) for found in by_sentence(totals.T, [slot.words for slot in slots])]
