"""A comparison in Weights & Biases: one run for each method, and the dashboard that sets them side by side."""

import hashlib
import json
import sys
from collections.abc import Mapping
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

from g2lc.files import sha256
from g2lc.studies.courses import AXES
from g2lc.studies.summary import Summary, System
from g2lc.studies.tables import shown_scores, side_by_side
from g2lc.tracking import with_wandb

DASHBOARD = "dashboard.json"
_TABLE_ROWS = 1000


def _log_system(run: Any, system: System, outputs: Mapping[str, Any]) -> None:
    for axis, points in system.curves.items():
        run.define_metric(f"best_loss/by_{axis}", step_metric=f"search/{axis}")
        for spent, loss in points:
            run.log({f"search/{axis}": spent, f"best_loss/by_{axis}": loss})
    for name, means in system.by_keywords.items():
        run.define_metric(f"by_keywords/{name}", step_metric="keywords")
        for count, mean in means.items():
            run.log({"keywords": count, f"by_keywords/{name}": mean})
    totals = {f"scores/{name}": value for name, value in system.scores.items()}
    totals |= {f"acceptance/{action}": share for action, share in system.acceptance.items()}
    for name, (estimate, p, _) in system.differences.items():
        totals |= {f"difference/{name}_{part}": value for part, value in (estimate._asdict() | {"p": p}).items()}
    run.log({**totals, **outputs})


def make_dashboard(summary: Summary, project: str, group: str, has_text: bool, entity: str = "") -> Any:
    """A report with a panel for each thing that these runs have logged."""
    import wandb_workspaces.reports.v2 as wr

    systems = [system for system in summary.systems if system.label in summary.comparison.entries]
    chief = shown_scores(summary)[0]
    sections = {
        "Score and time": [
            wr.ScatterPlot(title=f"{chief} against seconds a row", x="scores/seconds", y=f"scores/{chief}"),
            *(wr.BarPlot(title=name, metrics=[f"scores/{name}"]) for name in (chief, "seconds")),
        ],
        "Best loss so far": [
            wr.LinePlot(title=f"against {axis}", x=f"search/{axis}", y=[f"best_loss/by_{axis}"], log_x=axis != "step")
            for axis in AXES
            if any(axis in system.curves for system in systems)
        ],
        "Other scores": [
            wr.BarPlot(title=name, metrics=[f"scores/{name}"])
            for name in shown_scores(summary)
            if name not in (chief, "seconds") and any(name in system.scores for system in systems)
        ],
        "Acceptance by action": [
            wr.BarPlot(title=action, metrics=[f"acceptance/{action}"])
            for action in sorted({action for system in systems for action in system.acceptance})
        ],
        "By the number of keywords": [
            wr.LinePlot(title=name, x="keywords", y=[f"by_keywords/{name}"])
            for name in sorted({name for system in systems for name in system.by_keywords})
        ],
        "Outputs side by side": [wr.WeavePanelSummaryTable(table_name="outputs", layout=wr.Layout(w=24, h=14))]
        * has_text,
    }
    blocks: list[Any] = []
    for heading, panels in sections.items():
        runs = wr.Runset(entity=entity, project=project, name=group, filters=f"Metric('Group') == '{group}'")
        blocks += [wr.H2(heading), wr.PanelGrid(runsets=[runs], panels=panels)] if panels else []
    return wr.Report(entity=entity, project=project, title=summary.comparison.heading, width="fluid", blocks=blocks)


def log_comparison(summary: Summary, files: Mapping[str, Path], out: Path, with_text: bool) -> None:
    """Log the runs and their dashboard, online if that works. Offline runs lack the text too, as they may be synced."""
    with_wandb(partial(_log, summary, files, out, with_text))


def _log(summary: Summary, files: Mapping[str, Path], out: Path, with_text: bool, options: Mapping[str, Any]) -> None:
    """The same results are logged once in each mode, however often they are summed up."""
    import wandb

    identity = [options["mode"], with_text, summary.methods.get("nll"), *map(sha256, files.values())]
    group = f"{summary.comparison.task}-{hashlib.sha256(json.dumps(identity).encode()).hexdigest()[:8]}"
    if options["mode"] == "disabled" or ((out / DASHBOARD).exists() and group in (out / DASHBOARD).read_text("utf-8")):
        return
    table, entity, online = side_by_side(summary, _TABLE_ROWS), "", options["mode"] == "online"
    for system in (system for system in summary.systems if system.label in summary.comparison.entries):
        config = json.loads(json.dumps(asdict(summary.comparison.recipe(system.label)), default=repr))
        with wandb.init(dir=out, name=system.label, group=group, job_type="compare", config=config, **options) as run:
            outputs = {"outputs": wandb.Table(list(table.columns), list(table.rows))} if with_text else {}
            _log_system(run, system, outputs)
            entity = run.entity
    if online:
        saved = make_dashboard(summary, options["project"], group, with_text, entity).save()
        print(f"the dashboard is at {saved.url}", file=sys.stderr)
    else:
        print(f"the W&B runs are offline; `wandb sync {out / 'wandb'}/offline-run-*` uploads them", file=sys.stderr)
    # With an entity, making the definition would ask the server about it.
    definition = make_dashboard(summary, options["project"], group, with_text)._to_model()
    (out / DASHBOARD).write_text(definition.model_dump_json(by_alias=True, exclude_none=True), "utf-8")
