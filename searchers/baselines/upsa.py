"""UPSA (Liu et al. 2020): simulated annealing over single-word edits.

Its published objective is the recipe `paraphrase-upsa`.
"""

import math
from dataclasses import dataclass

from g2lc.searchers.chains.chain import Chain
from g2lc.searchers.core.problem import Problem, Steps
from g2lc.searchers.editing.random_edits import draw, draw_action, fillings
from g2lc.settings import Amount, Size
from g2lc.text.sentence import Sentence, count_words


@dataclass(frozen=True)
class Upsa(Chain):
    """The method `upsa`: simulated annealing over replacements, insertions and deletions."""

    steps: Steps = 100
    shortlist: Size = 50
    temperature: Amount = 1.0  # at the first step; it falls evenly to 0
    per_word: bool = False  # anneal on the loss divided by length + 1, as published with the temperature 0.03

    def _energy(self, problem: Problem, draft: Sentence) -> float:
        return problem.scored[draft] / (count_words(draft.text) + 1 if self.per_word else 1)

    async def search(self, problem: Problem) -> Sentence:
        best = current = await self.begin(problem)
        for step in problem.steps(self.steps):
            action, position = draw_action(problem, current)
            proposal = await self._propose(problem, current, action, position)
            rise = self._energy(problem, proposal) - self._energy(problem, current)
            temperature = self.temperature * max(0.0, 1 - max((step - 1) / self.steps, problem.spent()))
            accepted = proposal != current and rise <= -temperature * math.log(1 - problem.random.random())
            before, current = current, proposal if accepted else current
            best = min(best, current, key=lambda draft: self._energy(problem, draft))
            problem.record(step, action, position, accepted, current, proposal=proposal if proposal != before else None)
        return best

    async def _propose(self, problem: Problem, current: Sentence, action: str, position: int | None) -> Sentence:
        """A word is drawn in proportion to the objective of the sentence that it makes."""
        if position is None:
            return current
        gapped = current if action == "insert" else current.splice(position, position + 1, [])
        if action == "delete":
            options = [gapped] if problem.rules.allows(gapped) else []
        else:
            options = [d for d in await fillings(problem, gapped, position, self.shortlist) if d != current]
        return draw(problem, options, await problem.losses(options)) if options else current
