"""A comparison's report: one HTML file that needs no account, server or network."""

import inspect
from pathlib import Path
from typing import Any

import jinja2

from g2lc.files import replacing
from g2lc.studies.glossary import ACTIONS, SIGNALS, TERMS
from g2lc.studies.plots import plots
from g2lc.studies.steps import frames_of
from g2lc.studies.summary import Summary, System
from g2lc.studies.tables import figure, loss_parts, request_in_words, shown_scores, side_by_side, tables
from g2lc.studies.verdict import verdict

_ROWS = 200  # shown, at most
_FRAMES = 2500  # of a method, after which its later rows are shown without their steps
_OF_A_ROW = ("good", "fluent", "faithful", "loss", "nll", "seconds")


def _terms(summary: Summary) -> dict[str, str]:
    """What each term of the first entry's loss is."""
    recipe, found = summary.comparison.recipe(summary.systems[0].label), {}
    for name in summary.systems[0].terms:
        values = recipe.terms.get(name) or {}
        kind = values.get("kind", name)
        about = TERMS.get(kind, f"Your own term {kind}.") if isinstance(kind, str) else inspect.getdoc(kind)
        found[name] = f"{about} Its weight is {values.get('weight', 1):g}."
    return found


def _cell(system: System, name: str, row: int) -> str:
    if (own := system.rows.get(name, {}).get(row)) is None:
        return ""
    return ("yes" if own[0] else "no") if name in _OF_A_ROW[:3] else figure(name, own[0])


def _rows(summary: Summary) -> dict[str, Any]:
    """For the page's script: the first requests, and for each system its outputs, their scores and their steps."""
    names, systems = [name for name in _OF_A_ROW if name in summary.systems[0].rows], []
    for system in summary.systems:
        rows, left = [], _FRAMES * (system.label in summary.comparison.entries)
        for row, output in enumerate(system.outputs[:_ROWS]):
            left -= len(frames := frames_of(output) if left > 0 else [])
            text = output.text or f"(no output: {output.fields.get('error')})"
            rows.append({"cells": [text, *(_cell(system, name, row) for name in names)], "frames": frames})
        systems.append({"label": system.label, "rows": rows})
    requests = [request_in_words(output.request) for output in summary.systems[0].outputs[:_ROWS]]
    return {"requests": requests, "columns": ["output", *names], "systems": systems}


def write_report(summary: Summary, path: Path, setting: str) -> None:
    """Render the report. `setting` names the task, models, budget and machine."""
    loader = jinja2.PackageLoader("g2lc.studies", "")
    pages = jinja2.Environment(loader=loader, autoescape=True, undefined=jinja2.StrictUndefined)
    traces = (output.fields.get("trace") or () for system in summary.systems for output in system.outputs)
    used = {action for trace in traces for step in trace for action in step["action"].split("+")}
    with replacing(path) as draft:
        text = pages.get_template("report.html").render(
            title=summary.comparison.heading,
            setting=setting,
            verdict=list(verdict(summary)),
            tables=[table for table in tables(summary) if table != loss_parts(summary)],
            loss=loss_parts(summary),
            terms=_terms(summary),
            actions={name: text for name, text in ACTIONS.items() if name in used},
            signals=SIGNALS,
            outputs=side_by_side(summary, _ROWS),
            plots=list(plots(summary)),
            rows=_rows(summary),
            scores={name: summary.methods[name] for name in shown_scores(summary)},
        )
        draft.write_text(text, encoding="utf-8", errors="backslashreplace")
