"""Answers the rows of a pipe as they come."""

import threading
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from queue import Queue
from typing import Any

from g2lc.data.io.row import Row
from g2lc.runs.job import Job

_AHEAD = 256  # rows that are read before they are wanted


def answer_pipe(rows: Iterable[Row], job: Job, show: Callable[[Mapping[str, Any]], None]) -> dict[str, int]:
    """How many rows there were, and how many failed. The rows that are there together share a batch."""
    waiting, errors = Queue[Row | None](_AHEAD), list[Exception]()

    def read() -> None:
        try:
            for row in rows:
                waiting.put(row)
        except Exception as error:  # raised once the rows before it are answered
            errors.append(error)
        waiting.put(None)

    threading.Thread(target=read, daemon=True).start()
    arrivals: Iterator[Any] = iter(waiting.get, None)
    counts = Counter(rows=0, failed=0)
    for result in job.engine.in_order(arrivals, job.defaults, job.trace, lambda: not waiting.empty()):
        row = result.to_row()
        counts.update(rows=1, failed=int(job.layout.has_failed(row)))
        show(row)
    if errors:
        raise errors[0]
    return counts
