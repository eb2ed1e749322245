"""Terms that ask a classifier."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor

from g2lc.meaning.entailment import SAME_MEANING
from g2lc.models.classifier import Classifier
from g2lc.models.loader import ModelLoader
from g2lc.models.tokens import Vectors
from g2lc.objectives.rewrites import brought_in, case_of, without_phrases
from g2lc.objectives.term import TokenTerm
from g2lc.request import Request
from g2lc.support.settings import Share
from g2lc.text.sentence import Sentence

_FOR_A_CLAIM = 0.2  # nats, so that a text in which a required word adds no fact is preferred


def similarity_loss(same_meaning: Tensor) -> Tensor:
    """Equation 3 of G2LC: one minus the recognizer's probability that two sentences mean the same."""
    return 1 - same_meaning


class _Classified(TokenTerm):
    model: Classifier
    floor = 0.0

    @torch.no_grad()
    def losses(self, requests: Sequence[Request], sentences: Sequence[Sentence]) -> Sequence[float]:
        return self.vector_losses(requests, self.model.embed_all(sentences)).tolist()


class Label(_Classified):
    """-log P(label | sentence) under any text classifier: tone, topic, formality."""

    def __init__(self, library: ModelLoader, model: str, label: str) -> None:
        self.model = library.classifier(model)
        self.label = self.model.label(label)

    def vector_losses(self, requests: Sequence[Request], sentences: Sequence[Vectors]) -> Tensor:
        return -self.model.log_probs([[vectors.values] for vectors in sentences])[:, self.label]


class Recognizer(_Classified):
    """Whether the sentence means what the source does, by a classifier of pairs.

    Equation 3 is 1 - P. The default here is -log P, whose gradient does not vanish where the model is sure
    that the meaning is lost. It is asked both ways, as an entailment model must be. With a `guard` it is a
    critic, and a result must reach that probability.
    """

    def __init__(
        self,
        library: ModelLoader,
        model: str,
        label: str | None = None,
        both_ways: bool = True,
        log: bool = True,
        guard: Share = 0.0,
    ) -> None:
        self.model = library.recognizer(model)
        self.label = self.model.label(*([label] if label else SAME_MEANING))
        self.both_ways, self.log = both_ways, log
        self.most = (-math.log(guard) if log else 1 - guard) if guard else math.inf

    @torch.no_grad()
    def losses(self, requests: Sequence[Request], sentences: Sequence[Sentence]) -> Sequence[float]:
        """A text that is to get another label is meant to change its meaning. A guard passes the user's own text."""
        pairs = list(zip(requests, sentences, strict=True))
        asked = [
            (r, text)
            for r, text in pairs
            if not (r.turns_to_a_label or (self.most < math.inf and r.is_own_text(text.text)))
        ]
        found = dict(zip(asked, self._exact(*zip(*asked, strict=True)), strict=True)) if asked else {}
        return [found.get(pair, 0.0) for pair in pairs]

    def _exact(self, requests: Sequence[Request], sentences: Sequence[Sentence]) -> list[float]:
        """Words that the rules bring in are the user's own claim, so a text may also be judged without them."""
        added, lost = self._log_probs(requests, self.model.embed_all(sentences))
        shorter = {}
        for at, (request, text) in enumerate(zip(requests, sentences, strict=True)):
            bare = Sentence(without_phrases(text.text, brought_in(request)))
            if bare.wording and bare != text:
                shorter[at] = bare
        if shorter:
            sources = self._sources([requests[at] for at in shorter])
            rest = self._entailed(list(zip(sources, self.model.embed_all(list(shorter.values())), strict=True)))
            added[list(shorter)] = added[list(shorter)].maximum(rest - _FOR_A_CLAIM)
        return self._loss(added + lost).tolist()

    def vector_losses(self, requests: Sequence[Request], sentences: Sequence[Vectors]) -> Tensor:
        return self._loss(self._log_probs(requests, sentences).sum(0))

    def _loss(self, log_probs: Tensor) -> Tensor:
        return -log_probs if self.log else similarity_loss(log_probs.exp())

    def _sources(self, requests: Sequence[Request]) -> list[Vectors]:
        texts = list(dict.fromkeys(request.source.strip() for request in requests))
        read = dict(zip(texts, self.model.embed_all(list(map(Sentence, texts))), strict=True))
        return [read[request.source.strip()] for request in requests]

    def _entailed(self, pairs: Sequence[tuple[Vectors, Vectors]]) -> Tensor:
        return self.model.log_probs([[first.values, second.values] for first, second in pairs])[:, self.label]

    def _log_probs(self, requests: Sequence[Request], sentences: Sequence[Vectors]) -> Tensor:
        """[2, sentences]: that nothing is added to the source, and that nothing is lost. A cut may lose details."""
        pairs = list(zip(self._sources(requests), sentences, strict=True))
        whole = [at for at, request in enumerate(requests) if self.both_ways and case_of(request) != "cut"]
        added, lost = self._entailed([*pairs, *(pairs[at][::-1] for at in whole)]).split([len(pairs), len(whole)])
        return torch.stack([added, torch.zeros_like(added).index_add(0, self.model.tensor(whole), lost)])
