"""A comparison: several entries that answer the same rows, each into a file of its own."""

import json
import re
import sys
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

from g2lc.constraints.columns import Columns
from g2lc.data.io.requests import RowFile
from g2lc.data.io.results import write_rows
from g2lc.data.io.row import Row
from g2lc.errors import ConfigError, DataError
from g2lc.models.hardware import Hardware, Precision
from g2lc.models.roles import Models
from g2lc.recipe import STEPLESS, Budget, Options, Recipe
from g2lc.research.evaluation.scores import references_of
from g2lc.result import OUTPUT_FIELDS
from g2lc.support import limits
from g2lc.support.files import replacing
from g2lc.support.retired_settings import refuse_retired
from g2lc.support.settings import Count, Size
from g2lc.support.validation import Named
from g2lc.tasks.registry import TASKS

Baseline = Literal["copy", "references"]
_ACRONYM = re.compile(r"^(g2lc|cgmh|upsa|gbs|dba|cbs|vae)\b")


@dataclass(frozen=True)
class Entry:
    """One system of a comparison. What it leaves unsaid comes from the comparison."""

    method: str | None = None
    models: Models | None = None
    config: str | Mapping[str, Any] | None = None
    rows: Size | None = None  # only the first so many, for a dear method
    published: Mapping[str, Any] = field(default_factory=dict)  # figures to show beside ours
    note: str = ""


@dataclass(frozen=True)
class Comparison:
    """Systems that answer the same rows. All are tested against the first."""

    task: str
    entries: Named[Entry]
    title: str = ""
    models: Models = field(default_factory=Models)
    config: str | Mapping[str, Any] | None = None
    steps: Count | None = None  # with none of these two, each method has its recipe's own budget
    budget: Budget | None = None
    at_step: Count | None = None  # also report the best loss by this step
    baselines: tuple[Baseline, ...] = ("copy", "references")  # each is shown where the rows allow it
    seed: int | None = None
    precision: Precision | None = None

    @property
    def heading(self) -> str:
        """The title, or else one like "G2LC against G2LC-paper and CGMH"."""
        if self.title:
            return self.title
        first, *others = (_ACRONYM.sub(lambda match: match[0].upper(), label) for label in self.entries)
        if len(others) > 1:
            return f"{first} against {', '.join(others[:-1])} and {others[-1]}"
        return " against ".join([first, *others])

    def options(self, label: str) -> Options:
        """Return the options of an entry. They pass over retired settings, which `run_entries` refuses in a new run."""
        entry = self.entries[label]
        options = Options(
            entry.method,
            entry.models or self.models,
            self.config,
            seed=self.seed,
            precision=self.precision,
            overlay=entry.config,
            budget=self.budget,
            resumes=True,
        )
        if options.recipe(self.task).method in STEPLESS:
            return options
        return replace(options, steps=limits.STEPS if self.budget and self.steps is None else self.steps)

    def recipe(self, label: str) -> Recipe:
        return self.options(label).recipe(self.task)

    def shares_loss(self, label: str) -> bool:
        """Whether an entry's loss means the same as the first entry's."""
        one, first = (self.recipe(name) for name in (label, next(iter(self.entries))))
        models = [asdict(recipe.models) | {"backward_lm": None} for recipe in (one, first)]
        return one.terms == first.terms and models[0] == models[1]


def output_file(out: Path, label: str) -> Path:
    """The file of an entry's results."""
    return out / (re.sub(r"[^\w.+-]+", "-", label).strip("-.") + ".jsonl")


def run_entries(
    comparison: Comparison, rows: Sequence[Row], out: Path, hardware: Hardware, overwrite: bool = False
) -> dict[str, Path]:
    """The file of each entry and baseline. What is finished is not run again, and what was cut off goes on."""
    recipes = {label: comparison.recipe(label) for label in comparison.entries}
    files = {label: output_file(out, label) for label in recipes}
    if len({*files.values(), *(output_file(out, name) for name in ("copy", "references"))}) < len(files) + 2:
        raise ConfigError(f"the entries {', '.join(files)} need different names, and not copy or references")
    if not rows:
        raise DataError("there are no rows to compare on")
    for row in rows:
        if row.error:
            raise DataError(row.error)
    from g2lc.engine.engine import Engine
    from g2lc.research.studies.shared_loader import SharedLoader
    from g2lc.research.studies.warm_run import WarmRun
    from g2lc.runs.destination import holds_a_run
    from g2lc.runs.job import Job
    from g2lc.searchers.registry import make_searcher

    if overwrite or not any(map(holds_a_run, files.values())):
        for label in recipes:
            refuse_retired(comparison.options(label).configured())
    for label, recipe in recipes.items():  # a slip in the last entry shows before the first has run
        comparison.options(label).refuse_unused_models(comparison.task)
        make_searcher(recipe.method, recipe.methods, recipe.beam)
    asked = [_without_results(row.as_written()) for row in rows]
    out.mkdir(parents=True, exist_ok=True)
    loader = SharedLoader(hardware=hardware)
    with tempfile.TemporaryDirectory(prefix="g2lc-") as scratch:
        for number, (label, recipe) in enumerate(recipes.items()):
            write_rows(Path(scratch, "rows.jsonl"), asked[: comparison.entries[label].rows].copy)
            main_field = TASKS[comparison.task].main_field
            source = RowFile(Path(scratch, "rows.jsonl"), "rows.jsonl", main_field, columns=Columns())
            print(f"{out.name}: {label}", file=sys.stderr)
            job = Job(comparison.options(label), Engine(recipe, loader), {}, trace=True)
            WarmRun(source, job, files[label], Path(scratch), lambda row: None, overwrite).run(hardware)
            del job  # its engine holds the models
            loader.keep_only(list(recipes.values())[number + 1 :])
    for name in comparison.baselines:
        answers = [_baseline(name, _without_results(row.fields)) for row in rows]
        if all(answers):
            files[name] = output_file(out, name)
            with replacing(files[name]) as draft:
                draft.write_text("".join(json.dumps(answer) + "\n" for answer in answers), encoding="utf-8")
    return files


def _without_results(fields: Mapping[str, Any]) -> dict[str, Any]:
    """A row without what an earlier run added to it. Where there is no `error`, a column `rejected` is the user's."""
    ours = set(OUTPUT_FIELDS) if "error" in fields else set(OUTPUT_FIELDS) - {"rejected"}
    return {name: value for name, value in fields.items() if name not in ours}


def _baseline(name: Baseline, fields: Mapping[str, Any]) -> dict[str, Any] | None:
    """A person's sentence is scored against the other references only, where there are any."""
    if name == "copy":
        return {**fields, "output": fields["source"]} if fields.get("source") else None
    first, *others = references_of(fields) or [""]
    return {**fields, "reference": None, "references": others, "output": first} if first else None
