"""Requests from a file: text, JSON Lines, JSON, CSV, TSV, a workbook or Parquet."""

import io
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path

from g2lc.constraints.columns import Columns, field_named
from g2lc.data.io.cell import Cell
from g2lc.data.io.headers import column_names, holds_results, no_header, request_header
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


@dataclass(frozen=True)
class RowFile:
    """A file of requests, as an iterable of rows.

    Reads the file anew each time that it is iterated. `name` is what messages call it.
    """

    path: Path
    name: str
    main: str
    format: str | None = None
    limit: int = LINE_CHARACTERS
    encoding: str | None = None
    pipe: Pipe | None = None  # that is still being copied to `path`
    columns: Columns = field(default_factory=Columns)

    def __iter__(self) -> Iterator[Row]:
        if self.pipe is None and self.path.is_file():
            if is_workbook(self.path):
                return workbook_rows(self.path, self.name, self.main, self.columns, self.format == "text")
            if is_parquet(self.path, self.name):
                return (as_row(row, self.main) for row in read_parquet(self.path, self.name))
        head = list(islice(self._lines(patient=False), HEADER_WITHIN))
        if not any(isinstance(line, Overlong) or line.strip() for line in head):
            head = list(islice(filter(str.strip, self._lines()), 1))
            if not head:
                raise DataError(f"{self.name} is empty")
        kind = self.format or _BY_EXTENSION.get(kind_of(Path(self.name))) or self._guess(head)
        if kind == "csv":
            return self._table(head)
        if kind == "text":
            return self._text(len(head) if self.pipe and not self.format else HEADER_WITHIN)
        first = next((line for line in head if isinstance(line, Overlong) or line.strip()), "")
        whole = kind == "json" or first.strip() in ("[", "{", "[{") or re.match(r"\s*\[\s*\{", first)
        return self._json() if whole else self._json_lines()

    def _lines(self, patient: bool = True, limit: int | None = None) -> Iterator[str]:
        growing = self.pipe.open(patient) if self.pipe else None
        return read_lines(self.path, self.name, limit or self.limit, self.encoding, growing)

    def _guess(self, head: list[str]) -> str:
        first = next((line for line in head if line.strip()), "")
        if first.strip() in ("[", "{"):
            return "json"
        if re.match(r'\s*(\{\s*["“]|\[\s*(\[\s*)?[{"“])', first) or re.fullmatch(r"\s*\[\s*\[?\s*", first):
            return "jsonl"
        header = request_header(head, self.main, self.columns, None)
        if header is None or (len(header.names) == 1 and head[header.line - 1] != first):
            return "text"
        wordy = any(len(name.split()) > 3 or name.endswith((".", "!")) for name in header.names)
        below = [len(split_line(line, header.delimiter)) for line in head[header.line :] if line.strip()]
        regular = 2 * below.count(len(header.names)) >= len(below)
        likely = regular and not wordy and kind_of(Path(self.name)) not in ("txt", "md")
        return "csv" if likely or _is_sure(header) else "text"

    def _text(self, seen: int) -> Iterator[Row]:
        """`seen` is how many lines the format was told from. A slow pipe may bring a header after them."""
        for number, line in enumerate(self._lines(), 1):
            if seen < number <= HEADER_WITHIN and self._is_plainly_a_header(line):
                raise DataError(f"{self.name}, line {number} looks like a header; pass --input-format csv or text")
            overlong = isinstance(line, Overlong)
            yield self._unreadable(number, Overlong.MESSAGE) if overlong else as_row(line.removesuffix("\n"), self.main)

    def _is_plainly_a_header(self, line: str) -> bool:
        header = request_header([line], self.main, self.columns, None)
        return header is not None and len(header.names) > 1 and _is_sure(header)

    def _unreadable(self, line: int, cause: str) -> Row:
        return Row(error=f"{self.name}, line {line}: {cause}", line=line)

    def _json_lines(self) -> Iterator[Row]:
        for number, line in enumerate(self._lines(), 1):
            try:
                if isinstance(line, Overlong):
                    raise ValueError(Overlong.MESSAGE)
                yield from [replace(as_row(value, self.main), line=number) for value in parse_values(line)]
            except json.JSONDecodeError as error:
                yield self._unreadable(number, f"not valid JSON at column {error.colno}: {error.msg}")
            except ValueError as error:
                yield self._unreadable(number, str(error))

    def _json(self) -> Iterator[Row]:
        text = io.StringIO()
        try:
            for line in self._lines(limit=LONG_LINE_CHARACTERS):
                if isinstance(line, Overlong) or text.tell() + text.write(line) > LONG_LINE_CHARACTERS:
                    raise ValueError(f"larger than the limit of {LONG_LINE_CHARACTERS:,} characters; use JSON Lines")
            values = parse_values(text.getvalue())
        except json.JSONDecodeError as error:
            raise DataError(
                f"{self.name}, line {error.lineno}, column {error.colno}: not valid JSON: {error.msg}"
            ) from None
        except ValueError as error:
            raise DataError(f"{self.name}: {error}") from None
        if len(values) == 1 and isinstance(values[0], dict) and not any(map(field_named, values[0])):
            tables = [v for v in values[0].values() if isinstance(v, list) and v and isinstance(v[0], dict)]
            values = tables if len(tables) == 1 else values  # {"rows": [...]}
        rows = values[0] if len(values) == 1 and isinstance(values[0], list) else values
        return (as_row(value, self.main) for value in rows)

    def _table(self, head: list[str]) -> Iterator[Row]:
        header = request_header(head, self.main, self.columns, self.name)
        if header is None and self.pipe:  # it may be yet to come
            header = request_header(list(islice(self._lines(), HEADER_WITHIN)), self.main, self.columns, self.name)
        if header is None:
            raise no_header(self.name, self.main, self.columns)
        names = column_names(header.names, self.columns, f"{self.name}, line {header.line}")
        spellings = spellings_of(header.names)
        ours = holds_results(names)  # then its cells were guarded against spreadsheets
        for record in read_records(self._lines(), header):
            if record.error:
                yield self._unreadable(record.line, record.error)
                continue
            cells = list(map(unguarded, record.cells) if ours else record.cells)
            columns = zip(names, header.names, cells, strict=True)
            fields = {name: cell for name, written, cell in columns if written or cell.strip()}
            yield Row(
                fields, line=record.line, origin=Origin("", header.names, list(map(Cell, cells))), spellings=spellings
            )


def _is_sure(header: Header) -> bool:
    """In prose, "title, source, and date" is no header, and "keywords, search" is more likely a request."""
    return header.delimiter == "\t" or all(field_named(name) or name.lower() == "id" for name in header.names)
