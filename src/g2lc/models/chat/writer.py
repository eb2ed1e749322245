"""The interface of a writer that gives only text. This module loads nothing heavy."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Literal

Message = dict[str, str]  # with a `role` and a `content`, as in OpenAI's chat completions


@dataclass(frozen=True)
class ChatRequest:
    """One call of a writer."""

    messages: Sequence[Message]
    temperature: float
    seed: int
    max_tokens: int  # that the answer itself may need


@dataclass(frozen=True)
class Reply:
    """What a writer answered, less any reasoning."""

    text: str
    ending: Literal["whole", "cut off", "refused"] = "whole"


class ChatWriter(ABC):
    """A writer that runs outside the search, and gives no logits or gradients."""

    name: str
    concurrency: int  # the most calls that are under way at once
    is_a_local_server = False  # if True, the writer may compete with the checks for the same cores

    @property
    def identity(self) -> str:
        """What must be the same for a stored run to resume. It holds no secret."""
        return self.name

    @abstractmethod
    def submit(self, request: ChatRequest) -> Future[Reply]:
        """Start a call, and return at once. If the writer fails, the future raises a `G2LCError`."""
