"""Time and peak memory, beside llama.cpp's on the same rows and threads. Run it on a quiet machine.

    make bench [DATA=FOLDER] [OUT=runs/bench] [ARGS="--only files lone --works corrections --rows 16"]

Each measurement is a process of its own. The tables go to OUT/results.md as each part ends, and the texts beside them.
A part that is not run keeps the tables that it has there. With --avx2, all of these go to OUT/avx2.
"""

import os
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable, Iterable
from pathlib import Path

from quality.peer import PARALLEL_SLOTS
from quality.rows import Data

from g2lc.errors import G2LCError
from g2lc.research.studies.tables import Table
from speed import files, interfaces, lone, lstm, memory
from speed.bench import PEERS, SYSTEMS, Bench
from speed.good_shares import read_good_shares
from speed.interface_cases import TASKS
from speed.processes import apart, instructions, machine, tables_of
from speed.works import WORKS

PARTS: dict[str, Callable[[Bench], Iterable[Table]]] = {
    "files": files.tables,
    "lone": lone.tables,
    "interfaces": interfaces.tables,
    "memory": memory.tables,
    "lstm": lstm.tables,
    "roofline": lambda bench: apart(tables_of, "roofline", bench),
    "growth": lstm.growth,
    "fidelity": lambda bench: tables_of("fidelity", bench),
}
# For our kernels, PyTorch's own, and the two libraries that it multiplies with. Each reads its variable as it loads.
_AVX2_VARIABLES = {
    "G2LC_INSTRUCTIONS": "AVX2",
    "ATEN_CPU_CAPABILITY": "avx2",
    "MKL_ENABLE_INSTRUCTIONS": "AVX2",
    "ONEDNN_MAX_CPU_ISA": "AVX2",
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
    systems = "fast is the recipes TASK-fast; it and server run only in `files` (default: all but fast)"
    add("--systems", nargs="+", choices=SYSTEMS, default=["g2lc", *PEERS], help=systems)
    add("--slots", type=_size, default=PARALLEL_SLOTS, help="rows that the server takes at once (default: %(default)s)")
    add("--avx2", action="store_true", help="let every system use no instructions past AVX2")
    add("--quality", type=Path, metavar="FOLDER", help="a labelled run of `make quality`: also time each good output")
    add("--works", nargs="+", choices=WORKS, default=list(WORKS), help="of `files` and `lone`")
    add("--tasks", nargs="+", choices=TASKS, default=TASKS, help="of `interfaces`")
    add("--interfaces", nargs="+", choices=interfaces.INTERFACES, default=interfaces.INTERFACES, help="to time there")
    rows = "of a file; twice as many in `interfaces`; a quarter as many briefs, which are long (default: %(default)s)"
    add("--rows", type=_size, default=32, help=rows)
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
    good_shares = read_good_shares(given.quality, given.works, given.systems) if given.quality else None
    if given.threads:
        os.environ |= dict.fromkeys(("OMP_NUM_THREADS", "MKL_NUM_THREADS"), str(given.threads))
    if given.avx2:
        os.environ |= _AVX2_VARIABLES
    description, threads = apart(machine)
    bench = Bench(
        data=given.data and Data(given.data, given.test),
        out=given.out / "avx2" if given.avx2 else given.out,
        systems=given.systems,
        works=given.works,
        tasks=given.tasks,
        interfaces=given.interfaces,
        rows=given.rows,
        lone=given.lone,
        threads=threads,
        lm=given.lm,
        input=given.input,
        slots=given.slots,
        avx2=given.avx2,
        good_shares=good_shares,
    )
    used = f"{apart(instructions)}, {'AVX2' if given.avx2 else 'all that the processor has'} in llama.cpp"
    origin = f"the {'test' if given.test else 'validation'} half of the data sets" if bench.data else "our own"
    heading = f"Machine: {description}. Instructions: {used}. Rows: {origin}.\n\n"
    print(heading, end="", flush=True)
    bench.out.mkdir(parents=True, exist_ok=True)
    for part in given.only:
        if part in ("lstm", "growth") and not Path(given.lm).is_dir():
            print(f"{part} is left out: there is no LSTM at {given.lm}; `make train-lm` trains one", file=sys.stderr)
            continue
        tables = "".join(f"{table.markdown()}\n" for table in PARTS[part](bench) if table.rows)
        if tables:
            print(tables, end="", flush=True)
            (bench.out / f"{part}.md").write_text(heading + tables, encoding="utf-8")
            _gather(bench.out)


if __name__ == "__main__":
    try:
        main()
    except (G2LCError, OSError) as error:
        sys.exit(f"bench: {error}")
