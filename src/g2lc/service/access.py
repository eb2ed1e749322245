"""Who may ask the service, and what a request must look like before its rows are read."""

import secrets
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from starlette.requests import Request

from g2lc.data.io.json_values import parse_values
from g2lc.result import MeaningChange
from g2lc.support import limits

_ADVICE = "behind a proxy, start it with --allow-host NAME or with G2LC_TOKEN"


@dataclass
class RefusalError(Exception):
    """An answer that is no result: its HTTP status, the cause, and the field to blame if there is one."""

    status: int
    error: str
    field: str | None = None
    headers: Mapping[str, str] | None = None
    rejected: str | None = None  # as in a result
    meaning_changes: Sequence[MeaningChange] | None = None  # of the rejected text


@dataclass(frozen=True)
class Access:
    """The bearer `token` that a task's route asks for, and the names in `hosts` that it answers to. Empty is any."""

    token: str = ""
    hosts: Collection[str] = ("localhost", "127.0.0.1", "::1")

    async def check_host(self, request: Request) -> None:
        """A web page could otherwise reach a local service, by pointing its own name at the loopback address."""
        host = request.headers.get("host", "").lower()
        name, _, port = host.rpartition(":")
        name = (name if port.isdecimal() else host).strip("[]")
        if self.hosts and name not in self.hosts:
            raise RefusalError(400, f"this service does not answer to the name {name[:100]!r}; {_ADVICE}")

    async def check_token(self, request: Request) -> None:
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        right = secrets.compare_digest(token.strip().encode("latin-1"), self.token.encode())
        if self.token and not (right and scheme.lower() == "bearer"):
            advice = "the token is missing or wrong; send `Authorization: Bearer TOKEN`"
            raise RefusalError(401, advice, "token", {"WWW-Authenticate": "Bearer"})


async def read_json(request: Request) -> Any:
    """The body's one JSON value. No other type is taken, since a form on any web page can send those."""
    if request.headers.get("content-type", "").partition(";")[0].strip().lower() != "application/json":
        raise RefusalError(415, "the Content-Type must be application/json")
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > limits.REQUEST_BYTES:
            raise RefusalError(413, f"the body is past the limit of {limits.REQUEST_BYTES:,} bytes")
    try:
        values = parse_values(body.decode("utf-8-sig"))
    except ValueError as error:
        raise RefusalError(400, f"the body is not valid JSON in UTF-8: {error}") from None
    if len(values) != 1:
        raise RefusalError(400, "the body must be one JSON value: a row, or a list of rows")
    return values[0]
