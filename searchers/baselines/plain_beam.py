"""Plain beam search on the proposal model: the supervised baseline."""

from g2lc.searchers.baselines.dba import DynamicBeamAllocation
from g2lc.searchers.core.problem import Problem
from g2lc.searchers.decoding.hypotheses import Beam
from g2lc.searchers.decoding.sentence_policy import SentencePolicy
from g2lc.text.sentence import Sentence


class PlainBeamSearch(DynamicBeamAllocation):
    """The method `beam`.

    The model's likeliest sentence, whatever the other terms say. Keywords, if there are any, are met as by DBA.
    """

    def beam(self, problem: Problem, policy: SentencePolicy) -> Beam:
        return Beam(policy)

    async def search(self, problem: Problem) -> Sentence:
        if problem.rules.style.open_ended:  # the answer's term is the only one
            return await super().search(problem)
        writer = problem.objective.writers(problem.request)[0]
        policy = SentencePolicy(self, problem, writer, writer.term.prompt(problem.request), plain=True)
        finished = await self.decode(problem, self.beam(problem, policy))
        best = min(finished, key=finished.__getitem__, default=problem.start)
        await problem.loss(best)
        problem.record(0, "beam", None, True, best)
        return best
