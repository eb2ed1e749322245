"""One row's search problem, as the built-in methods see it. A user's own method gets a `ProblemView` of it."""

import math
import random
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, cached_property
from itertools import takewhile
from typing import Annotated

from g2lc.constraints.constraint import Violation
from g2lc.models.language_model import Gap
from g2lc.objectives.objective import Objective, Saliency, Slot
from g2lc.recipe import Budget
from g2lc.result import Refusal, Step
from g2lc.searchers.core.batching import ask
from g2lc.searchers.core.capitals import slot_as_read, words_as_drafted
from g2lc.searchers.core.guessing import Guesser, guesser_for
from g2lc.searchers.core.loss_cache import LossCache
from g2lc.searchers.core.sight import Sight, as_traced
from g2lc.searchers.core.stopwatch import Stopwatch
from g2lc.searchers.core.violation_cache import ViolationCache
from g2lc.support import limits
from g2lc.support.pausing import with_pauses
from g2lc.support.settings import Range
from g2lc.tasks.plan import Segment
from g2lc.text.sentence import Sentence

Steps = Annotated[int, Range(0, limits.STEPS)]


class Problem:
    """All that a searcher may ask about one sentence. Calls on the models are awaited, so that rows share batches.

    Every sentence that goes in or out is a draft (see `DraftRules`). `start` obeys the constraints.
    """

    def __init__(
        self, segment: Segment, objective: Objective, seed: int, watch: Stopwatch | None = None,
        budget: Budget | None = None, tracing: bool = True,
    ) -> None:  # fmt: skip
        self.segment = segment
        self.rules = segment.rules
        self.request = segment.rules.request
        self.start = segment.start
        self.variants = segment.variants
        self.objective = objective.toward_label if self.request.toward else objective
        self.random = random.Random(self.request.seed(seed))
        self.cache = LossCache(self.rules, self.objective)
        self.scored = self.cache.scored
        self._violations = ViolationCache(segment, self.objective)

        self.watch = watch or Stopwatch()
        self._began = self.watch.seconds
        self._budget = budget or Budget()
        self.evaluations = 0  # sentences put to the objective, exactly or for a gradient; cache hits too
        self.tracing = tracing  # whether the caller wants the trace; if not, a searcher need not record every step
        self.trace: list[Step] = []

        self.sampled = Counter[tuple[int, ...]]()  # how many samples have begun with each run of tokens
        self.runners_up: list[Sentence] = []  # what beams wrote beside their best, whose wording may be grafted in
        self.first_word = cache(lambda word: segment.rules.draft(word).text)
        self.given = self.rules.draft(self.request.source).bare if self.request.source else ()  # the source's words
        keywords = [form for form in self.rules.forms if len(Sentence(form)) == 1]
        self.own_words = tuple(dict.fromkeys([*keywords, *self.given]))  # candidates that a model might never propose

    @cached_property
    def guesser(self) -> Guesser:
        """The guesses at what this row's writer will write."""
        return guesser_for(self.request, self.objective.proposal_term.model)

    def spent(self) -> float:
        """Return the share of the budget that is gone."""
        by_evaluations = self.evaluations / (self._budget.evaluations or math.inf)
        by_seconds = (self.watch.seconds - self._began) / (self._budget.seconds or math.inf)
        return max(by_evaluations, by_seconds)

    def steps(self, count: int) -> Iterator[int]:
        """Count from 1 to `count`, while the budget lasts."""
        return takewhile(lambda _: self.spent() < 1, with_pauses(range(1, count + 1)))

    async def losses(self, drafts: Sequence[Sentence]) -> list[float]:
        """Return the exact loss of each draft."""
        self.evaluations += len(drafts)
        await self.cache.score(drafts)
        return [self.scored[draft] for draft in drafts]

    async def loss(self, draft: Sentence) -> float:
        """Return the exact loss of one draft."""
        return (await self.losses([draft]))[0]

    async def better_than(self, drafts: Iterable[Sentence], bound: float) -> list[Sentence]:
        """Return the different drafts whose loss is under the bound, best first. The others may be left half scored."""
        unique = list(dict.fromkeys(drafts))
        self.evaluations += len(unique)
        await self.cache.score(unique, bound if self.request.n_best == 1 else math.inf)
        better = [draft for draft in unique if self.scored.get(draft, math.inf) < bound]
        return sorted(better, key=self.scored.__getitem__)

    async def ranked(self, drafts: Iterable[Sentence]) -> list[Sentence]:
        """Return the different drafts, best first."""
        return await self.better_than(drafts, math.inf)

    async def roughly_ranked(self, drafts: Iterable[Sentence], judges: int = 0) -> list[Sentence]:
        """Return the different drafts, best first by all terms but the critics, of which only `judges` are asked."""
        unique = list(dict.fromkeys(drafts))
        self.evaluations += len(unique)
        await self.cache.score(unique, judges=judges)
        return sorted(unique, key=lambda d: (bool(judges) and self.cache.refuses(d), self.cache.partial_loss(d)))

    async def violations(self, drafts: Sequence[Sentence]) -> list[list[Violation]]:
        """Return all that bars each draft short of the critics: the rules, the task's exact checks, and the label."""
        unchecked = self._violations.unchecked(drafts)
        if self.request.toward:
            self.evaluations += len(unchecked)
        await self._violations.check(unchecked)
        return [self._violations.found[draft] for draft in drafts]

    async def next_words(self, gaps: Sequence[Gap]) -> list[dict[str, float]]:
        """Return the proposal model's words for each gap, with their log-probabilities given what is before it."""
        pairs = [(self.request, replace(gap, sentence=self.rules.finish(gap.sentence))) for gap in gaps]
        found = await ask(self.objective.next_words, pairs)
        return [words_as_drafted(words, gap, self.first_word) for gap, words in zip(gaps, found, strict=True)]

    async def saliency(self, draft: Sentence, gradient: bool = True) -> Saliency:
        """Return each word's surprisal, and the norm of its gradient if that is asked for."""
        self.evaluations += 1
        function = self.objective.saliency if gradient else self.objective.surprisals
        (found,) = await ask(function, [(self.request, self.rules.finish(draft))])
        padding = [0.0] * (len(draft) - len(found.surprisal))  # a doubled full stop that `finish` dropped
        return Saliency(found.surprisal + padding, found.gradient + padding)

    async def estimates(self, slots: Sequence[Slot]) -> list[list[tuple[float, float]]]:
        """Return for each slot's candidates their own surprisal, and their first-order change to the rest."""
        self.evaluations += len(slots)
        return await ask(self.objective.estimates, [(self.request, slot_as_read(slot, self.rules)) for slot in slots])

    def record(
        self, step: int, action: str, position: int | None, accepted: bool, draft: Sentence,
        proposal: Sentence | None = None, seen: Sight | None = None, refusal: Refusal | None = None,
        refused_loss: float | None = None,
    ) -> None:  # fmt: skip
        """Add a step to the trace, with the draft that the search holds after it.

        That is the proposal, if it was accepted. `refused_loss` is the loss of one that was not, and is not `scored`.
        """
        if accepted:
            proposal = draft
        seen = seen or Sight()
        step_taken = Step(
            step, action, position, accepted, self.cache.partial_loss(draft), self.rules.finish(draft).text,
            evaluations=self.evaluations,
            seconds=self.watch.seconds - self._began,
            gradient=as_traced(seen.gradient),
            surprisal=as_traced(seen.surprisal),
            proposal=None if proposal is None else self.rules.finish(proposal).text,
            proposal_loss=None if proposal is None else self.scored.get(proposal, refused_loss),
            critic=self.cache.confidence(draft) if self.objective.critics else None,
            violations=self._violations.messages(draft),
            places=tuple(seen.places),
            origin=None if seen.origin is None else self.rules.finish(seen.origin).text,
            refusal=refusal,
        )  # fmt: skip
        self.trace.append(step_taken)
