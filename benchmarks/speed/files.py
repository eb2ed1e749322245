"""A file of each kind of work, once the models are warm."""

import math
from collections.abc import Iterator, Mapping

from g2lc.research.studies.tables import Table
from speed.bench import PEERS, Bench
from speed.cells import cell, ratio
from speed.good_shares import GoodShares
from speed.timing import Run
from speed.works import WORKS

_RATIOS = tuple(f"speed over the {peer}'s" for peer in PEERS)
_ROW_COLUMNS = ("work", "system", "rows", "seconds a row", *_RATIOS, "rows with an output", "peak GB")
_GOOD_COLUMNS = ("work", "system", "good rows, %", "seconds for each good output", *_RATIOS)


def _time_cells(system: str, seconds: Mapping[str, float]) -> list[str]:
    """Return a system's seconds, and its speed over each peer's."""
    return [cell(seconds[system]), *(ratio(seconds[system], seconds.get(peer)) for peer in PEERS)]


def _row_lines(work: str, runs: Mapping[str, Run]) -> Iterator[list[str]]:
    """Yield each system's line of the table of seconds a row."""
    seconds = {system: run.each for system, run in runs.items()}
    for system, run in runs.items():
        yield [work, system, str(len(run.rows)), *_time_cells(system, seconds), str(run.outputs), cell(run.peak)]


def _good_lines(work: str, runs: Mapping[str, Run], shares: GoodShares) -> Iterator[list[str]]:
    """Yield each system's line of the table of seconds for each good output. Without labels its cells are empty."""
    seconds = {}
    for system, run in runs.items():
        share = shares.get((work, system))
        if share is not None:
            seconds[system] = run.each / share if share else math.inf
    for system in runs:
        if system in seconds:
            yield [work, system, cell(100 * shares[work, system], 0), *_time_cells(system, seconds)]
        else:
            yield [work, system] + [""] * (len(_GOOD_COLUMNS) - 2)


def tables(bench: Bench) -> Iterator[Table]:
    """Yield the table of seconds a row and, if there are labels, the table of seconds for each good output."""
    row_lines: list[list[str]] = []
    good_lines: list[list[str]] = []
    for name in bench.works:
        work = WORKS[name]
        job = work.job(bench.data, math.ceil(work.share * bench.rows))
        runs = {}
        for system in bench.systems:
            runs[system] = bench.time(f"files {name} {system}", bench.prepared(system, work), job)
        row_lines += _row_lines(name, runs)
        if bench.good_shares is not None:
            good_lines += _good_lines(name, runs, bench.good_shares)
    peers = f"The peer is llama-server with one slot, and the server has {bench.slots}."
    yield Table(f"From a file, warm. {peers} Their peak is that of llama-server alone.", _ROW_COLUMNS, row_lines)
    title = "For each good output: the seconds a row, divided by the share of good rows in `make quality`."
    yield Table(title, _GOOD_COLUMNS, good_lines)
