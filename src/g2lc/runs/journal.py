"""A file run's finished rows, kept so that no crash loses or doubles one.

The folder holds `run.json` and one part for each rank of each attempt. A part's lines are
`index<TAB>row`, by rising index. A line without its line end was cut short, and does not count.
"""

import heapq
import json
import os
import uuid
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from g2lc.data.io.results import to_json
from g2lc.errors import DataError
from g2lc.files import replacing

FORMAT_VERSION = 2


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

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._part = folder / f"{uuid.uuid4().hex}.part"

    def stamp(self) -> dict[str, Any]:
        return read_stamp(self.folder / "run.json")

    def has_rows(self) -> bool:
        return next(self._entries(), None) is not None

    def begin(self, fingerprint: Mapping[str, str], keep_rows: bool) -> None:
        """Stamp the folder for this run. The rows that it holds are deleted, unless they are to be kept."""
        if not keep_rows:
            self.remove()
        self.folder.mkdir(parents=True, exist_ok=True)
        write_stamp(self.folder / "run.json", fingerprint=fingerprint)

    def append(self, rows: Sequence[tuple[int, Mapping[str, Any]]]) -> None:
        with self._part.open("ab") as file:
            file.write("".join(f"{index}\t{to_json(row)}\n" for index, row in rows).encode())
            file.flush()
            os.fsync(file.fileno())

    def done(self, count: int) -> bytearray:
        """1 at the index of each finished row."""
        done = bytearray(count)
        for index, _ in self._entries():
            done[index] = 1
        return done

    def rows(self) -> Iterator[dict[str, Any]]:
        """The finished rows in input order, each once."""
        last = -1
        for index, row in self._entries():
            if index > last:
                yield row
            last = index

    def _entries(self) -> Iterator[tuple[int, dict[str, Any]]]:
        return heapq.merge(*map(_read_part, sorted(self.folder.glob("*.part"))), key=lambda entry: entry[0])

    def remove(self) -> None:
        """Delete our own files, and the folder if that leaves it empty."""
        for path in (*self.folder.glob("*.part"), self.folder / "run.json"):
            path.unlink(missing_ok=True)
        if self.folder.is_dir() and not any(self.folder.iterdir()):
            self.folder.rmdir()


def _read_part(path: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    with path.open("rb") as file:
        for line in file:
            index, _, row = line.partition(b"\t")
            try:
                if line.endswith(b"\n"):
                    yield int(index), json.loads(row)
            except ValueError:  # damaged by a power cut; the row is done again
                continue
