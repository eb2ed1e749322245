"""Input and output rows as releases 1 and 2 had them. Those read fewer of a row's columns as request fields."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import takewhile
from typing import Any

from g2lc.constraints.columns import Columns
from g2lc.data.io.requests import ARGUMENTS, RowFile
from g2lc.data.io.row import Row, as_row
from g2lc.result import passed_through

# A column of one of these kept its own spelling, such as "Max chars". As flags, they were no part of a row.
_ADDED_IN_2 = ("instruction", "min_chars", "max_chars", "max_sentences", "glossary", "toward", "allow_fewer")


def as_then_read(file: RowFile) -> Iterator[Row]:
    """The file's rows with the fields that went into a stored digest of them."""
    for row in file:
        if file.name == ARGUMENTS:
            fields = {name: value for name, value in row.fields.items() if name == file.main or name not in _ADDED_IN_2}
            yield replace(row, fields=fields)
        else:
            spellings = {field: name for field, name in row.spellings.items() if field in _ADDED_IN_2}
            yield replace(row, fields=replace(row, spellings=spellings).as_written())


def input_of(row: Mapping[str, Any]) -> dict[str, Any]:
    """The input's fields in an output row of any release: those that stand before `output`."""
    return dict(takewhile(lambda item: item[0] != "output", row.items()))


def upgraded(row: Mapping[str, Any]) -> dict[str, Any]:
    """A finished row of any release, with its input's columns named as today, so that a resumed run has one of each."""
    given = input_of(row)
    results = {name: value for name, value in row.items() if name not in given}
    if not results:
        return given
    return passed_through(as_row(given, "", Columns()).fields) | results
