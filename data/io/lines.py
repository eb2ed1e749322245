"""Bytes to lines: the one place where a user's file is opened."""

import codecs
import gzip
import io
import json
import zlib
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import IO, NamedTuple, cast

from g2lc.errors import DataError, first_line
from g2lc.limits import DOCUMENT_CHARACTERS, LINE_CHARACTERS

_NOT_TEXT = {b"PK\x03\x04": "a zip or Excel", b"\xd0\xcf\x11\xe0": "an Excel", b"%PDF-": "a PDF"}


def _as_windows_1252(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252"), error.end


codecs.register_error("g2lc.cp1252", _as_windows_1252)


class Overlong(str):
    """Stands, empty, for a line that is past the limit, so that the lines after it can still be used."""

    MESSAGE = f"the line is longer than the limit of {LINE_CHARACTERS:,} characters"


def kind_of(path: Path) -> str:
    """The file's extension, without a `.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix.lstrip(".")


def read_lines(
    path: Path,
    name: str | None = None,
    limit: int = LINE_CHARACTERS,
    newline: str | None = None,
    encoding: str | None = None,
) -> Iterator[str]:
    """The lines of a file in UTF-8, UTF-16, Windows-1252 or `encoding`, gzipped or not, with "\\n" as their end."""
    name, number = name or str(path), 0
    try:
        with path.open("rb") as raw:
            stream = gzip.GzipFile(fileobj=raw) if raw.peek(2).startswith(b"\x1f\x8b") else raw
            head = stream.peek(8)[:8]
            for magic, kind in _NOT_TEXT.items():
                if head.startswith(magic):
                    raise DataError(f"{name} is {kind} file, not text; save it as CSV or plain text")
            named, encoding = encoding, encoding or json.detect_encoding(head)
            errors = "g2lc.cp1252" if encoding.startswith("utf-8") and not named else "strict"
            with io.TextIOWrapper(cast(IO[bytes], stream), encoding, errors, newline) as text:
                while line := text.readline(limit + 1):
                    number += 1
                    if len(line) > limit:
                        while line and not line.endswith("\n"):
                            line = text.readline(limit)
                        yield Overlong()
                        continue
                    if "\0" in line:
                        raise DataError(f"{name}, line {number}: binary data, not text")
                    yield line.lstrip("\ufeff")
    except UnicodeError:
        raise DataError(
            f"{name}, after line {number}: unknown encoding; save it as UTF-8, or pass --encoding"
        ) from None
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or first_line(error)
        raise DataError(f"cannot read {name}: {cause}") from None


class Document(NamedTuple):
    """A whole file's text, with its own line ends, and the encoding that gives its bytes back."""

    text: str
    encoding: str
    mark: str  # a byte-order mark, or nothing

    def encoded(self, text: str) -> bytes:
        try:
            return (self.mark + text).encode(self.encoding)
        except UnicodeError:
            return text.encode()


def read_document(path: Path, name: str, encoding: str | None = None) -> Document:
    """A file as one text."""
    lines, size = [], 0
    for line in read_lines(path, name, DOCUMENT_CHARACTERS, newline="", encoding=encoding):
        lines.append(line)
        if isinstance(line, Overlong) or (size := size + len(line)) > DOCUMENT_CHARACTERS:
            raise DataError(f"{name} is longer than the limit of {DOCUMENT_CHARACTERS:,} characters for a document")
    text, content = "".join(lines), path.read_bytes()
    ways = (
        Document(text, *way)
        for way in product((encoding or "utf-8", "cp1252", "utf-16-le", "utf-16-be"), ("", "\ufeff"))
    )
    return next((way for way in ways if way.encoded(text) == content), Document(text, "utf-8", ""))
