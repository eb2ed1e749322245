"""The Python interface. Models and PyTorch are loaded when they are first needed."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from inspect import Parameter, Signature
from os import PathLike, fspath
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Protocol, TypedDict, Unpack, overload

from g2lc.data.io.row import as_row
from g2lc.data.training.fetching import FOLDER
from g2lc.engine.pairs import VerifiedRow, read_pair
from g2lc.errors import ConfigError, RequestError
from g2lc.models.hardware import Hardware, Precision
from g2lc.models.roles import Models
from g2lc.recipe import TRAINABLE, VERIFY, Options
from g2lc.result import Result, Verification
from g2lc.session import Session, stated
from g2lc.support import settings
from g2lc.support.settings import Config
from g2lc.tasks.keywords import KEYWORDS
from g2lc.tasks.paraphrase import PARAPHRASE
from g2lc.tasks.registry import TASKS
from g2lc.tasks.task import Task

if TYPE_CHECKING:
    pass

Name = str | PathLike[str]
Keywords = str | Sequence[str | Sequence[str]]


class Constraints(TypedDict, total=False):
    """The request fields that can be given as keyword arguments."""

    avoid: str | Sequence[str]
    ordered: bool
    inflect: bool
    prefix: str
    suffix: str
    min_words: int
    max_words: int
    n_best: int
    novelty: float
    instruction: str
    min_chars: int
    max_chars: int
    max_sentences: int
    glossary: Name | Sequence[Name] | Mapping[str, str | Sequence[str] | None]
    toward: str
    allow_fewer: bool


class _FromKeywords(Protocol):
    def __call__(
        self, keywords: Keywords = (), *, trace: bool = False, **constraints: Unpack[Constraints]
    ) -> Result: ...


class _FromSource(Protocol):
    def __call__(
        self, source: str, *, keywords: Keywords = (), trace: bool = False, **constraints: Unpack[Constraints]
    ) -> Result: ...


class _FromBrief(Protocol):
    def __call__(
        self,
        instruction: str = "",
        *,
        source: str = "",
        keywords: Keywords = (),
        trace: bool = False,
        **constraints: Any,
    ) -> Result: ...


class Editor:
    """Writes text under constraints, with a method for each task. Get one from `g2lc.load`."""

    # The methods are made from the registry of tasks. These lines only tell a type checker of them.
    keywords: _FromKeywords
    paraphrase: _FromSource
    correct: _FromSource
    revise: _FromSource
    generate: _FromBrief

    def __init__(self, session: Session) -> None:
        self.session = session

    def verify(self, source: str, text: str, allow_omissions: bool = False) -> Verification:
        """Check whether a text says what its source does, and name the words that it lost or added.

        With `allow_omissions` the text may leave details out, as a summary does. Only the entailment model is loaded.
        """
        pair = read_pair({"source": source, "text": text}, allow_omissions, text_field="text")
        return self.session.verifier().verify(pair)

    @overload
    def run(  # type: ignore[overload-overlap]
        self, task: Literal["verify"], rows: Iterable[Any], *, allow_omissions: bool = False
    ) -> Iterator[VerifiedRow]: ...

    @overload
    def run(
        self, task: str, rows: Iterable[Any], *, keywords: Keywords = (), trace: bool = False,
        **constraints: Unpack[Constraints],
    ) -> Iterator[Result]: ...  # fmt: skip

    def run(
        self, task: str, rows: Iterable[Any], *, keywords: Keywords = (), trace: bool = False, **constraints: Any
    ) -> Iterator[Result] | Iterator[VerifiedRow]:
        """A result for each row, in order, searched in batches. A bad row gives a result with an `error`.

        A row is a mapping of request fields, or just the keywords or the source. Its lists join the arguments', and
        its other fields win. In an `instruction`, `{name}` stands for the row's value of that name.

        For "verify", a row has a `source` and an `output`, and the one option is `allow_omissions`.
        """
        if isinstance(rows, str | Mapping):
            raise RequestError("rows must be a list or another iterable of rows, not a single row")
        if task == VERIFY:
            others = [name for name, value in {"keywords": keywords, "trace": trace}.items() if value]
            for name in (*others, *(constraints.keys() - {"allow_omissions"})):
                raise RequestError(f"verify takes no {name}; its one option is allow_omissions", name)
            verifier = self.session.verifier(lazy=self.session.options.has_only_defaults())
            return verifier.in_order((as_row(row, "source") for row in rows), constraints)
        engine = self.session.engine(task, lazy=self.session.options.has_only_defaults())
        defaults = stated(engine.task, {"keywords": keywords, **constraints})
        return engine.in_order((as_row(row, TASKS[task].main_field) for row in rows), defaults, trace)


def _task_method(task: Task) -> Callable[..., Result]:
    """The `Editor` method for one request of a task."""

    def method(self: Editor, /, *arguments: Any, **named: Any) -> Result:
        given = dict(signature.bind(self, *arguments, **named).arguments)
        del given["self"]
        trace, constraints = given.pop("trace", False), given.pop("constraints", {})
        return self.session.answer(task.name, given | constraints, trace)

    default = Parameter.empty if task.rewrites else () if task.main_field == "keywords" else ""
    main = Parameter(task.main_field, Parameter.POSITIONAL_OR_KEYWORD, default=default)
    others = ({"source": ""} if "source" in task.own_fields else {}) | {"keywords": (), "trace": False}
    signature = Signature([
        Parameter("self", Parameter.POSITIONAL_OR_KEYWORD),
        main,
        *(Parameter(key, Parameter.KEYWORD_ONLY, default=value) for key, value in others.items() if key != main.name),
        Parameter("constraints", Parameter.VAR_KEYWORD),
    ])  # fmt: skip
    method.__name__, method.__qualname__ = task.name, f"Editor.{task.name}"
    method.__doc__, method.__dict__["__signature__"] = f"{task.summary.capitalize()}.", signature
    return method


for _task in TASKS.values():
    setattr(Editor, _task.name, _task_method(_task))


def load(
    *,
    method: str | None = None,
    lm: Name | None = None,
    backward_lm: Name | None = None,
    generator: Name | None = None,
    recognizer: Name | None = None,
    config: Config | None = None,
    steps: int | None = None,
    seed: int | None = None,
    accelerator: str = "auto",
    precision: Precision | None = None,
    classifier: Name | None = None,
) -> Editor:
    """An editor on the pretrained defaults, or on just the models that are named.

    A model is a folder or a Hugging Face name. `config` is a shipped recipe's name, a YAML file or a mapping,
    laid over the task's recipe. Named models, and those of a config that names its task, are loaded now, so that
    a mistake shows here. A `recognizer` alone gives an editor that can only verify.
    """
    models = Models(*(None if name is None else fspath(name) for name in (lm, backward_lm, generator, recognizer)))
    options = Options(
        method, models, config, steps, seed, precision, classifier=None if classifier is None else fspath(classifier)
    )
    editor = Editor(Session(options, settings.build(Hardware, {"accelerator": accelerator})))
    if options.only_verifies():
        editor.session.verifier()
        return editor
    own = settings.read(config or {}, "search")
    task = own.get("task", (PARAPHRASE if recognizer else KEYWORDS).name)
    if options.recipe(task) and (models != Models() or own.keys() & {"task", "models"}):
        editor.session.engine(task)
    return editor


def train(
    model: Literal["lm", "recognizer", "generator", "vae"],
    data: Name | None = None,
    out: Name | None = None,
    *,
    minutes: float | None = None,
    steps: int | None = None,
    config: Config | None = None,
    seed: int | None = None,
    accelerator: str | None = None,
    devices: int | None = None,
    nodes: int | None = None,
    overwrite: bool = False,
) -> dict[str, float]:
    """Train a model into the folder `out`, or go on with the run that was cut off there.

    Returns the validation scores. `minutes` and `steps` replace the recipe's budget. The recipe is the GPU
    one where there is a GPU and no `data`, and otherwise the CPU one; `config` is laid over it.
    """
    if model not in TRAINABLE:
        raise ConfigError(f"cannot train {model!r}; {settings.suggest(model, TRAINABLE)}")
    from g2lc.research.training.fit import train_model
    from g2lc.research.training.recipes import read_recipe

    on_gpu = data is None and settings.build(Hardware, {"accelerator": accelerator or "auto"}).device() == "cuda"
    values = read_recipe(model, config or {}, on_gpu)
    hardware = {"accelerator": accelerator, "devices": devices, "nodes": nodes}
    options: dict[str, Any] = {"hardware": {key: value for key, value in hardware.items() if value is not None}}
    fetched = FOLDER / ("news" if model == "lm" else "quora")  # it lacks the rows that the study is scored on
    own = settings.read(config or {}, "train")
    if data is None and "source" not in (own.get("data") or {}) and (fetched / ".whole").exists():
        data = fetched
    options |= {} if data is None else {"data": {"source": fspath(data)}}
    options |= {} if seed is None else {"seed": seed}
    options |= {} if minutes is None and steps is None else {"schedule": {"minutes": minutes, "steps": steps}}
    return train_model(model, settings.merge(values, options), Path(out or f"runs/{model}").expanduser(), overwrite)
