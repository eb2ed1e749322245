"""Finds a user's own class by the name that a recipe gives it."""

import importlib
import importlib.util
import sys
from pathlib import Path
from typing import Any

from g2lc.errors import ConfigError, first_line


def imported(kind: str, what: str) -> Any:
    """The class that `package.module:Class` or `file.py:Class` names."""
    place, _, name = kind.rpartition(":")
    try:
        if not place.endswith(".py"):
            return getattr(importlib.import_module(place), name)
        spec = importlib.util.spec_from_file_location(f"g2lc_{what}_{Path(place).stem}", place)
        assert spec is not None and spec.loader is not None
        module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
        return getattr(module, name)
    except (ImportError, AttributeError, OSError, SyntaxError, ValueError) as error:
        raise ConfigError(f"cannot load the {what} {kind}: {first_line(error)}") from None
