"""A writer behind an OpenAI-compatible server."""

import threading
import time
from concurrent.futures import Future
from functools import partial
from typing import TYPE_CHECKING

from g2lc.errors import ConfigError, WriterDownError, WriterError, first_line
from g2lc.models.chat.allowance import ReasoningAllowance
from g2lc.models.chat.completion import Completion, completion_of
from g2lc.models.chat.dialect import Dialect, adapted, body_of, url_of
from g2lc.models.chat.endpoint import Endpoint
from g2lc.models.chat.faults import TRANSIENT, Fault, Kind
from g2lc.models.chat.health import Health
from g2lc.models.chat.pool import CallPool
from g2lc.models.chat.writer import ChatRequest, ChatWriter, Reply

if TYPE_CHECKING:
    from g2lc.models.chat.connection import Connection

DEFAULT_CONCURRENCY = 16
DEFAULT_TIMEOUT = 600.0  # a server with one slot may take half a minute for each of the calls that it has queued
LONGEST_TIMEOUT = 86_400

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
        self.is_a_local_server = self._endpoint.is_loopback
        self.timeout = timeout
        self.concurrency = DEFAULT_CONCURRENCY if concurrency is None else concurrency
        self._pool = CallPool(self.concurrency)
        self._health = Health(self._probe)
        self._lock = threading.Lock()
        self._connection: Connection | None = None
        self._dialect: Dialect = frozenset()
        self._allowance = ReasoningAllowance()

    def __repr__(self) -> str:
        return f"ServerWriter({self.url!r}, {self.name!r})"

    def submit(self, request: ChatRequest) -> Future[Reply]:
        return self._pool.submit(partial(self._call, request, time.perf_counter()))

    def _call(self, request: ChatRequest, submitted: float) -> Reply:
        """Return the reply to a request, or raise the error that the user is to see."""
        self._raise_if_down(self._health.outage_before_call(submitted))
        outcome = self._attempt(request)
        if isinstance(outcome, Fault) and outcome.kind is Kind.TIME_OUT:
            outcome = self._attempt(request)
        if isinstance(outcome, Fault):
            raise WriterError(f"the server at {self.url} {outcome}")
        return outcome

    def _attempt(self, request: ChatRequest) -> Reply | Fault:
        """Return a reply, or a fault that is this call's alone. Raises `WriterDownError` if any call would meet it."""
        began = time.perf_counter()
        outcome: Reply | Fault
        try:
            outcome = self._complete(request)
        except Fault as fault:
            outcome = fault
        if isinstance(outcome, Fault):  # outside the handler, so that the user's error has no library's behind it
            self._raise_if_down(self._health.outage_after(outcome, began))
        else:
            self._health.note_answer()
        return outcome

    def _raise_if_down(self, outage: str | None) -> None:
        if outage:
            raise WriterDownError(f"the server at {self.url} {outage}")

    def _complete(self, request: ChatRequest) -> Reply:
        """Return the model's reply, with as many more tokens as its reasoning needs."""
        return self._allowance.complete(request, partial(self._post, timeout=self.timeout, retry=True))

    def _probe(self, cause: Fault | None) -> None:
        """Make a tiny call. It does not wait again for what the call that failed has waited for already."""
        kind = cause.kind if cause else None
        timeout = min(self.timeout, _PROBE_SECONDS) if kind is Kind.TIME_OUT else self.timeout
        self._post(_PROBE, timeout, retry=kind is not None and kind not in TRANSIENT)

    def _post(self, request: ChatRequest, timeout: float, retry: bool) -> Completion:
        """Send a request, and reword it until the server accepts it. A wording that worked is kept."""
        dialect = self._dialect
        while True:
            try:
                completion = self._post_in(dialect, request, timeout, retry)
            except Fault as fault:
                reworded = adapted(dialect, fault, self.url)
                if reworded == dialect:
                    raise
                dialect = reworded
            else:
                with self._lock:
                    self._dialect |= dialect
                return completion

    def _post_in(self, dialect: Dialect, request: ChatRequest, timeout: float, retry: bool) -> Completion:
        """Send a request in one wording. Some servers give as an error what others give as a reply's ending."""
        body = body_of(request, self.name, dialect)
        try:
            choice = self._connect().post(url_of(self.url, dialect), body, timeout, retry)
        except Fault as fault:
            if fault.kind is Kind.FILTERED:
                return Completion(Reply("", "refused"))
            if fault.kind is Kind.OUT_OF_TOKENS:
                return Completion(Reply("", "cut off"), has_reasoned=True)
            raise
        completion = completion_of(choice, request.messages)
        if self._endpoint.is_leaked_in(completion.reply.text):
            raise Fault(Kind.MALFORMED, "put the key in its answer")
        return completion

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
