"""Decides whether a failed call means that the whole server is down."""

import threading
import time
from collections.abc import Callable

from g2lc.models.chat.faults import Fault

FAILURES_IN_A_ROW = 50  # after which a server counts as down, though it passes the probe


class Health:
    """What is known of a server, as a circuit breaker.

    The `probe` makes a tiny call that any working server answers, and raises a `Fault` if it fails. Calls that need
    a verdict at the same time share one probe.
    """

    def __init__(self, probe: Callable[[], object]) -> None:
        self._probe = probe
        self._lock = threading.Lock()
        self._outage: str | None = None  # why the server is down
        self._checked = float("-inf")
        self._failures = 0
        self.last_answer = float("-inf")

    def outage_before_call(self, submitted: float) -> str | None:
        """Return why a call is not worth making, if the server was down and still is."""
        with self._lock:
            if self._outage is not None:
                self._check(submitted)
            return self._outage

    def outage_after(self, fault: Fault) -> str | None:
        """Note a failed call. Return why the server is down, or None if only that call is affected."""
        failed = time.perf_counter()
        with self._lock:
            self._failures += 1
            self._check(failed)
            if self._outage is None and self._failures >= FAILURES_IN_A_ROW:
                self._outage = f"failed {self._failures} calls in a row, and last {fault}"
                self._checked = time.perf_counter()
            if self._outage is not None:
                self._failures = 0
            return self._outage

    def note_answer(self) -> None:
        """Note a call that was answered."""
        self._failures = 0
        self.last_answer = time.perf_counter()

    def _check(self, since: float) -> None:
        """Probe the server, unless there has been a verdict since that time."""
        if self._checked > since:
            return
        try:
            self._probe()
        except Fault as fault:
            self._outage = str(fault)
        else:
            self._outage = None
        self._checked = time.perf_counter()
