"""A command's input as a file that can be read again, and by every rank."""

import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import IO

from g2lc.data.io.pipe import Pipe
from g2lc.data.io.requests import RowFile
from g2lc.errors import DataError

_SCRATCH = "G2LC_SCRATCH"  # rank 0 passes its scratch folder to the ranks that it launches


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """A temporary folder that all ranks on this machine share."""
    if _SCRATCH in os.environ:
        yield Path(os.environ[_SCRATCH])
        return
    with tempfile.TemporaryDirectory(prefix="g2lc-") as folder:
        os.environ[_SCRATCH] = folder
        try:
            yield Path(folder)
        finally:
            del os.environ[_SCRATCH]


def input_rows(name: str, main: str, format: str | None, scratch: Path, encoding: str | None = None) -> RowFile:
    """The input, or "-" for standard input, is copied to `scratch`: later ranks find it there, and it cannot change."""
    copy, shown = scratch / "input", "standard input" if name == "-" else name
    if not copy.exists():
        try:
            with nullcontext(sys.stdin.buffer) if name == "-" else Path(name).expanduser().open("rb") as source:
                _copy(source, copy, shown)
        except OSError as error:
            raise DataError(f"cannot read {shown}: {error.strerror}") from None
    return RowFile(copy, shown, main, format, encoding=encoding)


def _copy(source: IO[bytes], copy: Path, shown: str) -> None:
    try:
        with copy.open("wb") as file:
            shutil.copyfileobj(source, file)
    except OSError as error:
        raise DataError(f"cannot copy {shown} to {copy.parent}: {error.strerror}") from None


def piped_rows(main: str, format: str | None, scratch: Path, encoding: str | None) -> RowFile | None:
    """Standard input, if it is a pipe or a terminal. The rows have a `pipe` if more lines may come."""
    try:
        if sys.stdin.buffer.seekable():
            return None
        pipe = Pipe(sys.stdin.fileno(), scratch / "input")
        still_open = pipe if pipe.holds_lines() else None
    except OSError as error:
        raise DataError(f"cannot read standard input: {error.strerror}") from None
    return RowFile(pipe.path, "standard input", main, format, encoding=encoding, pipe=still_open)
