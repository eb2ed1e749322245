"""What a term of the objective is. This module loads nothing heavy, so that `g2lc.Term` doesn't."""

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
    """One part of the loss. A recipe gives it a weight, and its constructor's arguments."""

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
        """The loss of each sentence, as an answer to the request beside it. Lower is better."""


class VectorTerm(Term):
    """A term that also scores word vectors, so that its gradient can guide the edits."""

    model: "TokenModel"

    @abstractmethod
    def vector_losses(self, requests: Sequence[Request], sentences: Sequence["Vectors"]) -> "Tensor":
        """[sentences]: differentiable in `Vectors.values`, and equal to `losses` at real words."""
