"""Runs a writer's calls in the background, a limited number at once."""

import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future

from g2lc.errors import ConfigError
from g2lc.models.chat.writer import Reply

MOST_CALLS = 1_024  # at once


class CallPool:
    """A pool of daemon threads, which end when there is no call to make.

    `ThreadPoolExecutor` would not do: Python joins its threads at exit, so Ctrl-C would wait for a slow server.
    """

    def __init__(self, size: int) -> None:
        if isinstance(size, bool) or not isinstance(size, int) or not 1 <= size <= MOST_CALLS:
            raise ConfigError(f"concurrency must be a whole number from 1 to {MOST_CALLS}, not {size!r}")
        self._size = size
        self._threads = 0
        self._waiting: deque[tuple[Callable[[], Reply], Future[Reply]]] = deque()
        self._lock = threading.Lock()

    def submit(self, call: Callable[[], Reply]) -> Future[Reply]:
        """Queue a call. It is never made if its future is cancelled before its turn."""
        future: Future[Reply] = Future()
        with self._lock:
            self._waiting.append((call, future))
            if self._threads < self._size:
                threading.Thread(target=self._work, name="g2lc-writer", daemon=True).start()
                self._threads += 1
        return future

    def _work(self) -> None:
        while True:
            with self._lock:
                if not self._waiting:
                    self._threads -= 1
                    return
                call, future = self._waiting.popleft()
            if not future.set_running_or_notify_cancel():
                continue
            try:
                future.set_result(call())
            except BaseException as error:
                future.set_exception(error)
