"""Words a request as one server accepts it. What it does not accept is learnt from its errors."""

import re
from collections.abc import Sequence
from enum import Enum, auto
from typing import Any

from g2lc.models.chat.faults import Fault, Kind
from g2lc.models.chat.writer import ChatRequest, Message

_SEEDS = 2**31  # some APIs take only a signed 32-bit seed


class Quirk(Enum):
    """A way in which a server needs a request to differ from our first choice."""

    UNDER_V1 = auto()  # the URL that was given lacks /v1
    NO_TEMPLATE_ARGUMENTS = auto()
    LOW_EFFORT = auto()  # its reasoning can be turned down, but not off
    NO_EFFORT = auto()
    MAX_COMPLETION_TOKENS = auto()
    NO_TEMPERATURE = auto()
    NO_SEED = auto()
    NO_SYSTEM_ROLE = auto()


Dialect = frozenset[Quirk]

_NAMED_BY = {
    Quirk.NO_TEMPLATE_ARGUMENTS: r"chat_template_kwargs|enable_thinking",
    Quirk.LOW_EFFORT: r"(?s)^(?=.*(?:reasoning|think))(?=.*\blow\b)",
    Quirk.NO_EFFORT: r"reasoning[_. ]?effort|\bthink",
    Quirk.MAX_COMPLETION_TOKENS: r"\bmax_tokens\b",
    Quirk.NO_TEMPERATURE: r"\btemperature\b",
    Quirk.NO_SEED: r"\bseed\b",
    Quirk.NO_SYSTEM_ROLE: r"\bsystem\b|developer instruction|roles must alternate",
}
_WITHOUT_EXTRAS = frozenset({Quirk.NO_TEMPLATE_ARGUMENTS, Quirk.NO_EFFORT})


def url_of(base_url: str, dialect: Dialect) -> str:
    """Return the URL of a server's chat completions."""
    version = "/v1" if Quirk.UNDER_V1 in dialect else ""
    return f"{base_url}{version}/chat/completions"


def body_of(request: ChatRequest, model: str, dialect: Dialect) -> dict[str, Any]:
    """Return the JSON body of a request.

    Reasoning costs many times the tokens of the answer, so it is turned off, in both of the ways that servers know.
    """
    messages = _without_system_role(request.messages) if Quirk.NO_SYSTEM_ROLE in dialect else list(request.messages)
    limit = "max_completion_tokens" if Quirk.MAX_COMPLETION_TOKENS in dialect else "max_tokens"
    body: dict[str, Any] = {"model": model, "messages": messages, limit: request.max_tokens}
    if Quirk.NO_TEMPERATURE not in dialect:
        body["temperature"] = request.temperature
    if Quirk.NO_SEED not in dialect:
        body["seed"] = request.seed % _SEEDS
    if Quirk.NO_TEMPLATE_ARGUMENTS not in dialect:
        body["chat_template_kwargs"] = {"enable_thinking": False}  # llama.cpp and vLLM
    if Quirk.NO_EFFORT not in dialect:
        body["reasoning_effort"] = "low" if Quirk.LOW_EFFORT in dialect else "none"  # Ollama and hosted APIs
    return body


def adapted(dialect: Dialect, fault: Fault, base_url: str) -> Dialect:
    """Return the dialect to try after a fault. It is the same one if no change could help."""
    if fault.kind is Kind.ADDRESS and not base_url.endswith("/v1"):
        return dialect | {Quirk.UNDER_V1}
    if fault.kind is not Kind.REJECTED:
        return dialect
    # One change at a time, since an error may quote the whole request.
    for quirk, pattern in _NAMED_BY.items():
        if quirk not in dialect and re.search(pattern, fault.complaint):
            return dialect | {quirk}
    return dialect | _WITHOUT_EXTRAS


def _without_system_role(messages: Sequence[Message]) -> list[Message]:
    """Return the messages with the system's text at the start of the first user message."""
    system = [message["content"] for message in messages if message["role"] == "system"]
    others = [message for message in messages if message["role"] != "system"]
    if not system:
        return others
    if others and others[0]["role"] == "user":
        system.append(others.pop(0)["content"])
    return [{"role": "user", "content": "\n\n".join(system)}, *others]
