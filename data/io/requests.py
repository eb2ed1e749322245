"""Requests from a file: text, JSON Lines, JSON, CSV or TSV."""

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
from g2lc.data.io.tables import HEADER_WITHIN, Header, find_header, read_records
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
        return read_lines(self.path, self.name, self.limit)

    def _guess(self, head: list[str]) -> str:
        if re.match(r'\s*(\{\s*["“]|\[\s*[\[{"“])', "".join(head)):
            return "json" if head[0].strip() in ("[", "{") else "jsonl"
        header = find_header(head, lambda name: field_named(name, [self.main]) == self.main)
        if header is None:
            return "text"
        # In a .txt file, "keywords, search" is more likely a request than a header.
        sure = header.delimiter == "\t" or all(
            field_named(name, LATER) or name.lower() == "id" for name in header.names
        )
        alone = len(header.names) == 1 and header.line > 1
        return "csv" if not alone and (sure or kind_of(Path(self.name)) != "txt") else "text"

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
        lines = list(read_lines(self.path, self.name, LONG_LINE_CHARACTERS))
        try:
            if any(isinstance(line, Overlong) for line in lines):
                raise ValueError(f"larger than the limit of {LONG_LINE_CHARACTERS:,} characters; use JSON Lines")
            values = parse_values("".join(lines))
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
        header = find_header(head, lambda name: bool(field_named(name, [self.main]) or field_misspelt(name)))
        if header is None:
            raise DataError(
                f"{self.name} has no header with a {self.main!r} column; add one, or pass --input-format text"
            )
        names = self._columns(header)
        for record in read_records(self._lines(), header):
            if record.error:
                yield self._unreadable(record.line, record.error)
            else:
                cells = zip(names, header.names, record.cells, strict=True)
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
