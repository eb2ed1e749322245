"""A command's input as a file that can be read again, and by every rank."""

import io
import os
import shutil
import stat
import sys
import tempfile
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import IO

from g2lc.constraints.columns import Columns
from g2lc.data.io.lines import StoredText, read_document
from g2lc.data.io.pipe import Pipe
from g2lc.data.io.requests import RowFile
from g2lc.data.io.row import Row
from g2lc.errors import DataError
from g2lc.support.files import expanded
from g2lc.tasks.registry import TASKS

_SCRATCH = "G2LC_SCRATCH"  # rank 0 passes its scratch folder to the ranks that it launches


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """Yield a temporary folder that all ranks on this machine share."""
    if _SCRATCH in os.environ:
        yield Path(os.environ[_SCRATCH])
        return
    with tempfile.TemporaryDirectory(prefix="g2lc-") as folder:
        os.environ[_SCRATCH] = folder
        try:
            yield Path(folder)
        finally:
            del os.environ[_SCRATCH]


def shown_name(name: str) -> str:
    """Return what an error calls the input of this name."""
    return "standard input" if name == "-" else name


def input_name(given: Namespace) -> str:
    """Return what stands for the input at the start of a line such as `FILE:LINE: message`."""
    if not given.input:
        return "<text>"
    return "<stdin>" if given.input == "-" else given.input


def input_rows(name: str, main: str, format: str | None, scratch: Path, encoding: str | None = None) -> RowFile:
    """Return the rows of a file, or of standard input for "-". A bare text or list fills the field `main`."""
    copy = _copied(name, scratch)
    return RowFile(copy, shown_name(name), main, format, encoding=encoding, columns=Columns())


def numbered_rows(given: Namespace, columns: Columns, scratch: Path) -> Iterator[Row]:
    """Yield the rows of a task's `--input`. A row whose line in the file is not known gets its number instead."""
    main_field = TASKS[given.command].main_field
    rows = input_rows(given.input, main_field, given.input_format, scratch, given.encoding)
    for number, row in enumerate(replace(rows, columns=columns), 1):
        yield row if row.line else replace(row, line=number)


def input_document(given: Namespace, scratch: Path) -> StoredText:
    """Return the whole text of `--input`, with the way in which it was stored."""
    return read_document(_copied(given.input, scratch), shown_name(given.input), given.encoding)


def _copied(name: str, scratch: Path) -> Path:
    """Return the path of the input's copy in `scratch`. Later ranks find it there, and it cannot change."""
    copy = scratch / "input"
    if copy.exists():
        return copy
    try:
        if name == "-":
            _copy(sys.stdin.buffer, copy, shown_name(name))
        else:
            with expanded(name).open("rb") as source:
                _copy(source, copy, name)
    except OSError as error:
        raise DataError(f"cannot read {shown_name(name)}: {error.strerror}") from None
    return copy


def _copy(source: IO[bytes], copy: Path, shown: str) -> None:
    try:
        with copy.open("wb") as file:
            shutil.copyfileobj(source, file)
    except OSError as error:
        raise DataError(f"cannot copy {shown} to {copy.parent}: {error.strerror}") from None


def _is_whole(stream: IO[bytes]) -> bool:
    """Return True for a stream that holds all its bytes already, as a file does. On Windows a pipe too can seek."""
    try:
        mode = os.fstat(stream.fileno()).st_mode
    except io.UnsupportedOperation:  # it is in memory
        return True
    return stat.S_ISREG(mode)


def piped_rows(main: str, format: str | None, scratch: Path, encoding: str | None) -> RowFile | None:
    """Return the rows of standard input if it is a pipe or a terminal. They have a `pipe` if more lines may come."""
    try:
        if _is_whole(sys.stdin.buffer):
            return None
        pipe = Pipe(sys.stdin.fileno(), scratch / "input")
        still_open = pipe if pipe.holds_lines() else None
    except OSError as error:
        raise DataError(f"cannot read standard input: {error.strerror}") from None
    return RowFile(pipe.path, "standard input", main, format, encoding=encoding, pipe=still_open, columns=Columns())
