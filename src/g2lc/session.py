"""The session that the Python interface, the commands and the service all work through.

Whatever needs PyTorch is imported inside a method, so that a mistake in a request shows at once.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from os import PathLike
from typing import TYPE_CHECKING, Any

from g2lc.constraints.columns import Columns
from g2lc.data.io.row import as_row
from g2lc.engine.joining import assembled
from g2lc.engine.pairs import VerifiedRow, read_pair
from g2lc.engine.planning import plan
from g2lc.engine.reading import RequestReader, read_arguments
from g2lc.glossary.glossary import Glossary
from g2lc.models.hardware import Hardware
from g2lc.recipe import Options, Recipe
from g2lc.request import Request
from g2lc.result import ReportedViolation, Result, Verification
from g2lc.support import settings
from g2lc.tasks.checking import violations
from g2lc.tasks.registry import TASKS
from g2lc.tasks.revise import REVISE
from g2lc.text.sentence import Sentence

if TYPE_CHECKING:
    from g2lc.engine.engine import Engine
    from g2lc.engine.verifier import Verifier
    from g2lc.models.loader import ModelLoader


class Session:
    """A run's options, with one engine for each task. The engines share their models, and load them when needed.

    `answer`, `run`, `verify`, `verify_rows` and `violations` do the work. File runs, `fix` and the service schedule
    rows by themselves, and take a task's `reader` and `engine`, or the `verifier`.

    Wherever a method takes `arguments`, they are request fields as a call or a command states them.
    """

    def __init__(self, options: Options, hardware: Hardware, device: str | None = None) -> None:
        """Load nothing yet. `device` is where the models will go, by default the one that `hardware` chooses."""
        self.options = options
        self.hardware = hardware
        self.engines: dict[str, Engine] = {}  # those made so far, by task
        self._device = device
        self._recipes: dict[str, Recipe] = {}
        self._loader: ModelLoader | None = None
        self._verifier: Verifier | None = None

    def on_cpu(self) -> "Session":
        """Return a new session that loads its models onto the CPU, from where a Trainer moves them to each device."""
        return Session(self.options, self.hardware, device="cpu")

    @property
    def is_lazy(self) -> bool:
        """Whether a run may put off loading its models. A fault in the user's own model or term should show first."""
        return self.options.has_only_defaults()

    def answer(self, task: str, arguments: Mapping[str, Any], trace: bool = False, format: str = "text") -> Result:
        """Return the result of one request. Its source is a whole document, if `format` names one.

        Raises:
            RequestError: The request is wrong or cannot be met. A conflict shows before any model is loaded.
        """
        recipe = self.recipe(task)
        request = replace(self.reader(task, arguments).read({}), format=format)
        planned = plan(TASKS[task], recipe.keeping, request)
        if planned.needs_model or planned.has_drafts:
            result = self.engine(task, lazy=planned.has_drafts).answer(planned, trace)
        else:
            result = assembled(planned, recipe)
        return replace(result, input=_as_input(arguments))

    def run(
        self, task: str, rows: Iterable[Any], arguments: Mapping[str, Any], trace: bool = False
    ) -> Iterator[Result]:
        """Return an iterator of each row's result, in order. The `arguments` apply to every row.

        A row is a mapping, or the value of the task's main field. A bad row gives a result with an `error`.
        """
        defaults = self.reader(task, arguments).defaults
        engine = self.engine(task, lazy=self.is_lazy)
        main_field = TASKS[task].main_field
        return engine.in_order((as_row(row, main_field, Columns()) for row in rows), defaults, trace)

    def verify(self, source: str, text: str, allow_omissions: bool = False) -> Verification:
        """Return the verdict on whether a text says what its source does."""
        pair = read_pair({"source": source, "text": text}, allow_omissions, text_field="text")
        return self.verifier().verify(pair)

    def verify_rows(self, rows: Iterable[Any], allow_omissions: bool = False) -> Iterator[VerifiedRow]:
        """Return an iterator of the verdict on each row's `source` and `output`, in order."""
        verifier = self.verifier(lazy=self.is_lazy)
        pairs = (as_row(row, "source", Columns()) for row in rows)
        return verifier.in_order(pairs, {"allow_omissions": allow_omissions})

    def violations(self, request: Request) -> list[ReportedViolation]:
        """Return each way in which the source of a request to revise breaks its rules. Only a label needs a model."""
        found = violations(self.recipe(REVISE.name).keeping, request)
        if request.toward and not self._has_label(request):
            found.append(ReportedViolation(0, "", f"toward: {request.toward}"))
        return found

    def recipe(self, task: str) -> Recipe:
        """Return a task's recipe under the session's options. Raises `ConfigError` if they do not suit the task."""
        if task not in self._recipes:
            self._recipes[task] = self.options.recipe(task)
        return self._recipes[task]

    def reader(self, task: str, arguments: Mapping[str, Any]) -> RequestReader:
        """Return the reader of a task's rows, with the `arguments` as its defaults. It needs no model."""
        recipe = self.recipe(task)
        return RequestReader(recipe, read_arguments(TASKS[task], arguments))

    def engine(self, task: str, lazy: bool = False) -> "Engine":
        """Return a task's engine. Its models are loaded now, or if `lazy` when a row first needs them."""
        if task not in self.engines:
            recipe = self.recipe(task)
            from g2lc.engine.engine import Engine

            self.engines[task] = Engine(recipe, self.loader(), lazy, self.options.writer)
        if not lazy:
            self.engines[task].load()
        return self.engines[task]

    def verifier(self, lazy: bool = False) -> "Verifier":
        """Return the meaning check. Its model is loaded now, or if `lazy` when a pair first needs it."""
        if self._verifier is None:
            recipe = self.options.verify_recipe()
            from g2lc.engine.verifier import Verifier

            self._verifier = Verifier(recipe, self.loader(), lazy=True)
        if not lazy:
            self._verifier.load()
        return self._verifier

    def loader(self) -> "ModelLoader":
        """Return the loader that all tasks share, so that a model is in memory once."""
        if self._loader is None:
            from g2lc.models.loader import ModelLoader

            self._loader = ModelLoader(self._device or self.hardware.device(), self.hardware)
        return self._loader

    def _has_label(self, request: Request) -> bool:
        """Return whether the classifier gives a request's source the label that the request asks for."""
        from g2lc.objectives.terms.toward import Toward

        recipe = self.recipe(REVISE.name)
        values = {key: value for key, value in recipe.terms["toward"].items() if key in ("classifier", "threshold")}
        term = settings.build(Toward, values, "terms.toward", library=self.loader().at(recipe.precision_of))
        prose = Sentence(recipe.keeping.prose(request.source).strip())
        ((_, has_label),) = term.label.verdicts([(request, prose)])
        return has_label


def _as_input(arguments: Mapping[str, Any]) -> dict[str, Any]:
    """Return the arguments that a result repeats as its `input`: those that were given, and that JSON can hold."""
    given = {name: value for name, value in arguments.items() if value != ()}
    return {name: value for name, value in given.items() if _fits_json(value)}


def _fits_json(value: object) -> bool:
    return not (isinstance(value, PathLike | Glossary) or callable(value))
