"""Which line of a table of requests is its header, and which field each column holds."""

from collections.abc import Sequence

from g2lc.constraints.fields import field_misspelt, field_named
from g2lc.data.io.tables import DELIMITERS, Header, find_header
from g2lc.errors import DataError


def request_header(head: Sequence[str], main: str, place: str | None, delimiters: str = DELIMITERS) -> Header | None:
    """The first line that names the `main` column, unless that is a title right above a fuller header.

    With a `place` for messages, the lines are known to be a table: then any field makes a header, and doubt is an
    error.
    """

    def is_main(name: str) -> bool:
        return field_named(name, [main]) in (main, "source" if main == "instruction" else main)

    def is_known(name: str) -> bool:
        return bool(field_named(name, [main]) or field_misspelt(name))

    def fullness(header: Header) -> tuple[int, bool]:
        """Where cells are certain, a lone one is more likely a title."""
        return sum(map(is_known, header.names)), len(delimiters) == 1 and sum(map(bool, header.names)) > 1

    lines = [find_header([""] * at + [line], is_known, delimiters) for at, line in enumerate(head)]
    if not (naming := [header for header in lines if header and any(map(is_main, header.names))]):
        return find_header(head, is_known, delimiters) if place else None
    first = naming[0]
    fuller = next((header for header in naming if fullness(header) > fullness(first)), first)
    if place and sum(bool(line.strip(" \t\n,;")) for line in head[first.line : fuller.line - 1]) > 1:
        raise DataError(
            f"{place}: line {first.line} and line {fuller.line} could each be the header; delete what is "
            "above the right one, or pass --input-format text"
        )
    return fuller


def column_names(written: Sequence[str], place: str) -> list[str]:
    """The name under which each column stands in a row: its field's, or else its own, made unique."""
    names, fields = dict[str, None](), list(map(field_named, written))
    for number, (name, known) in enumerate(zip(written, fields, strict=True), 1):
        if name and (meant := field_misspelt(name)) and meant not in fields:
            raise DataError(f"{place}: unknown column {name!r}; did you mean {meant!r}?")
        if known in names:
            raise DataError(f"{place}: the column {known!r} is given twice")
        own = known or name
        while not own or own in names:
            own = f"{own or 'column'}_{number}"
        names[own] = None
    return list(names)
