"""A summary's plots, as SVG."""

import io
from collections.abc import Iterator
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from g2lc.studies.summary import AXES, LOWER_IS_BETTER, Summary
from g2lc.studies.tables import shown_scores

_STYLE: Any = {"svg.fonttype": "none", "text.parse_math": False, "font.size": 9, "svg.hashsalt": "g2lc"}
_STYLE |= {"axes.titlesize": 10, "axes.spines.top": False, "axes.spines.right": False}


def _colour(index: int) -> tuple[float, ...]:
    return matplotlib.colormaps["tab20"](index % 10 * 2 + index // 10 % 2)


def _curves(axes: Axes, summary: Summary, axis: str) -> None:
    for index, system in enumerate(summary.systems):
        if points := system.curves.get(axis):
            x, y = np.array(points).T
            axes.plot(x + (axis == "step"), y, color=_colour(index), label=system.label, marker="o", markevery=[-1])
    unit = {"step": "step + 1"}.get(axis, f"{axis} for a row")
    axes.set(xscale="log", xlabel=f"{unit} (log scale)", ylabel="mean best loss (lower is better)")
    axes.set_title(f"The loss so far, by {axis}")
    axes.xaxis.set_major_formatter("{x:g}")
    axes.xaxis.set_minor_formatter("")


def _acceptance(axes: Axes, summary: Summary) -> None:
    systems = [(index, system) for index, system in enumerate(summary.systems) if system.acceptance]
    actions = sorted({action for _, system in systems for action in system.acceptance})
    for place, (index, system) in enumerate(systems):
        middles = np.arange(len(actions)) - 0.4 + 0.8 * (place + 0.5) / len(systems)
        tried = [(middle, action) for middle, action in zip(middles, actions, strict=True) if action in system.tried]
        heights = [system.acceptance[action] for _, action in tried]
        bars = axes.barh([y for y, _ in tried], heights, 0.8 / len(systems), color=_colour(index), label=system.label)
        counts = (system.tried[action] for _, action in tried)
        axes.bar_label(
            bars, [f" {round(h * n / 100):,} of {n:,}" for h, n in zip(heights, counts, strict=True)], fontsize=7
        )
    axes.set_yticks(range(len(actions)), actions)
    axes.set(title="Edits that were taken", xlabel="% of those tried (no count: never tried)", xlim=(0, 135))
    axes.set_xticks(range(0, 101, 25))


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
    axes.set(title=f"The {name} against time, with 95% intervals", ylabel=f"{name} ({better} is better)")
    axes.set_xlabel("seconds for a row")
    axes.set_xlim(left=0)


def plots(summary: Summary) -> Iterator[str]:
    """Each plot that has something to show, as SVG."""
    drawings: list[tuple] = [(_score_and_time,), *((_curves, axis) for axis in AXES)]
    for draw, *arguments in [*drawings, (_acceptance,), (_by_keywords, "loss"), (_by_keywords, "nll")]:
        with matplotlib.rc_context(_STYLE):
            figure, file = Figure((4.2, 3.2), layout="constrained"), io.StringIO()
            draw(axes := figure.subplots(), summary, *arguments)
            if not axes.get_legend_handles_labels()[0]:
                continue
            figure.legend(frameon=False, fontsize=8, loc="outside lower center", ncols=2)
            figure.savefig(file, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Format", "Type")))
        yield file.getvalue()[file.getvalue().index("<svg") :]
