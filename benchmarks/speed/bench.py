"""What the parts share: the run's settings, and timings that leave their texts in its folder."""

import json
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from quality.rows import Data, Row

from g2lc.support import settings
from speed.good_shares import GoodShares
from speed.processes import apart
from speed.timing import Job, Ours, Run, Theirs, measure
from speed.works import Work

PEERS = ("peer", "server")  # llama-server with one slot, and with parallel slots
SYSTEMS = ("g2lc", "fast", *PEERS)


def write_rows(path: Path, rows: Iterable[Row]) -> None:
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")


@dataclass(frozen=True)
class Bench:
    """One run of the benchmark. The fields are its options."""

    data: Data | None
    out: Path
    systems: Sequence[str]
    works: Sequence[str]
    tasks: Sequence[str]
    interfaces: Sequence[str]
    rows: int
    lone: int
    threads: int
    lm: str
    input: Path | None
    slots: int
    avx2: bool
    good_shares: GoodShares | None
    _prepared: set[tuple[str, ...]] = field(default_factory=set)

    def prepared(self, name: str, work: Work) -> Ours | Theirs:
        """One of `SYSTEMS`, whose models have been fetched and converted, so that neither counts in a measurement."""
        recipe = f"{work.task}-fast" if name == "fast" else work.task
        models = settings.read(recipe, "search")["models"]
        system: Ours | Theirs
        if name in PEERS:
            system = Theirs(self.threads, self.slots if name == "server" else 1, self.avx2)
            needed = {("theirs", models["generator"])}
        else:
            system = Ours({"config": recipe} if name == "fast" else {})
            needed = {("ours", *pair) for pair in models.items()}
        if not needed <= self._prepared:
            apart(measure, system, Job(work.task, [], []))
            self._prepared.update(needed)
        return system

    def time(self, label: str, system: Ours | Theirs, job: Job) -> Run:
        """Time the job in a process of its own, and save its texts under the label."""
        run = apart(measure, system, job)
        print(f"{label}: {run.each:.3f} s a row, {run.peak:.2f} GB", file=sys.stderr)
        write_rows(self.out / f"{label.replace(' ', '-')}.jsonl", run.rows)
        return run
