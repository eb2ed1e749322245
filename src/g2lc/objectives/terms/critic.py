"""The critic: a frozen chat model that is asked yes-or-no questions about a draft."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import get_args

import torch
from torch import Tensor
from torch.nn.functional import logsigmoid

from g2lc.constraints.request import Request
from g2lc.errors import ConfigError
from g2lc.models.huggingface.questioned import Inquiry, QuestionedModel, answered
from g2lc.models.loader import ModelLoader
from g2lc.models.prompt import Example, Prompt
from g2lc.models.tokens import Vectors
from g2lc.objectives.rewrites import Case, brought_in, case_of, meant_source
from g2lc.objectives.term import VectorTerm
from g2lc.settings import Share
from g2lc.text.sentence import Sentence


@dataclass(frozen=True)
class Question:
    """What the critic is asked, and about which requests. A good text gets a yes."""

    ask: str
    cases: tuple[Case, ...] = get_args(Case)


@dataclass(frozen=True)
class Verdict:
    """An example for the critic: a text, and the answers about it up to the first no."""

    text: str
    answers: tuple[bool, ...]
    source: str = ""
    instruction: str = ""
    keywords: str = ""
    case: Case = "whole"


class Critic(VectorTerm):
    """-log P(a yes to every question). A draft passes if that probability reaches the `guard`.

    The model only ever reads a user's text inside a turn of the user's, and its answers are read from its logits. The
    source itself, with its glossary applied, is the user's own word, and passes unasked.
    """

    model: QuestionedModel
    floor = 0.0

    def __init__(
        self, library: ModelLoader, model: str, instruction: str, questions: tuple[Question, ...],
        examples: tuple[Verdict, ...] = (), cue: str = "Text:", guard: Share = 0.5,
    ) -> None:  # fmt: skip
        self._questions, self._cue = questions, cue
        self.most = -math.log(guard) if guard else math.inf
        turns = tuple(map(self._turn, examples))
        self.model = library.critic(model, Prompt("{source}", instruction=instruction, examples=turns))
        self._inquiry = lru_cache(maxsize=1024)(self._inquire)

    def _asked(self, case: Case) -> tuple[str, ...]:
        asked = tuple(question.ask for question in self._questions if case in question.cases)
        if not asked:
            raise ConfigError(f"the critic has no question for the case {case!r}")
        return asked

    def _opening(self, instruction: str, source: str, keywords: str) -> str:
        """What stands before the text. Each part is on one line, so that none can pass for another."""
        parts = {"Task": instruction, "Source": source, "Required words": keywords}
        lines = [f"{name}: {' '.join(text.split())}" for name, text in parts.items() if text.strip()]
        return "\n".join([*lines, self._cue])

    def _turn(self, example: Verdict) -> Example:
        asked = self._asked(example.case)[: len(example.answers)]
        if len(asked) < len(example.answers):
            raise ConfigError(f"the critic's example {example.text!r} has more answers than questions")
        opening = self._opening(example.instruction, example.source, example.keywords)
        return Example(answered(asked, example.answers), source=f"{opening} {example.text}")

    def _inquire(self, request: Request) -> Inquiry:
        """Words that a rewrite had to bring in are named, or they would count as facts that it added."""
        new = ", ".join(forms[0] for forms in brought_in(request))
        return Inquiry(self._opening(request.instruction, meant_source(request), new), self._asked(case_of(request)))

    def losses(self, requests: Sequence[Request], sentences: Sequence[Sentence]) -> Sequence[float]:
        pairs = list(zip(requests, sentences, strict=True))
        asked = [(request, text) for request, text in pairs if not request.is_own_text(text.text)]
        odds = self.model.log_odds([self._inquiry(request) for request, _ in asked], [text for _, text in asked])
        found = {pair: -float(logsigmoid(own).sum()) for pair, own in zip(asked, odds, strict=True)}
        return [found.get(pair, 0.0) for pair in pairs]

    def vector_losses(self, requests: Sequence[Request], sentences: Sequence[Vectors]) -> Tensor:
        odds = self.model.vector_log_odds(list(map(self._inquiry, requests)), sentences)
        return torch.stack([-logsigmoid(own).sum() for own in odds])
