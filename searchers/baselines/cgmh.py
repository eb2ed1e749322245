"""CGMH (Miao et al. 2019), as an exact Metropolis-Hastings sampler.

The target is exp(-loss) over the drafts that obey the constraints. Unlike the authors' code, the ratio
counts the choice of position and the shortlist, and there is no bonus for insertion and no floor on length:
any such preference belongs in the objective.
"""

import math
from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass

from g2lc.searchers.chains.chain import Chain
from g2lc.searchers.core.problem import Problem, Steps
from g2lc.searchers.editing.random_edits import draw, draw_action, fillings
from g2lc.settings import Share, Size
from g2lc.text.bleu import sentence_bleu
from g2lc.text.sentence import Sentence


def _log_mass(losses: Sequence[float]) -> float:
    """The logarithm of the sum of exp(-loss)."""
    least = min(losses)
    return math.log(sum(math.exp(least - loss) for loss in losses)) - least


@dataclass(frozen=True)
class Cgmh(Chain):
    """The method `cgmh`: a Markov chain of replacements, insertions and deletions."""

    steps: Steps = 200
    shortlist: Size = 50
    burn_in: Share = 0.0  # the share of steps that cannot be the result; the paper has 0.5, which is never better
    stop_bleu: Share = 0.0  # the paper's paraphrase is the first sample whose BLEU to the source is under 0.55

    async def search(self, problem: Problem) -> Sentence:
        visited, source = [await self.begin(problem)], problem.request.sentence.wording
        async for draft in self.chain(problem, visited[0]):
            if source and self.stop_bleu and sentence_bleu(draft.wording, [source]) < self.stop_bleu:
                return draft
            visited.append(draft)
        return min(visited[int(self.burn_in * (len(visited) - 1)) :], key=problem.scored.__getitem__)

    async def chain(self, problem: Problem, current: Sentence) -> AsyncIterator[Sentence]:
        """The sample after each step, from a sentence that is scored."""
        for step in problem.steps(self.steps):
            action, position = draw_action(problem, current)
            proposal, accepted = await metropolis_step(problem, current, action, position, self.shortlist)
            current = proposal if accepted and proposal else current
            problem.record(step, action, position, accepted, current, proposal=proposal)
            yield current


async def metropolis_step(
    problem: Problem, current: Sentence, action: str, position: int | None, shortlist: int
) -> tuple[Sentence | None, bool]:
    """The proposal, if there is one with a way back, and whether it is accepted.

    An insertion picks one of n + 1 gaps, and the deletion that undoes it one of n + 1 words, so the
    choices of position cancel. So does the drawn word's own probability, which leaves the shortlist's mass.
    A rejected insertion needs no word to be drawn, and its likeliest stands for it.
    """
    if position is None:
        return None, False
    least_ratio = math.log(1 - problem.random.random())
    gapped = current if action == "insert" else current.splice(position, position + 1, [])
    if action == "delete" and not problem.rules.allows(gapped):
        return None, False
    # The mass includes the sentence itself, so most deletions fail before their shortlist is scored.
    if action == "delete" and not await problem.better_than([gapped], problem.scored[current] - least_ratio):
        return gapped, False
    filled = await fillings(problem, gapped, position, shortlist)
    if not filled or (action != "insert" and current not in filled):
        return None, False
    if action == "replace":  # a Gibbs step, which is always accepted
        drawn = current if filled == [current] else draw(problem, filled, await problem.losses(filled))
        return drawn, drawn != current
    losses = await problem.losses(filled)
    log_ratio = _log_mass(losses) + problem.scored[gapped]
    if action == "delete":
        return gapped, -log_ratio >= least_ratio
    if log_ratio >= least_ratio:
        return draw(problem, filled, losses), True
    return min(filled, key=problem.scored.__getitem__), False
