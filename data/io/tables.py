"""Delimited text (CSV and TSV): its separator, its header and its records.

Requests, glossaries and training data are all read through this module. Each caller says which names it knows.
"""

import csv
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from g2lc.data.io.lines import Overlong
from g2lc.support.limits import LONG_LINE_CHARACTERS

DELIMITERS = "\t,;|"
HEADER_WITHIN = 30  # lines: a title and notes may stand above the header
_CELL_LINES = 5000  # the most that one quoted cell may span
_STRAIGHT_QUOTES = str.maketrans("“”", '""')

csv.field_size_limit(max(csv.field_size_limit(), LONG_LINE_CHARACTERS))


@dataclass(frozen=True)
class Header:
    """A table's column names, where they stand, and what separates them."""

    line: int  # counted from 1
    delimiter: str
    names: Sequence[str]


@dataclass(frozen=True)
class Record:
    """One row of a table, or why it could not be read."""

    line: int  # where it starts, counted from 1
    cells: Sequence[str]
    error: str | None = None
    length: int = 1  # how many lines it spans


def possible_headers(lines: Iterable[str], score: Callable[[Sequence[str]], int]) -> Iterator[Header]:
    """Yield each line whose cells score above 0 as a header, split at the delimiter that scores best."""
    for number, line in enumerate(lines, 1):
        splits = [Header(number, delimiter, split_line(line, delimiter)) for delimiter in DELIMITERS]
        best = max(splits, key=lambda header: (score(header.names), len(header.names)))
        if score(best.names) > 0:
            yield best


def find_header(lines: Iterable[str], is_known: Callable[[str], bool]) -> Header | None:
    """Return the first of the lines that have the most known column names, or None if no line has one."""

    def count_known(names: Sequence[str]) -> int:
        return len(set(filter(is_known, names)))

    return max(possible_headers(lines, count_known), key=lambda header: count_known(header.names), default=None)


def split_line(line: str, delimiter: str) -> list[str]:
    """Return the cells of one line without their quotes, or no cells if its quoting is broken."""
    record = _parse_quoted([line], delimiter, 1)
    if record is None:
        return []
    return [cell.strip().strip("“”'") for cell in record.cells]


def read_records(lines: Iterator[str], header: Header) -> Iterator[Record]:
    """Yield the records below the header, with one cell for each name. Blank rows and repeats of it are skipped."""
    width = len(header.names)
    for record in split_records(lines, header):
        stripped = [cell.strip() for cell in record.cells]
        if record.error:
            yield record
        elif any(stripped[width:]):
            advice = f"put quotes round a cell that holds {header.delimiter!r}"
            yield Record(record.line, (), f"{len(stripped)} cells, but the header has {width}; {advice}")
        elif any(stripped) and stripped != list(header.names):
            padding = [""] * (width - len(record.cells))
            yield replace(record, cells=[*record.cells[:width], *padding])


def split_records(lines: Iterator[str], header: Header) -> Iterator[Record]:
    """Yield every record below the header, with as many cells as it has. No line is read before it is needed."""
    top = list(islice(lines, header.line))
    is_spaced = bool(top) and f"{header.delimiter} " in top[-1]
    ahead = _Lookahead(lines)
    number = header.line + 1
    while ahead.has_line(0):
        record = _next_record(ahead, header, number, is_spaced)
        yield record
        del ahead.lines[: record.length]
        number += record.length


class _Lookahead:
    """The next lines of a file, which can be iterated more than once."""

    def __init__(self, source: Iterator[str]) -> None:
        self._source = source
        self.lines: list[str] = []

    def has_line(self, index: int) -> bool:
        """Return True if the file has this line. It is read if need be."""
        if index == len(self.lines):
            self.lines.extend(islice(self._source, 1))
        return index < len(self.lines)

    def __iter__(self) -> Iterator[str]:
        for index in range(_CELL_LINES):
            if not self.has_line(index):
                return
            yield self.lines[index]


def _parse_quoted(lines: Iterable[str], delimiter: str, number: int) -> Record | None:
    """Return the first record under CSV's quoting, or None if the quoting is broken."""
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        cells = next(reader, [])
    except csv.Error:
        return None
    return Record(number, cells, length=reader.line_num)


def _next_record(ahead: _Lookahead, header: Header, number: int, is_spaced: bool) -> Record:
    """Return the record that starts at line `number`.

    CSV's quoting is tried first. If that is broken or does not fit the header, the quotes are taken as text.
    """
    if isinstance(ahead.lines[0], Overlong):
        return Record(number, (), Overlong.MESSAGE)
    width = len(header.names)
    delimiter = header.delimiter
    line = ahead.lines[0].removesuffix("\n")

    quoted = _parse_quoted(ahead, delimiter, number)
    if quoted and quoted.length > 1 and _may_be_separate_rows(ahead.lines[: quoted.length], header, is_spaced):
        if delimiter != "\t" or width == 1:
            return Record(number, (), _merged_rows_message(number + quoted.length - 1))
        quoted = None  # many TSV files have no quoting at all
    if quoted and len(quoted.cells) == width:
        return quoted
    if width == 1:  # with one column, nothing needs to separate cells
        return Record(number, [line])
    if quoted and quoted.length == 1 and len(quoted.cells) < width and delimiter != "\t":
        return quoted  # a short row, even if the commas in its quotes would make up the number

    plain = Record(number, line.split(delimiter))
    has_open_quote = quoted is None and delimiter != "\t" and any(map(_opens_a_quote, plain.cells))
    if len(plain.cells) == width and not has_open_quote:
        return plain
    straightened = _parse_quoted([line.translate(_STRAIGHT_QUOTES)], delimiter, number)
    if straightened and len(straightened.cells) == width:
        return straightened
    if has_open_quote:
        return Record(number, (), "a quote opens a cell and is not closed where the cell ends")
    return quoted or plain


def _opens_a_quote(cell: str) -> bool:
    return cell.lstrip().startswith('"') and cell.count('"') == 1


def _may_be_separate_rows(lines: Sequence[str], header: Header, is_spaced: bool) -> bool:
    """Return True if lines that two quotes join into one record could as well be rows, each with a stray quote."""
    if len(header.names) == 1:  # no shape tells, so only an inch mark is suspect
        return re.search(r'\d"\s*$', lines[-1]) is not None
    first, *later = (_count_cells(line, header.delimiter, is_spaced) for line in lines)
    return first == len(header.names) and first in later


def _count_cells(line: str, delimiter: str, is_spaced: bool) -> int:
    """Return how many cells a line has if quotes mean nothing. The commas and semicolons of prose are not counted.

    Those have a space after them, or end a line as in "Dear Ann,". If the header `is_spaced`, a space tells nothing.
    """
    cells = line.removesuffix("\n").split(delimiter)
    if delimiter not in ",;":
        return len(cells)
    if cells[1:] == [""]:
        return 1
    if is_spaced:
        return len(cells)
    return len(cells) - line.count(f"{delimiter} ")


def _merged_rows_message(last_line: int) -> str:
    return (
        f"a quote opens a cell and is closed only on line {last_line}, which looks like another row; close or delete "
        "the quote, or save the table as .xlsx if the cell does span these lines"
    )
