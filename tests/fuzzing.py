"""A mutation fuzzer for the readers. Each input must be read or refused with one of our errors, and in good time.

`make fuzz` runs each reader for ten minutes. The tests run a few inputs of each.
"""

import argparse
import faulthandler
import random
import signal
import sys
import tempfile
import time
import traceback
import warnings
from itertools import count
from pathlib import Path

from fuzz_targets import TARGETS

from g2lc.errors import G2LCError

SECONDS, MEMORY = 10, 4 << 30  # for one input, and for the process
LONGEST = 100_000
TOKENS = [
    *"""* ** ` `` _ __ [ ] ( ) { } {{ }} < > </ /> <!-- --> & &# ; | \\ " ' , : :: = -> # % $ ! - --- . ..""".split(),
    *("\n", "\n\n", "\r", "\r\n", "\t", " ", "    ", "\0", "\ufeff", "\u200b", "\u2028", "é", "e\u0301", "“", "”", "→"),
    *("😀", "İ", "1", "1. ", "1e999", "-1", "null", "a", "A", "note", "<br>", "]]>", "\\u", "\\ud800", "&a ", "*a "),
]


def mutated(content, others, rng):
    """A few cuts, insertions, splices and repeats. A long repeat shows where time grows with the square."""
    for _ in range(rng.choice([1, 1, 2, 3, 8])):
        start = rng.randint(0, len(content))
        stop, token = start + rng.choice([0, 1, 1, 3, 20]), rng.choice(TOKENS).encode()
        other = rng.choice(others)
        middle = rng.choices(
            [
                b"",
                token,
                other[(at := rng.randint(0, len(other))) : at + rng.randint(1, 80)],
                rng.randbytes(1),
                content[start:stop] * rng.choice([2, 40]),
                (token + rng.choice([b"", content[start:stop], rng.choice(TOKENS).encode()])) * 4000,
            ],
            [25, 50, 20, 3, 5, 1],
        )[0]
        is_in_place = rng.random() < 0.3  # as a binary format needs, whose offsets must hold
        content = content[:start] + middle + content[start + len(middle) if is_in_place else stop :]
    return content[:LONGEST]


def inputs(name, seed):
    rng, samples = random.Random(seed), TARGETS[name].samples()
    return (mutated(rng.choice(samples), samples, rng) for _ in count())


def is_read(name, content, folder):
    """False if it is refused."""
    try:
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            TARGETS[name].read(content, folder)
    except G2LCError:
        return False
    return True


class Overdue(BaseException):
    pass


def overdue(*_):
    raise Overdue(f"over {SECONDS} s")


def fuzz(name, minutes, seed, out):
    """Each input that fails in a new place is saved in `out`. Gives their number."""
    ends, places, tried, read, slowest = time.monotonic() + 60 * minutes, set(), 0, 0, 0.0
    last = out / f"{name}-{seed}-last"  # left behind if a parser's native code ends the process
    with tempfile.TemporaryDirectory() as folder:
        for content in inputs(name, seed):
            if time.monotonic() > ends:
                break
            tried, began = tried + 1, time.process_time()
            last.write_bytes(content)
            try:
                signal.setitimer(signal.ITIMER_PROF, SECONDS)
                read += is_read(name, content, Path(folder))
            except (Exception, Overdue) as error:
                signal.setitimer(signal.ITIMER_PROF, 0)
                if (place := tuple(traceback.extract_tb(error.__traceback__)[-1][:2])) not in places:
                    places.add(place)
                    (saved := out / f"{name}-{seed}-{tried}").write_bytes(content)
                    print(f"{saved}: {error!r:.200} at {place[0]}:{place[1]}", flush=True)
            signal.setitimer(signal.ITIMER_PROF, 0)
            slowest = max(slowest, time.process_time() - began)
    last.unlink(missing_ok=True)
    print(f"{name}: {tried:,} inputs, {read:,} read, {len(places)} faults, the slowest in {slowest:.1f} s", flush=True)
    return len(places)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("readers", nargs="*", default=list(TARGETS), help=", ".join(TARGETS))
    parser.add_argument("--minutes", type=float, default=10, help="for each reader")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", type=Path, default="runs/fuzz")
    given = parser.parse_args()
    import resource

    given.out.mkdir(parents=True, exist_ok=True)
    _, cap = resource.getrlimit(resource.RLIMIT_AS)
    if cap == resource.RLIM_INFINITY or cap > MEMORY:
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
    faulthandler.enable()
    signal.signal(signal.SIGPROF, overdue)
    sys.exit(any([fuzz(name, given.minutes, given.seed, given.out) for name in given.readers]))  # noqa: C419
