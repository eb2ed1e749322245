"""From a row to a request, under a recipe and the run's own constraints."""

import warnings
from collections.abc import Mapping
from typing import Any

from g2lc.constraints.fields import field_named, read_fields
from g2lc.constraints.own_rule import OwnRule
from g2lc.constraints.request import Request
from g2lc.recipe import Recipe
from g2lc.tasks.registry import TASKS, later_fields


class RequestReader:
    """Reads rows. A row's own fields win over `defaults`, which may also say to `use_columns`."""

    def __init__(self, recipe: Recipe, defaults: Mapping[str, Any]) -> None:
        task, self._defaults = TASKS[recipe.task], dict(defaults)
        self._later = later_fields(task, self._defaults.pop("use_columns", False))
        self._unread = set(later_fields(task, True)) - set(self._later)
        self._rules = [OwnRule.of(name, values) for name, values in recipe.constraints.items() if values is not None]
        self._columns = {column for rule in self._rules for column in rule.kind.columns}

    def read(self, row: Mapping[Any, Any]) -> Request:
        if self._unread and (unread := [name for name in row if field_named(name, self._unread) in self._unread]):
            self._unread.clear()
            names = ", ".join(map(repr, unread))
            warnings.warn(
                f"the column {names} is passed through; --use-columns (use_columns=True) applies it", stacklevel=1
            )
        fields = {**self._defaults, **read_fields(row, self._later, self._columns)}
        return Request(**fields, rules=tuple(rule.for_row(row) for rule in self._rules))
