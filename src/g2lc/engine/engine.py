"""Answers requests under one recipe. Single calls, files and the service all come through here."""

from collections.abc import Awaitable, Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, replace
from functools import cached_property, partial
from itertools import islice
from typing import Any, Generic, TypeVar

from g2lc.data.io.row import Row
from g2lc.engine.answering import answer
from g2lc.engine.asked_senses import AskedSenses
from g2lc.engine.in_order import InOrder
from g2lc.engine.joining import assembled
from g2lc.engine.own_drafts import best_draft, obeying_drafts
from g2lc.engine.planning import plan
from g2lc.engine.reading import RequestReader
from g2lc.errors import ConfigError, G2LCError, ModelError, RequestError, WriterDownError
from g2lc.models.chat.writer import ChatWriter
from g2lc.models.hardware import scale_of
from g2lc.models.loader import ModelLoader
from g2lc.objectives.objective import Objective
from g2lc.objectives.registry import KINDS, assemble, assemble_checks
from g2lc.objectives.sense_checker import SenseChecker
from g2lc.recipe import Recipe
from g2lc.request import Request
from g2lc.result import Result
from g2lc.searchers.core.batching import Scheduler, ask, in_slices, run_together
from g2lc.searchers.core.stopwatch import Stopwatch
from g2lc.searchers.registry import make_searcher
from g2lc.style.sense_queries import QUERIES_AT_ONCE, QUERY_ROUNDS, SenseQuery, Verdict
from g2lc.tasks.drafts import with_drafts
from g2lc.tasks.plan import Plan
from g2lc.tasks.registry import TASKS
from g2lc.tasks.revision import PendingPlan, Revision

K = TypeVar("K")
Ready = Callable[[], bool]  # whether the next row can be had without waiting
SenseVerdicts = Callable[[Sequence[SenseQuery]], Awaitable[list[Verdict]]]
_ROWS_FOR_A_CALL = 2  # that a writer takes at once, so that it has work while drafts are being checked
_AHEAD = 16  # batches of rows that may end before an earlier row does


class Engine:
    """A recipe made ready to run: its task, its searcher, and its objective on loaded models.

    A `lazy` one loads them when a row first needs them, and has no `objective` or `sense_checker` until then.
    A `writer` stands in for the recipe's generator.
    """

    def __init__(
        self, recipe: Recipe, library: ModelLoader, lazy: bool = False, writer: ChatWriter | None = None
    ) -> None:
        self.recipe = recipe
        self.writer = writer
        self.load_error: G2LCError | None = None  # why its models could not be loaded, the last time that was tried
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
    def steered(self) -> "Engine":
        """The engine for requests whose `toward` is a function. It has the same networks under other settings."""
        return Engine(self.recipe.steered(), self.library, writer=self.writer) if self.recipe.steering else self

    @contextmanager
    def _loading(self) -> Iterator[None]:
        """Choose the device for a block that loads models, and remember the error if it fails."""
        try:
            self.choose_device()
            yield
        except G2LCError as error:
            self.load_error = error
            raise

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

    def settle(self, revision: Revision, progress: Callable[[int], object]) -> None:
        """Answer all the queries of a revision. `progress` is told how many each call of the model has answered."""
        self.load()
        (error,) = run_together([self.answer_queries(revision, Stopwatch(), progress)])
        if error:
            raise error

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

    def answer(self, plan: Plan, trace: bool) -> Result:
        """Return the result of one plan, or raise the error that it ends in."""
        _, outcome = next(self.answers([plan], trace))
        if isinstance(outcome, G2LCError):
            raise outcome
        return outcome

    def answers(self, plans: Iterable[Plan], trace: bool = False) -> Iterator[tuple[int, Result | G2LCError]]:
        """Yield each plan's number with its result or its error, as soon as it ends."""
        batch = RollingBatch[int](self, {}, trace)
        waiting = enumerate(plans)
        while True:
            for number, one in islice(waiting, self.batch - len(batch)):
                batch.add_plan(number, one)
            if not batch:
                return
            for (number, _), outcome in batch.outcomes():
                yield number, outcome

    def as_they_end(
        self, rows: Iterable[tuple[K, Row]], defaults: Mapping[str, Any], trace: bool, ready: Ready = lambda: True
    ) -> Iterator[tuple[K, Result]]:
        """Yield each row's key and result as soon as the row ends. A new row takes its place, if one is `ready`."""
        batch = RollingBatch[tuple[int, K]](self, defaults, trace)
        waiting = iter(rows)
        running: dict[int, None] = {}  # the numbers of the rows in the batch, the oldest first
        taken = 0
        while True:
            while batch.has_room:
                oldest = next(iter(running), taken)
                is_too_far_ahead = taken - oldest >= _AHEAD * self.batch
                if is_too_far_ahead or (running and not ready()):
                    break
                item = next(waiting, None)
                if item is None:
                    break
                key, row = item
                batch.add((taken, key), row)
                running[taken] = None
                taken += 1
            if not running:
                return
            for (number, key), result in batch.step():
                del running[number]
                yield key, result

    def in_order(
        self, rows: Iterable[Row], defaults: Mapping[str, Any], trace: bool, ready: Ready = lambda: True
    ) -> Iterator[Result]:
        """Yield one result for each row, in the rows' order."""
        order = InOrder[Result]()
        for index, result in self.as_they_end(enumerate(rows), defaults, trace, ready):
            yield from order.release(index, result)


def _models_of(recipe: Recipe) -> list[str]:
    """Return the models that a recipe loads at its start. To a user's own term, `model` may mean anything."""
    names = list(asdict(recipe.models).values())
    for name, term in recipe.terms.items():
        if isinstance(term, Mapping) and str(term.get("kind", name)) in KINDS and term.get("weight", 1):
            names.append(term.get("model"))
    return list(dict.fromkeys(name for name in names if isinstance(name, str)))


class RollingBatch(Generic[K]):
    """The rows that an engine is searching, each under a key. `defaults` are the run's own request fields."""

    def __init__(
        self, engine: Engine, defaults: Mapping[str, Any], trace: bool, contained: type[Exception] = G2LCError
    ) -> None:
        self.engine = engine
        self._reader = RequestReader(engine.recipe, defaults)
        self._trace = trace
        self._scheduler = Scheduler[tuple[K, Mapping[str, Any]], Result](contained)

    def __len__(self) -> int:
        return len(self._scheduler)

    @property
    def has_room(self) -> bool:
        return len(self) < self.engine.batch

    def add(self, key: K, row: Row) -> None:
        """Start on a row as it was read."""
        watch = Stopwatch()
        self._scheduler.add((key, row.fields), self._answer_row(row, watch), watch)

    def add_request(self, key: K, request: Request, watch: Stopwatch) -> None:
        """Start on a request, under a stopwatch that may stop it."""
        self._scheduler.add((key, {}), self._answer_request(request, watch), watch)

    def add_plan(self, key: K, plan: Plan) -> None:
        """Start on a request that is planned already."""
        watch = Stopwatch()
        self._scheduler.add((key, {}), self._answer(plan, watch), watch)

    def outcomes(self) -> list[tuple[tuple[K, Mapping[str, Any]], Result | G2LCError]]:
        """Do a little work, and return the rows that have ended, with their fields."""
        return self._scheduler.step()

    def step(self) -> Iterator[tuple[K, Result]]:
        """As `outcomes`, but a bad row has a result too, with its `error`. Models that cannot be loaded raise.

        So does a server that is down, after the rows that ended in the same step.
        """
        outcomes = sorted(self.outcomes(), key=lambda outcome: isinstance(outcome[1], WriterDownError))
        for (key, fields), found in outcomes:
            is_load_error = isinstance(found, ModelError | ConfigError) and found is self.engine.load_error
            if isinstance(found, G2LCError) and (is_load_error or isinstance(found, WriterDownError)):
                raise found
            result = Result.of_error(found) if isinstance(found, G2LCError) else found
            yield key, replace(result, method=self.engine.recipe.method, input=fields)

    async def _answer_row(self, row: Row, watch: Stopwatch) -> Result:
        if row.error:
            raise RequestError(row.error)
        request = self._reader.read(row.fields, row.own_columns)
        return Result(output="") if row.blank else await self._answer_request(request, watch)

    async def _answer_request(self, request: Request, watch: Stopwatch) -> Result:
        return await self._answer(await in_slices(partial(self.engine.plan, request), watch), watch)

    async def _answer(self, plan: Plan, watch: Stopwatch) -> Result:
        result = await self._best_draft(plan, watch) or await self._search(plan, watch)
        return replace(result, method=self.engine.recipe.method, seconds=watch.seconds)

    async def _best_draft(self, plan: Plan, watch: Stopwatch) -> Result | None:
        """Return the result for the best of the row's own drafts, or None if none passes."""
        engine = self.engine
        texts = await obeying_drafts(plan, engine.recipe, watch)
        if not texts:
            return None
        with watch.uncounted():
            checks = engine.checks()
        return await best_draft(plan, engine.recipe, checks, texts, self._trace)

    async def _search(self, plan: Plan, watch: Stopwatch) -> Result:
        """Return the result of the plan's search. If it needs none, no model is loaded."""
        engine = self.engine
        if not plan.needs_model:
            return await in_slices(partial(assembled, plan, engine.recipe), watch)
        with watch.uncounted():
            engine.load()
        if isinstance(plan, PendingPlan):
            await engine.answer_queries(plan.revision, watch)
            settled = await in_slices(plan.revision.plan, watch)
            plan = replace(settled, request=plan.request)
        if plan.has_drafts:
            plan = with_drafts(plan, engine.recipe.keeping)
        if plan.matcher.request.wish:
            engine = engine.steered
        return await answer(plan, engine.recipe, engine.objective, engine.searcher, watch, self._trace)
