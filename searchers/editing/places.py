"""Where to edit: at a draft's violations, or else at the words with the largest gradient and surprisal."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from statistics import fmean

from g2lc.constraints.constraint import Violation
from g2lc.objectives.objective import Saliency
from g2lc.request import FIELDS
from g2lc.searchers.core.problem import Problem
from g2lc.searchers.editing.edit import Edit
from g2lc.text.sentence import Sentence

_BY_CHANCE = 0.3  # noise in the choice of places, beside scores whose spread is 1
_Context = tuple[str, ...]  # a word with its neighbours: a place that stays the same while others are edited


def _standardised(values: Sequence[float]) -> list[float]:
    mean = fmean(values)
    spread = math.sqrt(fmean((value - mean) ** 2 for value in values)) or 1.0
    return [(value - mean) / spread for value in values]


def _context(draft: Sentence, place: int) -> _Context:
    return ("", *draft.bare, "")[place : place + 3]


@dataclass
class PlacePicker:
    """Picks `count` places in each step of one search. One that has failed waits until its neighbours change."""

    problem: Problem
    count: int
    by_gradient: float
    by_surprisal: float
    saliency: Saliency = field(default_factory=lambda: Saliency([], []))  # of the last draft, if it was needed
    _draft: Sentence | None = None
    _failed: set[_Context] = field(default_factory=set)

    async def pick(self, draft: Sentence, violations: Sequence[Violation]) -> list[int]:
        """The best first. A missing keyword or a length has no place: its proposer looks at the whole draft."""
        places = [at for one in violations if one.span for at in self.problem.rules.positions(draft, one.span)[:1]]
        fields = {violation.field for violation in violations}
        if not places and fields - FIELDS.keys():
            places = self._blamed(draft)
        if not places and (not fields or "toward" in fields or fields - FIELDS.keys()):
            return await self._salient(draft)
        self._draft, self.saliency = None, Saliency([], [])
        return [place for place in places if _context(draft, place) not in self._failed][: self.count]

    def _blamed(self, draft: Sentence) -> list[int]:
        """A user's rule gives no span, so its places are the words without which the draft has fewer violations."""
        rules = self.problem.rules
        now = len(rules.violations(draft))
        return [at for at in rules.editable(draft) if len(rules.violations(draft.splice(at, at + 1, ["a"]))) < now]

    async def _salient(self, draft: Sentence) -> list[int]:
        """A wrong word surprises the model, and so does the word after it."""
        if draft != self._draft:
            self._draft, self.saliency = draft, Saliency([0.0] * len(draft), [0.0] * len(draft))
            if self.by_gradient or self.by_surprisal:
                self.saliency = await self.problem.saliency(draft, gradient=bool(self.by_gradient))
        surprisal = [own + 0.5 * after for own, after in pairwise([*self.saliency.surprisal, 0.0])]
        scores = [
            self.by_surprisal * s + self.by_gradient * g + _BY_CHANCE * self.problem.random.gauss(0, 1)
            for s, g in zip(_standardised(surprisal), _standardised(self.saliency.gradient), strict=True)
        ]
        fresh = [place for place in self.problem.rules.places(draft) if _context(draft, place) not in self._failed]
        return sorted(fresh, key=scores.__getitem__, reverse=True)[: self.count]

    def note(self, draft: Sentence, places: Sequence[int], gains: Sequence[Edit]) -> None:
        """Remember the places at which no edit gained."""
        failed = (at for at in places if not any(edit.start <= at <= edit.stop for edit in gains))
        self._failed.update(_context(draft, place) for place in failed)
