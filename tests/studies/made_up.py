"""Comparisons whose traces are written by hand, and what else the tests of the report share."""

import json
from itertools import combinations

from g2lc.research.studies.comparison import Comparison, Entry
from g2lc.research.studies.plots import draw_plots, write_plots
from g2lc.research.studies.report import write_report
from g2lc.research.studies.summary import summarise

LABELS = """plot => [...plot.querySelectorAll("text")].map(text => [text.textContent, text.getBoundingClientRect()])"""


def edit(number, action, position, loss, sentence="A dog.", accepted=True, **fields):
    """A step that has cost ten evaluations and a second for each before it."""
    spent = {"evaluations": 10 * number + 1, "seconds": number + 0.5}
    outcome = {"accepted": accepted, "loss": loss, "sentence": sentence, "proposal_loss": loss if accepted else None}
    return {"step": number, "action": action, "position": position, "segment": 0, **spent, **outcome, **fields}


def start(loss, sentence="A dog.", **fields):
    return edit(0, "start", None, loss, sentence, **fields)


def searched(trace, method="cgmh", **fields):
    """The output row of a search that ended with its best sentence."""
    last = trace[-1]
    result = {"output": last["sentence"], "loss": min(step["loss"] for step in trace), "method": method}
    spent = {"seconds": last["seconds"], "evaluations": last["evaluations"]}
    return {"keywords": ["dog"], **result, **spent, "trace": trace, **fields}


def summary_of(folder, systems, judge=None, **settings):
    """The summary of each system's rows."""
    files = {label: folder / f"{number}.jsonl" for number, label in enumerate(systems)}
    for label, rows in systems.items():
        files[label].write_text("\n".join(json.dumps({"keywords": ["dog"], **row}) for row in rows))
    return summarise(Comparison("keywords", dict.fromkeys(files, Entry()), **settings), files, judge)


def report_of(folder, systems):
    """Write the report and the plots of each system's rows, and return the report's path."""
    summary = summary_of(folder, systems)
    plots = draw_plots(summary)
    write_plots(plots, folder / "plots")
    write_report(summary, plots, folder / "report.html", "Made up.")
    return folder / "report.html"


def overlapping_labels(plot):
    """The pairs of texts that meet in a plot on a page. A text's box has some room above and below its letters."""
    found = []
    for (text, one), (other_text, other) in combinations(plot.evaluate(LABELS), 2):
        across = min(one["right"], other["right"]) - max(one["left"], other["left"])
        down = min(one["bottom"], other["bottom"]) - max(one["top"], other["top"])
        if across > 0 and down > 2:
            found.append((text, other_text))
    return found
