"""A session: the options of a run, and the engines and models that are loaded for them."""

from collections.abc import Mapping
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from g2lc.constraints.columns import read_fields
from g2lc.constraints.fields import FIELDS
from g2lc.data.io.glossaries import read_glossaries
from g2lc.engine.joining import assembled
from g2lc.engine.planning import plan
from g2lc.engine.reading import RequestReader
from g2lc.errors import RequestError
from g2lc.glossary.glossary import Glossary
from g2lc.models.hardware import Hardware
from g2lc.recipe import Options
from g2lc.result import Result
from g2lc.support import settings
from g2lc.tasks.registry import TASKS, columns_of
from g2lc.tasks.task import Task
from g2lc.text.cells import split_bans

if TYPE_CHECKING:
    from g2lc.engine.engine import Engine
    from g2lc.engine.verifier import Verifier
    from g2lc.models.loader import ModelLoader


def stated(task: Task, given: Mapping[str, Any]) -> dict[str, Any]:
    """Arguments as request fields. Unlike in a file's cell, a string here is one keyword, and a glossary a path."""
    columns = columns_of(task)
    for name in given:
        if name not in FIELDS:
            raise RequestError(f"unknown option {name!r}; {settings.suggest(name, FIELDS)}")
    texts = {name: value for name, value in given.items() if isinstance(value, str) and value.strip()}
    lists = {"keywords": [texts["keywords"]]} if "keywords" in texts else {}
    lists |= {"avoid": split_bans(texts["avoid"])} if "avoid" in texts else {}
    named = given.get("glossary")
    paths = named if isinstance(named, list | tuple) else [named]
    are_files = paths and all(isinstance(path, str | PathLike) for path in paths)
    files = {"glossary": read_glossaries(list(map(Path, paths)))} if are_files else {}  # type: ignore[arg-type]
    return read_fields({**given, **lists, **files}, columns)


class Session:
    """Holds one engine for each task, on models that all of them share. Each is loaded when it is first needed."""

    def __init__(self, options: Options, hardware: Hardware) -> None:
        self.options = options
        self.hardware = hardware
        self.engines: dict[str, Engine] = {}
        self._library: ModelLoader | None = None
        self._meaning: Verifier | None = None

    def answer(self, task: str, given: Mapping[str, Any], trace: bool, format: str = "text") -> Result:
        recipe = self.engines[task].recipe if task in self.engines else self.options.recipe(task)
        # A conflict shows before any model is loaded.
        request = RequestReader(recipe, stated(TASKS[task], given)).read({})
        planned = plan(TASKS[task], recipe.keeping, replace(request, format=format))
        answer = self.engine(task).answer(planned, trace) if planned.needs_model else assembled(planned, recipe)
        return replace(
            answer,
            input={
                name: value
                for name, value in given.items()
                if value != () and not isinstance(value, PathLike | Glossary)
            },
        )

    def engine(self, task: str, lazy: bool = False) -> "Engine":
        if task not in self.engines:
            recipe = self.options.recipe(task)
            from g2lc.engine.engine import Engine

            self.engines[task] = Engine(recipe, self.loader(), lazy)
        if not lazy:
            self.engines[task].load()
        return self.engines[task]

    def verifier(self, lazy: bool = False) -> "Verifier":
        if self._meaning is None:
            recipe = self.options.verify_recipe()
            from g2lc.engine.verifier import Verifier

            self._meaning = Verifier(recipe, self.loader(), lazy=True)
        if not lazy:
            self._meaning.load()
        return self._meaning

    def loader(self) -> "ModelLoader":
        """Return the loader that all tasks share, so that a model is in memory once."""
        from g2lc.models.loader import ModelLoader

        self._library = self._library or ModelLoader(self.hardware.device(), self.hardware)
        return self._library
