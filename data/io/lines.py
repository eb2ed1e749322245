"""Bytes to text: the one place where a user's file is opened."""

import codecs
import gzip
import io
import math
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from charset_normalizer import from_bytes

from g2lc.errors import DataError, first_line
from g2lc.support import limits
from g2lc.support.limits import DOCUMENT_CHARACTERS, LINE_CHARACTERS, RULES_CHARACTERS

GZIP, ZIP = b"\x1f\x8b", b"PK\x03\x04"
_NOT_TEXT = {
    ZIP: "a zip or Excel file, not text; save it as CSV or plain text",
    b"\xd0\xcf\x11\xe0": "an Excel file of the old kind, or one with a password; use Save As to make it .xlsx or CSV",
    b"%PDF-": "a PDF file, not text; save it as CSV or plain text",
    b"{\\rtf": "a rich text file; save it as plain text",
}
_LEAST_LINE = 20  # what a shorter line counts as toward a file's expansion, since it takes as long to read
_SAMPLE = 1 << 22  # bytes at the start, that tell the encoding of a file that is streamed
_MOST_CHAOS = 0.2  # charset_normalizer's own bound
_ADVICE = "save it as UTF-8, or name its encoding with --encoding"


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


def _encoding_of(content: bytes, other: str | None = None) -> str:
    """UTF-8, UTF-16, or else the `other` or Windows-1252. Raises `UnicodeError` for a text that is in none.

    The library's own best match takes some valid UTF-8 for Windows-1252, so Unicode ranks first. Windows-1251 is listed
    so that it is not taken for Windows-1252.
    """
    candidates = ["utf_8", "utf_16", "cp1252", "cp1251"]
    matches = from_bytes(content, cp_isolation=candidates, threshold=math.inf, preemptive_behaviour=False)
    chaos = {name: 0 if name.startswith("utf") else one.chaos for one in matches for name in one.could_be_from_charset}
    best = min(candidates, key=lambda name: chaos.get(name, math.inf))
    if other and not (best.startswith("utf") and best in chaos):
        return other
    if best == "cp1251" or chaos.get(best, math.inf) >= _MOST_CHAOS:
        raise UnicodeError
    return best


@contextmanager
def _opened(path: Path, name: str, raw: Any = None) -> Iterator[io.BufferedReader]:
    """The file's bytes, unpacked. What goes wrong while they are read becomes a `DataError`."""
    try:
        with io.BufferedReader(raw or io.FileIO(path), _SAMPLE) as file:
            is_packed = file.peek().startswith(GZIP)
            stream: Any = io.BufferedReader(gzip.GzipFile(fileobj=file), _SAMPLE) if is_packed else file
            if kind := next((kind for magic, kind in _NOT_TEXT.items() if stream.peek().startswith(magic)), None):
                raise DataError(f"{name} is {kind}")
            yield stream
    except UnicodeError:
        raise DataError(f"{name} is not all in UTF-8, UTF-16 or Windows-1252; {_ADVICE}") from None
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or first_line(error)
        raise DataError(f"cannot read {name}: {cause}") from None


def _binary(name: str, line: int) -> DataError:
    return DataError(f"{name}, line {line}: binary data, or UTF-16 with no byte-order mark; {_ADVICE}")


def _whole_characters(head: bytes) -> bytes:
    """Up to the last space or line end, and to an even length for the sake of UTF-16."""
    return head[: (max(head.rfind(b" "), head.rfind(b"\n")) + 1) // 2 * 2]


def read_lines(
    path: Path,
    name: str | None = None,
    limit: int = LINE_CHARACTERS,
    encoding: str | None = None,
    growing: io.RawIOBase | None = None,
) -> Iterator[str]:
    """The lines of a file, gzipped or not, with "\\n" as their end. If it is still `growing`, they come from there."""
    name, number = name or str(path), 0
    with _opened(path, name, growing) as stream:
        room, head = room_to_expand(path) if isinstance(stream.raw, gzip.GzipFile) else math.inf, stream.peek()
        encoding = encoding or _encoding_of(_whole_characters(head) if growing or len(head) == _SAMPLE else head)
        text, skipping = io.TextIOWrapper(stream, encoding), False  # the rest of an overlong line
        while line := text.readline(limit + 1):
            if (room := room - max(len(line), _LEAST_LINE)) < 0:
                raise too_packed(name)
            number += not skipping
            if skipping or len(line) > limit:
                yield from () if skipping else [Overlong()]
                skipping = not line.endswith("\n")
            elif "\0" in line:
                raise _binary(name, number)
            else:
                yield line.lstrip("\ufeff")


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
    return _read_whole(path, name, DOCUMENT_CHARACTERS, lambda content: encoding or _encoding_of(content))


def read_rules_text(path: Path, encoding: str | None = None) -> str:
    """The text of a file of rules. The `encoding` is that of a run's input, so it counts only if this is no Unicode."""
    return _read_whole(path, str(path), RULES_CHARACTERS, lambda content: _encoding_of(content, encoding)).text


def _read_whole(path: Path, name: str, limit: int, encoding_of: Callable[[bytes], str]) -> StoredText:
    too_long = DataError(f"{name} is longer than the limit of {limit:,} characters")
    with _opened(path, name) as stream:
        content = stream.read(4 * (limit + 1))  # a character has up to four bytes
        if stream.peek():
            raise too_long
        encoding = codecs.lookup(encoding_of(content)).name
        if encoding in ("utf-16", "utf-8-sig"):  # these codecs would drop the mark, and write one of their own
            order = "be" if content.startswith(codecs.BOM_UTF16_BE) else "le"
            encoding = f"utf-16-{order}" if encoding == "utf-16" else "utf-8"
        marked = content.decode(encoding)
    text = marked.removeprefix("\ufeff")
    if len(text) > limit:
        raise too_long
    if "\0" in text:
        raise _binary(name, text.count("\n", 0, text.index("\0")) + 1)
    return StoredText(text, encoding, marked[: len(marked) - len(text)])
