"""Settles the doubts about a glossary's terms and banned words: by the critic, and by the likelihood of each option."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from g2lc.models.language_model import LanguageModel
from g2lc.models.loader import ModelLoader
from g2lc.models.prompt import Prompt
from g2lc.objectives.objective import Objective
from g2lc.objectives.terms.critic import Critic, log_odds
from g2lc.request import Request
from g2lc.style.sense_queries import SenseQuery, Verdict
from g2lc.support import settings
from g2lc.text.changes import shared_start
from g2lc.text.sentence import Sentence

_WORDS_AFTER = 4  # of a replacement, that count for its likelihood. Later ones tell more of the topic than of the fit


@dataclass(frozen=True)
class Sense:
    """The test of a replacement. It fits if the critic's log-odds, plus `by_likelihood` times its gain, reach `least`.

    `critic` is set out as the term of that name is, and `prompt` is what the likelihood is taken under.
    """

    critic: dict[str, Any]
    prompt: Prompt
    by_likelihood: settings.Amount = 0.0
    least: float = 0.0


def _openings(doubt: SenseQuery) -> list[str]:
    """The sentence and its options, up to a few words after they last differ."""
    texts = [text.split(" ") for text in (doubt.sentence, *doubt.options)]
    shared = min(shared_start(texts[0][::-1], words[::-1]) for words in texts[1:])
    return [" ".join(words[: len(words) - max(0, shared - _WORDS_AFTER)]) for words in texts]


class SenseChecker:
    """Without a critic, every term is replaced in its likeliest way, and every ban is left to the search."""

    def __init__(self, library: ModelLoader, objective: Objective, sense: Mapping[str, Any] | None) -> None:
        self._library, self._objective = library, objective
        self._of_rewrites = objective.find(Critic)
        self._sense = settings.build(Sense, sense, "sense") if sense and self._of_rewrites else None

    @cached_property
    def _judges(self) -> tuple[Critic, LanguageModel]:
        """The critic's model, under the two prompts of `sense`."""
        assert self._of_rewrites and self._sense
        library, name = self._library, self._of_rewrites.model.name
        critic = settings.build(Critic, self._sense.critic, "sense.critic", library=library, model=name)
        return critic, library.generator(name, self._sense.prompt)

    def verdicts(self, doubts: Sequence[SenseQuery]) -> list[Verdict]:
        deletions = [doubt for doubt in doubts if doubt.kind == "deletion"]
        found = dict(zip(deletions, self._deletions(deletions), strict=True))
        terms = [doubt for doubt in doubts if doubt.kind != "deletion"]
        for doubt, scores in zip(terms, self.scores(terms) if terms else (), strict=True):
            least = self._sense.least if self._sense and doubt.kind == "sense" else -math.inf
            ranked = sorted(range(len(scores)), key=scores.__getitem__, reverse=True)
            found[doubt] = tuple(at for at in ranked if scores[at] >= least)
        return [found[doubt] for doubt in doubts]

    def _deletions(self, doubts: Sequence[SenseQuery]) -> list[Verdict]:
        """One look by the critic, as at any rewrite."""
        if not (critic := self._of_rewrites):
            return [()] * len(doubts)
        pairs = [(Request(doubt.sentence), Sentence(doubt.options[0])) for doubt in doubts]
        losses = critic.verdicts(pairs)
        return [(0,) if losses.get(pair, 0.0) <= critic.most_alone else () for pair in pairs]

    def scores(self, doubts: Sequence[SenseQuery]) -> list[list[float]]:
        """For each option of each doubt: the higher, the better it fits."""
        requests = [Request(doubt.sentence) for doubt in doubts for _ in doubt.options]
        options = [Sentence(option) for doubt in doubts for option in doubt.options]
        if self._sense:
            # The critic hardly tells "login" from "log in", so there the gain counts in full.
            shares = (1 if doubt.sounds_alike else self._sense.by_likelihood for doubt in doubts for _ in doubt.options)
            parts = zip(self._judges[0].losses(requests, options), shares, self._gains(doubts), strict=True)
            found = (log_odds(loss) + share * gain for loss, share, gain in parts)
        else:
            found = (-loss for loss in self._objective.proposal_term.losses(requests, options))
        return [[next(found) for _ in doubt.options] for doubt in doubts]

    def _gains(self, doubts: Sequence[SenseQuery]) -> list[float]:
        """How much likelier each option is than its sentence, in nats."""
        model, texts = self._judges[1], [Sentence(text) for doubt in doubts for text in _openings(doubt)]
        losses = iter(model.nll([model.format_prompt("", "")] * len(texts), texts))
        return [first - next(losses) for doubt, first in zip(doubts, losses, strict=False) for _ in doubt.options]
