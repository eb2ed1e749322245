"""CGMH as its authors' code runs it, which is not the sampler of their paper. `cgmh.py` has that."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

import torch

from g2lc.errors import ConfigError
from g2lc.searchers.baselines.cgmh import metropolis_step
from g2lc.searchers.chains.chain import Chain
from g2lc.searchers.core.problem import Problem, Steps
from g2lc.searchers.editing.random_edits import ACTIONS, draw, fillings
from g2lc.settings import Count, Positive, Share, Size
from g2lc.text.bleu import sentence_bleu
from g2lc.text.english.inflection import inflections
from g2lc.text.english.spelling import is_misspelt, respellings
from g2lc.text.sentence import Sentence, count_words

# What each kind of correction multiplies a sentence's probability by.
FACTORS = {"variant": 1.0, "replace": 0.3, "insert": 0.1, "delete": 0.001}


@dataclass(frozen=True)
class AuthorsCgmh(Chain):
    """The method `cgmh-authors`. It visits the positions in turn, from the left."""

    steps: Steps = 100
    shortlist: Size = 100
    rule: Literal["metropolis", "likeliest"] = "metropolis"  # the second is their corrector's
    factors: Mapping[str, Positive] = field(default_factory=dict)  # laid over its `FACTORS`
    idle: bool = False  # whether a fourth action does nothing
    floor: Share = 0.0  # a move to this share of the probability, or less, is rejected
    floor_every: Count = 0  # if set, that holds only in every other run of so many steps
    least_words: Count = 0  # the result is the best sample of this length, if there is one
    stop_bleu: Share = 0.0  # or else the first whose BLEU to the source is under this

    def __post_init__(self) -> None:
        if unknown := self.factors.keys() - FACTORS.keys():
            raise ConfigError(
                f"methods.cgmh-authors.factors has no {min(unknown)!r}; choose from: {', '.join(FACTORS)}"
            )

    async def search(self, problem: Problem) -> Sentence:
        current, position, source = await self.begin(problem), -1, problem.request.sentence.wording
        visited = [current]
        for step in problem.steps(self.steps):
            span = problem.rules.editable(current)
            position = position + 1 if span.start <= position + 1 <= span.stop else span.start
            if self.rule == "likeliest":
                action, proposal, accepted = await self._likeliest(problem, current, position)
            else:
                action, proposal, accepted = await self._metropolis(problem, current, position, step)
            visited.append(current := proposal if accepted and proposal else current)
            problem.record(step, action, position, accepted, current, proposal=proposal)
            position -= accepted and action == "delete"  # the next word has come to this place
            if source and self.stop_bleu and sentence_bleu(current.wording, [source]) < self.stop_bleu:
                return current
        if self.rule == "likeliest":
            return current
        return min(visited, key=lambda draft: (count_words(draft.text) < self.least_words, problem.scored[draft]))

    async def _metropolis(
        self, problem: Problem, current: Sentence, position: int, step: int
    ) -> tuple[str, Sentence | None, bool]:
        action = problem.random.choice([*ACTIONS, *["none"] * self.idle])
        if action == "none" or (action != "insert" and position not in problem.rules.editable(current)):
            return "none", None, False
        proposal, accepted = await metropolis_step(problem, current, action, position, self.shortlist)
        strict = self.floor and not (self.floor_every and (step - 1) // self.floor_every % 2 == 0)
        if accepted and proposal and strict:
            accepted = problem.scored[current] - problem.scored[proposal] > math.log(self.floor)
        return action, proposal, accepted

    async def _likeliest(self, problem: Problem, current: Sentence, position: int) -> tuple[str, Sentence | None, bool]:
        """One candidate of each kind is drawn, and the likeliest after the `FACTORS` is taken."""
        inserted = await fillings(problem, current, position, self.shortlist)
        kinds = {"insert": dict(zip(inserted, await problem.losses(inserted), strict=True))}
        if position in problem.rules.editable(current):
            kinds |= await _changes(problem, current, position, inserted)
        drawn = {kind: draw(problem, list(own), list(own.values())) for kind, own in kinds.items() if own}
        costs = {
            kind: kinds[kind][draft] - math.log(self.factors.get(kind, FACTORS[kind])) for kind, draft in drawn.items()
        }
        if (best := min(costs, key=costs.__getitem__, default=None)) is None:
            return "none", None, False
        await problem.loss(drawn[best])
        return best, drawn[best], costs[best] < problem.scored[current]


async def _changes(
    problem: Problem, current: Sentence, at: int, inserted: Sequence[Sentence]
) -> dict[str, dict[Sentence, float]]:
    """The candidates that change a word, by kind, each with the loss that it is judged by.

    Another word is judged by the sentence that has it *beside* the old one, and by how like the two are. That is what
    their code does, and it is all that keeps a sentence from drifting.
    """

    def quick(draft: Sentence) -> float:
        return problem.objective.quick_loss(problem.request, draft)

    model, allows, old = problem.objective.proposal_term.model, problem.rules.allows, current.bare[at]
    vectors = model.word_vectors(at, [old, *(draft.bare[at] for draft in inserted)])
    likeness = torch.cosine_similarity(vectors[:1], vectors[1:]).tolist()
    others = {
        current.splice(at, at + 1, [draft.bare[at]]): problem.scored[draft] - math.log(like)
        for draft, like in zip(inserted, likeness, strict=True)
        if like > 0
    }
    variants = (current.splice(at, at + 1, word.split(" ")) for word in _variants(old))
    respelt, shorter = list(filter(allows, variants)), list(filter(allows, [current.splice(at, at + 1, [])]))
    await problem.losses([*respelt, *shorter])
    unknown = model.tokenize_word(current.words[at], False)[
        1
    ]  # their model charges nothing for an unknown word's letters
    return {
        "variant": {draft: problem.scored[draft] for draft in respelt},
        "replace": {draft: loss for draft, loss in others.items() if draft != current and allows(draft)},
        "delete": {draft: problem.scored[draft] + unknown + quick(current) - quick(draft) for draft in shorter},
    }


def _variants(word: str) -> list[str]:
    """A spelling checker's suggestions for a word that it does not know, and else the word's other forms."""
    return [other for other in (respellings(word) if is_misspelt(word) else inflections(word)) if other != word]
