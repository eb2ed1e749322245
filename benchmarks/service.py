"""`g2lc serve` beside Python and a file run, its memory under mixed requests, and the memory of a long workbook.

    .venv/bin/python benchmarks/service.py MODEL TOY_MODEL KEYWORDS.jsonl PART...

The parts are latency, clients, soak and workbook. The first two use the language model MODEL, and the others TOY_MODEL.
"""

import json
import os
import random
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.client import HTTPConnection
from pathlib import Path
from statistics import median
from threading import local
from typing import Any

import g2lc

COMMAND = [sys.executable, "-m", "g2lc"]
LEAST = {"method": "dba", "beam": {"width": 1, "finalists": 1, "words": 2, "patience": 1}, "batch": 256}
Post = Callable[[str, bytes], int]


@contextmanager
def service(*options: str) -> Iterator[tuple[Post, int]]:
    """A way to post to a service of our own, with a connection for each thread, and its process's id."""
    with subprocess.Popen([*COMMAND, "serve", "--port", "0", *options], stderr=subprocess.PIPE, text=True) as process:
        assert process.stderr is not None
        port, own = int(process.stderr.readline().rpartition(":")[2]), local()

        def post(task: str, body: bytes) -> int:
            own.connection = getattr(own, "connection", None) or HTTPConnection("127.0.0.1", port)
            own.connection.request("POST", f"/v1/{task}", body, {"Content-Type": "application/json"})
            with own.connection.getresponse() as answer:
                return answer.read() and answer.status

        try:
            yield post, process.pid
        finally:
            process.terminate()


def timed(function: Callable[..., Any], *arguments: Any) -> float:
    began = time.perf_counter()
    function(*arguments)
    return time.perf_counter() - began


def latency(model: str, rows: list[list[str]]) -> None:
    editor = g2lc.load(lm=model)
    with service("--lm", model) as (post, _):
        pairs = [
            (timed(post, "keywords", json.dumps([row]).encode()), timed(editor.keywords, row)) for row in rows[:33]
        ]
    extra = [1000 * (served - called) for served, called in pairs[3:]]
    call = 1000 * median(called for _, called in pairs)
    print(f"a request takes {median(extra):.0f} ms more than a call of {call:.0f} ms (medians)")


def clients(model: str, rows: list[list[str]]) -> None:
    """The file run's engine, without its start-up."""
    editor, bodies = g2lc.load(lm=model), [json.dumps([row]).encode() for row in rows[:192]]
    editor.keywords("warm")
    with service("--lm", model) as (post, _), ThreadPoolExecutor(16) as pool:
        post("keywords", b'"warm"')
        served = timed(lambda: list(pool.map(lambda body: post("keywords", body), bodies)))
    in_a_file = timed(lambda: list(editor.run("keywords", rows[:192])))
    print(f"16 clients reach {100 * in_a_file / served:.0f}% of a file run's rate")


def soak(toy: str, rows: list[list[str]], folder: Path) -> None:
    rng = random.Random(0)

    def request(row: list[str]) -> tuple[str, bytes]:
        good = {"keywords": row[:2], "id": rng.random()}
        faults = [
            {"max_words": "x"},
            {"avoid": row},
            {"lm": "a"},
            {"keywords": row * 70},
            {"keyword": None, "n_best": []},
        ]
        revision = {"source": f"The {' '.join(row)} is here.", "glossary": {row[0]: "thing"}}
        bodies = [*[("keywords", good)] * 4, ("revise", revision), *(("keywords", good | fault) for fault in faults)]
        task, body = rng.choice(bodies)
        return task, json.dumps(body).encode()[: -1 if rng.random() < 0.05 else None]

    with service("--lm", toy, "--config", str(folder / "least.yaml")) as (post, pid), ThreadPoolExecutor(16) as pool:
        statuses, sizes = Counter[int](), []
        for _ in range(5):
            statuses.update(pool.map(lambda pair: post(*pair), map(request, rng.choices(rows, k=2000))))
            sizes += [int(re.findall(r"VmRSS:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[0]) >> 10]
    print(f"statuses {dict(statuses)}; MB after each 2,000 requests: {sizes}")


def workbook(toy: str, rows: list[list[str]], folder: Path) -> None:
    from openpyxl import Workbook

    for count in (10_000, 100_000):
        sheet = (book := Workbook(write_only=True)).create_sheet()
        for cells in (
            ["ID", "Keywords", "Max words"],
            *([f"row {n}", rows[n % len(rows)][0], 1] for n in range(count)),
        ):
            sheet.append(cells)
        book.save(folder / "in.xlsx")
        files = ["--input", str(folder / "in.xlsx"), "--output", str(folder / f"{count}.xlsx")]
        options = ["--lm", toy, "--config", str(folder / "least.yaml")]
        began, process = (
            time.perf_counter(),
            subprocess.Popen([*COMMAND, "keywords", *files, *options], stderr=subprocess.DEVNULL),
        )
        _, status, usage = os.wait4(process.pid, 0)
        print(
            f"{count} rows: status {status}, {usage.ru_maxrss >> 10} MB, {time.perf_counter() - began:.0f} s",
            flush=True,
        )


if __name__ == "__main__":
    model, toy, path, *parts = sys.argv[1:]
    keywords = [json.loads(line)["keywords"] for line in Path(path).read_text(encoding="utf-8").splitlines()]
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "least.yaml").write_text(json.dumps(LEAST))
        for part in parts:
            if part in ("latency", "clients"):
                {"latency": latency, "clients": clients}[part](model, keywords)
            else:
                {"soak": soak, "workbook": workbook}[part](toy, keywords, Path(scratch))
