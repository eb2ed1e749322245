"""What the editors that walk from one sentence to the next have in common: where they start."""

from dataclasses import dataclass, field
from typing import Literal

from g2lc.searchers.baselines.dba import DynamicBeamAllocation
from g2lc.searchers.core.problem import Problem
from g2lc.searchers.core.searcher import Searcher
from g2lc.searchers.decoding.beam import BeamSearch
from g2lc.searchers.editing.drafters import Beams, Drafter, Suggestion
from g2lc.text.sentence import Sentence


@dataclass(frozen=True, kw_only=True)
class Chain(Searcher):
    """An editor that holds one sentence, and makes no edit that breaks a rule.

    As published, it starts from the bare keywords or the source. To tell what a method owes to its start, it may take
    the first draft of `g2lc` instead: the writer's `suggestion`, or the beam's sentence if that breaks a rule.
    """

    start: Literal["bare", "suggestion"] = "bare"
    beam: BeamSearch = field(default_factory=DynamicBeamAllocation)

    async def begin(self, problem: Problem) -> Sentence:
        """The first sentence, scored and put in the trace."""
        beams = Beams(self.beam)
        drafters: dict[str, Drafter] = {"suggestion": Suggestion(beams), "beam": beams}
        for name, drafter in drafters.items() if self.start == "suggestion" else ():
            if drafts := await problem.ranked(filter(problem.rules.allows, await drafter.draft(problem))):
                problem.record(0, name, None, True, drafts[0])
                return drafts[0]
        await problem.loss(problem.start)
        problem.record(0, "start", None, True, problem.start)
        return problem.start
