"""A recipe with its searcher and its models, which are loaded when they are first needed."""

from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from functools import cached_property, partial

from g2lc.engine.asked_senses import AskedSenses
from g2lc.engine.planning import plan
from g2lc.errors import RequestError
from g2lc.models.chat.writer import ChatWriter
from g2lc.models.hardware import scale_of
from g2lc.models.loader import ModelLoader
from g2lc.objectives.objective import Objective
from g2lc.objectives.registry import KINDS, assemble, assemble_checks
from g2lc.objectives.sense_checker import SenseChecker
from g2lc.recipe import Recipe
from g2lc.request import Request
from g2lc.searchers.core.batching import ask, in_slices
from g2lc.searchers.core.stopwatch import Stopwatch
from g2lc.searchers.registry import make_searcher
from g2lc.style.sense_queries import QUERIES_AT_ONCE, QUERY_ROUNDS, SenseQuery, Verdict
from g2lc.tasks.plan import Plan
from g2lc.tasks.registry import TASKS
from g2lc.tasks.revision import Revision

SenseVerdicts = Callable[[Sequence[SenseQuery]], Awaitable[list[Verdict]]]
_ROWS_FOR_A_CALL = 2  # that a writer takes at once, so that it has work while drafts are being checked


class LoadedRecipe:
    """A recipe made ready to run: its task, its searcher, and its objective on loaded models.

    A `lazy` one loads them when a row first needs them, and has no `objective` or `sense_checker` until then.
    A `writer` stands in for the recipe's generator.
    """

    def __init__(
        self, recipe: Recipe, library: ModelLoader, lazy: bool = False, writer: ChatWriter | None = None
    ) -> None:
        self.recipe = recipe
        self.writer = writer
        self.has_failed_to_load = False  # the last time that it was tried
        self._checks: Objective | None = None
        self._has_chosen_device = False
        self.task = TASKS[recipe.task]
        self.library = library
        self.is_loaded = False
        self.searcher = make_searcher(recipe.method, recipe.methods, recipe.beam)
        self._least_batch = 1
        if not lazy:
            self.load()

    def choose_device(self) -> None:
        """Take the CPU if the GPU has no room for the recipe's models. This loads none of them."""
        if self._has_chosen_device:
            return
        recipe = self.recipe
        self.library = self.library.at(recipe.precision_of, recipe.task, _models_of(recipe))
        self._has_chosen_device = True

    def load(self) -> None:
        """Load the recipe's models, unless that has been done."""
        if self.is_loaded:
            return
        recipe = self.recipe
        with self._loading():
            self.objective = assemble(recipe.terms, asdict(recipe.models), self.library, self.writer)
            self.searcher = self.searcher.for_objective(self.objective)
            self.searcher.check(self.objective)
            self._least_batch = self.searcher.least_batch(self.objective)
            if self.writer:
                self._sense_verdicts: SenseVerdicts = AskedSenses(self.writer, recipe.terms, recipe.sense).verdicts
            else:
                self.sense_checker = SenseChecker(self.library, self.objective, recipe.sense)
                self._sense_verdicts = partial(ask, self.sense_checker.verdicts)
        self.is_loaded = True

    def checks(self) -> Objective:
        """Return the objective by which a row's own drafts are judged. It loads no generator."""
        if self._checks is None:
            with self._loading():
                self._checks = assemble_checks(self.recipe.terms, asdict(self.recipe.models), self.library)
        return self._checks

    @cached_property
    def steered(self) -> "LoadedRecipe":
        """The recipe for requests whose `toward` is a function. It has the same networks under other settings."""
        return LoadedRecipe(self.recipe.steered(), self.library, writer=self.writer) if self.recipe.steering else self

    @contextmanager
    def _loading(self) -> Iterator[None]:
        """Choose the device for a block that loads models, and remember whether it fails."""
        self.has_failed_to_load = True
        self.choose_device()
        yield
        self.has_failed_to_load = False

    @property
    def batch(self) -> int:
        """How many rows are searched together. A shipped number grows with a GPU's memory."""
        if self.recipe.fixed_batch:
            return self.recipe.batch
        if self.writer:
            return _ROWS_FOR_A_CALL * self.writer.concurrency
        return max(self.recipe.batch * scale_of(self.library.device), self._least_batch)

    def plan(self, request: Request) -> Plan:
        """Return the plan of a request. Raises `RequestError` if no text can obey it."""
        return plan(self.task, self.recipe.keeping, request)

    async def answer_queries(
        self, revision: Revision, watch: Stopwatch, progress: Callable[[int], object] = lambda count: None
    ) -> None:
        """Answer a revision's queries until it has none. They go a few at a time, so that other rows get a turn."""
        at_once = self.batch if self.writer else QUERIES_AT_ONCE
        for _ in range(QUERY_ROUNDS):
            queries = revision.queries
            if not queries:
                return
            verdicts = []
            for start in range(0, len(queries), at_once):
                some = queries[start : start + at_once]
                verdicts += await self._sense_verdicts(some)
                progress(len(some))
            await in_slices(partial(revision.add_verdicts, dict(zip(queries, verdicts, strict=True))), watch)
        raise RequestError("the glossary's entries feed each other, so the text never settles", "glossary")


def _models_of(recipe: Recipe) -> list[str]:
    """Return the models that a recipe loads at its start. To a user's own term, `model` may mean anything."""
    names = list(asdict(recipe.models).values())
    for name, term in recipe.terms.items():
        if isinstance(term, Mapping) and str(term.get("kind", name)) in KINDS and term.get("weight", 1):
            names.append(term.get("model"))
    return list(dict.fromkeys(name for name in names if isinstance(name, str)))
