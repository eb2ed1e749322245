"""Bytes to text: the one place where a user's file is opened."""

import codecs
import gzip
import io
import math
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from charset_normalizer import from_bytes

from g2lc.errors import DataError, first_line
from g2lc.support import limits
from g2lc.support.limits import DOCUMENT_CHARACTERS, LINE_CHARACTERS, RULES_CHARACTERS
from g2lc.text import charsets

GZIP = b"\x1f\x8b"
ZIP = b"PK\x03\x04"
_NOT_TEXT = {
    ZIP: "a zip or Excel file, not text; save it as CSV or plain text",
    b"\xd0\xcf\x11\xe0": "an Excel file of the old kind, or one with a password; use Save As to make it .xlsx or CSV",
    b"%PDF-": "a PDF file, not text; save it as CSV or plain text",
    b"{\\rtf": "a rich text file; save it as plain text",
}
_DECLARATIONS = {"html": charsets.html_charset, "htm": charsets.html_charset, "po": charsets.po_charset}
_LEAST_LINE = 20  # what a shorter line counts as toward a file's expansion, since it takes as long to read
_SAMPLE = 1 << 22  # bytes at the start, that tell the encoding of a file that is streamed
_MOST_CHAOS = 0.2  # charset_normalizer's own bound
_ADVICE = "save it as UTF-8, or name its encoding with --encoding"


class Overlong(str):
    """Stands, empty, for a line that is past the limit, so that the lines after it can still be used."""

    MESSAGE = f"the line is longer than the limit of {LINE_CHARACTERS:,} characters"


def kind_of(path: Path) -> str:
    """Return the file's extension, without a `.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix.lstrip(".")


def room_to_expand(path: Path) -> int:
    """Return the number of bytes that a packed file may expand to."""
    return max(limits.EXPANDED_BYTES, limits.EXPANSION * path.stat().st_size)


def too_packed(name: str) -> DataError:
    """Return the error for a file that expands to more than it may."""
    return DataError(
        f"{name} expands past the limit of {limits.EXPANDED_BYTES:,} bytes and {limits.EXPANSION} times its size"
    )


def _encoding_of(content: bytes, other: str | None = None) -> str:
    """Return UTF-8, UTF-16, or else the `other` or Windows-1252. Raises `UnicodeError` for a text that is in none.

    The library's own best match takes some valid UTF-8 for Windows-1252, so Unicode ranks first. Windows-1251 is listed
    so that it is not taken for Windows-1252.
    """
    candidates = ["utf_8", "utf_16", "cp1252", "cp1251"]
    matches = from_bytes(content, cp_isolation=candidates, threshold=math.inf, preemptive_behaviour=False)
    chaos = {}
    for match in matches:
        for name in match.could_be_from_charset:
            chaos[name] = 0 if name.startswith("utf") else match.chaos
    best = min(candidates, key=lambda name: chaos.get(name, math.inf))
    is_unicode = best.startswith("utf") and best in chaos
    if other and not is_unicode:
        return other
    if best == "cp1251" or chaos.get(best, math.inf) >= _MOST_CHAOS:
        raise UnicodeError
    return best


@contextmanager
def _opened(path: Path, name: str, raw: Any = None) -> Iterator[io.BufferedReader]:
    """Yield the file's bytes, unpacked. What goes wrong while they are read becomes a `DataError`."""
    try:
        with io.BufferedReader(raw or io.FileIO(path), _SAMPLE) as file:
            stream: Any = file
            if file.peek().startswith(GZIP):
                stream = io.BufferedReader(gzip.GzipFile(fileobj=file), _SAMPLE)
            head = stream.peek()
            for magic, kind in _NOT_TEXT.items():
                if head.startswith(magic):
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
    """Cut bytes after their last space or line end, and to an even length for the sake of UTF-16."""
    length = max(head.rfind(b" "), head.rfind(b"\n")) + 1
    return head[: length - length % 2]


def read_lines(
    path: Path,
    name: str | None = None,
    limit: int = LINE_CHARACTERS,
    encoding: str | None = None,
    growing: io.RawIOBase | None = None,
) -> Iterator[str]:
    """Yield the lines of a file, gzipped or not, with "\\n" as their end.

    Args:
        path: The file.
        name: What messages call it. By default, its path.
        limit: The most characters in a line. An `Overlong` stands for a longer one.
        encoding: The encoding that the user named, if any.
        growing: The stream to read in place of the file, while that is still being written.
    """
    name = name or str(path)
    with _opened(path, name, growing) as stream:
        room = room_to_expand(path) if isinstance(stream.raw, gzip.GzipFile) else math.inf
        head = stream.peek()
        if growing or len(head) == _SAMPLE:
            head = _whole_characters(head)
        text = io.TextIOWrapper(stream, encoding or _encoding_of(head))
        number = 0
        is_in_overlong_line = False
        while line := text.readline(limit + 1):
            room -= max(len(line), _LEAST_LINE)
            if room < 0:
                raise too_packed(name)
            if is_in_overlong_line:
                is_in_overlong_line = not line.endswith("\n")
                continue
            number += 1
            if len(line) > limit:
                yield Overlong()
                is_in_overlong_line = not line.endswith("\n")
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
        """Return a text as this file would hold it. Raises `UnicodeError` if its encoding lacks a character."""
        return (self.mark + text).encode(self.encoding)

    def lacks(self, text: str) -> str | None:
        """Return the first character of a text that the file's encoding cannot write, or None."""
        try:
            self.encoded(text)
        except UnicodeEncodeError as error:
            return error.object[error.start]
        return None


def read_document(path: Path, name: str, encoding: str | None = None) -> StoredText:
    """Read a file as one text, in the `encoding` that the user named, or else in the charset that it declares.

    `name` is what messages call the file. Its extension says whether it is of a format that declares a charset.
    """
    with _opened(path, name) as stream:
        content = _all_bytes(stream, name, DOCUMENT_CHARACTERS)
        declared = None if encoding else _declared_charset(content, name)
        try:
            return _decoded(content, encoding or declared or _encoding_of(content), name, DOCUMENT_CHARACTERS)
        except UnicodeDecodeError as error:
            if declared is None:
                raise
            line = content.count(b"\n", 0, error.start) + 1
            raise DataError(
                f"{name}, line {line}: this is not in {declared}, which the file declares; "
                "correct the declaration, or name the encoding with --encoding"
            ) from None


def read_rules_text(path: Path, encoding: str | None = None) -> str:
    """Read a file of rules. The `encoding` is that of a run's input, so it counts only if this is no Unicode."""
    name = str(path)
    with _opened(path, name) as stream:
        content = _all_bytes(stream, name, RULES_CHARACTERS)
        return _decoded(content, _encoding_of(content, encoding), name, RULES_CHARACTERS).text


def _declared_charset(content: bytes, name: str) -> str | None:
    """Return the charset that a file declares, or None. As in a browser, a byte-order mark overrules it."""
    read_declaration = _DECLARATIONS.get(kind_of(Path(name)))
    if read_declaration is None or content.startswith(codecs.BOM_UTF8):
        return None
    return read_declaration(content[: charsets.HEAD_LENGTH].decode("ascii", "replace"))


def _too_long(name: str, limit: int) -> DataError:
    return DataError(f"{name} is longer than the limit of {limit:,} characters")


def _all_bytes(stream: io.BufferedReader, name: str, limit: int) -> bytes:
    content = stream.read(4 * (limit + 1))  # a character has up to four bytes
    if stream.peek():
        raise _too_long(name, limit)
    return content


def _decoded(content: bytes, encoding: str, name: str, limit: int) -> StoredText:
    encoding = codecs.lookup(encoding).name
    # These two codecs would drop the byte-order mark, and write one of their own.
    if encoding == "utf-8-sig":
        encoding = "utf-8"
    elif encoding == "utf-16":
        encoding = "utf-16-be" if content.startswith(codecs.BOM_UTF16_BE) else "utf-16-le"
    marked = content.decode(encoding)
    text = marked.removeprefix("\ufeff")
    if len(text) > limit:
        raise _too_long(name, limit)
    if "\0" in text:
        raise _binary(name, text.count("\n", 0, text.index("\0")) + 1)
    return StoredText(text, encoding, marked[: len(marked) - len(text)])
