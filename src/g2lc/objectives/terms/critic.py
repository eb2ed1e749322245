"""The critic: a frozen chat model that is asked yes-or-no questions about a draft."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from statistics import median
from typing import get_args

from torch.nn.functional import logsigmoid

from g2lc.errors import ConfigError
from g2lc.models.huggingface.questioned import Inquiry, QuestionedModel, answered
from g2lc.models.loader import ModelLoader
from g2lc.models.prompt import Example, Prompt
from g2lc.objectives.rewrites import Case, brought_in, case_of
from g2lc.objectives.term import Term
from g2lc.request import Request
from g2lc.support.settings import Positive, Share
from g2lc.text.sentence import Sentence

_MOST_SCALING = 4.0  # of another model's log-odds, either way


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


@dataclass(frozen=True)
class Reference:
    """The model that a guard was set on, and its median log-odds where an example that it is not shown has a yes."""

    model: str
    log_odds: Positive


def log_odds(loss: float) -> float:
    """Of the probability whose negative logarithm is the loss."""
    return -math.log(max(-math.expm1(-loss), 1e-9)) - loss


class Critic(Term):
    """-log P(a yes to every question). A draft passes if that probability reaches the `guard`.

    The model only ever reads a user's text inside a turn of the user's, and its answers are read from its logits. The
    source itself is the user's own word, and passes unasked. So does the text of any request that is not one of
    its `cases`. Beside a meaning check, a `leniency` multiplies the guard.

    It cannot continue from the writer's KV cache, because its own examples must come before the text.
    """

    model: QuestionedModel
    floor = 0.0
    expensive = True

    def __init__(
        self, library: ModelLoader, model: str, instruction: str, questions: tuple[Question, ...],
        examples: tuple[Verdict, ...] = (), cue: str = "Text:", guard: Share = 0.5,
        tuned_on: Reference | None = None, cases: tuple[Case, ...] = get_args(Case), leniency: Share = 1.0,
    ) -> None:  # fmt: skip
        self._questions, self._cue, self.cases = questions, cue, cases
        self.most_alone = -math.log(guard) if guard else math.inf  # where no other critic judges the text
        self.most = self.most_alone - math.log(leniency) if leniency else math.inf
        self._examples, self._reference = examples, tuned_on if tuned_on and tuned_on.model != model else None
        self._shown = partial(self._prompted, library, model, instruction)
        self.model = self._shown(examples)
        self._inquiry = lru_cache(maxsize=1024)(self._inquire)

    def _prompted(
        self, library: ModelLoader, model: str, instruction: str, shown: Sequence[Verdict]
    ) -> QuestionedModel:
        return library.critic(
            model, Prompt("{source}", instruction=instruction, examples=tuple(map(self._turn, shown)))
        )

    @cached_property
    def scale(self) -> float:
        """Temperature scaling, which makes another model as sure of a good text as the one that the guard was set on.

        Each half of the examples is judged by the model when it is shown the other half.
        """
        middle = len(self._examples) // 2
        if not (self._reference and middle):
            return 1.0
        halves, of_yes = (self._examples[:middle], self._examples[middle:]), list[float]()
        for shown, judged in (halves, halves[::-1]):
            inquiries, texts = list(map(self._inquiry_of, judged)), [Sentence(one.text) for one in judged]
            for example, odds in zip(judged, self._shown(shown).log_odds(inquiries, texts), strict=True):
                of_yes += [value for value, yes in zip(odds.tolist(), example.answers, strict=True) if yes]
        usual = median(of_yes or [0])
        return min(max(self._reference.log_odds / usual, 1 / _MOST_SCALING), _MOST_SCALING) if usual > 0 else 1.0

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

    def _inquiry_of(self, example: Verdict) -> Inquiry:
        asked = self._asked(example.case)[: len(example.answers)]
        if len(asked) < len(example.answers):
            raise ConfigError(f"the critic's example {example.text!r} has more answers than questions")
        return Inquiry(self._opening(example.instruction, example.source, example.keywords), asked)

    def _turn(self, example: Verdict) -> Example:
        opening, asked = self._inquiry_of(example)
        return Example(answered(asked, example.answers), source=f"{opening} {example.text}")

    def _inquire(self, request: Request) -> Inquiry:
        """Words that a rewrite had to bring in are named, or they would count as facts that it added."""
        new = ", ".join(forms[0] for forms in brought_in(request))
        return Inquiry(self._opening(request.instruction, request.source, new), self._asked(case_of(request)))

    def losses(self, requests: Sequence[Request], sentences: Sequence[Sentence]) -> Sequence[float]:
        pairs = list(zip(requests, sentences, strict=True))
        found = self.verdicts([pair for pair in pairs if case_of(pair[0]) in self.cases])
        return [found.get(pair, 0.0) for pair in pairs]

    def verdicts(self, pairs: Sequence[tuple[Request, Sentence]]) -> dict[tuple[Request, Sentence], float]:
        """Return the loss of each text that is not its own source, whatever the case of its request."""
        asked = [(request, text) for request, text in pairs if not request.is_own_text(text.text)]
        odds = self.model.log_odds([self._inquiry(request) for request, _ in asked], [text for _, text in asked])
        return {pair: -float(logsigmoid(self.scale * own).sum()) for pair, own in zip(asked, odds, strict=True)}
