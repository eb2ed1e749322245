"""Removes a reasoning model's thoughts from its reply."""

import re
from collections.abc import Sequence

from g2lc.models.chat.writer import Message

_TAGS = (
    ("<think>", "</think>"),
    ("<thinking>", "</thinking>"),
    ("<thought>", "</thought>"),
    ("<seed:think>", "</seed:think>"),
    ("[THINK]", "[/THINK]"),
    ("<|channel|>analysis<|message|>", "<|channel|>final<|message|>"),
)


def without_reasoning(text: str, messages: Sequence[Message]) -> str:
    """Return the text without its blocks of reasoning, and without spaces at its ends.

    A block may lack its opening tag, which some chat templates write themselves. If it never closes, there is no
    answer. Where the `messages` hold a tag, it may be content, so only a block that opens the reply is removed.
    """
    prompt = "\n".join(message["content"] for message in messages)
    text = text.strip()
    for opening, closing in _TAGS:
        if opening not in prompt and closing not in prompt:
            text = re.sub(f"{re.escape(opening)}.*?(?:{re.escape(closing)}|$)", "", text, flags=re.DOTALL)
            text = text.rpartition(closing)[2]
        elif text.startswith(f"{opening}\n"):
            text = text.partition(closing)[2]
    return text.strip()
