"""Answers the sense queries of a revision, by the critic and by the likelihood of each option."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

from g2lc.glossary.casing import has_own_capitals
from g2lc.models.language_model import LanguageModel
from g2lc.models.loader import ModelLoader
from g2lc.models.prompt import Prompt
from g2lc.objectives.objective import Objective
from g2lc.objectives.terms.critic import Critic, log_odds
from g2lc.request import Request
from g2lc.style.sense_queries import SenseQuery, Verdict
from g2lc.support import settings
from g2lc.text.changes import shared_start
from g2lc.text.english.inflection import is_common
from g2lc.text.sentence import Sentence

_WORDS_AFTER = 4  # of a replacement, that count for its likelihood. Later ones tell more of the topic than of the fit
_PARTS_OF_SPEECH = ("noun", "verb", "adjective", "adverb")


@dataclass(frozen=True)
class Sense:
    """The recipe's key `sense`, which sets out the test of a replacement.

    A replacement fits if the critic's log-odds, plus `by_likelihood` times its gain in likelihood, reach `least`.
    `critic` is set out as the term of that name is, and `prompt` is what the likelihood is taken under.
    `parts_of_speech` is the prompt that asks for the part of speech of a word in square brackets.
    """

    critic: dict[str, Any]
    prompt: Prompt
    by_likelihood: settings.Amount = 0.0
    least: float = 0.0
    parts_of_speech: Prompt | None = None


class SenseChecker:
    """Gives a verdict on each sense query.

    In a recipe with no critic, a term is replaced in its likeliest way whatever its sense, a term whose part of speech
    is in doubt is left, and every ban is left to the search.
    """

    def __init__(self, loader: ModelLoader, objective: Objective, sense: Mapping[str, Any] | None) -> None:
        self._loader = loader
        self._objective = objective
        self._rewrite_critic = objective.find(Critic)
        self._sense = settings.build(Sense, sense, "sense") if sense and self._rewrite_critic else None
        self._rarity = lru_cache(maxsize=4096)(self._measure_rarity)

    def verdicts(self, queries: Sequence[SenseQuery]) -> list[Verdict]:
        """Return the indices of the right options of each query, the best first."""
        deletions = [query for query in queries if query.kind == "deletion"]
        verdicts = dict(zip(deletions, self._deletion_verdicts(deletions), strict=True))
        others = [query for query in queries if query.kind != "deletion"]
        for query, scores in zip(others, self.scores(others), strict=True):
            ranked = sorted(range(len(scores)), key=scores.__getitem__, reverse=True)
            verdicts[query] = tuple(index for index in ranked if scores[index] >= self._threshold(query))
        return [verdicts[query] for query in queries]

    def _threshold(self, query: SenseQuery) -> float:
        """Return the score that an option must reach to be right."""
        if query.kind == "part of speech":
            return 0.0
        if query.kind == "sense" and self._sense:
            return self._sense.least
        return -math.inf

    def _deletion_verdicts(self, queries: Sequence[SenseQuery]) -> list[Verdict]:
        """Return whether each sentence still says the same without its term, as the critic judges any rewrite."""
        critic = self._rewrite_critic
        if not critic:
            return [()] * len(queries)
        pairs = [(Request(query.sentence), Sentence(query.options[0])) for query in queries]
        losses = critic.verdicts(pairs)
        return [(0,) if losses.get(pair, 0.0) <= critic.most_alone else () for pair in pairs]

    def scores(self, queries: Sequence[SenseQuery]) -> list[list[float]]:
        """Return a score for each option of each query that is no deletion. The higher it is, the better the fit."""
        scores = {query: [self._part_of_speech_score(query)] for query in queries if query.kind == "part of speech"}
        replacements = [query for query in queries if query not in scores]
        if replacements:
            flat = iter(self._replacement_scores(replacements))
            for query in replacements:
                scores[query] = [next(flat) for _ in query.options]
        return [scores[query] for query in queries]

    def _part_of_speech_score(self, query: SenseQuery) -> float:
        """Return by how many nats the query's part of speech is likelier than the best of the others."""
        model = self._tagger
        if model is None:
            return -math.inf
        prompts = [model.format_prompt("", query.sentence)] * len(_PARTS_OF_SPEECH)
        answers = [Sentence(part) for part in _PARTS_OF_SPEECH]
        losses = dict(zip(_PARTS_OF_SPEECH, model.nll(prompts, answers), strict=True))
        own_loss = losses.pop(query.options[0])
        return min(losses.values()) - own_loss

    def _replacement_scores(self, queries: Sequence[SenseQuery]) -> list[float]:
        """Return the scores of all the queries' options, in one list."""
        requests = [Request(query.sentence) for query in queries for _ in query.options]
        options = [Sentence(option) for query in queries for option in query.options]
        if not self._sense:
            return [-loss for loss in self._objective.proposal_term.losses(requests, options)]
        losses = self._critic.losses(requests, options)
        swaps = [(query.term, replacement) for query in queries for replacement in query.replacements]
        scores = []
        for (term, replacement), loss, gain in zip(swaps, losses, self._gains(queries), strict=True):
            if _sound_alike(term, replacement):
                # The critic hardly tells "everyday" from "every day", so there the likelihood counts in full.
                likelihood = gain
            else:
                likelihood = self._sense.by_likelihood * (gain + self._rarity(term, replacement))
            scores.append(log_odds(loss) + likelihood)
        return scores

    def _gains(self, queries: Sequence[SenseQuery]) -> list[float]:
        """Return how much likelier each option is than its query's sentence, in nats."""
        losses = iter(self._losses([text for query in queries for text in _openings(query)]))
        gains = []
        for query in queries:
            loss_before = next(losses)
            for _ in query.options:
                gains.append(loss_before - next(losses))
        return gains

    def _measure_rarity(self, term: str, replacement: str) -> float:
        """Return how much less likely a replacement is than its term with no context, in nats, or 0 if it is not.

        "Allowlisted" is unlikely in any sentence, which says nothing of whether it fits this one. A name for an
        ordinary word is another matter: "GCP" is unlikelier than "Cloud" since it claims more.
        """
        if has_own_capitals(replacement) and is_common(term.lower()):
            return 0.0
        if term.istitle():
            term = term.lower()
            replacement = replacement.lower()
        term_loss, replacement_loss = self._losses([f'The term "{term}"', f'The term "{replacement}"'])
        return max(0.0, replacement_loss - term_loss)

    def _losses(self, texts: Sequence[str]) -> Sequence[float]:
        """Return the negative log-likelihood of each text as a line of English."""
        model = self._language_model
        prompts = [model.format_prompt("", "")] * len(texts)
        return model.nll(prompts, [Sentence(text) for text in texts])

    @cached_property
    def _critic(self) -> Critic:
        """The recipe's critic, under the prompt for replacements."""
        assert self._rewrite_critic and self._sense
        model = self._rewrite_critic.model.name
        return settings.build(Critic, self._sense.critic, "sense.critic", library=self._loader, model=model)

    @cached_property
    def _language_model(self) -> LanguageModel:
        """The critic's model, under the prompt for the likelihood."""
        assert self._rewrite_critic and self._sense
        return self._loader.generator(self._rewrite_critic.model.name, self._sense.prompt)

    @cached_property
    def _tagger(self) -> LanguageModel | None:
        """The critic's model, under the prompt for parts of speech, if the recipe has both."""
        if not (self._rewrite_critic and self._sense and self._sense.parts_of_speech):
            return None
        return self._loader.generator(self._rewrite_critic.model.name, self._sense.parts_of_speech)


def _sound_alike(term: str, replacement: str) -> bool:
    """Return True if two phrases differ only in spaces, hyphens and capitals."""
    return re.sub(r"[\s-]", "", term.lower()) == re.sub(r"[\s-]", "", replacement.lower())


def _openings(query: SenseQuery) -> list[str]:
    """Return the query's sentence and its options, each cut off a few words after the last place where they differ."""
    texts = [text.split(" ") for text in (query.sentence, *query.options)]
    shared_ending = min(shared_start(texts[0][::-1], words[::-1]) for words in texts[1:])
    dropped = max(0, shared_ending - _WORDS_AFTER)
    return [" ".join(words[: len(words) - dropped]) for words in texts]
