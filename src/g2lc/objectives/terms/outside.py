"""A user's own `g2lc.VectorTerm` as the objective meets it: with a model that reads words, and checked for mistakes."""

import reprlib
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn

from g2lc.errors import ConfigError, G2LCError, ModelError
from g2lc.models.hardware import is_out_of_memory
from g2lc.models.tokens import Fuzzy, TokenModel, Vectors, WordTokens, with_slot
from g2lc.objectives import vector_term
from g2lc.objectives.term import TokenTerm
from g2lc.request import Request
from g2lc.support.plugins import described
from g2lc.support.validation import checked_arguments
from g2lc.text.sentence import Sentence


class NoWordVectorsError(ConfigError):
    """A user's term reads the writing model's word vectors, and the objective has no such model."""


class OutsideTerm(TokenTerm):
    """The user's term, which is `own`."""

    def __init__(
        self, name: str, kind: type[vector_term.VectorTerm], values: Mapping[str, Any], writer: TokenModel | None
    ) -> None:
        """Construct the user's class from a recipe's `values`. `writer` gives the vectors, unless it has its own."""
        if writer is None and kind.word_vectors is vector_term.VectorTerm.word_vectors:
            raise NoWordVectorsError(
                f"terms.{name} reads the word vectors of a local writing model, and there is none; "
                "name one with --lm, or override `word_vectors`"
            )
        self._name = name
        arguments = checked_arguments(kind, values, f"terms.{name}", ())
        self.own = kind.__new__(kind)  # so that its constructor can ask for word vectors
        vars(self.own)["_writers_vectors"] = partial(_vectors_on_the_cpu, writer) if writer else None
        with self._users_code():
            kind.__init__(self.own, **arguments)
        self.quick = self.own.quick
        self.floor = self.own.floor
        self.most = self.own.most
        self.expensive = self.own.expensive
        self.model = _WordReader(name, self._word_vectors, writer)
        self._own_device = torch.device("cpu")  # where its word vectors lie

    @torch.no_grad()
    def losses(self, requests: Sequence[Request], sentences: Sequence[Sentence]) -> Sequence[float]:
        if type(self.own).losses is not vector_term.VectorTerm.losses:
            with self._users_code():
                return [float(loss) for loss in self.own.losses(requests, sentences)]
        vectors = self._word_vectors([word for sentence in sentences for word in sentence.bare])
        return self._own_losses(requests, vectors.split([len(sentence) for sentence in sentences])).tolist()

    def vector_losses(self, requests: Sequence[Request], sentences: Sequence[Vectors]) -> Tensor:
        """Return the user's losses, with their gradient.

        That is taken here, so that a fault in it is laid to this term. The caller gets its first-order expansion.
        """
        values = [vectors.values for vectors in sentences]
        needs_gradient = torch.is_grad_enabled() and any(one.requires_grad for one in values)
        inputs = [one.detach().to(self._own_device).requires_grad_(needs_gradient) for one in values]
        own_losses = self._own_losses(requests, inputs)
        losses = own_losses.detach().to(values[0])
        if not needs_gradient:
            return losses
        pairs = zip(self._gradients(own_losses, inputs), values, strict=True)
        return losses + torch.stack([(gradient.to(one) * (one - one.detach())).sum() for gradient, one in pairs])

    def _word_vectors(self, words: Sequence[str]) -> Tensor:
        with self._users_code():
            vectors = self.own.word_vectors(words)
        is_a_table = isinstance(vectors, Tensor) and vectors.is_floating_point() and vectors.dim() == 2
        if not is_a_table or len(vectors) != len(words):
            raise self._fault(f"gave {_shown(vectors)} for {len(words)} words; `word_vectors` must give [words, width]")
        self._own_device = vectors.device
        return vectors.detach()

    def _own_losses(self, requests: Sequence[Request], sentences: Sequence[Tensor]) -> Tensor:
        """Return the user's `vector_losses` as one tensor. Raises `ModelError` unless it has a number for each."""
        with self._users_code():
            losses = self.own.vector_losses(requests, sentences)
        if isinstance(losses, list | tuple) and losses and all(map(_is_scalar, losses)):
            losses = torch.stack(list(losses))
        if not isinstance(losses, Tensor) or losses.shape != (len(sentences),):
            raise self._fault(
                f"gave {_shown(losses)} for {len(sentences)} sentences; "
                "`vector_losses` must give a tensor [sentences], or a list of scalar tensors"
            )
        if not losses.isfinite().all():
            raise self._fault(f"gave the loss {losses[~losses.isfinite()][0].item()}")
        return losses

    def _gradients(self, losses: Tensor, inputs: Sequence[Tensor]) -> Sequence[Tensor]:
        """Return the gradient at each sentence's vectors. Raises `ModelError` if one is missing or not finite."""
        gradients: Sequence[Tensor] = ()
        if losses.requires_grad:
            with self._users_code():
                gradients = torch.autograd.grad(losses.sum(), inputs, allow_unused=True)
        if not gradients or any(gradient is None for gradient in gradients):
            raise self._fault(
                "has no gradient: compute each loss from its sentence's vectors in PyTorch, "
                "with no `detach`, `item`, `no_grad` or NumPy on the way"
            )
        if not torch.cat(list(gradients)).isfinite().all():
            raise self._fault("has a gradient that is not finite, as that of a square root is at 0")
        return gradients

    @contextmanager
    def _users_code(self) -> Iterator[None]:
        """Turn any error of the block into one that names the term. A lack of memory is left to the scheduler."""
        try:
            yield
        except G2LCError:
            raise
        except Exception as error:  # a user's code may raise anything
            if isinstance(error, RuntimeError) and is_out_of_memory(error):
                raise
            raise self._fault(f"failed: {described(error)}") from error

    def _fault(self, what: str) -> ModelError:
        return ModelError(f"the term {self._name!r} {what}")


class _WordReader(TokenModel):
    """A model whose tokens are whole words, with the vectors that a function gives them. It needs no ids."""

    _chunk = _gradient_words = sys.maxsize

    def __init__(self, name: str, look_up: Callable[[Sequence[str]], Tensor], writer: TokenModel | None) -> None:
        super().__init__(name, nn.Identity())
        self._look_up = look_up
        self._writer = writer

    @property
    def device(self) -> torch.device:
        return self._writer.device if self._writer else torch.device("cpu")

    def _tokenize_word(self, word: str, initial: bool) -> WordTokens:
        return (0,), 0.0

    def word_vectors(self, position: int, words: Sequence[str]) -> Tensor:
        return self._look_up(words).to(self.device)

    def embed_all(self, sentences: Sequence[Sentence], fuzzies: Sequence[Fuzzy] | None = None) -> list[Vectors]:
        table = self.word_vectors(1, [word for sentence in sentences for word in sentence.bare])
        parts = table.split([len(sentence) for sentence in sentences])
        read = [Vectors(self.encode(sentence), part) for sentence, part in zip(sentences, parts, strict=True)]
        if not fuzzies:
            return read
        return [self._with_fuzzy_word(vectors, fuzzy) for vectors, fuzzy in zip(read, fuzzies, strict=True)]

    def _with_fuzzy_word(self, real: Vectors, fuzzy: Fuzzy) -> Vectors:
        mixed = fuzzy.weights.to(real.values) @ self.word_vectors(fuzzy.position, fuzzy.words)
        values = torch.cat([real.values[: fuzzy.position], mixed[None], real.values[fuzzy.position + 1 :]])
        return Vectors(with_slot(real.encoding, fuzzy.position), values, fuzzy)


def _vectors_on_the_cpu(writer: TokenModel, words: Sequence[str]) -> Tensor:
    """Return a model's vectors of words inside a sentence. On the CPU, they stay valid when the model is moved."""
    if isinstance(words, str) or not words or not all(isinstance(word, str) and word.strip() for word in words):
        raise ValueError(f"word_vectors takes a list of words, not {reprlib.repr(words)}")
    return writer.word_vectors(1, words).float().cpu()


def _is_scalar(value: object) -> bool:
    return isinstance(value, Tensor) and value.dim() == 0


def _shown(value: object) -> str:
    """Describe what a term gave, for a message."""
    if isinstance(value, Tensor):
        return f"a tensor of the shape {list(value.shape)}"
    if isinstance(value, list | tuple) and value:
        return f"a list that starts with {_shown(value[0])}"
    return f"a value of the type {type(value).__name__}"
