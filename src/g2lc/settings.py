"""Recipes: YAML files, layered and then checked against the typed signature that they configure."""

import copy
import dataclasses
import difflib
import functools
import inspect
import math
import types
import typing
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from importlib import resources
from pathlib import Path
from typing import Annotated, Any, Literal, NotRequired, TypeVar

import yaml
from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field, TypeAdapter, ValidationError, with_config
from pydantic_core import ErrorDetails, PydanticCustomError
from typing_extensions import TypedDict

from g2lc import limits
from g2lc.errors import ConfigError

T = TypeVar("T")
Config = str | Path | Mapping[str, Any]
Shipped = Mapping[str, Mapping[str, Any]]  # recipes by name
_STRICT = ConfigDict(strict=True, arbitrary_types_allowed=True)
_FAST_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)  # deep nesting crashes it, so it reads only our own files
_TYPE_NAMES = {"string": "str", "tuple": "list"}  # where pydantic has other words than a recipe


@dataclasses.dataclass(frozen=True)
class Range:
    """Inclusive bounds on a numeric setting, for use in `Annotated`."""

    low: float
    high: float = math.inf


Count = Annotated[int, Range(0)]
Size = Annotated[int, Range(1)]
Amount = Annotated[float, Range(0)]
Positive = Annotated[float, Range(1e-12)]
Share = Annotated[float, Range(0, 1)]


def suggest(name: object, known: Iterable[str]) -> str:
    """The end of an "unknown name" message: the nearest known name, or all of them."""
    names = list(known)
    close = difflib.get_close_matches(str(name), names, 1)
    return f"did you mean {close[0]!r}?" if close else f"choose from: {', '.join(names)}"


def shipped(folder: str) -> list[str]:
    """The names of the recipes in `configs/<folder>`."""
    files = (resources.files("g2lc.configs") / folder).iterdir()
    return sorted(file.name.removesuffix(".yaml") for file in files)


def read(
    config: Config, folder: str, instead: Shipped | None = None, _children: tuple[str, ...] = ()
) -> dict[str, Any]:
    """Read a recipe given as a mapping, a shipped name or a path, and lay it over the one that its `base` names.

    `instead` holds recipes to use in place of the shipped ones of those names.
    """
    if isinstance(config, Mapping):
        recipe = dict(config)
    elif str(config) in _children:
        raise ConfigError(f"recipe {config} is its own base")
    else:
        recipe = (
            copy.deepcopy(dict(instead[str(config)]))
            if instead and str(config) in instead
            else _parse(str(config), folder)
        )
    base = recipe.pop("base", None)
    if base is None:
        return recipe
    if isinstance(config, str | Path) and (beside := Path(config).parent / str(base)).is_file():
        base = beside
    return merge(read(str(base), folder, instead, (*_children, str(config))), recipe)


def _parse(name: str, folder: str) -> dict[str, Any]:
    if name in shipped(folder):
        return yaml.load((resources.files("g2lc.configs") / folder / f"{name}.yaml").read_bytes(), _FAST_LOADER)
    if not Path(name).is_file():
        raise ConfigError(f"no recipe or file is named {name!r}; {suggest(name, shipped(folder))}")
    content = Path(name).read_bytes()
    try:
        count_values(yaml.compose(content, yaml.SafeLoader), {})
        recipe = yaml.safe_load(content) or {}
    except (yaml.YAMLError, RecursionError, ValueError) as error:
        raise ConfigError(f"{name} is not valid YAML: {' '.join(str(error).split())}") from None
    if not isinstance(recipe, dict):
        raise ConfigError(f"{name} must hold `key: value` lines")
    return recipe


def count_values(node: yaml.Node | None, known: dict[int, int]) -> int:
    """How many values a node expands to. Raises ValueError for too many, and for a key that is given twice."""
    if id(node) not in known and isinstance(node, yaml.CollectionNode):
        is_mapping = isinstance(node, yaml.MappingNode)
        keys: set[str] = set()
        for key, _ in node.value if is_mapping else ():
            if str(key.value) in keys and key.value != "<<":
                raise ValueError(f"the key {key.value!r} is given twice, at line {key.start_mark.line + 1}")
            keys.add(str(key.value))
        inner = [value for _, value in node.value] if is_mapping else node.value
        known[id(node)] = 1 + sum(count_values(value, known) for value in inner)
        if known[id(node)] > limits.RECIPE_VALUES:
            raise ValueError(f"it expands to more than the limit of {limits.RECIPE_VALUES:,} values")
    return known.get(id(node), 1)


def merge(base: Mapping[str, Any], over: Mapping[str, Any]) -> dict[str, Any]:
    """`over` laid on `base`, mapping by mapping."""
    merged = dict(base)
    for key, value in over.items():
        nested = isinstance(value, Mapping) and isinstance(merged.get(key), Mapping)
        merged[key] = merge(merged[key], value) if nested else value
    return merged


def build(target: Callable[..., T], values: object, where: str = "", **given: Any) -> T:
    """Call `target` with a recipe's `values`, each checked against its parameter's annotation.

    `where` is the key under which the values stand. The arguments in `given` are passed on unchecked.
    """
    try:
        checked = _adapter(target, tuple(given)).validate_python(values)
    except ValidationError as error:
        # Of a union's options, the last is the most general, unless it is a list of what the others are.
        problems = error.errors()
        problem = next((one for one in reversed(problems) if one["type"] != "tuple_type"), problems[-1])
        raise ConfigError(_explained(problem, _key_of(problem, values, where))) from None
    return target(**given, **checked)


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
