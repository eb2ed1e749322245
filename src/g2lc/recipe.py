"""A task's recipe, with the run's options laid over it."""

import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from g2lc.errors import ConfigError
from g2lc.migrations.recipes import without_retired
from g2lc.models.hardware import Precision
from g2lc.models.roles import Models
from g2lc.support import limits, settings
from g2lc.support.settings import Config, Positive, Shipped, Size
from g2lc.tasks.keeping import Keeping
from g2lc.tasks.paraphrase import PARAPHRASE
from g2lc.tasks.registry import TASKS
from g2lc.tasks.task import Task

VERIFY = "verify"  # it stands where a task's name does, but writes nothing
TRAINABLE = ("lm", "recognizer", "generator", "vae")
STEPLESS = ("gbs", "dba", "cbs", "beam", "shallow-fusion", "sep-bf", "asyn-bf", "vae")
COMPARED_SECONDS, COMPARED_EVALUATIONS = 4, 2000  # a comparison's budget on the default models, and on others
_NOT_OF_THE_CHECK = ("kind", "weight", "for_questions", "log", "model")  # among the keys of a recognizer's term
Kept = Literal["names", "numbers", "negation", "kind", "rare", "keywords", "markup", "quantities", "equivalents"]


@dataclass(frozen=True)
class Budget:
    """What an editor may spend on one sentence, beside its steps. The step in which it runs out is finished."""

    evaluations: Size | None = None
    seconds: Positive | None = None


@dataclass(frozen=True)
class Recipe:
    """The settings of a search: the task, its objective, its models and the method."""

    task: str
    terms: Mapping[str, Any]
    models: Models = field(default_factory=Models)
    method: str = "g2lc"
    methods: Mapping[str, Any] = field(default_factory=dict)  # each method's settings
    beam: Mapping[str, Any] = field(default_factory=dict)  # the settings that all beam searches share
    keep: tuple[Kept, ...] = ()  # what survives of a source
    protect: tuple[str, ...] = ()  # regular expressions, whose matches survive as markup does
    constraints: Mapping[str, Any] = field(default_factory=dict)  # the user's own rules
    sense: Mapping[str, Any] | None = None  # how the critic is asked whether a glossary's replacement fits
    budget: Budget = field(default_factory=Budget)
    batch: Size = 16  # rows that are searched together on a CPU
    precision: Precision = 32
    seed: int = 0
    # No config key: the models that the user named without asking for a precision.
    unrounded: tuple[str, ...] = ()
    # No config key either: whether `batch` is the user's own, and so holds on a GPU too.
    fixed_batch: bool = False

    def __post_init__(self) -> None:
        for pattern in self.protect:
            try:
                re.compile(pattern)
            except re.error as error:
                raise ConfigError(f"protect: {pattern!r} is not a regular expression ({error})") from None

    @property
    def keeping(self) -> Keeping:
        return Keeping(self.keep, self.protect)

    def precision_of(self, model: str) -> Precision:
        return 32 if model in self.unrounded else self.precision


@dataclass(frozen=True)
class Options:
    """What a user chooses for a run, whatever the task."""

    method: str | None = None
    models: Models = field(default_factory=Models)
    config: Config | None = None
    steps: int | None = None
    seed: int | None = None
    precision: Precision | None = None
    overlay: Config | None = None  # laid over `config`, by one entry of a comparison
    budget: Budget | None = None
    classifier: str | None = None  # for `toward`

    def configured(self, instead: Shipped | None = None) -> dict[str, Any]:
        """The values that `config` and `overlay` give. `instead` is as for `settings.read`."""
        return settings.merge(*(settings.read(part or {}, "search", instead) for part in (self.config, self.overlay)))

    def stated(self) -> dict[str, Any]:
        """The values that the user wrote. A shipped recipe stands there by its name alone."""
        return self.configured({name: {"shipped": name} for name in settings.shipped("search")})

    def named(self) -> set[str]:
        """The models that the user named, by an option or in a recipe of their own."""
        return model_names(self.stated()) | set(filter(None, (*asdict(self.models).values(), self.classifier)))

    def has_only_defaults(self) -> bool:
        """Whether the user named no model and no term, whose faults should show at the start."""
        return not (self.named() or "terms" in self.stated())

    def recipe(self, task: str) -> Recipe:
        """The shipped recipe, then the user's `config`, then the other options."""
        if task not in TASKS:
            raise ConfigError(f"unknown task {task!r}; {settings.suggest(task, TASKS)}")
        own = without_retired(self.configured())
        if own.get("task", task) != task:
            raise ConfigError(f"the recipe {self.overlay or self.config} is for the task {own['task']!r}, not {task!r}")
        named = self._models(own.pop("models", None) or {})
        values = _shipped(TASKS[task], named)
        stated = self.stated().get("terms")
        if isinstance(stated, Mapping) and any(stated[name] for name in stated.keys() - values["terms"].keys()):
            # The first draft that passes the critic would never be edited for the sake of the user's own terms.
            values = settings.merge(values, {"methods": {"g2lc": {"enough": None}}})
        values = self._with_flags(settings.merge(values, own) | ({"models": asdict(named)} if named else {}))
        if isinstance(stated, Mapping) and stated.get("recognizer", {}) is None:
            # A shipped model goes with its term. One that the user named is refused later, as it has no use.
            kept = values.get("models", {}).get("recognizer") in self.named()
            values = values if kept else settings.merge(values, {"models": {"recognizer": None}})
        return self._built(values)

    def verify_recipe(self) -> Recipe:
        """Return the recipe of `verify`, which is the term `recognizer` of `paraphrase` under the user's options.

        A user who names no recognizer, or drops its term from the search, gets the shipped one.
        """
        shipped = settings.read(PARAPHRASE.name, "search")
        own = without_retired(self.configured())
        models = settings.build(Models, own.pop("models", None) or {}, "models")
        precision = {} if self.precision is None else {"precision": self.precision}
        whole = self._built(settings.merge(shipped, own) | precision)
        term = whole.terms.get("recognizer") or {}
        if not isinstance(term, Mapping):
            raise ConfigError(f"terms.recognizer must be a mapping such as {{guard: 0.6}}, not {term!r}")
        if term.get("kind") not in ("meaning", "recognizer"):
            term = shipped["terms"]["recognizer"]
        model = self.models.recognizer or term.get("model") or models.recognizer or shipped["models"]["recognizer"]
        arguments = {key: value for key, value in term.items() if key not in _NOT_OF_THE_CHECK}
        return Recipe(
            VERIFY,
            {"recognizer": arguments},
            settings.build(Models, {"recognizer": model}, "models"),
            batch=whole.batch,
            precision=whole.precision,
            unrounded=whole.unrounded,
            fixed_batch=whole.fixed_batch,
        )

    def only_verifies(self) -> bool:
        """Return whether a recognizer is the only model named. That is enough for `verify`, and for no task."""
        models = self.models
        if models == Models():
            models = settings.build(Models, self.configured().get("models") or {}, "models")
        return bool(models.recognizer) and models == Models(recognizer=models.recognizer)

    def _built(self, values: Mapping[str, Any]) -> Recipe:
        asked = self.precision is not None or "precision" in self.stated()
        unrounded = () if asked else tuple(sorted(self.named()))
        return settings.build(Recipe, values, unrounded=unrounded, fixed_batch="batch" in self.stated())

    def _models(self, configured: Mapping[str, Any]) -> Models | None:
        """The models of the flags, or else of the config. None leaves the defaults on."""
        choices = (self.models, settings.build(Models, configured, "models"))
        named = next((models for models in choices if models != Models()), None)
        if named and not (named.lm or named.generator):
            raise ConfigError("naming a model turns the defaults off, so name --lm or --generator too")
        return named

    def _with_flags(self, values: dict[str, Any]) -> dict[str, Any]:
        if self.classifier and "toward" in values["terms"]:
            values = settings.merge(values, {"terms": {"toward": {"classifier": self.classifier}}})
        flags = {"method": self.method, "seed": self.seed, "precision": self.precision}
        values = values | {key: value for key, value in flags.items() if value is not None}
        if self.steps is not None:
            method = values.get("method", Recipe.method)
            if method in STEPLESS:
                raise ConfigError(f"{method} takes no steps; set its width with `methods.{method}.width` in a recipe")
            if not isinstance(self.steps, int) or not 0 <= self.steps <= limits.STEPS:
                raise ConfigError(f"steps must be a whole number from 0 to {limits.STEPS:,}, not {self.steps!r}")
            values = settings.merge(values, {"methods": {method: {"steps": self.steps}}})
        return values | ({"budget": asdict(self.budget)} if self.budget else {})


def _shipped(task: Task, named: Models | None) -> dict[str, Any]:
    """Naming any model turns the pretrained defaults off, and picks the recipe that is tuned for what is named."""
    if named is None:
        return settings.read(task.name, "search")
    values = settings.read(task.recipe_for(named), "search")
    return {key: value for key, value in values.items() if key != "precision"}


def model_names(recipe: Mapping[str, Any]) -> set[str]:
    """The models that a recipe's values name, for a role or in a term."""
    terms = [term for term in (recipe.get("terms") or {}).values() if isinstance(term, Mapping)]
    names = (
        *(recipe.get("models") or {}).values(),
        *(term.get("model") for term in terms),
        *(term.get("classifier") for term in terms),
    )
    return {name for name in names if isinstance(name, str)}
