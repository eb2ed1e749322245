"""One row's search, as a searcher sees it: constraints, objective, chance and a record of the steps."""

import random
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Annotated, Protocol

from g2lc import limits
from g2lc.constraints.frame import Frame
from g2lc.models.language import RESOLUTION, Gap
from g2lc.objectives.objective import Objective, Saliency, Slot
from g2lc.result import Step
from g2lc.searchers.batching import ask
from g2lc.settings import Range
from g2lc.text.sentence import Sentence

Steps = Annotated[int, Range(0, limits.STEPS)]


class Problem:
    """Every sentence that goes in or out is a draft (see `Frame`). `start` obeys the constraints."""

    def __init__(
        self,
        frame: Frame,
        objective: Objective,
        start: Sentence,
        seed: int,
        variants: Callable[[str], Sequence[str]] = lambda word: (),
    ) -> None:
        self.frame, self.objective, self.start = frame, objective, start
        self.request = frame.request
        self.variants = variants  # the task's own candidates to replace a word with
        self.random = random.Random(self.request.seed(seed))
        self.scored: dict[Sentence, float] = {}
        self.evaluations = 0  # sentences put to the objective, exactly or for a gradient; cache hits too
        self.trace: list[Step] = []
        given = frame.draft(self.request.source).bare if self.request.source else ()
        single = (form for form in frame.forms if len(Sentence(form)) == 1)
        self.own_words = tuple(dict.fromkeys([*single, *given]))  # candidates that a model might never propose

    async def losses(self, drafts: Sequence[Sentence]) -> list[float]:
        self.evaluations += len(drafts)
        new = [draft for draft in dict.fromkeys(drafts) if draft not in self.scored]
        parts = await ask(self.objective.parts, [(self.request, self.frame.finish(draft)) for draft in new])
        for draft, terms in zip(new, parts, strict=True):
            self.scored[draft] = round(sum(terms.values()) * RESOLUTION) / RESOLUTION
        return [self.scored[draft] for draft in drafts]

    async def loss(self, draft: Sentence) -> float:
        return (await self.losses([draft]))[0]

    async def ranked(self, drafts: Iterable[Sentence]) -> list[Sentence]:
        """The different drafts, best first."""
        unique = list(dict.fromkeys(drafts))
        await self.losses(unique)
        return sorted(unique, key=self.scored.__getitem__)

    async def next_words(self, gaps: Sequence[Gap]) -> list[dict[str, float]]:
        """The lead model's words for each gap, with their log-probabilities given what is before it."""
        shown = [replace(gap, sentence=self.frame.finish(gap.sentence)) for gap in gaps]
        found = await ask(self.objective.next_words, [(self.request, gap) for gap in shown])
        return [words if gap.position else self._as_drafted(words, gap) for gap, words in zip(gaps, found, strict=True)]

    def _as_drafted(self, words: dict[str, float], gap: Gap) -> dict[str, float]:
        return {word if word in gap.extra else self.frame.draft(word).text: p for word, p in reversed(words.items())}

    async def shortlist(self, draft: Sentence, position: int, size: int) -> list[str]:
        """The `size` likeliest words for a gap, by the backward model too if there is one, and our own."""
        both_ways = self.objective.backward is not None
        (words,) = await self.next_words([Gap(draft, position, size * (10 if both_ways else 1))])
        if both_ways:
            (after,) = await ask(self.objective.previous_words, [Gap(draft, position, 1, tuple(words))])
            words = {word: words[word] + after[word] for word in words}
        return list(dict.fromkeys([*sorted(words, key=words.__getitem__, reverse=True)[:size], *self.own_words]))

    async def saliency(self, draft: Sentence) -> Saliency:
        self.evaluations += 1
        (found,) = await ask(self.objective.saliency, [(self.request, self.frame.finish(draft))])
        padding = [0.0] * (len(draft) - len(found.surprise))  # a doubled full stop that `finish` dropped
        return Saliency(found.surprise + padding, found.gradient + padding)

    async def estimates(self, slots: Sequence[Slot]) -> list[list[tuple[float, float]]]:
        self.evaluations += len(slots)
        return await ask(self.objective.estimates, [(self.request, self.shown(slot)) for slot in slots])

    def shown(self, slot: Slot) -> Slot:
        """A slot in a draft, as the models see it."""
        words = slot.words if slot.position else [self.frame.shown(word) for word in slot.words]
        return replace(slot, sentence=Sentence(self.frame.shown(slot.sentence.text)), words=words)

    def record(self, step: int, action: str, position: int | None, accepted: bool, draft: Sentence) -> None:
        """Note a step, and the scored draft that the search holds after it."""
        self.trace.append(Step(step, action, position, accepted, self.scored[draft], self.frame.finish(draft).text))


class Searcher(Protocol):
    async def search(self, problem: Problem) -> Sentence:
        """The best draft that was found. It obeys the constraints."""
