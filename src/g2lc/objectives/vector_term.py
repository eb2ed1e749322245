"""The base class of a user's own differentiable term. This module loads no PyTorch."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from g2lc.errors import ConfigError
from g2lc.objectives.term import Term
from g2lc.request import Request
from g2lc.text.sentence import Sentence

if TYPE_CHECKING:
    from torch import Tensor


class VectorTerm(Term):
    """A term that is a differentiable function of word vectors. Its gradient says where to edit, and what to try.

    Write `vector_losses`, and `losses` follows. A recipe names the class as it does a `Term`.

    Example:
        >>> class Unlike(g2lc.VectorTerm):
        ...     def __init__(self, word: str):
        ...         self.vector = self.word_vectors([word])
        ...
        ...     def vector_losses(self, requests, sentences):
        ...         return [torch.cosine_similarity(vectors, self.vector).max() for vectors in sentences]
        >>> editor = g2lc.load(lm="runs/lm", config={"terms": {"calm": {"kind": Unlike, "word": "war"}}})
    """

    _writers_vectors: "Callable[[Sequence[str]], Tensor] | None" = None  # set before the constructor runs

    @abstractmethod
    def vector_losses(self, requests: Sequence[Request], sentences: Sequence["Tensor"]) -> "Tensor | Sequence[Tensor]":
        """Score a batch of sentences, which may come from several rows.

        Args:
            requests: The request that each sentence answers, with the row's fields as attributes.
            sentences: For each, the `word_vectors` of its words and marks, as [words, width]. Where a word is still
                to be chosen, its vector is a weighted mean of the candidates'.

        Returns:
            The loss of each sentence, as a tensor [sentences] or a list of scalar tensors. Lower is better.
        """

    def word_vectors(self, words: Sequence[str]) -> "Tensor":
        """Return a vector for each word, as [words, width]. Override it to use a table of your own.

        By default they are the writing model's input vectors, in 32 bits on the CPU. A word of several tokens has
        their mean.
        """
        if self._writers_vectors is None:
            raise ConfigError("there is no writing model to take word vectors from; override `word_vectors`")
        return self._writers_vectors(words)

    def losses(self, requests: Sequence[Request], sentences: Sequence[Sentence]) -> Sequence[float]:
        """Return `vector_losses` at the sentences' own words. Override it if that only approximates your loss."""
        vectors = [self.word_vectors(sentence.bare) for sentence in sentences]
        return [float(loss) for loss in self.vector_losses(requests, vectors)]
