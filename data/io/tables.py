"""CSV and TSV as spreadsheets, scripts and people write them."""

import csv
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from g2lc.data.io.lines import Overlong
from g2lc.support.limits import LONG_LINE_CHARACTERS

DELIMITERS = "\t,;|"
HEADER_WITHIN = 30  # lines: a title and notes may stand above the header
_CELL_LINES = 5000  # the most that one quoted cell may span
_STRAIGHT = str.maketrans("“”", '""')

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

    line: int
    cells: Sequence[str]  # one for each of the header's names
    error: str | None = None


def find_header(lines: Sequence[str], is_known: Callable[[str], bool], delimiters: str = DELIMITERS) -> Header | None:
    """The first of the lines with most known column names, under whichever delimiter gives those."""
    headers = [
        Header(number, delimiter, split_line(line, delimiter))
        for number, line in enumerate(lines, 1)
        for delimiter in delimiters
    ]
    known = [header for header in headers if any(map(is_known, header.names))]
    return max(known, key=lambda h: (len(set(filter(is_known, h.names))), -h.line, len(h.names)), default=None)


def split_line(line: str, delimiter: str) -> list[str]:
    """The cells of one line, without their quotes."""
    return [cell.strip().strip("“”'") for cell in _quoted([line], delimiter)[0] or ()]


def _quoted(lines: Iterable[str], delimiter: str) -> tuple[list[str] | None, int]:
    """The first record under CSV quoting, or None if the quoting is broken, and the lines that it spans."""
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        return next(reader, []), reader.line_num
    except csv.Error:
        return None, 1


class _Lookahead:
    """The next lines of a file, which can be looked at more than once."""

    def __init__(self, lines: Iterator[str]) -> None:
        self._lines, self.read = lines, list[str]()

    def __iter__(self) -> Iterator[str]:
        for at in range(_CELL_LINES):
            self.read += islice(self._lines, at == len(self.read))
            if at == len(self.read):
                return
            yield self.read[at]


def read_records(lines: Iterator[str], header: Header) -> Iterator[Record]:
    """The records below the header, without blank ones and repeats of it. No line is read before it is needed."""
    waiting, number = _Lookahead(islice(lines, header.line, None)), header.line + 1
    while next(iter(waiting), None) is not None:
        record, used = _record(waiting, header, number)
        cells = [cell.strip() for cell in record.cells]
        if record.error or (any(cells) and cells != list(header.names)):
            yield record
        del waiting.read[:used]
        number += used


def _record(lines: _Lookahead, header: Header, number: int) -> tuple[Record, int]:
    """CSV quoting is tried first. Where it gives the wrong shape, the quotes were text: a stray one merges no rows."""
    width, delimiter, line = len(header.names), header.delimiter, lines.read[0].removesuffix("\n")
    if isinstance(lines.read[0], Overlong):
        return Record(number, (), Overlong.MESSAGE), 1
    quoted, used = _quoted(lines, delimiter)
    plain = line.split(delimiter)
    swallows_rows = used > 1 and width > 1 and all(len(row.split(delimiter)) == width for row in islice(lines, used))
    if swallows_rows and delimiter == "\t":
        quoted = None
    if quoted is not None and len(quoted) == width:
        return Record(number, quoted), used
    if width == 1:  # with one column, nothing needs to separate cells
        return Record(number, [line]), 1
    opens_quote = (
        quoted is None and delimiter != "\t" and any(c.count('"') == 1 and c.lstrip()[0] == '"' for c in plain)
    )
    for cells in (None if opens_quote else plain, _quoted([line.translate(_STRAIGHT)], delimiter)[0]):
        if cells is not None and len(cells) == width:
            return Record(number, cells), 1
    if opens_quote:
        return Record(number, (), "a quote opens a cell and is not closed where the cell ends"), 1
    cells, used = (plain, 1) if quoted is None else (quoted, used)
    if any(cell.strip() for cell in cells[width:]):
        error = f"{len(cells)} cells, but the header has {width}; put quotes round a cell that holds {delimiter!r}"
        return Record(number, (), error), used
    return Record(number, [*cells, *[""] * width][:width]), used
