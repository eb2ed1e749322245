"""A file run's finished rows, kept so that no crash loses or doubles one.

The folder holds `run.json` and one part for each rank of each attempt. A part's lines are
`index<TAB>row`, in the order in which the rows ended (version 1 had rising indices).
A line without its line end was cut short, and does not count.

A row that failed through a fault of the writer is not finished. It goes to a `.retry` file of the same form, which
serves to write this attempt's output, and is deleted when the next attempt begins.
"""

import json
import os
import time
import uuid
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

import numpy as np

from g2lc.constraints.columns import is_blank
from g2lc.data.io.json_values import to_json
from g2lc.data.io.layouts import RESULTS, Layout
from g2lc.errors import DataError
from g2lc.migrations.rows import input_of, upgraded
from g2lc.request import FIELDS
from g2lc.support.files import replacing

FORMAT_VERSION = 3
_SYNC_SECONDS = 1.0  # a killed process loses no row that it has written, and a power cut only those of this long


def read_stamp(path: Path) -> dict[str, Any]:
    """What `write_stamp` wrote, or nothing if the file is missing or damaged."""
    try:
        stamp = dict(json.loads(path.read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}
    if stamp.get("format_version") not in range(1, FORMAT_VERSION + 1):
        raise DataError(f"{path} has format version {stamp.get('format_version')}; upgrade g2lc to go on with it")
    return stamp


def write_stamp(path: Path, **facts: Any) -> None:
    """Write a small JSON file with the format's version."""
    with replacing(path) as draft:
        draft.write_text(json.dumps({"format_version": FORMAT_VERSION, **facts}), encoding="utf-8")


class Journal:
    """The folder of a run's finished rows. Each instance appends to a part of its own."""

    def __init__(self, folder: Path, layout: Layout = RESULTS) -> None:
        self.folder = folder
        self.layout = layout
        self._part = folder / f"{uuid.uuid4().hex}.part"
        self._synced = time.monotonic()

    @classmethod
    def beside(cls, output: Path, layout: Layout = RESULTS) -> "Journal":
        """The journal of the run that writes `output`."""
        return cls(output.with_name(f"{output.name}.partial"), layout)

    def stamp(self) -> dict[str, Any]:
        return read_stamp(self.folder / "run.json")

    def has_rows(self) -> bool:
        return next(self._entries(), None) is not None

    def begin(self, fingerprint: Mapping[str, str], keep_rows: bool) -> None:
        """Stamp the folder for this run. The rows that it holds are deleted, unless they are to be kept."""
        if not keep_rows:
            self.remove()
        for path in self._retry_parts():
            path.unlink()
        self.folder.mkdir(parents=True, exist_ok=True)
        write_stamp(self.folder / "run.json", fingerprint=fingerprint)

    def append(self, index: int, row: Mapping[str, Any], retryable: bool = False) -> None:
        part = self._part.with_suffix(".retry") if retryable else self._part
        with part.open("ab") as file:
            file.write(f"{index}\t{to_json(row)}\n".encode())
        if time.monotonic() - self._synced > _SYNC_SECONDS:
            self.sync()

    def sync(self) -> None:
        if self._part.exists():
            with self._part.open("ab") as file:
                os.fsync(file.fileno())
        self._synced = time.monotonic()

    def done(self, count: int) -> bytearray:
        """1 at the index of each finished row."""
        if self.is_damaged(count):
            raise DataError(f"{self.folder} is damaged: it holds a row past the input's {count}; pass --overwrite")
        done = bytearray(count)
        for _, _, index in self._entries():
            done[index] = 1
        return done

    def is_damaged(self, count: int) -> bool:
        return any(index >= count for _, _, index in self._entries())

    def rows(self) -> Iterator[dict[str, Any]]:
        """The rows in input order, each once, with those to be retried. Only their places are held in memory."""
        parts = [*self._parts(), *self._retry_parts()]
        entries = np.fromiter(_entries_of(parts), (np.int64, 3))
        _, firsts = np.unique(entries[:, 2], return_index=True)
        with ExitStack() as stack:
            files = [stack.enter_context(path.open("rb")) for path in parts]
            for part, offset, _ in entries[firsts]:
                files[part].seek(offset)
                row = json.loads(files[part].readline().partition(b"\t")[2])
                yield upgraded(row) if self.layout is RESULTS else row

    def count_retryable(self) -> int:
        """Return how many rows of this attempt are to be tried again by the next."""
        return sum(1 for _ in _entries_of(self._retry_parts()))

    def columns(self) -> list[str]:
        """The input's columns in the rows that have ended well. A later release may not refuse them."""
        cells = (cell for row in self.rows() if "error" not in row for cell in input_of(row).items())
        return list(dict.fromkeys(name for name, value in cells if not (name in FIELDS and is_blank(name, value))))

    def _parts(self) -> list[Path]:
        return sorted(self.folder.glob("*.part"))

    def _retry_parts(self) -> list[Path]:
        return sorted(self.folder.glob("*.retry"))

    def _entries(self) -> Iterator[tuple[int, int, int]]:
        return _entries_of(self._parts())

    def remove_if_empty(self) -> None:
        """Delete the journal if no row has been written to it."""
        if not self._parts():
            self.remove()

    def remove(self) -> None:
        """Delete our own files, and the folder if that leaves it empty."""
        for path in (*self._parts(), *self._retry_parts(), self.folder / "run.json"):
            path.unlink(missing_ok=True)
        if self.folder.is_dir() and not any(self.folder.iterdir()):
            self.folder.rmdir()


def _entries_of(parts: list[Path]) -> Iterator[tuple[int, int, int]]:
    """For each whole line: the number of its part, its place there, and its row's index."""
    return ((number, *entry) for number, path in enumerate(parts) for entry in _read_part(path))


def _read_part(path: Path) -> Iterator[tuple[int, int]]:
    with path.open("rb") as file:
        offset = 0
        for line in file:
            index, _, row = line.partition(b"\t")
            with suppress(ValueError):  # damaged by a power cut; the row is done again
                if line.endswith(b"\n") and index.isdigit() and len(index) < 16 and isinstance(json.loads(row), dict):
                    yield offset, int(index)
            offset += len(line)
