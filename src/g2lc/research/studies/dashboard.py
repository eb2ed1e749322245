"""A comparison in Weights & Biases: one run for each method, and the dashboard that sets them side by side."""

import hashlib
import json
import sys
import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

from g2lc.research.studies.courses import AXES
from g2lc.research.studies.summary import Summary, System
from g2lc.research.studies.tables import shown_scores, side_by_side
from g2lc.research.tracking import with_wandb
from g2lc.support.files import replacing, sha256

DASHBOARD = "dashboard.json"
_TABLE_ROWS = 1000
_TITLE_CHARACTERS = 128  # the most that W&B takes
_LAYOUT = 2  # is raised when other figures are logged, so that a stored comparison gets a new dashboard
_NOTES = {
    "Best loss so far": "The mean over the rows. A curve starts once every row has a draft.",
    "Edits that were taken": "The mean number for a row, by action.",
    "Acceptance by action": "The % of the steps with each action that took their edit. "
    "g2lc has none, since a step of it tries many edits at once.",
}


def _log_system(run: Any, system: System, outputs: Mapping[str, Any]) -> None:
    for axis, curve in system.curves.items():
        run.define_metric(f"best_loss/by_{axis}", step_metric=f"search/{axis}")
        for spent, mean in curve.items():
            run.log({f"search/{axis}": spent, f"best_loss/by_{axis}": mean.value})
    for name, means in system.by_keywords.items():
        run.define_metric(f"by_keywords/{name}", step_metric="keywords")
        for count, mean in means.items():
            run.log({"keywords": count, f"by_keywords/{name}": mean.value})
    totals = {f"scores/{name}": value for name, value in system.scores.items()}
    totals |= {f"edits/{action}": mean for action, mean in system.counts.edits.items()}
    totals |= {f"acceptance/{action}": share for action, share in system.counts.acceptance.items()}
    for name, (estimate, p, _) in system.differences.items():
        totals |= {f"difference/{name}_{part}": value for part, value in (estimate._asdict() | {"p": p}).items()}
    run.log({**totals, **outputs})


def _entries(summary: Summary) -> list[System]:
    """Return the systems that get a run, which the baselines do not."""
    return [system for system in summary.systems if system.label in summary.comparison.entries]


def _sections(summary: Summary, has_text: bool) -> Mapping[str, Sequence[Any]]:
    """Return the panels under each heading."""
    import wandb_workspaces.reports.v2 as wr

    systems = _entries(summary)

    # Unless it is told otherwise, a panel shows only the ten newest runs, and the first entry is the oldest.
    def bars(title: str, metric: str) -> Any:
        return wr.BarPlot(title=title, metrics=[metric], max_runs_to_show=len(systems), max_bars_to_show=len(systems))

    def lines(title: str, x: str, y: str, log_x: bool = False) -> Any:
        return wr.LinePlot(title=title, x=x, y=[y], log_x=log_x, max_runs_to_show=len(systems))

    chief, *others = shown_scores(summary)
    scores = [name for name in others if name != "seconds" and any(name in system.scores for system in systems)]
    axes = [axis for axis in AXES if any(axis in system.curves for system in systems)]
    taken = sorted({action for system in systems for action in system.counts.taken})
    tried = sorted({action for system in systems for action in system.counts.tried})
    by_keywords = sorted({name for system in systems for name in system.by_keywords})
    outputs = wr.WeavePanelSummaryTable(table_name="outputs", layout=wr.Layout(w=24, h=14))
    return {
        "Score and time": [
            wr.ScatterPlot(title=f"{chief} against seconds a row", x="scores/seconds", y=f"scores/{chief}"),
            *(bars(name, f"scores/{name}") for name in (chief, "seconds")),
        ],
        "Best loss so far": [
            lines(f"against {axis}", f"search/{axis}", f"best_loss/by_{axis}", log_x=axis != "step") for axis in axes
        ],
        "Other scores": [bars(name, f"scores/{name}") for name in scores],
        "Edits that were taken": [bars(action, f"edits/{action}") for action in taken],
        "Acceptance by action": [bars(action, f"acceptance/{action}") for action in tried],
        "By the number of keywords": [lines(name, "keywords", f"by_keywords/{name}") for name in by_keywords],
        "Outputs side by side": [outputs] if has_text else [],
    }


def make_dashboard(summary: Summary, project: str, group: str, has_text: bool, entity: str = "") -> Any:
    """Build a W&B report with a panel for each thing that the group's runs have logged."""
    import wandb_workspaces.reports.v2 as wr

    blocks: list[Any] = []
    for heading, panels in _sections(summary, has_text).items():
        if not panels:
            continue
        blocks.append(wr.H2(heading))
        if heading in _NOTES:
            blocks.append(wr.P(_NOTES[heading]))
        runs = wr.Runset(entity=entity, project=project, name=group, filters=f"Metric('Group') == '{group}'")
        blocks.append(wr.PanelGrid(runsets=[runs], panels=list(panels)))
    title = textwrap.shorten(summary.comparison.heading, _TITLE_CHARACTERS, placeholder=" …")
    return wr.Report(entity=entity, project=project, title=title, width="fluid", blocks=blocks)


def log_comparison(summary: Summary, files: Mapping[str, Path], out: Path, with_text: bool) -> None:
    """Log the runs and their dashboard, online if that works. Offline runs lack the text too, as they may be synced."""
    with_wandb(partial(_log, summary, files, out, with_text))


def _log(summary: Summary, files: Mapping[str, Path], out: Path, with_text: bool, options: Mapping[str, Any]) -> None:
    """Log the runs and save the dashboard, unless that has been done for the same results in the same mode."""
    if options["mode"] == "disabled":
        return
    results = {label: sha256(file) for label, file in files.items()}
    identity = [_LAYOUT, options["mode"], options["project"], with_text, summary.methods, results]
    group = f"{summary.comparison.task}-{hashlib.sha256(json.dumps(identity).encode()).hexdigest()[:8]}"
    if (out / DASHBOARD).exists() and group in (out / DASHBOARD).read_text("utf-8"):
        return
    entity = _log_runs(summary, group, out, with_text, options)
    if options["mode"] == "online":
        saved = make_dashboard(summary, options["project"], group, with_text, entity).save()
        print(f"the dashboard is at {saved.url}", file=sys.stderr)
    else:
        print(f"the W&B runs are offline; `wandb sync {out / 'wandb'}/offline-run-*` uploads them", file=sys.stderr)
    # With an entity, making the definition would ask the server about it.
    definition = make_dashboard(summary, options["project"], group, with_text)._to_model()
    with replacing(out / DASHBOARD) as draft:
        draft.write_text(definition.model_dump_json(by_alias=True, exclude_none=True), "utf-8")


def _log_runs(summary: Summary, group: str, out: Path, with_text: bool, options: Mapping[str, Any]) -> str:
    """Log a run for each entry that has none in the group yet. Return the W&B entity that owns them.

    A note of each is kept, or a call that follows a failed one would put the method on the dashboard twice.
    """
    import wandb

    notes = out / "wandb" / group
    notes.mkdir(parents=True, exist_ok=True)
    table = side_by_side(summary, _TABLE_ROWS)
    for number, system in enumerate(_entries(summary)):
        if (notes / str(number)).exists():
            continue
        config = json.loads(json.dumps(asdict(summary.comparison.recipe(system.label)), default=repr))
        with wandb.init(dir=out, name=system.label, group=group, job_type="compare", config=config, **options) as run:
            outputs = {"outputs": wandb.Table(list(table.columns), list(table.rows))} if with_text else {}
            _log_system(run, system, outputs)
            entity = run.entity or ""
        with replacing(notes / str(number)) as draft:
            draft.write_text(entity, "utf-8")
    return (notes / "0").read_text("utf-8")
