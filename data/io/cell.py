"""A cell of a table, whatever its format, and the text that its user sees."""

from contextlib import suppress
from datetime import datetime, time
from decimal import Decimal
from functools import cache
from typing import Any, NamedTuple

_LONGEST_FORMAT = 255  # as in Excel


class Cell(NamedTuple):
    """A cell of a table as the user has it: a text, a number, a truth or a date, with a workbook's number format."""

    value: Any = None
    format: str = "General"
    fault: str = ""  # why it has no value to go by


def with_all_digits(value: Any) -> Any:
    """A long id that was stored as a float, as an integer. Any other value stays as it is."""
    is_long_id = isinstance(value, float) and value.is_integer() and 1e15 <= abs(value) < 1e30
    return int(Decimal(repr(value))) if is_long_id else value


@cache
def _formatter() -> Any:
    from ssf import SSF

    return SSF(errors="raise", locale_support=False)  # its locales fail with Babel 2.19


def shown(cell: Cell) -> str:
    """A cell's text: a number as its format shows it, and a date as ISO 8601, since its look depends on the reader.

    A number keeps its digits where Excel would show a power of ten, or nothing.
    """
    value, format = cell.value, cell.format
    if isinstance(value, datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    if isinstance(value, time):
        return value.isoformat("auto" if value.second else "minutes")
    if isinstance(value, bool) or not isinstance(value, int | float):
        return "" if value is None else str(value)
    digits = str(value) if isinstance(value, int) else f"{value:.15g}"
    if format not in ("General", "@") and "0E+" not in format and len(format) <= _LONGEST_FORMAT and abs(value) < 1e15:
        with suppress(Exception):  # ssf raises all kinds for a format that is malformed
            return _formatter().format(format, value).strip() or digits
    return digits
