"""Answers requests under one recipe. Single calls, files and the service all come through here."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import asdict, replace
from functools import partial
from itertools import islice
from typing import Any, Generic, TypeVar

from g2lc.data.io.row import Row
from g2lc.engine.answering import answer
from g2lc.engine.joining import assembled
from g2lc.engine.planning import plan
from g2lc.engine.reading import RequestReader
from g2lc.errors import ConfigError, G2LCError, ModelError, RequestError
from g2lc.models.hardware import scale_of
from g2lc.models.loader import ModelLoader
from g2lc.objectives.arbiter import Arbiter
from g2lc.objectives.registry import KINDS, assemble
from g2lc.recipe import Recipe
from g2lc.request import Request
from g2lc.result import Result
from g2lc.searchers.core.batching import Scheduler, ask, in_slices
from g2lc.searchers.core.stopwatch import Stopwatch
from g2lc.searchers.registry import make_searcher
from g2lc.style.doubts import DOUBT_ROUNDS, DOUBTS_AT_ONCE
from g2lc.tasks.plan import Plan
from g2lc.tasks.registry import TASKS

K = TypeVar("K")
Ready = Callable[[], bool]  # whether the next row can be had without waiting
_AHEAD = 16  # batches of rows that may end before an earlier row does


class Engine:
    """A recipe made ready to run: its task, its searcher, and its objective on loaded models.

    A `lazy` one loads them when a row first needs them, and has no `objective` or `arbiter` until then.
    """

    def __init__(self, recipe: Recipe, library: ModelLoader, lazy: bool = False) -> None:
        self.recipe, self.task, self.library, self.is_loaded = recipe, TASKS[recipe.task], library, False
        self.searcher = make_searcher(recipe.method, recipe.methods, recipe.beam)
        self._least_batch = 1
        if not lazy:
            self.load()

    def load(self) -> None:
        if self.is_loaded:
            return
        recipe = self.recipe
        library = self.library.at(recipe.precision_of, recipe.task, _models_of(recipe))
        self.objective = assemble(recipe.terms, asdict(recipe.models), library)
        self.searcher = self.searcher.for_objective(self.objective)
        self.searcher.check(self.objective)
        self._least_batch = self.searcher.least_batch(self.objective)
        self.arbiter = Arbiter(library, self.objective, recipe.sense)
        self.library, self.is_loaded = library, True

    def needs_models(self, rows: Iterable[Row], defaults: Mapping[str, Any]) -> bool:
        """Whether any of these rows does. It reads up to the first such."""
        reader = RequestReader(self.recipe, defaults)
        for row in (row for row in rows if not (row.error or row.blank)):
            with suppress(RequestError):  # it is told in its turn
                if self.plan(reader.read(row.fields, row.own_columns)).needs_model:
                    return True
        return False

    @property
    def batch(self) -> int:
        """How many rows are searched together. A shipped number grows with a GPU's memory."""
        if self.recipe.fixed_batch:
            return self.recipe.batch
        return max(self.recipe.batch * scale_of(self.library.device), self._least_batch)

    def plan(self, request: Request) -> Plan:
        return plan(self.task, self.recipe.keeping, request)

    def answer(self, plan: Plan, trace: bool) -> Result:
        """The result of one plan. Raises the error that it ends in."""
        ((_, outcome),) = self.answers([plan], trace)
        if isinstance(outcome, G2LCError):
            raise outcome
        return outcome

    def answers(self, plans: Iterable[Plan], trace: bool = False) -> Iterator[tuple[int, Result | G2LCError]]:
        """Each plan's number with its result or its error, as soon as it ends."""
        batch, waiting = RollingBatch[int](self, {}, trace), enumerate(plans)
        while True:
            for number, own in islice(waiting, self.batch - len(batch)):
                batch.add_plan(number, own)
            if not batch:
                return
            yield from ((number, outcome) for (number, _), outcome in batch.outcomes())

    def as_they_end(
        self, rows: Iterable[tuple[K, Row]], defaults: Mapping[str, Any], trace: bool, ready: Ready = lambda: True
    ) -> Iterator[tuple[K, Result]]:
        """Each row's key and result, as soon as the row ends. A new row takes its place, if one is `ready`."""
        batch, waiting = RollingBatch[tuple[int, K]](self, defaults, trace), enumerate(rows)
        running: dict[int, None] = {}
        taken = 0
        while True:
            while batch.has_room and taken - next(iter(running), taken) < _AHEAD * self.batch:
                if (running and not ready()) or (item := next(waiting, None)) is None:
                    break
                batch.add((taken, item[1][0]), item[1][1])
                running[taken], taken = None, taken + 1
            if not running:
                return
            for (number, key), result in batch.step():
                del running[number]
                yield key, result

    def in_order(
        self, rows: Iterable[Row], defaults: Mapping[str, Any], trace: bool, ready: Ready = lambda: True
    ) -> Iterator[Result]:
        """One result for each row, in the rows' order."""
        order = InOrder[Result]()
        for index, result in self.as_they_end(enumerate(rows), defaults, trace, ready):
            yield from order.release(index, result)


def _models_of(recipe: Recipe) -> list[str]:
    """The models that a recipe loads at its start. To a user's own term, `model` may mean anything."""
    names = list(asdict(recipe.models).values())
    for name, term in recipe.terms.items():
        if isinstance(term, Mapping) and str(term.get("kind", name)) in KINDS and term.get("weight", 1):
            names.append(term.get("model"))
    return list(dict.fromkeys(name for name in names if isinstance(name, str)))


class InOrder(Generic[K]):
    """Holds back numbered items until all those before them have come."""

    def __init__(self) -> None:
        self._early: dict[int, K] = {}
        self._next = 0

    def release(self, number: int, item: K) -> Iterator[K]:
        self._early[number] = item
        while self._next in self._early:
            self._next += 1
            yield self._early.pop(self._next - 1)


class RollingBatch(Generic[K]):
    """The rows that an engine is searching, each under a key. `defaults` are the run's own request fields."""

    def __init__(
        self, engine: Engine, defaults: Mapping[str, Any], trace: bool, contained: type[Exception] = G2LCError
    ) -> None:
        self.engine, self._reader, self._trace = engine, RequestReader(engine.recipe, defaults), trace
        self._scheduler = Scheduler[tuple[K, Mapping[str, Any]], Result](contained)

    def __len__(self) -> int:
        return len(self._scheduler)

    @property
    def has_room(self) -> bool:
        return len(self) < self.engine.batch

    def add(self, key: K, row: Row) -> None:
        self._scheduler.add((key, row.fields), self._answer_row(row, watch := Stopwatch()), watch)

    def add_request(self, key: K, request: Request, watch: Stopwatch) -> None:
        self._scheduler.add((key, {}), self._answer_request(request, watch), watch)

    def add_plan(self, key: K, plan: Plan) -> None:
        self._scheduler.add((key, {}), self._answer(plan, watch := Stopwatch()), watch)

    def outcomes(self) -> list[tuple[tuple[K, Mapping[str, Any]], Result | G2LCError]]:
        """Do a little work. Gives the rows that have ended, with their fields."""
        return self._scheduler.step()

    def step(self) -> Iterator[tuple[K, Result]]:
        """As `outcomes`, but a bad row has a result too, with its `error`. Models that cannot be loaded raise."""
        for (key, fields), found in self.outcomes():
            if isinstance(found, ModelError | ConfigError) and not self.engine.is_loaded:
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
        engine = self.engine
        if plan.needs_model:
            with watch.uncounted():
                engine.load()
            plan = await self._settled(plan, watch)
            result = await answer(plan, engine.recipe, engine.objective, engine.searcher, watch, self._trace)
        else:
            result = await in_slices(partial(assembled, plan, engine.recipe), watch)
        return replace(result, method=engine.recipe.method, seconds=watch.seconds)

    async def _settled(self, plan: Plan, watch: Stopwatch) -> Plan:
        """The plan once it has no doubts. They are put a few at a time, so that other rows get their turn."""
        for _ in range(DOUBT_ROUNDS):
            if not (plan.doubts and plan.resumed):
                return plan
            verdicts = []
            for start in range(0, len(plan.doubts), DOUBTS_AT_ONCE):
                verdicts += await ask(self.engine.arbiter.verdicts, plan.doubts[start : start + DOUBTS_AT_ONCE])
            resumed = await in_slices(partial(plan.resumed, dict(zip(plan.doubts, verdicts, strict=True))), watch)
            plan = replace(resumed, source=plan.source)
        raise RequestError("the glossary's entries feed each other, so the text never settles", "glossary")
