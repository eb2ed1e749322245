"""The baseline: the finds that `fix` left on purpose, which `check` then accepts.

A find is known by its rule and a hash of its sentence, so an entry survives every edit outside that sentence. The
sentence itself is not stored, since a document may be more private than the baseline.
"""

import hashlib
import json
import os
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from g2lc.errors import ConfigError, DataError
from g2lc.style.finding import Find, WordRules
from g2lc.style.mending import Left
from g2lc.style.rules_file import absolute
from g2lc.style.walking import Target, repository_of
from g2lc.support.files import replacing
from g2lc.text.stand_ins import STAND_IN

NAME = ".g2lc-baseline.json"
FORMAT_VERSION = 1
_HASH_LENGTH = 16


class Record(NamedTuple):
    """One accepted find. `text` and `reason` are there for a reader of the file."""

    rule: str
    text: str
    reason: str
    sentence: str  # the hash


def _key(find: Find) -> tuple[str, str]:
    """Return a find's rule and the hash of its sentence. Markup and line breaks do not count."""
    setting = find.setting
    sentence = STAND_IN.sub("…", f"{setting.before}[{setting.written}]{setting.after}")
    if find.entry and find.entry.always:
        sentence += " always"  # so that making an entry `always` reopens what was skipped under it
    digest = hashlib.sha256(" ".join(sentence.split()).encode(errors="replace")).hexdigest()
    return find.rule, digest[:_HASH_LENGTH]


def _of_other_rules(records: Iterable[Record], rules: WordRules) -> list[Record]:
    """Return the records that none of these rules can have made.

    A find names an entry in the case that its term has there, and a Vale rule by the text that its pattern matched.
    """
    names = {f"avoid: {phrase}".lower() for phrase in rules.avoid}
    origins: set[str] = set()
    if rules.glossary:
        names.update(entry.rule.lower() for entry in rules.glossary.entries)
        origins.update(f"{entry.origin}: " for pattern in rules.glossary.patterns for entry in pattern.entries)
    prefixes = tuple(origins)
    return [record for record in records if record.rule.lower() not in names and not record.rule.startswith(prefixes)]


class Baseline:
    """One baseline file, which holds the records of the documents under its folder."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._stored = _read(path) if os.path.lexists(path) else {}
        self._records = dict(self._stored)

    def _name(self, document: Path) -> str:
        return absolute(document).relative_to(self.path.parent).as_posix()

    def accepted(self, document: Path, finds: Sequence[Find]) -> dict[Find, str]:
        """Return the finds of a document that the baseline accepts, each with its reason.

        If a sentence occurs more often than it was recorded, none of its finds is accepted: any may be the new one.
        """
        records = self._records.get(self._name(document))
        if not records:
            return {}
        recorded = Counter((record.rule, record.sentence) for record in records)
        reasons = {(record.rule, record.sentence): record.reason for record in records}
        keys = {find: _key(find) for find in finds}
        found = Counter(keys.values())
        return {find: reasons[key] for find, key in keys.items() if found[key] <= recorded[key]}

    def record(self, document: Path, rules: WordRules, left: Iterable[Left]) -> None:
        """Replace a document's records. Those of other rules stay, since another command may use them."""
        name = self._name(document)
        records = []
        for find, reason in left:
            rule, sentence = _key(find)
            records.append(Record(rule, find.text, reason, sentence))
        if self._records.get(name):
            records.extend(_of_other_rules(self._records[name], rules))
        self._records[name] = sorted(records)

    def save(self) -> bool:
        """Write the file if its records have changed, and return whether they have. An empty baseline is deleted."""
        folder = self.path.parent
        # Unlike `Path.exists`, this does not raise for a name that is too long.
        present = [name for name in sorted(self._records) if os.path.exists(folder / name)]  # noqa: PTH110
        records = {name: self._records[name] for name in present if self._records[name]}
        if records == self._stored:
            return False
        files = {name: [record._asdict() for record in own] for name, own in records.items()}
        text = json.dumps({"format_version": FORMAT_VERSION, "files": files}, indent=2, ensure_ascii=False)
        try:
            if records:
                with replacing(self.path) as draft:
                    # The bytes of a file's name that are not UTF-8 become JSON's escapes.
                    draft.write_bytes(f"{text}\n".encode(errors="backslashreplace"))
            else:
                self.path.unlink()
        except OSError as error:
            raise DataError(f"cannot write {self.path}: {error.strerror}") from None
        self._stored = records
        return True


def _read(path: Path) -> dict[str, list[Record]]:
    """Return the records of a baseline file, by document. Raises `ConfigError` if it is damaged."""
    advice = "restore it, or delete it and run `g2lc fix` again"
    if path.is_symlink() or not path.is_file():
        raise ConfigError(f"{path} must be a regular file; {advice}")
    try:
        values = json.loads(path.read_bytes())
        version = values["format_version"]
        if version == FORMAT_VERSION:
            return {name: sorted(map(_record, own)) for name, own in values["files"].items()}
    except OSError as error:
        raise ConfigError(f"cannot read {path}: {error.strerror}") from None
    except (ValueError, RecursionError) as error:
        raise ConfigError(f"{path} is not valid JSON ({error}); {advice}") from None
    except (KeyError, TypeError, AttributeError):
        raise ConfigError(f"{path} is not a baseline; {advice}") from None
    raise ConfigError(f"{path} has the format version {version!r}, and this g2lc reads {FORMAT_VERSION}; upgrade g2lc")


def _record(values: dict[str, str]) -> Record:
    """Return the record for an object of the file. Raises `TypeError` if it is none."""
    record = Record(**values)
    if not all(isinstance(value, str) for value in record):
        raise TypeError("a record holds only strings")
    return record


class Baselines:
    """Finds the baseline of each document of a run. `paths` are those that the user named."""

    def __init__(self, paths: Sequence[Path]) -> None:
        self._named_folders = {absolute(path) for path in paths if absolute(path).is_dir()}
        self._by_path: dict[Path, Baseline] = {}
        self._by_folder: dict[Path, Baseline] = {}

    def of(self, target: Target) -> Baseline:
        """Return the baseline of a document, which may not be on disk yet."""
        folder = absolute(target.path).parent
        if folder not in self._by_folder:
            path = self._locate(folder, target.rules.folder)
            if path not in self._by_path:
                self._by_path[path] = Baseline(path)
            self._by_folder[folder] = self._by_path[path]
        return self._by_folder[folder]

    def _locate(self, folder: Path, rules_folder: Path | None) -> Path:
        """Return the nearest baseline within a folder's project, or else the place for a new one.

        That is beside the rules file, or else at the top of the repository, or else in the folder that was named.
        """
        folders = [folder, *folder.parents]
        repository = repository_of(folder)
        if repository:
            folders = folders[: folders.index(repository) + 1]
        for one in folders:
            if os.path.lexists(one / NAME):
                return one / NAME
        if rules_folder and rules_folder in folders:
            return rules_folder / NAME
        if repository:
            return repository / NAME
        named = [one for one in folders if one in self._named_folders]
        return (named[-1] if named else folder) / NAME

    def save(self) -> list[Path]:
        """Write each baseline that has changed, and return their paths."""
        return [path for path, baseline in self._by_path.items() if baseline.save()]
