"""What the user docs show stays. `python tests/test_interface.py` adds what is new to `interface.json`."""

import argparse
import dataclasses
import inspect
import json
import re
from pathlib import Path

from manual_pages import ROOT, manual_pages
from toy_problems import toy_objective, toy_problem

import g2lc
from g2lc.cli.arguments import make_parser
from g2lc.engine.pairs import VerifiedRow
from g2lc.lightning_modules.search import SearchModule
from g2lc.models.prompt import Example, Prompt
from g2lc.objectives.registry import KINDS, Weighting
from g2lc.recipe import STEPLESS, Recipe
from g2lc.request import FIELDS
from g2lc.research.studies.comparison import Entry
from g2lc.research.studies.reproduce import Stage, Study, Training
from g2lc.research.training.recipes import RECIPES
from g2lc.result import OUTPUT_FIELDS, Alternative, Step
from g2lc.searchers.decoding.policy import BeamSettings
from g2lc.searchers.registry import BEAMS, METHODS
from g2lc.support import settings
from g2lc.tasks.registry import TASKS
from g2lc.text.changes import Change

RELEASED = Path(__file__).with_name("interface.json")
STUDY, PARTS = (Study, Stage, Entry, Training), (Alternative, Change)


def names(target):
    """Its parameters, and those of the dataclasses among them."""
    found = []
    for name, parameter in inspect.signature(target).parameters.items():
        inner = names(parameter.annotation) if dataclasses.is_dataclass(parameter.annotation) else []
        found += (
            [name, *(f"{name}.{key}" for key in inner)]
            if name not in ("self", "library", "beam", "unrounded", "fixed_batch")
            else []
        )
    return found


def public(target):
    return [name for name in vars(target) if not name.startswith("_")]


def flags(parser):
    found = {parser.prog: [flag for action in parser._actions for flag in action.option_strings]}
    for action in parser._actions:
        for command in action.choices.values() if isinstance(action, argparse._SubParsersAction) else ():
            found |= flags(command)
    return found


def interface():
    view = g2lc.ProblemView(toy_problem(toy_objective(0, 1), keywords=["ant"]), None)
    editor = [getattr(g2lc.Editor, name) for name in (*TASKS, "run", "verify")]
    called = [
        g2lc.load,
        g2lc.train,
        g2lc.Result,
        g2lc.Verification,
        g2lc.MeaningChange,
        VerifiedRow,
        SearchModule.load,
        *editor,
    ]
    return {
        "import g2lc": g2lc.__all__,
        **{target.__qualname__: names(target) for target in (*called, Recipe, Prompt, Example, *STUDY, *PARTS)},
        **flags(make_parser()),
        **{f"term {name}": names(kind) for name, kind in KINDS.items()},
        **{f"method {name}": names(kind) for name, kind in METHODS.items()},
        **{f"train {name}": names(kind) for name, kind in RECIPES.items()},
        **{f"recipes {folder}": settings.shipped(folder) for folder in ("search", "train", "studies")},
        "beam": names(BeamSettings),
        "method g2lc beam": list(BEAMS),
        "any term": ["kind", *names(Weighting)],
        "Term": public(g2lc.Term),
        **{kind.__name__: public(kind) for kind in (g2lc.VectorTerm, g2lc.Searcher)},
        "ProblemView": [*public(g2lc.ProblemView), *public(view)],
        "Draft": public(view.start),
        **{f"ProblemView.{name}": [*inspect.signature(getattr(view, name)).parameters] for name in public(type(view))},
        "row": [*FIELDS, *OUTPUT_FIELDS, *(f"trace.{name}" for name in names(Step))],
        "make": re.findall(r"^([a-z-]+):.*## ", (ROOT / "Makefile").read_text(), re.MULTILINE),
    }


def documented():
    """The interface, less the settings that no page of the manual names."""
    manual = " ".join(page.read_text() for page in manual_pages())
    words, tuning = set(re.findall(r"[\w-]+", manual)), ("term ", "method ", "train ", "beam")
    return {
        group: [name for name in members if not group.startswith(tuning) or name.split(".")[-1] in words]
        for group, members in interface().items()
    }


def entries(groups):
    return {(group, name) for group, members in groups.items() for name in ["", *members]}


def released():
    return {group: members.split() for group, members in json.loads(RELEASED.read_text()).items()}


def test_nothing_that_was_released_is_gone():
    assert not entries(released()) - entries(interface())


def test_nothing_is_offered_by_accident():
    assert not entries(documented()) - entries(released())


def test_the_methods_that_refuse_steps_are_those_with_no_such_setting():
    assert set(STEPLESS) == {name for name, kind in METHODS.items() if "steps" not in names(kind)}


if __name__ == "__main__":
    before, now = released(), documented()
    merged = {group: " ".join(dict.fromkeys([*before.get(group, []), *now.get(group, [])])) for group in before | now}
    RELEASED.write_text(json.dumps(merged, indent=1) + "\n")
