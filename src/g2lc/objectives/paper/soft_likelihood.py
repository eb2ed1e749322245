"""Equations 4 to 6 of G2LC: a likelihood in which each vector stands for all the words near it.

Every position needs two sums over the whole vocabulary, so nothing is summed twice: a real word's neighbours
are remembered, and so are the losses of the words before a fuzzy one.
"""

from collections.abc import Sequence
from functools import cached_property

import torch
from torch import Tensor

from g2lc.models.batch_cache import BatchLRU
from g2lc.models.language_model import LanguageModel
from g2lc.models.tokens import FUZZY, Vectors

_ROWS = 96  # whose sums are worked on at once, so that they stay in the processor's cache
_NUMBERS_KEPT = 1 << 25
_LOSSES_KEPT = 1 << 16


def distances(vectors: Tensor, table: Tensor, squares: Tensor | None = None) -> Tensor:
    """Euclidean distances [n, m], with gradient 0 and not NaN where a word sits on its own vector.

    `squares` are the table's squared norms, if they are known.
    """
    norms, table_squares = (
        vectors.square().sum(-1, keepdim=True),
        table.square().sum(-1) if squares is None else squares,
    )
    with torch.autocast(vectors.device.type, enabled=False):  # a small difference of large numbers
        squares = torch.addmm(table_squares, -2 * vectors, table.T) + norms
    apart = squares > 64 * torch.finfo(squares.dtype).eps * norms.detach()
    return torch.where(apart, squares, 1.0).sqrt() * apart


def word_log_likelihoods(vectors: Tensor, table: Tensor, temperature: float) -> Tensor:
    """Equation 6: log p(y | w) for each vector y and each w of the table."""
    return (-distances(vectors, table) / temperature).log_softmax(-1)


class SoftLikelihood:
    """The negative log-likelihood of a sentence of vectors."""

    def __init__(self, model: LanguageModel, temperature: float) -> None:
        self.model, self.temperature = model, temperature
        self._neighbours = BatchLRU(self._near_tokens, _NUMBERS_KEPT // len(model.embedding_matrix))
        self._known: dict[tuple[str, tuple[int, ...]], float] = {}  # the loss of the last of these tokens

    @cached_property
    def _squares(self) -> Tensor:
        return self.model.embedding_matrix.square().sum(-1)

    def _near(self, vectors: Tensor) -> tuple[Tensor, Tensor]:
        """The distances, and equation 6."""
        apart = distances(vectors.detach(), self.model.embedding_matrix, self._squares)
        return apart, (apart / -self.temperature).log_softmax(-1)

    def _near_tokens(self, tokens: list[int]) -> list[Tensor]:
        return [row.clone() for row in self._near(self.model.embedding(self.model.tensor(tokens)))[1]]

    def __call__(self, prompts: Sequence[str], sentences: Sequence[Vectors]) -> Tensor:
        """[sentences]. Only a fuzzy word may be off its vector, or any word of a sentence that has none."""
        model, features = self.model, self.model.read_vectors(prompts, sentences)
        values = torch.cat([vectors.values for vectors in sentences])
        if len(self._known) > _LOSSES_KEPT:
            self._known.clear()
        totals, ends, node = [vectors.encoding.oov_penalty for vectors in sentences], [], 0
        free, real = list[tuple[int, int]](), list[tuple[int, int]]()  # each a node and its sentence
        tokens, keys = list[int](), dict[int, tuple[str, tuple[int, ...]]]()  # of the real ones
        for index, (prompt, vectors) in enumerate(zip(prompts, sentences, strict=True)):
            ids, settled = vectors.encoding.ids, True
            all_free = vectors.values.requires_grad and vectors.fuzzy is None
            for place, token in enumerate(ids):
                key, settled = (prompt, ids[: place + 1]), settled and token != FUZZY and not all_free
                if settled and key in self._known:
                    totals[index] += self._known[key]
                elif all_free or token == FUZZY:
                    free.append((node + place, index))
                else:
                    keys |= {len(real): key} if settled else {}
                    real.append((node + place, index))
                    tokens.append(token)
            ends.append((node := node + len(ids) + 1) - 1)
        losses = values.new_tensor(totals)
        if model.end is not None:
            losses = losses + model.target_nll(features, model.tensor(ends), model.tensor([model.end] * len(ends)))
        if free:
            nodes, owners = model.tensor(free).T
            losses = losses.index_add(0, owners, self._losses(features[nodes], values[nodes - owners]))
        if real:
            nodes, owners = model.tensor(real).T
            losses = losses.index_add(0, owners, found := self._losses(features[nodes], tokens))
            self._known.update(zip(keys.values(), found[list(keys)].tolist(), strict=True))
        return losses

    def _losses(self, features: Tensor, words: Tensor | Sequence[int]) -> Tensor:
        """Each part's gradient is taken at once, and comes back as a linear term whose value is 0."""
        parts = [self._part(features[at : at + _ROWS], words[at : at + _ROWS]) for at in range(0, len(words), _ROWS)]
        losses, by_features, by_words = zip(*parts, strict=True)
        total = torch.cat(losses)
        for inputs, gradients in ((features, by_features), (words, by_words)):
            if isinstance(inputs, Tensor) and inputs.requires_grad:
                total = total + ((inputs - inputs.detach()) * torch.cat(gradients)).sum(1)
        return total

    def _part(self, features: Tensor, words: Tensor | Sequence[int]) -> tuple[Tensor, Tensor, Tensor]:
        """The losses, and their gradients at the features and at the vectors, where those are wanted."""
        features = features.detach().requires_grad_(features.requires_grad)
        log_probs = self.model.log_probs(features)
        apart, near = self._near(words) if isinstance(words, Tensor) else (None, torch.stack(self._neighbours(words)))
        joint = near + log_probs.detach()
        top = joint.amax(1, keepdim=True)
        mass = joint.sub_(top).clamp_(min=-60).exp_().sum(1, keepdim=True)
        losses, posterior = -(top + mass.log())[:, 0], joint.div_(mass)
        by_features = by_words = losses.new_empty(0)
        if features.requires_grad:
            by_features = -torch.autograd.grad(log_probs, features, posterior.to(log_probs.dtype))[0]
        if apart is not None and isinstance(words, Tensor) and words.requires_grad:
            pulls = ((posterior - near.exp()) / apart).nan_to_num_(0, 0, 0)
            by_words = (
                pulls.sum(1, keepdim=True) * words.detach() - pulls @ self.model.embedding_matrix
            ) / self.temperature
        return losses, by_features, by_words
