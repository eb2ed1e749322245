"""Keywords on the paper's LSTM: the methods side by side, and how their cost grows."""

import random
from collections.abc import Iterator
from itertools import accumulate, cycle, islice
from statistics import fmean
from typing import Any

from quality.rows import Row

from g2lc.constraints.columns import Columns, read_fields
from g2lc.constraints.matcher import Matcher
from g2lc.data.io.requests import RowFile
from g2lc.errors import DataError
from g2lc.request import Request
from g2lc.research.studies.tables import Table
from g2lc.text.sentence import count_words
from speed.bench import Bench
from speed.cells import cell
from speed.own_rows import own_rows
from speed.timing import Job, Ours, Run

_WARM_UP = [{"keywords": ["station", "early"]}]
_METHODS = {name: {"method": name} for name in ("g2lc", "g2lc-paper", "cgmh", "gbs", "dba")}
_METHODS["g2lc from the keywords"] = {"config": "keywords-bare"}
_COLUMNS = (
    "",
    "loss",
    "keywords kept, %",
    "words",
    "seconds a row",
    "peak GB",
    "times as fast as CGMH",
    "times sooner at CGMH's loss",
)


def _rows(bench: Bench) -> list[Row]:
    if not bench.input:
        return bench.data.rows("news/keywords", "keywords") if bench.data else own_rows("keywords")
    file = RowFile(bench.input, str(bench.input), "keywords", columns=Columns())
    groups = (read_fields(row.fields).get("keywords") for row in islice(file, 1000))
    rows = [{"keywords": [group[0] for group in found]} for found in groups if found]
    if not rows:
        raise DataError(f"{bench.input} has no rows of keywords")
    return rows


def _first(rows: list[Row], count: int) -> list[Row]:
    return list(islice(cycle(rows), count))


def _time(bench: Bench, label: str, options: dict[str, Any], rows: list[Row], trace: bool = False) -> Run:
    return bench.time(label, Ours({"lm": bench.lm, **options}, trace), Job("keywords", _WARM_UP, rows))


def _kept(run: Run) -> float:
    return 100 * fmean(Matcher(Request(**read_fields(row))).allows(row["output"] or "") for row in run.rows)


def _mean_loss(run: Run) -> float:
    return fmean(row["loss"] for row in run.rows if row["output"])


def _seconds_to(run: Run, target: float) -> float | None:
    """The mean time that the rows have taken by the first step at which their mean best loss is at the target."""
    traces = [row["trace"] for row in run.rows if row["output"]]
    bests = [list(accumulate((step["loss"] for step in trace), min)) for trace in traces]
    for step in range(max(map(len, traces))):
        if fmean(best[: step + 1][-1] for best in bests) <= target:
            return fmean(trace[: step + 1][-1]["seconds"] for trace in traces)
    return None


def tables(bench: Bench) -> Iterator[Table]:
    rows = _first(_rows(bench), bench.rows)
    runs = {name: _time(bench, f"lstm {name}", options, rows, trace=True) for name, options in _METHODS.items()}
    rival, lines = runs["cgmh"], []
    for name, run in runs.items():
        words = fmean(count_words(row["output"] or "") for row in run.rows)
        quality = [cell(value, 1) for value in (_mean_loss(run), _kept(run), words)]
        soon = rival.each if run is rival else _seconds_to(run, _mean_loss(rival) + 0.01)
        sooner = cell(rival.each / soon, 1) if soon else "never"
        lines.append([name, *quality, cell(run.each, 3), cell(run.peak), cell(rival.each / run.each, 1), sooner])
    yield Table(f"The LSTM, {len(rows)} rows.", _COLUMNS, lines)


def growth(bench: Bench) -> Iterator[Table]:
    rows, rng, few = _rows(bench), random.Random(0), max(1, bench.rows // 8)
    words = sorted({word for row in rows for word in row["keywords"]})
    counts = [n for n in (1, 2, 4, 8, 12) if n <= len(words)]
    by_keywords = {n: [{"keywords": rng.sample(words, n)} for _ in range(few)] for n in counts}
    by_words = {n: [{**row, "min_words": n} for row in _first(rows, few)] for n in (10, 25, 50, 100)}
    by_rows = {n: _first(rows, n) for n in (1, 4, 16, 64, 256)}
    for what, cases, methods in (
        ("keywords", by_keywords, ("g2lc", "dba")),
        ("least words", by_words, ("g2lc",)),
        ("rows", by_rows, ("g2lc",)),
    ):
        lines = []
        for method in methods:
            runs = [_time(bench, f"growth {n} {what} {method}", _METHODS[method], own) for n, own in cases.items()]
            lines.append([f"{method}, seconds a row", *(cell(run.each) for run in runs)])
            lines.append([f"{method}, kept, %", *(cell(_kept(run), 0) for run in runs)])
            lines.append([f"{method}, peak GB", *(cell(run.peak) for run in runs)])
        yield Table(f"Cost on the LSTM, by the number of {what}.", [what, *map(str, cases)], lines)
