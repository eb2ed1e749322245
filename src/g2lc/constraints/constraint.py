"""The base classes of hard rules, and what it is to break one. This module loads nothing heavy."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from g2lc.result import MeaningChange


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


@dataclass(frozen=True)
class Violation:
    """One way in which a text breaks a rule."""

    field: str  # of the request, or the name of a user's own rule
    message: str
    span: tuple[int, int] | None = None  # the characters at fault, unless it is the text as a whole
    amount: float = 1.0  # about how many words must change
    change: "MeaningChange | None" = None  # if the fault is a fact that is lost or added


class RequestConstraint(ABC):
    """A hard rule as the search meets it: one that the request's fields state, or a user's own, wrapped."""

    name = ""  # of a user's own rule
    words: Sequence[str] = ()
    """Words that may help a text to obey, for a beam to try."""

    @abstractmethod
    def violations(self, text: str) -> Iterable[Violation]:
        """Each way in which a finished text breaks the rule."""

    def rules_out(self, prefix: str) -> bool:
        """Whether no text that starts like this can obey."""
        return False

    def share(self, sentences: Sequence[str]) -> Sequence[dict[str, Any]]:
        """For each sentence of a source, the fields that give it its part of the rule. By default each has it all."""
        return [{}] * len(sentences)
