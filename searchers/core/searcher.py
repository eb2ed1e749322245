"""What a search method is."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from g2lc.objectives.objective import Objective
from g2lc.searchers.core.problem import Problem
from g2lc.text.sentence import Sentence


class Searcher(ABC):
    """A search method. It is written for one row, and knows no particular model."""

    @abstractmethod
    async def search(self, problem: Problem) -> Sentence:
        """The best draft that was found. It obeys the problem's rules, or is its `start`."""

    def check(self, objective: Objective) -> None:  # noqa: B027
        """Raise `ConfigError` if the objective lacks a model that the method needs."""

    async def look_further(self, problem: Problem, found: Sequence[Sentence], attempt: int) -> None:  # noqa: B027
        """Score more drafts, unlike those that were `found`, since too few of them pass."""
