"""Plain beam search on the proposal model: the supervised baseline."""

from typing import ClassVar

from g2lc.searchers.core.problem import Problem
from g2lc.searchers.dba import DynamicBeamAllocation
from g2lc.searchers.decoding.hypotheses import Beam
from g2lc.text.sentence import Sentence


class PlainBeamSearch(DynamicBeamAllocation):
    """The method `beam`.

    The model's likeliest sentence, whatever the other terms say. Keywords, if there are any, are met as by DBA.
    """

    kind: ClassVar[type[Beam]] = Beam

    async def search(self, problem: Problem) -> Sentence:
        if problem.rules.style.open_ended:  # the answer's term is the only one
            return await super().search(problem)
        drafter = problem.objective.drafters(problem.request)[0]
        beam = self.kind(
            self, problem, drafter, drafter.term.prompt(problem.request), problem.request.prefix, plain=True
        )
        best = min(finished := await self.decode(beam), key=finished.__getitem__, default=problem.start)
        await problem.loss(best)
        problem.record(0, "beam", None, True, best)
        return best
