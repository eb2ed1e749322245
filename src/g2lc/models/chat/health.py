"""Decides whether a failed call means that the whole server is down."""

import threading
import time
from collections.abc import Callable

from g2lc.models.chat.faults import Fault, Kind

FAILURES_IN_A_ROW = 50  # after which a server counts as down, though it passes the probe


class Health:
    """What is known of a server, as a circuit breaker.

    The `probe` makes a tiny call that any working server answers, and raises a `Fault` if it fails. It is given the
    fault that prompted it, if any. Calls that need a verdict at the same time share one probe.
    """

    def __init__(self, probe: Callable[[Fault | None], object]) -> None:
        self._probe = probe
        self._lock = threading.Lock()
        self._outage: str | None = None  # why the server is down
        self._checked = float("-inf")
        self._failures = 0
        self._last_answer = float("-inf")

    def outage_before_call(self, submitted: float) -> str | None:
        """Return why a call is not worth making, if the server was down and still is."""
        if self._outage is None:
            return None
        with self._lock:
            self._check(submitted, None)
            return self._outage

    def outage_after(self, fault: Fault, began: float) -> str | None:
        """Note that a call has failed. Return why the server is down, or None if only that call is affected."""
        is_only_busy = fault.kind in (Kind.RATE_LIMIT, Kind.TIME_OUT) and self._last_answer > began
        if is_only_busy:
            return None
        failed = time.perf_counter()
        with self._lock:
            self._failures += 1
            if fault.kind is not Kind.CONTEXT:
                self._check(failed, fault)
            if self._outage is None and self._failures >= FAILURES_IN_A_ROW:
                self._outage = f"failed {self._failures} calls in a row, and last {fault}"
                self._checked = time.perf_counter()
            if self._outage is not None:
                self._failures = 0
            return self._outage

    def note_answer(self) -> None:
        """Note a call that was answered."""
        self._failures = 0
        self._last_answer = time.perf_counter()

    def _check(self, since: float, cause: Fault | None) -> None:
        """Probe the server, unless there has been a verdict since that time."""
        if self._checked > since:
            return
        try:
            self._probe(cause)
        except Fault as fault:
            self._outage = str(fault)
        else:
            self._outage = None
        self._checked = time.perf_counter()
