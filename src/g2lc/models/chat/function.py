"""A writer that is a user's own Python function."""

import inspect
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from pathlib import Path

from g2lc.errors import ConfigError, WriterError, first_line
from g2lc.models.chat.pool import CallPool
from g2lc.models.chat.reasoning import without_reasoning
from g2lc.models.chat.writer import ChatRequest, ChatWriter, Message, Reply
from g2lc.support.files import sha256


class FunctionWriter(ChatWriter):
    """Calls a function that takes a list of chat messages and returns a string.

    The function runs in a background thread. By default there is one call at a time, as it may not be thread-safe.
    """

    def __init__(self, function: Callable[[list[Message]], str], concurrency: int | None = None) -> None:
        if not callable(function):
            raise ConfigError(f"the generator must be a function, not {type(function).__name__}")
        self.function = function
        self.name = getattr(function, "__name__", type(function).__name__)
        if inspect.iscoroutinefunction(function):
            raise ConfigError(f"the generator {self.name} is async; give a plain function, and set its concurrency")
        self.concurrency = 1 if concurrency is None else concurrency
        self._pool = CallPool(self.concurrency)

    @property
    def identity(self) -> str:
        """The function's name, and the digest of the file that defines it."""
        function = inspect.unwrap(self.function)
        while isinstance(function, partial):
            function = function.func
        with suppress(TypeError, OSError):  # it is built in, or was typed at a prompt
            file = inspect.getfile(function if inspect.isroutine(function) else type(function))
            return f"{self.name} {sha256(Path(file))}"
        return self.name

    def submit(self, request: ChatRequest) -> Future[Reply]:
        return self._pool.submit(partial(self._call, request))

    def _call(self, request: ChatRequest) -> Reply:
        try:
            text = self.function([dict(message) for message in request.messages])
        except BaseException as error:  # SystemExit too, which is not to end the run
            detail = f": {first_line(error)}" if str(error).strip() else ""
            raise WriterError(f"the generator {self.name} raised {type(error).__name__}{detail}") from error
        if not isinstance(text, str):
            raise WriterError(f"the generator {self.name} must return a string, not {type(text).__name__}")
        return Reply(without_reasoning(text, request.messages))
