"""Time and peak memory, beside llama.cpp's on the same rows and threads. Run it on a quiet machine.

    make bench [DATA=FOLDER] [OUT=runs/bench] [ARGS="--only files lone --works corrections --rows 16"]

Each measurement is a process of its own. The tables go to OUT/results.md as each part ends, and the texts beside them.
A part that is not run keeps the tables that it has there.
"""

import os
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable, Iterable
from pathlib import Path

from quality.rows import Data

from g2lc.errors import G2LCError
from g2lc.studies.tables import Table
from speed import files, lone, lstm, memory, start
from speed.bench import SYSTEMS, Bench
from speed.processes import apart, machine, tables_of
from speed.works import WORKS

PARTS: dict[str, Callable[[Bench], Iterable[Table]]] = {
    "files": files.tables,
    "lone": lone.tables,
    "start": start.tables,
    "memory": memory.tables,
    "lstm": lstm.tables,
    "roofline": lambda bench: apart(tables_of, "roofline", bench),
    "growth": lstm.growth,
    "fidelity": lambda bench: tables_of("fidelity", bench),
}


def _size(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise ArgumentTypeError(f"must be a whole number from 1 up, not {text!r}")
    return int(text)


def _arguments() -> Namespace:
    parser = ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--data", type=Path, help="the folder of data sets; see docs/results.md (default: sentences of our own)")
    add("--out", type=Path, default=Path("runs/bench"))
    add("--test", action="store_true", default=True, help="the rows that are not tuned on (the default)")
    add("--validation", action="store_false", dest="test", help="the rows to tune on")
    usual = [part for part in PARTS if part not in ("growth", "fidelity")]
    add("--only", nargs="+", choices=PARTS, default=usual, help="the parts to run (default: all but the last two)")
    add("--systems", nargs="+", choices=SYSTEMS, default=SYSTEMS, help="fast is the recipes TASK-fast, in `files`")
    add("--works", nargs="+", choices=WORKS, default=list(WORKS), help="of `files`, `lone` and `start`")
    add("--rows", type=_size, default=32, help="of a file; of briefs, which are long, a quarter (default: %(default)s)")
    add("--lone", type=_size, default=8, help="requests, one at a time (default: %(default)s)")
    add("--threads", type=_size, help="of every system (default: as many as PyTorch takes)")
    add("--lm", default="runs/lm", help="an LSTM from `make train-lm`")
    add("--input", type=Path, help="rows of keywords for the LSTM (default: DATA's, or some of our own)")
    return parser.parse_args()


def _gather(out: Path) -> None:
    """Join the parts' files into results.md. The machine is named again where an earlier run's differs."""
    pages, named = [], ""
    for file in filter(Path.exists, (out / f"{part}.md" for part in PARTS)):
        page = file.read_text(encoding="utf-8")
        heading, _, tables = page.partition("\n\n")
        pages.append(tables if heading == named else page)
        named = heading
    (out / "results.md").write_text("".join(pages), encoding="utf-8")


def main() -> None:
    given = _arguments()
    if given.threads:
        os.environ |= dict.fromkeys(("OMP_NUM_THREADS", "MKL_NUM_THREADS"), str(given.threads))
    description, threads = apart(machine)
    data = given.data and Data(given.data, given.test)
    sizes = given.rows, given.lone, threads
    bench = Bench(data, given.out, given.systems, given.works, *sizes, given.lm, given.input)
    origin = f"the {'test' if given.test else 'validation'} half of the data sets" if data else "our own"
    heading = f"Machine: {description}. Rows: {origin}.\n\n"
    print(heading, end="", flush=True)
    given.out.mkdir(parents=True, exist_ok=True)
    for part in given.only:
        if part in ("lstm", "growth") and not Path(given.lm).is_dir():
            print(f"{part} is left out: there is no LSTM at {given.lm}; `make train-lm` trains one", file=sys.stderr)
            continue
        tables = "".join(f"{table.markdown()}\n" for table in PARTS[part](bench) if table.rows)
        if tables:
            print(tables, end="", flush=True)
            (given.out / f"{part}.md").write_text(heading + tables, encoding="utf-8")
            _gather(given.out)


if __name__ == "__main__":
    try:
        main()
    except (G2LCError, OSError) as error:
        sys.exit(f"bench: {error}")
