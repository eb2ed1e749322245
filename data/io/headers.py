"""Which line of a table of requests is its header, and which field each column holds."""

from collections.abc import Collection, Sequence

from g2lc.constraints.columns import Columns, field_named
from g2lc.data.io.tables import DELIMITERS, Header, find_header
from g2lc.errors import DataError


def request_header(
    head: Sequence[str], main: str, columns: Columns, place: str | None, delimiters: str = DELIMITERS
) -> Header | None:
    """The first line that names the `main` column, unless that is a title right above a fuller header.

    With a `place` for messages, the lines are known to be a table: then any field makes a header, and doubt is an
    error.
    """

    def is_main(name: str) -> bool:
        if main == "instruction":  # it may come from a flag, and the table hold only what it works on
            return field_named(name) in (main, "source") or name in columns.own
        return field_named(name) == main

    def is_known(name: str) -> bool:
        return field_named(name) in columns.fields or name in columns.own or bool(columns.misspelt(name))

    def fullness(header: Header) -> tuple[int, bool]:
        """Where cells are certain, a lone one is more likely a title."""
        return sum(map(is_known, header.names)), len(delimiters) == 1 and sum(map(bool, header.names)) > 1

    lines = [find_header([""] * at + [line], is_known, delimiters) for at, line in enumerate(head)]
    naming = [header for header in lines if header and any(map(is_main, header.names))]
    if not naming:
        return find_header(head, is_known, delimiters) if place else None
    first = naming[0]
    fuller = next((header for header in naming if fullness(header) > fullness(first)), first)
    if place and sum(bool(line.strip(" \t\n,;")) for line in head[first.line : fuller.line - 1]) > 1:
        raise DataError(
            f"{place}: line {first.line} and line {fuller.line} could each be the header; delete what is "
            "above the right one, or pass --input-format text"
        )
    return fuller


def holds_results(names: Collection[object]) -> bool:
    """Whether these are the columns of a file that g2lc wrote."""
    has_verdicts = "faithful" in names and "meaning_changes" in names
    return has_verdicts or ("output" in names and not {"method", "error"}.isdisjoint(names))


def no_header(name: str, main: str, columns: Columns) -> DataError:
    """The error for a table in which no line names a column that is needed."""
    wanted = " or ".join(map(repr, [main, *columns.own] if main == "instruction" else [main]))
    return DataError(f"{name} has no header with a {wanted} column; add one, or pass --input-format text")


def column_names(written: Sequence[str], columns: Columns, place: str) -> list[str]:
    """The name under which each column stands in a row: its field's, or else its own, made unique."""
    names, fields = dict[str, None](), list(map(field_named, written))
    # A row's own instruction may name any column, and a table of results has been read once already.
    finds_slips = "instruction" not in fields and not holds_results(written)
    for number, (name, known) in enumerate(zip(written, fields, strict=True), 1):
        meant = columns.misspelt(name) if finds_slips else None
        if meant and meant not in fields:
            raise DataError(f"{place}: unknown column {name!r}; did you mean {meant!r}?")
        if known in names:
            raise DataError(f"{place}: the column {known!r} is given twice")
        own = known or name
        while not own or own in names:
            own = f"{own or 'column'}_{number}"
        names[own] = None
    return list(names)
