"""Sampling with a check: what a builder would do without g2lc, here under the same rules and critics."""

from collections.abc import Sequence
from dataclasses import dataclass

from g2lc.errors import ConfigError
from g2lc.objectives.objective import Objective
from g2lc.searchers.core.method import Method
from g2lc.searchers.core.problem import Problem, Steps
from g2lc.searchers.decoding.writing import new_opening, write
from g2lc.searchers.drafting.samples import sample_answers
from g2lc.searchers.editing.pool import Pool
from g2lc.support.settings import Share
from g2lc.text.sentence import Sentence


@dataclass(frozen=True)
class CheckedSampling(Method):
    """The method `sampling`: the writer's likeliest answer, and then a few samples in each step, with no edit."""

    steps: Steps = 10
    enough: Share | None = 0.0  # the critics' probability at which a draft that obeys and passes ends the search

    def check(self, objective: Objective) -> None:
        if not objective.proposal_term.model.chats:
            raise ConfigError("sampling needs a chat model that can be told the rules: name one with --generator")

    async def search(self, problem: Problem) -> Sentence:
        pool = Pool(problem, self.enough)
        if drafts := await pool.better_than(await write(problem, [new_opening(problem)])):
            pool.add("suggestion", drafts[0])
        for _ in problem.steps(self.steps):
            if pool.suffices:
                break
            if drafts := await pool.better_than(await sample_answers(pool)):
                pool.add("samples", drafts[0], is_step=True)
        return await pool.outcome()

    async def look_further(self, problem: Problem, found: Sequence[Sentence], attempt: int) -> None:
        await problem.roughly_ranked(filter(problem.rules.allows, await sample_answers(Pool(problem))))
