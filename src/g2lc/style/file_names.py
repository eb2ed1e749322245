"""What a file's path says of it: that it holds no prose, or that it is in a language other than English."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from g2lc.documents.formats import known_format
from g2lc.documents.languages import has_form_of_tag, is_english_tag, is_foreign_tag

_KINDS = {
    "a licence": re.compile(
        r"(?i:(?:un)?licen[cs]e(?:[-_.].*)?|(?:copying|notice)(?:\.\w+)?)"
        r"|(?:[\w.]+[-_])*(?:LICEN[CS]ES?|COPYING\d?|COPYRIGHT|NOTICES?|PATENTS|EULA|OFL)(?:[-_.].*)?"
    ),
    "a file for programs": re.compile(
        r"(?i:(?:.*(?:requirements|constraints).*|cmakelists|robots|runtime|sources|top_level|entry_points)\.txt)"
        r"|(?:[A-Z][a-z]+|GNUmake|make|just)file|CODEOWNERS"
        r"|(?:package|composer|[jt]sconfig|.*-lock)\.(?:json|yaml)"
        r"|\.[^.]+|\..*\.(?:json|ya?ml)"  # settings, among them g2lc's own rules and baseline
    ),
    "another program's working file": re.compile(r"(?:~\$|\._|\.#).*"),
}
_LOCALE_FOLDERS = ("i18n", "l10n", "lang", "langs", "languages", "locale", "locales", "_locales", "translations")


def kind_without_prose(path: Path) -> str | None:
    """Return what a file is, such as "a licence", if nobody may reword it. Otherwise return None."""
    if path.parent.name == "LICENSES":
        return "a licence"
    for kind, pattern in _KINDS.items():
        if pattern.fullmatch(path.name):
            return kind
    if not path.suffix and _is_script(path):
        return "a script"
    return None


def _is_script(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(2) == b"#!"


class PathLanguages:
    """Reads the language tags in the paths of a run's files.

    Many tags are everyday names too: `it`, `hr`, `os`. So a tag counts only where a locale file has it, or where the
    same place also has English.
    """

    def __init__(self) -> None:
        self._english_names = cache(_english_names)

    def foreign_tag(self, path: Path, top: Path | None) -> str | None:
        """Return the tag by which a file's path names a language other than English, or None. The nearest counts.

        Args:
            path: The file's absolute path.
            top: The project's folder. Its name, and those above it, do not count.
        """
        format = known_format(path)
        is_locale_file = format is not None and (format.is_data or format.name == "po")
        for front, tag in _endings(path.stem):
            if is_english_tag(tag):
                return None
            if self._is_place_in_name(path, front, tag, is_locale_file) and is_foreign_tag(tag):
                return tag
        for folder in path.parents:
            if folder == top or is_english_tag(folder.name):
                break
            holds_locale_file = is_locale_file and folder == path.parent
            if self._is_place_for_folder(folder, holds_locale_file) and is_foreign_tag(folder.name):
                return folder.name
        return None

    def _is_place_in_name(self, path: Path, front: str, tag: str, is_locale_file: bool) -> bool:
        """Return True if the end of a file's name stands where a language would."""
        stands_apart = not front or front.endswith(".")
        if is_locale_file and stands_apart and (not _may_be_a_word(tag) or _is_for_locales(path.parent)):
            return True
        if front + path.suffix in self._english_names(path.parent):
            return True
        original = front[:-1]
        may_be_translation = bool(original) and (front.endswith(".") or original.upper() == "README")
        return may_be_translation and (path.parent / (original + path.suffix)).is_file()

    def _is_place_for_folder(self, folder: Path, holds_locale_file: bool) -> bool:
        """Return True if a folder stands where that of a language would."""
        if not has_form_of_tag(folder.name):
            return False
        if _is_for_locales(folder.parent) or "" in self._english_names(folder.parent):
            return True
        has_region = "-" in folder.name or "_" in folder.name
        if has_region or (folder / "LC_MESSAGES").is_dir():
            return True
        return holds_locale_file and not _may_be_a_word(folder.name)


def _endings(stem: str) -> Iterator[tuple[str, str]]:
    """Yield each ending of a name that has the form of a tag, after what is before it: "app." and "pt-BR"."""
    starts = [0, *(separator.end() for separator in re.finditer(r"[-_.]", stem))]
    for start in starts:
        if has_form_of_tag(stem[start:]):
            yield stem[:start], stem[start:]


def _may_be_a_word(tag: str) -> bool:
    """Return True for a tag of three letters, such as "sms", which is more often something else."""
    return len(tag) == 3


def _is_for_locales(folder: Path) -> bool:
    return folder.name.lower() in _LOCALE_FOLDERS


def _english_names(folder: Path) -> frozenset[str]:
    """Return the names in a folder that have a tag for English, without it: "app..json" for "app.en.json"."""
    try:
        paths = [path for path in folder.iterdir() if "en" in path.name]
    except OSError:
        return frozenset()
    names = set()
    for path in paths:
        for front, tag in _endings(path.stem):
            if is_english_tag(tag):
                names.add(front + path.suffix)
    return frozenset(names)
