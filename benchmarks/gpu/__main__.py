"""Runs each stage in a process of its own under a time limit, and prints a table of their throughputs."""

import argparse
import os
import signal
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from gpu import node
from gpu.run import KEYWORD_ROWS, SOURCE_ROWS, Measurement, take_measurements
from gpu.stages import MACHINE, MACHINE_FILE, STAGES

_HEADER = "| work | amount | seconds | a second | note |\n|---|---|---|---|---|"


def _parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser("make bench-gpu", description=__doc__)
    add = parser.add_argument
    add("--data", type=Path, required=True, help="a folder with news/ and quora/")
    add("--out", type=Path, default="runs/bench-gpu", help="gets results.md and log.txt (default: %(default)s)")
    add("--wheels", type=Path, default=node.ROOT / "wheels", help="the folder that `make wheels` filled")
    add("--only", nargs="+", choices=STAGES, default=list(STAGES), metavar="STAGE", help=f"of {', '.join(STAGES)}")
    add("--time-factor", type=float, default=1.0, help="multiplies every time limit")
    add("--shrink", action="store_true", help="tiny models and a few rows, on the CPU")
    options = parser.parse_args()
    options.data = options.data.expanduser().resolve()
    options.out = options.out.expanduser()
    for file in (KEYWORD_ROWS, SOURCE_ROWS):
        if not (options.data / file).is_file():
            parser.error(f"{options.data} has no {file}")
    if not options.time_factor > 0:
        parser.error("--time-factor must be above 0")
    return options


def run_limited(command: Sequence[str], seconds: float, environment: Mapping[str, str], log: Path) -> int | None:
    """Return the command's exit status, or None if its time ran out. Every process that it started is ended."""
    with log.open("ab") as output:
        process = subprocess.Popen(
            command, env=environment, stdin=subprocess.DEVNULL, stdout=output, stderr=output, start_new_session=True
        )
    try:
        return process.wait(seconds)
    except subprocess.TimeoutExpired:
        return None
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        with suppress(subprocess.TimeoutExpired):  # a process that hangs in the driver cannot be killed
            process.wait(2)


def _run_stage(
    name: str, seconds: float, options: argparse.Namespace, scratch: Path, environment: Mapping[str, str]
) -> str:
    """Return why the stage failed, or "" if it did not."""
    log = options.out / "log.txt"
    with log.open("a", encoding="utf-8") as file:
        file.write(f"\n==== {name}\n")
    size = "shrunken" if options.shrink else "full"
    arguments = [name, options.data, scratch, size, time.time() + seconds]
    status = run_limited([sys.executable, "-m", "gpu.stages", *map(str, arguments)], seconds, environment, log)
    if status is None:
        return f"it was stopped at its limit of {seconds:.0f} s"
    error = scratch / f"{name}.error"
    if error.exists():
        return error.read_text(encoding="utf-8")
    return f"it ended with status {status}" if status else ""


def _table_row(*cells: str) -> str:
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


def _measured_row(found: Measurement) -> str:
    rate = found.count / found.seconds
    shown_rate = f"{rate:,.0f}" if rate >= 100 else f"{rate:.3g}"
    return _table_row(found.work, f"{found.count:,} {found.unit}", f"{found.seconds:.2f}", shown_rate, found.note)


def _run_stages(options: argparse.Namespace, scratch: Path, began: float) -> list[str]:
    """Run the chosen stages, and return the names of those that failed. Time that one leaves over goes to the next."""

    def report(line: str) -> None:
        print(line, flush=True)
        with (options.out / "results.md").open("a", encoding="utf-8") as file:
            file.write(line + "\n")

    environment = node.prepare(scratch, options.wheels)
    deadline = began
    failed = []
    for name, stage in STAGES.items():
        if name != MACHINE and name not in options.only:
            continue
        deadline += stage.seconds * options.time_factor
        failure = _run_stage(name, max(0, deadline - time.monotonic()), options, scratch, environment)
        if name == MACHINE:
            if (scratch / f"{name}.error").exists():
                sys.exit(f"cannot start: {failure}")
            description = "Machine: unknown" if failure else (scratch / MACHINE_FILE).read_text(encoding="utf-8")
            report(f"{description}\n\n{_HEADER}")
        for measurement in take_measurements(scratch):
            report(_measured_row(measurement))
        if failure:
            failed.append(name)
            report(_table_row(name, "FAILED", "", "", failure))
    report(f"\nIn all {time.monotonic() - began:.0f} s. Stages that failed: {', '.join(failed) or 'none'}.")
    return failed


def main() -> int:
    began = time.monotonic()
    options = _parse_options()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that a plain `kill` ends the stage too
    options.out.mkdir(parents=True, exist_ok=True)
    for name in ("results.md", "log.txt"):
        (options.out / name).unlink(missing_ok=True)
    try:
        with TemporaryDirectory(prefix="g2lc-bench-") as scratch:
            failed = _run_stages(options, Path(scratch), began)
    except KeyboardInterrupt:
        return 130
    if failed:
        print(f"their output is in {options.out / 'log.txt'}", file=sys.stderr)
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
