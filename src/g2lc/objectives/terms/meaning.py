"""The meaning check as a term of the objective."""

import math
from collections.abc import Sequence

from g2lc.meaning.check import MeaningCheck
from g2lc.meaning.rewrite import Rewrite
from g2lc.models.loader import ModelLoader
from g2lc.objectives.rewrites import brought_in, case_of, without_phrases
from g2lc.objectives.term import Term
from g2lc.request import Request
from g2lc.result import MeaningChange
from g2lc.support.settings import Share
from g2lc.text.english.stock_phrases import without_stock_phrase
from g2lc.text.english.tones import without_closing_thanks
from g2lc.text.sentence import Sentence

_FOR_A_CLAIM = 0.95  # of the confidence, so that a text in which a required word adds no fact is preferred
_LEAST_CONFIDENCE = 1e-9


class Meaning(Term):
    """-log of the meaning check's confidence. A draft passes if the confidence reaches the `guard`.

    With `both_ways: false` every text may leave details out. Otherwise only a cut or a summary may.
    """

    floor = 0.0

    def __init__(
        self, library: ModelLoader, model: str, guard: Share = 0.6, label: str | None = None, both_ways: bool = True
    ) -> None:
        self.check = MeaningCheck(library.recognizer(model), guard, label)
        self.most = -math.log(guard) if guard else math.inf
        self._both_ways = both_ways

    def judges(self, request: Request) -> bool:
        """Return whether a request's text must follow from its source. One toward a label, or to a brief, need not."""
        return case_of(request) in ("whole", "cut", "summary") and (request.summarises or not request.writes_freely)

    def losses(self, requests: Sequence[Request], sentences: Sequence[Sentence]) -> Sequence[float]:
        """Return each text's loss. Required words are the user's own claim, so a text is also judged without them."""
        readings = [self._readings(request, text) for request, text in zip(requests, sentences, strict=True)]
        confidences = iter(self.check.confidences([rewrite for own in readings for rewrite, _ in own]))
        best = [max((share * next(confidences) for _, share in own), default=1.0) for own in readings]
        return [-math.log(max(confidence, _LEAST_CONFIDENCE)) for confidence in best]

    def of_pairs(self, pairs: Sequence[tuple[Request, Sentence]]) -> Sequence[float]:
        """Return `losses` for a batch of requests with their texts."""
        return self.losses([request for request, _ in pairs], [text for _, text in pairs])

    def suspects(self, pairs: Sequence[tuple[Request, Sentence]]) -> list[list[MeaningChange]]:
        """Return the words that the gradient names in each text, the most suspect first."""
        return self.check.suspects([self._rewrite(request, text.text) for request, text in pairs])

    def _readings(self, request: Request, text: Sentence) -> list[tuple[Rewrite, float]]:
        """Return the ways to judge a text, each with the share of its confidence that counts."""
        if not self.judges(request) or request.is_own_text(text.text):
            return []
        readings = [(self._rewrite(request, text.text), 1.0)]
        shorter = _without(text.text, brought_in(request))
        if shorter != text.text and Sentence(shorter).wording:
            is_the_source = Sentence(shorter).gist == request.sentence.gist
            readings.append((self._rewrite(request, request.source if is_the_source else shorter), _FOR_A_CLAIM))
        return readings

    def _rewrite(self, request: Request, text: str) -> Rewrite:
        allow_omissions = not self._both_ways or case_of(request) in ("cut", "summary")
        if request.wish and "thank" not in request.source.lower():  # the model takes added thanks for an added fact
            text = without_closing_thanks(text)
        return Rewrite(request.sentence.text, text, allow_omissions, new_tone=bool(request.wish or request.toward))


def _without(text: str, phrases: Sequence[Sequence[str]]) -> str:
    """Return the text without any form of these phrases, or the stock phrase that carries one."""
    forms = sorted((form for forms in phrases for form in forms), key=len, reverse=True)
    return without_phrases(without_stock_phrase(text, forms), phrases) if forms else text
