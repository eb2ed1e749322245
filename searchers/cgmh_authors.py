"""CGMH as its authors' code runs it, which is not the sampler of their paper. `cgmh.py` has that."""

import math
from dataclasses import dataclass
from typing import Literal

from g2lc.searchers.cgmh import metropolis_step
from g2lc.searchers.core.problem import Problem, Steps
from g2lc.searchers.editing.random_edits import ACTIONS, draw, fillings
from g2lc.settings import Count, Share, Size
from g2lc.text.bleu import sentence_bleu
from g2lc.text.sentence import Sentence, count_words

# What each kind of correction multiplies a sentence's probability by.
FACTORS = {"none": 1.0, "variant": 1.0, "replace": 0.3, "insert": 0.1, "delete": 0.001}


@dataclass(frozen=True)
class AuthorsCgmh:
    """The method `cgmh-authors`. It visits the positions in turn, from the left."""

    steps: Steps = 100
    shortlist: Size = 100
    rule: Literal["metropolis", "likeliest"] = "metropolis"  # the second is their corrector's
    idle: bool = False  # whether a fourth action does nothing
    floor: Share = 0.0  # a move to this share of the probability, or less, is rejected
    floor_every: Count = 0  # if set, that holds only in every other run of so many steps
    least_words: Count = 0  # the result is the best sample of this length, if there is one
    stop_bleu: Share = 0.0  # or else the first whose BLEU to the source is under this

    async def search(self, problem: Problem) -> Sentence:
        current, position, source = problem.start, -1, problem.request.sentence.wording
        await problem.loss(current)
        problem.record(0, "start", None, True, current)
        visited = [current]
        for step in problem.steps(self.steps):
            span = problem.rules.editable(current)
            position = position + 1 if span.start <= position + 1 <= span.stop else span.start
            if self.rule == "likeliest":
                action, proposal, accepted = await self._likeliest(problem, current, position)
            else:
                action, proposal, accepted = await self._metropolis(problem, current, position, step)
            visited.append(current := proposal if accepted and proposal else current)
            problem.record(step, action, position, accepted, current, proposal=proposal)
            position -= accepted and action == "delete"  # the next word has come to this place
            if source and self.stop_bleu and sentence_bleu(current.wording, [source]) < self.stop_bleu:
                return current
        if self.rule == "likeliest":
            return current
        return min(visited, key=lambda draft: (count_words(draft.text) < self.least_words, problem.scored[draft]))

    async def _metropolis(
        self, problem: Problem, current: Sentence, position: int, step: int
    ) -> tuple[str, Sentence | None, bool]:
        action = problem.random.choice([*ACTIONS, *["none"] * self.idle])
        if action == "none" or (action != "insert" and position not in problem.rules.editable(current)):
            return "none", None, False
        proposal, accepted = await metropolis_step(problem, current, action, position, self.shortlist)
        strict = self.floor and not (self.floor_every and (step - 1) // self.floor_every % 2 == 0)
        if accepted and proposal and strict:
            accepted = problem.scored[current] - problem.scored[proposal] > math.log(self.floor)
        return action, proposal, accepted

    async def _likeliest(self, problem: Problem, current: Sentence, position: int) -> tuple[str, Sentence | None, bool]:
        """One candidate of each kind is drawn, and the likeliest after the `FACTORS` is taken."""
        kinds = {"insert": await fillings(problem, current, position, self.shortlist)}
        if position in problem.rules.editable(current):
            gapped, variants = current.splice(position, position + 1, []), problem.variants(current.bare[position])
            kinds["variant"] = [current.splice(position, position + 1, word.split(" ")) for word in variants]
            kinds["replace"] = await fillings(problem, gapped, position, self.shortlist)
            kinds["delete"] = [gapped]
        kinds = {kind: [d for d in own if d != current and problem.rules.allows(d)] for kind, own in kinds.items()}
        await problem.losses([draft for drafts in kinds.values() for draft in drafts])
        drawn = {kind: draw(problem, own, [problem.scored[d] for d in own]) for kind, own in kinds.items() if own}
        costs = {kind: problem.scored[draft] - math.log(FACTORS[kind]) for kind, draft in drawn.items()}
        best = min(costs, key=costs.__getitem__, default="none")
        return best, drawn.get(best), costs.get(best, math.inf) < problem.scored[current]
