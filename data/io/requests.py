"""Requests from a file: text, JSON Lines, JSON, CSV, TSV, a workbook or Parquet."""

import io
import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from typing import Any

from g2lc.data.io.cell import Cell
from g2lc.data.io.columns import KnownColumns
from g2lc.data.io.headers import HeaderFinder, column_names, holds_results
from g2lc.data.io.json_values import parse_values
from g2lc.data.io.lines import Overlong, kind_of, read_lines
from g2lc.data.io.parquet import is_parquet, read_parquet
from g2lc.data.io.pipe import Pipe
from g2lc.data.io.results import unguarded
from g2lc.data.io.row import Origin, Row, as_row, spellings_of
from g2lc.data.io.sheet_rows import workbook_rows
from g2lc.data.io.tables import HEADER_WITHIN, Header, read_records, split_line
from g2lc.data.io.workbooks import is_workbook
from g2lc.errors import DataError
from g2lc.support.limits import LINE_CHARACTERS, LONG_LINE_CHARACTERS

ARGUMENTS = "the arguments"  # the name of the file that holds the one row of a command line
FORMATS = ("text", "jsonl", "json", "csv")
_BY_EXTENSION = {"jsonl": "jsonl", "ndjson": "jsonl", "json": "json", "csv": "csv", "tsv": "csv", "tab": "csv"}
_JSON_START = re.compile(r'\s*(?:\{\s*["“]|\[\s*(?:\[\s*)?[{"“]|(?:\{|\[\s*\[?)\s*$)')
_WHOLE_JSON_START = re.compile(r"\s*(?:\[\s*\{|[\[{]\s*$)")  # of one value that spans the file, not one on each line


@dataclass(frozen=True)
class RowFile:
    """A file of requests, as an iterable of rows. The file is read anew each time that it is iterated."""

    path: Path
    name: str  # what messages call it
    main: str  # the field that a bare text or list fills
    format: str | None = None  # one of FORMATS. With None, the extension or the first lines tell it
    limit: int = LINE_CHARACTERS
    encoding: str | None = None
    pipe: Pipe | None = None  # that is still being copied to `path`
    columns: KnownColumns = field(kw_only=True)

    def __iter__(self) -> Iterator[Row]:
        if self.pipe is None and self.path.is_file():
            if is_workbook(self.path):
                return workbook_rows(self.path, self.name, self._headers, as_lists=self.format == "text")
            if is_parquet(self.path, self.name):
                return map(self._row, read_parquet(self.path, self.name))

        head = self._head()
        first = next(filter(_is_filled, head))
        kind = self.format or _BY_EXTENSION.get(kind_of(Path(self.name))) or self._format_by_content(head)
        if kind == "csv":
            return self._table(head)
        if kind == "text":
            may_miss_header = self.pipe is not None and self.format is None
            return self._text(len(head) if may_miss_header else HEADER_WITHIN)
        if kind == "json" or _WHOLE_JSON_START.match(first):
            return self._json()
        return self._json_lines()

    @property
    def _headers(self) -> HeaderFinder:
        return HeaderFinder(self.main, self.columns)

    def _row(self, value: object) -> Row:
        return as_row(value, self.main, self.columns)

    def _unreadable(self, line: int, cause: str) -> Row:
        return Row(error=f"{self.name}, line {line}: {cause}", line=line)

    def _lines(self, patient: bool = True, limit: int | None = None) -> Iterator[str]:
        """Return the file's lines. Those of a pipe end at its first pause, unless the caller is `patient`."""
        growing = self.pipe.open(patient) if self.pipe else None
        return read_lines(self.path, self.name, limit or self.limit, self.encoding, growing)

    def _head(self) -> list[str]:
        """Return the first lines, or the first that is not blank if they all are."""
        head = list(islice(self._lines(patient=False), HEADER_WITHIN))
        if not any(map(_is_filled, head)):
            head = list(islice(filter(str.strip, self._lines()), 1))
        if not head:
            raise DataError(f"{self.name} is empty")
        return head

    def _format_by_content(self, head: Sequence[str]) -> str:
        """Return the format of a file whose name does not tell it. It is text unless it is plainly something else."""
        first = next((line for line in head if line.strip()), "")
        if _JSON_START.match(first):
            return "jsonl"
        header = self._headers.in_text(head)
        if header is None or (len(header.names) == 1 and head[header.line - 1] != first):
            return "text"
        if self._is_plainly_a_header(header):
            return "csv"
        is_named_text = kind_of(Path(self.name)) in ("txt", "md")
        return "csv" if _has_shape_of_table(header, head) and not is_named_text else "text"

    def _is_plainly_a_header(self, header: Header) -> bool:
        """Return True if tabs separate the names, or all are fields. "title, source, and date" may be prose."""
        if header.delimiter == "\t":
            return True
        return all(self.columns.field_named(name) or name.lower() == "id" for name in header.names)

    def _text(self, lines_seen: int) -> Iterator[Row]:
        """Yield a row for each line. A slow pipe may bring a header after the `lines_seen` that told the format."""
        for number, line in enumerate(self._lines(), 1):
            if lines_seen < number <= HEADER_WITHIN:
                header = self._headers.in_text([line])
                if header and len(header.names) > 1 and self._is_plainly_a_header(header):
                    raise DataError(f"{self.name}, line {number} looks like a header; pass --input-format csv or text")
            if isinstance(line, Overlong):
                yield self._unreadable(number, Overlong.MESSAGE)
            else:
                yield self._row(line.removesuffix("\n"))

    def _json_lines(self) -> Iterator[Row]:
        for number, line in enumerate(self._lines(), 1):
            if isinstance(line, Overlong):
                yield self._unreadable(number, Overlong.MESSAGE)
                continue
            try:
                values = parse_values(line)
            except json.JSONDecodeError as error:
                yield self._unreadable(number, f"not valid JSON at column {error.colno}: {error.msg}")
            except ValueError as error:
                yield self._unreadable(number, str(error))
            else:
                for value in values:
                    yield replace(self._row(value), line=number)

    def _json(self) -> Iterator[Row]:
        text = io.StringIO()
        for line in self._lines(limit=LONG_LINE_CHARACTERS):
            if isinstance(line, Overlong) or text.tell() + len(line) > LONG_LINE_CHARACTERS:
                raise DataError(
                    f"{self.name}: larger than the limit of {LONG_LINE_CHARACTERS:,} characters; use JSON Lines"
                )
            text.write(line)
        try:
            values = parse_values(text.getvalue())
        except json.JSONDecodeError as error:
            place = f"{self.name}, line {error.lineno}, column {error.colno}"
            raise DataError(f"{place}: not valid JSON: {error.msg}") from None
        except ValueError as error:
            raise DataError(f"{self.name}: {error}") from None
        return map(self._row, self._json_items(values))

    def _json_items(self, values: list[Any]) -> list[Any]:
        """Return the rows among a file's values: the items of its one list, which an object may wrap."""
        if len(values) != 1:
            return values
        (value,) = values
        if isinstance(value, list):
            return value
        if isinstance(value, dict) and not any(map(self.columns.field_named, value)):
            tables = [own for own in value.values() if isinstance(own, list) and own and isinstance(own[0], dict)]
            if len(tables) == 1:
                return tables[0]
        return values

    def _table(self, head: Sequence[str]) -> Iterator[Row]:
        header = self._headers.in_table(head, self.name)
        if header is None and self.pipe:  # it may be yet to come
            header = self._headers.in_table(list(islice(self._lines(), HEADER_WITHIN)), self.name)
        if header is None:
            raise self._headers.missing(self.name)
        names = column_names(header.names, self.columns, f"{self.name}, line {header.line}")
        spellings = spellings_of(header.names, self.columns)
        has_guards = holds_results(names)  # g2lc guards the cells that it writes against spreadsheets
        for record in read_records(self._lines(), header):
            if record.error:
                yield self._unreadable(record.line, record.error)
                continue
            cells = list(map(unguarded, record.cells)) if has_guards else record.cells
            fields = {}
            for name, heading, cell in zip(names, header.names, cells, strict=True):
                if heading or cell.strip():
                    fields[name] = cell
            origin = Origin("", header.names, list(map(Cell, cells)))
            yield Row(fields, line=record.line, origin=origin, spellings=spellings)


def _is_filled(line: str) -> bool:
    return isinstance(line, Overlong) or bool(line.strip())


def _has_shape_of_table(header: Header, lines: Sequence[str]) -> bool:
    """Return True if no name reads as a sentence, and at least half of the lines below have a cell for each name."""
    if any(len(name.split()) > 3 or name.endswith((".", "!")) for name in header.names):
        return False
    widths = [len(split_line(line, header.delimiter)) for line in lines[header.line :] if line.strip()]
    return 2 * widths.count(len(header.names)) >= len(widths)
