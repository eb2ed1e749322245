"""The base classes of an objective's terms. This module loads no PyTorch, so that `g2lc.Term` is quick to import."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import TYPE_CHECKING

from g2lc.request import Request
from g2lc.text.sentence import Sentence

if TYPE_CHECKING:
    from torch import Tensor

    from g2lc.models.tokens import TokenModel, Vectors


class Term(ABC):
    """One part of the loss that a search lowers. Subclass it to steer the search by a score of your own.

    A recipe names the class under `terms`, with its `weight` and the arguments of its constructor. A term only
    ranks texts; for a rule that must hold, subclass `Constraint`.

    Example:
        >>> class Short(g2lc.Term):
        ...     def losses(self, requests, sentences):
        ...         return [len(sentence.text) / 100 for sentence in sentences]
        >>> editor = g2lc.load(config={"terms": {"short": {"kind": Short, "weight": 3}}})
    """

    quick = False
    """Whether it costs only microseconds, so that a beam search may consult it while it writes."""

    expensive = False
    """Whether it is a critic that costs as much as a draft, so that it is asked last and about the best drafts."""

    floor = -math.inf
    """The least loss that it can give. With a floor, it is not asked about sentences that have lost already."""

    most = math.inf
    """The largest loss at which a draft passes. A term that sets one is a critic."""

    @abstractmethod
    def losses(self, requests: Sequence[Request], sentences: Sequence[Sentence]) -> Sequence[float]:
        """Score a batch of sentences, which may come from several rows.

        Args:
            requests: The request that each sentence answers, with the row's fields as attributes.
            sentences: The sentences. `text` is a sentence's text, and `bare` its words and marks.

        Returns:
            The loss of each sentence. Lower is better.
        """


class TokenTerm(Term):
    """A term that also scores word vectors, so that its gradient can guide the edits."""

    model: "TokenModel"

    @abstractmethod
    def vector_losses(self, requests: Sequence[Request], sentences: Sequence["Vectors"]) -> "Tensor":
        """Return each sentence's loss. It is differentiable in `Vectors.values`, and equals `losses` at real words."""
