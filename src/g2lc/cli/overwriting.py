"""Keeps a run from writing its output over a file that it reads."""

import os
import sys
from argparse import Namespace
from collections.abc import Iterator, Mapping
from pathlib import Path

from g2lc.errors import DataError
from g2lc.recipe import Recipe
from g2lc.support import settings
from g2lc.support.files import expanded
from g2lc.support.plugins import file_of


def refuse_overwriting_an_input(output: Path | None, given: Namespace, recipe: Recipe) -> None:
    """Raise `DataError` if the output is a file that the run reads, under any name or link."""
    if output is None or not os.path.isfile(output):  # noqa: PTH113 (Path.is_file raises for an overlong name)
        return
    written = output.stat()
    for role, file in _inputs(given, recipe):
        try:
            read = os.stat(file)  # noqa: PTH116 (it may be a file descriptor)
        except OSError:
            continue  # its reader will say why
        if os.path.samestat(written, read):
            raise DataError(f"the output {output} is {role}; name another")


def _inputs(given: Namespace, recipe: Recipe) -> Iterator[tuple[str, Path | int]]:
    """Yield what a message calls each file that the run reads, and its path or its descriptor."""
    if given.input == "-":
        if sys.stdin is sys.__stdin__:
            yield "the input", 0
    elif given.input:
        yield "the input", expanded(given.input)
    for name in getattr(given, "glossary", None) or ():
        glossary = expanded(name)
        yield "the glossary", glossary
        for rule in glossary.glob("*.y*ml"):  # of a Vale style's folder
            yield "a file of the glossary", rule
    if given.config:
        for file in settings.files_of(given.config, "search"):
            yield "the recipe", file
    for flag in ("toward", "generator"):
        code, _, _ = (getattr(given, flag, None) or "").rpartition(":")
        if code.endswith(".py"):
            yield f"the code that --{flag} names", Path(code)
    for file in _code_files(recipe):
        yield "code that the recipe names", file


def _code_files(recipe: Recipe) -> Iterator[Path]:
    """Yield the file of each term, constraint or method that is written `file.py:Class`."""
    sections = (*recipe.terms.values(), *recipe.constraints.values(), *recipe.methods.values())
    kinds = [values.get("kind") for values in sections if isinstance(values, Mapping)]
    yield from filter(None, map(file_of, [recipe.method, *recipe.methods, *kinds]))
