"""A cell of a table, whatever its format."""

from typing import Any, NamedTuple


class Cell(NamedTuple):
    """A cell of a table as the user has it: a text, a number, a truth or a date, with a workbook's number format."""

    value: Any = None
    format: str = "General"
    fault: str = ""  # why it has no value to go by
