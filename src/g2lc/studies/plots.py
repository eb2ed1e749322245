"""A summary's plots, as SVG."""

import io
import math
from collections.abc import Iterator
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FixedLocator, LogLocator

from g2lc.studies.courses import AXES
from g2lc.studies.summary import LOWER_IS_BETTER, Summary
from g2lc.studies.tables import shown_scores

_WIDTH, _HEIGHT, _LINE = 4.2, 2.9, 0.18  # inches, without the legend
_STYLE: Any = {"svg.fonttype": "none", "text.parse_math": False, "font.size": 9, "svg.hashsalt": "g2lc"}
_STYLE |= {"axes.titlesize": 10, "axes.spines.top": False, "axes.spines.right": False}


def _colour(index: int) -> tuple[float, ...]:
    return matplotlib.colormaps["tab20"](index % 10 * 2 + index // 10 % 2)


def _curves(axes: Axes, summary: Summary, axis: str) -> None:
    for index, system in enumerate(summary.systems):
        if points := system.curves.get(axis):
            x, y = np.array(points).T
            axes.plot(x + (axis == "step"), y, color=_colour(index), label=system.label, marker="o", markevery=[-1])
    unit = {"step": "step + 1"}.get(axis, f"{axis} for a sentence")
    axes.set(xscale="log", xlabel=f"{unit} (log scale)", ylabel="mean best loss (lower is better)")
    axes.set_title(f"The loss so far, by {axis}, on {max(system.followed for system in summary.systems)} rows")
    low, high = axes.get_xlim()
    evenly = sorted({float(f"{x:.2g}") for x in np.geomspace(low, high, 9)[1::2]})  # where powers of ten are too few
    axes.xaxis.set_major_locator(LogLocator(numticks=6) if high > 100 * low else FixedLocator(evenly))
    axes.xaxis.set_major_formatter("{x:g}")
    axes.xaxis.set_minor_formatter("")


def _acceptance(axes: Axes, summary: Summary) -> None:
    """A line for each bar, so that no two labels meet however many methods there are."""
    bars = sorted((action, index) for index, system in enumerate(summary.systems) for action in system.tried)
    for index, system in enumerate(summary.systems):
        if lines := {line: action for line, (action, own) in enumerate(bars) if own == index}:
            shares = [system.acceptance[action] for action in lines.values()]
            drawn = axes.barh(list(lines), shares, color=_colour(index), label=system.label)
            counts = zip(shares, (system.tried[action] for action in lines.values()), strict=True)
            axes.bar_label(drawn, [f" {round(share * n / 100):,} of {n:,}" for share, n in counts], fontsize=7)
    firsts = {action: line for line, (action, _) in reversed(list(enumerate(bars)))}
    axes.set_yticks(list(firsts.values()), list(firsts))
    axes.set(title="Edits that were taken", xlabel="% of those tried", xlim=(0, 150), ylim=(len(bars), -1))
    axes.set_xticks(range(0, 101, 25))
    axes.figure.set_figheight(max(_HEIGHT, 0.8 + _LINE * len(bars)))  # type: ignore[union-attr]


def _by_keywords(axes: Axes, summary: Summary, name: str) -> None:
    for index, system in enumerate(summary.systems):
        if means := system.by_keywords.get(name):
            axes.plot(list(means), list(means.values()), color=_colour(index), label=system.label, marker="o")
    axes.set(title=f"The {name} by the number of keywords", xlabel="keywords", ylabel=f"mean {name} (lower is better)")
    axes.xaxis.get_major_locator().set_params(integer=True)  # type: ignore[call-arg]


def _score_and_time(axes: Axes, summary: Summary) -> None:
    name = shown_scores(summary)[0]
    for index, system in enumerate(summary.systems):
        if name in system.scores and system.scores.get("seconds"):
            value = system.scores[name]
            _, low, high = system.intervals.get(name, (value,) * 3)
            spread = [[max(0.0, value - low)], [max(0.0, high - value)]]
            axes.errorbar(system.scores["seconds"], value, spread, fmt="o", color=_colour(index), label=system.label)
    better = "lower" if name in LOWER_IS_BETTER else "higher"
    axes.set(title="The chief score against time, with 95% intervals", ylabel=f"{name} ({better} is better)")
    axes.set_xlabel("seconds for a row")
    axes.set_xlim(left=0)
    axes.locator_params("x", nbins=4)


def plots(summary: Summary) -> Iterator[str]:
    """Each plot that has something to show, as SVG."""
    drawings: list[tuple] = [(_score_and_time,), *((_curves, axis) for axis in AXES)]
    for draw, *arguments in [*drawings, (_acceptance,), (_by_keywords, "loss"), (_by_keywords, "nll")]:
        with matplotlib.rc_context(_STYLE):
            figure, file = Figure((_WIDTH, _HEIGHT), layout="constrained"), io.StringIO()
            draw(axes := figure.subplots(), summary, *arguments)
            if not (labels := axes.get_legend_handles_labels()[1]):
                continue
            columns = 2 if max(map(len, labels)) < 25 else 1
            figure.legend(frameon=False, fontsize=8, loc="outside lower center", ncols=columns)
            figure.set_figheight(figure.get_figheight() + _LINE * math.ceil(len(labels) / columns))
            figure.savefig(file, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Format", "Type")))
        yield file.getvalue()[file.getvalue().index("<svg") :]
