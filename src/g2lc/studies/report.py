"""A comparison's report: one HTML file that needs no account, server or network."""

import inspect
from importlib import resources
from pathlib import Path

import jinja2

from g2lc.files import replacing
from g2lc.objectives.registry import KINDS
from g2lc.studies.plots import plots
from g2lc.studies.steps import ACTIONS, searches
from g2lc.studies.summary import Summary
from g2lc.studies.tables import loss_parts, shown_scores, side_by_side, tables
from g2lc.studies.verdict import verdict

_ROWS = 200  # shown, at most


def _terms(summary: Summary) -> dict[str, str]:
    """What each term of the first entry's loss is, by the first paragraph of its class's docstring."""
    recipe, found = summary.comparison.recipe(summary.systems[0].label), {}
    for name in summary.systems[0].terms:
        values = recipe.terms.get(name) or {}
        kind = KINDS.get(values.get("kind", name))
        about = (inspect.getdoc(kind) or "").partition("\n\n")[0].replace("`", "") if kind else "A term of your own."
        found[name] = f"Weight {values.get('weight', 1):g}. {about}"
    return found


def write_report(summary: Summary, path: Path, setting: str) -> None:
    """Render the report. `setting` names the task, models, budget and machine."""
    template = (resources.files("g2lc.studies") / "report.html").read_text(encoding="utf-8")
    page = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined).from_string(template)
    traces = (output.fields.get("trace") or () for system in summary.systems for output in system.outputs)
    used = {action for trace in traces for step in trace for action in step["action"].split("+")}
    with replacing(path) as draft:
        text = page.render(
            title=summary.comparison.heading,
            setting=setting,
            verdict=list(verdict(summary)),
            tables=[table for table in tables(summary) if table != loss_parts(summary)],
            loss=loss_parts(summary),
            terms=_terms(summary),
            actions={name: text for name, text in ACTIONS.items() if name in used},
            outputs=side_by_side(summary, _ROWS),
            plots=list(plots(summary)),
            searches=searches(summary),
            methods={name: summary.methods[name] for name in shown_scores(summary)},
        )
        draft.write_text(text, encoding="utf-8", errors="backslashreplace")
