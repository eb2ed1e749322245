"""From a recipe's `terms` to an objective."""

import inspect
from collections.abc import Mapping
from typing import Any

from g2lc.errors import ConfigError
from g2lc.models.loader import ModelLoader
from g2lc.objectives.objective import Objective, Weighted
from g2lc.objectives.term import Term
from g2lc.objectives.terms.answer import Answer
from g2lc.objectives.terms.classifiers import Label, Recognizer
from g2lc.objectives.terms.correction import Edits, Misspelt
from g2lc.objectives.terms.critic import Critic
from g2lc.objectives.terms.grammar import Grammar
from g2lc.objectives.terms.likelihood import Fluency, Generator
from g2lc.objectives.terms.meaning import Meaning
from g2lc.objectives.terms.paraphrase import Dropped, Overlap, Question
from g2lc.objectives.terms.revision import Revision
from g2lc.objectives.terms.similarity import Diversity, SentenceMatch, WordMatch
from g2lc.objectives.terms.surface import Length, Repetition
from g2lc.objectives.terms.toward import Toward
from g2lc.support import settings
from g2lc.support.plugins import imported

KINDS: dict[str, type[Term]] = {
    "fluency": Fluency,
    "generator": Generator,
    "classifier": Label,
    "length": Length,
    "repetition": Repetition,
    "recognizer": Recognizer,
    "meaning": Meaning,
    "overlap": Overlap,
    "dropped": Dropped,
    "question": Question,
    "edits": Edits,
    "misspelt": Misspelt,
    "word_match": WordMatch,
    "sentence_match": SentenceMatch,
    "diversity": Diversity,
    "critic": Critic,
    "grammar": Grammar,
    "toward": Toward,
    "answer": Answer,
    "revision": Revision,
}
# A term of these kinds takes the run's model for this role, and is left out where there is none.
ROLES = {
    "fluency": "lm",
    "word_match": "lm",
    "generator": "generator",
    "recognizer": "recognizer",
    "meaning": "recognizer",
    "answer": "generator",
    "revision": "generator",
    "critic": "generator",
    "grammar": "generator",
}


def assemble(terms: Mapping[str, Any], models: Mapping[str, str | None], library: ModelLoader) -> Objective:
    """The objective that a recipe's `terms` describe.

    Each term has a `weight`, a `kind` (by default its name), and the arguments of that kind.
    """
    parts, unused = [], {role for role, name in models.items() if name and role != "backward_lm"}
    for name, values in terms.items():
        if values is None:
            continue
        if not isinstance(values, Mapping):
            raise ConfigError(f"terms.{name} must be a mapping such as {{weight: 1}}, not {values!r}")
        arguments = dict(values)
        kind = arguments.pop("kind", name)
        given = {key: arguments.pop(key) for key in ("weight", "for_questions") if key in arguments}
        weight, for_questions = settings.build(_weights, given, f"terms.{name}")
        role = ROLES.get(kind) if isinstance(kind, str) and "model" not in arguments else None
        if role:
            arguments["model"] = _model_for(kind, models.get(role), library)
            unused.discard(role)
        if kind == "critic" and not models.get("recognizer"):  # it is the only judge
            arguments.pop("cases", None)
            arguments.pop("leniency", None)
        if (weight or kind == "generator") and (not role or arguments["model"]):
            parts.append(Weighted(name, weight, _make(name, kind, arguments, library), for_questions))
    if unused:
        raise ConfigError(f"this task's recipe has no term that uses the {min(unused)} model")
    backward = models.get("backward_lm")
    return Objective(parts, library.backward_model(backward) if backward else None)


def _model_for(kind: str, name: str | None, library: ModelLoader) -> str | None:
    """Only a generator that chats can be its own critic, or check its grammar."""
    return None if name and kind in ("critic", "grammar") and not library.chats(name) else name


def _weights(weight: settings.Amount = 1, for_questions: settings.Positive | None = None) -> tuple[float, float | None]:
    return weight, for_questions if weight else None


def _make(name: str, kind: Any, arguments: dict[str, Any], library: ModelLoader) -> Term:
    if isinstance(kind, str) and kind not in KINDS and ":" not in kind:
        raise ConfigError(f"terms.{name}: unknown kind {kind!r}; {settings.suggest(kind, KINDS)}")
    made = (KINDS.get(kind) or imported(kind, "term")) if isinstance(kind, str) else kind
    if not (isinstance(made, type) and issubclass(made, Term)) or inspect.isabstract(made):
        raise ConfigError(f"terms.{name}: {kind} is not a subclass of g2lc.Term with a `losses` method")
    given = {"library": library} if "library" in inspect.signature(made).parameters else {}
    return settings.build(made, arguments, f"terms.{name}", **given)
