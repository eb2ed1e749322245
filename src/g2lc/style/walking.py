"""The files of a run: those that were named, and the documents in the folders that were, less what git ignores."""

import os
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from g2lc.documents.document import Format
from g2lc.documents.formats import format_of
from g2lc.errors import ConfigError, DataError
from g2lc.style.file_names import PathLanguages, kind_without_prose
from g2lc.style.rules_file import NAME, RuleBook, Rules, absolute, patterns
from g2lc.support.files import expanded

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

_NOT_OURS = (".git", ".hg", ".svn", "node_modules")
_Ignores = tuple[tuple[Path, "GitIgnoreSpec"], ...]  # each with its folder, the nearest first


class Target(NamedTuple):
    """A file of the run. Its `path` is as the user would name it."""

    path: Path
    format: Format
    rules: Rules


class Selection(NamedTuple):
    """The files that a command's paths stand for.

    Attributes:
        targets: Each file that has rules, once.
        notes: A line for each file that was named and is left, with the reason.
        errors: The error of each path that cannot be used.
    """

    targets: list[Target]
    notes: list[str]
    errors: list[DataError]


def repository_of(folder: Path) -> Path | None:
    """Return the top of the git repository that a folder is in, or None."""
    for candidate in (folder, *folder.parents):
        if (candidate / ".git").exists():
            return candidate
    return None


def _with_ignores(ignores: _Ignores, folder: Path) -> _Ignores:
    """Return the patterns that git ignores in a folder, given those from above it."""
    for file in (folder / ".git" / "info" / "exclude", folder / ".gitignore"):
        if file.is_file():
            lines = file.read_text("utf-8-sig", "replace").splitlines()
            spec = patterns([line for line in lines if _is_pattern(line)])
            ignores = ((folder, spec), *ignores)
    return ignores


def _is_pattern(line: str) -> bool:
    """Return False for a malformed line, which git passes over."""
    try:
        patterns([line])
    except ValueError:
        return False
    return True


def _is_ignored(ignores: _Ignores, path: Path, is_folder: bool) -> bool:
    for folder, spec in ignores:
        name = path.relative_to(folder).as_posix()
        verdict = spec.check_file(f"{name}/" if is_folder else name).include
        if verdict is not None:
            return verdict
    return False


def _ignores_above(folder: Path) -> _Ignores:
    ignores: _Ignores = ()
    root = repository_of(folder)
    for parent in reversed(folder.parents):
        if root and parent.is_relative_to(root):
            ignores = _with_ignores(ignores, parent)
    return ignores


def files_under(folder: Path) -> Iterator[Path]:
    """Yield the files under a folder by name. A symbolic link is not followed, as it may lead out of the folder."""
    top = absolute(folder)
    waiting = [(top, _ignores_above(top))]
    while waiting:
        here, ignores = waiting.pop()
        ignores = _with_ignores(ignores, here)
        with os.scandir(here) as listing:
            entries = sorted(listing, key=lambda entry: entry.name)
        subfolders = []
        for entry in entries:
            path = Path(entry.path)
            if entry.is_symlink() or _is_ignored(ignores, path, entry.is_dir()):
                continue
            if entry.is_file():
                yield folder / path.relative_to(top)
            elif entry.is_dir() and entry.name not in _NOT_OURS and not (path / "pyvenv.cfg").exists():
                subfolders.append((path, ignores))
        waiting.extend(reversed(subfolders))


class _UnusablePathError(DataError):
    """A path cannot be used. The run goes on, as it does not after the error of a glossary."""


class _Selector:
    """Gathers the targets of a run, one path at a time."""

    def __init__(self, book: RuleBook) -> None:
        self._book = book
        self._languages = PathLanguages()
        self._repository_of = cache(repository_of)
        self._named: set[Path] = set()
        self.targets: dict[object, Target] = {}  # by what tells one file from another
        self.notes: list[str] = []

    def add(self, path: Path) -> None:
        """Add a file, or the documents in a folder. Raises `OSError` or `_UnusablePathError`."""
        if path.is_dir():
            self._add_folder(path)
        elif path.is_file():
            self._add_file(path)
        else:
            raise _UnusablePathError(f"there is no file {path}")

    def _add_file(self, path: Path) -> None:
        rules = self._book.for_file(path)
        if rules.excludes(absolute(path)):
            return
        kind = kind_without_prose(absolute(path))
        if kind:
            self.notes.append(f"{path} is left alone: it is {kind}")
            return
        try:
            target = Target(path, format_of(path), rules)
        except DataError as error:
            raise _UnusablePathError(str(error)) from None
        tag = self._foreign_tag(path, rules)
        if tag:
            self.notes.append(f"{path} is left alone: {tag!r} in its path names a language other than English")
            return
        self._named.add(path)
        self._keep(target)

    def _add_folder(self, folder: Path) -> None:
        documents = []
        for path in files_under(folder):
            rules = self._book.for_file(path)
            if rules.takes_from_a_folder(absolute(path)) and not kind_without_prose(path):
                documents.append(Target(path, format_of(path), rules))
        if not documents:
            raise _UnusablePathError(f"{folder} holds no documents")
        included = [target for target in documents if not target.rules.excludes(absolute(target.path))]
        if not included:
            raise _UnusablePathError(f"{folder} holds only documents that are excluded")
        foreign = []
        for target in included:
            if self._foreign_tag(target.path, target.rules):
                foreign.append(target.path)
            else:
                self._keep(target)
        if foreign:
            more = f" and {len(foreign) - 1} more" if len(foreign) > 1 else ""
            self.notes.append(f"left alone, as the path names a language other than English: {foreign[0]}{more}")

    def _foreign_tag(self, path: Path, rules: Rules) -> str | None:
        path = absolute(path)
        has_own_rules = rules.folder is not None and path.is_relative_to(rules.folder)
        top = rules.folder if has_own_rules else self._repository_of(path.parent)
        return self._languages.foreign_tag(path, top)

    def _keep(self, target: Target) -> None:
        """Add a target, unless the file is there already under another name."""
        status = target.path.stat()
        identity = (status.st_dev, status.st_ino) if status.st_nlink > 1 else target.path.resolve()
        self.targets.setdefault(identity, target)

    def drop_glossaries(self) -> None:
        """Take out the files that the rules were read from, in which each term would be replaced."""
        for identity, target in list(self.targets.items()):
            if self._book.has_read(target.path):
                del self.targets[identity]
                if target.path in self._named:
                    self.notes.append(f"{target.path} is left alone: it holds the rules")


def select_files(paths: Sequence[Path], book: RuleBook) -> Selection:
    """Return the files that a command's paths stand for. Raises `ConfigError` if none of them has rules."""
    selector = _Selector(book)
    errors: list[DataError] = []
    for path in paths:
        try:
            selector.add(path if os.path.lexists(path) else expanded(path))
        except OSError as error:
            errors.append(DataError(f"cannot read {error.filename}: {error.strerror}"))
        except _UnusablePathError as error:
            errors.append(error)
    selector.drop_glossaries()
    targets = [target for target in selector.targets.values() if target.rules]
    if selector.targets and not targets:
        raise ConfigError(f"there are no rules: pass --glossary or --avoid, or write a {NAME}")
    return Selection(targets, selector.notes, errors)
