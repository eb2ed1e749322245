"""Settings that only earlier releases had. A new run refuses them, and a stored run passes over them."""

import copy
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from g2lc.errors import ConfigError
from g2lc.support.settings import section

_OF_THE_METHOD = "free samples scout rewrite one_writer pooled doubts keep variants reach donors jumps regrow".split()
_KINDS_OF_TERM = ("cloze", "person", "second")


class Retired(NamedTuple):
    """A retired setting in a recipe: the keys that lead to it, and what to do about it."""

    keys: tuple[str, ...]
    upgrade: str = "delete it"


def find_retired(recipe: Mapping[str, Any]) -> Iterator[Retired]:
    """Yield each retired setting of a search recipe."""
    if "masked_lm" in recipe:
        yield Retired(("masked_lm",))
    method = section(section(recipe, "methods"), "g2lc")
    for key in _OF_THE_METHOD:
        if key in method:
            yield Retired(("methods", "g2lc", key))
    if isinstance(method.get("enough"), int | float) and method["enough"] > 1:
        yield Retired(("methods", "g2lc", "enough"), "give a probability from 0 to 1 in place of a loss")
    if method.get("start") == "repair":
        yield Retired(("methods", "g2lc", "start"), "write `suggestion` in place of `repair`")
    terms = section(recipe, "terms")
    for name in terms:
        term = section(terms, name)
        kind = term.get("kind", name)
        if kind in _KINDS_OF_TERM and terms[name] is not None:
            yield Retired(("terms", name))
        elif kind in ("generator", "revision") and "options" in term:
            yield Retired(("terms", name, "options"))


def refuse_retired(recipe: Mapping[str, Any]) -> None:
    """Raise ConfigError if a recipe has retired settings. The message names each, with its upgrade step."""
    steps = [f"{'.'.join(map(str, keys))} ({upgrade})" for keys, upgrade in find_retired(recipe)]
    if steps:
        raise ConfigError(f"the recipe has settings that only earlier releases knew: {', '.join(steps)}")


def without_retired(recipe: dict[str, Any]) -> dict[str, Any]:
    """Return a copy of a recipe that lacks its retired settings."""
    result = copy.deepcopy(recipe)
    for retired in find_retired(recipe):
        parent = result
        for key in retired.keys[:-1]:
            parent = parent[key]
        parent.pop(retired.keys[-1], None)  # a YAML alias may have put one mapping in two places
    return result
