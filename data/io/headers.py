"""Which row of a table of requests is its header, and which field each column holds."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from g2lc.data.io.columns import KnownColumns
from g2lc.data.io.tables import Header, possible_headers
from g2lc.errors import DataError


@dataclass(frozen=True)
class HeaderFinder:
    """Finds a header by the names of the columns that a run reads. `main` is the field that every row needs."""

    main: str
    columns: KnownColumns

    def in_table(self, lines: Sequence[str], place: str) -> Header | None:
        """Return the header among the first lines of a CSV or TSV file. Raises `DataError` if two could be it."""
        candidates = list(possible_headers(lines, self._count_known))
        is_filled = [bool(line.strip(" \t\n,;")) for line in lines]
        return self._choose(candidates, is_filled, place, prefers_columns=False)

    def in_sheet(self, rows: Sequence[Sequence[str]], place: str) -> Header | None:
        """Return the header among the first rows of a sheet. Raises `DataError` if two could be it."""
        candidates = [Header(number, "", cells) for number, cells in enumerate(rows, 1) if self._count_known(cells)]
        return self._choose(candidates, list(map(any, rows)), place, prefers_columns=True)

    def in_text(self, lines: Sequence[str]) -> Header | None:
        """Return the fullest line that names the main column, in a file that may be no table at all."""
        candidates = filter(self._names_main, possible_headers(lines, self._count_known))
        return max(candidates, key=lambda header: self._count_known(header.names), default=None)

    def missing(self, name: str) -> DataError:
        """Return the error for a table in which no row names a column that is needed."""
        wanted = [self.main, *self._stand_ins]
        names = " or ".join(map(repr, wanted))
        return DataError(f"{name} has no header with a {names} column; add one, or pass --input-format text")

    def _choose(
        self, candidates: Sequence[Header], is_filled: Sequence[bool], place: str, prefers_columns: bool
    ) -> Header | None:
        """Return the first candidate that names the main column, unless that is a title right above a fuller one.

        `prefers_columns` is for a sheet: its cells are certain, so a lone one above several is a title.
        """

        def fullness(header: Header) -> tuple[int, bool]:
            has_columns = sum(map(bool, header.names)) > 1
            return self._count_known(header.names), prefers_columns and has_columns

        naming_main = list(filter(self._names_main, candidates))
        if not naming_main:
            return max(candidates, key=lambda header: self._count_known(header.names), default=None)
        first = naming_main[0]
        fuller = next((header for header in naming_main if fullness(header) > fullness(first)), first)
        rows_between = sum(is_filled[first.line : fuller.line - 1])
        if rows_between > 1:
            raise DataError(
                f"{place}: line {first.line} and line {fuller.line} could each be the header; delete what is "
                "above the right one, or pass --input-format text"
            )
        return fuller

    def _count_known(self, names: Sequence[str]) -> int:
        """Return how many different names are those of columns that the run reads, or slips for them."""
        count = 0
        for name in set(names):
            is_field = self.columns.field_named(name) in self.columns.fields
            if is_field or name in self.columns.own or self.columns.misspelt(name):
                count += 1
        return count

    @property
    def _stand_ins(self) -> Collection[str]:
        """The user's own columns that make the main one needless, since a flag gives that field and names them."""
        return self.columns.own if self.main in ("instruction", "keywords") else ()

    def _names_main(self, header: Header) -> bool:
        fields = set(map(self.columns.field_named, header.names))
        if self.main in fields or any(name in self._stand_ins for name in header.names):
            return True
        return self.main == "instruction" and "source" in fields  # what an instruction from a flag works on


def holds_results(names: Collection[object]) -> bool:
    """Return True if these are the columns of a file that g2lc wrote."""
    has_verdicts = "faithful" in names and "meaning_changes" in names
    has_outputs = "output" in names and ("method" in names or "error" in names)
    return has_verdicts or has_outputs


def column_names(headings: Sequence[str], columns: KnownColumns, place: str) -> list[str]:
    """Return the name of each column in a row: that of its field, or else its heading, made unique."""
    fields = list(map(columns.field_named, headings))
    # A row's own instruction may name any column, and a table of results has been read once already.
    refuses_slips = "instruction" not in fields and not holds_results(headings)
    names: dict[str, None] = {}  # an ordered set
    for number, (heading, field) in enumerate(zip(headings, fields, strict=True), 1):
        meant = columns.misspelt(heading) if refuses_slips else None
        if meant and meant not in fields:
            raise DataError(f"{place}: unknown column {heading!r}; did you mean {meant!r}?")
        if field in names:
            raise DataError(f"{place}: the column {field!r} is given twice")
        name = field or heading
        while not name or name in names:
            name = f"{name or 'column'}_{number}"
        names[name] = None
    return list(names)
