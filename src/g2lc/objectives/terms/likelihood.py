"""The terms that are a sentence's likelihood under a left-to-right model."""

from collections.abc import Sequence
from functools import lru_cache

from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from g2lc.constraints.matcher import Matcher
from g2lc.constraints.request import Request
from g2lc.models.language_model import LanguageModel
from g2lc.models.loader import ModelLoader
from g2lc.models.prompt import Prompt
from g2lc.models.tokens import Vectors
from g2lc.objectives.term import VectorTerm
from g2lc.text.sentence import Sentence


class Likelihood(VectorTerm):
    """A sentence's negative log-likelihood under a language model."""

    model: LanguageModel
    floor = 0.0

    def __init__(self, model: LanguageModel) -> None:
        self.model = model

    def prompt(self, request: Request) -> str:
        return ""

    def losses(self, requests: Sequence[Request], sentences: Sequence[Sentence]) -> Sequence[float]:
        return self.model.nll(list(map(self.prompt, requests)), sentences)

    def token_losses(self, requests: Sequence[Request], sentences: Sequence[Vectors]) -> list[Tensor]:
        return self.model.vector_nll(list(map(self.prompt, requests)), sentences)

    def vector_losses(self, requests: Sequence[Request], sentences: Sequence[Vectors]) -> Tensor:
        tokens = self.token_losses(requests, sentences)
        totals = pad_sequence(tokens, batch_first=True).sum(1)
        return totals + totals.new_tensor([vectors.encoding.oov_penalty for vectors in sentences])


class Fluency(Likelihood):
    """Equation 4: the negative log-likelihood under the language model."""

    def __init__(self, library: ModelLoader, model: str) -> None:
        super().__init__(library.language_model(model))


class Generator(Likelihood):
    """Equation 7: the negative log-likelihood under a generator that is shown the request."""

    def __init__(self, library: ModelLoader, model: str, prompt: Prompt | None = None) -> None:
        super().__init__(library.generator(model, prompt or Prompt("{keywords} {source}")))
        self._asking = lru_cache(maxsize=1024)(self._ask)

    def prompt(self, request: Request) -> str:
        return self._asking(request)

    def _ask(self, request: Request) -> str:
        keywords = [keyword.forms[0] for keyword in Matcher(request).keywords.items]
        asked = self.model.format_prompt(", ".join(keywords), request.source.strip())
        return f"{request.instruction.strip()}\n{asked}" if request.instruction and self.model.takes_orders else asked
