"""Checks a recipe's values with pydantic against the signature that they configure, and words the errors."""

import dataclasses
import functools
import inspect
import typing
from collections.abc import Callable, Mapping
from typing import Annotated, Any, TypeVar

from pydantic import BeforeValidator, ConfigDict, ValidationError, validate_call
from pydantic_core import ErrorDetails

from g2lc.errors import ConfigError
from g2lc.support.suggestions import suggest

T = TypeVar("T")
_CONFIG = ConfigDict(extra="forbid", arbitrary_types_allowed=True)  # it holds for nested dataclasses too
_TYPE_NAMES = {"string": "str", "tuple": "list"}  # where pydantic has other words than a recipe


def _without_nulls(sections: object) -> object:
    if not isinstance(sections, Mapping):
        return sections
    return {str(name): section for name, section in sections.items() if section is not None}


# Sections under names of the user's choice. A null drops what a base recipe has under that name.
Named = Annotated[Mapping[str, T], BeforeValidator(_without_nulls)]


def checked_arguments(target: Callable[..., Any], values: object, where: str, given: tuple[str, ...]) -> dict[str, Any]:
    """Return `values` as the keyword arguments of `target`, each converted to its parameter's type.

    The parameters in `given` cannot be set. Raises ConfigError, which names the dotted key under `where`.
    """
    if not isinstance(values, Mapping):
        raise ConfigError(f"config key {where!r} must be a mapping, not {values!r}")
    checker = _checker(target, given)
    values = {str(key): value for key, value in values.items()}
    try:
        arguments = checker(**values)
    except ValidationError as error:
        problem = _chief_problem(error.errors())
        raise ConfigError(_explained(problem, _key_of(problem, values, where), checker)) from None
    return {name: arguments[name] for name in values}


@functools.cache
def _checker(target: Callable[..., Any], given: tuple[str, ...]) -> Callable[..., dict[str, Any]]:
    """Return a function that takes the arguments of `target`, less the `given` ones, and gives them back validated."""

    def arguments(**values: Any) -> dict[str, Any]:
        return values

    parameters = inspect.signature(target, eval_str=True).parameters.values()
    own = [parameter for parameter in parameters if parameter.name not in given]
    arguments.__signature__ = inspect.Signature(own)  # type: ignore[attr-defined]
    arguments.__annotations__ = {parameter.name: parameter.annotation for parameter in own}
    return validate_call(config=_CONFIG)(arguments)


def _chief_problem(problems: list[ErrorDetails]) -> ErrorDetails:
    """Return the problem to report. A misspelt key comes first, since it explains why another is missing."""
    for problem in problems:
        if problem["type"] == "unexpected_keyword_argument":
            return problem
    # Of a union's options, the last is the most general, unless it is a list of what the others are.
    others = [problem for problem in problems if problem["type"] != "tuple_type"]
    return (others or problems)[-1]


def _key_of(problem: ErrorDetails, values: Any, where: str) -> str:
    """Return the dotted key that a problem is about. Pydantic's path also has list places and the options of unions."""
    keys = [where] if where else []
    for part in problem["loc"]:
        if isinstance(values, Mapping):
            by_name = {str(key): value for key, value in values.items()}
            if str(part) in by_name:
                keys.append(str(part))
                values = by_name[str(part)]
        elif isinstance(values, list | tuple) and isinstance(part, int) and part < len(values):
            values = values[part]
    if problem["type"].startswith("missing"):
        keys.append(str(problem["loc"][-1]))
    return ".".join(keys)


def _keys_beside(path: tuple[int | str, ...], target: Callable[..., Any]) -> list[str]:
    """Return the keys that are allowed in the section where the last key of a path stands."""
    for part in path[:-1]:
        parameter = inspect.signature(target, eval_str=True).parameters.get(str(part))
        if parameter:
            target = _dataclass_in(parameter.annotation) or target
    return list(inspect.signature(target).parameters)


def _dataclass_in(annotation: Any) -> type | None:
    """Return the dataclass that an annotation such as `tuple[Example, ...]` names, if there is one."""
    if isinstance(annotation, type) and dataclasses.is_dataclass(annotation):
        return annotation
    for argument in typing.get_args(annotation):
        found = _dataclass_in(argument)
        if found:
            return found
    return None


def _explained(problem: ErrorDetails, key: str, target: Callable[..., Any]) -> str:
    """Return one of pydantic's problems in a recipe's terms."""
    value = problem["input"]
    context = problem.get("ctx", {})
    match problem["type"]:
        case "unexpected_keyword_argument":
            return f"unknown config key {key!r}; {suggest(problem['loc'][-1], _keys_beside(problem['loc'], target))}"
        case "missing" | "missing_argument" | "missing_keyword_only_argument":
            return f"config key {key!r} is missing"
        case "dataclass_type":
            return f"config key {key!r} must be a mapping, not {value!r}"
        case "greater_than_equal":
            return f"{key} must be at least {context['ge']:g}, not {value}"
        case "less_than_equal":
            return f"{key} must be at most {context['le']:g}, not {value}"
        case "literal_error":
            choices = context["expected"].replace(" or ", ", ").replace("'", "").split(", ")
            return f"{key} cannot be {value!r}; {suggest(value, choices)}"
        case "value_error":  # a section's own `__post_init__` has refused it
            return str(context["error"])
        case "is_instance_of":
            return f"{key} must be of type {context['class']}, not {value!r}"
        case kind if kind.endswith(("_type", "_parsing", "_from_float")):
            name = kind.partition("_")[0]
            return f"{key} must be of type {_TYPE_NAMES.get(name, name)}, not {value!r}"
    return f"{key} cannot be {value!r}: {problem['msg']}"
