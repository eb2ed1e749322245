"""A pipe whose lines can be read, and read again, while more are still to come."""

import io
import os
import threading
from pathlib import Path
from typing import Any

from g2lc.data.io.lines import GZIP, ZIP
from g2lc.data.io.parquet import MAGIC

_PAUSE = 0.5  # seconds of silence after a line, at which the lines so far must tell the format


class Pipe:
    """Copies a file descriptor to `path` as its bytes come."""

    def __init__(self, descriptor: int, path: Path) -> None:
        self.path = path
        self.ended = False
        self._size = 0
        self._at_line_end = False
        self._has_text = False
        self._error: OSError | None = None
        self._changed = threading.Condition()
        threading.Thread(target=self._copy, args=(descriptor, path.open("wb")), daemon=True).start()

    def _copy(self, descriptor: int, file: io.BufferedWriter) -> None:
        try:
            with file:
                while chunk := os.read(descriptor, 1 << 16):
                    file.write(chunk)
                    file.flush()
                    with self._changed:
                        self._size += len(chunk)
                        self._at_line_end = chunk.rstrip(b"\0").endswith(b"\n")
                        self._has_text = self._has_text or bool(chunk.strip())
                        self._changed.notify_all()
        except OSError as error:
            self._error = error
        with self._changed:
            self.ended = True
            self._changed.notify_all()

    def wait(self, size: float, patient: bool = True) -> None:
        """Wait for more than `size` bytes, or for the end. If not `patient`, a pause after a line will do."""
        with self._changed:
            while not self._changed.wait_for(lambda: self._size > size or self.ended, _PAUSE):
                if not patient and self._at_line_end and self._has_text:
                    break
        if self._error:
            raise self._error

    def holds_lines(self) -> bool:
        """Return True if the pipe is still open, and is text. A packed file must be whole before it is read."""
        self.wait(len(ZIP) - 1, patient=False)
        with self.path.open("rb") as file:
            packed = file.read(len(ZIP)).startswith((GZIP, ZIP, MAGIC))
        if packed:
            self.wait(float("inf"))
        return not self.ended

    def open(self, patient: bool = True) -> io.RawIOBase:
        """Return a stream of the bytes from the start. Unless `patient`, they end at the first pause."""
        return _Follower(self, patient)


class _Follower(io.FileIO):
    def __init__(self, pipe: Pipe, patient: bool) -> None:
        super().__init__(pipe.path)
        self._pipe = pipe
        self._patient = patient

    def readinto(self, buffer: Any) -> int | None:
        self._pipe.wait(self.tell(), self._patient)
        return super().readinto(buffer)
