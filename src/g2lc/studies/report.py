"""A comparison's report: one HTML file that needs no account, server or network."""

from collections.abc import Mapping
from difflib import SequenceMatcher
from importlib import resources
from pathlib import Path
from typing import Any

import jinja2

from g2lc.files import replacing
from g2lc.studies.plots import plots
from g2lc.studies.summary import Summary
from g2lc.studies.tables import shown_scores, side_by_side, tables
from g2lc.text.sentence import Sentence

_ROWS, _SEARCHES, _STEPS = 200, 12, 300  # shown, at most


def _step(before: Sentence | None, step: Mapping[str, Any]) -> dict[str, Any]:
    """The sentence that a step looked at and the one that it left, each word with whether the edit touched it."""
    after = Sentence(step["sentence"])
    old = before or after
    blocks = SequenceMatcher(None, old.bare, after.bare, autojunk=False).get_matching_blocks()
    kept = [{start[side] + offset for start in blocks for offset in range(start.size)} for side in (0, 1)]
    words = [
        [[word, at not in same] for at, word in enumerate(s.words)] for s, same in zip((old, after), kept, strict=True)
    ]
    shown = {name: step[name] for name in ("step", "action", "position", "accepted", "loss", "gradient")}
    return shown | {"before": words[0] if before else None, "after": words[1]}


def _searches(summary: Summary) -> dict[str, Any]:
    requests = [row[0] for row in side_by_side(summary, _SEARCHES).rows]
    searches = {}
    for system in summary.systems:
        traces = [(output.fields.get("trace") or [])[:_STEPS] for output in system.outputs[:_SEARCHES]]
        if any(traces):
            searches[system.label] = [
                [
                    _step(Sentence(trace[i - 1]["sentence"]) if step["step"] else None, step)
                    for i, step in enumerate(trace)
                ]
                for trace in traces
            ]
    return {"requests": requests, "methods": list(searches.items())}


def write_report(summary: Summary, path: Path, setting: str) -> None:
    """Render the report. `setting` names the task, models, budget and machine."""
    template = (resources.files("g2lc.studies") / "report.html").read_text(encoding="utf-8")
    page = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined).from_string(template)
    with replacing(path) as draft:
        text = page.render(
            title=summary.comparison.heading,
            setting=setting,
            tables=list(tables(summary)),
            outputs=side_by_side(summary, _ROWS),
            plots=list(plots(summary)),
            searches=_searches(summary),
            methods={name: summary.methods[name] for name in shown_scores(summary)},
        )
        draft.write_text(text, encoding="utf-8", errors="backslashreplace")
