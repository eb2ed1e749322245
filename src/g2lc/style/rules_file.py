"""The rules for each file of a run: those of the nearest `.g2lc.yaml`, and of the command line."""

import os
import reprlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from g2lc.data.io.glossaries import PAIR_MARK, glossary_of, read_glossary
from g2lc.data.io.yaml_values import read_yaml, with_nulls
from g2lc.documents.formats import known_format
from g2lc.errors import ConfigError, RequestError
from g2lc.glossary.glossary import Glossary
from g2lc.support import settings
from g2lc.support.files import expanded
from g2lc.text.cells import NO_VALUE
from g2lc.text.phrases import read_avoid

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

NAME = ".g2lc.yaml"
_NAMES = (NAME, ".g2lc.yml")
_KEYS = ("glossary", "avoid", "inflect", "include", "exclude")


def absolute(path: Path) -> Path:
    """Return a path from the root, with no `..` but with its symbolic links, by which a user knows it."""
    if not os.path.lexists(path):
        path = expanded(path)
    return Path(os.path.normpath(path.absolute()))


def patterns(lines: Sequence[str]) -> "GitIgnoreSpec":
    """Compile patterns as `.gitignore` has them. Raises `ValueError` for one that is malformed."""
    from pathspec import GitIgnoreSpec

    return GitIgnoreSpec.from_lines(lines)


@dataclass(frozen=True)
class Rules:
    """A glossary and bans, and the files under `folder` that they are for. It is false if it has neither."""

    glossary: Glossary | None = None
    avoid: tuple[str, ...] = ()
    inflect: bool = False
    folder: Path | None = None
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.glossary or self.avoid)

    @cached_property
    def _included(self) -> "GitIgnoreSpec":
        return patterns(self.include)

    @cached_property
    def _excluded(self) -> "GitIgnoreSpec":
        return patterns(self.exclude)

    @cached_property
    def _includes_only_data(self) -> bool:
        formats = [known_format(line) for line in self.include]
        return all(format is not None and format.is_data for format in formats)

    def _from_folder(self, path: Path) -> Path:
        if self.folder and path.is_relative_to(self.folder):
            return path.relative_to(self.folder)
        return path

    def excludes(self, path: Path) -> bool:
        """Return True if a file is to be passed over, even where it is named."""
        return bool(self.exclude) and self._excluded.match_file(self._from_folder(path))

    def takes_from_a_folder(self, path: Path) -> bool:
        """Return True if a file counts when its folder is named.

        `include` adds JSON and YAML files. If it names anything else, it is the whole list.
        """
        format = known_format(path)
        if format is None:
            return False
        if self._includes_only_data and not format.is_data:
            return True
        return bool(self.include) and self._included.match_file(self._from_folder(path))


class RuleBook:
    """Gives each file its rules. Those of the command line add to those of a rules file.

    Args:
        glossaries: The files of `--glossary`.
        avoid: The bans of `--avoid`.
        inflect: Whether `--inflect` was given.
        named: The file of `--rules`, which stands in for each file's nearest one.
        encoding: That of `--encoding`.

    Attributes:
        unread: As its keys, the Vale rules that are not applied because they are of other kinds.
    """

    def __init__(
        self, glossaries: Sequence[Path], avoid: Sequence[Any], inflect: bool, named: Path | None, encoding: str | None
    ) -> None:
        self._encoding = encoding
        self._sources: set[Path] = set()
        self._glossary_in = cache(self._read_glossary)
        self._for_folder = cache(self._nearest)
        self._glossaries = [self._glossary_in(expanded(path)) for path in glossaries]
        self._avoid = read_avoid(avoid)
        self._inflect = inflect
        self._named = None if named is None else self._read_rules(expanded(named))
        self.unread: dict[str, None] = {}

    def for_file(self, path: Path) -> Rules:
        """Return the rules of a file. Raises `ConfigError` or `DataError` if they cannot be read."""
        rules = self._for_folder(absolute(path).parent) if self._named is None else self._named
        if rules.glossary:
            self.unread.update(dict.fromkeys(rules.glossary.unread))
        return rules

    def has_read(self, path: Path) -> bool:
        """Return True if rules were read from a file, or from the Vale style that it is a rule of."""
        real = path.resolve()
        return real in self._sources or (real.suffix in (".yml", ".yaml") and real.parent in self._sources)

    def _nearest(self, folder: Path) -> Rules:
        for name in _NAMES:
            if (folder / name).is_file():
                return self._read_rules(folder / name)
        if folder == folder.parent:
            return self._with_command_line([], (), inflect=False)
        return self._for_folder(folder.parent)

    def _with_command_line(self, glossaries: Sequence[Glossary], avoid: Sequence[str], inflect: bool) -> Rules:
        glossaries = list(dict.fromkeys([*glossaries, *self._glossaries]))
        return Rules(
            glossary=Glossary.joined(glossaries) if glossaries else None,
            avoid=tuple(dict.fromkeys([*avoid, *self._avoid])),
            inflect=inflect or self._inflect,
        )

    def _read_glossary(self, path: Path) -> Glossary:
        glossary = read_glossary(path, self._encoding)
        self._sources.add(path.resolve())
        return glossary

    def _read_rules(self, path: Path) -> Rules:
        values = read_yaml(path, self._encoding) or {}
        self._sources.add(path.resolve())
        if not isinstance(values, dict):
            raise ConfigError(f"{path} must hold `key: value` lines")
        for key in values:
            if key not in _KEYS:
                raise ConfigError(f"{path}: unknown key {key!r}; {settings.suggest(key, _KEYS)}")
        try:
            avoid = read_avoid(values.get("avoid") or [])
        except RequestError as error:
            raise ConfigError(f"{path}: {error}") from None
        inflect = _truth(path, "inflect", values.get("inflect"))
        rules = self._with_command_line(self._glossaries_of(path, values.get("glossary")), avoid, inflect)
        return replace(
            rules,
            folder=absolute(path).parent,
            include=_patterns_of(path, "include", values.get("include")),
            exclude=_patterns_of(path, "exclude", values.get("exclude")),
        )

    def _glossaries_of(self, path: Path, value: Any) -> list[Glossary]:
        """Return the glossaries that a rules file names, and then one of the entries that it writes out."""
        glossaries = []
        entries = []
        for item in _listed(value):
            if isinstance(item, str):
                glossaries.append(self._glossary_named(path, item))
            else:
                entries.append(with_nulls(item))
        if entries:
            glossaries.append(glossary_of(entries, f"{path}, glossary"))
        return glossaries

    def _glossary_named(self, path: Path, text: str) -> Glossary:
        """Return the glossary for a text of a rules file: lines of pairs, or a path from the file's folder."""
        if PAIR_MARK.search(text) or "\n" in text:
            return glossary_of(text, f"{path}, glossary")
        if "\0" in text:
            raise ConfigError(f"{path}: {text!r} is no file's name")
        return self._glossary_in(path.parent / expanded(text))


def _listed(value: Any) -> list[Any]:
    if isinstance(value, list):
        return value
    return [value] if value else []


def _truth(path: Path, key: str, value: Any) -> bool:
    word = str(value or "").strip().lower()
    if word in ("true", "t", "yes", "y", "on", "1"):
        return True
    if word in ("false", "f", "no", "n", "off", "0", "~", *NO_VALUE):
        return False
    raise ConfigError(f"{path}: {key} must be true or false, not {reprlib.repr(value)}")


def _patterns_of(path: Path, key: str, value: Any) -> tuple[str, ...]:
    """Return the patterns under a key of a rules file. Raises `ConfigError` if they are malformed."""
    lines = []
    for line in _listed(value):
        if not isinstance(line, str):
            raise ConfigError(f"{path}: `{key}` must be a list of patterns, such as docs/*.md")
        lines.append(line.removeprefix(".") if line.startswith("./") else line)
    if lines:  # pathspec is slow to import
        try:
            patterns(lines)
        except ValueError as error:
            raise ConfigError(f"{path}: `{key}`: {error}") from None
    return tuple(lines)
