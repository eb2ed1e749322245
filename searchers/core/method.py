"""What a search method is to the engine. A user's own subclasses `interface.Searcher`, which `outside.py` adapts."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from g2lc.objectives.objective import Objective
from g2lc.searchers.core.problem import Problem
from g2lc.text.sentence import Sentence


class Method(ABC):
    """A search method. `search` is called for each row, and the rows of a batch share their calls on the models."""

    @abstractmethod
    async def search(self, problem: Problem) -> Sentence:
        """The best draft that was found. It obeys the problem's rules, or is its `start`."""

    def for_objective(self, objective: Objective) -> "Method":
        """Return the searcher to run once the models are known. That is this one, unless it stands for several."""
        return self

    def least_batch(self, objective: Objective) -> int:
        """Return how many rows the method needs at once to run at its speed, where the user does not say."""
        return 1

    def check(self, objective: Objective) -> None:  # noqa: B027
        """Raise `ConfigError` if the objective lacks a model that the method needs."""

    async def look_further(self, problem: Problem, found: Sequence[Sentence], attempt: int) -> None:  # noqa: B027
        """Score more drafts, unlike those that were `found`, since too few of them pass."""
