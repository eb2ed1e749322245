"""What all plots have in common: their style, scales and legend, and their two forms as SVG."""

import io
import math
import textwrap
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

import matplotlib
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FixedLocator, MaxNLocator, NullLocator

_WIDTH = 4.2  # inches
_HEIGHT = 2.9  # without the legend and the caption
LINE_HEIGHT = 0.18
_CAPTION_WIDTH = 68  # characters
_LABEL_WIDTH = 48
_AXIS_WIDTH = 34
_WIDE_RANGE = 20  # the ratio of an axis's ends from which its scale is logarithmic
_MARKERS = "osD^vP<X>"
_DASHES = ("-", "--", "-.", ":")
_STYLE: Any = {
    "svg.fonttype": "none",
    "svg.hashsalt": "g2lc",
    "text.parse_math": False,
    "font.size": 9,
    "font.sans-serif": ["DejaVu Sans", "Helvetica", "Arial"],
    "axes.titlesize": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.useoffset": False,
    "lines.markersize": 4.5,
    "errorbar.capsize": 2,
}
_NO_METADATA = dict.fromkeys(("Date", "Creator", "Format", "Type"))


class Drawing(NamedTuple):
    """What was drawn on the axes: the legend's entries by their labels, and the caption."""

    legend: Mapping[str, Artist | tuple]
    caption: str


@dataclass(frozen=True)
class Plot:
    """A finished plot. `inline` is an element for a page, and `file` a whole SVG file that holds the caption too."""

    name: str
    caption: str
    inline: str
    file: str


def colour(index: int) -> tuple[float, ...]:
    """Return the colour of the system or action with this index."""
    return matplotlib.colormaps["tab20"](index % 10 * 2 + index // 10 % 2)


def line_style(index: int) -> dict[str, Any]:
    """Return a system's colour, marker and dashes. The last two tell it from the others in black and white."""
    return {
        "color": colour(index),
        "marker": _MARKERS[index % len(_MARKERS)],
        "linestyle": _DASHES[index % len(_DASHES)],
    }


def as_label(text: str, width: int = _LABEL_WIDTH) -> str:
    """Wrap a user's text, and replace the characters that XML cannot hold."""
    printable = "".join(character if character.isprintable() else " " for character in text)
    return textwrap.fill(printable, width)


def scale_x(axes: Axes, low: float, high: float, label: str, whole: bool) -> None:
    """Give the x axis a scale and ticks that suit values from `low` to `high`, which may be `whole` numbers."""
    tick_format = "{x:,.0f}" if whole else "{x:g}"
    least = max(low, 1) if whole else low
    if least <= 0 or high < _WIDE_RANGE * least:
        axes.xaxis.set_major_locator(MaxNLocator(4, integer=whole, min_n_ticks=1, steps=[1, 2, 5, 10]))
        if whole and high - low < 2:
            axes.set_xlim(low - 0.5, high + 0.5)
    else:
        ticks = _log_ticks(least, high, tick_format)
        if low > 0:
            axes.set_xscale("log")
        else:  # step 0 gets a place too
            axes.set_xscale("symlog", linthresh=1, linscale=math.log10(high) / 10)
            axes.set_xlim(-0.3, high * 1.3)
            ticks.insert(0, 0)
        axes.xaxis.set_major_locator(FixedLocator(ticks))
        label = f"{label} (log scale)"
    axes.xaxis.set_minor_locator(NullLocator())
    axes.xaxis.set_major_formatter(tick_format)
    axes.set_xlabel(label)


def _log_ticks(low: float, high: float, tick_format: str) -> list[float]:
    """Choose round numbers from `low` to `high`, as densely as their labels have room for."""
    powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
    for factors, stride in (((1, 2, 5), 1), ((1, 3), 1), ((1,), 1), ((1,), 2), ((1,), 3)):
        ticks = [factor * 10.0**power for power in powers[::stride] for factor in factors]
        ticks = [tick for tick in ticks if low <= tick <= high]
        narrowest_gap = min((math.log(right / left) for left, right in pairwise(ticks)), default=math.inf)
        widest_label = max((len(tick_format.format(x=tick)) for tick in ticks), default=0)
        if _AXIS_WIDTH * narrowest_gap / math.log(high / low) >= widest_label:
            break
    return ticks


def render(name: str, draw: Callable[[Axes], Drawing]) -> Plot | None:
    """Draw a plot with its legend. Return None if it has nothing to show."""
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")  # the text stays text, for the viewer's fonts
        figure = Figure((_WIDTH, _HEIGHT), layout="constrained")
        legend, caption = draw(figure.subplots())
        if not legend:
            return None
        _add_legend(figure, legend)
        page = _as_svg(figure)
        # The caption hangs below the figure, so all else is fixed where it is before the file grows to hold it.
        figure.set_layout_engine("none")
        figure.legends[0].set_bbox_to_anchor((0, 0, 1, 1), figure.transFigure)
        figure.text(0.02, -0.02, as_label(caption, _CAPTION_WIDTH), va="top", fontsize=8, linespacing=1.4)
        file = _as_svg(figure, bbox_inches="tight", pad_inches=0.08)
    return Plot(name, caption, inline=page[page.index("<svg") :], file=file)


def _add_legend(figure: Figure, legend: Mapping[str, Artist | tuple]) -> None:
    labels = [as_label(label) for label in legend]
    longest = max(map(len, labels))
    columns = max(1, min(4, _LABEL_WIDTH // (longest + 4)))
    handles: Any = list(legend.values())
    figure.legend(handles, labels, frameon=False, fontsize=8, loc="outside lower center", ncols=columns)
    lines = sum(label.count("\n") + 1 for label in labels)
    figure.set_figheight(figure.get_figheight() + LINE_HEIGHT * math.ceil(lines / columns))


def _as_svg(figure: Figure, **options: Any) -> str:
    text = io.StringIO()
    figure.savefig(text, format="svg", metadata=_NO_METADATA, **options)
    return text.getvalue()
