"""A user's scoring function, and the rule that a text must reach a threshold under it."""

import hashlib
import inspect
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property, lru_cache
from pathlib import Path

from g2lc.constraints.constraint import RequestConstraint, Violation
from g2lc.errors import RequestError, first_line
from g2lc.text.english.dictionary import lemminflect
from g2lc.text.english.tones import PLAIN_REQUEST, PLAIN_STATEMENT, TONE_PHRASES, TonePhrase

_REMEMBERED = 256  # scores of one row
_LEAST_GAIN = 0.05
_EMPTY_WORDS = ("", "is", "how", "get", "my", "score", "scorer", "prob", "probability", "fn", "function")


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

    @cached_property
    def wish(self) -> str:
        """What the writer is told: the function's name, or if that says nothing, the tone that it rewards most."""
        is_named = self.name.isidentifier() and inspect.isroutine(inspect.unwrap(self._function))
        words = [word for word in self.name.lower().split("_") if word not in _EMPTY_WORDS] if is_named else []
        if words and words[-1].endswith(("ness", "ity", "ence", "cy")):
            return f"Rewrite it with more {' '.join(words)}."
        if words and _is_an_adjective(words[-1]):
            return f"Make it {' '.join(words)}."
        return f"Make it {self.favourites[0].tone}." if self.favourites else "Say it in another way."

    @cached_property
    def favourites(self) -> list[TonePhrase]:
        """The stock phrases that raise the score of a plain sentence, the best first.

        A function has no gradient, so this stands in for one. It takes about 30 calls, once.
        """
        gains = {}
        with suppress(RequestError):  # it may know only the user's own kind of text
            plain = {True: self(PLAIN_REQUEST), False: self(PLAIN_STATEMENT)}
            gains = {phrase: self(phrase.example) - plain[phrase.is_for_a_request] for phrase in TONE_PHRASES}
        return sorted((phrase for phrase, gain in gains.items() if gain >= _LEAST_GAIN), key=lambda one: -gains[one])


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


def _is_an_adjective(word: str) -> bool:
    return "ADJ" in lemminflect().getAllLemmas(word)
