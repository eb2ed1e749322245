"""A summary's plots, as SVG."""

import io
from collections.abc import Iterator
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from g2lc.studies.summary import AXES, Summary

_STYLE: Any = {"svg.fonttype": "none", "text.parse_math": False, "font.size": 9, "svg.hashsalt": "g2lc"}
_STYLE |= {"axes.spines.top": False, "axes.spines.right": False}


def _colour(index: int) -> tuple[float, ...]:
    return matplotlib.colormaps["tab20"](index % 10 * 2 + index // 10 % 2)


def _curves(axes: Axes, summary: Summary, axis: str) -> None:
    for index, system in enumerate(summary.systems):
        if points := system.curves.get(axis):
            x, y = np.array(points).T
            axes.plot(x + (axis == "step"), y, color=_colour(index), label=system.label, marker="o", markevery=[-1])
    axes.set(xscale="log", xlabel={"step": "step + 1"}.get(axis, f"{axis} for a row"), ylabel="mean best loss")
    axes.xaxis.set_major_formatter("{x:g}")
    axes.xaxis.set_minor_formatter("")


def _acceptance(axes: Axes, summary: Summary) -> None:
    systems = [(index, system) for index, system in enumerate(summary.systems) if system.acceptance]
    actions = sorted({action for _, system in systems for action in system.acceptance})
    for place, (index, system) in enumerate(systems):
        middles = np.arange(len(actions)) - 0.4 + 0.8 * (place + 0.5) / len(systems)
        heights = [system.acceptance.get(action, 0) for action in actions]
        axes.bar(middles, heights, 0.8 / len(systems), color=_colour(index), label=system.label)
    axes.set_xticks(range(len(actions)), actions)
    axes.set_ylabel("% accepted")


def _by_keywords(axes: Axes, summary: Summary, name: str) -> None:
    for index, system in enumerate(summary.systems):
        if means := system.by_keywords.get(name):
            axes.plot(list(means), list(means.values()), color=_colour(index), label=system.label, marker="o")
    axes.set(xlabel="keywords", ylabel=f"mean {name}")
    axes.xaxis.get_major_locator().set_params(integer=True)  # type: ignore[call-arg]


def plots(summary: Summary) -> Iterator[str]:
    """Each plot that has something to show, as SVG."""
    drawings: list[tuple] = [(_curves, axis) for axis in AXES]
    for draw, *arguments in [*drawings, (_acceptance,), (_by_keywords, "loss"), (_by_keywords, "nll")]:
        with matplotlib.rc_context(_STYLE):
            figure, file = Figure((4.2, 3.2), layout="constrained"), io.StringIO()
            draw(axes := figure.subplots(), summary, *arguments)
            if not axes.get_legend_handles_labels()[0]:
                continue
            figure.legend(frameon=False, fontsize=8, loc="outside upper center", ncols=2)
            figure.savefig(file, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Format", "Type")))
        yield file.getvalue()[file.getvalue().index("<svg") :]
