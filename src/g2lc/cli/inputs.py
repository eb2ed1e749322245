"""A command's input as a file that can be read again, and by every rank."""

import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

from g2lc.data.rows import RowFile
from g2lc.errors import DataError

_SCRATCH = "G2LC_SCRATCH"  # rank 0 passes its scratch folder to the ranks that it launches


@contextmanager
def scratch_folder() -> Iterator[Path]:
    if _SCRATCH in os.environ:
        yield Path(os.environ[_SCRATCH])
        return
    with tempfile.TemporaryDirectory(prefix="g2lc-") as folder:
        os.environ[_SCRATCH] = folder
        try:
            yield Path(folder)
        finally:
            del os.environ[_SCRATCH]


def input_rows(name: str, main: str, format: str | None, scratch: Path) -> RowFile:
    """Standard input ("-") or a pipe is copied to `scratch`, where later ranks find it."""
    path, spool, shown = Path(name).expanduser(), scratch / "input", "standard input" if name == "-" else name
    if not spool.exists() and (name == "-" or path.is_fifo() or path.is_char_device()):
        try:
            with nullcontext(sys.stdin.buffer) if name == "-" else path.open("rb") as source, spool.open("wb") as copy:
                shutil.copyfileobj(source, copy)
        except OSError as error:
            raise DataError(f"cannot copy {shown} to {scratch}: {error.strerror}") from None
    return RowFile(spool if spool.exists() else path, shown, main, format)
