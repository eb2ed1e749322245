"""From the options of a call or a command to the writer that they name."""

from collections.abc import Callable
from typing import Any

from g2lc.errors import ConfigError
from g2lc.models.chat.function import FunctionWriter
from g2lc.models.chat.server import ServerWriter
from g2lc.models.chat.writer import ChatWriter


def chosen_writer(
    server: str | None, generator: str | Callable[..., Any] | None, concurrency: int | None, timeout: float | None
) -> ChatWriter | None:
    """Return the server's model or the function that is to write, or None if a local model is.

    Raises:
        ConfigError: The options do not go together.
    """
    if server is not None:
        if not isinstance(generator, str) or not generator:
            raise ConfigError("a server needs the name of one of its models as the generator")
        return ServerWriter(server, generator, concurrency, timeout)
    if timeout is not None:
        raise ConfigError("timeout is for a server, and none is named")
    if callable(generator):
        return FunctionWriter(generator, concurrency)
    if concurrency is not None:
        raise ConfigError("concurrency is for a server or a function as the generator, and neither is named")
    return None
