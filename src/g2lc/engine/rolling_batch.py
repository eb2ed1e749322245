"""The rows that are being answered together, and the way of each from its request to its result."""

from collections.abc import Iterator, Mapping
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from typing import Any, Generic, TypeVar

from g2lc.data.io.row import Row
from g2lc.engine.answering import answer
from g2lc.engine.joining import assembled
from g2lc.engine.loaded_recipe import LoadedRecipe
from g2lc.engine.own_drafts import best_draft, obeying_drafts
from g2lc.engine.reading import RequestReader
from g2lc.errors import ConfigError, G2LCError, ModelError, RequestError, WriterDownError
from g2lc.models.hardware import sharing_the_cores
from g2lc.request import Request
from g2lc.result import Result
from g2lc.searchers.core.batching import Scheduler, in_slices
from g2lc.searchers.core.stopwatch import Stopwatch
from g2lc.tasks.drafts import with_drafts
from g2lc.tasks.plan import Plan
from g2lc.tasks.revision import PendingPlan

K = TypeVar("K")


class RollingBatch(Generic[K]):
    """The rows that an engine is searching, each under a key. `defaults` are the run's own request fields."""

    def __init__(
        self, engine: LoadedRecipe, defaults: Mapping[str, Any], trace: bool, contained: type[Exception] = G2LCError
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
        writer = self.engine.writer
        with sharing_the_cores() if writer and writer.is_a_local_server else nullcontext():
            return self._scheduler.step()

    def step(self) -> Iterator[tuple[K, Result]]:
        """As `outcomes`, but a bad row has a result too, with its `error`. Models that cannot be loaded raise.

        So does a server that is down, after the rows that ended in the same step.
        """
        outcomes = sorted(self.outcomes(), key=lambda outcome: isinstance(outcome[1], WriterDownError))
        for (key, fields), found in outcomes:
            is_load_error = isinstance(found, ModelError | ConfigError) and self.engine.has_failed_to_load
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
        return await answer(plan, engine.recipe, engine.objective, engine.searcher, watch, self._trace, engine.batch)
