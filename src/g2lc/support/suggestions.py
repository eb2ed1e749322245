"""Advice for a name that is not known."""

import difflib
from collections.abc import Iterable


def suggest(name: object, known: Iterable[str]) -> str:
    """Return the end of an "unknown name" message: the nearest known name, or all of them."""
    names = list(known)
    close = difflib.get_close_matches(str(name), names, 1)
    if close:
        return f"did you mean {close[0]!r}?"
    return f"choose from: {', '.join(names)}"
