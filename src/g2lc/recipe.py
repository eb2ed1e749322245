"""The recipe of a run. It has three layers: a shipped recipe, the user's config, and the other options.

Each layer replaces only the keys that it names. `starting_recipe` holds the one rule that picks the first layer.
"""

import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Literal

from g2lc.errors import ConfigError
from g2lc.models.chat.writer import ChatWriter
from g2lc.models.hardware import Precision
from g2lc.models.roles import Models, roles_in_use
from g2lc.models.trained.folder import trained_kind
from g2lc.support import limits, retired_settings, settings
from g2lc.support.files import expanded
from g2lc.support.plugins import with_method_named
from g2lc.support.settings import Config, Positive, Shipped, Size
from g2lc.tasks.keeping import Keeping
from g2lc.tasks.registry import TASKS

VERIFY = "verify"  # it stands where a task's name does, but writes nothing
TRAINABLE = ("lm", "recognizer", "generator", "vae")
STEPLESS = ("gbs", "dba", "cbs", "beam", "shallow-fusion", "sep-bf", "asyn-bf", "vae")
NEEDING_LOGITS = (*STEPLESS, "g2lc-paper", "cgmh", "cgmh-authors", "upsa", "sampling")
COMPARED_SECONDS = 4  # a comparison's budget on the default models
COMPARED_EVALUATIONS = 2000  # and on others
Kept = Literal["names", "numbers", "negation", "kind", "rare", "keywords", "markup", "quantities", "equivalents"]

_NOT_OF_THE_CHECK = ("kind", "weight", "for_questions", "steers", "log", "model")  # keys of a recognizer's term


@dataclass(frozen=True)
class Budget:
    """What an editor may spend on one sentence, beside its steps. The step in which it runs out is finished."""

    evaluations: Size | None = None
    seconds: Positive | None = None


@dataclass(frozen=True)
class Steering:
    """What changes in a recipe for a request whose `toward` is a function."""

    terms: Mapping[str, Any] = field(default_factory=dict)  # one that the recipe has dropped stays dropped
    methods: Mapping[str, Any] = field(default_factory=dict)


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
    steering: Steering | None = None
    budget: Budget = field(default_factory=Budget)
    batch: Size = 16  # rows that are searched together on a CPU
    precision: Precision = 32
    seed: int = 0
    # No config key: the user's own models, if the user asked for no precision. They run in 32 bits.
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
        """What survives of a source."""
        return Keeping(self.keep, self.protect)

    def steered(self) -> "Recipe":
        """Return the recipe for a request whose `toward` is a function."""
        if self.steering is None:
            return self
        changes = {name: values for name, values in self.steering.terms.items() if self.terms.get(name)}
        terms = settings.merge(self.terms, changes)
        return replace(self, terms=terms, methods=settings.merge(self.methods, self.steering.methods), steering=None)

    def precision_of(self, model: str) -> Precision:
        """Return the precision that a model of this recipe is asked to run in."""
        return 32 if model in self.unrounded else self.precision


@dataclass(frozen=True)
class Options:
    """What a user chooses for a run, whatever the task."""

    method: Any = None  # a name, or a user's `Searcher` or its class
    models: Models = field(default_factory=Models)
    config: Config | None = None
    steps: int | None = None
    seed: int | None = None
    precision: Precision | None = None
    overlay: Config | None = None  # laid over `config`, by one entry of a comparison
    budget: Budget | None = None
    classifier: str | None = None  # for `toward`
    writer: ChatWriter | None = None  # a server's model or a function, in place of the generator
    resumes: bool = False  # whether they are those of a stored run, whose config may hold retired settings

    def configured(self, instead: Shipped | None = None) -> dict[str, Any]:
        """Return the values that `config` and `overlay` give. `instead` is as for `settings.read`."""
        config = settings.read(self.config or {}, "search", instead)
        overlay = settings.read(self.overlay or {}, "search", instead)
        return with_method_named(settings.merge(config, overlay))

    def stated(self) -> dict[str, Any]:
        """Return the values that the user wrote. A shipped recipe stands there by its name alone."""
        return self.configured({name: {"shipped": name} for name in settings.shipped("search")})

    def named(self) -> set[str]:
        """Return the models that the user named, by an option or in a recipe of their own."""
        by_option = {name for name in (*asdict(self.models).values(), self.classifier) if name}
        return by_option | model_names(self.stated())

    def chosen_models(self) -> Models:
        """Return the models of the config, with those of the options in their place."""
        configured = settings.build(Models, self.configured().get("models") or {}, "models")
        return replace(configured, **self.models.by_role())

    def has_only_defaults(self) -> bool:
        """Return whether the user named no model and no term. The faults of those should show at the start."""
        return not self.named() and "terms" not in self.stated()

    def first_task(self) -> str | None:
        """Return the task to load at once, so that a mistake in the options shows early, or None if none need be."""
        configured = self.configured()
        if "task" in configured:
            return configured["task"]
        roles = set(self.chosen_models().by_role())
        if not roles:
            return None
        if roles == {"recognizer"}:
            return VERIFY
        return "paraphrase" if "recognizer" in roles else "keywords"

    def recipe(self, task: str) -> Recipe:
        """Return the recipe of a task: the shipped one, then the user's config, then the other options."""
        if task not in TASKS:
            raise ConfigError(f"unknown task {task!r}; {settings.suggest(task, TASKS)}")
        config = self._usable_config()
        if config.get("task", task) != task:
            name = self.overlay or self.config
            raise ConfigError(f"the recipe {name} is for the task {config['task']!r}, not {task!r}")
        shipped = settings.read(task, "search") if self.writer else starting_recipe(task, self.chosen_models())
        values = settings.merge(shipped, config)
        values = settings.merge(values, self._flags(values))
        recipe = _without_unused_models(self._built(values, shipped))
        return _under_a_chat_writer(recipe, self.writer) if self.writer else recipe

    def refuse_unused_models(self, task: str) -> None:
        """Raise ConfigError if the user named a model that this task would not load. For a run of that task alone."""
        used = self.recipe(task).models.by_role()
        for role, name in self.chosen_models().by_role().items():
            if role not in used and name in self.named():
                raise ConfigError(f"no term of the recipe for {task} uses the {role} model {name}")

    def verify_recipe(self) -> Recipe:
        """Return the recipe of `verify`, which is the term `recognizer` of `paraphrase` under the user's options.

        Where the config drops that term or its model from the search, `verify` takes the shipped one.
        """
        shipped = settings.read("paraphrase", "search")
        values = settings.merge(shipped, self._usable_config())
        if self.precision is not None:
            values["precision"] = self.precision
        whole = self._built(values, shipped)
        term = whole.terms.get("recognizer") or {}
        if not isinstance(term, Mapping):
            raise ConfigError(f"terms.recognizer must be a mapping such as {{guard: 0.6}}, not {term!r}")
        if term.get("kind") not in ("meaning", "recognizer"):
            term = shipped["terms"]["recognizer"]
        choices = (self.models.recognizer, term.get("model"), whole.models.recognizer, shipped["models"]["recognizer"])
        model = next(name for name in choices if name)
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

    def _usable_config(self) -> dict[str, Any]:
        """Return the user's config. A retired setting is refused, unless a stored run needs its config unchanged."""
        config = self.configured()
        if self.resumes:
            config = retired_settings.without_retired(config)
        retired_settings.refuse_retired(config)
        if not config.get("models"):
            config.pop("models", None)  # an empty `models:` names none
        return config

    def _flags(self, below: Mapping[str, Any]) -> dict[str, Any]:
        """Return the options other than the config as a recipe's values, to be laid over those `below`."""
        given = {"method": self.method, "seed": self.seed, "precision": self.precision}
        values = with_method_named({key: value for key, value in given.items() if value is not None})
        values["models"] = self.models.by_role()
        if self.budget:
            values["budget"] = asdict(self.budget)
        if self.classifier and "toward" in (below.get("terms") or {}):
            values["terms"] = {"toward": {"classifier": self.classifier}}
        if self.steps is not None:
            method = values.get("method") or below.get("method", Recipe.method)
            _check_steps(method, self.steps)
            values = settings.merge(values, {"methods": {method: {"steps": self.steps}}})
        return values

    def _built(self, values: Mapping[str, Any], shipped: Mapping[str, Any]) -> Recipe:
        """Check the values, and make a recipe of them. The `shipped` recipe's models keep its precision."""
        stated = self.stated()
        unrounded: set[str] = set()
        if self.precision is None and "precision" not in stated:
            unrounded = self.named() - model_names(shipped)
        return settings.build(Recipe, values, unrounded=tuple(sorted(unrounded)), fixed_batch="batch" in stated)


def _without_unused_models(recipe: Recipe) -> Recipe:
    """Return the recipe less each model that none of its terms uses."""
    used = roles_in_use(recipe.terms)
    models = {role: name for role, name in recipe.models.by_role().items() if role in used}
    return replace(recipe, models=Models(**models))


def _under_a_chat_writer(recipe: Recipe, writer: ChatWriter) -> Recipe:
    """Return the recipe less its generator. Raises `ConfigError` if its method needs more of a writer than text."""
    if recipe.method in NEEDING_LOGITS:
        raise ConfigError(
            f"the method {recipe.method} needs a model's logits or gradients, and {writer.name} gives only text; "
            "use the method g2lc, or a local model"
        )
    return replace(recipe, models=replace(recipe.models, generator=None))


def starting_recipe(task: str, models: Models) -> dict[str, Any]:
    """Return the shipped recipe that the user's choices are laid over.

    That is the task's default, whose other models stay when the user names one. But the default needs a generator
    that takes a prompt. Where a language model or a trained generator is to write, the recipe is one for that kind of
    model, and only the user's models run.
    """
    if models.generator and _was_trained_here(models.generator):
        name = "paraphrase-generator" if task == "paraphrase" else task
    elif models.generator or not (models.lm or models.backward_lm):
        return settings.read(task, "search")
    elif task == "paraphrase" and models.recognizer:
        name = "paraphrase-recognizer"
    else:
        name = task if task == "generate" else f"{task}-lm"
    values = settings.read(name, "search")
    values.pop("models", None)
    return values


def _was_trained_here(model: str) -> bool:
    """Return whether the name is that of a folder that `g2lc train` wrote."""
    folder = expanded(model)
    return folder.is_dir() and trained_kind(folder) is not None


def _check_steps(method: str, steps: object) -> None:
    """Raise ConfigError unless the method can take this many steps."""
    if method in STEPLESS:
        raise ConfigError(f"{method} takes no steps; set its width with `methods.{method}.width` in a recipe")
    if not isinstance(steps, int) or not 0 <= steps <= limits.STEPS:
        raise ConfigError(f"steps must be a whole number from 0 to {limits.STEPS:,}, not {steps!r}")


def model_names(recipe: Mapping[str, Any]) -> set[str]:
    """Return the models that a recipe's values name, for a role or in a term."""
    names = list(settings.section(recipe, "models").values())
    terms = settings.section(recipe, "terms")
    for name in terms:
        term = settings.section(terms, name)
        names += [term.get("model"), term.get("classifier")]
    return {name for name in names if isinstance(name, str)}
