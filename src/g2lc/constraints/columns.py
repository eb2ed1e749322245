"""Which request field a row's column holds, and the reading of those fields."""

import math
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

from g2lc.constraints.misspelt_fields import intended_field
from g2lc.data.io.field_types import Kind
from g2lc.errors import RequestError
from g2lc.request import FIELDS, validate_fields
from g2lc.text.cells import NO_VALUE


def field_named(name: object) -> str | None:
    """Return the field that a column holds, or None. "Max words" holds `max_words`."""
    words = re.sub("[-\u200b\ufeff]", " ", str(name).lower()).split()
    plain = "_".join(words)
    return plain if plain in FIELDS else None


@dataclass(frozen=True)
class Columns:
    """What the columns of a run's rows mean."""

    fields: Collection[str] = tuple(FIELDS)  # the request fields that are read
    own: Collection[str] = ()  # columns that the user refers to, as `{name}` or in a rule, and so are not misspelt
    long_source: bool = False  # whether a source may be a whole document
    task: str | None = None  # the task that refuses any other field. With none, other fields are ignored

    def field_named(self, name: object) -> str | None:
        """Return the field that a column holds, or None."""
        return field_named(name)

    def misspelt(self, name: object) -> str | None:
        """Return the field that a column was meant to be, such as `max_words` for "maxwords", or None."""
        if field_named(name) or name in self.own:
            return None
        return intended_field(str(name), self.fields)


def read_fields(row: Mapping[Any, Any], columns: Columns | None = None) -> dict[str, Any]:
    """Return the request fields that a row states, checked and normalised. Other columns are ignored.

    Raises:
        RequestError: A field is wrong, misspelt, given twice, or not one that the task takes.
    """
    columns = columns or Columns()
    present = {field_named(name) for name in row}
    stated: dict[str, Any] = {}
    for name, value in row.items():
        field = field_named(name)
        if field is None:
            meant = _meant_field(name, value, columns)
            if meant and meant not in present:
                raise RequestError(f"unknown field {name!r}; did you mean {meant!r}?", name)
        elif is_blank(field, value):
            continue
        elif field in stated:
            raise RequestError(f"the field {field!r} is given twice", field)
        elif field in columns.fields:
            stated[field] = value
        elif columns.task and field not in map(field_named, columns.own):
            raise RequestError(f"the task {columns.task} takes no {field}", field)
    return validate_fields(stated, columns.long_source)


def _meant_field(name: object, value: object, columns: Columns) -> str | None:
    """Return the field that a cell was meant for. `order` is a common column, and a slip only where it is true."""
    if name == "order" and name not in columns.own and str(value).lower() == "true":
        return "ordered"
    return columns.misspelt(name)


def is_blank(field: str, value: object) -> bool:
    """Return whether a field's cell is empty. For a number or a switch, `NA` and the like count as empty."""
    if not isinstance(value, str):
        return value is None or (isinstance(value, float) and math.isnan(value))
    if FIELDS[field].kind in (Kind.SWITCH, Kind.WHOLE_NUMBER, Kind.SHARE):
        return value.strip().lower() in NO_VALUE
    return not value.strip()
