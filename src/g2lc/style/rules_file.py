"""The rules for each file of a run: those of the nearest `.g2lc.yaml`, and of the command line."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from g2lc.data.io.glossaries import glossary_of, read_glossary
from g2lc.data.io.glossary_table import PAIR_MARK
from g2lc.data.io.yaml_values import read_yaml, with_nulls
from g2lc.documents.formats import known_format
from g2lc.errors import ConfigError, RequestError
from g2lc.glossary.glossary import Glossary
from g2lc.support import settings

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

    from g2lc.request import Request

NAME = ".g2lc.yaml"
_KEYS = ("glossary", "avoid", "inflect", "include", "exclude")


def absolute(path: Path) -> Path:
    """With no `..`, but with its symbolic links, by which a user knows it."""
    return Path(os.path.normpath(path.expanduser().absolute()))


def patterns(lines: Sequence[str]) -> "GitIgnoreSpec":
    """As `.gitignore` has them."""
    from pathspec import GitIgnoreSpec

    return GitIgnoreSpec.from_lines(lines)


@dataclass(frozen=True)
class Rules:
    """A glossary and bans, and the files under `folder` that they are for."""

    glossary: Glossary | None = None
    avoid: tuple[str, ...] = ()
    inflect: bool = False
    folder: Path | None = None
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.glossary or self.avoid)

    @cached_property
    def request(self) -> "Request":
        """The rules as a request with no source."""
        from g2lc.request import Request

        return Request(glossary=self.glossary, avoid=self.avoid, inflect=self.inflect)

    @cached_property
    def _specs(self) -> "dict[tuple[str, ...], GitIgnoreSpec]":
        return {lines: patterns(lines) for lines in (self.include, self.exclude) if lines}

    def _names(self, lines: tuple[str, ...], path: Path) -> bool:
        inside = path.relative_to(self.folder) if self.folder and path.is_relative_to(self.folder) else path
        return bool(lines) and self._specs[lines].match_file(inside)

    def excludes(self, path: Path) -> bool:
        return self._names(self.exclude, path)

    def takes_from_a_folder(self, path: Path) -> bool:
        """`include` adds JSON and YAML files. If it names anything else, it is the whole list."""
        format = known_format(path)
        only_adds = all((own := known_format(line)) and own.is_data for line in self.include)
        return format is not None and ((only_adds and not format.is_data) or self._names(self.include, path))


class RuleBook:
    """Gives each file its rules. Those of the command line add to those of a rules file."""

    def __init__(
        self, glossaries: Sequence[Path], avoid: Sequence[Any], inflect: bool, named: Path | None, encoding: str | None
    ) -> None:
        self._encoding, self._read_glossary = encoding, cache(partial(read_glossary, encoding=encoding))
        self._glossaries = [self._read_glossary(path.expanduser()) for path in glossaries]
        self._avoid, self._inflect = _checked(avoid=avoid).get("avoid", ()), inflect
        self._of_folder = cache(self._nearest)
        self._named = None if named is None else self._read(named.expanduser())
        self.unread: dict[str, None] = {}  # the Vale rules that are of other kinds

    def for_file(self, path: Path) -> Rules:
        rules = self._of_folder(absolute(path).parent) if self._named is None else self._named
        self.unread |= dict.fromkeys(rules.glossary.unread if rules.glossary else ())
        return rules

    def _nearest(self, folder: Path) -> Rules:
        for name in (NAME, ".g2lc.yml"):
            if (folder / name).is_file():
                return self._read(folder / name)
        return self._rules([], {}) if folder == folder.parent else self._of_folder(folder.parent)

    def _rules(self, glossaries: list[Glossary], fields: Mapping[str, Any]) -> Rules:
        glossaries = list(dict.fromkeys([*glossaries, *self._glossaries]))
        glossary = Glossary.joined(glossaries) if glossaries else None
        avoid = tuple(dict.fromkeys([*fields.get("avoid", ()), *self._avoid]))
        return Rules(glossary=glossary, avoid=avoid, inflect=self._inflect or fields.get("inflect", False))

    def _read(self, path: Path) -> Rules:
        values = read_yaml(path, self._encoding) or {}
        if not isinstance(values, dict):
            raise ConfigError(f"{path} must hold `key: value` lines")
        for key in values.keys() - set(_KEYS):
            raise ConfigError(f"{path}: unknown key {key!r}; {settings.suggest(key, _KEYS)}")
        try:
            fields = _checked(avoid=values.get("avoid"), inflect=values.get("inflect"))
        except RequestError as error:
            raise ConfigError(f"{path}: {error}") from None
        given = _listed(values.get("glossary"))
        written = [one for one in given if not isinstance(one, str)]
        glossaries = [self._named_in(path, one) for one in given if isinstance(one, str)]
        glossaries += [glossary_of(list(map(with_nulls, written)), f"{path}, glossary")] if written else []
        include, exclude = (_patterns_of(path, key, _listed(values.get(key))) for key in ("include", "exclude"))
        return replace(self._rules(glossaries, fields), folder=absolute(path).parent, include=include, exclude=exclude)

    def _named_in(self, path: Path, text: str) -> Glossary:
        """A file from the rules file's folder, or lines of pairs."""
        if PAIR_MARK.search(text) or "\n" in text:
            return glossary_of(text, f"{path}, glossary")
        if "\0" in text:
            raise ConfigError(f"{path}: {text!r} is no file's name")
        return self._read_glossary(path.parent / os.path.expanduser(text))  # noqa: PTH111


def _checked(**fields: Any) -> dict[str, Any]:
    """As a request has them. With none, pydantic is not imported."""
    if not any(fields.values()):
        return {}
    from g2lc.constraints.columns import read_fields

    return read_fields({name: value for name, value in fields.items() if value})


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value] if value else []


def _patterns_of(path: Path, key: str, lines: list[Any]) -> tuple[str, ...]:
    if not all(isinstance(line, str) for line in lines):
        raise ConfigError(f"{path}: `{key}` must be a list of patterns, such as docs/*.md")
    lines = [f"/{line[2:]}" if line.startswith("./") else line for line in lines]
    try:
        patterns(lines) if lines else None
    except ValueError as error:
        raise ConfigError(f"{path}: `{key}`: {error}") from None
    return tuple(lines)
