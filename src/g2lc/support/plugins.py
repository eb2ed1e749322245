"""Finds a user's own class or function by the name that a recipe gives it, and says where that code failed."""

import importlib
import inspect
import sys
import traceback
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

from g2lc.errors import ConfigError, first_line
from g2lc.support.files import expanded
from g2lc.support.settings import merge
from g2lc.support.suggestions import suggest


def imported(kind: str, what: str) -> Any:
    """Return the object that `package.module:Name` or `file.py:Name` names. `what` is its role, for messages."""
    place, _, name = kind.rpartition(":")
    if not (place and name):
        raise ConfigError(f"cannot load the {what} {kind}: write it as file.py:Name or package.module:Name")
    file = file_of(kind)
    try:
        module = _run_file(file.resolve(), file.read_bytes()) if file else importlib.import_module(place)
    except Exception as error:  # a user's code may raise anything
        raise ConfigError(f"cannot load the {what} {kind}: {described(error)}") from error
    if not hasattr(module, name):
        defined = [key for key, value in vars(module).items() if getattr(value, "__module__", "") == module.__name__]
        advice = f"; {suggest(name, defined)}" if defined else ""
        raise ConfigError(f"cannot load the {what} {kind}: {place} has no {name!r}{advice}")
    return getattr(module, name)


def file_of(kind: object) -> Path | None:
    """Return the file that a name of the form `file.py:Name` starts with, or None for anything else."""
    place = kind.rpartition(":")[0] if isinstance(kind, str) else ""
    return expanded(place) if place.endswith(".py") else None


@cache
def _run_file(path: Path, source: bytes) -> ModuleType:
    """Run a file as a module, once for each content that it has had."""
    name = f"g2lc_own_{path.stem}"
    while name in sys.modules:  # another folder has a file of that name, or this one was edited
        name += "_"
    module = ModuleType(name)
    module.__file__ = str(path)
    sys.modules[name] = module  # dataclasses and `inspect` look a class's module up there
    exec(compile(source, path, "exec"), vars(module))
    return module


def source_of(kind: type) -> bytes:
    """Return the content of the file that defines a user's class. It is empty for a class of our own."""
    if kind.__module__.startswith("g2lc."):
        return b""
    file = inspect.getsourcefile(kind)
    return Path(file).read_bytes() if file else b""


def described(error: Exception) -> str:
    """Return an error of a user's code in one line, with the last place in the user's file that it passed."""
    places = [
        (Path(frame.f_code.co_filename), line)
        for frame, line in traceback.walk_tb(error.__traceback__)
        if not _is_our_caller(frame.f_globals.get("__name__", ""))
    ]
    if not places:
        return first_line(error)
    file = places[0][0]
    line = [line for other, line in places if other == file][-1]
    message = f": {first_line(error)}" if str(error).strip() else ""
    return f"{type(error).__name__} at {file.name}:{line}{message}"


def _is_our_caller(module: str) -> bool:
    """Return whether a module is one of those through which a user's code is found or called."""
    return module.partition(".")[0] in ("g2lc", "importlib", "pathlib", "torch")


def with_method_named(recipe: dict[str, Any]) -> dict[str, Any]:
    """Return a recipe's values with a name for their `method`, where that is a user's class or an instance of one.

    The name is that of the class, and the object becomes the `kind` under that name in `methods`.
    """
    method = recipe.get("method")
    if not (isinstance(method, type) or hasattr(method, "search")):
        return recipe
    name = method.__name__ if isinstance(method, type) else type(method).__name__
    return merge(recipe, {"method": name, "methods": {name: {"kind": method}}})
