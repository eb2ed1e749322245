"""Shallow fusion (Gulcehre et al. 2015): a generator's beam search, with a language model's say in each word."""

from collections.abc import Iterator
from typing import ClassVar

from g2lc.errors import ConfigError
from g2lc.models.language_model import Gap, NextTokens, rounded
from g2lc.objectives.objective import Objective, Weighted
from g2lc.objectives.terms.likelihood import Fluency, Generator
from g2lc.searchers.decoding.hypotheses import Beam
from g2lc.searchers.plain_beam import PlainBeamSearch
from g2lc.text.sentence import Sentence


def _term(objective: Objective, kind: type) -> Weighted:
    if found := next((part for part in objective.terms if isinstance(part.term, kind)), None):
        return found
    raise ConfigError("shallow-fusion needs both --generator and --lm, each with a weight above 0")


class FusedBeam(Beam):
    """A beam in which each token that the generator offers also pays the language model for its text."""

    def advance(self, first: int, next_tokens: Iterator[NextTokens]) -> None:
        fluency, generator = (_term(self.problem.objective, kind) for kind in (Fluency, Generator))
        assert isinstance(fluency.term, Fluency)
        model, weight, offers = fluency.term.model, fluency.weight / generator.weight, list(next_tokens)
        # A hypothesis's text runs ahead of its tokens where it is bound to more, so the text is made from those.
        written = [Sentence(self.model.joined_text(self.prompt, (*h.path, h.tokens[0])[1:]).strip()) for h in self.live]
        asked = [[move.tokens[0] for move in h.moves] for h in self.live]
        words = [
            {token: self.model.text(self.prompt, token).strip() for token in (*offer.tokens, *own)}
            for offer, own in zip(offers, asked, strict=True)
        ]
        gaps = [
            Gap(text, len(text), 1, tuple(filter(None, own.values()))) for text, own in zip(written, words, strict=True)
        ]
        scores = model.next_words([""] * len(gaps), gaps)
        ends = [rounded(-losses[-1:])[0] for losses in model.vector_nll([""] * len(gaps), model.embed_all(written))]
        fused = []
        for offer, own, texts, said, end in zip(offers, asked, words, scores, ends, strict=True):
            extra = {t: weight * (end if t == self.model.end else said.get(text, 0.0)) for t, text in texts.items()}
            best = sorted(((p + extra[t], t) for t, p in zip(offer.tokens, offer.scores, strict=True)), reverse=True)
            answers = [p + extra[t] for t, p in zip(own, offer.asked, strict=True)]
            fused.append(NextTokens([t for _, t in best], [p for p, _ in best], answers))
        super().advance(first, iter(fused))


class ShallowFusion(PlainBeamSearch):
    """The method `shallow-fusion`. The language model counts by its term's weight over the generator's."""

    kind: ClassVar[type[Beam]] = FusedBeam

    def check(self, objective: Objective) -> None:
        for kind in (Fluency, Generator):
            _term(objective, kind)
