"""A beam search over edits. It keeps several drafts, so it can pass through a worse one on the way to a better."""

from dataclasses import dataclass

import g2lc


@dataclass
class EditBeam(g2lc.Searcher):
    width: int = 2  # drafts that are kept
    places: int = 3  # of each draft, that are edited in a step
    words: int = 4  # that are tried at each place

    async def search(self, problem: g2lc.ProblemView) -> g2lc.Draft:
        beam = [problem.start]
        ranks: dict[g2lc.Draft, tuple[int, float]] = {}  # by the number of violations, and then by the loss
        for _ in problem.steps(default=12):
            edits = [edit for draft in beam for edit in await self.edits(problem, draft)]
            new = [draft for draft in dict.fromkeys([*beam, *edits]) if draft not in ranks]
            if not new:
                break
            for draft, faults, loss in zip(new, await problem.violations(new), await problem.losses(new), strict=True):
                ranks[draft] = (len(faults), loss)
            beam = sorted(new, key=ranks.__getitem__)[: self.width]
            await problem.record(beam[0])
        return min(ranks, key=ranks.__getitem__, default=problem.start)

    async def edits(self, problem: g2lc.ProblemView, draft: g2lc.Draft) -> list[g2lc.Draft]:
        """Return the deletions and replacements of the words with the largest gradient, and insertions beside them."""
        gradients = await problem.gradients(draft)
        span = problem.editable(draft)
        places = sorted(span, key=gradients.__getitem__, reverse=True)[: self.places]
        gaps = sorted({*places, *(place + 1 for place in places)} or {span.start})
        edits = [problem.edit(draft, place, place + 1) for place in places]
        for gap, words in zip(gaps, await problem.candidates(draft, gaps, self.words), strict=True):
            stops = [gap, gap + 1] if gap in places else [gap]
            edits += [problem.edit(draft, gap, stop, [word]) for stop in stops for word in words]
        return edits
