"""The base class of hard rules. This module loads nothing heavy."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import Any


class Constraint(ABC):
    """A hard rule on one request's text. It judges finished texts, and may prune a beam's unfinished ones."""

    columns: Sequence[str] = ()
    """The columns of a row that it reads. Each that a row has is given to the constructor, by its name."""

    @abstractmethod
    def violations(self, text: str) -> Iterable[str]:
        """A message for each way in which a finished text breaks the rule. None, if it obeys."""

    def rules_out(self, prefix: str) -> bool:
        """Whether no text that starts like this can obey. The prefix may end in the middle of a word."""
        return False


class RequestConstraint(Constraint):
    """A constraint that is stated by fields of the request."""

    def share(self, sentences: Sequence[str]) -> Sequence[dict[str, Any]]:
        """For each sentence of a source, the fields that give it its part of the rule. By default each has it all."""
        return [{}] * len(sentences)
