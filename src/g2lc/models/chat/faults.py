"""Tells the ways in which a call of a server fails apart, and says what the user can do about each."""

import json
import re
from enum import Enum, auto
from typing import Any

from g2lc.models.chat.endpoint import KEY_VARIABLE, Endpoint

_QUOTA = re.compile(r"insufficient_quota|billing_hard_limit|credit balance|insufficient (?:balance|credits)", re.I)
_CONTEXT = re.compile(
    r"context[ _](?:length|size|window)|maximum model length|prompt is too long|request too large"
    r"|max_(?:completion_)?tokens\W+(?:or \S+ )?is too large",
    re.I,
)
_FILTERED = re.compile(r"content_filter|content_policy_violation|flagged as potentially violating", re.I)
_TEMPLATE = re.compile(r"system (?:role|message)|roles must alternate", re.I)
_SHOWN_CHARACTERS = 200
_READ_CHARACTERS = 20_000


class Kind(Enum):
    """A kind of fault. `_REMEDIES` has the advice for each."""

    CONNECTION = auto()
    TIME_OUT = auto()
    SERVER = auto()  # a 5xx status
    LOADING = auto()
    RATE_LIMIT = auto()
    QUOTA = auto()
    KEY = auto()
    MODEL = auto()
    ADDRESS = auto()  # no chat API is at that path
    REDIRECT = auto()
    CONTEXT = auto()
    OUT_OF_TOKENS = auto()  # how OpenAI may report a model that reasoned up to the limit
    FILTERED = auto()
    REJECTED = auto()  # the server does not accept something in the request
    MALFORMED = auto()


TRANSIENT = (Kind.CONNECTION, Kind.SERVER, Kind.MALFORMED, Kind.LOADING, Kind.RATE_LIMIT)  # these are retried

_REMEDIES = {
    Kind.CONNECTION: "check that it is running",
    Kind.TIME_OUT: "raise --timeout, or lower --concurrency",
    Kind.LOADING: "wait for it, or raise --timeout",
    Kind.RATE_LIMIT: "try later, or lower --concurrency",
    Kind.QUOTA: "the account's quota is spent",
    Kind.KEY: f"check {KEY_VARIABLE}",
    Kind.MODEL: "check --generator",
    Kind.ADDRESS: "check that --server is the base URL of an OpenAI-compatible API",
    Kind.REDIRECT: "no redirect is followed, so give --server the final address",
    Kind.CONTEXT: "give the model a longer context",
}


class Fault(Exception):
    """A failed call. Its message continues "the server at URL", and holds no secret.

    `complaint` is all that the server said, in lower case, for telling which parameter it rejects.
    """

    def __init__(self, kind: Kind, what_happened: str, complaint: str = "") -> None:
        remedy = _REMEDIES.get(kind)
        super().__init__(f"{what_happened}; {remedy}" if remedy else what_happened)
        self.kind = kind
        self.complaint = complaint


def fault_of_response(status: int, body: str, endpoint: Endpoint) -> Fault:
    """Return the fault that an error's status and body stand for."""
    if status == 401:  # the body often quotes a part of the key
        problem = "refused the key" if endpoint.authorization else "wants a key"
        return Fault(Kind.KEY, f"{problem} (401)")
    message = shortened(endpoint.redact(_message_in(body)))
    complaint = endpoint.redact(body)[:_READ_CHARACTERS].lower()
    what_happened = f"answered {status}: {message}" if message else f"answered {status}"
    return Fault(_kind_of(status, complaint, message.lower()), what_happened, complaint)


def shortened(message: str) -> str:
    """Return a message as a part of one line, without control characters."""
    printable = "".join(character if character.isprintable() else " " for character in message)
    return " ".join(printable.split())[:_SHOWN_CHARACTERS].rstrip(".")


def _kind_of(status: int, complaint: str, message: str) -> Kind:
    if status == 402 or _QUOTA.search(complaint):
        return Kind.QUOTA
    if status == 413 or _CONTEXT.search(complaint):
        return Kind.CONTEXT
    if status == 429:
        return Kind.RATE_LIMIT
    if status == 503 and "loading" in message:
        return Kind.LOADING
    if status >= 500 or status in (408, 409):
        return Kind.REJECTED if _TEMPLATE.search(complaint) else Kind.SERVER  # a chat template's refusal can be a 500
    return _kind_of_client_error(status, complaint, message)


def _kind_of_client_error(status: int, complaint: str, message: str) -> Kind:
    if "model output limit was reached" in message:
        return Kind.OUT_OF_TOKENS
    if _FILTERED.search(complaint):
        return Kind.FILTERED
    if status == 403:
        return Kind.KEY
    if status in (404, 405):
        return Kind.MODEL if "model" in message else Kind.ADDRESS
    return Kind.REJECTED


def _message_in(body: str) -> str:
    """Return the message in an error's body, whichever server's JSON it is. A web page has none."""
    try:
        found: Any = json.loads(body)
    except (ValueError, RecursionError):
        return "" if body.lstrip().startswith("<") else body
    if isinstance(found, list) and found:
        found = found[0]
    for key in ("error", "message", "detail"):
        if isinstance(found, dict) and found.get(key):
            found = found[key]
    return found if isinstance(found, str) else json.dumps(found)
