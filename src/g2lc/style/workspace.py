"""The texts of a run's files, as they were read and as they now stand, and the one safe way to store them."""

import difflib
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from pathlib import Path

from g2lc.data.io.lines import StoredText, read_document
from g2lc.errors import DataError
from g2lc.support.files import replacing


class Workspace:
    """Files by their real paths. Unless it `writes`, new texts are only remembered."""

    def __init__(self, encoding: str | None, writes: bool) -> None:
        self._encoding, self._writes = encoding, writes
        self._stored: dict[Path, StoredText] = {}
        self.changed: dict[Path, str] = {}

    def stored(self, path: Path) -> StoredText:
        if (real := path.resolve()) not in self._stored:
            self._stored[real] = read_document(path, str(path), self._encoding)
        return self._stored[real]

    def text(self, path: Path) -> str:
        return self.changed.get(path.resolve()) or self.stored(path).text

    def forget(self, path: Path) -> None:
        """Let go of a text that has not changed. It is read afresh if it is needed again."""
        if path.resolve() not in self.changed:
            self._stored.pop(path.resolve(), None)

    def fault(self, path: Path) -> str | None:
        """Why a file cannot be replaced, if it cannot."""
        stored = self.stored(path)
        on_disk = stored.encoded(self.text(path) if self._writes else stored.text)
        if path.read_bytes() != on_disk:
            is_packed = path.resolve() not in self.changed and read_document(path, str(path), self._encoding) == stored
            return "it is packed; save it as plain text" if is_packed else "it has changed meanwhile"
        return (
            "it is read-only"
            if self._writes and not (path.stat().st_mode & 0o222 and os.access(path, os.W_OK))
            else None
        )

    def store(self, texts: Mapping[Path, str]) -> None:
        """Replace these files together, or none of them."""
        try:
            with ExitStack() as drafts:
                for path, text in texts.items() if self._writes else ():
                    drafts.enter_context(replacing(path)).write_bytes(self.stored(path).encoded(text))
                for path in texts:
                    if fault := self.fault(path):
                        raise DataError(f"{path} is left alone: {fault}")
        except OSError as error:
            raise DataError(f"cannot write {next(iter(texts))}: {error.strerror}") from None
        self.changed |= {path.resolve(): text for path, text in texts.items()}

    def patch(self) -> Iterator[bytes]:
        """The changes as a unified diff, with paths from the working folder."""
        for path, text in self.changed.items():
            stored, name = self._stored[path], os.fsencode(Path(os.path.relpath(path)).as_posix())
            old, new = (re.findall(rb"[^\n]*\n|[^\n]+", stored.encoded(one)) for one in (stored.text, text))
            for line in difflib.diff_bytes(
                difflib.unified_diff, old, new, _header(b"a/" + name), _header(b"b/" + name)
            ):
                yield line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n"


def _header(name: bytes) -> bytes:
    """A file's name as git writes it."""
    if re.search(rb'["\\\x00-\x1f]', name):
        return b'"%s"' % re.sub(rb'["\\\x00-\x1f]', lambda match: b"\\%03o" % match[0][0], name)
    return name + b"\t" * (b" " in name)
