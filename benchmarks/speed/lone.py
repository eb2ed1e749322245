"""Warm requests, one at a time."""

from collections.abc import Iterator
from statistics import fmean, median

from g2lc.research.studies.tables import Table
from speed.bench import Bench
from speed.cells import cell, ratio
from speed.works import WORKS

_WORKS = ("keywords", "repairs", "paraphrases", "corrections")
_SYSTEMS = ("g2lc", "peer")
_BESIDE = ("the peer's", "our speed over the peer's")
_COLUMNS = ("work", "requests", "mean seconds", *_BESIDE, "median seconds", *_BESIDE)


def tables(bench: Bench) -> Iterator[Table]:
    systems, lines = [system for system in _SYSTEMS if system in bench.systems], []
    for name in (name for name in _WORKS if name in bench.works and systems):
        work = WORKS[name]
        job = work.job(bench.data, bench.lone, lone=True)
        runs = {one: bench.time(f"lone {name} {one}", bench.prepared(one, work), job) for one in systems}
        line = [name, str(len(job.rows))]
        for average in (fmean, median):
            seconds = [average(runs[system].calls) if system in runs else None for system in _SYSTEMS]
            line += [*map(cell, seconds), ratio(*seconds)]
        lines.append(line)
    yield Table("A lone request, warm.", _COLUMNS, lines)
