"""The errors that a user can cause. Each message is one line that names the cause and the place."""

from collections.abc import Mapping
from typing import Any


class G2LCError(Exception):
    """Base of every error that g2lc raises on purpose."""

    spent: Mapping[str, Any] = {}  # if it ends a search: the result's fields that tell what that took


class RequestError(G2LCError, ValueError):
    """A request is malformed, past a limit, or asks for things that exclude each other."""

    def __init__(self, message: str, field: str | None = None) -> None:
        super().__init__(message)
        self.field = field  # of the request, that is most to blame


class LimitError(RequestError):
    """A request is past a stated limit."""


class RejectedError(RequestError):
    """A request's rules hold only in texts that fail a check.

    `rejected` is the nearest of them, and `meaning_changes` has a `MeaningChange` for each span that it lost or added.
    """

    def __init__(
        self, message: str, rejected: str, field: str | None = None, meaning_changes: tuple[Any, ...] = ()
    ) -> None:
        super().__init__(message, field)
        self.rejected = rejected
        self.meaning_changes = meaning_changes

    def __reduce__(self) -> tuple[type, tuple[Any, ...]]:  # so that it can cross to another process
        return type(self), (str(self), self.rejected, self.field, self.meaning_changes)


class UnmendedError(RejectedError):
    """A glossary's term cannot be replaced where it stands. `rejected` is the text with all else mended."""


class ParseError(RequestError):
    """A document is not of the format that its name says."""


class StoppedError(G2LCError):
    """A row of the service was given up before it had an answer."""


class TimeLimitError(StoppedError):
    """A row of the service has used up its time."""


class ConfigError(G2LCError, ValueError):
    """A recipe or a run option is wrong."""


class ModelError(G2LCError):
    """A model is missing, damaged, of the wrong kind, or gives no finite loss."""


class WriterError(G2LCError):
    """A server or a user's function gave no answer for a row. The row may succeed if it is tried again."""


class WriterDownError(WriterError, ModelError):
    """A server can answer no row for now: it is unreachable, misconfigured or out of quota. This ends a run."""


class DataError(G2LCError):
    """A file or data set cannot be read or written."""


def first_line(error: BaseException) -> str:
    """Another library's error, cut to fit inside one of our messages."""
    lines = str(error).strip().splitlines()
    return lines[0][:200] if lines else type(error).__name__
