"""References to a row's columns, written `{name}`, in an instruction, a keyword or a ban."""

import difflib
import math
import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from g2lc.constraints.columns import field_named, read_fields
from g2lc.errors import RequestError
from g2lc.request import validate_fields
from g2lc.support import limits
from g2lc.text.cells import tidied
from g2lc.text.phrases import check_count, read_phrase

FILLED_FIELDS = ("instruction", "keywords", "avoid")
_BRACES = re.compile(r"\{\{[^{}]*\}\}|\{([^{}]+)\}")  # `{{name}}` is another program's placeholder
_LEAST_SIMILARITY = 0.8  # of a misspelt name to its column

RowFields = Mapping[Any, Any]


def referenced_names(value: object) -> list[str]:
    """Return each name that stands in braces in a text, or in a list of items and their alternatives."""
    names: list[str] = []
    for text in _texts(value):
        names.extend(name for name in _BRACES.findall(text) if name)
    return names


def _texts(value: object, depth: int = 2) -> Iterator[str]:
    """Yield the texts in a value, down to `depth` levels of lists."""
    if isinstance(value, str):
        yield value
    elif depth and isinstance(value, list | tuple | set | frozenset):
        for item in value:
            yield from _texts(item, depth - 1)


def fill_references(fields: Mapping[str, Any], row: RowFields) -> dict[str, Any]:
    """Return checked request fields with the row's cell in place of each `{column}`.

    Braces that name no column stay as they are, and so do braces in a cell.

    Raises:
        RequestError: A cell cannot stand where it is named, or takes its field past a limit.
    """
    filled = dict(fields)
    fillers: dict[str, Callable[[Any, RowFields], object]] = {
        "instruction": _fill_instruction,
        "keywords": _fill_keywords,
        "avoid": _fill_bans,
    }
    for name, fill in fillers.items():
        if not referenced_names(fields.get(name)):
            continue
        try:
            filled[name] = fill(fields[name], row)
        except RequestError as error:
            error.field = name
            raise
    return filled


def _fill_instruction(instruction: str, row: RowFields) -> str:
    filled = _fill_text(instruction, "instruction", row)
    return read_fields({"instruction": filled}).get("instruction", "")


def _fill_keywords(keywords: tuple[tuple[str, ...], ...], row: RowFields) -> tuple[tuple[str, ...], ...]:
    groups: list[list[str]] = []
    for alternatives in keywords:
        phrases = [phrase for item in alternatives for phrase in _fill_item(item, "keywords", row)]
        if len(alternatives) == 1:
            groups.extend([phrase] for phrase in phrases)
        elif phrases:
            groups.append(phrases)
    return validate_fields({"keywords": groups})["keywords"]


def _fill_bans(bans: tuple[str, ...], row: RowFields) -> tuple[str, ...]:
    # They are not read as `avoid` again, which would split a cell at "|" or refuse it as a pattern.
    phrases = [phrase for ban in bans for phrase in _fill_item(ban, "avoid", row)]
    check_count("items in avoid", len(phrases), limits.AVOID)
    return tuple(dict.fromkeys(phrases))


def _fill_item(item: str, field: str, row: RowFields) -> list[str]:
    """Return the phrases that one keyword or ban stands for in this row.

    That is one phrase, unless the item is nothing but a `{column}` whose cell is empty, or is a list.
    """
    names = referenced_names(item)
    if not names:
        return [item]
    for name in names:
        column = _column_named(name, field, row)
        if column is None:
            _refuse_misspelt(name, field, row)
            continue
        cell = row[column]
        is_list = isinstance(cell, list | tuple)
        if item == f"{{{name}}}":
            values = cell if is_list else [cell]
            return [read_phrase(value, field) for value in values if not _is_empty(value)]
        if _is_empty(cell):
            raise RequestError(f"{field} holds {item!r}, but the row's {name!r} is empty")
        if is_list:
            raise RequestError(f"{field} holds {item!r}, but the row's {name!r} is a list, which must stand alone")
    return [read_phrase(_fill_text(item, field, row), field)]


def _refuse_misspelt(name: str, field: str, row: RowFields) -> None:
    """Refuse `{brand}` or `{Brnad}` beside a column "Brand", since the rule that was meant would be lost in silence.

    A placeholder that the row's source holds is no slip, whatever the columns are called.
    """
    placeholder = f"{{{name}}}"
    if field_named(name) == field or placeholder in str(row.get("source")):
        return
    columns = {str(column).casefold(): column for column in row if not field_named(column)}
    close = difflib.get_close_matches(name.casefold(), columns, n=1, cutoff=_LEAST_SIMILARITY)
    if close:
        raise RequestError(
            f"{field} holds {placeholder}, which is no column; did you mean {{{columns[close[0]]}}}? "
            "If it stands for itself, rename that column"
        )


def _fill_text(text: str, field: str, row: RowFields) -> str:
    """Return a text of `field` with the row's cell in place of each `{column}`."""

    def cell_or_braces(braces: re.Match[str]) -> str:
        column = _column_named(braces[1], field, row) if braces[1] else None
        return braces[0] if column is None else _as_text(row[column])

    return _BRACES.sub(cell_or_braces, text)


def _column_named(name: str, field: str, row: RowFields) -> str | None:
    """Return the row's column for a name in braces, or None. A field cannot refer to itself."""
    named_field = field_named(name)
    if named_field == field:
        return None
    if name in row:
        return name
    return named_field if named_field in row else None


def _is_empty(cell: object) -> bool:
    return not tidied(_as_text(cell))


def _as_text(cell: object) -> str:
    """Return a cell as text. A list is joined by commas."""
    if cell is None or (isinstance(cell, float) and math.isnan(cell)):
        return ""
    if isinstance(cell, list | tuple):
        return ", ".join(map(_as_text, cell))
    return str(cell)
