"""Every task through each interface: the command line, a file run, Python and the service.

The command and the file run start a new process each time. Python and the service have their models loaded.
"""

import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from quality.rows import Row

import g2lc
from g2lc.research.studies.tables import Table
from speed.bench import Bench, write_rows
from speed.cells import cell
from speed.commands import post, run_command, run_file, running_service
from speed.interface_cases import Cases, cases_of
from speed.processes import apart

INTERFACES = ("command", "file", "python", "service")
_ONE_ROW = "one row"
_LONG_TEXT = "a long text"
_MANY_ROWS = "many rows"
_COLUMNS = ("task", "input", "size", "command line", "file run", "Python", "service", "same results")

Answer = Callable[[Sequence[Row]], list[Row]]


@dataclass(frozen=True)
class Timing:
    """The mean seconds of some calls, and their results."""

    seconds: float
    results: Sequence[Row]


Timings = dict[str, Timing]  # by the kind of input


def _calls(cases: Cases) -> dict[str, list[Sequence[Row]]]:
    """Return the calls to make for each kind of input. A call is a list of rows."""
    calls: dict[str, list[Sequence[Row]]] = {_ONE_ROW: [[row] for row in cases.single_rows]}
    if cases.long_text:
        calls[_LONG_TEXT] = [[cases.long_text]]
    calls[_MANY_ROWS] = [cases.many_rows]
    return calls


def _time(answer: Answer, cases: Cases, leave_out: str | None = None) -> Timings:
    """Time each kind of input, after one row that fills the page cache and loads the models."""
    answer([cases.warm_up])
    timings = {}
    for kind, calls in _calls(cases).items():
        if kind != leave_out:
            began = time.perf_counter()
            results = [result for rows in calls for result in answer(rows)]
            timings[kind] = Timing((time.perf_counter() - began) / len(calls), results)
    return timings


def _time_in_python(cases: Cases) -> Timings:
    editor = g2lc.load()
    return _time(lambda rows: [result.to_row() for result in editor.run(cases.task, rows)], cases)


def _time_interface(interface: str, cases: Cases, bench: Bench) -> Timings:
    """Time a task through one interface. On the command line, many rows are a file run and a long text is not."""
    if interface == "command":
        return _time(lambda rows: [run_command(cases.task, rows[0])], cases, leave_out=_MANY_ROWS)
    if interface == "file":
        return _time(partial(run_file, cases.task), cases, leave_out=_LONG_TEXT)
    if interface == "python":
        return apart(_time_in_python, cases)
    with running_service(bench.out / "service.log") as port:
        return _time(partial(post, port, cases.task), cases)


def _size(kind: str, cases: Cases) -> str:
    if kind == _LONG_TEXT and cases.long_text:
        return f"{len(cases.long_text['source'].split()):,} words"
    return f"{len(cases.many_rows)} rows" if kind == _MANY_ROWS else ""


def _lines(cases: Cases, timings: Mapping[str, Timings]) -> Iterator[list[str]]:
    """Yield a task's line for each kind of input."""
    field = "faithful" if cases.task == "verify" else "output"
    for kind in _calls(cases):
        own = {interface: found[kind] for interface, found in timings.items() if kind in found}
        seconds = [cell(own[interface].seconds if interface in own else None) for interface in INTERFACES]
        outcomes = {tuple(result[field] for result in timing.results) for timing in own.values()}
        yield [cases.task, kind, _size(kind, cases), *seconds, "yes" if len(outcomes) <= 1 else "NO"]


def tables(bench: Bench) -> Iterator[Table]:
    """Yield the table of seconds, and save each interface's results beside it."""
    lines: list[list[str]] = []
    for task in bench.tasks:
        cases = cases_of(task, bench.data, 2 * bench.rows)
        timings = {}
        for interface in bench.interfaces:
            timings[interface] = _time_interface(interface, cases, bench)
            results = [result for timing in timings[interface].values() for result in timing.results]
            write_rows(bench.out / f"interfaces-{task}-{interface}.jsonl", results)
            seconds = {kind: round(timing.seconds, 2) for kind, timing in timings[interface].items()}
            print(f"{task}, {interface}: {seconds}", file=sys.stderr)
        lines.extend(_lines(cases, timings))
    yield Table("Seconds for the whole input. One row is the mean of three.", _COLUMNS, lines)
