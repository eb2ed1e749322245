"""What a beam is made of, and the policy that says how it shares its slots, what it may write and how it ends."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from g2lc.constraints.draft_rules import DraftRules
from g2lc.models.language_model import LanguageModel, NextTokens
from g2lc.models.token_masks import Boundary
from g2lc.request import Request
from g2lc.support.settings import Amount, Positive, Size
from g2lc.text.sentence import Sentence

OFFERED = 16  # of the keywords that a hypothesis lacks, so many may come next


class Move(NamedTuple):
    """A way to go on: a phrase or an ending with its tokens, or with no `text` a token of the model's choice."""

    text: str
    tokens: tuple[int, ...]
    keyword: int | None = None  # the one that it meets
    ends: bool = False


@lru_cache(maxsize=1 << 14)
def free_move(token: int) -> Move:
    return Move("", (token,))


@dataclass(slots=True)
class Hypothesis:
    """An unfinished text."""

    text: str  # with the words that it is bound to
    tokens: tuple[int, ...]  # the next one to read, then those that it is bound to
    node: int  # that the next token follows
    missing: tuple[int, ...]
    boundary: Boundary
    cost: float = 0.0  # up to the next token to read
    nll: float = 0.0  # the model's own part of that, unweighted
    path: tuple[int, ...] = ()  # the tokens before `tokens`
    ending: float | None = None  # once it has taken an ending: what its policy charges for that
    unspelt: tuple[int, ...] = ()  # the bytes of a character that is not whole yet
    moves: list[Move] = field(default_factory=list)  # what the constraints offer it

    @property
    def total(self) -> float:
        return self.cost + (self.ending or 0.0)


class Option(NamedTuple):
    """A hypothesis with one move, and its cost after the move's first token."""

    cost: float
    log_probability: float
    parent: Hypothesis
    node: int
    move: Move

    def child(self, text: str, missing: tuple[int, ...], boundary: Boundary) -> Hypothesis:
        h, nll = self.parent, self.parent.nll - self.log_probability
        path = (*h.path, h.tokens[0])
        return Hypothesis(text, self.move.tokens, self.node, missing, boundary, self.cost, nll, path, h.ending)


@dataclass(frozen=True)
class BeamSettings(ABC):
    """The `beam` section of a recipe. A subclass says how the slots are shared among the banks."""

    width: Size = 10
    finalists: Size = 8  # finished sentences that the whole objective then judges
    words: Size = 25  # the longest sentence to try, unless the request needs more
    patience: Size = 6  # steps without a better finished sentence before it stops
    lookahead: Amount = 1.0  # how far a hypothesis is charged now for the keywords that it still lacks
    repeats: bool = False  # whether it may repeat a bigram of its own accord
    margin: Positive = math.inf  # nats behind the best of its bank at which a hypothesis is dropped
    fresh: Amount = 0.0  # nats against each run of three tokens from the source, at a `novelty` of 0.5
    fresh_questions: Amount | None = None  # the same for a question, where the request has no `novelty`

    def fresh_for(self, request: Request) -> float:
        if request.novelty is not None:
            return self.fresh * (2 * request.novelty) ** 3
        return self.fresh_questions if self.fresh_questions is not None and request.is_question else self.fresh

    def bank(self, missing: Sequence[int]) -> int:
        """The bank of a hypothesis that lacks these keywords. Fuller banks have lower numbers."""
        return len(missing)

    def banks(self, keywords: int) -> int:
        return keywords + 1

    @abstractmethod
    def allocate(self, candidates: Sequence[int]) -> list[int]:
        """How many of its candidates each bank keeps. The fullest comes first."""


def trigrams(tokens: Sequence[int]) -> set[tuple[int, ...]]:
    """Each run of three tokens."""
    return set(zip(tokens, tokens[1:], tokens[2:], strict=False))


class Policy(ABC):
    """What sets one row's beam apart. It lasts for one search."""

    settings: BeamSettings
    rules: DraftRules
    model: LanguageModel
    prompt: str
    weight = 1.0  # of the model's log-probabilities
    free_tokens: int  # of the model's choice, that are looked at after each hypothesis
    endings_kept: int  # in one step
    last_step: int
    size: float  # the most hypotheses that it holds; long ones count for more

    @abstractmethod
    def boundary(self, text: str, token: str = "") -> Boundary:
        """Which tokens may follow a text that has just had a free `token`, or else a phrase."""

    def phrases(self, h: Hypothesis) -> Mapping[str, int | None]:
        """The words that a hypothesis is offered, each with the keyword that it meets."""
        return self.rules.continuations(h.text, h.missing[:OFFERED])

    @abstractmethod
    def endings(self, h: Hypothesis) -> Iterable[str]:
        """The marks or the suffix with which a hypothesis may end now."""

    @abstractmethod
    def options(self, h: Hypothesis, node: int, found: NextTokens, bound: float) -> Iterator[Option]:
        """A hypothesis with each of its moves and each free token, at their costs."""

    @abstractmethod
    def may_write(self, h: Hypothesis, text: str, owing: tuple[int, ...], free: bool) -> bool:
        """Whether a hypothesis may grow into a text that breaks no constraint."""

    @abstractmethod
    def end_cost(self, draft: Sentence, option: Option, options: Sequence[Option]) -> float | None:
        """The extra charge for ending as this draft, or None if it may not. `options` are the step's, in order."""

    def score(self, cost: float, tokens: int) -> float:
        """What finished drafts are compared by."""
        return cost

    def bound(self, finished: Mapping[Sentence, float]) -> float:
        """The cost at which a hypothesis can no longer be among the best."""
        return math.inf

    @abstractmethod
    def goes_on(self, step: int, finished: Mapping[Sentence, float], options: Sequence[Option]) -> bool:
        """Whether these options, which do not end, are still worth a step."""

    def landings(self, options: Sequence[Option], kept: Sequence[Hypothesis]) -> Iterable[Option]:
        """Options that are kept beside the banks'."""
        return ()
