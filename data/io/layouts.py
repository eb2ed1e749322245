"""The two kinds of output row, a search's result and a verdict of `verify`, and how each is laid out in a file."""

import re
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Mapping
from typing import Any

from g2lc.result import OUTPUT_FIELDS

NOTES = "meaning_notes"  # a table's column that has the `meaning_changes` in words


def in_words(changes: Iterable[Mapping[str, Any]]) -> str:
    """Return a row's meaning changes on one line, such as `lost: "most"; added: "all"`."""
    return "; ".join(f'{change["kind"]}: "{" ".join(change["text"].split())}"' for change in changes)


class Layout(ABC):
    """What the writers need to know of one kind of output row."""

    fields: tuple[str, ...]  # those that g2lc adds to a row, in the order of their columns
    on_the_sheet: tuple[str, ...]  # those that a workbook has beside the user's columns. "option" is every option

    def columns(self, names: Collection[str]) -> list[str]:
        """Return the input's columns and then ours. A file of results has an `error` column even if no row failed."""
        ours = [name for name in self.fields if name in names or (name == "error" and self.fields[0] in names)]
        return [*(name for name in names if name not in self.fields), *ours]

    @abstractmethod
    def options(self, row: Mapping[str, Any]) -> list[str]:
        """Return the texts that get a column each, if there are several."""

    @abstractmethod
    def line(self, row: Mapping[str, Any]) -> str:
        """Return the row as plain text. It is one line whatever the row, so that output lines match input lines."""

    @abstractmethod
    def has_failed(self, row: Mapping[str, Any]) -> bool:
        """Return whether the row makes its command exit with status 1."""


class _Results(Layout):
    fields = OUTPUT_FIELDS
    on_the_sheet = ("output", "option", "caveat", "error", "rejected", "meaning_changes")

    def options(self, row: Mapping[str, Any]) -> list[str]:
        return [alternative["output"] for alternative in row.get("alternatives") or ()]

    def line(self, row: Mapping[str, Any]) -> str:
        return "\t".join(re.sub(r"\r\n|[\n\r]", " ", text) for text in self.options(row))

    def has_failed(self, row: Mapping[str, Any]) -> bool:
        return "error" in row


class _Verdicts(Layout):
    fields = ("faithful", "confidence", "meaning_changes", "error")
    on_the_sheet = fields

    def options(self, row: Mapping[str, Any]) -> list[str]:
        return []

    def line(self, row: Mapping[str, Any]) -> str:
        verdict = {True: "faithful", False: "not faithful", None: "not checked"}[row["faithful"]]
        return f"{verdict}\t{in_words(row['meaning_changes'])}".rstrip("\t")

    def has_failed(self, row: Mapping[str, Any]) -> bool:
        return not row["faithful"]


RESULTS: Layout = _Results()
VERDICTS: Layout = _Verdicts()
