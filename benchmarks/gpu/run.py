"""What a stage is given, and how it hands back its figures."""

import json
import time
from dataclasses import asdict, dataclass
from itertools import islice
from pathlib import Path
from typing import Any

KEYWORD_ROWS = "news/keywords.jsonl"
SOURCE_ROWS = "quora/search-test.jsonl"


@dataclass(frozen=True)
class Measurement:
    """So many `unit`s of a piece of work took so many seconds."""

    work: str
    count: int
    unit: str
    seconds: float
    note: str = ""


@dataclass(frozen=True)
class Run:
    """The places and the limits of one stage."""

    data: Path
    scratch: Path  # shared by all stages
    shrink: bool
    deadline: float  # by `time.time`

    @property
    def accelerator(self) -> str:
        return "cpu" if self.shrink else "gpu"

    def seconds_left(self) -> float:
        return self.deadline - time.time()

    def model(self, kind: str) -> Path:
        """Return the folder of a model that an earlier stage has trained."""
        if not (self.scratch / kind / "config.json").exists():
            raise RuntimeError(f"the stage train-{kind} has made no model")
        return self.scratch / kind

    def rows(self, file: str, count: int | None = None) -> list[dict[str, Any]]:
        """Read the first rows of a file in `data`."""
        with (self.data / file).open(encoding="utf-8") as lines:
            return [json.loads(line) for line in islice(lines, count)]

    def record(self, measurement: Measurement) -> None:
        """Save a measurement at once, so that it outlives a stage that is killed."""
        with (self.scratch / "measurements.jsonl").open("a", encoding="utf-8") as file:
            file.write(json.dumps(asdict(measurement)) + "\n")


def take_measurements(scratch: Path) -> list[Measurement]:
    """Remove and return what has been recorded. A later measurement of the same work replaces an earlier one."""
    file = scratch / "measurements.jsonl"
    if not file.exists():
        return []
    *whole_lines, _ = file.read_text(encoding="utf-8").split("\n")
    file.unlink()
    found = [Measurement(**json.loads(line)) for line in whole_lines]
    return list({measurement.work: measurement for measurement in found}.values())
