"""One row's search problem: its constraints, objective, random generator and trace."""

import math
import random
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, cached_property
from itertools import takewhile
from typing import Annotated, NamedTuple

from g2lc.constraints.constraint import Violation
from g2lc.models.language_model import Gap
from g2lc.objectives.objective import Objective, Saliency, Slot
from g2lc.recipe import Budget
from g2lc.result import Refusal, Step
from g2lc.searchers.core.batching import ask
from g2lc.searchers.core.guessing import Guesser
from g2lc.searchers.core.loss_cache import LossCache
from g2lc.searchers.core.stopwatch import Stopwatch
from g2lc.support import limits
from g2lc.support.pausing import with_pauses
from g2lc.support.settings import Range
from g2lc.tasks.plan import Segment
from g2lc.text.sentence import Sentence

Steps = Annotated[int, Range(0, limits.STEPS)]


class Sight(NamedTuple):
    """What an editor saw before a step: the places that it picked, and each word's signals.

    The `origin` is the draft that it edited, if that is not the one that it held.
    """

    places: Sequence[int] = ()
    gradient: Sequence[float] = ()
    surprisal: Sequence[float] = ()
    origin: Sentence | None = None


class Problem:
    """All that a searcher may ask about one sentence. Calls on the models are awaited, so that rows share batches.

    Every sentence that goes in or out is a draft (see `DraftRules`). `start` obeys the constraints.
    """

    def __init__(
        self, segment: Segment, objective: Objective, seed: int, watch: Stopwatch | None = None,
        budget: Budget | None = None, tracing: bool = True,
    ) -> None:  # fmt: skip
        rules = self.rules = segment.rules
        self.segment, self.start, self.request, self.variants = segment, segment.start, rules.request, segment.variants
        objective = self.objective = objective.toward_label if self.request.toward else objective
        self.random = random.Random(self.request.seed(seed))
        self.cache = LossCache(rules, objective)
        self.scored = self.cache.scored
        self.watch, self.budget = watch or Stopwatch(), budget or Budget()
        self._began = self.watch.seconds
        self.evaluations = 0  # sentences put to the objective, exactly or for a gradient; cache hits too
        self.tracing = tracing  # whether the caller wants the trace; if not, a searcher need not record every step
        self.first_word = cache(lambda word: rules.draft(word).text)
        self.trace: list[Step] = []
        self.sampled = Counter[tuple[int, ...]]()  # how many samples have begun with each run of tokens
        self.runners_up: list[Sentence] = []  # what beams wrote beside their best, whose wording may be grafted in
        self._violations: dict[Sentence, list[Violation]] = {}
        self.given = rules.draft(self.request.source).bare if self.request.source else ()
        single = (form for form in rules.forms if len(Sentence(form)) == 1)
        self.own_words = tuple(dict.fromkeys([*single, *self.given]))  # candidates that a model might never propose

    @cached_property
    def guesser(self) -> Guesser:
        """The writer's answer is likely to hold the keywords and much of the source."""
        model, words = self.objective.proposal_term.model, [group[0] for group in self.request.keywords]
        keywords = (token for word in words for token in model.token_ids_at(1, word))
        return Guesser([*model.encode(self.request.sentence).ids, *keywords])

    def spent(self) -> float:
        """The share of the budget that is gone."""
        budget, seconds = self.budget, self.watch.seconds - self._began
        return max(self.evaluations / (budget.evaluations or math.inf), seconds / (budget.seconds or math.inf))

    def steps(self, count: int) -> Iterator[int]:
        """From 1 to `count`, while the budget lasts."""
        return takewhile(lambda _: self.spent() < 1, with_pauses(range(1, count + 1)))

    async def losses(self, drafts: Sequence[Sentence]) -> list[float]:
        self.evaluations += len(drafts)
        await self.cache.score(drafts)
        return [self.scored[draft] for draft in drafts]

    async def better_than(self, drafts: Iterable[Sentence], bound: float) -> list[Sentence]:
        """The different drafts whose loss is under the bound, best first. The others may be left half scored."""
        unique = list(dict.fromkeys(drafts))
        self.evaluations += len(unique)
        await self.cache.score(unique, bound if self.request.n_best == 1 else math.inf)
        return sorted((d for d in unique if self.scored.get(d, math.inf) < bound), key=self.scored.__getitem__)

    async def roughly_ranked(self, drafts: Iterable[Sentence], judges: int = 0) -> list[Sentence]:
        """The different drafts, best first by all terms but the critics, of which only so many are asked."""
        unique = list(dict.fromkeys(drafts))
        self.evaluations += len(unique)
        await self.cache.score(unique, judges=judges)
        return sorted(unique, key=lambda d: (bool(judges) and self.cache.refuses(d), self.cache.partial_loss(d)))

    async def violations(self, drafts: Sequence[Sentence]) -> list[list[Violation]]:
        """Return all that bars each draft short of the critics: the rules, the task's exact checks, and the label."""
        new = {draft: self.rules.violations(draft) for draft in drafts if draft not in self._violations}
        if self.objective.is_checked:
            for draft in new:
                new[draft] += self.segment.flaws(self.request, self.rules.finish(draft))
        if label := self.request.toward:
            self.evaluations += len(new)
            verdicts = await ask(self.objective.label.verdicts, [(self.request, self.rules.finish(d)) for d in new])
            for found, (loss, labelled) in zip(new.values(), verdicts, strict=True):
                found += [] if labelled else [Violation("toward", f"it is not {label}", amount=loss)]
        self._violations |= new
        return [self._violations[draft] for draft in drafts]

    async def loss(self, draft: Sentence) -> float:
        return (await self.losses([draft]))[0]

    async def ranked(self, drafts: Iterable[Sentence]) -> list[Sentence]:
        """The different drafts, best first."""
        return await self.better_than(drafts, math.inf)

    async def next_words(self, gaps: Sequence[Gap]) -> list[dict[str, float]]:
        """The proposal model's words for each gap, with their log-probabilities given what is before it."""
        shown = [replace(gap, sentence=self.rules.finish(gap.sentence)) for gap in gaps]
        found = await ask(self.objective.next_words, [(self.request, gap) for gap in shown])
        return [words if gap.position else self._as_drafted(words, gap) for gap, words in zip(gaps, found, strict=True)]

    def _as_drafted(self, words: dict[str, float], gap: Gap) -> dict[str, float]:
        return {word if word in gap.extra else self.first_word(word): p for word, p in reversed(words.items())}

    async def saliency(self, draft: Sentence, gradient: bool = True) -> Saliency:
        """Return each word's surprisal, and the norm of its gradient if that is asked for."""
        self.evaluations += 1
        function = self.objective.saliency if gradient else self.objective.surprisals
        (found,) = await ask(function, [(self.request, self.rules.finish(draft))])
        padding = [0.0] * (len(draft) - len(found.surprisal))  # a doubled full stop that `finish` dropped
        return Saliency(found.surprisal + padding, found.gradient + padding)

    async def estimates(self, slots: Sequence[Slot]) -> list[list[tuple[float, float]]]:
        self.evaluations += len(slots)
        return await ask(self.objective.estimates, [(self.request, self.shown(slot)) for slot in slots])

    def shown(self, slot: Slot) -> Slot:
        """A slot in a draft, as the models see it."""
        words = slot.words if slot.position else [self.rules.surface_form(word) for word in slot.words]
        return replace(slot, sentence=Sentence(self.rules.surface_form(slot.sentence.text)), words=words)

    def record(
        self, step: int, action: str, position: int | None, accepted: bool, draft: Sentence,
        proposal: Sentence | None = None, seen: Sight | None = None, refusal: Refusal | None = None,
        refused_loss: float | None = None,
    ) -> None:  # fmt: skip
        """Note a step, and the draft that the search holds after it.

        That is the proposal, if it was accepted. `refused_loss` is the loss of one that was not, and is not `scored`.
        """
        proposal, seen = draft if accepted else proposal, seen or Sight()
        step_taken = Step(
            step, action, position, accepted, self.cache.partial_loss(draft), self.rules.finish(draft).text,
            evaluations=self.evaluations,
            seconds=self.watch.seconds - self._began,
            gradient=_shown(seen.gradient),
            surprisal=_shown(seen.surprisal),
            proposal=None if proposal is None else self.rules.finish(proposal).text,
            proposal_loss=None if proposal is None else self.scored.get(proposal, refused_loss),
            critic=self.cache.confidence(draft) if self.objective.critics else None,
            violations=tuple(one.message for one in self._violations.get(draft, ())),
            places=tuple(seen.places),
            origin=None if seen.origin is None else self.rules.finish(seen.origin).text,
            refusal=refusal,
        )  # fmt: skip
        self.trace.append(step_taken)


def _shown(values: Sequence[float]) -> tuple[float, ...] | None:
    return tuple(round(value, 2) for value in values) if any(values) else None
