"""The loss as the paper prints it, for a batch of drafts: a function of word vectors, some of which are fuzzy."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import torch
from torch import Tensor

from g2lc.models.tokens import FUZZY, Fuzzy, TokenModel, Vectors, send, with_slot
from g2lc.models.trained.language_models import LstmModel
from g2lc.objectives.objective import Objective, word_gradient_norms
from g2lc.objectives.term import TokenTerm
from g2lc.objectives.terms.likelihood import Fluency, Likelihood
from g2lc.searchers.chains.drafts import Drafts
from g2lc.searchers.chains.scoring import weighted_losses
from g2lc.searchers.chains.tensors import lengths_of, padded
from g2lc.searchers.chains.walk import Site
from g2lc.searchers.paper.equations import constrained_loss, task_loss
from g2lc.searchers.paper.keyword_distance import KeywordDistance
from g2lc.searchers.paper.likelihood import VectorLikelihood
from g2lc.searchers.paper.word_space import ShortlistVectors, WordSpace

_STAND_IN = "word"  # for a fuzzy word, to the terms that read text
_NUMBERS_IN_A_PASS = 1 << 25  # for each word: a distribution over the vocabulary, and the LSTM's activations


@dataclass(frozen=True, eq=False)
class PaperLoss:
    """Equation 11, with the task's objective in the place of its language model's loss.

    That objective holds the terms of equations 12 and 13 where the task has them. Vectors live in the table of the
    `lead` term, which is the fluency model if there is one.
    """

    objective: Objective
    keyword_weight: float
    objective_weight: float
    temperature: float

    @cached_property
    def lead(self) -> Likelihood:
        fluencies = (weighted.term for weighted in self.objective.terms if isinstance(weighted.term, Fluency))
        return next(fluencies, self.objective.proposal_term)

    @cached_property
    def lead_weight(self) -> float:
        return next(weight for weight, term in self.objective.differentiable if term is self.lead)

    @cached_property
    def others(self) -> list[tuple[float, TokenTerm]]:
        """The other terms that have a gradient, with their weights."""
        return [(weight, term) for weight, term in self.objective.differentiable if term is not self.lead]

    @cached_property
    def space(self) -> WordSpace:
        return WordSpace(self.lead.model, self.temperature)

    @cached_property
    def words_in_a_pass(self) -> int:
        """How many words one backward pass may have, since it keeps every layer's activations."""
        model = self.lead.model
        if isinstance(model, LstmModel) and not self.others:
            size, width = model.embedding_matrix.shape
            return max(model.gradient_words, model.scale * _NUMBERS_IN_A_PASS // (size + 32 * width))
        return min(term.model.gradient_words for _, term in self.objective.differentiable)

    def prompts(self, drafts: Drafts) -> list[str]:
        """Return what the lead model is shown before each draft."""
        return list(map(self.lead.prompt, drafts.requests))

    def of_edits(
        self, sites: Sequence[Site], shortlists: Sequence[Sequence[str]], only_changes: bool = False
    ) -> Iterator[tuple[slice, "EditLoss"]]:
        """Yield the loss of these edits in parts that fit in memory. An edit with no shortlist is a deletion."""
        drafts = Drafts.of(sites, [_STAND_IN if words else "" for words in shortlists])
        for rows, part in drafts.parts(self.words_in_a_pass):
            yield rows, EditLoss(self, part, shortlists[rows], only_changes)

    @torch.enable_grad()
    def gradient_norms(self, drafts: Drafts) -> Tensor:
        """Return the norm of the gradient at each word, as [drafts, words] on the host, with 0 after each end.

        Each model's norms have a mean of 1 in a sentence, so that models with different tables can be added.
        Equation 2 adds nothing, since a walk's sentence holds its keywords.
        """
        norms = self._lead_gradient_norms(drafts)
        for _, term in self.others:
            read = term.model.embed_all(drafts.sentences)
            for vectors in read:
                vectors.values.requires_grad_()
            own = word_gradient_norms(term.vector_losses(drafts.requests, read).sum(), drafts.sentences, read)
            norms += padded(own.cpu(), lengths_of(drafts.sentences), 0.0)
        return norms

    def _lead_gradient_norms(self, drafts: Drafts) -> Tensor:
        prompts = self.prompts(drafts)
        tokens = drafts.tokens(self.lead.model, prompts)
        likelihood = VectorLikelihood(self.space, prompts, tokens, drafts.groups, all_free=True)
        vectors = likelihood.real_vectors.detach().requires_grad_()
        (gradient,) = torch.autograd.grad(likelihood(vectors).sum(), vectors)

        branches = likelihood.branches
        rows = branches.sequences[branches.trunk_size :]
        positions = tokens.words[rows, branches.times[branches.trunk_size :]]
        word_counts = tokens.words.gather(1, tokens.lengths[:, None] - 1) + 1
        squares = torch.zeros(len(drafts), int(word_counts.max()))
        norms = squares.index_put_((rows, positions), gradient.square().sum(1).float().cpu(), accumulate=True).sqrt()
        return norms / (norms.sum(1, keepdim=True) / word_counts).clamp(min=1e-12)


class EditLoss:
    """Equation 11 for some edited drafts, as a function of the vectors of their fuzzy words.

    With `only_changes`, what those vectors cannot change may be left out.
    """

    def __init__(
        self, loss: PaperLoss, drafts: Drafts, shortlists: Sequence[Sequence[str]], only_changes: bool
    ) -> None:
        self._loss = loss
        self._drafts = drafts
        self._fuzzy_rows = [row for row, words in enumerate(shortlists) if words]
        self._shortlists = None
        if self._fuzzy_rows:
            sites = [drafts.sites[row] for row in self._fuzzy_rows]
            self._shortlists = ShortlistVectors(loss.space, sites, [words for words in shortlists if words])

        model = loss.lead.model
        prompts = loss.prompts(drafts)
        tokens = drafts.tokens(model, prompts, fuzzy=True)
        self._likelihood = VectorLikelihood(loss.space, prompts, tokens, drafts.groups, only_changes=only_changes)
        self._divisors = send(tokens.lengths, model.device) if loss.lead.mean else 1
        self._quick = torch.zeros(len(drafts), device=model.device)
        for weighted in loss.objective.terms:
            if weighted.term.quick and not only_changes and not isinstance(weighted.term, TokenTerm):
                self._quick += send(weighted_losses(weighted, drafts).float(), model.device)
        self._lost_keywords = self._keyword_distances()

    def first_vectors(self) -> Tensor:
        """Return the vector at which each fuzzy word starts."""
        return self._shortlists.means() if self._shortlists else self._likelihood.real_vectors[:0]

    def nearest_words(self, vectors: Tensor) -> list[int]:
        """Return where the word nearest to each fuzzy word stands in its shortlist."""
        return self._shortlists.nearest(vectors) if self._shortlists else []

    def __call__(self, vectors: Tensor) -> Tensor:
        """Return the loss of each draft, given a vector for each fuzzy word."""
        loss = self._loss
        terms = [(loss.lead_weight, self._likelihood.with_fuzzy_words(vectors) / self._divisors), (1.0, self._quick)]
        if loss.others:
            fuzzy_words = self._fuzzy_words(vectors)
            for weight, term in loss.others:
                terms.append((weight, term.vector_losses(self._drafts.requests, self._embed(term.model, fuzzy_words))))
        keywords = self._keyword_losses(vectors)
        return constrained_loss(keywords, task_loss(terms), loss.keyword_weight, loss.objective_weight)

    def _fuzzy_words(self, vectors: Tensor) -> dict[int, Fuzzy]:
        """Return each fuzzy word, by its draft, as weights over its shortlist."""
        if not self._shortlists:
            return {}
        rows = zip(self._fuzzy_rows, self._shortlists.words, self._shortlists.weights(vectors), strict=True)
        return {row: Fuzzy(self._drafts.sites[row].start, words, weights, weights) for row, words, weights in rows}

    def _embed(self, model: TokenModel, fuzzy_words: dict[int, Fuzzy]) -> list[Vectors]:
        """Return the drafts as another model's vectors."""
        sentences = self._drafts.sentences
        plain = [sentence for row, sentence in enumerate(sentences) if row not in fuzzy_words]
        real = iter(model.embed_all(plain) if plain else ())
        fuzzy = [sentences[row] for row in fuzzy_words]
        mixed = iter(model.embed_all(fuzzy, list(fuzzy_words.values())) if fuzzy else ())
        return [next(mixed if row in fuzzy_words else real) for row in range(len(sentences))]

    def _keyword_distances(self) -> dict[int, KeywordDistance]:
        """Return equation 2 for each fuzzy word that has taken a keyword's place. For any other draft it is 0."""
        found = {}
        for index, row in enumerate(self._fuzzy_rows):
            state, start, stop = self._drafts.sites[row]
            keywords = state.walk.problem.rules.matcher.keywords
            is_at_keyword = state.walk.screen.keywords_at(state.draft, start, stop)
            if is_at_keyword and None in keywords.find(self._drafts.sentence(row).text):
                if KeywordDistance not in state.walk.constants:
                    state.walk.constants[KeywordDistance] = KeywordDistance(self._loss.lead.model, keywords.items)
                found[index] = state.walk.constants[KeywordDistance]
        return found

    def _keyword_losses(self, vectors: Tensor) -> Tensor:
        model = self._loss.lead.model
        losses = vectors.new_zeros(len(self._drafts))
        for index, distance in self._lost_keywords.items():
            row = self._fuzzy_rows[index]
            sentence = self._drafts.sentence(row)
            encoding = with_slot(model.encode(sentence), self._drafts.sites[row].start)
            values = model.embedding(model.tensor(encoding.ids).clamp(min=0))
            values[encoding.ids.index(FUZZY)] = vectors[index]
            losses[row] = distance(sentence, Vectors(encoding, values))
        return losses
