"""A lock on a folder and all that is under it, which leaves no file there and ends with its process."""

import os
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path


@contextmanager
def locked_folders(folders: Iterable[Path], on_wait: Callable[[], object]) -> Iterator[None]:
    """Wait until no other process holds one of these folders, or one above or under them, and hold them.

    Args:
        folders: Absolute paths with no symbolic links. What is locked is the nearest folder that has them all.
        on_wait: Called once, before the first wait.
    """
    with ExitStack() as held:
        if sys.platform == "win32":
            _lock_for_this_user(held, on_wait)
        else:
            _lock_tree(held, Path(os.path.commonpath(list(folders))), on_wait)
        yield


if sys.platform != "win32":
    import fcntl

    def _lock_tree(held: ExitStack, top: Path, on_wait: Callable[[], object]) -> None:
        """Lock a folder, and share the lock of each folder above it.

        Every process goes from the root down, so none can wait for another that waits for it.
        """
        has_waited = False
        for folder in [*reversed(top.parents), top]:
            mode = fcntl.LOCK_EX if folder == top else fcntl.LOCK_SH
            try:
                descriptor = os.open(folder, os.O_RDONLY)
                held.callback(os.close, descriptor)
                fcntl.flock(descriptor, mode | fcntl.LOCK_NB)
            except BlockingIOError:
                if not has_waited:
                    on_wait()
                has_waited = True
                fcntl.flock(descriptor, mode)
            except OSError:  # this user may not list the folder, or its file system has no locks
                continue


def _lock_for_this_user(held: ExitStack, on_wait: Callable[[], object]) -> None:
    """Take one lock for all of a user's folders. Windows cannot lock a folder."""
    from filelock import FileLock, Timeout

    lock = FileLock(Path(tempfile.gettempdir(), "g2lc-folders.lock"))
    try:
        lock.acquire(blocking=False)
    except Timeout:
        on_wait()
        lock.acquire()
    held.callback(lock.release)
