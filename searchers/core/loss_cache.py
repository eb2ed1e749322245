"""One row's exact losses: each term of each draft is computed once, and only while the draft can still win."""

import math
from collections.abc import Mapping, Sequence

from g2lc.constraints.draft_rules import DraftRules
from g2lc.models.language_model import RESOLUTION
from g2lc.objectives.objective import Objective, Weighted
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
        self._lowest, self._terms = math.inf, dict[Sentence, dict[str, float]]()  # of the drafts that may be results

    def drafts(self) -> list[Sentence]:
        """All that have been looked at."""
        return [*self.scored, *self._partial]

    def passes(self, draft: Sentence) -> bool:
        """Whether a draft is scored, and every critic passes it."""
        return draft in self.scored and not self.refuses(draft)

    def refuses(self, draft: Sentence) -> bool:
        """Whether a critic has failed it."""
        return any(loss > self._objective.critics[critic] for critic, loss in self.verdicts(draft).items())

    def verdicts(self, draft: Sentence) -> dict[Weighted, float]:
        """The unweighted loss of each critic that has been asked."""
        parts = self._terms.get(draft) or self._partial.get(draft, {})
        asked = (critic for critic in self._objective.critics if critic.name in parts)
        return {critic: parts[critic.name] / critic.weight_for(self._request) for critic in asked}

    def confidence(self, draft: Sentence) -> float | None:
        """The critics' probability that a draft is good: 1 if there is none, and None until it is scored or refused."""
        return math.exp(-sum(self.verdicts(draft).values())) if draft in self.scored or self.refuses(draft) else None

    def partial_loss(self, draft: Sentence) -> float:
        """A draft's loss, or as much of it as is known."""
        return self.scored[draft] if draft in self.scored else sum(self._partial.get(draft, {}).values())

    async def score(self, drafts: Sequence[Sentence], bound: float = math.inf, judges: int | None = None) -> None:
        """Term by term, the quick ones first. A draft drops out once the terms left cannot bring it under the bound.

        Given a number of `judges`, only so many critics are asked, and none about a draft that another has refused.
        Drafts are then left half scored.
        """
        stages, critics = self._objective.stages, self._objective.critics
        live = {draft: self._partial.setdefault(draft, {}) for draft in drafts if draft not in self.scored}
        asked = stages if judges is None else stages[: len(stages) - len(critics) + judges]
        for stage in asked:
            if bound < math.inf and not stage.term.quick:
                live = {draft: parts for draft, parts in live.items() if self._least(parts) < bound + 1 / RESOLUTION}
            if judges is not None and stage in critics:
                live = {draft: parts for draft, parts in live.items() if not self.refuses(draft)}
            await self._add(stage, {draft: parts for draft, parts in live.items() if stage.name not in parts})
        for draft in live if len(asked) == len(stages) else ():
            self._close(draft, self._partial.pop(draft))

    def _least(self, parts: Mapping[str, float]) -> float:
        stages = self._objective.stages
        return sum(parts.get(stage.name, stage.weight_for(self._request) * stage.term.floor) for stage in stages)

    async def _add(self, stage: Weighted, lacking: Mapping[Sentence, dict[str, float]]) -> None:
        if pairs := [(self._request, self._rules.finish(draft)) for draft in lacking]:
            losses = stage.losses(pairs) if stage.term.quick else await ask(stage.losses, pairs)
            for parts, loss in zip(lacking.values(), losses, strict=True):
                parts[stage.name] = loss

    def _close(self, draft: Sentence, parts: dict[str, float]) -> None:
        critics = self._objective.critics
        self.scored[draft] = round(math.fsum(parts.values()) * RESOLUTION) / RESOLUTION
        if critics or self.scored[draft] < self._lowest:  # a chain's many sentences are not all worth the memory
            self._lowest, self._terms[draft] = min(self._lowest, self.scored[draft]), parts

    def add_scored(self, draft: Sentence, parts: dict[str, float]) -> None:
        """Cache the loss of a draft, given the weighted loss of every term."""
        if draft not in self.scored:
            self._partial.pop(draft, None)
            self._close(draft, parts)

    async def terms(self, drafts: Sequence[Sentence]) -> list[dict[str, float]]:
        """Each term's weighted loss on the finished texts, as the term itself gives it."""
        found: list[dict[str, float]] = [{} for _ in drafts]
        for term in self._objective.terms:
            lacking = {}
            for draft, parts in zip(drafts, found, strict=True):
                if draft in self._terms and (draft, term.name) not in self._unverified:
                    parts[term.name] = self._terms[draft][term.name]
                else:
                    lacking[draft] = parts
            await self._add(term, lacking)
        return found

    def cache_term(self, draft: Sentence, term: Term, loss: float) -> None:
        """Note a term's unweighted loss, which a searcher has found on its way, so that it is not asked again."""
        for stage in self._objective.stages:
            if stage.term is term and draft not in self.scored:
                self._partial.setdefault(draft, {}).setdefault(stage.name, stage.weight_for(self._request) * loss)
                if not (isinstance(term, Likelihood) and term.model.exact):  # else the same bits would come again
                    self._unverified.add((draft, stage.name))

    def waive(self, draft: Sentence, term: Term) -> None:
        """Let a draft pass a critic unasked, at a loss of 0."""
        for stage in self._objective.stages:
            if stage.term is term and draft not in self.scored:
                self._partial.setdefault(draft, {}).setdefault(stage.name, 0.0)

    def forget(self, draft: Sentence) -> None:
        """Drop a draft that is half scored, so that it cannot become a result."""
        self._partial.pop(draft, None)
