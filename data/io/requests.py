"""Requests from a file: text, JSON Lines, JSON, CSV or TSV."""

import io
import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from typing import Any

from g2lc.constraints.fields import LATER, field_misspelt, field_named
from g2lc.data.io.json_values import parse_values
from g2lc.data.io.lines import Overlong, kind_of, read_lines
from g2lc.data.io.results import unguarded
from g2lc.data.io.tables import HEADER_WITHIN, Header, find_header, read_records, split_line
from g2lc.errors import DataError
from g2lc.limits import LINE_CHARACTERS, LONG_LINE_CHARACTERS

FORMATS = ("text", "jsonl", "json", "csv")
_BY_EXTENSION = {"jsonl": "jsonl", "ndjson": "jsonl", "json": "json", "csv": "csv", "tsv": "csv", "tab": "csv"}


@dataclass(frozen=True)
class Row:
    """One row of the input: its fields by name, or why it could not be read."""

    fields: Mapping[Any, Any] = field(default_factory=dict)
    error: str | None = None  # why it could not be read
    blank: bool = False  # a blank line of a text file, kept so that output lines match input lines
    line: int = field(default=0, compare=False)  # where it starts in its file, if that is known


def as_row(value: object, main: str) -> Row:
    """A mapping as a row's fields, or a bare text or list as its `main` field."""
    if isinstance(value, Row):
        return value
    if isinstance(value, Mapping):
        plain = [field_named(name) or name for name in value]
        return Row(dict(zip(plain, value.values(), strict=True)) if len(set(plain)) == len(plain) else dict(value))
    if isinstance(value, str | list | tuple):
        return Row({main: value}, blank=isinstance(value, str) and not value.strip())
    return Row(error=f"a row must be an object, a list or a text, not {value!r}")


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

    def __iter__(self) -> Iterator[Row]:
        head = list(islice(self._lines(), HEADER_WITHIN))
        if not any(isinstance(line, Overlong) or line.strip() for line in head):
            head = list(islice(filter(str.strip, self._lines()), 1))
            if not head:
                raise DataError(f"{self.name} is empty")
        kind = self.format or _BY_EXTENSION.get(kind_of(Path(self.name))) or self._guess(head)
        if kind == "csv":
            return self._table(head)
        if kind == "text":
            return self._text()
        first = next((line for line in head if isinstance(line, Overlong) or line.strip()), "")
        whole = kind == "json" or first.strip() in ("[", "{", "[{") or re.match(r"\s*\[\s*\{", first)
        return self._json() if whole else self._json_lines()

    def _lines(self) -> Iterator[str]:
        return read_lines(self.path, self.name, self.limit, encoding=self.encoding)

    def _guess(self, head: list[str]) -> str:
        first = next((line for line in head if line.strip()), "")
        if first.strip() in ("[", "{"):
            return "json"
        if re.match(r'\s*(\{\s*["“]|\[\s*(\[\s*)?[{"“])', first) or re.fullmatch(r"\s*\[\s*\[?\s*", first):
            return "jsonl"
        header = self._header(head, strict=False)
        if header is None or (len(header.names) == 1 and head[header.line - 1] != first):
            return "text"
        # In prose, "title, source, and date" is no header, and "keywords, search" is more likely a request.
        sure = header.delimiter == "\t" or all(
            field_named(name, LATER) or name.lower() == "id" for name in header.names
        )
        wordy = any(len(name.split()) > 3 or name.endswith((".", "!")) for name in header.names)
        below = [len(split_line(line, header.delimiter)) for line in head[header.line :] if line.strip()]
        regular = 2 * below.count(len(header.names)) >= len(below)
        return "csv" if sure or (regular and not wordy and kind_of(Path(self.name)) not in ("txt", "md")) else "text"

    def _header(self, head: list[str], strict: bool) -> Header | None:
        """The first line that names the main column, unless that is a title right above a fuller header."""

        def is_main(name: str) -> bool:
            return field_named(name, [self.main]) in (self.main, "source" if self.main == "instruction" else self.main)

        def is_known(name: str) -> bool:
            return bool(field_named(name, [self.main]) or field_misspelt(name))

        lines = [find_header([""] * at + [line], is_known) for at, line in enumerate(head)]
        first, *later = [header for header in lines if header and any(map(is_main, header.names))] or [None]
        if first is None:
            return find_header(head, is_known) if strict else None
        fuller = [h for h in later if h and sum(map(is_known, h.names)) > sum(map(is_known, first.names))]
        if fuller and strict and sum(bool(line.strip(" \t\n,;")) for line in head[first.line : fuller[0].line - 1]) > 1:
            raise DataError(
                f"{self.name}: line {first.line} and line {fuller[0].line} could each be the header; delete what is "
                "above the right one, or pass --input-format text"
            )
        return fuller[0] if fuller else first

    def _text(self) -> Iterator[Row]:
        for number, line in enumerate(self._lines(), 1):
            overlong = isinstance(line, Overlong)
            yield (
                self._unreadable(number, Overlong.MESSAGE) if overlong else as_row(line.removesuffix("\n"), self.main)
            )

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
            for line in read_lines(self.path, self.name, LONG_LINE_CHARACTERS, encoding=self.encoding):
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
        header = self._header(head, strict=True)
        if header is None:
            raise DataError(
                f"{self.name} has no header with a {self.main!r} column; add one, or pass --input-format text"
            )
        names = self._columns(header)
        ours = {"output", "method"} <= set(names)  # g2lc wrote it, and guarded its cells against spreadsheets
        for record in read_records(self._lines(), header):
            if record.error:
                yield self._unreadable(record.line, record.error)
            else:
                cells = zip(names, header.names, map(unguarded, record.cells) if ours else record.cells, strict=True)
                yield Row({name: cell for name, written, cell in cells if written or cell.strip()}, line=record.line)

    def _columns(self, header: Header) -> list[str]:
        place, names = f"{self.name}, line {header.line}", list[str]()
        fields = list(map(field_named, header.names))
        for number, (name, known) in enumerate(zip(header.names, fields, strict=True), 1):
            if (meant := field_misspelt(name)) and meant not in fields:
                raise DataError(f"{place}: unknown column {name!r}; did you mean {meant!r}?")
            if known in names:
                raise DataError(f"{place}: the column {known!r} is given twice")
            names.append(known or (name if name and name not in names else f"{name or 'column'}_{number}"))
        return names
