"""Recipes: YAML files, layered and then checked against the typed signature that they configure."""

import copy
import dataclasses
import difflib
import inspect
import math
import types
import typing
from collections.abc import Callable, Iterable, Mapping
from importlib import resources
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

import yaml

from g2lc import limits
from g2lc.errors import ConfigError

T = TypeVar("T")
Config = str | Path | Mapping[str, Any]
Shipped = Mapping[str, Mapping[str, Any]]  # recipes by name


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
        content = (resources.files("g2lc.configs") / folder / f"{name}.yaml").read_bytes()
    elif Path(name).is_file():
        content = Path(name).read_bytes()
    else:
        raise ConfigError(f"no recipe or file is named {name!r}; {suggest(name, shipped(folder))}")
    try:
        _count_values(yaml.compose(content, yaml.SafeLoader), {})
        recipe = yaml.safe_load(content) or {}
    except (yaml.YAMLError, RecursionError, ValueError) as error:
        raise ConfigError(f"{name} is not valid YAML: {' '.join(str(error).split())}") from None
    if not isinstance(recipe, dict):
        raise ConfigError(f"{name} must hold `key: value` lines")
    return recipe


def _count_values(node: yaml.Node | None, known: dict[int, int]) -> int:
    """How many values a node expands to. Raises ValueError for too many, and for a key that is given twice."""
    if id(node) not in known and isinstance(node, yaml.CollectionNode):
        is_mapping = isinstance(node, yaml.MappingNode)
        keys: set[str] = set()
        for key, _ in node.value if is_mapping else ():
            if str(key.value) in keys and key.value != "<<":
                raise ValueError(f"the key {key.value!r} is given twice, at line {key.start_mark.line + 1}")
            keys.add(str(key.value))
        inner = [value for _, value in node.value] if is_mapping else node.value
        known[id(node)] = 1 + sum(_count_values(value, known) for value in inner)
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
    """Call `target` with a recipe's `values`, each checked against its parameter's annotation."""
    if not isinstance(values, Mapping):
        raise ConfigError(f"config key {where!r} must be a mapping, not {values!r}")
    parameters = {k: p for k, p in inspect.signature(target).parameters.items() if k not in given}
    plain_class = inspect.isclass(target) and not dataclasses.is_dataclass(target)
    hints = typing.get_type_hints(target.__init__ if plain_class else target, include_extras=True)
    prefix = f"{where}." if where else ""
    for key in values:
        if key not in parameters:
            raise ConfigError(f"unknown config key '{prefix}{key}'; {suggest(key, parameters)}")
    for key, parameter in parameters.items():
        if parameter.default is parameter.empty and key not in values:
            raise ConfigError(f"config key '{prefix}{key}' is missing")
    return target(**given, **{k: _check(hints.get(k, Any), v, prefix + k) for k, v in values.items()})


def _check(hint: Any, value: Any, where: str) -> Any:
    origin, arguments = typing.get_origin(hint), typing.get_args(hint)
    if origin in (typing.Union, types.UnionType):
        if value is None and type(None) in arguments:
            return None
        *others, last = (option for option in arguments if option is not type(None))
        is_other = any(type(value) is option or value in typing.get_args(option) for option in others)
        return value if is_other else _check(last, value, where)
    if origin is Annotated:
        number, bounds = _check(arguments[0], value, where), arguments[1]
        if not bounds.low <= number <= bounds.high:
            limit = f"at most {bounds.high:g}" if number > bounds.high else f"at least {bounds.low:g}"
            raise ConfigError(f"{where} must be {limit}, not {value}")
        return number
    if origin is Literal:
        if value not in arguments:
            raise ConfigError(f"{where} cannot be {value!r}; {suggest(value, map(str, arguments))}")
        return value
    if origin is tuple and isinstance(value, list | tuple):
        return tuple(_check(arguments[0], item, where) for item in value)
    if origin is Mapping and arguments[1] is not Any and isinstance(value, Mapping):
        items = ((key, item) for key, item in value.items() if item is not None)  # null drops what a base has
        return {str(key): _check(arguments[1], item, f"{where}.{key}") for key, item in items}
    if isinstance(hint, type) and dataclasses.is_dataclass(hint):
        return build(hint, value, where)
    if hint is float and type(value) in (int, str):  # YAML reads 1e-3 as a string
        try:
            return float(value)
        except ValueError:
            pass
    kind = origin or hint
    if kind is Any or (isinstance(value, kind) and (kind is bool or not isinstance(value, bool))):
        return value
    raise ConfigError(f"{where} must be of type {'list' if kind is tuple else kind.__name__}, not {value!r}")
