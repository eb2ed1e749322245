"""The files of a run: those that were named, and the documents in the folders that were, less what git ignores."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from g2lc.documents.document import Format
from g2lc.documents.formats import format_of
from g2lc.errors import ConfigError, DataError
from g2lc.style.rules_file import NAME, RuleBook, Rules, absolute, patterns

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

_NOT_OURS = (".git", ".hg", ".svn", "node_modules")
# Text that programs read, or that nobody may reword.
_NO_DOCUMENT = re.compile(
    r"(?i)(?:.*(?:requirements|constraints).*|cmakelists|robots|runtime|sources|top_level|entry_points)\.txt"
    r"|(?:licen[cs]e|copying|notice)(?:[-_].*)?\.\w+"
)
_Ignores = tuple[tuple[Path, "GitIgnoreSpec"], ...]  # each with its folder, the nearest first


class Target(NamedTuple):
    """A file of the run. Its `path` is as the user would name it."""

    path: Path
    format: Format
    rules: Rules


def repository_of(folder: Path) -> Path | None:
    return next((one for one in (folder, *folder.parents) if (one / ".git").exists()), None)


def _with_ignores(ignores: _Ignores, folder: Path) -> _Ignores:
    for file in (folder / ".git" / "info" / "exclude", folder / ".gitignore"):
        lines = file.read_text("utf-8-sig", "replace").splitlines() if file.is_file() else []
        ignores = ((folder, patterns(list(filter(_is_pattern, lines)))), *ignores) if lines else ignores
    return ignores


def _is_pattern(line: str) -> bool:
    """git passes over a line that is malformed."""
    with suppress(ValueError):
        return patterns([line]) is not None
    return False


def _is_ignored(ignores: _Ignores, path: Path, is_folder: bool) -> bool:
    verdicts = (
        spec.check_file(path.relative_to(folder).as_posix() + "/" * is_folder).include for folder, spec in ignores
    )
    return next((verdict for verdict in verdicts if verdict is not None), False)


def files_under(folder: Path) -> Iterator[Path]:
    """By name. A symbolic link is not followed, as it may lead out of the folder."""
    top, ignores = absolute(folder), _Ignores()
    root = repository_of(top)
    for parent in reversed(top.parents) if root else ():
        ignores = _with_ignores(ignores, parent) if root and parent.is_relative_to(root) else ignores
    waiting = [(top, ignores)]
    while waiting:
        here, ignores = waiting.pop()
        ignores = _with_ignores(ignores, here)
        with os.scandir(here) as listing:
            entries = sorted((entry for entry in listing if not entry.is_symlink()), key=lambda entry: entry.name)
        kept = [(Path(one.path), one) for one in entries if not _is_ignored(ignores, Path(one.path), one.is_dir())]
        yield from (folder / path.relative_to(top) for path, entry in kept if entry.is_file())
        inner = (path for path, entry in reversed(kept) if entry.is_dir() and entry.name not in _NOT_OURS)
        waiting += [(path, ignores) for path in inner if not (path / "pyvenv.cfg").exists()]


def _in_folder(folder: Path, book: RuleBook) -> Iterator[tuple[Path, Rules]]:
    for path in files_under(folder):
        rules = book.for_file(path)
        if rules.takes_from_a_folder(absolute(path)) and not _NO_DOCUMENT.fullmatch(path.name) and path.name != NAME:
            yield path, rules


def _named(path: Path, book: RuleBook) -> list[Target] | DataError:
    """A glossary that cannot be read is no fault of this path, and its error ends the run."""
    try:
        files = list(_in_folder(path, book)) if path.is_dir() else [(path, book.for_file(path))]
    except OSError as error:
        return DataError(f"cannot read {error.filename}: {error.strerror}")
    if not (files and (path.is_dir() or path.is_file())):
        return DataError(f"{path} holds no documents" if path.is_dir() else f"there is no file {path}")
    try:
        targets = [Target(file, format_of(file), rules) for file, rules in files if not rules.excludes(absolute(file))]
    except DataError as error:
        return error
    return DataError(f"{path} holds only documents that are excluded") if path.is_dir() and not targets else targets


def targets_of(paths: Sequence[Path], book: RuleBook) -> tuple[list[Target], list[DataError]]:
    """Each file that has rules, once, and the error of each path that cannot be used."""
    found, errors = dict[Path, Target](), list[DataError]()
    for path in paths:
        named = _named(path.expanduser(), book)
        errors += [named] if isinstance(named, DataError) else []
        for target in () if isinstance(named, DataError) else named:
            found.setdefault(target.path.resolve(), target)
    ruled = [target for target in found.values() if target.rules]
    if found and not ruled:
        raise ConfigError(f"there are no rules: pass --glossary or --avoid, or write a {NAME}")
    return ruled, errors
