"""The entries of a comparison, from the command line's `METHOD[:RECIPE]`. A method may be `file.py:Class` itself."""

import re
from collections.abc import Iterable
from pathlib import Path

from g2lc.errors import ConfigError
from g2lc.research.studies.comparison import Entry
from g2lc.searchers.registry import METHODS
from g2lc.support import settings
from g2lc.support.files import expanded

_IN_A_FILE = re.compile(r"(?P<place>.+?\.py):(?P<name>\w+)(?::(?P<recipe>.*))?")
_IN_A_MODULE = re.compile(r"(?P<place>[\w.]+):(?P<name>\w+)(?::(?P<recipe>.*))?")


def read_entries(arguments: Iterable[str]) -> dict[str, Entry]:
    """Return the entries by their labels. That of a user's class is its name, unless another has the same."""
    texts = [text for argument in arguments for text in _split(argument)]
    if len(set(texts)) < len(texts):
        raise ConfigError("a method is named twice")
    labels = [_short_label(text) for text in texts]
    entries = {}
    for text, label in zip(texts, labels, strict=True):
        entries[label if labels.count(label) == 1 else text] = _entry(text)
    return entries


def _split(argument: str) -> list[str]:
    """Split an argument at its commas and spaces, unless they are in the path of a method's file."""
    own = _IN_A_FILE.fullmatch(argument)
    if own and not own["recipe"] and expanded(own["place"]).is_file():
        return [argument]
    return argument.replace(",", " ").split()


def _own_class(text: str) -> re.Match[str] | None:
    """Match a text that starts with a user's class. `a:b` is one, unless `a` is a method of ours or `b` a recipe."""
    in_a_file = _IN_A_FILE.fullmatch(text)
    if in_a_file:
        return in_a_file
    found = _IN_A_MODULE.fullmatch(text)
    if not found or found["place"] in METHODS:
        return None
    is_recipe = found["name"] in settings.shipped("search") or Path(found["name"]).is_file()
    return None if is_recipe else found


def _short_label(text: str) -> str:
    own = _own_class(text)
    return text[own.start("name") :] if own else text


def _entry(text: str) -> Entry:
    own = _own_class(text)
    if own:
        return Entry(text[: own.end("name")], config=own["recipe"] or None)
    method, _, recipe = text.partition(":")
    return Entry(method, config=recipe or None)
