"""A comparison's report: one HTML file that needs no account, server or network."""

import inspect
import json
from collections.abc import Sequence
from itertools import islice, zip_longest
from pathlib import Path
from typing import Any

import jinja2

from g2lc.research.studies.figures import Plot
from g2lc.research.studies.glossary import ACTIONS, REFUSALS, SIGNALS, TERMS
from g2lc.research.studies.steps import Frame, frames_of
from g2lc.research.studies.summary import Summary, System, outputs_in
from g2lc.research.studies.tables import (
    NOT_GIVEN,
    figure,
    loss_parts,
    output_in_words,
    request_in_words,
    requests_of,
    shown_scores,
    tables,
)
from g2lc.research.studies.verdict import verdict
from g2lc.support.files import replacing

_ROWS = 200  # shown, at most
_FRAME_BYTES = 8_000_000  # for the steps of all methods. Later rows are shown without theirs
_YES_OR_NO = ("good", "fluent", "faithful")
_OF_A_ROW = (*_YES_OR_NO, "loss", "nll", "seconds")
_COMPACT: dict[str, Any] = {"separators": (",", ":")}


def _terms(summary: Summary) -> dict[str, str]:
    """Explain each term of the first entry's loss."""
    recipe = summary.comparison.recipe(summary.systems[0].label)
    found = {}
    for name in summary.systems[0].terms:
        values = recipe.terms.get(name) or {}
        kind = values.get("kind", name)
        about = TERMS.get(kind, f"Your own term {kind}.") if isinstance(kind, str) else inspect.getdoc(kind)
        found[name] = f"{about} Its weight is {values.get('weight', 1):g}."
    return found


def _cell(system: System, name: str, row: int) -> str:
    statistics = system.rows.get(name, {}).get(row)
    if statistics is None:
        return ""
    if name in _YES_OR_NO:
        return "yes" if statistics[0] else "no"
    return figure(name, statistics[0])


def _answer(system: System, row: int, score_names: Sequence[str]) -> dict[str, Any]:
    text, warning = output_in_words(system.outputs[row]) if row < len(system.outputs) else ("", NOT_GIVEN)
    return {"text": text, "warning": warning, "scores": [_cell(system, name, row) for name in score_names]}


def _frames(summary: Summary) -> dict[str, list[list[Frame]]]:
    """Read each entry's frames from its file, for as many of the first rows as there is room for."""
    entries = [system for system in summary.systems if system.label in summary.comparison.entries]
    files = [outputs_in(system.file, summary.comparison.task) for system in entries]
    found: dict[str, list[list[Frame]]] = {system.label: [] for system in entries}
    size = 0
    for outputs in islice(zip_longest(*files), _ROWS):
        row = {label: frames_of(output) for label, output in zip(found, outputs, strict=True) if output}
        size += len(json.dumps(row, **_COMPACT))
        if size > _FRAME_BYTES:
            break
        for label, frames in row.items():
            found[label].append(frames)
    return found


def _rows(summary: Summary) -> dict[str, Any]:
    """Gather the first requests, each system's answers to them, and each entry's frames."""
    requests = [request_in_words(request) for request in requests_of(summary)[:_ROWS]]
    score_names = [name for name in _OF_A_ROW if name in summary.systems[0].rows]
    frames = _frames(summary)
    systems = [
        {
            "label": system.label,
            "given": len(system.outputs),
            "answers": [_answer(system, row, score_names) for row in range(len(requests))],
            "frames": frames.get(system.label),
        }
        for system in summary.systems
    ]
    return {"requests": requests, "columns": score_names, "systems": systems}


def write_report(summary: Summary, plots: Sequence[Plot], path: Path, setting: str) -> None:
    """Render the report. `setting` names the task, models, budget and machine."""
    loader = jinja2.PackageLoader("g2lc.research.studies", "")
    pages = jinja2.Environment(loader=loader, autoescape=True, undefined=jinja2.StrictUndefined)
    pages.policies["json.dumps_kwargs"] = _COMPACT
    actions = {action for system in summary.systems for action in system.counts.actions}
    refusals = {refusal for system in summary.systems for refusal in system.counts.refusals}
    loss = loss_parts(summary)
    text = pages.get_template("report.html").render(
        title=summary.comparison.heading,
        setting=setting,
        verdict=list(verdict(summary)),
        tables=[table for table in tables(summary) if table != loss],
        loss=loss,
        terms=_terms(summary),
        actions={name: text for name, text in ACTIONS.items() if name in actions},
        refusals={name: text for name, text in REFUSALS.items() if name in refusals},
        signals=SIGNALS,
        plots=plots,
        rows=_rows(summary),
        all_rows=len(requests_of(summary)),
        scores={name: summary.methods[name] for name in shown_scores(summary)},
    )
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8", errors="backslashreplace")
