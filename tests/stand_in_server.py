"""A stand-in for an OpenAI-compatible server, on the loopback address, whose answers and faults a test scripts.

    with StandIn(lambda call: f"You said: {call.prompt}") as server:
        server.script = [error(500), DROP]  # these come first, one for each call
        ServerWriter(server.url, "any")

An answer is a string, a `Response`, `DROP`, `HANG`, `TRICKLE`, or a function from the `Call` to one of those.
"""

import json
import socket
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

PATIENCE = 60  # seconds after which a test that waits in vain fails. No passing test takes them
DROP = object()  # close the connection without an answer
HANG = object()  # give no answer until the server stops
TRICKLE = object()  # send a status of 200, and then only spaces


@dataclass
class Call:
    """A request as the server got it. The names of its `headers` are in lower case."""

    path: str
    headers: dict
    body: dict

    @property
    def prompt(self):
        return self.body["messages"][-1]["content"]

    @property
    def is_probe(self):
        """Whether this is the client's test of whether the server works at all."""
        return self.prompt == "Say OK."


@dataclass
class Response:
    """A `body` that is not a string is sent as JSON."""

    status: int
    body: object
    headers: dict = field(default_factory=dict)


def completion(content, finish_reason="stop", usage=None, **more_of_message):
    """Return a chat completion."""
    message = {"role": "assistant", "content": content, **more_of_message}
    choice = {"index": 0, "message": message, "finish_reason": finish_reason}
    return Response(200, {"object": "chat.completion", "choices": [choice], "usage": usage})


def error(status, message="It went wrong", code=None, headers=None):
    """Return an error in OpenAI's form. By default it asks for the retry to come at once, which keeps tests quick."""
    headers = {"retry-after-ms": "1"} if headers is None else headers
    return Response(status, {"error": {"message": message, "code": code}}, headers)


class StandIn:
    """The server. `calls` holds all that it got, and `most_at_once` is how many it has had under way together."""

    def __init__(self, answer="Hello.", paths=("/v1/chat/completions",)):
        self.answer = answer
        self.script = []
        self.paths = paths
        self.calls = []
        self.under_way = 0
        self.most_at_once = 0
        self.port = 0
        self._changed = threading.Condition()

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}/v1"

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()

    def start(self):
        """Listen, on the same port as before if the server was stopped."""
        self._stopped = threading.Event()
        self._sockets = []
        self._server = _Server(("127.0.0.1", self.port), _Handler)
        self._server.stand_in = self
        self.port = self._server.server_port
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def stop(self):
        """Close the port and every connection."""
        self._server.shutdown()
        self._server.server_close()
        self._stopped.set()
        for connection in self._sockets:
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)

    def wait_until(self, condition):
        """Wait until `condition()` holds. It is looked at whenever a call comes or ends."""
        with self._changed:
            assert self._changed.wait_for(condition, PATIENCE), "the server waited in vain"

    def _answer_to(self, call):
        with self._changed:
            self.calls.append(call)
            if call.path.partition("?")[0] not in self.paths:
                return Response(404, "404 page not found")
            answer = self.script.pop(0) if self.script else self.answer
            self.under_way += 1
            self.most_at_once = max(self.most_at_once, self.under_way)
            self._changed.notify_all()
        try:
            answer = answer(call) if callable(answer) else answer
            if answer is HANG:
                self._stopped.wait()
                return DROP
            return completion(answer) if isinstance(answer, str) else answer
        finally:
            with self._changed:
                self.under_way -= 1
                self._changed.notify_all()


class _Server(ThreadingHTTPServer):
    request_queue_size = 256


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        self.server.stand_in._sockets.append(self.connection)
        with suppress(ConnectionError):  # the client gave up
            super().handle()

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        headers = {name.lower(): value for name, value in self.headers.items()}
        answer = self.server.stand_in._answer_to(Call(self.path, headers, body))
        if answer is DROP:
            self.close_connection = True
        elif answer is TRICKLE:
            self._trickle()
        else:
            self._send(answer)

    def _send(self, response):
        text = response.body if isinstance(response.body, str) else json.dumps(response.body)
        self.send_response(response.status)
        for name, value in {"Content-Length": len(text.encode()), **response.headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(text.encode())

    def _trickle(self):
        self.send_response(200)
        self.send_header("Connection", "close")
        self.end_headers()
        while not self.server.stand_in._stopped.wait(0.01):
            self.wfile.write(b" ")

    def log_message(self, *_):
        pass
