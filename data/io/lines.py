"""Bytes to lines: the one place where a user's file is opened."""

import codecs
import gzip
import io
import json
import math
import zlib
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import IO, NamedTuple, cast

from g2lc import limits
from g2lc.errors import DataError, first_line
from g2lc.limits import DOCUMENT_CHARACTERS, LINE_CHARACTERS

GZIP, ZIP = b"\x1f\x8b", b"PK\x03\x04"
_NOT_TEXT = {
    ZIP: "a zip or Excel file, not text; save it as CSV or plain text",
    b"\xd0\xcf\x11\xe0": "an Excel file of the old kind, or one with a password; use Save As to make it .xlsx or CSV",
    b"%PDF-": "a PDF file, not text; save it as CSV or plain text",
}
_LEAST_LINE = 20  # what a shorter line counts as toward a file's expansion, since it takes as long to read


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


def room_to_expand(path: Path) -> int:
    """The bytes that a packed file may expand to."""
    return max(limits.EXPANDED_BYTES, limits.EXPANSION * path.stat().st_size)


def too_packed(name: str) -> DataError:
    """The error for a file that expands to more than it may."""
    return DataError(
        f"{name} expands past the limit of {limits.EXPANDED_BYTES:,} bytes and {limits.EXPANSION} times its size"
    )


def read_lines(
    path: Path,
    name: str | None = None,
    limit: int = LINE_CHARACTERS,
    newline: str | None = None,
    encoding: str | None = None,
    opened: io.BufferedReader | None = None,
) -> Iterator[str]:
    """The lines of a file in UTF-8, UTF-16, Windows-1252 or `encoding`, gzipped or not, with "\\n" as their end.

    They are read from `opened`, if that is given.
    """
    name, number = name or str(path), 0
    try:
        with opened or path.open("rb") as raw:
            stream = gzip.GzipFile(fileobj=raw) if raw.peek(2).startswith(GZIP) else raw
            room = math.inf if stream is raw else room_to_expand(path)
            head = stream.peek(8)[:8]
            for magic, kind in _NOT_TEXT.items():
                if head.startswith(magic):
                    raise DataError(f"{name} is {kind}")
            named, encoding = encoding, encoding or json.detect_encoding(head)
            errors = "g2lc.cp1252" if encoding.startswith("utf-8") and not named else "strict"
            with io.TextIOWrapper(cast(IO[bytes], stream), encoding, errors, newline) as text:
                skipping = False  # the rest of an overlong line
                while line := text.readline(limit + 1):
                    if (room := room - max(len(line), _LEAST_LINE)) < 0:
                        raise too_packed(name)
                    number += not skipping
                    if skipping or len(line) > limit:
                        yield from () if skipping else [Overlong()]
                        skipping = not line.endswith("\n")
                    elif "\0" in line:
                        raise DataError(f"{name}, line {number}: binary data, not text")
                    else:
                        yield line.lstrip("\ufeff")
    except UnicodeError:
        raise DataError(
            f"{name}, after line {number}: unknown encoding; save it as UTF-8, or pass --encoding"
        ) from None
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or first_line(error)
        raise DataError(f"cannot read {name}: {cause}") from None


class StoredText(NamedTuple):
    """A whole file's text, with its own line ends, and the encoding that gives its bytes back."""

    text: str
    encoding: str
    mark: str  # a byte-order mark, or nothing

    def encoded(self, text: str) -> bytes:
        """Raises `UnicodeError` if the text has a character that the file's encoding lacks."""
        return (self.mark + text).encode(self.encoding)

    def lacks(self, text: str) -> str | None:
        """The first character of a text that the file's encoding cannot write."""
        try:
            self.encoded(text)
        except UnicodeEncodeError as error:
            return error.object[error.start]
        return None


def read_document(path: Path, name: str, encoding: str | None = None) -> StoredText:
    """A file as one text."""
    lines, size = [], 0
    for line in read_lines(path, name, DOCUMENT_CHARACTERS, newline="", encoding=encoding):
        lines.append(line)
        if isinstance(line, Overlong) or (size := size + len(line)) > DOCUMENT_CHARACTERS:
            raise DataError(f"{name} is longer than the limit of {DOCUMENT_CHARACTERS:,} characters for a document")
    text, content = "".join(lines), path.read_bytes()
    ways = (
        StoredText(text, *way)
        for way in product((encoding or "utf-8", "cp1252", "utf-16-le", "utf-16-be"), ("", "\ufeff"))
    )
    return next(
        (way for way in ways if not way.lacks(text) and way.encoded(text) == content), StoredText(text, "utf-8", "")
    )
