"""The texts of a run's files, as they were read and as they now stand, and the one safe way to store them."""

import difflib
import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, nullcontext
from pathlib import Path

from g2lc.data.io.lines import GZIP, StoredText, read_document
from g2lc.errors import DataError
from g2lc.support.files import CAN_COPY_ATTRIBUTES, replacing
from g2lc.support.locks import locked_folders

_LINE = re.compile(rb"[^\n]*\n|[^\n]+")
_QUOTED_BY_GIT = re.compile(rb'["\\\x00-\x1f]')
_WRITABLE = 0o222


class Workspace:
    """Files by their real paths. Unless it `writes`, new texts are only remembered.

    Attributes:
        changed: The new text of each file that was stored.
    """

    def __init__(self, encoding: str | None, writes: bool) -> None:
        self._encoding = encoding
        self._writes = writes
        self._stored: dict[Path, StoredText] = {}
        self.changed: dict[Path, str] = {}

    def locked(self, paths: Sequence[Path], on_wait: Callable[[], object]) -> AbstractContextManager[None]:
        """Return a context in which no other workspace writes these files. One that writes nothing takes no lock."""
        if not self._writes or not paths:
            return nullcontext()
        return locked_folders({path.resolve().parent for path in paths}, on_wait)

    def stored(self, path: Path) -> StoredText:
        """Return a file as it was first read."""
        real = path.resolve()
        if real not in self._stored:
            self._stored[real] = read_document(path, str(path), self._encoding)
        return self._stored[real]

    def text(self, path: Path) -> str:
        """Return a file's text as it now stands."""
        new = self.changed.get(path.resolve())
        return self.stored(path).text if new is None else new

    def forget(self, path: Path) -> None:
        """Let go of a text that has not changed. It is read afresh if it is needed again."""
        real = path.resolve()
        if real not in self.changed:
            self._stored.pop(real, None)

    def fault(self, path: Path) -> str | None:
        """Return why a file cannot be replaced, or None if it can."""
        stored = self.stored(path)
        expected = self.text(path) if self._writes else stored.text
        try:
            content = path.read_bytes()
        except OSError:
            return "it has changed meanwhile"
        if content.startswith(GZIP):
            return "it is packed; save it as plain text"
        if content.decode(stored.encoding, "replace") != stored.mark + expected:
            return "it has changed meanwhile"
        if stored.lacks(expected) or stored.encoded(expected) != content:
            return f"its other bytes would change in {stored.encoding}; save it as UTF-8"
        is_writable = path.stat().st_mode & _WRITABLE and os.access(path, os.W_OK)
        if self._writes and not is_writable:
            return "it is read-only"
        return None

    def store(self, texts: Mapping[Path, str]) -> None:
        """Give these files their new texts. All are drafted and checked before the first is replaced."""
        try:
            with ExitStack() as drafts:
                if self._writes:
                    self._draft(texts, drafts)
                for path in texts:
                    fault = self.fault(path)
                    if fault:
                        raise DataError(f"{path} is left alone: {fault}")
        except OSError as error:
            raise DataError(f"cannot write {next(iter(texts))}: {error.strerror}") from None
        for path, text in texts.items():
            self.changed[path.resolve()] = text

    def _draft(self, texts: Mapping[Path, str], drafts: ExitStack) -> None:
        for path, text in texts.items():
            stored = self.stored(path)
            character = stored.lacks(text)
            if character:
                raise DataError(f"{path} is left alone: its encoding has no {character!r}")
            # Where a new file cannot be given the old one's ACL, the old one is written into.
            draft = drafts.enter_context(replacing(path, in_place=not CAN_COPY_ATTRIBUTES))
            draft.write_bytes(stored.encoded(text))

    def patch(self) -> Iterator[bytes]:
        """Yield the lines of a unified diff of the changes, with paths from the working folder."""
        for path, text in self.changed.items():
            stored = self._stored[path]
            name = os.fsencode(Path(os.path.relpath(path)).as_posix())
            old = _LINE.findall(stored.encoded(stored.text))
            new = _LINE.findall(stored.encoded(text))
            lines = difflib.diff_bytes(difflib.unified_diff, old, new, _header(b"a/" + name), _header(b"b/" + name))
            for line in lines:
                yield line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n"


def _header(name: bytes) -> bytes:
    """Return a file's name as git writes it in a diff."""
    if _QUOTED_BY_GIT.search(name):
        return b'"%s"' % _QUOTED_BY_GIT.sub(lambda match: b"\\%03o" % match[0][0], name)
    return name + b"\t" if b" " in name else name
