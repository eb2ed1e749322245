"""The recipe of a stored run. It must not change if the run is to resume, so retired settings are passed over."""

import copy
import warnings
from collections.abc import Iterator
from typing import Any

_EDITOR = "free samples scout rewrite one_writer pooled doubts keep variants reach donors jumps regrow".split()


def without_retired(recipe: dict[str, Any]) -> dict[str, Any]:
    """A user's recipe, less what only earlier releases knew. Warns of each such key."""
    recipe = copy.deepcopy(recipe)
    if retired := list(_pop_retired(recipe)):
        warnings.warn(f"the recipe's {', '.join(retired)} no longer has an effect; see CHANGELOG.md", stacklevel=1)
    return recipe


def _section(values: object, key: str) -> dict[str, Any]:
    return values[key] if isinstance(values, dict) and isinstance(values.get(key), dict) else {}


def _pop_retired(recipe: dict[str, Any]) -> Iterator[str]:
    editor, terms = _section(_section(recipe, "methods"), "g2lc"), _section(recipe, "terms")
    in_nats = isinstance(editor.get("enough"), int | float) and editor["enough"] > 1
    keys = [*_EDITOR, *["enough"] * in_nats, *["start"] * (editor.get("start") == "repair")]
    places = [("", recipe, "masked_lm"), *(("methods.g2lc.", editor, key) for key in keys)]
    for name in terms:
        term = _section(terms, name)
        kind = term.get("kind", name)
        places += [("terms.", terms, name)] if kind in ("cloze", "person", "second") else []
        places += [(f"terms.{name}.", term, "options")] if kind in ("generator", "revision") else []
    for prefix, section, key in places:
        if key in section and section.pop(key) is not None:
            yield prefix + key
