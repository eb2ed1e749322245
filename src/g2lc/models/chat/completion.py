"""Reads the body of a chat completion."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from g2lc.models.chat.endpoint import Endpoint
from g2lc.models.chat.faults import Fault, Kind, fault_of_response
from g2lc.models.chat.reasoning import without_reasoning
from g2lc.models.chat.writer import Message, Reply

_BROKEN_OFF = ("error", "abort", "insufficient_system_resource")  # values of `finish_reason`


@dataclass(frozen=True)
class Completion:
    """A reply, and whether the model spent tokens on reasoning before it."""

    reply: Reply
    has_reasoned: bool = False


def parse_choice(body: str, endpoint: Endpoint) -> dict[str, Any]:
    """Return the first choice in a response with status 200, with the response's `usage`. Raises `Fault`."""
    try:
        response = json.loads(body)
    except (ValueError, RecursionError):
        if body.lstrip().startswith("{") or not body.strip():
            raise Fault(Kind.MALFORMED, "sent an incomplete answer") from None
        raise Fault(Kind.ADDRESS, "answered with a web page or plain text, not JSON") from None
    match response:
        case {"choices": [{"finish_reason": reason}, *_]} if reason in _BROKEN_OFF:
            raise Fault(Kind.MALFORMED, f"broke its answer off ({reason})")
        case {"choices": [{"message": dict()} as choice, *_]}:
            return choice | {"usage": response.get("usage")}
        case {"choices": [{"finish_reason": "content_filter"}, *_]}:
            raise Fault(Kind.FILTERED, "filtered its answer")
        case {"error": {"code": int(status)}} if status >= 400:  # a gateway had sent its 200 before the model failed
            raise fault_of_response(status, body, endpoint)
        case {"error": error} if error:
            kind = Kind.ADDRESS if "endpoint" in str(error) else Kind.MALFORMED
            raise Fault(kind, str(fault_of_response(200, body, endpoint)))
    raise Fault(Kind.MALFORMED, "answered without a message")


def completion_of(choice: dict[str, Any], messages: Sequence[Message]) -> Completion:
    """Return what a choice says in answer to the messages."""
    message = choice["message"]
    if message.get("refusal") or choice.get("finish_reason") == "content_filter":
        return Completion(Reply("", "refused"))
    content = _text_of(message.get("content"))
    text = without_reasoning(content, messages)
    is_cut_off = choice.get("finish_reason") in ("length", "model_length")
    has_reasoned = (
        len(content.strip()) - len(text) > len("<think>\n\n</think>\n\n")
        or bool(_text_of(message.get("reasoning") or message.get("reasoning_content")).strip())
        or _counts_reasoning(choice["usage"])
        or (is_cut_off and not text)
    )
    return Completion(Reply(text, "cut off" if is_cut_off else "whole"), has_reasoned)


def _text_of(content: Any) -> str:
    """Return the text of a message's content, which may be null or a list of parts. It can be written as UTF-8."""
    if isinstance(content, list):
        parts = [part for part in content if isinstance(part, dict) and part.get("type") == "text"]
        return "".join(_text_of(part.get("text")) for part in parts)
    return content.encode(errors="replace").decode() if isinstance(content, str) else ""


def _counts_reasoning(usage: Any) -> bool:
    match usage:
        case {"completion_tokens_details": {"reasoning_tokens": int(count)}}:
            return count > 0
    return False
