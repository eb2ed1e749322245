"""Recipes: YAML files, layered and then checked against the typed signature that they configure."""

import copy
import dataclasses
import functools
from collections.abc import Callable, Mapping
from importlib import resources
from pathlib import Path
from typing import Annotated, Any, TypeVar

import yaml

from g2lc.errors import ConfigError
from g2lc.support import limits
from g2lc.support.suggestions import suggest

T = TypeVar("T")
Config = str | Path | Mapping[str, Any]
Shipped = Mapping[str, Mapping[str, Any]]  # recipes by name
_FAST_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)  # deep nesting crashes it, so it reads only our own files


@dataclasses.dataclass(frozen=True)
class Range:
    """Inclusive bounds on a numeric setting, for use in `Annotated`.

    It stands for pydantic's `Field(ge=low, le=high)`, so that a command that checks no recipe need not import pydantic.
    """

    low: float
    high: float | None = None

    def __get_pydantic_core_schema__(self, number: type, handler: Any) -> Any:
        from pydantic import BeforeValidator, Field
        from pydantic_core import PydanticKnownError

        def refuse_truth(value: object) -> object:
            """YAML reads `no` and `off` as false, which pydantic would take for 0."""
            if isinstance(value, bool):
                raise PydanticKnownError("int_type" if number is int else "float_type")
            return value

        bounds = Field(ge=self.low, le=self.high)
        return handler.generate_schema(Annotated[number, bounds, BeforeValidator(refuse_truth)])


Count = Annotated[int, Range(0)]
Size = Annotated[int, Range(1)]
Amount = Annotated[float, Range(0)]
Positive = Annotated[float, Range(1e-12)]
Share = Annotated[float, Range(0, 1)]


def shipped(folder: str) -> list[str]:
    """Return the names of the recipes in `configs/<folder>` and in the folders inside it."""
    return sorted(_shipped_files(folder))


@functools.cache
def _shipped_files(folder: str) -> dict[str, Path]:
    root = Path(str(resources.files("g2lc.configs"))) / folder
    return {file.stem: file for file in root.rglob("*.yaml")}


def read(config: Config, folder: str, instead: Shipped | None = None) -> dict[str, Any]:
    """Read a recipe given as a mapping, a shipped name or a path, and lay it over the one that its `base` names.

    `instead` holds recipes to use in place of the shipped ones of those names.
    """
    merged: dict[str, Any] = {}
    for _, values in reversed(_layers(config, folder, instead or {})):
        merged = merge(merged, values)
    return merged


def files_of(config: Config, folder: str) -> list[Path]:
    """Return the user's files that `read` opens for a recipe."""
    return [file for file, _ in _layers(config, folder, {}) if file]


def _layers(config: Config, folder: str, instead: Shipped) -> list[tuple[Path | None, dict[str, Any]]]:
    """Return the values of a recipe, of its base, and so on, each with its file if that is the user's."""
    layers = []
    seen = set()
    while True:
        file = None
        name = str(config)
        if isinstance(config, Mapping):
            values = dict(config)
        elif name in instead:
            values = copy.deepcopy(dict(instead[name]))
        else:
            values = _parse(name, folder)
            file = None if name in _shipped_files(folder) else Path(name)
        identity = file.resolve() if file else name
        if identity in seen:
            raise ConfigError(f"recipe {name} is its own base")
        seen.add(identity)
        base = values.pop("base", None)
        layers.append((file, values))
        if base is None:
            return layers
        config = str(base)
        if file and (file.parent / config).is_file():
            config = file.parent / config


def _parse(name: str, folder: str) -> dict[str, Any]:
    """Return the values of one shipped recipe or YAML file, without those of its base."""
    if name in _shipped_files(folder):
        return yaml.load(_shipped_files(folder)[name].read_bytes(), _FAST_LOADER)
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
    """Return how many values a YAML node expands to. Raises ValueError for too many, or a key that is given twice.

    `known` holds the counts so far by the nodes' ids, so that an alias is walked once.
    """
    if id(node) not in known and isinstance(node, yaml.CollectionNode):
        children = node.value
        if isinstance(node, yaml.MappingNode):
            _refuse_repeated_keys(node)
            children = [value for _, value in node.value]
        known[id(node)] = 1 + sum(count_values(child, known) for child in children)
        if known[id(node)] > limits.RECIPE_VALUES:
            raise ValueError(f"it expands to more than the limit of {limits.RECIPE_VALUES:,} values")
    return known.get(id(node), 1)


def _refuse_repeated_keys(mapping: yaml.MappingNode) -> None:
    keys = set()
    for key, _ in mapping.value:
        if str(key.value) in keys and key.value != "<<":
            raise ValueError(f"the key {key.value!r} is given twice, at line {key.start_mark.line + 1}")
        keys.add(str(key.value))


def section(values: Mapping[str, Any], key: str) -> Mapping[str, Any]:
    """Return the mapping under a key of values that are not checked yet, or an empty one if there is none."""
    found = values.get(key)
    return found if isinstance(found, Mapping) else {}


def merge(base: Mapping[str, Any], over: Mapping[str, Any]) -> dict[str, Any]:
    """Return `base` with `over` laid on it, mapping by mapping."""
    merged = dict(base)
    for key, value in over.items():
        nested = isinstance(value, Mapping) and isinstance(merged.get(key), Mapping)
        merged[key] = merge(merged[key], value) if nested else value
    return merged


def build(target: Callable[..., T], values: object, where: str = "", **given: Any) -> T:
    """Call `target` with a recipe's `values`, each checked against its parameter's annotation.

    `where` is the key under which the values stand. The arguments in `given` are passed on unchecked.
    """
    from g2lc.support.validation import checked_arguments  # pydantic takes a tenth of a second to import

    return target(**given, **checked_arguments(target, values, where, tuple(given)))
