"""The terms that are a sentence's likelihood under a left-to-right model."""

from collections.abc import Sequence
from functools import lru_cache

import torch
from torch import Tensor

from g2lc.constraints.matcher import Matcher
from g2lc.constraints.request import Request
from g2lc.models.language import LanguageModel
from g2lc.models.library import Library
from g2lc.models.prompt import Prompt
from g2lc.models.tokens import Vectors
from g2lc.objectives.term import VectorTerm
from g2lc.text.sentence import Sentence


class Likelihood(VectorTerm):
    model: LanguageModel
    floor = 0.0

    def __init__(self, model: LanguageModel) -> None:
        self.model = model

    def prompt(self, request: Request) -> str:
        return ""

    def losses(self, requests: Sequence[Request], sentences: Sequence[Sentence]) -> Sequence[float]:
        return self.model.nll(list(map(self.prompt, requests)), sentences)

    def token_losses(
        self, requests: Sequence[Request], sentences: Sequence[Vectors], temperature: float | None = None
    ) -> list[Tensor]:
        return self.model.vector_nll(list(map(self.prompt, requests)), sentences, temperature)

    def vector_losses(
        self, requests: Sequence[Request], sentences: Sequence[Vectors], temperature: float | None = None
    ) -> Tensor:
        tokens = self.token_losses(requests, sentences, temperature)
        return torch.stack([each.sum() + s.encoding.spelling for each, s in zip(tokens, sentences, strict=True)])


class Fluency(Likelihood):
    """Equation 4: the negative log-likelihood under the language model."""

    def __init__(self, library: Library, model: str) -> None:
        super().__init__(library.language_model(model))


class Generator(Likelihood):
    """Equation 7: the negative log-likelihood under a generator that is shown the request."""

    def __init__(self, library: Library, model: str, prompt: Prompt | None = None) -> None:
        super().__init__(library.generator(model, prompt or Prompt("{keywords} {source}")))
        self._asking = lru_cache(maxsize=1024)(self._ask)

    def prompt(self, request: Request) -> str:
        return self._asking(request)

    def _ask(self, request: Request) -> str:
        keywords = [keyword.forms[0] for keyword in Matcher(request).keywords]
        return self.model.asking(", ".join(keywords), request.source.strip())
