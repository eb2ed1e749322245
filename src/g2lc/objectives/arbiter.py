"""Settles the doubts about a glossary's terms and banned words: by the critic, and by the likelihood of each option."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from g2lc import settings
from g2lc.constraints.request import Request
from g2lc.models.huggingface.questioned import Inquiry, QuestionedModel, answered
from g2lc.models.language_model import LanguageModel
from g2lc.models.loader import ModelLoader
from g2lc.models.prompt import Example, Prompt
from g2lc.objectives.objective import Objective
from g2lc.objectives.terms.critic import Critic
from g2lc.style.doubts import Doubt, Verdict
from g2lc.text.sentence import Sentence


@dataclass(frozen=True)
class Fit:
    """An example for the critic: a sentence, the same with a term replaced, and whether the replacement fits."""

    sentence: str
    term: str
    replacement: str
    edited: str
    fits: bool


@dataclass(frozen=True)
class Sense:
    """How the critic is asked. A replacement fits if its log-odds, plus `by_likelihood` times its gain, reach `least`."""

    instruction: str
    question: str
    examples: tuple[Fit, ...] = ()
    by_likelihood: settings.Amount = 0.0
    least: float = 0.0


def _opening(sentence: str, term: str, replacement: str) -> str:
    return f'Original: {sentence}\nChange: "{term}" to "{replacement}"\nEdited:'


class Arbiter:
    """Without a critic, every term is replaced in its likeliest way, and every ban is left to the search."""

    def __init__(self, library: ModelLoader, objective: Objective, sense: Mapping[str, Any] | None) -> None:
        self._library, self._objective = library, objective
        self._critic = next((part.term for part in objective.terms if isinstance(part.term, Critic)), None)
        self._sense = settings.build(Sense, sense, "sense") if sense and self._critic else None

    @cached_property
    def _questioned(self) -> QuestionedModel:
        assert self._critic and self._sense
        sense = self._sense
        examples = (
            Example(
                answered([sense.question], [one.fits]),
                source=f"{_opening(one.sentence, one.term, one.replacement)} {one.edited}",
            )
            for one in sense.examples
        )
        prompt = Prompt("{source}", instruction=sense.instruction, examples=tuple(examples))
        return self._library.critic(self._critic.model.name, prompt)

    @cached_property
    def _unprompted(self) -> LanguageModel:
        assert self._critic
        return self._library.language_model(self._critic.model.name)

    def verdicts(self, doubts: Sequence[Doubt]) -> list[Verdict]:
        deletions = [doubt for doubt in doubts if doubt.kind == "deletion"]
        found = dict(zip(deletions, self._deletions(deletions), strict=True))
        terms = [doubt for doubt in doubts if doubt.kind != "deletion"]
        for doubt, scores in zip(terms, self.scores(terms), strict=True):
            least = self._sense.least if self._sense and doubt.kind == "sense" else -math.inf
            ranked = sorted(range(len(scores)), key=scores.__getitem__, reverse=True)
            found[doubt] = tuple(at for at in ranked if scores[at] >= least)
        return [found[doubt] for doubt in doubts]

    def _deletions(self, doubts: Sequence[Doubt]) -> list[Verdict]:
        """One look by the critic, as at any rewrite."""
        if not self._critic:
            return [()] * len(doubts)
        texts = [Sentence(doubt.options[0]) for doubt in doubts]
        losses = self._critic.losses([Request(doubt.sentence) for doubt in doubts], texts)
        return [(0,) if loss <= self._critic.most else () for loss in losses]

    def gains(self, doubts: Sequence[Doubt]) -> list[list[float]]:
        """How much likelier each option is than its sentence, in nats."""
        pairs = [(doubt, Sentence(text)) for doubt in doubts for text in (doubt.sentence, *doubt.options)]
        texts = [text for _, text in pairs]
        if self._critic:
            losses = iter(self._unprompted.nll([""] * len(texts), texts))
        else:
            losses = iter(self._objective.proposal_term.losses([Request(doubt.sentence) for doubt, _ in pairs], texts))
        return [[first - next(losses) for _ in doubt.options] for doubt, first in zip(doubts, losses, strict=False)]

    def log_odds(self, doubts: Sequence[Doubt]) -> list[list[float]]:
        """The critic's, that each option fits."""
        assert self._sense
        asked = [(doubt, at) for doubt in doubts for at in range(len(doubt.options))]
        inquiries = [
            Inquiry(_opening(d.sentence, d.term, d.replacements[at]), (self._sense.question,)) for d, at in asked
        ]
        odds = iter(self._questioned.log_odds(inquiries, [Sentence(doubt.options[at]) for doubt, at in asked]))
        return [[float(next(odds)) for _ in doubt.options] for doubt in doubts]

    def scores(self, doubts: Sequence[Doubt]) -> list[list[float]]:
        """For each option of each doubt: the higher, the better it fits."""
        if not doubts:
            return []
        if not self._sense:
            return self.gains(doubts)
        pairs = zip(self.log_odds(doubts), self.gains(doubts), strict=True)
        return [[one + self._sense.by_likelihood * gain for one, gain in zip(*pair, strict=True)] for pair in pairs]
