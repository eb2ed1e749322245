"""From a row to a request, under a recipe and the run's own constraints."""

import math
import re
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any

from g2lc.constraints.columns import Columns, field_named, read_fields
from g2lc.constraints.own_rule import OwnRule
from g2lc.recipe import Recipe
from g2lc.request import Request
from g2lc.tasks.registry import TASKS, columns_of

_BRACES = re.compile(r"\{\{[^{}]*\}\}|\{([^{}]+)\}")  # `{{name}}` is another program's placeholder


class RequestReader:
    """Reads rows as requests. A row's lists join those of `defaults`, and its other fields win."""

    def __init__(self, recipe: Recipe, defaults: Mapping[str, Any]) -> None:
        self._task, self._defaults = TASKS[recipe.task], dict(defaults)
        self._rules = [OwnRule.of(name, values) for name, values in recipe.constraints.items() if values is not None]

    def columns(self, row: Mapping[Any, Any] | None = None, own_columns: Collection[str] = ()) -> Columns:
        """What the columns mean, in any row of the run or in this one."""
        own = [*own_columns, *(column for rule in self._rules for column in rule.kind.columns)]
        for name, value in (*self._defaults.items(), *(row or {}).items()):
            if field_named(name) == "instruction" and isinstance(value, str):
                own += filter(None, _BRACES.findall(value))
        return replace(columns_of(self._task), own=own)

    def read(self, row: Mapping[Any, Any], own_columns: Collection[str] = ()) -> Request:
        """The row's request. Raises `RequestError` if a field is wrong, or misspelt and not in `own_columns`."""
        fields = _joined(self._defaults, read_fields(row, self.columns(row, own_columns)))
        if "instruction" in fields:
            instruction = _filled(fields.pop("instruction"), row)
            fields |= read_fields({"instruction": instruction})  # the cells are held to its limits too
        return Request(**fields, rules=tuple(rule.for_row(row) for rule in self._rules))


def _joined(run: Mapping[str, Any], row: Mapping[str, Any]) -> dict[str, Any]:
    fields, shared = {**run, **row}, run.keys() & row.keys()
    if "keywords" in shared:
        fields["keywords"] += tuple((Counter(run["keywords"]) - Counter(row["keywords"])).elements())
    if "avoid" in shared:
        fields["avoid"] = tuple(dict.fromkeys([*row["avoid"], *run["avoid"]]))
    if "glossary" in shared:
        fields["glossary"] = row["glossary"].over(run["glossary"])
    return fields


def _filled(instruction: str, row: Mapping[Any, Any]) -> str:
    """The instruction with the row's cell in place of each `{column}`. Other braces stay, as do those in a cell."""

    def cell(braces: re.Match[str]) -> str:
        name = braces[1]
        if name is None or field_named(name) == "instruction":
            return braces[0]
        column = name if name in row else field_named(name)
        return _as_text(row[column]) if column and column in row else braces[0]

    return _BRACES.sub(cell, instruction)


def _as_text(value: object) -> str:
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    if isinstance(value, list | tuple):
        return ", ".join(map(_as_text, value))
    return str(value)
