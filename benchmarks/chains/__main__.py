"""The speed, results and memory of the chain editors on an LSTM, beside an earlier commit's. Run it on a quiet machine.

    make bench-chains [DATA=FOLDER] [OUT=runs/bench-chains] [ARGS="--lm runs/lm --rows 64 --memory"]

Both commits get the same rows and threads, each in a process of its own. Their random draws differ, so their mean
losses should agree within the interval that is shown, and not exactly.
"""

import io
import json
import math
import os
import random
import shutil
import subprocess
import sys
import tarfile
import tempfile
from argparse import ArgumentParser, Namespace
from itertools import cycle, islice
from pathlib import Path
from statistics import fmean, stdev
from typing import Any

from speed.bench import write_rows
from speed.processes import G2LC, apart, machine, peak_of_command

from g2lc.models.vocabulary import SPECIALS, Vocabulary
from g2lc.research.studies.tables import Table

ROOT = Path(__file__).parents[2]
RELEASE_3 = "c731f93"
_BESIDE_THE_PACKAGE = ("searchers", "lightning_modules", "data", "configs")
_SPEED_COLUMNS = (
    "",
    "seconds a row, then",
    "now",
    "times as fast",
    "mean loss, then",
    "now",
    "95% interval of the gap",
)


def _arguments() -> Namespace:
    parser = ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--data", type=Path, help="a folder with news/keywords.jsonl (default: keywords from the model's own words)")
    add("--out", type=Path, default=Path("runs/bench-chains"))
    add("--lm", type=Path, default=Path("runs/lm"), help="an LSTM from `make train-lm`")
    add("--methods", nargs="+", default=["g2lc-paper", "cgmh"])
    add("--rows", type=int, default=64, help="at least 2 (default: %(default)s)")
    add("--against", default=RELEASE_3, help="the earlier commit (default: release 3)")
    add("--memory", action="store_true", help="instead, the command's peak memory on these rows and ten times as many")
    given = parser.parse_args()
    if given.rows < 2:
        parser.error("--rows must be at least 2")
    if not (given.lm / "tokenizer.json").is_file():
        parser.error(f"{given.lm} is no model; run `make train-lm`, or pass --lm")
    return given


def _rows(given: Namespace, count: int) -> list[dict[str, Any]]:
    """Return rows of one to four keywords."""
    if given.data:
        lines = (given.data / "news" / "keywords.jsonl").read_text(encoding="utf-8").splitlines()
        return [{"keywords": json.loads(line)["keywords"]} for line in islice(cycle(reversed(lines)), count)]
    tokens = Vocabulary.load(given.lm / "tokenizer.json").tokens[len(SPECIALS) :]
    words = [token for token in tokens if token.isalpha()]
    generator = random.Random(0)
    return [{"keywords": generator.sample(words, 1 + row % 4)} for row in range(count)]


def _unpack(commit: str, folder: Path) -> Path:
    """Return a folder from which Python imports that commit's g2lc."""
    archive = subprocess.run(["git", "archive", commit], cwd=ROOT, stdout=subprocess.PIPE, check=True).stdout
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(folder, filter="data")
    for name in _BESIDE_THE_PACKAGE:
        shutil.move(folder / name, folder / "src" / "g2lc" / name)
    return folder / "src"


def _time(lm: Path, method: str, rows: Path, package: Path | None = None) -> dict[str, Any]:
    environment = os.environ | {"PYTHONPATH": str(package)} if package else os.environ
    command = [sys.executable, str(Path(__file__).with_name("timing.py")), str(lm), method, str(rows)]
    return json.loads(subprocess.run(command, env=environment, stdout=subprocess.PIPE, check=True).stdout)


def _speed(given: Namespace, scratch: Path) -> Table:
    write_rows(scratch / "rows.jsonl", _rows(given, given.rows))
    earlier = _unpack(given.against, scratch / "earlier")
    lines = []
    for method in given.methods:
        then = _time(given.lm, method, scratch / "rows.jsonl", earlier)
        now = _time(given.lm, method, scratch / "rows.jsonl")
        gaps = [new - old for old, new in zip(then["losses"], now["losses"], strict=True)]
        margin = 1.96 * stdev(gaps) / math.sqrt(len(gaps))
        times = [f"{then['seconds']:.3g}", f"{now['seconds']:.3g}", f"{then['seconds'] / now['seconds']:.1f}"]
        losses = [f"{fmean(run['losses']):.1f}" for run in (then, now)]
        lines.append([method, *times, *losses, f"{fmean(gaps) - margin:.1f} to {fmean(gaps) + margin:.1f}"])
    return Table(f"{given.rows} rows, against commit {given.against}.", _SPEED_COLUMNS, lines)


def _memory(given: Namespace, scratch: Path) -> Table:
    counts = (given.rows, 10 * given.rows)
    for count in counts:
        write_rows(scratch / f"{count}.jsonl", _rows(given, count))
    lines = []
    for method in given.methods:
        options = ["--lm", str(given.lm), "--method", method, "--output", str(scratch / "out.jsonl"), "--overwrite"]
        commands = ([*G2LC, "keywords", "--input", str(scratch / f"{count}.jsonl"), *options] for count in counts)
        lines.append([method, *(f"{apart(peak_of_command, command):.2f}" for command in commands)])
    return Table("Peak GB of the command.", ["rows", *map(str, counts)], lines)


def main() -> None:
    given = _arguments()
    with tempfile.TemporaryDirectory(prefix="g2lc-") as scratch:
        table = (_memory if given.memory else _speed)(given, Path(scratch))
    page = f"Machine: {apart(machine)[0]}.\n\n{table.markdown()}"
    given.out.mkdir(parents=True, exist_ok=True)
    (given.out / ("memory.md" if given.memory else "results.md")).write_text(page, encoding="utf-8")
    print(page)


if __name__ == "__main__":
    main()
