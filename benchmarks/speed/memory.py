"""The peak resident memory of the real commands: a file run at two sizes, and the service."""

import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle, islice
from pathlib import Path

from quality.rows import Row, in_turn

from g2lc.research.studies.tables import Table
from speed.bench import Bench, write_rows
from speed.cells import cell
from speed.commands import post, run_file, running_service
from speed.processes import apart, peak_gigabytes
from speed.timing import Run
from speed.works import WORKS

_CLIENTS = 5
Call = tuple[str, Row]  # a task, and a row for it


def _file_run(task: str, rows: Sequence[Row]) -> Run:
    began = time.perf_counter()
    results = run_file(task, rows)
    return Run(results, [time.perf_counter() - began], peak_gigabytes(children=True))


def _service_run(calls: Sequence[Call], log: Path) -> Run:
    began = time.perf_counter()
    with running_service(log) as port, ThreadPoolExecutor(_CLIENTS) as clients:
        answers = [clients.submit(post, port, task, [row]) for task, row in calls]
        results = [answer.result()[0] for answer in answers]
    return Run(results, [time.perf_counter() - began], peak_gigabytes(children=True))


def _line(bench: Bench, what: str, label: str, run: Run) -> list[str]:
    write_rows(bench.out / f"memory-{label}.jsonl", run.rows)
    return [what, str(len(run.rows)), str(run.outputs), cell(sum(run.calls), 0), cell(run.peak)]


def tables(bench: Bench) -> Iterator[Table]:
    for work in WORKS.values():
        bench.prepared("g2lc", work)
    work, few, lines = WORKS["corrections"], max(1, bench.rows // 2), []
    for count in (few, 10 * few):
        rows = list(islice(cycle(work.rows(bench.data)), count))
        lines.append(_line(bench, "a file of corrections", f"file-{count}", apart(_file_run, work.task, rows)))
    each = max(1, bench.rows // 16)
    calls = in_turn(*([(work.task, row) for row in work.rows(bench.data)[:each]] for work in WORKS.values()))
    run = apart(_service_run, calls, bench.out / "service.log")
    lines.append(_line(bench, f"the service: {len(WORKS)} tasks, {_CLIENTS} clients at once", "service", run))
    columns = ["", "rows", "rows with an output", "seconds, loading included", "peak GB"]
    yield Table("Peak resident memory of the command.", columns, lines)
