"""The base class of a user's own search method. This module loads no PyTorch."""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from g2lc.searchers.view import Draft, ProblemView


class Searcher(ABC):
    """A search method. Subclass it, and name the class with `--method file.py:Class` or `g2lc.load(method=Class)`.

    The constructor's arguments are the method's settings, which a recipe gives under `methods`. Each sentence is
    searched by a shallow copy of the one instance, so an attribute that `search` assigns is that sentence's own.

    Example:
        >>> class FirstOffer(g2lc.Searcher):
        ...     async def search(self, problem):
        ...         (words,) = await problem.candidates(problem.start, [0])
        ...         return problem.edit(problem.start, 0, 0, [next(iter(words))])
        >>> editor = g2lc.load(lm="runs/lm", method=FirstOffer)
    """

    @abstractmethod
    async def search(self, problem: "ProblemView") -> "Draft | str":
        """Search for one sentence. Other rows run while this one awaits, so that all share each call of a model.

        Args:
            problem: The request, the first draft, and all that may be asked of the rules and the models.

        Returns:
            The best draft, or its text. It must obey the rules, or be `problem.start`.
        """
