"""One row's exact losses: each term of each draft is computed once, and only while the draft can still win."""

import math
from collections.abc import Sequence
from typing import Any

from g2lc.constraints.draft_rules import DraftRules
from g2lc.models.language_model import RESOLUTION
from g2lc.objectives.objective import Objective
from g2lc.objectives.term import Term
from g2lc.objectives.terms.likelihood import Likelihood
from g2lc.searchers.core.batching import ask
from g2lc.text.sentence import Sentence


class LossCache:
    """The losses of the drafts that are fully `scored`, and the terms that are known so far of the others."""

    def __init__(self, rules: DraftRules, objective: Objective) -> None:
        self._rules, self._objective, self._request = rules, objective, rules.request
        self.scored: dict[Sentence, float] = {}
        self._partial: dict[Sentence, dict[str, float]] = {}
        self._unverified: set[tuple[Sentence, str]] = set()  # the terms that a searcher handed in
        self._lowest: tuple[float, Sentence | None, dict[str, float]] = (math.inf, None, {})  # with its terms
        self._guarded: dict[Sentence, float] = {}  # the guard's term of each draft that is scored

    def drafts(self) -> list[Sentence]:
        """All that have been looked at."""
        return [*self.scored, *self._partial]

    def pass_guard(self, drafts: Sequence[Sentence]) -> list[bool]:
        """Whether each of these scored drafts passes the recipe's guard."""
        guard: Any = self._objective.guard
        return [guard is None or self._guarded[d] <= guard.weight_for(self._request) * guard.term.most for d in drafts]

    def partial_loss(self, draft: Sentence) -> float:
        """A draft's loss, or as much of it as is known."""
        return self.scored[draft] if draft in self.scored else sum(self._partial.get(draft, {}).values())

    async def score(self, drafts: Sequence[Sentence], bound: float) -> None:
        """Term by term, the quick ones first. A draft drops out once the terms left cannot bring it under the bound."""
        stages = self._objective.stages
        live = {d: (self._rules.finish(d), self._partial.setdefault(d, {})) for d in drafts if d not in self.scored}
        for stage in stages:
            if bound < math.inf and not stage.term.quick:
                live = {
                    draft: (text, parts)
                    for draft, (text, parts) in live.items()
                    if sum(parts.get(t.name, t.weight_for(self._request) * t.term.floor) for t in stages)
                    < bound + 1 / RESOLUTION
                }
            if lacking := [(text, parts) for text, parts in live.values() if stage.name not in parts]:
                pairs = [(self._request, text) for text, _ in lacking]
                losses = stage.losses(pairs) if stage.term.quick else await ask(stage.losses, pairs)
                for (_, parts), loss in zip(lacking, losses, strict=True):
                    parts[stage.name] = loss
        for draft in live:
            parts = self._partial.pop(draft)
            if self._objective.guard:
                self._guarded[draft] = parts[self._objective.guard.name]
            self.scored[draft] = loss = round(math.fsum(parts.values()) * RESOLUTION) / RESOLUTION
            self._lowest = (loss, draft, parts) if loss < self._lowest[0] else self._lowest

    async def terms(self, drafts: Sequence[Sentence]) -> list[dict[str, float]]:
        """Each term's weighted loss on the finished texts, as the term itself gives it."""
        _, lowest, known = self._lowest
        found: list[dict[str, float]] = [{} for _ in drafts]
        for term in self._objective.terms:
            told = term.name in known and (lowest, term.name) not in self._unverified
            pairs = [(self._request, self._rules.finish(draft)) for draft in drafts if not (told and draft == lowest)]
            losses = iter(term.losses(pairs) if term.term.quick and pairs else await ask(term.losses, pairs))
            for draft, parts in zip(drafts, found, strict=True):
                parts[term.name] = known[term.name] if told and draft == lowest else next(losses)
        return found

    def cache_term(self, draft: Sentence, term: Term, loss: float) -> None:
        """Note a term's unweighted loss, which a searcher has found on its way, so that it is not asked again."""
        for stage in self._objective.stages:
            if stage.term is term and draft not in self.scored:
                self._partial.setdefault(draft, {}).setdefault(stage.name, stage.weight_for(self._request) * loss)
                if not (isinstance(term, Likelihood) and term.model.exact):  # else the same bits would come again
                    self._unverified.add((draft, stage.name))
