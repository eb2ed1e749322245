"""Writing files safely: never half of one, and never two runs at once."""

import hashlib
import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from g2lc.errors import DataError


def expanded(path: str | Path) -> Path:
    """Return a path with a leading `~` or `~user` as that home folder.

    A name such as `~$budget.xlsx`, which names no user, stays as it is. `Path.expanduser` raises for it.
    """
    return Path(os.path.expanduser(path))  # noqa: PTH111


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a path to write to, which becomes `path` once the block has ended well.

    A file that is there keeps its mode, and a symbolic link stays one.
    """
    path = path.resolve()
    draft = path.with_name(f".g2lc-{uuid.uuid4().hex[:12]}.draft")
    try:
        yield draft
        with draft.open("rb+") as file:
            os.fsync(file.fileno())
        with suppress(FileNotFoundError):
            shutil.copymode(path, draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def exclusive(path: Path) -> Iterator[None]:
    """Refuses to start while another process writes `path`. The lock dies with its process."""
    from filelock import FileLock, Timeout

    lock = FileLock(path.with_name(f".{path.name}.lock"), blocking=False)
    try:
        lock.acquire()
    except Timeout:
        raise DataError(f"another run is writing {path}") from None
    try:
        yield
    finally:
        with suppress(OSError):
            Path(lock.lock_file).unlink()
        lock.release()


def sha256(path: Path) -> str:
    """The SHA-256 of a file's bytes."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
