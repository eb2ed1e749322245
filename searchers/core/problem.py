"""One row's search, as a searcher sees it: constraints, objective, chance and a record of the steps."""

import math
import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import takewhile
from typing import Annotated, Protocol

from g2lc import limits
from g2lc.constraints.draft_rules import DraftRules
from g2lc.models.language_model import RESOLUTION, Gap
from g2lc.objectives.objective import Objective, Saliency, Slot
from g2lc.objectives.term import Term
from g2lc.recipe import Budget
from g2lc.result import Step
from g2lc.searchers.core.batching import Stopwatch, ask
from g2lc.settings import Range
from g2lc.text.sentence import Sentence

Steps = Annotated[int, Range(0, limits.STEPS)]


class Problem:
    """Every sentence that goes in or out is a draft (see `DraftRules`). `start` obeys the constraints."""

    def __init__(
        self,
        rules: DraftRules,
        objective: Objective,
        start: Sentence,
        seed: int,
        variants: Callable[[str], Sequence[str]] = lambda word: (),
        watch: Stopwatch | None = None,
        budget: Budget | None = None,
    ) -> None:
        self.rules, self.objective, self.start = rules, objective, start
        self.request = rules.request
        self.variants = variants  # the task's own candidates to replace a word with
        self.random = random.Random(self.request.seed(seed))
        self.scored: dict[Sentence, float] = {}
        self._begun: dict[Sentence, dict[str, float]] = {}  # the terms that are known of drafts not yet scored
        self._hearsay: set[tuple[Sentence, str]] = set()  # those that a searcher told of
        self._lowest: tuple[float, Sentence, dict[str, float]] = (math.inf, start, {})  # with its terms
        self.watch, self.budget = watch or Stopwatch(), budget or Budget()
        self._began = self.watch.seconds
        self.evaluations = 0  # sentences put to the objective, exactly or for a gradient; cache hits too
        self._shortlists: dict[Gap, list[str]] = {}
        self._first_word = cache(lambda word: rules.draft(word).text)
        self.trace: list[Step] = []
        self.given = rules.draft(self.request.source).bare if self.request.source else ()
        single = (form for form in rules.forms if len(Sentence(form)) == 1)
        self.own_words = tuple(dict.fromkeys([*single, *self.given]))  # candidates that a model might never propose

    def spent(self) -> float:
        """The share of the budget that is gone."""
        budget, seconds = self.budget, self.watch.seconds - self._began
        return max(self.evaluations / (budget.evaluations or math.inf), seconds / (budget.seconds or math.inf))

    def steps(self, count: int) -> Iterator[int]:
        """From 1 to `count`, while the budget lasts."""
        return takewhile(lambda _: self.spent() < 1, range(1, count + 1))

    def least(self, draft: Sentence) -> float:
        """A draft's loss, or as much of it as is known."""
        return self.scored[draft] if draft in self.scored else sum(self._begun.get(draft, {}).values())

    async def losses(self, drafts: Sequence[Sentence]) -> list[float]:
        await self._score(drafts, math.inf)
        return [self.scored[draft] for draft in drafts]

    async def below(self, drafts: Iterable[Sentence], bound: float) -> list[Sentence]:
        """The different drafts whose loss is under the bound, best first. The others may be left half scored."""
        unique = list(dict.fromkeys(drafts))
        await self._score(unique, bound if self.request.n_best == 1 else math.inf)
        return sorted((d for d in unique if self.scored.get(d, math.inf) < bound), key=self.scored.__getitem__)

    async def _score(self, drafts: Sequence[Sentence], bound: float) -> None:
        """Term by term, the quick ones first. A draft drops out once the terms left cannot bring it under the bound."""
        self.evaluations += len(drafts)
        stages = self.objective.stages
        live = {d: (self.rules.finish(d), self._begun.setdefault(d, {})) for d in drafts if d not in self.scored}
        for stage in stages:
            if bound < math.inf and not stage.term.quick:
                live = {
                    draft: (text, parts)
                    for draft, (text, parts) in live.items()
                    if sum(parts.get(t.name, t.weight_for(self.request) * t.term.floor) for t in stages)
                    < bound + 1 / RESOLUTION
                }
            if lacking := [(text, parts) for text, parts in live.values() if stage.name not in parts]:
                pairs = [(self.request, text) for text, _ in lacking]
                losses = stage.losses(pairs) if stage.term.quick else await ask(stage.losses, pairs)
                for (_, parts), loss in zip(lacking, losses, strict=True):
                    parts[stage.name] = loss
        for draft in live:
            parts = self._begun.pop(draft)
            self.scored[draft] = loss = round(math.fsum(parts.values()) * RESOLUTION) / RESOLUTION
            self._lowest = (loss, draft, parts) if loss < self._lowest[0] else self._lowest

    async def terms(self, drafts: Sequence[Sentence]) -> list[dict[str, float]]:
        """Each term's weighted loss on the finished texts, as the term itself gives it."""
        _, lowest, known = self._lowest
        found: list[dict[str, float]] = [{} for _ in drafts]
        for term in self.objective.terms:
            told = term.name in known and (lowest, term.name) not in self._hearsay
            pairs = [(self.request, self.rules.finish(draft)) for draft in drafts if not (told and draft == lowest)]
            losses = iter(term.losses(pairs) if term.term.quick and pairs else await ask(term.losses, pairs))
            for draft, parts in zip(drafts, found, strict=True):
                parts[term.name] = known[term.name] if told and draft == lowest else next(losses)
        return found

    def know(self, draft: Sentence, term: Term, loss: float) -> None:
        """Note a term's unweighted loss, which a searcher has found on its way, so that it is not asked again."""
        for stage in self.objective.stages:
            if stage.term is term and draft not in self.scored:
                self._begun.setdefault(draft, {}).setdefault(stage.name, stage.weight_for(self.request) * loss)
                self._hearsay.add((draft, stage.name))

    async def loss(self, draft: Sentence) -> float:
        return (await self.losses([draft]))[0]

    async def ranked(self, drafts: Iterable[Sentence]) -> list[Sentence]:
        """The different drafts, best first."""
        return await self.below(drafts, math.inf)

    async def next_words(self, gaps: Sequence[Gap]) -> list[dict[str, float]]:
        """The lead model's words for each gap, with their log-probabilities given what is before it."""
        shown = [replace(gap, sentence=self.rules.finish(gap.sentence)) for gap in gaps]
        found = await ask(self.objective.next_words, [(self.request, gap) for gap in shown])
        return [words if gap.position else self._as_drafted(words, gap) for gap, words in zip(gaps, found, strict=True)]

    def _as_drafted(self, words: dict[str, float], gap: Gap) -> dict[str, float]:
        return {word if word in gap.extra else self._first_word(word): p for word, p in reversed(words.items())}

    async def shortlist(self, draft: Sentence, position: int, size: int) -> list[str]:
        """The `size` likeliest words for a gap, by the backward model too if there is one, and our own.

        Ours are the keywords, the source's words, and the variants of those that the source has about here.
        """
        if (gap := Gap(draft, position, size)) in self._shortlists:
            return self._shortlists[gap]
        both_ways = self.objective.backward is not None
        (words,) = await self.next_words([Gap(draft, position, size * (10 if both_ways else 1))])
        if both_ways:
            (after,) = await ask(self.objective.previous_words, [Gap(draft, position, 1, tuple(words))])
            words = {word: words[word] + after[word] for word in words}
        near = (variant for word in self.given[max(0, position - 1) : position + 2] for variant in self.variants(word))
        ours = [*self.own_words, *(variant for variant in near if " " not in variant)]
        likeliest = sorted(words, key=words.__getitem__, reverse=True)[:size]
        return self._shortlists.setdefault(gap, list(dict.fromkeys([*likeliest, *ours])))

    async def saliency(self, draft: Sentence, gradient: bool = True) -> Saliency:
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
        gradient: Sequence[float] = (),
    ) -> None:  # fmt: skip
        """Note a step, and the scored draft that the search holds after it."""
        text, seconds = self.rules.finish(draft).text, self.watch.seconds - self._began
        norms = tuple(round(norm, 2) for norm in gradient) if any(gradient) else None
        self.trace.append(
            Step(step, action, position, accepted, self.scored[draft], text, self.evaluations, seconds, norms)
        )


class Searcher(Protocol):
    async def search(self, problem: Problem) -> Sentence:
        """The best draft that was found. It obeys the constraints."""
