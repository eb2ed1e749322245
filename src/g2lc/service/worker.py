"""The one thread that runs the models. The rows of all clients share its batches."""

import logging
import threading
from collections import deque
from collections.abc import Sequence
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from dataclasses import dataclass, replace
from queue import Full

from g2lc import limits
from g2lc.api import Editor
from g2lc.constraints.request import Request
from g2lc.engine.engine import RollingBatch
from g2lc.engine.joining import assembled
from g2lc.engine.planning import plan
from g2lc.errors import G2LCError
from g2lc.models.roles import Models
from g2lc.recipe import Recipe
from g2lc.result import Result
from g2lc.tasks.plan import Plan
from g2lc.tasks.registry import TASKS

Outcome = Result | Exception


@dataclass(eq=False)
class _Call:
    """The rows of one HTTP request."""

    task: str
    waiting: deque[tuple[int, Request]]
    future: Future[list[Outcome]]
    outcomes: dict[int, Outcome]
    size: int


class Worker:
    """Answers requests on an editor's models. Clients take turns for a place in a batch, so a long list holds up none.

    It has the tasks that the editor's options suit. Models that were named are loaded now, and others when first
    needed.
    """

    def __init__(self, editor: Editor) -> None:
        self._editor, options = editor, editor._options
        self.recipes: dict[str, Recipe] = {}
        named, errors = options.models != Models() or options.configured().keys() & {"task", "models"}, []
        for task in TASKS:
            try:
                self.recipes[task] = editor._engine(task).recipe if named else options.recipe(task)
            except G2LCError as error:
                errors.append(error)
        if not self.recipes:
            raise next((error for error in errors if "is for the task" not in str(error)), errors[0])
        self._calls = deque[_Call]()
        self._batches: dict[str, RollingBatch[tuple[_Call, int]]] = {}
        self._running: dict[tuple[_Call, int], Plan] = {}
        self._changed, self._stopped = threading.Condition(), False
        self._thread = threading.Thread(target=self._work, daemon=True)
        self.held = 0  # rows that wait or are being searched

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        with self._changed:
            self._stopped = True
            self._changed.notify()
        self._thread.join()

    def submit(self, task: str, requests: Sequence[Request]) -> Future[list[Outcome]]:
        """Each request's outcome, to come. Cancelling it drops the rows that still wait. Raises `queue.Full`."""
        call = _Call(task, deque(enumerate(requests)), Future(), {}, len(requests))
        with self._changed:
            if self.held + call.size > limits.QUEUE_ROWS:
                raise Full
            self.held += call.size
            self._calls.extend([call] if requests else [])
            self._changed.notify()
        if not requests:
            call.future.set_result([])
        return call.future

    def _work(self) -> None:
        while not self._stopped:
            with self._changed:
                self._changed.wait_for(lambda: self._calls or self._running or self._stopped)
            while (taken := self._next_row()) is not None:
                self._begin(*taken)
            for task in [task for task, batch in self._batches.items() if batch]:
                self._step(task)

    def _next_row(self) -> tuple[_Call, int, Request] | None:
        with self._changed:
            for call in list(self._calls):
                if call.future.cancelled():
                    self._calls.remove(call)
                    self.held -= len(call.waiting)
                elif call.task not in self._batches or self._batches[call.task].has_room:
                    self._calls.remove(call)
                    self._calls.extend([call] if len(call.waiting) > 1 else [])
                    return call, *call.waiting.popleft()
        return None

    def _begin(self, call: _Call, index: int, request: Request) -> None:
        recipe = self.recipes[call.task]
        try:
            planned = plan(TASKS[call.task], recipe.keeping, request)
            if not planned.needs_model:
                return self._end(call, index, assembled(planned, recipe))
            if call.task not in self._batches:
                self._batches[call.task] = RollingBatch(self._editor._engine(call.task), {}, False)
        except Exception as error:
            return self._end(call, index, error)
        self._batches[call.task].add_plan((call, index), planned)
        self._running[call, index] = planned

    def _step(self, task: str) -> None:
        ended: list[tuple[tuple[_Call, int], Outcome]]
        try:
            ended = [(key, outcome) for (key, _), outcome in self._batches[task].outcomes()]
        except Exception:  # a fault of ours, or of a user's term: it is to cost only the row that meets it
            del self._batches[task]
            ended = [(key, self._alone(task, own)) for key, own in self._running.items() if key[0].task == task]
        for key, outcome in ended:
            del self._running[key]
            self._end(*key, outcome)

    def _alone(self, task: str, planned: Plan) -> Outcome:
        try:
            return self._editor._engine(task).answer(planned, False)
        except Exception as error:
            return error

    def _end(self, call: _Call, index: int, outcome: Outcome) -> None:
        if isinstance(outcome, Result):
            outcome = replace(outcome, method=self.recipes[call.task].method)
        elif not isinstance(outcome, G2LCError):
            logging.getLogger("g2lc").error("a row of %s failed", call.task, exc_info=outcome)
        call.outcomes[index] = outcome
        with self._changed:
            self.held -= 1
        if len(call.outcomes) == call.size:
            with suppress(InvalidStateError):  # its client has gone
                call.future.set_result([call.outcomes[at] for at in range(call.size)])
