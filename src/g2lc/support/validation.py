"""A recipe's values, checked by pydantic against the signature that they configure."""

import dataclasses
import functools
import inspect
import math
import types
import typing
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Annotated, Any, Literal, NotRequired

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field, TypeAdapter, ValidationError, with_config
from pydantic_core import ErrorDetails, PydanticCustomError
from typing_extensions import TypedDict

from g2lc.errors import ConfigError
from g2lc.support.settings import Range, suggest

_STRICT = ConfigDict(strict=True, arbitrary_types_allowed=True)
_TYPE_NAMES = {"string": "str", "tuple": "list"}  # where pydantic has other words than a recipe


def checked_arguments(target: Callable[..., Any], values: object, where: str, given: tuple[str, ...]) -> dict[str, Any]:
    """The arguments of `target`, but for those that are `given`. Raises `ConfigError`, which names the key."""
    try:
        return _adapter(target, given).validate_python(values)
    except ValidationError as error:
        # Of a union's options, the last is the most general, unless it is a list of what the others are.
        problems = error.errors()
        problem = next((one for one in reversed(problems) if one["type"] != "tuple_type"), problems[-1])
        raise ConfigError(_explained(problem, _key_of(problem, values, where))) from None


@functools.cache
def _adapter(target: Callable[..., Any], given: tuple[str, ...]) -> TypeAdapter[dict[str, Any]]:
    return TypeAdapter(_arguments_of(target, given))


def _arguments_of(target: Callable[..., Any], given: tuple[str, ...] = ()) -> Any:
    """The pydantic type of a mapping that holds the arguments of `target`, but for those that are `given`."""
    plain_class = inspect.isclass(target) and not dataclasses.is_dataclass(target)
    hints = typing.get_type_hints(target.__init__ if plain_class else target, include_extras=True)
    keys: dict[str, Any] = {}
    for name, parameter in inspect.signature(target).parameters.items():
        if name not in given:
            kind = _as_written(hints.get(name, Any))
            keys[name] = kind if parameter.default is parameter.empty else NotRequired[kind]

    def known_keys(values: object) -> dict[str, Any]:
        if not isinstance(values, Mapping):
            raise PydanticCustomError("not_a_section", "not a mapping")
        for key in values:
            if key not in keys:
                raise PydanticCustomError("unknown_key", "unknown key", {"key": key, "advice": suggest(key, keys)})
        return dict(values)

    arguments = with_config(_STRICT)(TypedDict("Arguments", keys))  # type: ignore[operator]
    return Annotated[arguments, BeforeValidator(known_keys)]


def _as_written(hint: Any) -> Any:
    """The pydantic type that takes a value of the type `hint` in the form that YAML gives it."""
    origin, arguments = typing.get_origin(hint), typing.get_args(hint)
    if hint is float:
        return Annotated[float, BeforeValidator(_float_from_text)]
    if isinstance(hint, type) and dataclasses.is_dataclass(hint):
        return Annotated[_arguments_of(hint), AfterValidator(lambda checked: hint(**checked))]
    if isinstance(hint, Range):
        return Field(ge=hint.low, le=None if hint.high == math.inf else hint.high)
    if origin is Literal or not arguments:
        return hint
    inner: Any = tuple(map(_as_written, arguments))
    if origin is Annotated:
        return Annotated[inner]
    if origin in (typing.Union, types.UnionType):
        return typing.Union[inner]  # noqa: UP007
    if origin is tuple:
        return Annotated[origin[inner], BeforeValidator(_tuple_from_list)]
    if origin is Mapping and arguments[1] is Any:
        return Mapping[Any, Any]
    if origin is Mapping:
        return Annotated[origin[inner], BeforeValidator(_without_nulls)]
    return origin[inner] if origin in (list, dict) else hint


def _float_from_text(value: object) -> object:
    """YAML reads 1e-3 as a string."""
    with suppress(ValueError):
        return float(value) if isinstance(value, str) else value
    return value


def _tuple_from_list(value: object) -> object:
    return tuple(value) if isinstance(value, list) else value


def _without_nulls(value: object) -> object:
    """A null drops what a base recipe has under its key."""
    if not isinstance(value, Mapping):
        return value
    return {str(key): item for key, item in value.items() if item is not None}


def _key_of(problem: ErrorDetails, values: Any, where: str) -> str:
    """The dotted key that a problem is about. Pydantic's path also has places in lists, and the options of unions."""
    keys = [where] if where else []
    for part in problem["loc"]:
        named = {str(key): item for key, item in values.items()} if isinstance(values, Mapping) else {}
        if part in named:
            keys.append(str(part))
            values = named[str(part)]
        elif isinstance(values, list | tuple) and isinstance(part, int) and part < len(values):
            values = values[part]
    if problem["type"] == "missing":
        keys.append(str(problem["loc"][-1]))
    if problem["type"] == "unknown_key":
        keys.append(str(problem["ctx"]["key"]))
    return ".".join(keys)


def _explained(problem: ErrorDetails, key: str) -> str:
    """One of pydantic's problems, in a recipe's terms."""
    value, context = problem["input"], problem.get("ctx", {})
    match problem["type"]:
        case "unknown_key":
            return f"unknown config key {key!r}; {context['advice']}"
        case "missing":
            return f"config key {key!r} is missing"
        case "not_a_section":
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
        case kind if kind.endswith("_type") or kind == "is_instance_of":
            name = context.get("class") or kind.removesuffix("_type")
            return f"{key} must be of type {_TYPE_NAMES.get(name, name)}, not {value!r}"
    return f"{key} cannot be {value!r}: {problem['msg']}"
