"""Posts requests through the `openai` client, which waits between tries. This module is slow to import."""

import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import httpx2
import openai

from g2lc import __version__
from g2lc.models.chat.completion import parse_choice
from g2lc.models.chat.endpoint import Endpoint
from g2lc.models.chat.faults import TRANSIENT, Fault, Kind, fault_of_response, shortened

RETRIES = 4  # after a 5xx status or a lost connection, which takes about seven seconds in all
RATE_LIMIT_SECONDS = 90  # longer than a limit for each minute can last
_CONNECT_SECONDS = 5
_MOST_RETRIES = 1_000  # `_Call.deserves_retry` stops them sooner
_LARGEST_RESPONSE = 16_000_000  # bytes


@dataclass
class _Call:
    """One call, over all its tries."""

    timeout: float
    retries: int
    began: float = field(default_factory=time.monotonic)
    fault: Fault | None = None  # of the last try
    choice: dict[str, Any] = field(default_factory=dict)

    def deserves_retry(self, fault: Fault) -> bool:
        """Return whether another try may help. If so, one of the retries is used up."""
        elapsed = time.monotonic() - self.began
        if self.retries == 0 or fault.kind not in TRANSIENT:
            return False
        if fault.kind is Kind.LOADING:
            return elapsed < self.timeout
        if fault.kind is Kind.RATE_LIMIT:
            return elapsed < RATE_LIMIT_SECONDS
        self.retries -= 1
        return True


class _BoundedStream(httpx2.SyncByteStream):
    """A response's body that must end in time. A plain time-out starts anew with each byte that keeps it alive."""

    def __init__(self, stream: Any, deadline: float) -> None:
        self._stream = stream
        self._deadline = deadline

    def __iter__(self) -> Iterator[bytes]:
        size = 0
        for chunk in self._stream:
            size += len(chunk)
            if time.monotonic() > self._deadline:
                raise httpx2.ReadTimeout("the body did not end")
            if size > _LARGEST_RESPONSE:
                raise httpx2.ReadError("the response is too large")
            yield chunk

    def close(self) -> None:
        self._stream.close()


class _Client(openai.OpenAI):
    """The client without the headers that it takes from OPENAI_* variables."""

    @property
    def default_headers(self) -> dict[str, str | openai.Omit]:
        return {"Accept": "application/json", "Content-Type": "application/json", "User-Agent": f"g2lc/{__version__}"}


class _HttpClient(httpx2.Client):
    """Makes each try of a call, and tells the `openai` client whether to make another.

    Left to itself, that client would repeat a call that timed out or met a spent quota, and would give up on a
    loading server as early as on a broken one. Credentials are added only here, so it never holds them.
    """

    def __init__(self, endpoint: Endpoint) -> None:
        limits = httpx2.Limits(max_connections=None, max_keepalive_connections=None)
        # With a transport of its own, a client takes no proxy from the environment.
        transport = httpx2.HTTPTransport(limits=limits) if endpoint.is_loopback else None
        super().__init__(transport=transport, limits=limits)
        self._endpoint = endpoint
        self.current = threading.local()  # has the `call` that each thread is making

    def send(self, request: httpx2.Request, **_: Any) -> httpx2.Response:
        """Make one try, and note its outcome in the current call. The response only steers the retries."""
        call: _Call = self.current.call
        headers = {}
        try:
            response = self._exchange(request, call.timeout)
            headers = {name: value for name, value in response.headers.items() if name.startswith("retry-after")}
            call.choice = self._choice_in(response)
        except Fault as fault:
            call.fault = fault
            headers["x-should-retry"] = "true" if call.deserves_retry(fault) else "false"
            return httpx2.Response(503, headers=headers, request=request)
        return httpx2.Response(200, request=request)

    def _exchange(self, request: httpx2.Request, timeout: float) -> httpx2.Response:
        """Send a request, and read the whole response. Raises `Fault` if none comes."""
        del request.headers["Authorization"]
        if self._endpoint.authorization:
            request.headers["Authorization"] = self._endpoint.authorization
        deadline = time.monotonic() + timeout
        try:
            response = super().send(request, stream=True, follow_redirects=False)
            response.stream = _BoundedStream(response.stream, deadline)
            try:
                response.read()
            finally:
                response.close()
        except (httpx2.ReadTimeout, httpx2.WriteTimeout):
            raise Fault(Kind.TIME_OUT, f"gave no answer in {timeout:g} seconds") from None
        except (httpx2.HTTPError, httpx2.InvalidURL, OSError, UnicodeError) as error:
            was_connected = isinstance(error, httpx2.ReadError | httpx2.WriteError | httpx2.RemoteProtocolError)
            problem = "dropped the connection" if was_connected else "cannot be reached"
            reason = shortened(self._endpoint.redact(str(error))) or type(error).__name__
            raise Fault(Kind.CONNECTION, f"{problem} ({reason})") from None
        return response

    def _choice_in(self, response: httpx2.Response) -> dict[str, Any]:
        """Return the choice in a response. Raises `Fault` if it has none."""
        if response.is_success:
            return parse_choice(response.text, self._endpoint)
        if response.is_redirect:
            place = shortened(self._endpoint.redact(response.headers.get("location", "another address")))
            raise Fault(Kind.REDIRECT, f"redirects to {place}")
        raise fault_of_response(response.status_code, response.text, self._endpoint)


class Connection:
    """The connections to one server, which any number of threads may share."""

    def __init__(self, endpoint: Endpoint) -> None:
        self._http = _HttpClient(endpoint)
        # Each argument that is left out would be read from an OPENAI_* variable.
        self._client = _Client(
            base_url=endpoint.url,
            api_key="unused",
            admin_api_key="",
            organization="",
            project="",
            webhook_secret="",
            default_query=dict(endpoint.query),
            max_retries=_MOST_RETRIES,
            http_client=self._http,
        )

    def post(self, url: str, body: dict[str, Any], timeout: float, retry: bool) -> dict[str, Any]:
        """Post a chat request, and return the first choice of its answer. Raises the `Fault` of the last try."""
        call = _Call(timeout, RETRIES if retry else 0)
        self._http.current.call = call
        limits = httpx2.Timeout(timeout, connect=min(timeout, _CONNECT_SECONDS))
        try:
            self._client.post(url, body=body, cast_to=httpx2.Response, options={"timeout": limits})
        except openai.APIStatusError:
            assert call.fault is not None
            raise call.fault from None
        except UnicodeEncodeError:
            raise Fault(Kind.REJECTED, "cannot be sent a text that is not valid Unicode") from None
        return call.choice
