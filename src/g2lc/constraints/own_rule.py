"""A user's own constraint, as a recipe names it."""

import inspect
import json
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from g2lc.constraints.constraint import Constraint, RequestConstraint, Violation
from g2lc.errors import ConfigError, RequestError, first_line
from g2lc.support import limits, settings
from g2lc.support.plugins import imported


@dataclass(frozen=True)
class OwnRule:
    """A subclass of `Constraint` with the recipe's arguments. Each row gets an instance of its own."""

    name: str
    kind: type[Constraint]
    arguments: Mapping[str, Any]

    @classmethod
    def of(cls, name: str, values: object) -> "OwnRule":
        if not isinstance(values, Mapping) or "kind" not in values:
            raise ConfigError(f"constraints.{name} must be a mapping such as {{kind: rules.py:Mine}}, not {values!r}")
        kind = imported(values["kind"], "constraint") if isinstance(values["kind"], str) else values["kind"]
        if not (isinstance(kind, type) and issubclass(kind, Constraint)) or inspect.isabstract(kind):
            raise ConfigError(
                f"constraints.{name}: {values['kind']} is not a subclass of g2lc.Constraint with `violations`"
            )
        arguments = {key: value for key, value in values.items() if key != "kind"}
        known = inspect.signature(kind).parameters
        for key in arguments.keys() - known.keys():
            raise ConfigError(f"unknown config key 'constraints.{name}.{key}'; {settings.suggest(key, known)}")
        return cls(name, kind, arguments)

    def for_row(self, row: Mapping[Any, Any]) -> RequestConstraint:
        """A cell of one of its `columns` wins over the recipe. A table's cells are read as JSON where they can be."""
        cells = {name: row[name] for name in self.kind.columns if row.get(name) not in (None, "")}
        try:
            return _Guarded(
                self.name, self.kind(**{**self.arguments, **{k: _parsed(v) for k, v in cells.items()}}), cells
            )
        except (TypeError, ValueError, KeyError, AttributeError) as error:
            raise RequestError(f"the constraint {self.name!r} cannot read this row: {first_line(error)}") from None


def _parsed(cell: Any) -> Any:
    try:
        return json.loads(cell) if isinstance(cell, str) else cell
    except (ValueError, RecursionError):
        return cell


def _words(value: Any) -> Iterator[str]:
    if isinstance(value, Mapping | list):
        yield from (word for item in (value.values() if isinstance(value, Mapping) else value) for word in _words(item))
    elif isinstance(value, str) and 0 < len(value.strip()) <= limits.PHRASE_CHARACTERS:
        yield value.strip()


class _Guarded(RequestConstraint):
    """Names the rule in its messages, and keeps a fault in it to the one row."""

    def __init__(self, name: str, rule: Constraint, cells: Mapping[str, Any]) -> None:
        self.name, self._rule = name, rule
        self.words = list(_words(list(map(_parsed, cells.values()))))[: limits.KEYWORDS]

    def _call(self, method: Callable[[str], Any], text: str) -> Any:
        try:
            found = method(text)
            return list(found) if isinstance(found, Iterator) else found
        except Exception as error:  # a user's code may raise anything
            raise RequestError(f"the constraint {self.name!r} failed on {text!r}: {first_line(error)}") from None

    def violations(self, text: str) -> list[Violation]:
        found = self._call(self._rule.violations, text) or []
        messages = [found] if isinstance(found, str | bool) else found
        return [Violation(self.name, f"{self.name}: {message}") for message in messages]

    def rules_out(self, prefix: str) -> bool:
        return bool(self._call(self._rule.rules_out, prefix))
