"""Gives a model that cannot be kept from reasoning the tokens to do so, on top of those for its answer."""

from collections.abc import Callable
from dataclasses import replace

from g2lc.models.chat.completion import Completion
from g2lc.models.chat.faults import Fault, Kind
from g2lc.models.chat.writer import ChatRequest, Reply

FIRST_TOKENS = 1_024
MOST_TOKENS = 16_384
_GROWTH = 4
_FEWEST_TOKENS = 256  # that are worth a call
_TOKEN_CHARACTERS = 6  # more than a token of English has on average


class ReasoningAllowance:
    """The tokens that are added to each request's `max_tokens`. It grows when reasoning cuts an answer off."""

    def __init__(self) -> None:
        self._tokens = 0
        self._reasons: bool | None = None  # whether the model does, once that is known

    def complete(self, request: ChatRequest, post: Callable[[ChatRequest], Completion]) -> Reply:
        """Post a request until its answer is whole, or more tokens would not help or not fit."""
        tokens = self._tokens
        may_grow = True
        while True:
            try:
                completion = post(replace(request, max_tokens=request.max_tokens + tokens))
            except Fault as fault:
                is_too_many = fault.kind is Kind.CONTEXT or (fault.kind is Kind.REJECTED and "tokens" in str(fault))
                if tokens == 0 or not is_too_many:
                    raise
                tokens = tokens // 2 if tokens > _FEWEST_TOKENS else 0
                may_grow = False
                continue
            self._learn_from(completion, tokens)
            if not may_grow or tokens >= MOST_TOKENS or not self._needs_more(completion, request, tokens):
                return completion.reply
            tokens = min(max(FIRST_TOKENS, tokens * _GROWTH), MOST_TOKENS)

    def _learn_from(self, completion: Completion, tokens: int) -> None:
        is_whole = completion.reply.ending == "whole"
        if completion.has_reasoned:
            self._reasons = True
            if is_whole:
                self._tokens = max(self._tokens, tokens)
        elif is_whole and self._reasons is None:
            self._reasons = False

    def _needs_more(self, completion: Completion, request: ChatRequest, tokens: int) -> bool:
        """Return whether an answer may have been cut off by its reasoning, and not by its own length."""
        if completion.reply.ending != "cut off":
            return False
        if completion.has_reasoned:
            return len(completion.reply.text) < _TOKEN_CHARACTERS * request.max_tokens
        # Reasoning whose opening tag was in the template, and that was cut off, looks like any other text.
        if self._reasons is None:
            return tokens == 0
        return self._reasons
