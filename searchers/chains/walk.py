"""One row's walk from sentence to sentence: where it stands, and what it remembers."""

import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import wraps
from typing import Any, Concatenate, NamedTuple, ParamSpec, Protocol, TypeVar

from g2lc.result import Refusal
from g2lc.searchers.chains.screen import RuleScreen
from g2lc.searchers.chains.word_table import WordTable, is_plain_sentence
from g2lc.searchers.core.problem import Problem, Sight
from g2lc.text.sentence import Sentence

ACTIONS = ("replace", "insert", "delete")
_DRAWS = 4  # uniform numbers that a row may use in one step
_STEPS_REMEMBERED = 5000  # after which a row forgets what it has computed, so that its memory is bounded


class State:
    """A draft that a walk holds, or could go to."""

    __slots__ = ("draft", "ids", "is_allowed", "is_plain", "loss", "span", "walk")

    def __init__(self, walk: "Walk", draft: Sentence) -> None:
        rules = walk.problem.rules
        self.walk = walk
        self.draft = draft
        self.ids = walk.table.ids(draft.bare)
        self.span = rules.editable(draft)
        self.is_allowed = rules.allows(draft)
        self.is_plain = is_plain_sentence(draft) and not rules.has_inner_capital
        self.loss = math.nan  # known once the walk has held it


class Site(NamedTuple):
    """The place of an edit: a state's words from `start` to `stop`, which give way to one word or to none."""

    state: State
    start: int
    stop: int

    @property
    def walk(self) -> "Walk":
        return self.state.walk

    @property
    def old_word(self) -> str:
        """The word that stands there, or "" in a gap between words."""
        return self.state.draft.bare[self.start] if self.stop > self.start else ""

    def edited(self, word: str) -> Sentence:
        """Return the draft with this word at the site, or with none if it is ""."""
        return self.state.draft.splice(self.start, self.stop, [word] if word else [])


def site_of(state: State, action: str, position: int) -> Site:
    """Return the site at which an action works: the gap before a position for an insertion, or else its word."""
    return Site(state, position, position if action == "insert" else position + 1)


@dataclass(slots=True)
class Move:
    """What one step proposes for one row. It is taken unless it has a `refusal`, or breaks a rule."""

    action: str
    position: int | None
    refusal: Refusal | None = None
    site: Site | None = None  # None if there is no proposal
    word: str = ""
    loss: float = math.nan  # of the proposal
    evaluations: int = 0
    dead_ends: Sequence[tuple[str, int]] = ()  # actions and positions that can never change this sentence
    gradient: Sequence[float] = ()  # its norm at each word, if it chose the place
    place: int | None = None


def dead_end(action: str, position: int, refusal: Refusal) -> Move:
    """Return the move of an action that can never change the sentence at this position."""
    return Move(action, position, refusal, dead_ends=[(action, position)])


class Walk:
    """One row's chain of sentences.

    A step reads a walk and its `draws`, and changes nothing but what the walk remembers. So a step that fails for
    want of memory can be run again on fewer rows, with the same result.
    """

    def __init__(self, problem: Problem, table: WordTable, start: Sentence) -> None:
        self.problem = problem
        self.table = table
        self.screen = RuleScreen(problem.rules)
        self.answers: dict[Callable[..., Any], dict[Any, Any]] = defaultdict(dict)  # of each `remembered` function
        self.constants: dict[Hashable, Any] = {}  # what a step works out once for the row
        self._states: dict[Hashable, State] = {}  # by text, and by the edit that leads there
        self.current = self.state_of(start)
        self.current.loss = problem.scored[start]
        self.samples = [self.current]  # the state after each step, from step 0
        self.step = 0
        self.draws: list[float] = []
        self.last_move: Move | None = None
        self.dead_ends: set[tuple[str, int]] = set()  # of the current state
        self.idle_steps = 0  # since it last reached a sentence that it had not held before
        self._held = {start.text}

    def state_of(self, draft: Sentence) -> State:
        """Return the one state of a draft."""
        state = self._states.get(draft.text)
        if state is None:
            state = self._states[draft.text] = State(self, draft)
        return state

    def state_after(self, site: Site, word: str) -> State:
        """Return the state that an edit leads to."""
        state = self._states.get((site, word))
        if state is None:
            state = self._states[site, word] = self.state_of(site.edited(word))
        return state

    def begin_step(self, step: int) -> None:
        """Draw the step's random numbers from the row's own generator."""
        self.step = step
        random = self.problem.random.random
        self.draws = [random() for _ in range(_DRAWS)]
        if step % _STEPS_REMEMBERED == 0:
            self._forget()

    def _forget(self) -> None:
        self.answers.clear()
        self._states.clear()

    def take(self, move: Move) -> None:
        """Go where a move leads, if it is accepted and the whole text obeys the rules."""
        self.problem.evaluations += move.evaluations
        self.idle_steps += 1
        self.dead_ends.update(move.dead_ends)
        if move.site is not None and move.refusal is None:
            proposal = self.state_after(move.site, move.word)
            if proposal.is_allowed:
                self._go_to(proposal, move.loss)
            else:
                move.refusal = "rules"
        self.last_move = move
        self.samples.append(self.current)
        if self.problem.tracing or self.problem.segment.makeshift:  # the trace tells whether a makeshift was written
            self._record(move)

    def _go_to(self, state: State, loss: float) -> None:
        self.current = state
        state.loss = self.problem.scored.setdefault(state.draft, loss)
        self.dead_ends.clear()
        if state.draft.text not in self._held:
            self._held.add(state.draft.text)
            self.idle_steps = 0

    def _record(self, move: Move) -> None:
        accepted = move.refusal is None
        refused = None if accepted or move.site is None else move.site.edited(move.word)
        seen = Sight(() if move.place is None else (move.place,), move.gradient)
        self.problem.record(
            self.step,
            move.action,
            move.position,
            accepted,
            self.current.draft,
            proposal=refused,
            seen=seen,
            refusal=move.refusal,
            refused_loss=None if refused is None else move.loss,
        )

    def close(self) -> None:
        """Free the states now. They point back to the walk, so they would wait for the garbage collector."""
        self._forget()
        self.samples.clear()
        self.last_move = None
        del self.current


class _OfWalk(Protocol):
    @property
    def walk(self) -> Walk: ...


Item = TypeVar("Item", bound=_OfWalk)
Answer = TypeVar("Answer")
Rest = ParamSpec("Rest")
BatchFunction = Callable[Concatenate[Sequence[Item], Rest], list[Answer]]


def remembered(
    key: Callable[[Any], Hashable] | None = None,
) -> Callable[[BatchFunction[Item, Rest, Answer]], BatchFunction[Item, Rest, Answer]]:
    """Make a function of a batch skip the items that it has answered before in their own walk.

    A walk often comes back to a sentence, so this saves about half of its work. The function's other arguments
    must be the same throughout a walk.
    """

    def decorate(function: BatchFunction[Item, Rest, Answer]) -> BatchFunction[Item, Rest, Answer]:
        @wraps(function)
        def remembering(items: Sequence[Item], /, *arguments: Rest.args, **options: Rest.kwargs) -> list[Answer]:
            keys = items if key is None else list(map(key, items))
            memories = [item.walk.answers[function] for item in items]
            answers: list[Any] = list(map(dict.get, memories, keys))
            new = [index for index, answer in enumerate(answers) if answer is None]
            if new:
                found = function([items[index] for index in new], *arguments, **options)
                for index, answer in zip(new, found, strict=True):
                    answers[index] = memories[index][keys[index]] = answer
            return answers

        return remembering

    return decorate
