"""The base class of the editors that walk from one sentence to the next. One call takes a step for all rows."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from g2lc.models.trained.language_models import LstmModel
from g2lc.objectives.objective import Objective
from g2lc.searchers.chains.walk import Move, State, Walk
from g2lc.searchers.chains.word_table import WordTable
from g2lc.searchers.core.batching import ask
from g2lc.searchers.core.method import Method
from g2lc.searchers.core.problem import Problem, Steps
from g2lc.searchers.decoding.beam import BeamSearch
from g2lc.searchers.editing.drafters import Beams, Drafter, Suggestion
from g2lc.text.sentence import Sentence

IDLE_STEPS = 1000  # in a row that reach no new sentence, after which a walk counts as stuck
_MOST_WORDS = 500_000  # in a table, after which new rows begin another, so that a service does not grow for ever
_MOST_ROWS = 512
_WEIGHTS_TIMES_ROWS = 1 << 29  # from which a step's time goes into arithmetic, and not into calling PyTorch


class _Batch:
    """The rows that take their steps together. They have one objective and one table of words."""

    def __init__(self, chain: "Chain") -> None:
        self._chain = chain
        self.table = WordTable()

    def __call__(self, walks: Sequence[Walk]) -> list[Move]:
        return self._chain.step(walks)


@dataclass(frozen=True, kw_only=True)
class Chain(Method):
    """An editor that holds one sentence for each row, and makes no edit that breaks a rule.

    As published, it starts from the bare keywords or the source. To tell what a method owes to its start, it may take
    the first draft of `g2lc` instead: the writer's `suggestion`, or the beam's sentence if that breaks a rule.
    """

    steps: Steps = 100
    start: Literal["bare", "suggestion"] = "bare"
    beam: BeamSearch = field(kw_only=True)
    _batches: dict[Objective, _Batch] = field(default_factory=dict, init=False, compare=False, repr=False)

    @abstractmethod
    def step(self, walks: Sequence[Walk]) -> list[Move]:
        """Return the next move of every walk in a batch."""

    @abstractmethod
    def result(self, walk: Walk) -> State:
        """Return the sample that is the result of a walk that has ended."""

    def has_arrived(self, walk: Walk) -> bool:
        """Return whether the method's own rule ends a walk before its last step."""
        return False

    def count_moves(self, walk: Walk) -> int:
        """Return how many pairs of an action and a position the method can try from the current sentence."""
        return 3 * len(walk.current.span) + 1

    async def search(self, problem: Problem) -> Sentence:
        """Walk one row. The scheduler gathers the rows that wait for a step, and calls `step` once for them all."""
        batch = self._batch_for(problem.objective)
        walk = Walk(problem, batch.table, await self._begin(problem))
        try:
            for step in problem.steps(self.steps):
                walk.begin_step(step)
                (move,) = await ask(batch, [walk])
                walk.take(move)
                if self.has_arrived(walk) or self._is_stuck(walk):
                    break
            return self.result(walk).draft
        finally:
            walk.close()

    def least_batch(self, objective: Objective) -> int:
        """Return many rows for a small LSTM, whose step would otherwise be spent on the overhead of each call."""
        models = [term.model for _, term in objective.differentiable]
        if not all(isinstance(model, LstmModel) for model in models):
            return 1
        weights = sum(weight.numel() for weight in objective.proposal_term.model.network.parameters())
        return min(_MOST_ROWS, _WEIGHTS_TIMES_ROWS // weights)

    def _batch_for(self, objective: Objective) -> _Batch:
        if objective not in self._batches or len(self._batches[objective].table) > _MOST_WORDS:
            self._batches[objective] = _Batch(self)
        return self._batches[objective]

    def _is_stuck(self, walk: Walk) -> bool:
        if walk.dead_ends and len(walk.dead_ends) >= self.count_moves(walk):
            return True
        return walk.idle_steps >= IDLE_STEPS

    async def _begin(self, problem: Problem) -> Sentence:
        """Return the first sentence, which is then scored and in the trace."""
        if self.start == "suggestion":
            beams = Beams(self.beam)
            drafters: dict[str, Drafter] = {"suggestion": Suggestion(beams), "beam": beams}
            for name, drafter in drafters.items():
                drafts = await problem.ranked(filter(problem.rules.allows, await drafter.draft(problem)))
                if drafts:
                    problem.record(0, name, None, True, drafts[0])
                    return drafts[0]
        await problem.loss(problem.start)
        problem.record(0, "start", None, True, problem.start)
        return problem.start
