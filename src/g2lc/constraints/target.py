"""A user's scoring function, and the rule that a text must reach a threshold under it."""

import hashlib
import inspect
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from g2lc.constraints.constraint import RequestConstraint, Violation
from g2lc.errors import RequestError, first_line

_REMEMBERED = 256  # scores of one row


class Scorer:
    """A function from a text to a probability, as `toward` takes it."""

    def __init__(self, function: Callable[[str], float]) -> None:
        self._function = function
        self.name = getattr(function, "__name__", type(function).__name__)

    @classmethod
    def of(cls, function: Callable[[str], float]) -> "Scorer":
        """Return a function as a scorer, unless it is one."""
        return function if isinstance(function, cls) else cls(function)

    def __call__(self, text: str) -> float:
        """Return the function's score. Raises `RequestError` if it fails, or gives no probability."""
        try:
            score = self._function(text)
        except Exception as error:  # a user's code may raise anything
            raise RequestError(f"the function {self.name} failed on {text!r}: {first_line(error)}", "toward") from error
        with suppress(TypeError, ValueError, RuntimeError):
            if not isinstance(score, str) and 0 <= float(score) <= 1:
                return float(score)
        message = f"the function {self.name} must return a number from 0 to 1, and gave {score!r} for {text!r}"
        raise RequestError(message, "toward")

    def __repr__(self) -> str:
        """Return the name and a digest of the function's file, by which a stored run knows it again."""
        source = b""
        with suppress(TypeError, OSError):
            source = Path(inspect.getfile(inspect.unwrap(self._function))).read_bytes()
        return f"Scorer({self.name}, {hashlib.sha256(source).hexdigest()})"

    @property
    def wish(self) -> str:
        """What the writer is told where the request has no instruction. It is made of the function's name."""
        if not (self.name.isidentifier() and inspect.isroutine(inspect.unwrap(self._function))):
            return "Say it in another tone."
        words = self.name.lower().split("_")
        meant = [word for word in words if word not in ("", "is", "score", "scorer", "prob", "probability")]
        if not meant:
            return "Say it in another tone."
        if meant[-1].endswith(("ness", "ity", "cy")):
            return f"Rewrite it with more {' '.join(meant)}."
        return f"Make it {' '.join(meant)}."


class Target(RequestConstraint):
    """The rule that a scorer gives the whole text at least a threshold."""

    name = "toward"

    def __init__(self, scorer: Scorer, threshold: float) -> None:
        self.scorer = scorer
        self.threshold = threshold
        self.score = lru_cache(maxsize=_REMEMBERED)(scorer)

    def violations(self, text: str) -> list[Violation]:
        """Return a violation if the score is too low. The nearer it comes, the less that counts."""
        score = self.score(text)
        if score >= self.threshold:
            return []
        message = f"toward: {self.scorer.name} gives it {score:.3g}, and it must reach {self.threshold:g}"
        return [Violation(self.name, message, amount=1 + self.threshold - score)]
