"""A cold start of the command line, with the model converted and in the page cache."""

import os
import subprocess
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from statistics import median
from tempfile import TemporaryFile

from g2lc.cli.display import REJECTED
from g2lc.errors import G2LCError
from g2lc.research.studies.tables import Table
from speed.bench import Bench
from speed.cells import cell
from speed.processes import G2LC
from speed.works import WORKS

_STARTS = 3
_REQUESTS = {
    "keywords": {"keywords": ["station", "early"]},
    "paraphrases": {"source": "The meeting was moved to Friday because the room was too small."},
    "corrections": {"source": "The meeting were moved to Friday becuase the room was too small."},
}


def _seconds_to_first_line(arguments: Sequence[str]) -> float:
    """Or to the end of a command whose text the critic rejects. Its output is unbuffered, as at a terminal."""
    environment = os.environ | {"PYTHONUNBUFFERED": "1"}
    with TemporaryFile("w+", encoding="utf-8") as log:
        began = time.perf_counter()
        with subprocess.Popen([*G2LC, *arguments], stdout=subprocess.PIPE, stderr=log, env=environment) as command:
            command.stdout.readline()
            seconds = time.perf_counter() - began
            command.stdout.read()
        log.seek(0)
        complaint = log.read()
    if command.returncode and REJECTED not in complaint:
        raise G2LCError(f"`g2lc {arguments[0]}` failed: {complaint}")
    return seconds


def tables(bench: Bench) -> Iterator[Table]:
    """The warm request goes first, and so leaves the model in the page cache."""
    lines = []
    for name in (name for name in _REQUESTS if name in bench.works):
        work, row = WORKS[name], _REQUESTS[name]
        job = replace(work.job(bench.data, 0), rows=[row])
        warm = bench.time(f"start {name}", bench.prepared("g2lc", work), job)
        arguments = [work.task, *(row.get("keywords") or [row["source"]])]
        cold = median(_seconds_to_first_line(arguments) for _ in range(_STARTS))
        lines.append(
            [work.task + ("" if warm.outputs else " (rejected)"), *map(cell, (cold, warm.each, cold - warm.each))]
        )
    title = f"Seconds to the first sentence: from a cold start (the median of {_STARTS}), and once warm."
    yield Table(title, ["task", "cold", "warm", "difference"], lines)
