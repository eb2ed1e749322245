"""Times searches: the paper's tasks on the models that were just trained, and the default recipes on random weights."""

import json
import signal
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import cycle, islice
from typing import Any, NamedTuple

import g2lc
from g2lc.support import settings
from gpu.run import KEYWORD_ROWS, SOURCE_ROWS, Measurement, Run

_CHAIN_STEPS = 100
_TARGET_ROWS, _TARGET_SECONDS = 3000, 120
_SECONDS_TO_EXIT = 3
_MOST_WORDS = 14  # a random writer would never end its sentence
_NO_LIMIT = 1e6  # nats of roughness
_NARROW_BEAM = {"beam": {"width": 2, "finalists": 1}}

Rows = Sequence[dict[str, Any]]


class Work(NamedTuple):
    """A task to be timed, and the rows to take its rounds from."""

    label: str
    editor: g2lc.Editor
    task: str
    rows: Rows


class _OutOfTime(BaseException):
    """Ends a round. It is no Exception, so that the search cannot take it for the fault of one row."""


@contextmanager
def _for_at_most(seconds: float) -> Iterator[None]:
    def stop(*given: object) -> None:
        raise _OutOfTime

    signal.signal(signal.SIGALRM, stop)
    try:
        signal.setitimer(signal.ITIMER_REAL, max(seconds, 0.001))
        yield
    except _OutOfTime:
        pass
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)


def _failures(results: Sequence[Mapping[str, Any]]) -> str:
    """Say how many output rows have an error. Raise if all do, since the time would then mean nothing."""
    errors = [row["error"] for row in results if "error" in row]
    if len(errors) == len(results):
        raise RuntimeError(f"every row failed, the first with: {errors[0]}")
    return f"{len(errors)} rows failed" if errors else ""


def _time_round(work: Work, start: int, count: int, run: Run) -> None:
    rows = list(islice(cycle(work.rows), start, start + count))
    results = work.editor.run(work.task, rows)
    began = time.perf_counter()
    found = [result.to_row() for result in results]
    seconds = time.perf_counter() - began
    notes = [_failures(found), "the first round, so it includes the warm-up" if start == 0 else ""]
    run.record(Measurement(work.label, count, "rows", seconds, "; ".join(filter(None, notes))))


def _time_rounds(works: Sequence[Work], counts: Sequence[int], run: Run) -> None:
    """Search ever more rows at once. The first round must end in time, and the others are dropped if they do not.

    Each round has rows of its own, so that no cache answers for it.
    """
    first, *larger = (1, 2) if run.shrink else counts
    for work in works:
        _time_round(work, 0, first, run)
    start = first
    with _for_at_most(run.seconds_left() - _SECONDS_TO_EXIT):
        for count in larger:
            for work in works:
                _time_round(work, start, count, run)
            start += count


def _chain_steps(run: Run) -> int:
    return 2 if run.shrink else _CHAIN_STEPS


def trained(task: str, method: str, run: Run) -> None:
    """Time a method: keywords on the language model, or paraphrase on all three models."""
    roles = ("lm",) if task == "keywords" else ("lm", "recognizer", "generator")
    models = {role: run.model(role) for role in roles}
    steps = None if method == "g2lc" else _chain_steps(run)
    config = {"task": task, **(_NARROW_BEAM if run.shrink else {})}
    editor = g2lc.load(**models, method=method, steps=steps, config=config, accelerator=run.accelerator)
    label = f"{task}, {method}" + (f", {steps} steps" if steps else "")
    rows = run.rows(KEYWORD_ROWS if task == "keywords" else SOURCE_ROWS)
    _time_rounds([Work(label, editor, task, rows)], (4, 64, 512), run)


def target(run: Run) -> None:
    """Time the whole command, from its start to its output file, for 3,000 keyword rows of 100 steps."""
    count = 4 if run.shrink else _TARGET_ROWS
    rows = islice(cycle(run.rows(KEYWORD_ROWS, count)), count)
    source = run.scratch / "target-input.jsonl"
    source.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    output = run.scratch / "target-output.jsonl"
    steps = _chain_steps(run)
    command = [sys.executable, "-m", "g2lc", "keywords", "--method", "g2lc-paper", "--steps", str(steps)]
    command += ["--lm", run.model("lm"), "--accelerator", run.accelerator, "--input", source, "--output", output]
    began = time.perf_counter()
    done = subprocess.run(command, stdout=subprocess.DEVNULL)
    seconds = time.perf_counter() - began
    if not output.exists():
        raise RuntimeError(f"the command ended with status {done.returncode}, and wrote nothing")
    notes = [_failures([json.loads(line) for line in output.read_bytes().splitlines()])]
    if not run.shrink:
        notes.append(f"the target of {_TARGET_SECONDS} s is {'met' if seconds < _TARGET_SECONDS else 'missed'}")
    label = f"keywords, g2lc-paper, {steps} steps, the whole command"
    run.record(Measurement(label, count, "rows", seconds, "; ".join(filter(None, notes))))


def _default_rows(run: Run) -> dict[str, Rows]:
    """Make short requests for each task."""
    keywords = [row["keywords"] for row in run.rows(KEYWORD_ROWS, 200)]
    sources = [row["source"] for row in run.rows(SOURCE_ROWS, 400) if 4 < len(row["source"].split()) < _MOST_WORDS - 2]
    rows: dict[str, Rows] = {
        "keywords": [{"keywords": words} for words in keywords],
        "paraphrase": [{"source": source} for source in sources],
        "correct": [{"source": source} for source in sources],
        "revise": [{"source": source, "avoid": [source.split()[-1]]} for source in sources],
        "generate": [{"instruction": "Write a headline.", "keywords": words} for words in keywords],
    }
    return {task: [{**row, "max_words": _MOST_WORDS} for row in own] for task, own in rows.items()}


def defaults(run: Run) -> None:
    """Time the default recipe of each task. The random critic would refuse every draft, so it has no threshold."""
    if not (run.scratch / "hub").exists():
        raise RuntimeError("the stage random-weights has made no models")
    config = {"terms": {"critic": {"guard": 0}}, **(_NARROW_BEAM if run.shrink else {})}
    editor = g2lc.load(config=config, accelerator=run.accelerator)
    # Nor would a revision pass the check of its grammar. Setting its limit would add that term to other recipes.
    lenient = settings.merge(config, {"terms": {"grammar": {"limit": _NO_LIMIT}}})
    reviser = g2lc.load(config=lenient, accelerator=run.accelerator)
    works = [
        Work(f"{task}, the default recipe on random weights", reviser if task == "revise" else editor, task, rows)
        for task, rows in _default_rows(run).items()
    ]
    _time_rounds(works, (2, 32), run)
