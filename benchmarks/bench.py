"""`make bench`: quality beside time and peak memory. Run it on a quiet machine.

Each measurement is a process of its own, on the same rows and threads. The tables go to OUT/results.md, and
each method's sentences beside them.
"""

import argparse
import json
import math
import os
import random
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, cycle, islice
from pathlib import Path
from statistics import fmean, median
from typing import Any

from g2lc import settings
from g2lc.constraints.fields import read_fields
from g2lc.constraints.matcher import Matcher
from g2lc.constraints.request import Request
from g2lc.data.io.requests import RowFile
from g2lc.data.io.row import Row
from g2lc.errors import DataError, G2LCError
from g2lc.evaluation.scores import score
from g2lc.hardware import Hardware
from g2lc.models.huggingface.hub import locate
from g2lc.objectives.terms.surface import repeated_bigrams
from g2lc.studies.comparison import output_file
from g2lc.studies.run_comparison import describe_machine
from g2lc.studies.tables import Table
from g2lc.text.english.inflection import FUNCTION_WORDS
from g2lc.text.sentence import Sentence, count_words

HERE = Path(__file__).parent
Run = dict[str, Any]  # `rows` with their outputs, the `seconds` for them all, and the `peak` memory
QUALITY = ("", "loss", "keywords kept, %", "words", "repeats, %", "seconds a row", "peak GB")
WARM_UP = [{"keywords": ["station", "early"]}]
STATEMENT = "The meeting was moved to Friday because the room was too small."
SCORES = {
    "keywords": ("constraints_kept", "bleu4", "words"),
    "paraphrase": ("ibleu", "self_bleu", "unchanged"),
    "correct": ("gleu", "unchanged"),
}


def gigabytes(run: Run) -> str:
    return f"{run['peak'] * (1 if sys.platform == 'darwin' else 1024) / 1e9:.2f}"


def each(run: Run) -> float:
    return run["seconds"] / len(run["rows"])


def kept(run: Run) -> float:
    return 100 * fmean(Matcher(Request(**read_fields(row))).allows(row["output"] or "") for row in run["rows"])


def mean_loss(run: Run) -> float:
    return fmean(row["loss"] for row in run["rows"] if row["output"])


def quality(label: str, run: Run) -> list[str]:
    texts = [row["output"] or "" for row in run["rows"]]
    shares = kept(run), fmean(map(count_words, texts)), 100 * fmean(repeated_bigrams(text) > 0 for text in texts)
    return [label, f"{mean_loss(run):.1f}", *(f"{x:.1f}" for x in shares), f"{each(run):.3f}", gigabytes(run)]


def seconds_to(run: Run, target: float) -> float | None:
    """The mean time that the rows have taken by the first step at which their mean best loss is at the target."""
    traces = [row["trace"] for row in run["rows"] if row["output"]]
    bests = [list(accumulate((step["loss"] for step in trace), min)) for trace in traces]
    for step in range(max(map(len, traces))):
        if fmean(best[: step + 1][-1] for best in bests) <= target:
            return fmean(trace[: step + 1][-1]["seconds"] for trace in traces)
    return None


def timed(*arguments: str) -> float:
    began = time.perf_counter()
    done = subprocess.run([sys.executable, "-m", "g2lc", *arguments], capture_output=True)
    if done.returncode:
        raise G2LCError(done.stderr.decode())
    return time.perf_counter() - began


@dataclass
class Bench:
    rows: Sequence[dict[str, Any]]
    count: int
    lm: str
    generator: str
    peer: Path
    out: Path
    data: Path | None

    def _call(self, script: str, job: dict[str, Any], **environment: str) -> Run:
        command, text = [sys.executable, str(HERE / script)], json.dumps({"warm_up": WARM_UP, **job})
        done = subprocess.run(command, input=text, stdout=subprocess.PIPE, text=True, env=os.environ | environment)
        if done.returncode:
            raise G2LCError(f"{script} failed, as shown above; the tables so far are in {self.out}")
        return json.loads(done.stdout)

    def _run(self, label: str, rows: Sequence[Any], options: dict[str, Any], **job: Any) -> Run:
        print(label, file=sys.stderr)
        return self._saved(label, self._call("measure.py", {"rows": rows, "options": options, **job}))

    def _saved(self, label: str, run: Run) -> Run:
        output_file(self.out, label).write_text("".join(json.dumps(row) + "\n" for row in run["rows"]))
        return run

    def _first(self, count: int) -> list[dict[str, Any]]:
        return list(islice(cycle(self.rows), count))

    def lstm(self) -> Iterator[Table]:
        methods = {name: {"method": name} for name in ("g2lc", "g2lc-paper", "cgmh", "gbs", "dba")}
        methods["g2lc from the keywords"] = {"config": "keywords-bare"}
        rows = self._first(self.count)
        runs = {name: self._run(f"lstm {name}", rows, {"lm": self.lm, **own}) for name, own in methods.items()}
        rival, lines = runs["cgmh"], []
        for name, run in runs.items():
            soon = seconds_to(run, mean_loss(rival) + 0.01) if name != "cgmh" else each(rival)
            sooner = f"{each(rival) / soon:.1f}" if soon else "never"
            lines.append([*quality(name, run), f"{each(rival) / each(run):.1f}", sooner])
        yield Table(f"The LSTM, {len(rows)} rows.", [*QUALITY, "times as fast", "times sooner at CGMH's loss"], lines)

    def t5(self) -> Iterator[Table]:
        """The editors that start from the bare keywords get the time that the peer takes."""
        recipe, rows, model = (
            settings.read("keywords-generator", "search"),
            self._first(self.count),
            {"generator": self.generator, "config": "keywords-generator"},
        )
        prompt, width = recipe["terms"]["generator"]["prompt"]["alone"], recipe["beam"]["width"]
        print("t5 peer", file=sys.stderr)
        job = {"rows": rows, "folder": str(locate(self.generator)), "prompt": prompt, "width": width, "tokens": 40}
        peer = self._call("peer.py", job, PYTHONPATH=str(self.peer))
        runs = {f"transformers {peer['version']}": peer | self._run("t5 peer's loss", peer["rows"], model)}
        for name in ("g2lc", "dba", "gbs", "cgmh", "g2lc-paper"):
            budget = {"budget": {"seconds": each(peer)}} if name in ("cgmh", "g2lc-paper") else {}
            config = {"base": "keywords-generator", **budget}
            runs[name] = self._run(f"t5 {name}", rows, {**model, "method": name, "config": config})
        lines = [[*quality(name, run), f"{each(peer) / each(run):.1f}"] for name, run in runs.items()]
        yield Table(f"{self.generator}, {len(rows)} rows, beams {width} wide.", [*QUALITY, "times as fast"], lines)

    def growth(self) -> Iterator[Table]:
        words, rng = sorted({word for row in self.rows for word in row["keywords"]}), random.Random(0)
        few = max(1, self.count // 8)
        by_keywords = {n: [{"keywords": rng.sample(words, n)} for _ in range(few)] for n in (1, 2, 4, 8, 12)}
        by_words = {n: [{**row, "min_words": n} for row in self._first(few)] for n in (10, 25, 50, 100)}
        by_rows = {n: self._first(n) for n in (1, 4, 16, 64, 256)}
        for what, cases, methods in (
            ("keywords", by_keywords, ("g2lc", "dba")),
            ("least words", by_words, ("g2lc",)),
            ("rows", by_rows, ("g2lc",)),
        ):
            lines = []
            for method in methods:
                options = {"lm": self.lm, "method": method}
                runs = [self._run(f"{n} {what} {method}", rows, options) for n, rows in cases.items()]
                lines.append([f"{method}, seconds a row", *(f"{each(run):.2f}" for run in runs)])
                lines.append([f"{method}, kept, %", *(f"{kept(run):.0f}" for run in runs)])
                lines.append([f"{method}, peak GB", *map(gigabytes, runs)])
            yield Table(f"Cost on the LSTM, by the number of {what}.", [what, *map(str, cases)], lines)

    def _whole(self, label: str, task: str, rows: Sequence[Any], config: str | None = None) -> Run:
        print(task, label, file=sys.stderr)
        run = self._call("whole.py", {"task": task, "rows": rows, "config": config})
        return self._saved(f"{task} {label}", run)

    def _recipes(self, task: str, rows: Sequence[Any]) -> Table:
        """A task's default and fast recipes. Each first answers one row, so that its downloads and caches are there."""
        runs = {}
        for label, config in (("default", None), (f"{task}-fast", f"{task}-fast")):
            self._whole(label, task, rows[:1], config)
            runs[label] = self._whole(label, task, rows, config)
        names, lines = SCORES[task], []
        for label, run in runs.items():
            totals = score(task, map(Row, run["rows"]), {}).totals()
            figures = (f"{totals.get(name, math.nan):.1f}" for name in names)
            lines.append([label, *figures, f"{each(run):.2f}", gigabytes(run)])
        return Table(f"{task}, {len(rows)} rows, loading included.", ["", *names, "seconds a row", "peak GB"], lines)

    def keywords(self) -> Iterator[Table]:
        yield self._recipes("keywords", self.held_out("keywords"))

    def paraphrase(self) -> Iterator[Table]:
        yield self._recipes("paraphrase", self.held_out("paraphrase"))

    def correct(self) -> Iterator[Table]:
        yield self._recipes("correct", self.held_out("correct"))

    def held_out(self, task: str) -> list[dict[str, Any]]:
        """Rows that no setting was tuned on. Without the data sets, some of our own."""
        if self.data is None:
            own = [{"source": line} for line in (HERE / "everyday.txt").read_text().splitlines()]
            return self._first(self.count) if task == "keywords" else own[: self.count]

        def read(name: str) -> list[dict[str, Any]]:
            return [dict(row.fields) for row in RowFile(self.data / name, name, "source")] if self.data else []

        if task == "keywords":
            concepts = ({**row, "inflect": True} for row in read("commongen/dev.jsonl")[3::9])
            rows = [row for pair in zip(read("news/keywords.jsonl")[1500:], concepts, strict=False) for row in pair]
        else:
            rows = read("quora/search-test.jsonl")[1000:] if task == "paraphrase" else read("jfleg/dev.jsonl")[377:]
        return rows[: self.count]

    def start(self) -> Iterator[Table]:
        lines = [["g2lc --help", f"{median(timed('--help') for _ in range(5)):.2f}"]]
        for task, text in (("keywords", ["station", "early"]), ("paraphrase", [STATEMENT]), ("correct", [STATEMENT])):
            # The first of three may have to fetch or convert, or to read the weights from the disk.
            lines.append([task, f"{min(timed(task, *text) for _ in range(3)):.1f}"])
        yield Table("One sentence, from a cold start.", ["", "seconds"], lines)


def everyday_rows() -> list[dict[str, Any]]:
    """One to four keywords from each of our own sentences."""
    sentences = (Sentence(line).bare for line in (HERE / "everyday.txt").read_text().splitlines())
    plain = ([w for w in words if w.isalpha() and w.islower() and w not in FUNCTION_WORDS] for words in sentences)
    return [{"keywords": words[: index % 4 + 1]} for index, words in enumerate(plain) if words]


def read_rows(given: argparse.Namespace) -> list[dict[str, Any]]:
    if not (path := given.input or (given.data and given.data / "news" / "keywords.jsonl")):
        return everyday_rows()
    groups = (read_fields(row.fields).get("keywords") for row in islice(RowFile(path, str(path), "keywords"), 1000))
    rows = [{"keywords": [group[0] for group in found]} for found in groups if found]
    if not rows:
        raise DataError(f"{path} has no rows of keywords")
    return rows


def main() -> None:
    parts = ["lstm", "t5", "growth", "keywords", "paraphrase", "correct", "start"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--input", type=Path, help="rows of keywords (default: DATA's, or some of our own)")
    parser.add_argument("--data", type=Path, help="the folder of `make reproduce`")
    parser.add_argument("--rows", type=int, default=32)
    parser.add_argument("--lm", default="runs/lm", help="an LSTM from `make train-lm`")
    parser.add_argument("--generator", default="google/flan-t5-base")
    parser.add_argument("--peer", type=Path, default=".venv/peer", help="where transformers 4.56.2 is installed")
    parser.add_argument("--out", type=Path, default="runs/bench")
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    given = parser.parse_args()
    bench = Bench(
        read_rows(given),
        max(1, given.rows),
        given.lm,
        given.generator,
        given.peer,
        given.out,
        given.data,
    )
    given.out.mkdir(parents=True, exist_ok=True)
    for part in given.only:
        if part in ("lstm", "growth") and not Path(given.lm).is_dir():
            print(f"{part} is left out: there is no LSTM at {given.lm}; `make train-lm` trains one", file=sys.stderr)
            continue
        tables = [f"{table.markdown()}\n" for table in getattr(bench, part)()]
        print(*tables, sep="", end="", flush=True)
        (given.out / f"{part}.md").write_text("".join(tables))
        files = (given.out / f"{name}.md" for name in parts)
        pages = (file.read_text() for file in files if file.exists())
        (given.out / "results.md").write_text(f"Machine: {describe_machine(Hardware())}.\n\n{''.join(pages)}")


if __name__ == "__main__":
    try:
        main()
    except G2LCError as error:
        sys.exit(f"bench: {error}")
