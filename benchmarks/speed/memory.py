"""The peak resident memory of the real commands: a file run at two sizes, and the service."""

import json
import re
import subprocess
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from http.client import HTTPConnection
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

from quality.rows import Row, in_turn

from g2lc.errors import G2LCError
from g2lc.research.studies.tables import Table
from speed.bench import Bench, write_rows
from speed.cells import cell
from speed.processes import G2LC, apart, peak_gigabytes
from speed.timing import Run
from speed.works import WORKS

_HOST = "127.0.0.1"
_CLIENTS = 5
Call = tuple[str, Row]  # a task, and a row for it


def _file_run(task: str, rows: Sequence[Row]) -> Run:
    with TemporaryDirectory() as folder:
        source, output = Path(folder, "input.jsonl"), Path(folder, "output.jsonl")
        write_rows(source, rows)
        began = time.perf_counter()
        done = subprocess.run([*G2LC, task, "--input", source, "--output", output], capture_output=True, text=True)
        seconds = time.perf_counter() - began
        if not output.exists():
            raise G2LCError(f"`g2lc {task}` failed: {done.stderr}")
        results = list(map(json.loads, output.read_bytes().splitlines()))
    return Run(results, [seconds], peak_gigabytes(children=True))


def _port(service: subprocess.Popen[bytes], log: Path) -> int:
    """The free port that the service has taken, once it listens."""
    while service.poll() is None:
        if found := re.search(r"listening on \S+:(\d+)\n", log.read_text(encoding="utf-8")):
            return int(found[1])
        time.sleep(0.1)
    raise G2LCError(f"`g2lc serve` failed: {log.read_text(encoding='utf-8')}")


def _ask(port: int, call: Call) -> Row:
    """The row goes in a list, so that one with no output still gets a result."""
    task, row = call
    with closing(HTTPConnection(_HOST, port)) as connection:
        connection.request("POST", f"/v1/{task}", json.dumps([row]), {"Content-Type": "application/json"})
        answer = connection.getresponse()
        body = answer.read().decode()
    if answer.status != 200:
        raise G2LCError(f"the service answered {task} with status {answer.status}: {body}")
    return json.loads(body)[0]


def _service_run(calls: Sequence[Call], log: Path) -> Run:
    began = time.perf_counter()
    command = [*G2LC, "serve", "--host", _HOST, "--port", "0"]
    with log.open("wb") as file, subprocess.Popen(command, stderr=file) as service:
        try:
            with ThreadPoolExecutor(_CLIENTS) as clients:
                results = list(clients.map(partial(_ask, _port(service, log)), calls))
        finally:
            service.terminate()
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
