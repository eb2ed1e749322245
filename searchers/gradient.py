"""`g2lc`: gradient-guided editing, made to work well.

It keeps the paper's idea, that the gradient says where to edit and with what, and departs from Algorithm 1
in three ways. It looks at several places a step, by surprisal as well as gradient. The gradient only ranks
a shortlist, and exact scores decide. And it takes an edit only if the loss falls, until it is stuck.
"""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Literal

from g2lc.searchers.core.problem import Problem, Steps
from g2lc.searchers.decoding.beam import BeamSearch
from g2lc.searchers.decoding.free import FreeBeam
from g2lc.searchers.decoding.sampling import sample_rewordings
from g2lc.searchers.editing.generator_edits import GeneratorProposer
from g2lc.searchers.editing.grammar_edits import GrammarProposer
from g2lc.searchers.editing.masked_edits import ComparisonProposer, MaskedProposer
from g2lc.searchers.editing.places import PlacePicker
from g2lc.searchers.editing.pooled_edits import with_suggestions
from g2lc.searchers.editing.proposers import (
    GraftProposer,
    LocalProposer,
    Proposer,
    RespellingProposer,
    VariantProposer,
    WordProposer,
    article_edits,
)
from g2lc.searchers.editing.repairs import repair
from g2lc.searchers.editing.restarts import jump, regrow
from g2lc.searchers.editing.selection import EditOutcome, select_edits
from g2lc.searchers.editing.turning import turn
from g2lc.settings import Amount, Count, Size
from g2lc.text.sentence import Sentence


@dataclass(frozen=True)
class GradientEditor:
    """The method `g2lc`: greedy editing at the places that surprisal and gradient pick."""

    beam: BeamSearch
    # The best of each drafter's beam; the keywords or the source as given; or those with the generator's suggestions,
    # or with each violation repaired.
    start: Literal["beam", "bare", "suggestion", "repair"] = "beam"
    free: Count = 0  # the width of a beam that writes freely first; with `one_writer`, it may be all that is needed
    samples: Count = 0  # rewordings that are sampled for a request with keywords or options, in place of the search
    scout: Count = 0  # the width of a quick beam that goes first, so that a good sentence is there early
    steps: Steps | None = None  # by default 3, or 30 from a bare start
    places: Size = 4  # looked at in each step
    by_gradient: Amount = 1.0  # how much each of these two counts in picking the places
    by_surprise: Amount = 1.0
    shortlist: Size = 30  # words that the proposal model offers for an opening
    keep: Size = 2  # of those, how many are scored exactly
    variants: Count | None = (
        None  # if set, the proposal model picks so many of a word's other forms; else all are scored
    )
    probes: Count = 4  # openings in each step whose words are ranked by the gradient
    reach: Count = 3  # the most words that one edit deletes, or moves a keyword by
    donors: Count = 4  # the beam's runners-up, whose wording may be grafted in
    regrow: Count = 0  # each step also rewrites from the worst place on, with a beam this wide
    jumps: Count = 100  # times that it may leave a local minimum for a worse sentence
    pooled: bool = False  # whether suggestions share the cost of changing the source at all
    doubts: Count = 0  # small mends that are scored after the suggestions, at the words that the models doubt most
    enough: float | None = None  # a loss at which to stop, so that the steps go to the hard rows
    one_writer: float | None = None  # a loss at which the first drafter's sentence makes the other drafters needless
    rewrite: bool = True  # whether a generator's own revision competes with the repairs

    async def search(self, problem: Problem) -> Sentence:
        """Algorithm 1: pick places, propose edits there, and take the best."""
        if sampled := await self._sampled(problem):
            problem.record(0, "sample", None, True, sampled[0])
            return sampled[0]
        best, *runners_up = await self._starts(problem)
        current, visited, jumps = best, {best}, 0
        picker = PlacePicker(problem, self.places, self.by_gradient, self.by_surprise)
        proposers = self._proposers(runners_up)
        for step in problem.steps((30 if self.start == "bare" else 3) if self.steps is None else self.steps):
            if self._suffices(problem, best, self.enough):
                break
            if places := await picker.pick(current):
                edits = [edit for proposer in proposers for edit in await proposer.propose(problem, current, places)]
                outcome = await select_edits(problem, current, edits, visited)
                picker.note(current, places, outcome.edits)
                outcome = await self._or_regrown(problem, current, outcome, places[0], step, visited)
            elif (jumps := jumps + 1) <= self.jumps:
                outcome = await jump(problem, best, visited)
            else:
                break
            if outcome.draft is not None:
                visited.add(current := outcome.draft)
                best = min(best, current, key=problem.scored.__getitem__)
            taken, seen = outcome.draft is not None, picker.saliency
            problem.record(step, *outcome[:2], taken, current, seen.gradient, outcome.nearest, seen.surprisal)
        # A revision leaves mistakes alone, and an open-ended text need not be English.
        return best if problem.rules.style.free else await self._with_articles(problem, best)

    @staticmethod
    def _suffices(problem: Problem, draft: Sentence, loss: float | None) -> bool:
        return loss is not None and problem.scored[draft] <= loss

    def _ceiling(self, problem: Problem, action: str, best: Sequence[Sentence]) -> float:
        """Writing freely is given up well past a loss that would suffice. The beam after it must do better."""
        if not self.free or problem.request.n_best > 1 or not problem.objective.has_one_likelihood:
            return math.inf
        if action == "free":
            return 2 * (self.one_writer or math.inf)
        return problem.scored[best[0]] if best else math.inf

    async def look_further(self, problem: Problem, found: Sequence[Sentence], attempt: int) -> None:
        was_sampled = problem.trace[0].action == "sample"
        if self.start == "beam" and not await self._sampled(problem) and not was_sampled:
            await self.beam.look_further(problem, found, attempt)

    async def _sampled(self, problem: Problem) -> list[Sentence]:
        """A beam's runners-up differ from its winner by little, and its keywords stand where they were forced in."""
        request = problem.request
        wanted = request.n_best > 1 or (request.keywords and request.novelty is None)
        if not (self.samples and wanted) or request.prefix or request.suffix:
            return []
        return await sample_rewordings(problem, self.samples + request.n_best)

    def _proposers(self, runners_up: Sequence[Sentence]) -> list[Proposer]:
        return [
            WordProposer(self.shortlist, self.keep, self.probes),
            VariantProposer(self.variants),
            LocalProposer(self.reach),
            GraftProposer(runners_up if self.donors else ()),
        ]

    def _suggesters(self, problem: Problem) -> list[list[Proposer]]:
        """The passes over the whole source that come first. A mend may show the next, as in a run of misspelt words."""
        respelling = RespellingProposer(self.variants)
        if problem.objective.masked is None:
            return [[GeneratorProposer()], [respelling], [respelling], [GrammarProposer(self.doubts)]]
        return [[GeneratorProposer(), ComparisonProposer(), respelling, MaskedProposer(self.doubts)], [respelling]]

    async def _or_regrown(
        self, problem: Problem, draft: Sentence, outcome: EditOutcome, place: int, step: int, visited: set[Sentence]
    ) -> EditOutcome:
        """The edits' outcome, or a beam's rewriting if that is better."""
        if not self.regrow:
            return outcome
        beam = replace(self.beam, width=self.regrow, finalists=min(self.beam.finalists, 3))
        grown = await regrow(problem, beam, draft, place, afresh=step % 2 == 1)
        if grown.draft is None or grown.draft in visited:
            return outcome
        return grown if problem.scored[grown.draft] < problem.scored[outcome.draft or draft] else outcome

    async def _with_articles(self, problem: Problem, draft: Sentence) -> Sentence:
        """Exact scores decide here too: "a university" stays."""
        for edit in article_edits(draft):
            if problem.rules.allows(other := edit.on(draft)) and await problem.loss(other) < problem.scored[draft]:
                problem.record(problem.trace[-1].step + 1, edit.action, edit.start, True, draft := other)
        return draft

    async def _starts(self, problem: Problem) -> list[Sentence]:
        """Best first. The first step called beam is what the beam search alone would give."""
        if self.start == "repair":
            draft = await repair(problem, self.rewrite)
            if problem.request.toward:
                draft = await turn(problem, draft, bool(self.by_gradient), bool(self.probes), self.rewrite)
            await problem.loss(draft)
            problem.record(0, "turn" if problem.request.toward else "repair", None, True, draft)
            return [draft]
        if self.start == "suggestion":
            return [await with_suggestions(problem, problem.start, self.pooled, self._suggesters(problem))]
        best, others = list[Sentence](), list[Sentence]()
        beams = [("beam", self.beam, drafter) for drafter in problem.objective.drafters(problem.request)]
        beams[:0] = [("scout", replace(self.beam, width=self.scout), beams[0][2])] if self.scout else []
        if self.free:
            free = replace(FreeBeam(**asdict(self.beam)), width=self.free)
            beams.insert(0, ("free", free, beams[0][2]))
        for action, beam, drafter in beams if self.start == "beam" else ():
            if written := await beam.write(problem, drafter=drafter, ceiling=self._ceiling(problem, action, best)):
                best, others = (await problem.ranked([*best, written[0]]))[:1], [*others, *written]
                problem.record(0, action, None, best == written[:1], best[0], proposal=written[0])
                wants_more = action == "free" and problem.request.n_best > 1
                if self._suffices(problem, best[0], self.one_writer) and not wants_more:
                    break
        # After a free start that went well, the bare keywords are not worth a look.
        hopeless = best and (self.free or problem.rules.style.open_ended or not problem.rules.allows(problem.start))
        if not hopeless and await problem.better_than([problem.start], problem.scored[best[0]] if best else math.inf):
            problem.record(0, "start", None, True, (best := [problem.start])[0])
        others.sort(key=lambda draft: problem.scored.get(draft, math.inf))
        return list(dict.fromkeys([*best, *others[: self.donors], problem.start]))
