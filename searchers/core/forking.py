"""Lets one row work on several parts at once, such as the sentences of a long text, so that they share batches."""

import types
from collections.abc import Callable, Coroutine, Generator, Sequence
from typing import Any, TypeVar

from g2lc.searchers.core.stopwatch import Stopwatch

T = TypeVar("T")
Part = Callable[[Stopwatch], Coroutine[Any, Any, T]]  # starts a part, under the stopwatch that it is given


class Fork:
    """The parts of one row. A `Scheduler` starts them in order, and resumes the row when the last has ended."""

    def __init__(self, parts: Sequence[Part[Any]], watch: Stopwatch, places: int) -> None:
        self._parts = parts
        self._watch = watch
        self._places = places
        self._started = 0
        self._outcomes: dict[int, Any] = {}
        self._has_failed = False

    @property
    def running(self) -> int:
        """How many parts have started and not ended."""
        return self._started - len(self._outcomes)

    @property
    def is_done(self) -> bool:
        return not self.running and not self._has_parts_to_start

    @property
    def _has_parts_to_start(self) -> bool:
        return self._started < len(self._parts) and not self._has_failed

    def may_start(self, places_taken: int) -> bool:
        """Return whether the next part may start. A row always has one place, however many others take."""
        return self._has_parts_to_start and (not self.running or places_taken < self._places)

    def start(self) -> tuple[int, Coroutine[Any, Any, Any], Stopwatch]:
        """Start the next part, and return its number, its coroutine and its stopwatch."""
        number = self._started
        self._started += 1
        watch = self._watch.start_part()
        return number, self._parts[number](watch), watch

    def end(self, number: int, outcome: Any, watch: Stopwatch) -> None:
        """Record a part's result or error."""
        self._watch.end_part(watch)
        self._outcomes[number] = outcome
        if isinstance(outcome, Exception):
            self._has_failed = True

    def results(self) -> list[Any]:
        """Return the results in the parts' order, or raise the error of the first part that failed."""
        outcomes = [self._outcomes[number] for number in range(self._started)]
        for outcome in outcomes:
            if isinstance(outcome, Exception):
                raise outcome
        return outcomes


@types.coroutine
def _wait_for(fork: Fork) -> Generator[Any, Any, None]:
    yield fork, ()


async def side_by_side(parts: Sequence[Part[T]], watch: Stopwatch, places: int) -> list[T]:
    """Run a row's parts together, and return their results in order.

    Args:
        parts: The work to do. If a part fails, no further one starts, and the earliest part's error is raised.
        watch: The row's stopwatch. It is charged for all parts, and stops them all.
        places: How many rows and parts the scheduler may hold before this row has to go on with fewer parts.
    """
    if len(parts) < 2:
        return [await part(watch) for part in parts]
    fork = Fork(parts, watch, places)
    await _wait_for(fork)
    return fork.results()
