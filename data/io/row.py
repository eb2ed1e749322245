"""A row of an input, whatever its format."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from g2lc.data.io.cell import Cell
from g2lc.data.io.columns import KnownColumns


class Origin(NamedTuple):
    """A table's row as the user has it, so that a workbook can give it back."""

    sheet: str
    headers: Sequence[str]
    cells: Sequence[Cell]


@dataclass(frozen=True)
class Row:
    """One row of the input: its fields by name, or why it could not be read."""

    fields: Mapping[Any, Any] = field(default_factory=dict)
    error: str | None = None  # why it could not be read
    blank: bool = False  # a blank line of a text file, kept so that output lines match input lines
    line: int = field(default=0, compare=False)  # where it starts in its file, if that is known
    origin: Origin | None = field(default=None, compare=False)
    spellings: Mapping[str, str] = field(default_factory=dict, compare=False)  # such as {"max_words": "Max words"}
    own_columns: Collection[str] = field(default=(), compare=False)  # known to be no misspelt fields

    def as_written(self) -> dict[Any, Any]:
        """Return the fields, with each request field under the name that the input has for it."""
        return {self.spellings.get(name, name): value for name, value in self.fields.items()}


def spellings_of(names: Iterable[Any], columns: KnownColumns) -> dict[str, str]:
    """Return how each request field among these column names is written there."""
    spellings = {}
    for name in names:
        field_name = columns.field_named(name)
        if field_name:
            spellings[field_name] = name
    return spellings


def as_row(value: object, main: str, columns: KnownColumns) -> Row:
    """Return a mapping as a row's fields, or a bare text or list as its `main` field."""
    if isinstance(value, Row):
        return value
    if isinstance(value, Mapping):
        fields = {columns.field_named(name) or name: cell for name, cell in value.items()}
        if len(fields) < len(value):  # a field is given twice, which the reader of the request will say
            return Row(dict(value))
        return Row(fields, spellings=spellings_of(value, columns))
    if isinstance(value, str):
        return Row({main: value}, blank=not value.strip())
    if isinstance(value, list | tuple):
        return Row({main: value})
    return Row(error=f"a row must be an object, a list or a text, not {value!r}")
