"""Runs a comparison, and leaves all its evidence in one folder."""

import json
import os
import platform
import re
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from g2lc.data.io.row import Row
from g2lc.errors import DataError
from g2lc.models.hardware import Hardware
from g2lc.research.evaluation.judge import Judge
from g2lc.research.studies.comparison import Comparison, run_entries
from g2lc.research.studies.dashboard import log_comparison
from g2lc.research.studies.plots import draw_plots, write_plots
from g2lc.research.studies.report import write_report
from g2lc.research.studies.summary import Summary, System, summarise
from g2lc.support.files import replacing

REPORT, SUMMARY, JUDGED = "report.html", "summary.json", "judged.json"
PLOTS = "plots"
SUMMARY_VERSION = 1


def describe_machine(hardware: Hardware) -> str:
    """The GPU, or the processor and its threads."""
    import torch

    if hardware.device() == "cuda":
        return torch.cuda.get_device_name()
    listed = Path("/proc/cpuinfo")
    name = re.search(r"model name\s*: (.*)", listed.read_text()) if listed.exists() else None
    return f"{name[1] if name else platform.machine()}, {torch.get_num_threads()} of {os.cpu_count()} threads"


def describe_budget(comparison: Comparison) -> str:
    """The comparison's budget, as a sentence."""
    given = {"steps": comparison.steps, **(asdict(comparison.budget) if comparison.budget else {})}
    parts = [f"{amount:g} {unit}" for unit, amount in given.items() if amount is not None]
    return f"Each editor may spend {' and '.join(parts)} on a sentence." if parts else "Each has its recipe's budget."


def compare(
    comparison: Comparison,
    rows: Sequence[Row],
    out: Path,
    hardware: Hardware,
    judge: Judge | None,
    overwrite: bool,
    upload_text: bool = False,
) -> Summary:
    """Run the entries, score them, and write the report, its plots, the summary and the dashboard.

    W&B gets the rows and their outputs only with `upload_text`.
    """
    try:
        files = run_entries(comparison, rows, out, hardware, overwrite)
        summary = summarise(comparison, files, judge)
        models = dict.fromkeys(asdict(comparison.recipe(next(iter(files))).models).values())
        setting = f"Task: {comparison.task}. Models: {', '.join(filter(None, models))}. {describe_budget(comparison)}"
        plots = draw_plots(summary)
        write_plots(plots, out / PLOTS)
        write_report(summary, plots, out / REPORT, f"{setting} Machine: {describe_machine(hardware)}.")
        with replacing(out / SUMMARY) as draft:
            draft.write_text(json.dumps(_as_json(summary), indent=1), encoding="utf-8")
    except OSError as error:
        raise DataError(f"cannot write to {out}: {error.strerror}; the same command goes on") from None
    log_comparison(summary, files, out, upload_text)
    return summary


def _as_json(summary: Summary) -> dict[str, object]:
    systems = {system.label: _system_as_json(system) for system in summary.systems}
    return {"format_version": SUMMARY_VERSION, "systems": systems, "methods": summary.methods}


def _system_as_json(system: System) -> dict[str, object]:
    by_keywords = system.by_keywords.items()
    curves = system.curves.items()
    return {
        "scores": system.scores,
        "intervals": {name: estimate._asdict() for name, estimate in system.intervals.items()},
        "differences": {name: {**e._asdict(), "p": p, "rows": n} for name, (e, p, n) in system.differences.items()},
        "by_keywords": {name: {count: mean.value for count, mean in means.items()} for name, means in by_keywords},
        "curves": {axis: [(point, mean.value) for point, mean in curve.items()] for axis, curve in curves},
        "bands": {axis: [(point, mean.low, mean.high) for point, mean in curve.items()] for axis, curve in curves},
        "edits": system.counts.edits,
        "acceptance": system.counts.acceptance,
        "tried": dict(sorted(system.counts.tried.items())),
        "refusals": dict(sorted(system.counts.refusals.items())),
        "terms": system.terms,
        "start": system.start,
    }
