"""`g2lc` with a chat model: write a draft, verify it, and only if it fails, repair it or write another.

The writer is never differentiated. The gradient is that of the entailment model, and says which words to repair.
"""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from functools import partial

from g2lc.searchers.core.method import Method
from g2lc.searchers.core.problem import Problem, Steps
from g2lc.searchers.decoding.beam import BeamSearch
from g2lc.searchers.drafting.correction import correct
from g2lc.searchers.drafting.extraction import extract_sentences, summarise_an_extract
from g2lc.searchers.drafting.insertion import extend_the_source, insert_keywords, open_with_a_phrase
from g2lc.searchers.drafting.meaning_repair import repair_meaning
from g2lc.searchers.drafting.own_drafts import repair_own_drafts
from g2lc.searchers.drafting.replacement import replace_banned_span
from g2lc.searchers.drafting.samples import sample_answers
from g2lc.searchers.drafting.shortening import delete_a_span
from g2lc.searchers.editing.drafters import Beams, DrafterName, Suggestion, names_of
from g2lc.searchers.editing.pool import Pool
from g2lc.support.settings import Amount, Share
from g2lc.text.sentence import Sentence

PoolDrafter = Callable[[Pool], Awaitable[list[Sentence]]]
_PATIENCE = 8  # further rounds of samples without a gain, after which the search is stuck


@dataclass(frozen=True)
class DraftAndVerify(Method):
    """The drafters of `start` take turns until a draft obeys, passes the checks, and is good enough."""

    beam: BeamSearch
    start: DrafterName | tuple[DrafterName, ...] = ("suggestion", "samples", "beam")
    enough: Share | None = None  # the checks' probability at which a draft that obeys ends the search
    steps: Steps | None = None  # turns after the first draft that obeys; past the end of `start`, they are samples
    by_gradient: Amount = 1.0  # with 0, the drafter `repair` takes its words at random

    async def search(self, problem: Problem) -> Sentence:
        pool = Pool(problem, self.enough)
        await repair_own_drafts(pool)
        steps_used = 0
        for name in names_of(self.start):
            if pool.suffices or (pool.obeys and self._is_spent(problem, steps_used)):
                break
            drafts = await self._drafter(name)(pool)
            if drafts and pool.obeys:
                steps_used += 1
            await pool.offer(name, drafts)
        turns_without_a_gain = 0
        while self.steps and turns_without_a_gain < _PATIENCE:
            if pool.suffices or self._is_spent(problem, steps_used):
                break
            steps_used += 1
            gained = await pool.offer("samples", await sample_answers(pool))
            turns_without_a_gain = 0 if gained else turns_without_a_gain + 1
        return await pool.outcome()

    def _is_spent(self, problem: Problem, steps_used: int) -> bool:
        """Return whether the steps or the budget are used up."""
        return (self.steps is not None and steps_used >= self.steps) or problem.spent() >= 1

    def _drafter(self, name: DrafterName) -> PoolDrafter:
        drafters: dict[DrafterName, PoolDrafter] = {
            "suggestion": lambda pool: Suggestion(Beams(self.beam)).draft(pool.problem),
            "samples": sample_answers,
            "correction": correct,
            "insertion": insert_keywords,
            "extension": extend_the_source,
            "phrases": open_with_a_phrase,
            "replacement": replace_banned_span,
            "deletion": delete_a_span,
            "focus": summarise_an_extract,
            "extract": extract_sentences,
            "repair": partial(repair_meaning, by_gradient=bool(self.by_gradient)),
            "beam": self._force_the_rules,
            "bare": _bare,
        }
        return drafters[name]

    async def _force_the_rules(self, pool: Pool) -> list[Sentence]:
        """Write with a constrained beam, if no draft obeys the user's own rules. Forced words read worse."""
        problem = pool.problem
        if self.enough is not None and any(problem.rules.obeys_the_user(draft) for draft in pool.drafts):
            return []
        return await Beams(self.beam).draft(problem)

    async def look_further(self, problem: Problem, found: Sequence[Sentence], attempt: int) -> None:
        drafter = correct if "correction" in names_of(self.start) else sample_answers
        await problem.roughly_ranked(filter(problem.rules.allows, await drafter(Pool(problem))))


async def _bare(pool: Pool) -> list[Sentence]:
    return [pool.problem.start]
