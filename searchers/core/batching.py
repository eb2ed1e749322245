"""Runs one coroutine for each row, and serves their calls on the models in batches.

A searcher is written for a single row, and awaits `ask(function, items)`. Whenever all rows are waiting, the
function that most of them want is called once, on the items of them all. A row that is done drops out.
A function that is `defer` costs much however few ask, so it is called only when nothing else is wanted.
"""

import time
import types
from collections.abc import Awaitable, Callable, Coroutine, Generator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, TypeVar

import torch

from g2lc.errors import G2LCError, RequestError

A = TypeVar("A")
B = TypeVar("B")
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


@dataclass
class Stopwatch:
    """A row's share of the time: its own, and of each batched call by the number of its items."""

    past: float = 0.0
    since: float | None = None  # while the row itself runs, which it may do for long if it remembers all it needs

    @property
    def seconds(self) -> float:
        return self.past + (0.0 if self.since is None else time.perf_counter() - self.since)


def run_together(rows: Sequence[Coroutine[Any, Any, B]], watches: Sequence[Stopwatch] = ()) -> list[B | G2LCError]:
    """Each coroutine's result, or the error that ended it. One row's error leaves the others alone."""
    watches = watches or [Stopwatch() for _ in rows]
    results: dict[int, B | G2LCError] = {}
    waiting: dict[_Function, dict[int, Sequence[Any]]] = {}
    answers: dict[int, Any] = dict.fromkeys(range(len(rows)))
    while answers:
        for index, answer in answers.items():
            (watch := watches[index]).since = time.perf_counter()
            try:
                resume = rows[index].throw if isinstance(answer, G2LCError) else rows[index].send
                function, items = resume(answer)
                waiting.setdefault(function, {})[index] = items
            except StopIteration as done:
                results[index] = done.value
            except G2LCError as error:
                results[index] = error
            watch.past, watch.since = watch.seconds, None
        if not waiting:
            break
        wanted = max(waiting, key=lambda function: (not getattr(function, "defer", False), len(waiting[function])))
        began = time.perf_counter()
        answers = _serve(wanted, calls := waiting.pop(wanted))
        for_an_item = (time.perf_counter() - began) / sum(map(len, calls.values()))
        for index, items in calls.items():
            watches[index].past += for_an_item * len(items)
    return [results[index] for index in range(len(rows))]


def _serve(function: _Function, calls: dict[int, Sequence[Any]]) -> dict[int, Any]:
    try:
        answers = iter(_fitted(function, [item for items in calls.values() for item in items]))
    except G2LCError as error:
        if len(calls) == 1:
            return dict.fromkeys(calls, error)
        return {index: _serve(function, {index: items})[index] for index, items in calls.items()}
    return {index: list(islice(answers, len(items))) for index, items in calls.items()}


def _fitted(function: _Function, items: Sequence[Any]) -> Sequence[Any]:
    """In halves, where the device's memory does not hold them all."""
    try:
        return function(items)
    except torch.OutOfMemoryError:
        pass  # and leave the handler, whose traceback holds on to the tensors
    if len(items) == 1:
        raise RequestError("the device has too little memory for this row")
    return [*_fitted(function, items[: len(items) // 2]), *_fitted(function, items[len(items) // 2 :])]
