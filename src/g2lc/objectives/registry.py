"""From a recipe's `terms` to an objective."""

import inspect
from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any

from g2lc.errors import ConfigError
from g2lc.models.chat.writer import ChatWriter
from g2lc.models.loader import ModelLoader
from g2lc.models.roles import role_of
from g2lc.objectives.objective import NO_WRITER, Objective, Weighted
from g2lc.objectives.prompted_writer import PromptedWriter
from g2lc.objectives.term import Term
from g2lc.objectives.terms.answer import Answer
from g2lc.objectives.terms.classifiers import Label, Recognizer
from g2lc.objectives.terms.correction import Edits, Misspelt
from g2lc.objectives.terms.critic import Critic
from g2lc.objectives.terms.grammar import Grammar
from g2lc.objectives.terms.likelihood import Fluency, Generator, Likelihood
from g2lc.objectives.terms.meaning import Meaning
from g2lc.objectives.terms.outside import NoWordVectorsError, OutsideTerm
from g2lc.objectives.terms.paraphrase import Dropped, Overlap, Question
from g2lc.objectives.terms.revision import Revision
from g2lc.objectives.terms.similarity import Diversity, SentenceMatch, WordMatch
from g2lc.objectives.terms.surface import Length, Repetition
from g2lc.objectives.terms.toward import Toward
from g2lc.objectives.vector_term import VectorTerm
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


def assemble(
    terms: Mapping[str, Any], models: Mapping[str, str | None], library: ModelLoader, writer: ChatWriter | None = None
) -> Objective:
    """Return the objective that a recipe's `terms` describe. A `writer` stands in for the generator.

    Each term has a `weight`, a `kind` (by default its name), and the arguments of that kind.
    """
    if writer:
        return Objective(_weighted_terms(terms, models, library), chat_writer=PromptedWriter.of(writer, terms))
    parts = _weighted_terms(terms, models, library)
    backward = models.get("backward_lm")
    objective = Objective(parts, library.backward_model(backward) if backward else None)
    if not objective.can_write:
        raise ConfigError(NO_WRITER)
    return objective


def assemble_checks(terms: Mapping[str, Any], models: Mapping[str, str | None], library: ModelLoader) -> Objective:
    """Return the objective less the terms that need the generator, which is therefore not loaded."""
    try:
        return Objective(_weighted_terms(terms, {**models, "generator": None}, library))
    except NoWordVectorsError:  # a user's term reads the generator's, so it is loaded after all
        return Objective(_weighted_terms(terms, models, library))


def _weighted_terms(terms: Mapping[str, Any], models: Mapping[str, str | None], library: ModelLoader) -> list[Weighted]:
    """Return the terms, less those whose role has no model."""
    has_recognizer = any(
        role_of(name, values) == "recognizer" and values.get("model", models.get("recognizer"))
        for name, values in terms.items()
    )
    parts: list[Weighted] = []
    for name, values in terms.items():
        if values is None:
            continue
        if not isinstance(values, Mapping):
            raise ConfigError(f"terms.{name} must be a mapping such as {{weight: 1}}, not {values!r}")
        arguments = dict(values)
        kind = arguments.pop("kind", name)
        weighting = _pop_weighting(name, kind, arguments)
        role = role_of(name, values)
        if role and "model" not in arguments:
            arguments["model"] = _model_for(kind, models.get(role), library)
            if arguments["model"] is None:
                continue
        if kind == "critic" and not has_recognizer:  # it is the only judge
            arguments.pop("cases", None)
            arguments.pop("leniency", None)
        if weighting.weight or kind in ("generator", "toward"):  # with no weight, they still write and give labels
            term = _make(name, kind, arguments, library, parts)
            for_questions = weighting.for_questions if weighting.weight else None
            parts.append(Weighted(name, weighting.weight, term, for_questions, weighting.steers))
    return parts


@dataclass(frozen=True)
class Weighting:
    """The keys that a term of any kind has."""

    weight: settings.Amount = 1
    for_questions: settings.Positive | None = None
    steers: bool = False


def _pop_weighting(name: str, kind: Any, arguments: dict[str, Any]) -> Weighting:
    """Take the keys of a `Weighting` out of a term's arguments.

    A classifier and a user's own class steer by default, since no prompt tells the writer of them.
    """
    is_built_in = isinstance(kind, str) and kind in KINDS
    values: dict[str, Any] = {"steers": kind == "classifier" or not is_built_in}
    for field in fields(Weighting):
        if field.name in arguments:
            values[field.name] = arguments.pop(field.name)
    return settings.build(Weighting, values, f"terms.{name}")


def _model_for(kind: str, name: str | None, library: ModelLoader) -> str | None:
    """Only a generator that chats can be its own critic, or check its grammar."""
    return None if name and kind in ("critic", "grammar") and not library.chats(name) else name


def _make(name: str, kind: Any, arguments: dict[str, Any], library: ModelLoader, earlier: list[Weighted]) -> Term:
    if isinstance(kind, str) and kind not in KINDS and ":" not in kind:
        raise ConfigError(f"terms.{name}: unknown kind {kind!r}; {settings.suggest(kind, KINDS)}")
    made = (KINDS.get(kind) or imported(kind, "term")) if isinstance(kind, str) else kind
    if not (isinstance(made, type) and issubclass(made, Term)) or inspect.isabstract(made):
        raise ConfigError(
            f"terms.{name}: {kind} is not a subclass of g2lc.Term with a `losses` method, "
            "or of g2lc.VectorTerm with `vector_losses`"
        )
    if issubclass(made, VectorTerm):
        writers = (part.term.model for part in earlier if part.weight and isinstance(part.term, Likelihood))
        return OutsideTerm(name, made, arguments, next(writers, None))
    given = {"library": library} if "library" in inspect.signature(made).parameters else {}
    return settings.build(made, arguments, f"terms.{name}", **given)
