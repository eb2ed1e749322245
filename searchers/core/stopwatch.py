"""A row's time, when it is up, and how far its search has come."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple

from g2lc.errors import StoppedError, TimeLimitError


class SearchProgress(NamedTuple):
    """How far the search of a row has come."""

    sentences: int  # that need a search
    sentences_done: int
    drafts: int  # the different ones that have been scored, for all sentences


@dataclass(eq=False)
class Stopwatch:
    """A row's share of the time: its own, and of each batched call by the number of its items."""

    limit: float = math.inf  # seconds, after which the row is given up
    is_cancelled: Callable[[], bool] = lambda: False
    past: float = 0.0
    since: float | None = None  # while the row itself runs, which it may do for long if it remembers all it needs
    whole: "Stopwatch | None" = None  # the row's, if this one times just a part of the row
    parts: list["Stopwatch"] = field(default_factory=list)  # of the parts that are running
    progress: Callable[[], SearchProgress] | None = None  # set once its search has begun; any thread may call it

    @property
    def seconds(self) -> float:
        seconds = self.past
        if self.since is not None:
            seconds += time.perf_counter() - self.since
        for part in self.parts:
            seconds += part.seconds
        return seconds

    def start_part(self) -> "Stopwatch":
        """Return a stopwatch for a part of the row. Its time counts for the row, and it stops when the row does."""
        part = Stopwatch(self.limit, whole=self)
        self.parts.append(part)
        return part

    def end_part(self, part: "Stopwatch") -> None:
        """Charge the row for a part that has ended."""
        self.parts.remove(part)
        self.past += part.seconds

    def stop(self, more: float = 0.0) -> StoppedError | None:
        """Return an error if the row was cancelled, or is out of time after `more` seconds. Else return None."""
        if self.whole is not None:
            return self.whole.stop(more)
        if self.is_cancelled():
            return StoppedError("the request was stopped before it had an answer")
        if self.seconds + more > self.limit:
            return TimeLimitError(f"it took over the limit of {self.limit:g} s; send a shorter text, or ask for less")
        return None

    def check(self) -> None:
        if stop := self.stop():
            raise stop

    @contextmanager
    def uncounted(self) -> Iterator[None]:
        """For work that the row only happens to be the first to need, such as loading a model."""
        self.past, self.since = self.seconds, None
        try:
            yield
        finally:
            self.since = time.perf_counter()
