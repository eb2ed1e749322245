"""One timing of a warm system. Neither the loading nor the warm-up rows are timed."""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from quality.peer import Peer
from quality.rows import Row

import g2lc
from speed.processes import peak_gigabytes

Answering = Callable[[Sequence[Row]], list[Row]]


@dataclass(frozen=True)
class Job:
    """Rows to be timed: all at once as from a file, or else `lone`, each after the answer to the last."""

    task: str
    warm_up: Sequence[Row]
    rows: Sequence[Row]
    lone: bool = False


@dataclass(frozen=True)
class Run:
    """A job's rows with their results, the seconds of each call, and the peak memory in GB."""

    rows: Sequence[Row]
    calls: Sequence[float]
    peak: float

    @property
    def each(self) -> float:
        """Seconds a row."""
        return sum(self.calls) / len(self.rows)

    @property
    def outputs(self) -> int:
        """How many rows have an output."""
        return sum(bool(row["output"]) for row in self.rows)


@dataclass(frozen=True)
class Ours:
    """g2lc, with these arguments of `g2lc.load`."""

    options: Mapping[str, Any] = field(default_factory=dict)
    trace: bool = False

    @contextmanager
    def load(self, task: str) -> Iterator[Answering]:
        run = partial(g2lc.load(**self.options).run, task, trace=self.trace)
        yield lambda rows: [result.to_row() for result in run(rows)]


@dataclass(frozen=True)
class Theirs:
    """llama-server, with these arguments of `Peer`."""

    threads: int
    slots: int
    avx2: bool

    @contextmanager
    def load(self, task: str) -> Iterator[Answering]:
        with Peer(task, self.threads, self.slots, self.avx2) as peer:
            yield lambda rows: [row | answer for row, answer in zip(rows, peer.answers(rows), strict=True)]


def measure(system: Ours | Theirs, job: Job) -> Run:
    """Time the job in this process. The peak memory is this process's, or for a peer its server's."""
    rows: list[Row] = []
    calls = []
    batches = [[row] for row in job.rows] if job.lone else [job.rows]
    with system.load(job.task) as answers:
        answers(job.warm_up)
        for batch in batches:
            began = time.perf_counter()
            rows += answers(batch)
            calls.append(time.perf_counter() - began)
    return Run(rows, calls, peak_gigabytes(children=isinstance(system, Theirs)))
