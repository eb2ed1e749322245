"""A row's time, and when it is up."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from g2lc.errors import StoppedError, TimeLimitError


@dataclass
class Stopwatch:
    """A row's share of the time: its own, and of each batched call by the number of its items."""

    limit: float = math.inf  # seconds, after which the row is given up
    is_cancelled: Callable[[], bool] = lambda: False
    past: float = 0.0
    since: float | None = None  # while the row itself runs, which it may do for long if it remembers all it needs

    @property
    def seconds(self) -> float:
        return self.past + (0.0 if self.since is None else time.perf_counter() - self.since)

    def stop(self, more: float = 0.0) -> StoppedError | None:
        """Why the row is to go no further, if it is not, with `more` seconds of a call that is under way."""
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
