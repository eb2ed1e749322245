"""A summary's plots, each with its caption."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from g2lc.research.evaluation.statistics import Estimate
from g2lc.research.studies.courses import AXES
from g2lc.research.studies.curves import mean_with_interval
from g2lc.research.studies.figures import LINE_HEIGHT, Drawing, Plot, as_label, colour, line_style, render, scale_x
from g2lc.research.studies.glossary import SCORE_NAMES
from g2lc.research.studies.summary import FEWEST_FOR_INTERVAL, LOWER_IS_BETTER, Summary
from g2lc.research.studies.tables import shown_scores
from g2lc.support.files import replacing

_UNITS = {"step": "steps", "evaluations": "evaluations", "seconds": "seconds"}
_COSTS = {
    "step": "A step of one method may cost many of another's.",
    "evaluations": "An evaluation is a text that was scored, or a gradient.",
    "seconds": "Rows share batches, and each is charged its share of the time.",
}
_DODGE = 0.3  # the width over which the methods' marks at one number of keywords are spread


def _error_bars(estimates: Sequence[Estimate]) -> np.ndarray:
    """Return how far each interval reaches below and above its value, as [2, estimates]."""
    values, lows, highs = np.array(estimates).T
    return np.maximum(0.0, [values - lows, highs - values])


def _count_rows(counts: Sequence[int]) -> str:
    if min(counts) < max(counts):
        return f"{min(counts):,} to {max(counts):,} rows"
    return "1 row" if counts[0] == 1 else f"{counts[0]:,} rows"


def _score_and_time(axes: Axes, summary: Summary) -> Drawing:
    name = shown_scores(summary)[0]
    legend: dict[str, Any] = {}
    times = []
    for index, system in enumerate(summary.systems):
        if name not in system.scores or not system.scores.get("seconds"):
            continue
        value = system.scores[name]
        errors = _error_bars([system.intervals[name]]) if name in system.intervals else None
        style: dict[str, Any] = line_style(index) | {"linestyle": "none"}
        times.append(system.scores["seconds"])
        legend[system.label] = axes.errorbar(times[-1], value, errors, **style)
    if not legend:
        return Drawing({}, "")
    score = SCORE_NAMES.get(name, name)
    better = "lower" if name in LOWER_IS_BETTER else "higher"
    axes.set(title=f"The {score} against time", ylabel=f"{score} ({better} is better)")
    scale_x(axes, min(times), max(times), "seconds for a row", whole=False)
    if axes.get_xscale() == "linear":
        axes.set_xlim(0, 1.1 * max(times))
    drawn = [system for system in summary.systems if system.label in legend]
    rows = _count_rows([len(system.rows.get(name, system.outputs)) for system in drawn])
    caption = f"Each method's {score} on {rows}, against its mean time for a row."
    if any(name in system.intervals for system in drawn):
        caption += " Bars are 95% intervals."
    return Drawing(legend, caption)


def _loss_curves(axes: Axes, summary: Summary, axis: str) -> Drawing:
    legend: dict[str, Any] = {}
    points: list[float] = []
    for index, system in enumerate(summary.systems):
        curve = system.curves.get(axis)
        if not curve:
            continue
        means, lows, highs = np.array(list(curve.values())).T
        if len(curve) == 1:
            axes.errorbar(list(curve), means, _error_bars(list(curve.values())), color=colour(index))
        else:
            axes.fill_between(list(curve), lows, highs, color=colour(index), alpha=0.15, linewidth=0)
        (legend[system.label],) = axes.plot(list(curve), means, markevery=[0, -1], **line_style(index))
        points += curve
    if not legend:
        return Drawing({}, "")
    unit = _UNITS[axis]
    axes.set(title=f"The best loss so far, by {unit}", ylabel="mean best loss (lower is better)")
    scale_x(axes, min(points), max(points), f"{unit} for a sentence", whole=axis != "seconds")
    rows = _count_rows([max(system.followed for system in summary.systems)])
    caption = (
        f"The lowest loss found so far, as a mean over {rows}. Bands are 95% intervals. "
        f"A curve starts once every row has a draft, and ends with the longest search. {_COSTS[axis]}"
    )
    return Drawing(legend, caption)


def _edits(axes: Axes, summary: Summary) -> Drawing:
    editors = [system for system in summary.systems if system.counts.steps]
    actions = sorted({action for system in editors for action in system.counts.taken})
    if not actions:
        return Drawing({}, "")
    lines = range(len(editors))
    legend: dict[str, Any] = {}
    stacked = np.zeros(len(editors))
    for index, action in enumerate(actions):
        means = [system.counts.edits.get(action, 0.0) for system in editors]
        shade = colour(index + 10)  # a pale one, unlike those of the first ten methods
        legend[action] = axes.barh(lines, means, 0.6, stacked, color=shade, edgecolor="white", linewidth=0.5)
        stacked = stacked + means
    totals = [mean_with_interval(system.counts.edits_by_row) for system in editors]
    axes.errorbar(stacked, lines, xerr=_error_bars(totals), linestyle="none", color="black", linewidth=0.8)
    for line, (system, total) in enumerate(zip(editors, totals, strict=True)):
        note = f"{total.value:,.1f} in {system.counts.steps / system.counts.rows:,.1f} steps"
        axes.annotate(note, (total.high, line), (4, 0), textcoords="offset points", va="center", fontsize=7)
    labels = [as_label(system.label, 22) for system in editors]
    axes.set_yticks(lines, labels, fontsize=8)
    axes.set(title="Edits that were taken", xlabel="edits for a row", ylim=(len(editors) - 0.4, -0.6))
    axes.set_xlim(0, 2 * max(total.high for total in totals))  # with room for the notes
    axes.locator_params("x", nbins=4)
    label_lines = max(label.count("\n") + 1 for label in labels)
    height = 1.0 + LINE_HEIGHT * (label_lines + 0.5) * len(editors)
    axes.figure.set_figheight(max(2.0, height))  # type: ignore[union-attr]
    rows = _count_rows([system.counts.rows for system in editors])
    caption = (
        f"How many edits each method made to its text, as a mean over {rows}, with the 95% interval of the total. "
        "Edits that were tried and not taken are not counted, and nor are whole drafts."
    )
    return Drawing(legend, caption)


def _by_keywords(axes: Axes, summary: Summary, name: str) -> Drawing:
    drawn = [(index, system) for index, system in enumerate(summary.systems) if system.by_keywords.get(name)]
    if not drawn:
        return Drawing({}, "")
    legend: dict[str, Any] = {}
    for order, (index, system) in enumerate(drawn):
        means = system.by_keywords[name]
        places = np.array(list(means)) + _DODGE * ((order + 0.5) / len(drawn) - 0.5)
        values = [mean.value for mean in means.values()]
        errors = _error_bars(list(means.values()))
        legend[system.label] = axes.errorbar(places, values, errors, elinewidth=0.8, **line_style(index))
    counts = [count for _, system in drawn for count in system.by_keywords[name]]
    score = SCORE_NAMES.get(name, name)
    axes.set(title=f"The {score} by the number of keywords", ylabel=f"mean {score} (lower is better)")
    scale_x(axes, min(counts), max(counts), "keywords", whole=True)
    caption = (
        f"The mean {score} of the outputs for each number of keywords. Bars are 95% intervals, "
        f"and a mean of fewer than {FEWEST_FOR_INTERVAL} rows has none. The methods are set a little apart."
    )
    return Drawing(legend, caption)


# Each plot by the name of its file.
_PLOTS: dict[str, Callable[..., Drawing]] = {
    "score-and-time": _score_and_time,
    **{f"loss-by-{_UNITS[axis]}": partial(_loss_curves, axis=axis) for axis in AXES},
    "edits": _edits,
    **{f"{name}-by-keywords": partial(_by_keywords, name=name) for name in ("loss", "nll")},
}


def draw_plots(summary: Summary) -> list[Plot]:
    """Draw each plot that has something to show."""
    plots = [render(name, partial(draw, summary=summary)) for name, draw in _PLOTS.items()]
    return [plot for plot in plots if plot]


def write_plots(plots: Sequence[Plot], folder: Path) -> None:
    """Write each plot as an SVG file, and remove those of an earlier summary that this one lacks."""
    folder.mkdir(exist_ok=True)
    for plot in plots:
        with replacing(folder / f"{plot.name}.svg") as draft:
            draft.write_text(plot.file, encoding="utf-8")
    for name in _PLOTS.keys() - {plot.name for plot in plots}:
        (folder / f"{name}.svg").unlink(missing_ok=True)
