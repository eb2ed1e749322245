"""Runs one coroutine for each row, and serves their calls on the models in batches.

A searcher is written for a single row, and awaits `ask(function, items)`. Whenever all rows are waiting, the
function that most of them want is called once, on the items of them all. A new row may take the place of one that
is done. A function that is marked `defer` costs much however few ask, so it waits until most rows want it.

A row may also await `result_of(future)`, for work in another thread. The other rows go on meanwhile.
A row with many parts, such as a long text, awaits `side_by_side`. Each part is then served as a row is.
"""

import gc
import math
import time
import types
from collections import Counter
from collections.abc import Awaitable, Callable, Coroutine, Generator, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from typing import Any, Generic, TypeVar

from g2lc.errors import G2LCError, RequestError, StoppedError
from g2lc.models.hardware import is_out_of_memory
from g2lc.searchers.core.forking import Fork
from g2lc.searchers.core.stopwatch import Stopwatch
from g2lc.support.pausing import watched

A = TypeVar("A")
B = TypeVar("B")
_QUORUM = 0.75  # of the rows: a deferred function that so many want is served
_PATIENCE = 12  # calls, after which a function is served however few want it, so that no row holds a file up
_SLICE = 0.1  # seconds that a row works by itself before it gives way
_IDLE = 0.02  # seconds that a step waits for a future, before the caller may add rows or stop some
_OBJECTS_BETWEEN_COLLECTIONS = 200_000
_Function = Callable[[Sequence[Any]], Sequence[Any]]


@dataclass(frozen=True)
class _Method:
    """A bound method that equals the same method of an equal object, so that their calls share a batch."""

    function: Callable[..., Sequence[Any]]
    owner: Any

    def __call__(self, items: Sequence[Any]) -> Sequence[Any]:
        return self.function(self.owner, items)


@types.coroutine
def _wait(function: _Function, items: Sequence[Any]) -> Generator[Any, Any, Any]:
    if isinstance(function, types.MethodType):
        function = _Method(function.__func__, function.__self__)
    return (yield function, items) if items else []


def ask(function: Callable[[Sequence[A]], Sequence[B]], items: Sequence[A]) -> Awaitable[list[B]]:
    """`function(items)`, which must give one answer for each item."""
    return _wait(function, items)


@types.coroutine
def result_of(future: Future[B]) -> Generator[Any, Any, B]:
    """Return the future's result once it is done. If the row is stopped first, the future is cancelled."""
    try:
        yield future, ()
    finally:
        future.cancel()
    return future.result()


@types.coroutine
def _pause() -> Generator[Any, Any, None]:
    yield None, ()


async def in_slices(work: Callable[[], B], watch: Stopwatch) -> B:
    """`work()`, which needs no model but may take long. Under a time limit it gives way at its pause points."""
    if watch.limit == math.inf:
        return work()
    from greenlet import greenlet

    def give_way() -> None:
        if time.perf_counter() > ends:
            runner.parent.switch()

    runner: Any = greenlet(watched(give_way)(work))
    try:
        while True:
            ends = time.perf_counter() + _SLICE
            result = runner.switch()
            if runner.dead:
                return result
            await _pause()
    finally:
        runner.throw()


@contextmanager
def _rare_collections() -> Iterator[None]:
    """Raise the garbage collector's threshold inside the block, and restore it afterwards.

    A batch of rows keeps many small objects, and at Python's usual pace a quarter of its time goes into scanning them.
    """
    thresholds = gc.get_threshold()
    if not 0 < thresholds[0] < _OBJECTS_BETWEEN_COLLECTIONS:
        yield
        return
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)


@dataclass(eq=False)
class _Running:
    key: Any
    coroutine: Coroutine[Any, Any, Any]
    watch: Stopwatch
    fork: Fork | None = None  # if this is a part of a row. Its key is then its number there


class Scheduler(Generic[A, B]):
    """The rows that are being searched, each under a key. An error of the kind `contained` ends only its own row."""

    def __init__(self, contained: type[Exception] = G2LCError) -> None:
        self._contained = contained
        self._ready: dict[_Running, Any] = {}  # with the answer that each is to get
        self._paused: list[_Running] = []  # they go on after the next call
        self._waiting: dict[_Function, dict[_Running, Sequence[Any]]] = {}
        self._futures: dict[_Running, Future[Any]] = {}
        self._forks: dict[Fork, _Running] = {}  # with the row that waits for each
        self._passed_over = Counter[_Function]()

    def __len__(self) -> int:
        """Return the number of rows. A row counts once, however many parts it has."""
        return self._places_taken + sum(1 - fork.running for fork in self._forks)

    @property
    def _places_taken(self) -> int:
        """How many rows and parts are at work. A row that waits for its parts takes no place itself."""
        return len(self._ready) + len(self._paused) + len(self._futures) + sum(map(len, self._waiting.values()))

    def add(self, key: A, coroutine: Coroutine[Any, Any, B], watch: Stopwatch | None = None) -> None:
        self._ready[_Running(key, coroutine, watch or Stopwatch())] = None

    def step(self) -> list[tuple[A, Any]]:
        """Serve one call, unless rows can go on without. Gives the result or the error of each row that has ended."""
        with _rare_collections():
            return self._step()

    def _step(self) -> list[tuple[A, Any]]:
        self._wake_stopped()
        if self._futures:
            self._wake_answered()
        if not self._ready and self._waiting:
            self._serve_most_wanted()
        # One paused row at a time, so that many of them delay a call no more than one does.
        ready, self._ready = self._ready | dict.fromkeys(self._paused[:1]), {}
        del self._paused[:1]
        ended = []
        for row, answer in ready.items():
            for outcome in self._resume(row, answer):
                if row.fork is None:
                    ended.append((row.key, outcome))
                else:
                    row.fork.end(row.key, outcome, row.watch)
        self._advance_forks()
        return ended

    def _advance_forks(self) -> None:
        """Give the free places to parts that have not started, and wake each row whose parts have all ended."""
        for fork, row in list(self._forks.items()):
            while fork.may_start(self._places_taken):
                self._ready[_Running(*fork.start(), fork)] = None
            if fork.is_done:
                del self._forks[fork]
                self._ready[row] = None

    def _wake_stopped(self) -> None:
        for function, calls in list(self._waiting.items()):
            for row in [row for row in calls if row.watch.stop()]:
                self._ready[row] = calls.pop(row)
            if not calls:
                del self._waiting[function]

    def _wake_answered(self) -> None:
        """Make the rows ready whose futures are done. A row's time runs while its future does, and not in a queue."""
        if not (self._ready or self._paused or self._waiting):
            wait(self._futures.values(), _IDLE, FIRST_COMPLETED)
        for row, future in list(self._futures.items()):
            if future.done() or row.watch.stop():
                row.watch.past, row.watch.since = row.watch.seconds, None
                self._ready[row] = self._futures.pop(row)
            elif future.running() and row.watch.since is None:
                row.watch.since = time.perf_counter()

    def _resume(self, row: _Running, answer: Any) -> list[Any]:
        """The row's outcome, if it ends."""
        if stop := row.watch.stop():
            row.coroutine.close()
            return [stop]
        row.watch.since = time.perf_counter()
        try:
            with watched(row.watch.check):
                function, items = (row.coroutine.throw if isinstance(answer, Exception) else row.coroutine.send)(answer)
        except StopIteration as done:
            return [done.value]
        except self._contained as error:
            return [error]
        finally:
            row.watch.past, row.watch.since = row.watch.seconds, None
        if function is None:
            self._paused.append(row)
        elif isinstance(function, Future):
            self._futures[row] = function
        elif isinstance(function, Fork):
            self._forks[function] = row
        else:
            self._waiting.setdefault(function, {})[row] = items
        return []

    def _serve_most_wanted(self) -> None:
        def urgency(function: _Function) -> tuple[bool, bool, int]:
            askers = len(self._waiting[function])
            is_overdue = self._passed_over[function] >= _PATIENCE
            is_due = not getattr(function, "defer", False) or askers >= _QUORUM * self._places_taken
            return is_overdue, is_due, askers

        wanted, began = max(self._waiting, key=urgency), time.perf_counter()
        self._passed_over = Counter({other: self._passed_over[other] + 1 for other in self._waiting if other != wanted})
        calls = self._waiting.pop(wanted)
        size = sum(map(len, calls.values()))

        def share(row: _Running) -> float:
            return (time.perf_counter() - began) * len(calls[row]) / size

        def stop_if_unwanted() -> None:
            if all(row.watch.stop(share(row)) for row in calls):
                raise StoppedError("no row waits for this call any more")

        with watched(stop_if_unwanted):
            self._ready = _serve(wanted, calls, self._contained)
        for row in calls:
            row.watch.past += share(row)


def run_together(rows: Sequence[Coroutine[Any, Any, B]]) -> list[B | G2LCError]:
    """Each coroutine's result, or the error that ended it."""
    scheduler, results = Scheduler[int, B](), dict[int, B | G2LCError]()
    for index, row in enumerate(rows):
        scheduler.add(index, row)
    while scheduler:
        results.update(scheduler.step())
    return [results[index] for index in range(len(rows))]


def _serve(
    function: _Function, calls: dict[_Running, Sequence[Any]], contained: type[Exception]
) -> dict[_Running, Any]:
    try:
        answers = iter(_fitted(function, [item for items in calls.values() for item in items]))
    except contained as error:
        if len(calls) == 1 or isinstance(error, StoppedError):
            return dict.fromkeys(calls, error)
        return {index: _serve(function, {index: items}, contained)[index] for index, items in calls.items()}
    return {index: list(islice(answers, len(items))) for index, items in calls.items()}


def _fitted(function: _Function, items: Sequence[Any]) -> Sequence[Any]:
    """In halves, where the device's memory does not hold them all."""
    try:
        return function(items)
    except RuntimeError as error:
        if not is_out_of_memory(error):
            raise
    # Only outside the handler, whose traceback holds on to the tensors.
    if len(items) == 1:
        raise RequestError("the device has too little memory for this row")
    return [*_fitted(function, items[: len(items) // 2]), *_fitted(function, items[len(items) // 2 :])]
