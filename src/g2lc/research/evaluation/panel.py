"""The panel: a judge of whether a text is good, where a likelihood only tells how usual it is.

A chat model and a language model say whether the text is sound English, and an entailment model whether a rewrite is
true to its source. They are asked as the critics of a search are, but no shipped search recipe has these models.
"""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from g2lc.models.hardware import Hardware, Precision
from g2lc.models.loader import ModelLoader
from g2lc.models.weight_files import weight_files
from g2lc.objectives.rewrites import brought_in, case_of
from g2lc.objectives.terms.classifiers import Recognizer
from g2lc.objectives.terms.critic import Critic, log_odds
from g2lc.request import Request
from g2lc.research.evaluation.judge import Answer, NeuralJudge, Scores, ordinary
from g2lc.support import settings
from g2lc.support.files import replacing
from g2lc.tasks.registry import TASKS
from g2lc.text.sentence import Sentence

MEMORY_VERSION = 1


@dataclass(frozen=True)
class PanelRecipe:
    """The models, and the arguments of the terms `critic` and `recognizer` with which the last two are asked.

    A text is fluent if the chat model's log-odds, less `by_nll` times its NLL for each word, reach `least`.
    """

    language_model: str
    chat_model: str
    entailment_model: str
    fluent: Mapping[str, Any]
    faithful: Mapping[str, Any]
    by_nll: settings.Amount = 0.0
    least: float = 0.0
    precision: Precision = "auto"


class Panel:
    """Gives `fluent` and, for a rewrite, `faithful`: 100 or 0, each with its margin, which passes from 0. Also `nll`.

    Its models are loaded at the first answer that is not in its memory.
    """

    def __init__(self, recipe: PanelRecipe, hardware: Hardware, memory: Path | None = None) -> None:
        self._recipe, self._memory = recipe, memory
        self._library = ModelLoader(hardware.device(), hardware).at(lambda name: recipe.precision)
        self._models = (recipe.language_model, recipe.chat_model, recipe.entailment_model)
        self.methods: Mapping[str, str] = {
            "nll": f"language model {recipe.language_model}",
            "fluent": f"{recipe.chat_model} and {recipe.language_model}",
            "faithful": recipe.entailment_model,
        }
        files = [file.stat() for name in self._models for file in weight_files(self._library.locate(name))]
        self._identity = _digest([asdict(recipe), [(file.st_size, file.st_mtime_ns) for file in files]])
        self._known = self._recalled()

    def _recalled(self) -> dict[str, Scores]:
        """A memory that is damaged, or of another panel, only costs the time to judge again."""
        try:
            stored = json.loads(self._memory.read_bytes()) if self._memory else {}
            return stored["scores"] if (stored["format_version"], stored["panel"]) == self._stamp else {}
        except (OSError, ValueError, KeyError, TypeError):
            return {}

    @property
    def _stamp(self) -> tuple[int, str]:
        return MEMORY_VERSION, self._identity

    def __call__(self, answers: Sequence[Answer]) -> list[Scores]:
        keys = list(map(_key, answers))
        if new := {key: answer for key, answer in zip(keys, answers, strict=True) if key not in self._known}:
            self._known |= zip(new, self._judged(list(new.values())), strict=True)
            if self._memory:
                stored = dict(zip(("format_version", "panel"), self._stamp, strict=True), scores=self._known)
                with replacing(self._memory) as draft:
                    draft.write_text(json.dumps(stored), encoding="utf-8")
        return [self._known[key] for key in keys]

    @cached_property
    def _members(self) -> tuple[NeuralJudge, Critic, Recognizer]:
        recipe = self._recipe
        library = self._library.at(lambda name: recipe.precision, models=self._models)
        return (
            NeuralJudge(recipe.language_model, library),
            settings.build(Critic, recipe.fluent, "fluent", library=library, model=recipe.chat_model),
            settings.build(Recognizer, recipe.faithful, "faithful", library=library, model=recipe.entailment_model),
        )

    def _judged(self, answers: Sequence[Answer]) -> list[Scores]:
        likelihood, critic, recognizer = self._members
        texts, found = [Sentence(ordinary(answer.text)) for answer in answers], likelihood(answers)
        for scores, loss in zip(found, critic.losses([Request()] * len(texts), texts), strict=True):
            scores |= _verdict("fluent", log_odds(loss) - self._recipe.by_nll * scores["nll"] - self._recipe.least)
        rewrites = [at for at, answer in enumerate(answers) if _is_rewrite(answer)]
        requests = [_in_ordinary_writing(answers[at].request) for at in rewrites]
        for at, loss in zip(rewrites, recognizer.losses(requests, [texts[at] for at in rewrites]), strict=True):
            found[at] |= _verdict("faithful", log_odds(loss) - log_odds(recognizer.most))
        return found


def _verdict(name: str, margin: float) -> Scores:
    return {name: 100.0 * (margin >= 0), f"{name}_margin": margin}


def _is_rewrite(answer: Answer) -> bool:
    return TASKS[answer.task].rewrites and case_of(answer.request) in ("whole", "cut")


def _in_ordinary_writing(request: Request) -> Request:
    """It stays a cut or none, though its source's length changes."""
    limit = 1 if case_of(request) == "cut" else None
    return replace(request, source=ordinary(request.source), max_words=None, max_sentences=None, max_chars=limit)


def _digest(values: object) -> str:
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()


def _key(answer: Answer) -> str:
    """All that a verdict depends on."""
    request = answer.request
    return _digest([answer.text, _is_rewrite(answer) and [request.source, case_of(request), brought_in(request)]])
