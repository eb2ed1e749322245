"""The pool of drafts, ordered by how much each violates, then by the critics' verdict, and then by loss."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from g2lc.searchers.core.problem import Problem, Sight
from g2lc.searchers.editing.edit import EditOutcome
from g2lc.text.sentence import Sentence

_SCREENED, _FINALISTS = 6, 2  # of a batch, that the cheap critics are asked about, and the expensive ones


@dataclass
class Pool:
    """The drafts that one search has held."""

    problem: Problem
    enough: float | None = None  # the critics' probability at which a draft that obeys ends the search
    drafts: list[Sentence] = field(default_factory=list)
    repairs: Counter[Sentence] = field(default_factory=Counter)  # how often each draft's meaning was to be repaired
    _violation: dict[Sentence, float] = field(default_factory=dict)
    _steps: int = 0

    def add(self, drafter: str, draft: Sentence, is_step: bool = False) -> None:
        """Hold a drafter's best, and put that in the trace."""
        self._steps += is_step
        self.drafts.append(draft)
        self.problem.record(self._steps, drafter, None, True, draft)

    def note(self, outcome: EditOutcome, draft: Sentence, seen: Sight) -> Sentence:
        """Put a step's outcome in the trace. Gives the draft that is held after it."""
        self._steps += 1
        self.drafts += [outcome.draft] if outcome.draft else []
        self.problem.record(
            self._steps, outcome.action, outcome.position, outcome.draft is not None, outcome.draft or draft,
            outcome.nearest, seen,
        )  # fmt: skip
        return outcome.draft or draft

    async def offer(self, drafter: str, drafts: Sequence[Sentence]) -> bool:
        """Check some drafts, and hold the best if it beats the draft in hand. Return whether it does."""
        if not drafts:
            return False
        held = self.best
        better = await self.better_than(drafts, held)
        if held is not None:
            outcome = EditOutcome(drafter, None, better[0]) if better else EditOutcome(drafter, None, nearest=drafts[0])
            self.note(outcome, held, Sight())
        elif better:
            self.add(drafter, better[0])
        return bool(better)

    def rank(self, draft: Sentence) -> tuple[float, bool, float]:
        """Lower is better. For a draft that has been through `better_than`."""
        cache, violation = self.problem.cache, self._violation[draft]
        return violation, not (violation or cache.passes(draft)), cache.partial_loss(draft)

    @property
    def best(self) -> Sentence | None:
        return min(self.drafts, key=self.rank, default=None)

    @property
    def obeys(self) -> bool:
        """Whether some draft has no violation."""
        return any(not self._violation[draft] for draft in self.drafts)

    @property
    def has_a_result(self) -> bool:
        """Whether the best draft obeys, and passes the critics."""
        best = self.best
        return best is not None and not self._violation[best] and self.problem.cache.passes(best)

    async def outcome(self) -> Sentence:
        """The best draft. Where none obeys, the problem's own start competes."""
        start = self.problem.start
        if not self.obeys and self.problem.rules.allows(start) and await self.better_than([start]):
            self.add("start", start)
        return self.best or start

    @property
    def suffices(self) -> bool:
        """Whether the best draft obeys, and is good enough."""
        best = self.best
        return best is not None and not self._violation[best] and self._is_enough(best)

    def _is_enough(self, draft: Sentence) -> bool:
        cache = self.problem.cache
        return self.enough is not None and cache.passes(draft) and (cache.confidence(draft) or 0.0) >= self.enough

    async def better_than(self, drafts: Iterable[Sentence], rival: Sentence | None = None) -> list[Sentence]:
        """Of the drafts that violate least, those that beat the rival, best first. Only those that obey are judged."""
        problem, drafts = self.problem, [draft for draft in dict.fromkeys(drafts) if draft.wording]
        for draft, found in zip(drafts, await problem.violations(drafts), strict=True):
            self._violation[draft] = sum(violation.amount for violation in found)
        mark = math.inf if rival is None else self._violation[rival]
        least = min(map(self._violation.__getitem__, drafts), default=math.inf)
        drafts = [draft for draft in drafts if self._violation[draft] == least <= mark]
        if least:
            drafts = await problem.roughly_ranked(drafts)
        elif problem.objective.critics:
            drafts = await self._judged(drafts)
        else:
            drafts = await problem.better_than(drafts, math.inf if rival is None or mark else problem.scored[rival])
        drafts.sort(key=self.rank)
        return [draft for draft in drafts if rival is None or self.rank(draft) < self.rank(rival)]

    async def _judged(self, drafts: list[Sentence]) -> list[Sentence]:
        """Ask the cheap critics about the best drafts, and the expensive ones about fewer, until one is enough."""
        problem, critics = self.problem, self.problem.objective.critics
        more = problem.request.n_best - 1
        cheap = sum(not critic.term.expensive for critic in critics)
        drafts = await problem.roughly_ranked(drafts)
        if cheap:
            drafts = await problem.roughly_ranked(drafts[: _SCREENED + more], cheap)
        if cheap == len(critics):
            return drafts
        finalists = drafts[: _FINALISTS + more]
        first = await problem.roughly_ranked(finalists[: 1 + more], len(critics))
        if any(map(self._is_enough, first)):
            return first
        return first + await problem.roughly_ranked(finalists[1 + more :], len(critics))
