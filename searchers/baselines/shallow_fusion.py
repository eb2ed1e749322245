"""Shallow fusion (Gulcehre et al. 2015): a generator's beam search, with a language model's say in each word."""

from collections.abc import Iterator

from g2lc.errors import ConfigError
from g2lc.models.language_model import Gap, NextTokens, rounded
from g2lc.objectives.objective import Objective, Weighted
from g2lc.objectives.terms.likelihood import Fluency, Generator
from g2lc.searchers.baselines.plain_beam import PlainBeamSearch
from g2lc.searchers.core.problem import Problem
from g2lc.searchers.decoding.hypotheses import Beam
from g2lc.searchers.decoding.sentence_policy import SentencePolicy
from g2lc.text.sentence import Sentence


def _term(objective: Objective, kind: type) -> Weighted:
    if found := next((part for part in objective.terms if isinstance(part.term, kind)), None):
        return found
    raise ConfigError("shallow-fusion needs both --generator and --lm, each with a weight above 0")


class FusedBeam(Beam):
    """A beam in which each token that the generator offers also pays the language model for its text."""

    def __init__(self, policy: SentencePolicy, objective: Objective) -> None:
        super().__init__(policy)
        fluency, generator = (_term(objective, kind) for kind in (Fluency, Generator))
        assert isinstance(fluency.term, Fluency)
        self._fluency, self._weight = fluency.term.model, fluency.weight / generator.weight

    def advance(self, first: int, next_tokens: Iterator[NextTokens]) -> None:
        offers, model, prompts = list(next_tokens), self._fluency, [""] * len(self.live)
        # A hypothesis's text runs ahead of its tokens where it is bound to more, so the text is made from those.
        written = [Sentence(self.model.joined_text(self.prompt, (*h.path, h.tokens[0])[1:]).strip()) for h in self.live]
        asked = [[move.tokens[0] for move in h.moves] for h in self.live]
        gaps = [
            Gap(text, len(text), 1, tuple(filter(None, map(self._word, (*offer.tokens, *own)))))
            for text, offer, own in zip(written, offers, asked, strict=True)
        ]
        ends = [rounded(-losses[-1:])[0] for losses in model.vector_nll(prompts, model.embed_all(written))]
        super().advance(first, map(self._fused, offers, asked, model.next_words(prompts, gaps), ends))

    def _word(self, token: int) -> str:
        return self.model.text(self.prompt, token).strip()

    def _fused(self, offer: NextTokens, asked: list[int], words: dict[str, float], end: float) -> NextTokens:
        def fused(token: int, score: float) -> float:
            return score + self._weight * (end if token == self.model.end else words.get(self._word(token), 0.0))

        best = sorted(zip(map(fused, offer.tokens, offer.scores), offer.tokens, strict=True), reverse=True)
        return NextTokens([token for _, token in best], [p for p, _ in best], list(map(fused, asked, offer.asked)))


class ShallowFusion(PlainBeamSearch):
    """The method `shallow-fusion`. The language model counts by its term's weight over the generator's."""

    def beam(self, problem: Problem, policy: SentencePolicy) -> Beam:
        return FusedBeam(policy, problem.objective)

    def check(self, objective: Objective) -> None:
        for kind in (Fluency, Generator):
            _term(objective, kind)
