"""`g2lc`: gradient-guided editing, made to work well.

It keeps the paper's idea, that the gradient says where to edit and with what, and departs from Algorithm 1
in three ways. It looks at several places a step, by surprise as well as gradient. The gradient only ranks
a shortlist, and exact scores decide. And it takes an edit only if the loss falls, until it is stuck.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Literal

from g2lc.objectives.objective import Saliency
from g2lc.searchers.core.problem import Problem, Steps
from g2lc.searchers.decoding.beam import BeamSearch
from g2lc.searchers.editing.edit import Edit
from g2lc.searchers.editing.generator_edits import with_suggestions
from g2lc.searchers.editing.proposers import article_edits, diff_edits, free_edits, variant_edits, word_edits
from g2lc.searchers.editing.selection import EditOutcome, select_edits
from g2lc.settings import Amount, Count, Size
from g2lc.text.sentence import Sentence

_BY_CHANCE = 0.3  # noise in the choice of places, beside scores whose spread is 1
_Context = tuple[str, ...]  # a word with its neighbours: a place that stays the same while others are edited


def _standardised(values: Sequence[float]) -> list[float]:
    mean = fmean(values)
    spread = math.sqrt(fmean((value - mean) ** 2 for value in values)) or 1.0
    return [(value - mean) / spread for value in values]


def _context(draft: Sentence, place: int) -> _Context:
    return ("", *draft.bare, "")[place : place + 3]


@dataclass(frozen=True)
class GradientEditor:
    beam: BeamSearch
    # The best of each writer's beam; the keywords or the source as given; or those with the generator's suggestions.
    start: Literal["beam", "bare", "suggestion"] = "beam"
    scout: Count = 0  # the width of a quick beam that goes first, so that a good sentence is there early
    steps: Steps | None = None  # by default 3, or 30 from a bare start
    places: Size = 4  # looked at in each step
    by_gradient: Amount = 1.0  # how much each of these two counts in picking the places
    by_surprise: Amount = 1.0
    shortlist: Size = 30  # words that the lead model offers for an opening
    keep: Size = 2  # of those, how many are scored exactly
    variants: Count | None = None  # if set, the lead model picks so many of a word's other forms; else all are scored
    probes: Count = 4  # openings in each step whose words are ranked by the gradient
    reach: Count = 3  # the most words that one edit deletes, or moves a keyword by
    donors: Count = 4  # the beam's runners-up, whose wording may be grafted in
    regrow: Count = 0  # each step also rewrites from the worst place on, with a beam this wide
    jumps: Count = 100  # times that it may leave a local minimum for a worse sentence
    pooled: bool = False  # whether suggestions share the cost of changing the source at all
    doubts: Count = 0  # small mends that are scored after the suggestions, at the words that the models doubt most
    enough: float | None = None  # a loss at which to stop, so that the steps go to the hard rows
    one_writer: float | None = None  # a loss at which the first writer's sentence makes the other writers needless

    async def search(self, problem: Problem) -> Sentence:
        best, *donors = await self._starts(problem)
        if self.start == "suggestion":
            best = await with_suggestions(problem, best, self.pooled, self.variants, self.doubts)
        current, visited, jumps = best, {best}, 0
        donors, tried = donors if self.donors else [], set[_Context]()
        steps = (30 if self.start == "bare" else 3) if self.steps is None else self.steps
        looked_at, saliency = None, Saliency([], [])
        for step in problem.steps(steps):
            if self.enough is not None and problem.scored[best] <= self.enough:
                break
            if current != looked_at:
                looked_at, saliency = current, await self._saliency(problem, current)
            if places := self._places(problem, current, saliency, tried):
                gain = await self._best_edit(problem, current, places, donors, visited)
                spent = (at for at in places if not any(edit.start <= at <= edit.stop for edit in gain.edits))
                tried.update(_context(current, place) for place in spent)
                if self.regrow:
                    grown = await self._regrown(problem, current, places[0], afresh=step % 2 == 1)
                    if grown.draft is not None and grown.draft not in visited:
                        gain = grown if problem.scored[grown.draft] < problem.scored[gain.draft or current] else gain
            elif (jumps := jumps + 1) <= self.jumps:
                gain = await self._jump(problem, best, visited)
            else:
                break
            if gain.draft is not None:
                visited.add(current := gain.draft)
                best = min(best, current, key=problem.scored.__getitem__)
            problem.record(step, gain.action, gain.position, gain.draft is not None, current, saliency.gradient)
        return await self._with_articles(problem, best)

    async def _saliency(self, problem: Problem, draft: Sentence) -> Saliency:
        if self.by_gradient or self.by_surprise:
            return await problem.saliency(draft, gradient=bool(self.by_gradient))
        return Saliency([0.0] * len(draft), [0.0] * len(draft))

    async def _with_articles(self, problem: Problem, draft: Sentence) -> Sentence:
        """Exact scores decide here too: "a university" stays."""
        for edit in article_edits(draft):
            if problem.rules.allows(other := edit.on(draft)) and await problem.loss(other) < problem.scored[draft]:
                problem.record(problem.trace[-1].step + 1, edit.action, edit.start, True, draft := other)
        return draft

    async def _starts(self, problem: Problem) -> list[Sentence]:
        """Best first. The first step called beam is what the beam search alone would give."""
        best, others = list[Sentence](), list[Sentence]()
        beams = [("beam", self.beam, drafter) for drafter in problem.objective.drafters(problem.request)]
        beams[:0] = [("scout", replace(self.beam, width=self.scout), beams[0][2])] if self.scout else []
        for action, beam, drafter in beams if self.start == "beam" else ():
            if written := await beam.write(problem, drafter=drafter):
                best, others = (await problem.ranked([*best, written[0]]))[:1], [*others, *written]
                problem.record(0, action, None, best == written[:1], best[0])
                if self.one_writer is not None and problem.scored[best[0]] <= self.one_writer:
                    break
        if await problem.below([problem.start], problem.scored[best[0]] if best else math.inf):
            problem.record(0, "start", None, True, (best := [problem.start])[0])
        others.sort(key=lambda draft: problem.scored.get(draft, math.inf))
        return list(dict.fromkeys([*best, *others[: self.donors], problem.start]))

    def _places(self, problem: Problem, draft: Sentence, saliency: Saliency, tried: set[_Context]) -> list[int]:
        """A wrong word surprises the model, and so does the word after it."""
        surprise = [
            own + 0.5 * after for own, after in zip(saliency.surprisal, [*saliency.surprisal[1:], 0.0], strict=True)
        ]
        scores = [
            self.by_surprise * s + self.by_gradient * g + _BY_CHANCE * problem.random.gauss(0, 1)
            for s, g in zip(_standardised(surprise), _standardised(saliency.gradient), strict=True)
        ]
        span = problem.rules.editable(draft)
        fresh = [p for p in range(span.start, min(span.stop + 1, len(draft))) if _context(draft, p) not in tried]
        return sorted(fresh, key=scores.__getitem__, reverse=True)[: self.places]

    async def _best_edit(
        self, problem: Problem, draft: Sentence, places: list[int], donors: list[Sentence], visited: set[Sentence]
    ) -> EditOutcome:
        edits = await word_edits(problem, draft, places, self.shortlist, self.keep, self.probes)
        edits += await variant_edits(problem, draft, places, self.variants)
        edits += [*free_edits(problem, draft, places, self.reach), *diff_edits(draft, donors, places)]
        return await select_edits(problem, draft, edits, visited)

    async def _regrown(self, problem: Problem, draft: Sentence, place: int, afresh: bool) -> EditOutcome:
        """A keyword that fits badly is rarely mended by one word: write on from just before it.

        Or write `afresh`. A generator follows the order in which it is told the keywords, so that is shuffled.
        """
        span, told = problem.rules.editable(draft), problem.request
        cut = span.start if afresh else max(span.start, min(place, span.stop - 1) - problem.random.randint(0, 2))
        if afresh and not told.ordered:
            told = replace(told, keywords=tuple(problem.random.sample(told.keywords, len(told.keywords))))
        lead = problem.objective.drafters(problem.request)[0].term
        instead_of = "".join(draft.bare[cut : cut + 1]) if lead.prompt(told) == lead.prompt(problem.request) else ""
        beam = replace(self.beam, width=self.regrow, finalists=min(self.beam.finalists, 3))
        written = await beam.write(problem, "".join(draft.words[:cut]), instead_of, prompt=lead.prompt(told))
        return EditOutcome("regrow", cut, written[0] if written else None)

    async def _jump(self, problem: Problem, best: Sentence, visited: set[Sentence]) -> EditOutcome:
        """Cut a few words out of the best sentence. What grows back cannot be a sentence that was held before."""
        span = problem.rules.editable(best)
        cuts = [Edit("cut", start, start + size) for start in span for size in (2, 3, 4) if start + size <= span.stop]
        problem.random.shuffle(cuts)
        for cut in cuts:
            if (shorter := cut.on(best)) not in visited and problem.rules.allows(shorter):
                await problem.loss(shorter)
                return EditOutcome("cut", cut.start, shorter)
        return EditOutcome("cut", span.start)
