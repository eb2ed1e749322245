"""A writer behind an OpenAI-compatible server."""

import threading
import time
from concurrent.futures import Future
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from g2lc.errors import ConfigError, WriterDownError, WriterError, first_line
from g2lc.models.chat.completion import Completion, completion_of
from g2lc.models.chat.dialect import Dialect, adapted, body_of, url_of
from g2lc.models.chat.endpoint import Endpoint
from g2lc.models.chat.faults import Fault, Kind
from g2lc.models.chat.health import Health
from g2lc.models.chat.pool import CallPool
from g2lc.models.chat.writer import ChatRequest, ChatWriter, Reply

if TYPE_CHECKING:
    from g2lc.models.chat.connection import Connection

DEFAULT_CONCURRENCY = 16
DEFAULT_TIMEOUT = 600.0  # a server with one slot may take half a minute for each of the calls that it has queued
LONGEST_TIMEOUT = 86_400
REASONING_ALLOWANCES = (0, 1_024, 4_096, 16_384)  # tokens that are added to `max_tokens`, in the order of trial

_PROBE = ChatRequest([{"role": "user", "content": "Say OK."}], temperature=0.0, seed=0, max_tokens=16)
_PROBE_SECONDS = 60.0


class ServerWriter(ChatWriter):
    """Calls a model through a server's chat completions. Nothing is imported or sent before the first call.

    A call's future raises `WriterError` if that call failed, and `WriterDownError` if no call can succeed for now.

    Attributes:
        name: The model's name.
        url: The server's base URL, without any password.
        timeout: The seconds that one try may take, with its wait in the server's queue.
    """

    def __init__(self, url: str, model: str, concurrency: int | None = None, timeout: float | None = None) -> None:
        self._endpoint = Endpoint.parse(url)
        if not isinstance(model, str) or not model.strip():
            raise ConfigError("a server needs the name of its model as the generator")
        timeout = DEFAULT_TIMEOUT if timeout is None else timeout
        if isinstance(timeout, bool) or not isinstance(timeout, int | float) or not 0 < timeout <= LONGEST_TIMEOUT:
            raise ConfigError(f"timeout must be above 0 and at most {LONGEST_TIMEOUT} seconds, not {timeout!r}")
        self.name = model
        self.url = self._endpoint.url
        self.timeout = timeout
        self.concurrency = DEFAULT_CONCURRENCY if concurrency is None else concurrency
        self._pool = CallPool(self.concurrency)
        self._health = Health(self._probe)
        self._lock = threading.Lock()
        self._connection: Connection | None = None
        self._dialect: Dialect = frozenset()
        self._allowance = 0  # for reasoning
        self._has_answered_in_full = False

    def __repr__(self) -> str:
        return f"ServerWriter({self.url!r}, {self.name!r})"

    def submit(self, request: ChatRequest) -> Future[Reply]:
        return self._pool.submit(partial(self._call, request, time.perf_counter()))

    def _call(self, request: ChatRequest, submitted: float) -> Reply:
        """Return the reply to a request, or raise the error that the user is to see."""
        began = time.perf_counter()
        outage = self._health.outage_before_call(submitted)
        if outage:
            raise WriterDownError(f"the server at {self.url} {outage}")
        outcome = self._attempt(request, began)
        if isinstance(outcome, Fault) and outcome.kind is Kind.TIME_OUT:
            self._raise_if_down(outcome, began)
            outcome = self._attempt(request, began)
        if isinstance(outcome, Fault):
            self._raise_if_down(outcome, began)
            raise WriterError(f"the server at {self.url} {outcome}")
        self._health.note_answer()
        return outcome

    def _attempt(self, request: ChatRequest, began: float) -> Reply | Fault:
        """Return a reply or a fault. A fault is not raised, so that the user's error has no library's behind it."""
        try:
            reply = self._complete(request)
        except Fault as fault:
            if fault.kind is not Kind.FILTERED:
                return fault
            reply = Reply("", "refused")
        if self._endpoint.is_leaked_in(reply.text):
            return Fault(Kind.MALFORMED, "put the key in its answer")
        return replace(reply, seconds=time.perf_counter() - began)

    def _raise_if_down(self, fault: Fault, began: float) -> None:
        """Raise `WriterDownError` if the fault of a call that `began` then would meet any call."""
        others_got_through = fault.kind is Kind.RATE_LIMIT and self._health.last_answer > began
        outage = None if others_got_through else self._health.outage_after(fault)
        if outage:
            raise WriterDownError(f"the server at {self.url} {outage}")

    def _complete(self, request: ChatRequest) -> Reply:
        """Return the model's reply. If reasoning used up its tokens, ask again with more, and remember how many."""
        reply = None
        allowances = [tokens for tokens in REASONING_ALLOWANCES if tokens >= self._allowance]
        for allowance in allowances:
            try:
                completion = self._post(replace(request, max_tokens=request.max_tokens + allowance), self.timeout)
            except Fault as fault:
                if allowance == 0 or fault.kind is not Kind.CONTEXT:
                    raise
                return reply or self._post(request, self.timeout).reply  # the allowance does not fit the context
            reply = completion.reply
            if reply.ending != "cut off":
                self._has_answered_in_full = True
                if completion.has_reasoned:
                    self._allowance = max(self._allowance, allowance)
                break
            # Reasoning that the template opened, and that was cut off, looks like any other text.
            may_be_reasoning = allowance == 0 and not self._has_answered_in_full
            if not completion.has_reasoned and not may_be_reasoning:
                break
        assert reply is not None
        return reply

    def _probe(self) -> None:
        self._post(_PROBE, min(self.timeout, _PROBE_SECONDS), retry=False)

    def _post(self, request: ChatRequest, timeout: float, retry: bool = True) -> Completion:
        """Send a request, and reword it until the server accepts it. A wording that worked is kept."""
        connection = self._connect()
        dialect = self._dialect
        while True:
            try:
                choice = connection.post(
                    url_of(self.url, dialect), body_of(request, self.name, dialect), timeout, retry
                )
            except Fault as fault:
                reworded = adapted(dialect, fault, self.url)
                if reworded == dialect:
                    raise
                dialect = reworded
            else:
                with self._lock:
                    self._dialect |= dialect
                return completion_of(choice, request.messages)

    def _connect(self) -> "Connection":
        """Return the connection, which is made at the first call."""
        with self._lock:
            if self._connection is None:
                try:
                    from g2lc.models.chat.connection import Connection

                    self._connection = Connection(self._endpoint)
                except Exception as error:  # such as a proxy or a file of certificates that the environment names
                    reason = self._endpoint.redact(first_line(error))
                    raise WriterDownError(f"cannot make a client for {self.url}: {reason}") from None
            return self._connection
