"""From a call's arguments and a row to a request."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any

from g2lc.constraints.columns import Columns, field_named, read_fields
from g2lc.constraints.own_rule import OwnRule
from g2lc.constraints.references import FILLED_FIELDS, fill_references, referenced_names
from g2lc.constraints.target import Scorer, Target
from g2lc.data.io.glossaries import read_glossaries
from g2lc.errors import RequestError
from g2lc.recipe import Recipe
from g2lc.request import FIELDS, Request
from g2lc.support import settings
from g2lc.tasks.registry import TASKS, columns_of
from g2lc.tasks.task import Task
from g2lc.text.cells import split_bans


def read_arguments(task: Task, arguments: Mapping[str, Any]) -> dict[str, Any]:
    """Return the arguments of a call or a command as checked request fields.

    They differ from a row's cells in three ways: a string is one keyword, a glossary is named by its path, and any
    name that is no field is refused.
    """
    for name in arguments:
        if name not in FIELDS:
            raise RequestError(f"unknown option {name!r}; {settings.suggest(name, FIELDS)}")
    fields = dict(arguments)
    if _is_text(fields.get("keywords")):
        fields["keywords"] = [fields["keywords"]]
    if _is_text(fields.get("avoid")):
        fields["avoid"] = split_bans(fields["avoid"])
    paths = _glossary_paths(fields.get("glossary"))
    if paths:
        fields["glossary"] = read_glossaries(paths)
    if callable(fields.get("toward")):
        fields["toward"] = Scorer.of(fields["toward"])
    return read_fields(fields, columns_of(task))


def _is_text(value: object) -> bool:
    return isinstance(value, str) and bool(value.strip())


def _glossary_paths(glossary: object) -> list[Path]:
    """Return the files that a `glossary` argument names. There are none if it holds the entries itself."""
    items = glossary if isinstance(glossary, list | tuple) else [glossary]
    paths = [Path(item) for item in items if isinstance(item, str | PathLike)]
    return paths if len(paths) == len(items) else []


class RequestReader:
    """Reads rows as requests, under a recipe and the run's own fields.

    `defaults` are those fields, already checked. A row's lists join theirs, and its other fields win.
    """

    def __init__(self, recipe: Recipe, defaults: Mapping[str, Any]) -> None:
        self.defaults = dict(defaults)
        self._rules = [OwnRule.of(name, values) for name, values in recipe.constraints.items() if values is not None]
        self._threshold = _threshold_of(recipe)
        # Only these differ from row to row, so that a long list of bans is not searched for braces again.
        self._with_references = [name for name in FILLED_FIELDS if referenced_names(defaults.get(name))]
        own = [column for rule in self._rules for column in rule.kind.columns]
        for name in self._with_references:
            own.extend(referenced_names(defaults[name]))
        self._columns = replace(columns_of(TASKS[recipe.task]), own=own)

    def columns(self, row: Mapping[Any, Any] | None = None, own_columns: Collection[str] = ()) -> Columns:
        """Return what the columns mean, in any row of the run or in this one."""
        own = [*own_columns, *self._columns.own]
        for name, value in (row or {}).items():
            if field_named(name) in FILLED_FIELDS:
                own.extend(referenced_names(value))
        return replace(self._columns, own=own)

    def read(self, row: Mapping[Any, Any], own_columns: Collection[str] = ()) -> Request:
        """Return a row's request. Raises `RequestError` if a field is wrong, or misspelt and not in `own_columns`."""
        stated = fill_references(read_fields(row, self.columns(row, own_columns)), row)
        to_fill = {name: self.defaults[name] for name in self._with_references}
        if "instruction" in stated:
            to_fill.pop("instruction", None)
        defaults = self.defaults | fill_references(to_fill, row)
        rules = tuple(rule.for_row(row) for rule in self._rules)
        fields = _joined(defaults, stated)
        if callable(fields.get("toward")):
            scorer = Scorer.of(fields.pop("toward"))
            return Request(**fields, rules=(*rules, Target(scorer, self._threshold)), wish=scorer.wish)
        return Request(**fields, rules=rules)


def _threshold_of(recipe: Recipe) -> float:
    """Return the score that a function `toward` must give a result."""
    term = settings.section(recipe.terms, "toward")
    stated = {"threshold": term["threshold"]} if "threshold" in term else {}
    return settings.build(_Threshold, stated, "terms.toward").threshold


@dataclass(frozen=True)
class _Threshold:
    threshold: settings.Share = 0.5


def _joined(run: Mapping[str, Any], row: Mapping[str, Any]) -> dict[str, Any]:
    """Return the run's fields with the row's laid over them. Keywords, bans and glossaries add up."""
    fields = {**run, **row}
    shared = run.keys() & row.keys()
    if "keywords" in shared:
        only_of_the_run = Counter(run["keywords"]) - Counter(row["keywords"])
        fields["keywords"] = (*row["keywords"], *only_of_the_run.elements())
    if "avoid" in shared:
        fields["avoid"] = tuple(dict.fromkeys([*row["avoid"], *run["avoid"]]))
    if "glossary" in shared:
        fields["glossary"] = row["glossary"].over(run["glossary"])
    return fields
