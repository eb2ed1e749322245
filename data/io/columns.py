"""What the readers of rows must know of a table's columns. The caller knows the fields, and passes this in."""

from collections.abc import Collection
from typing import Protocol


class KnownColumns(Protocol):
    """The columns that a run reads."""

    @property
    def fields(self) -> Collection[str]:
        """The request fields that the run reads."""

    @property
    def own(self) -> Collection[str]:
        """The user's own columns that the run reads, such as those that an instruction names."""

    def field_named(self, name: object) -> str | None:
        """Return the request field that a column holds, or None. "Max words" holds `max_words`."""

    def misspelt(self, name: object) -> str | None:
        """Return the field that a column was meant to hold, if its name is a slip for one."""


class NoFields:
    """The columns of a file that holds no requests, such as training data. Each keeps its name."""

    fields: Collection[str] = ()
    own: Collection[str] = ()

    def field_named(self, name: object) -> None:
        return None

    def misspelt(self, name: object) -> None:
        return None
