"""What a user's own search method sees of a problem. This is public, and stays as `Problem` changes."""

import math
import operator
import random
import reprlib
from collections.abc import Awaitable, Callable, Generator, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Generic, NamedTuple, TypeVar

from g2lc.constraints.constraint import Violation
from g2lc.models.language_model import Gap
from g2lc.request import Request
from g2lc.searchers.core.problem import Problem
from g2lc.searchers.core.sight import Sight
from g2lc.text.cells import UNPRINTABLE
from g2lc.text.sentence import Sentence

T = TypeVar("T")
_NO_WORDS = Violation("source", "it has no words")


class _Origin(NamedTuple):
    """How a draft was made: by an edit at a position of its parent, or else as a whole."""

    action: str
    position: int | None = None
    parent: Sentence | None = None


@dataclass(frozen=True)
class Draft:
    """A text that a search may hold. Get one from `ProblemView`. Drafts of the same text are equal.

    Attributes:
        text: The text, with its capital.
        words: Its words and marks, which positions count from 0. The first has the case that it would have further
            in, so an edit can move it.
    """

    text: str
    words: tuple[str, ...] = field(compare=False, repr=False)
    _sentence: Sentence = field(compare=False, repr=False)
    _origin: _Origin = field(compare=False, repr=False)

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True)
class ModelCall(Generic[T]):
    """Work that may need a model. Awaiting it hands it to `OutsideMethod`, which runs it and sends back the answer."""

    run: Callable[[], Awaitable[T]]

    def __await__(self) -> Generator["ModelCall[T]", T, T]:
        return (yield self)


class ProblemView:
    """One sentence's search problem. Whatever may need a model is awaited.

    Attributes:
        request: The row's fields, such as `keywords` and `source`. Of a longer text, it has this sentence's share.
        start: The first draft: the bare keywords, or the source made to obey.
        random: A generator that depends only on the run's seed and the request.
    """

    def __init__(self, problem: Problem, steps: int | None) -> None:
        self._problem = problem
        self._steps = steps  # as the user set them
        self._steps_taken: int | None = None  # until `steps` is called
        self._gradients: dict[Sentence, list[float]] = {}
        self._held = problem.start
        self.request: Request = problem.request
        self.start: Draft = self._as_draft(problem.start, _Origin("start"))
        self.random: random.Random = problem.random

    def draft(self, text: str) -> Draft:
        """Return the draft of a whole text."""
        return self._as_draft(self._problem.rules.draft(_checked_text(text)), _Origin("draft"))

    def edit(self, draft: Draft, start: int, stop: int, words: Iterable[str] = ()) -> Draft:
        """Return a draft with `words` in the place of `draft.words[start:stop]`. The spacing follows by itself."""
        parent = _sentence_of(draft)
        start, stop = _checked_position(start, draft), _checked_position(stop, draft)
        if stop < start:
            raise ValueError(f"an edit cannot stop at {stop}, before its start at {start}")
        new = [_checked_text(word) for word in ([words] if isinstance(words, str) else words)]
        new = [word for word in new if word]
        action = "insert" if start == stop else "replace" if new else "delete"
        return self._as_draft(parent.splice(start, stop, new), _Origin(action, start, parent))

    def editable(self, draft: Draft) -> range:
        """Return the positions between a draft's prefix and its ending. A word may be inserted at either end of it."""
        return self._problem.rules.editable(_sentence_of(draft))

    async def violations(self, drafts: Iterable[Draft]) -> list[list[str]]:
        """Return for each draft a message for each rule that it breaks. A draft with none obeys."""
        sentences = _sentences_of(drafts)
        worded = [sentence for sentence in sentences if sentence.wording]
        found = dict(zip(worded, await ModelCall(partial(self._problem.violations, worded)), strict=True))
        for sentence in set(sentences) - found.keys():  # no model can read it
            found[sentence] = [_NO_WORDS, *self._problem.rules.violations(sentence)]
        return [[violation.message for violation in found[sentence]] for sentence in sentences]

    async def losses(self, drafts: Iterable[Draft]) -> list[float]:
        """Return the loss of each draft, whether or not it obeys. That of a draft with no words is infinite."""
        sentences = _sentences_of(drafts)
        worded = [sentence for sentence in sentences if sentence.wording]
        found = dict(zip(worded, await ModelCall(partial(self._problem.losses, worded)), strict=True))
        return [found.get(sentence, math.inf) for sentence in sentences]

    async def gradients(self, draft: Draft) -> list[float]:
        """Return for each of a draft's words the norm of the loss's gradient at its vector.

        Each term's norms are scaled to a mean of 1 before they are added up, since their models differ.
        """
        sentence = _sentence_of(draft)
        if not sentence.wording:
            return [0.0] * len(sentence)
        saliency = await ModelCall(partial(self._problem.saliency, sentence))
        self._gradients[sentence] = saliency.gradient
        return list(saliency.gradient)

    async def candidates(self, draft: Draft, positions: Iterable[int], count: int = 10) -> list[dict[str, float]]:
        """Return for each position the `count` words that are likeliest after those before it, the likeliest first.

        Each has its log-probability under the writing model. It may replace the word there, or go in before it.
        """
        sentence = _sentence_of(draft)
        if operator.index(count) < 1:
            raise ValueError(f"the count of candidates must be at least 1, not {count}")
        gaps = [Gap(sentence, _checked_position(position, draft), count) for position in positions]
        found = await ModelCall(partial(self._problem.next_words, gaps))
        return [dict(sorted(words.items(), key=lambda item: -item[1])) for words in found]

    def steps(self, default: int = 100) -> Iterator[int]:
        """Count steps from 1, while the budget lasts. The last is `default`, unless the user has set `steps`."""
        self._steps_taken = self._steps_taken or 0
        for step in self._problem.steps(default if self._steps is None else self._steps):
            self._steps_taken += 1
            yield step

    async def record(self, draft: Draft, accepted: bool = True, action: str | None = None) -> None:
        """Add a step to the trace: the search now holds this draft, or has not `accepted` it.

        The step's `action` is by default how the draft was made: "insert", "replace", "delete" or "draft".
        """
        if action is not None and not _checked_text(action):
            raise ValueError("an action needs a name")
        await ModelCall(partial(self._record, _sentence_of(draft), draft._origin, bool(accepted), action))

    async def _record(
        self, sentence: Sentence, origin: _Origin, accepted: bool = True, action: str | None = None
    ) -> None:
        """Score and check a draft, so that a curve shows only losses of texts that obey. Then add its step."""
        problem = self._problem
        if not sentence.wording:  # no model can read it
            return
        if sentence not in problem.scored:
            await problem.loss(sentence)
        await problem.violations([sentence])
        step = len(problem.trace) if self._steps_taken is None else self._steps_taken
        if problem.trace and sentence == self._held:
            problem.record(step, "none", None, False, sentence)
            return
        made, position, parent = origin
        gradient = self._gradients.get(parent, ()) if parent else ()
        seen = Sight(gradient=gradient, origin=None if parent == self._held else parent)
        if accepted:
            self._held = sentence
        problem.record(step, action or made, position, accepted, self._held, sentence, seen)

    def _best(self) -> Draft:
        """Return the draft of least loss that has been scored and obeys, or else the start."""
        scored = self._problem.scored
        best = min(filter(self._problem.rules.allows, scored), key=scored.__getitem__, default=self._problem.start)
        return self._as_draft(best, _Origin("draft"))

    def _as_draft(self, sentence: Sentence, origin: _Origin) -> Draft:
        return Draft(self._problem.rules.finish(sentence).text, sentence.bare, sentence, origin)


def _sentence_of(draft: object) -> Sentence:
    if not isinstance(draft, Draft):
        advice = "; problem.draft(text) makes one" if isinstance(draft, str) else ""
        raise TypeError(f"a Draft is needed, not {reprlib.repr(draft)}{advice}")
    return draft._sentence


def _sentences_of(drafts: Iterable[Draft]) -> Sequence[Sentence]:
    if isinstance(drafts, Draft | str):
        raise TypeError("a list of drafts is needed, not a single one")
    return [_sentence_of(draft) for draft in drafts]


def _checked_position(position: Any, draft: Draft) -> int:
    """Return a position of a draft, or that of its end, as a plain integer."""
    if not 0 <= operator.index(position) <= len(draft.words):
        raise IndexError(f"{draft.text!r} has no position {position}")
    return operator.index(position)


def _checked_text(text: object) -> str:
    """Return a text without the space around it. One that a tokenizer would refuse must not reach a shared batch."""
    if not isinstance(text, str):
        raise TypeError(f"a string is needed, not {reprlib.repr(text)}")
    if UNPRINTABLE.search(text):
        raise ValueError(f"{reprlib.repr(text)} holds an unprintable character")
    return text.strip()
