"""Answers requests under one recipe. Single calls, files and the service all come through here."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import islice
from typing import Any, TypeVar

from g2lc.data.io.row import Row
from g2lc.engine.in_order import InOrder
from g2lc.engine.loaded_recipe import LoadedRecipe
from g2lc.engine.rolling_batch import RollingBatch
from g2lc.errors import G2LCError
from g2lc.result import Result
from g2lc.searchers.core.batching import run_together
from g2lc.searchers.core.stopwatch import Stopwatch
from g2lc.tasks.plan import Plan
from g2lc.tasks.revision import Revision

K = TypeVar("K")
Ready = Callable[[], bool]  # whether the next row can be had without waiting
_AHEAD = 16  # batches of rows that may end before an earlier row does


class Engine(LoadedRecipe):
    """Runs plans and rows under a recipe, in batches."""

    def settle(self, revision: Revision, progress: Callable[[int], object]) -> None:
        """Answer all the queries of a revision. `progress` is told how many each call of the model has answered."""
        self.load()
        (error,) = run_together([self.answer_queries(revision, Stopwatch(), progress)])
        if error:
            raise error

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
