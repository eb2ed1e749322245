"""Writing files safely: never half of one, never two runs at once, and with all that a file has beside its content."""

import errno
import hashlib
import os
import shutil
import stat
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path

from g2lc.errors import DataError

CAN_COPY_ATTRIBUTES = hasattr(os, "listxattr")  # only on Linux, where a file's ACL is one of them
_OPEN_FILES = ("/dev/stdout", "/dev/stderr", "/dev/fd/*", "/proc/*/fd/*")
_OWNER_ONLY = 0o600


def expanded(path: str | Path) -> Path:
    """Return a path with a leading `~` or `~user` as that home folder.

    A name such as `~$budget.xlsx`, which names no user, stays as it is. `Path.expanduser` raises for it.
    """
    return Path(os.path.expanduser(path))  # noqa: PTH111


def is_stream(path: Path) -> bool:
    """Return True for a FIFO, a device or a name such as /dev/stdout: what is written into, and never replaced."""
    if any(path.match(pattern) for pattern in _OPEN_FILES):
        return True
    return path.is_fifo() or path.is_char_device() or path.is_block_device()


def replacing(path: Path, in_place: bool = False) -> AbstractContextManager[Path]:
    """Return a context that yields a draft to write, whose content `path` gets once the block has ended well.

    A file that is there keeps its owner, group, mode, extended attributes and links, and only this user can read its
    draft. The draft takes the file's place in one step. Where that would lose something, or with `in_place`, it is
    copied into the file instead, as it is into a stream.
    """
    if is_stream(path):
        return _draft_for_stream(path)
    return _draft_for_file(path.resolve(), in_place)


@contextmanager
def _draft_for_stream(path: Path) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="g2lc-") as folder:
        draft = Path(folder, "draft")
        yield draft
        # To append keeps what a shell's `>>` has put behind /dev/stdout.
        with draft.open("rb") as source, path.open("ab") as stream:
            shutil.copyfileobj(source, stream)


@contextmanager
def _draft_for_file(path: Path, in_place: bool) -> Iterator[Path]:
    in_place = in_place and path.is_file()
    # The temporary folder is private on Windows too, where a mode is not.
    folder = Path(tempfile.gettempdir()) if in_place else path.parent
    draft = folder / f".g2lc-{uuid.uuid4().hex[:12]}.draft"
    keeps_draft = False
    try:
        if path.exists():
            draft.touch(_OWNER_ONLY, exist_ok=False)
        yield draft
        with draft.open("rb+") as file:
            os.fsync(file.fileno())
        if not path.is_file() or (not in_place and _make_like(draft, path)):
            draft.replace(path)
        else:
            _make_room(path, draft.stat().st_size)
            keeps_draft = True  # if the copy is cut short, the draft is the only whole text
            _copy_into(draft, path)
            keeps_draft = False
    finally:
        if not keeps_draft:
            draft.unlink(missing_ok=True)


def _make_like(draft: Path, path: Path) -> bool:
    """Give a draft the owner, attributes and mode of a file. Return False if it cannot take the file's place."""
    old = path.stat()
    new = draft.stat()
    if old.st_nlink > 1:
        return False
    try:
        if (new.st_uid, new.st_gid) != (old.st_uid, old.st_gid):
            os.chown(draft, old.st_uid, old.st_gid)
        if CAN_COPY_ATTRIBUTES:
            _copy_attributes(path, draft)
        if new.st_mode != old.st_mode:
            draft.chmod(stat.S_IMODE(old.st_mode))  # last, since it may let others read
    except OSError:
        return False
    return True


def _attributes(path: Path) -> dict[str, bytes]:
    try:
        return {name: os.getxattr(path, name) for name in os.listxattr(path)}
    except OSError as error:
        if error.errno == errno.ENOTSUP:
            return {}
        raise


def _copy_attributes(path: Path, draft: Path) -> None:
    """Give a draft just the extended attributes of a file. It may have inherited an ACL that the file lacks."""
    wanted = _attributes(path)
    present = _attributes(draft)
    for name in present.keys() - wanted.keys():
        os.removexattr(draft, name)
    for name, value in wanted.items():
        if present.get(name) != value:
            os.setxattr(draft, name, value)


def _make_room(path: Path, size: int) -> None:
    """Grow a file to a size, so that a full disk shows before any of its content is overwritten."""
    old_size = path.stat().st_size
    try:
        with path.open("ab") as file:
            file.write(b" " * (size - old_size))
            file.flush()
            os.fsync(file.fileno())
    except BaseException:
        with suppress(OSError):
            os.truncate(path, old_size)
        raise


def _copy_into(draft: Path, path: Path) -> None:
    try:
        with draft.open("rb") as source, path.open("rb+") as file:
            shutil.copyfileobj(source, file)
            file.truncate()
            os.fsync(file.fileno())
    except OSError as error:
        raise DataError(f"cannot write all of {path}: {error.strerror}; its new content is in {draft}") from None


@contextmanager
def exclusive(path: Path) -> Iterator[None]:
    """Hold the right to write `path`, or raise `DataError` if another process has it. It ends with the process."""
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
    """Return the SHA-256 of a file's bytes."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
