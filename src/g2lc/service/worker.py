"""The one thread that runs the models. The rows of all clients share its batches."""

import logging
import threading
from collections import deque
from collections.abc import Sequence
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from dataclasses import dataclass, field
from queue import Full
from typing import Any

from g2lc.engine.rolling_batch import RollingBatch
from g2lc.errors import G2LCError, StoppedError
from g2lc.meaning.rewrite import Rewrite
from g2lc.recipe import VERIFY, Recipe
from g2lc.request import Request
from g2lc.result import Result, Verification
from g2lc.searchers.core.stopwatch import Stopwatch
from g2lc.service.labels import labels_of
from g2lc.service.model_activity import ModelActivity, RecordingSession
from g2lc.service.pair_batch import PairBatch
from g2lc.service.progress import Progress
from g2lc.session import Session
from g2lc.support import limits
from g2lc.tasks.registry import TASKS

Outcome = Result | Verification | Exception
_LAST_SECONDS = 3  # that a stop waits for the thread, which may be loading a model


class Job(Future[list[Outcome]]):
    """The future of each row's outcome, for one HTTP request. Cancelling it stops the rows."""

    watch: Stopwatch | None = None  # of its latest row to have begun


@dataclass(eq=False)
class _Call:
    """The rows of one HTTP request."""

    task: str
    waiting: deque[tuple[int, Any]]  # requests, or pairs for `verify`
    size: int
    future: Job = field(default_factory=Job)
    outcomes: dict[int, Outcome] = field(default_factory=dict)

    @property
    def has_begun(self) -> bool:
        return len(self.waiting) < self.size


_Batch = RollingBatch[tuple[_Call, int]] | PairBatch[tuple[_Call, int]]


def _batches_of(session: Session) -> dict[str, _Batch]:
    """Return a batch for each task that the session's options suit, and one for `verify`."""
    first_task = session.options.first_task()
    batches: dict[str, _Batch] = {}
    errors = []
    for task in TASKS:
        try:
            engine = session.engine(task, lazy=first_task in (None, VERIFY))
            # A fault of ours, or of a user's term, is to cost only the row that meets it.
            batches[task] = RollingBatch(engine, defaults={}, trace=False, contained=Exception)
        except G2LCError as error:
            errors.append(error)
    if not batches:
        raise next((error for error in errors if "is for the task" not in str(error)), errors[0])
    batches[VERIFY] = PairBatch(session.verifier(lazy=first_task != VERIFY))
    return batches


class Worker:
    """Answers requests on a session's models. Clients take turns, so neither a long list nor a document holds one up.

    Models that were named are loaded now, and others when first needed. A row is given up after `row_seconds` of work.
    """

    def __init__(self, session: Session, row_seconds: float = limits.ROW_SECONDS) -> None:
        self._turns: deque[_Call] = deque()  # the calls with rows that wait
        self._open: set[_Call] = set()  # the calls with no answer yet
        self._changed = threading.Condition()
        self._stopped = False
        self._row_seconds = row_seconds
        self._activity = ModelActivity()
        self.held = 0  # rows that wait or are being searched
        loaded = Future[None]()
        self._thread = threading.Thread(target=self._work, args=(session, loaded), name="g2lc-worker", daemon=True)
        self._thread.start()
        loaded.result()

    def close(self) -> None:
        """Answer every open request with an error, and take no more."""
        with self._changed:
            self._stopped = True
            for call in list(self._open):
                self._refuse(call)
            self._changed.notify()

    def stop(self) -> None:
        self.close()
        self._thread.join(_LAST_SECONDS)

    def submit(self, task: str, requests: Sequence[Request | Rewrite]) -> Job:
        """Queue the requests, and return their job. Raises `queue.Full`."""
        call = _Call(task, deque(enumerate(requests)), len(requests))
        with self._changed:
            if self._stopped or not requests:
                self._refuse(call)
            elif self.held + call.size > limits.QUEUE_ROWS:
                raise Full
            else:
                self.held += call.size
                self._open.add(call)
                call.future.add_done_callback(lambda future: self._open.discard(call))
                self._turns.append(call)
                self._changed.notify()
        return call.future

    def progress(self, job: Job) -> Progress:
        """Return what is being done for a job of one row. While a model loads, every row waits for that."""
        other_rows = max(self.held - 1, 0)
        model_stage = self._activity.stage
        if model_stage == "downloading":
            return Progress(stage=model_stage, other_rows=other_rows, download_bytes=self._activity.download_bytes)
        if model_stage == "loading":
            return Progress(stage=model_stage, other_rows=other_rows)
        if job.watch is None:
            return Progress(stage="waiting", other_rows=other_rows)
        if job.watch.progress is None:
            return Progress(stage="checking", other_rows=other_rows)
        return Progress(stage="searching", other_rows=other_rows, **job.watch.progress()._asdict())

    def _refuse(self, call: _Call) -> None:
        stopped = StoppedError("the service is shutting down")
        with suppress(InvalidStateError):
            call.future.set_result([call.outcomes.get(at, stopped) for at in range(call.size)])

    def _work(self, session: Session, loaded: Future[None]) -> None:
        """Load the models, and then run the batches until stopped.

        One thread does both: each thread that computes keeps an OpenMP team, and two teams slow each other.
        """
        try:
            session = RecordingSession(session, self._activity)
            self._batches = _batches_of(session)
            served = [task for task in self._batches if task != VERIFY]
            self.recipes: dict[str, Recipe] = {task: session.recipe(task) for task in served}
            self.labels = {task: labels_of(recipe, session.loader()) for task, recipe in self.recipes.items()}
        except BaseException as error:
            loaded.set_exception(error)
            return
        loaded.set_result(None)
        while not self._stopped:
            with self._changed:
                self._changed.wait_for(lambda: self.held or self._stopped)
                self._admit()
            for batch in filter(None, self._batches.values()):
                for ((call, index), _), outcome in batch.outcomes():
                    self._end(call, index, outcome)

    def _admit(self) -> None:
        """Give the free places to the calls in turn. A call's first row gets one even where long rows have them all."""
        passed_over = list[_Call]()
        while self._turns:
            call = self._turns.popleft()
            batch = self._batches[call.task]
            if call.future.done():
                self.held -= len(call.waiting)
            elif batch.has_room or (not call.has_begun and len(batch) < 2 * batch.engine.batch):
                index, request = call.waiting.popleft()
                watch = Stopwatch(self._row_seconds, call.future.done)
                call.future.watch = watch
                batch.add_request((call, index), request, watch)
                if call.waiting:
                    self._turns.append(call)
            else:
                passed_over.append(call)
        self._turns.extend(passed_over)

    def _end(self, call: _Call, index: int, outcome: Outcome) -> None:
        if not isinstance(outcome, Result | Verification | G2LCError):
            logging.getLogger("g2lc").error("a row of %s failed", call.task, exc_info=outcome)
        with self._changed:
            call.outcomes[index] = outcome
            self.held -= 1
        if len(call.outcomes) == call.size:
            with suppress(InvalidStateError):  # its client has gone
                call.future.set_result([call.outcomes[at] for at in range(call.size)])
