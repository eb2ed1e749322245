"""Paraphrases a file through llama-server, and measures how full its slots are, and g2lc's own time and memory.

    PYTHONPATH=benchmarks python benchmarks/slots.py DATA [--rows 200]

The time is the processor time of the whole `g2lc` command, from its start. The server's is not in it.
"""

import json
import os
import subprocess
import sys
import time
from argparse import ArgumentParser
from contextlib import closing
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

from quality.rows import SETS, Data
from quality.served import MODEL, SLOTS, start_server

_SECONDS_BETWEEN_LOOKS = 0.2


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of data sets; see docs/results.md")
    parser.add_argument("--rows", type=int, default=200)
    given = parser.parse_args()
    rows = SETS["paraphrase"].rows(Data(given.data, test=True))[-given.rows :]

    with TemporaryDirectory() as scratch, closing(start_server()) as server:
        source = Path(scratch, "in.jsonl")
        source.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
        output = Path(scratch, "out.jsonl")
        command = [sys.executable, "-m", "g2lc", "paraphrase", "--input", str(source), "--output", str(output)]
        began = time.perf_counter()
        process = subprocess.Popen([*command, "--server", server.url, "--generator", MODEL])
        busy = []
        while True:
            ended, _, usage = os.wait4(process.pid, os.WNOHANG)
            if ended:
                break
            busy.append(server.busy_slots())
            time.sleep(_SECONDS_BETWEEN_LOOKS)
        seconds = time.perf_counter() - began
        results = [json.loads(line) for line in output.read_text(encoding="utf-8").splitlines()]

    looks = [at for at, count in enumerate(busy) if count]
    while_asked = busy[looks[0] : looks[-1] + 1]
    print(f"{len(results)} rows in {seconds:.0f} s, of which {sum('error' in row for row in results)} failed")
    print(f"busy slots, from the first call to the last: {fmean(while_asked):.2f} of {SLOTS}")
    print(f"our own time: {(usage.ru_utime + usage.ru_stime) / len(rows):.2f} s a row")
    print(f"our own memory at its peak: {usage.ru_maxrss / 1e6:.2f} GB")


if __name__ == "__main__":
    main()
