"""A file of each kind of work, once the models are warm."""

import math
from collections.abc import Iterator

from g2lc.studies.tables import Table
from speed.bench import Bench
from speed.cells import cell, ratio
from speed.timing import Run
from speed.works import WORKS

_TITLES = {"g2lc": "The default recipes", "fast": "The recipes TASK-fast"}
_NOTE = "The peer's peak includes PyTorch, which the code that makes its prompts imports."
_COLUMNS = (
    "work",
    "rows",
    "seconds a row",
    "the peer's",
    "our speed over the peer's",
    "rows with an output",
    "the peer's",
    "peak GB",
    "the peer's",
)


def _line(work: str, rows: int, ours: Run | None, peer: Run | None) -> list[str]:
    seconds = [run and run.each for run in (ours, peer)]
    outputs = [cell(run and run.outputs, 0) for run in (ours, peer)]
    peaks = [cell(run and run.peak) for run in (ours, peer)]
    return [work, str(rows), *map(cell, seconds), ratio(*seconds), *outputs, *peaks]


def tables(bench: Bench) -> Iterator[Table]:
    """A table for each of our systems, against the one run of the peer."""
    lines: dict[str, list[list[str]]] = {system: [] for system in _TITLES if system in bench.systems} or {"g2lc": []}
    for name in bench.works:
        work = WORKS[name]
        job = work.job(bench.data, math.ceil(work.share * bench.rows))
        runs = {one: bench.time(f"files {name} {one}", bench.prepared(one, work), job) for one in bench.systems}
        for system, own in lines.items():
            own.append(_line(name, len(job.rows), runs.get(system), runs.get("peer")))
    for system, own in lines.items():
        yield Table(f"{_TITLES[system]}: from a file, warm. {_NOTE}", _COLUMNS, own)
