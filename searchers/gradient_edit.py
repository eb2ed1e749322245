"""`g2lc` on models that do not chat: word edits by gradient, from a good first draft.

It departs from Algorithm 1 of Sha (2020), which is in `paper/algorithm.py`, in these ways. Drafters write the start.
A draft's violations say where to edit, and only a draft with none is left to the gradient. Several places are looked
at in a step. Exact scores decide, and an edit is taken only if it gains.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from g2lc.searchers.core.method import Method
from g2lc.searchers.core.problem import Problem, Sight, Steps
from g2lc.searchers.decoding.beam import BeamSearch
from g2lc.searchers.drafting.own_drafts import OwnDrafts
from g2lc.searchers.editing.drafters import Bare, Beams, Drafter, DrafterName, Suggestion, names_of
from g2lc.searchers.editing.edit import EditOutcome
from g2lc.searchers.editing.places import PlacePicker
from g2lc.searchers.editing.pool import Pool
from g2lc.searchers.editing.proposers import GraftProposer, LocalProposer, Proposer, Site, VariantProposer, WordProposer
from g2lc.searchers.editing.repairs import BanProposer, GlossaryProposer, KeywordProposer, LengthProposer
from g2lc.searchers.editing.selection import jump, select_edits
from g2lc.support.settings import Amount, Count, Share, Size
from g2lc.text.sentence import Sentence

_REPAIRS = 8  # steps that mend a violation, beyond one for each that the draft has
_DONORS = 4


@dataclass(frozen=True)
class GradientEditor(Method):
    """Each drafter in turn gives a draft, which is edited until one is good enough."""

    beam: BeamSearch
    start: DrafterName | tuple[DrafterName, ...] = "beam"
    enough: Share | None = None  # the critic's probability at which a draft that obeys ends the search
    steps: Steps | None = None  # beside those that mend a violation: by default 3, or 30 from a bare start
    places: Size = 4  # looked at in each step
    by_gradient: Amount = 1.0  # how much each of these two counts in picking the places
    by_surprise: Amount = 1.0
    shortlist: Count = 30  # words that the proposal model offers for an opening; with 0, no single words are edited
    probes: Count = 4  # openings in each step whose words are ranked by the gradient

    async def search(self, problem: Problem) -> Sentence:
        pool = Pool(problem, self.enough)
        steps = (30 if self.start == "bare" else 3) if self.steps is None else self.steps
        for name, drafter in self._drafters(problem).items():
            if name == "beam" and self.enough is not None and any(map(problem.rules.allows, pool.drafts)):
                continue  # where the writer can obey of its own accord, forcing it writes worse
            if drafts := await pool.better_than(await drafter.draft(problem)):
                pool.add(name, drafts[0])
                steps -= await self._edit(pool, drafts[0], steps)
            if pool.suffices or (problem.spent() >= 1 and pool.obeys):
                break
        return await pool.outcome()

    async def _edit(self, pool: Pool, draft: Sentence, steps: int) -> int:
        """Run Algorithm 1 on a draft: pick places, propose edits there, and take the best. Return the steps used.

        Each step takes a draft that is new or uses up a place, so the loop ends by itself under any budget.
        """
        problem = pool.problem
        picker = PlacePicker(problem, self.places, self.by_gradient, self.by_surprise)
        steps_used = 0
        (violations,) = await problem.violations([draft])
        for _ in problem.steps(steps + len(violations) + _REPAIRS):
            if pool.suffices or steps_used >= steps + bool(violations):
                break
            site = Site(draft, await picker.pick(draft, violations), violations)
            outcome, seen = await self._step(pool, picker, site)
            draft = pool.note(outcome, draft, seen)
            is_stuck = not site.places and outcome.draft is None  # the next step would try the same again
            if is_stuck:
                break
            amount_before = sum(violation.amount for violation in violations)
            repaired_a_violation = outcome.draft is not None and pool.rank(draft)[0] < amount_before
            if not repaired_a_violation:
                steps_used += 1
            (violations,) = await problem.violations([draft])
        return min(steps_used, steps)

    async def _step(self, pool: Pool, picker: PlacePicker, site: Site) -> tuple[EditOutcome, Sight]:
        """Try the edits at a site. If it has no place and no violation, jump away from the best draft instead."""
        if not (site.places or site.violations):
            best = pool.best or site.draft
            return await jump(pool, best), Sight(origin=None if best == site.draft else best)
        edits = [edit for proposer in self._proposers(pool) for edit in await proposer.propose(pool.problem, site)]
        outcome = await select_edits(pool, site.draft, edits)
        picker.note(site.draft, site.places, outcome.edits)
        return outcome, Sight(site.places, picker.saliency.gradient, picker.saliency.surprisal)

    def _drafters(self, problem: Problem) -> dict[str, Drafter]:
        """Return the row's own drafts if it has any, and the drafters of `start` that need no chat model."""
        beams = Beams(self.beam)
        known: dict[DrafterName, Drafter] = {"beam": beams, "bare": Bare(), "suggestion": Suggestion(beams)}
        known["correction"] = known["suggestion"]
        drafters: dict[str, Drafter] = {"drafts": OwnDrafts()} if problem.segment.drafts else {}
        return drafters | {name: known[name] for name in names_of(self.start) if name in known}

    def _proposers(self, pool: Pool) -> list[Proposer]:
        proposers: list[Proposer] = [BanProposer(), GlossaryProposer(), KeywordProposer(), LengthProposer()]
        if self.shortlist:
            words = WordProposer(self.shortlist, self.probes)
            proposers += [words, VariantProposer(), LocalProposer(), GraftProposer(pool.problem.runners_up[:_DONORS])]
        return proposers

    async def look_further(self, problem: Problem, found: Sequence[Sentence], attempt: int) -> None:
        if self.start == "beam" or (not problem.segment.minimal and self.start != "bare"):
            await self.beam.look_further(problem, found, attempt)
