"""The terms that are a sentence's likelihood under a left-to-right model."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from g2lc.models.language_model import LanguageModel
from g2lc.models.loader import ModelLoader
from g2lc.models.prompt import Prompt
from g2lc.models.tokens import Encoding, Vectors
from g2lc.objectives.orders import keywords_of, question_for
from g2lc.objectives.term import TokenTerm
from g2lc.request import Request
from g2lc.support.settings import Amount, Share
from g2lc.text.sentence import Sentence

_BOLD_TRIGRAM = 2.0  # nats against each run of three tokens from the source, at a novelty of 1


class CopyPenalties(NamedTuple):
    """What a writer pays, in nats, for the first word of its source, and for each run of three of its tokens."""

    first_word: float = 0.0
    trigram: float = 0.0


class Likelihood(TokenTerm):
    """A sentence's negative log-likelihood under a language model, or its `mean` for each token and the end."""

    model: LanguageModel
    floor = 0.0

    def __init__(self, model: LanguageModel, mean: bool = False) -> None:
        self.model, self.mean = model, mean

    def divisor(self, encoding: Encoding) -> int:
        return len(encoding.ids) + 1 if self.mean else 1

    def prompt(self, request: Request) -> str:
        return ""

    def copy_penalties(self, request: Request) -> CopyPenalties:
        """Return what the model pays for copying the source, when it writes."""
        return CopyPenalties()

    def losses(self, requests: Sequence[Request], sentences: Sequence[Sentence]) -> Sequence[float]:
        sums = self.model.nll(list(map(self.prompt, requests)), sentences)
        if not self.mean:
            return sums
        return [loss / self.divisor(self.model.encode(s)) for loss, s in zip(sums, sentences, strict=True)]

    def token_losses(self, requests: Sequence[Request], sentences: Sequence[Vectors]) -> list[Tensor]:
        return self.model.vector_nll(list(map(self.prompt, requests)), sentences)

    def vector_losses(self, requests: Sequence[Request], sentences: Sequence[Vectors]) -> Tensor:
        tokens = self.token_losses(requests, sentences)
        totals = pad_sequence(tokens, batch_first=True).sum(1)
        totals = totals + totals.new_tensor([vectors.encoding.oov_penalty for vectors in sentences])
        return totals / totals.new_tensor([self.divisor(vectors.encoding) for vectors in sentences])


class Fluency(Likelihood):
    """Equation 4: the negative log-likelihood under the language model."""

    def __init__(self, library: ModelLoader, model: str, mean: bool = False) -> None:
        super().__init__(library.language_model(model), mean)


class Generator(Likelihood):
    """Equation 7: the negative log-likelihood under a generator that is shown the request.

    A chat model is also told the request's rules, in words, and the `novelty` where the request names none. When it
    writes, it pays `new_start` nats for the first word of the source, and `fresh` for each run of three tokens from it.
    """

    def __init__(
        self, library: ModelLoader, model: str, prompt: Prompt | None = None, mean: bool = False,
        novelty: Share | None = None, new_start: Amount = 0.0, fresh: Amount = 0.0,
    ) -> None:  # fmt: skip
        self._prompt, self._novelty = prompt or Prompt("{keywords} {source}"), novelty
        self._penalties = CopyPenalties(new_start, fresh)
        super().__init__(library.generator(model, self._prompt), mean)
        self._asking = lru_cache(maxsize=1024)(self._ask)

    def prompt(self, request: Request) -> str:
        return self._asking(request)

    def copy_penalties(self, request: Request) -> CopyPenalties:
        novelty = self._told(request).novelty
        if novelty is None:
            return self._penalties
        if novelty < 0.5:
            return CopyPenalties()
        return self._penalties._replace(trigram=max(self._penalties.trigram, _BOLD_TRIGRAM * (2 * novelty - 1)))

    def _told(self, request: Request) -> Request:
        return replace(request, novelty=self._novelty) if self.model.chats and request.novelty is None else request

    def _ask(self, request: Request) -> str:
        if self.model.chats:
            return question_for(self._told(request), self._prompt)
        asked = self.model.format_prompt(keywords_of(request), request.source.strip())
        return f"{request.instruction.strip()}\n{asked}" if request.instruction and self.model.takes_orders else asked
