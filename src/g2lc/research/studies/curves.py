"""Means over rows with their 95% intervals, along an axis: what a plot draws as a line and its band."""

from collections.abc import Sequence

import numpy as np
from scipy import stats

from g2lc.research.evaluation.statistics import Estimate
from g2lc.research.studies.courses import Course, best_by, drafted_by

_POINTS = 40
_SHORTEST = 1e-4  # seconds, where a log scale begins


def mean_with_interval(values: Sequence[float] | np.ndarray) -> Estimate:
    """Return the mean with Student's 95% interval. The interval of a single value is that value."""
    mean = float(np.mean(values))
    if len(values) < 2:
        return Estimate(mean, mean, mean)
    standard_error = np.std(values, ddof=1) / np.sqrt(len(values))
    margin = float(stats.t.ppf(0.975, len(values) - 1) * standard_error)
    return Estimate(mean, mean - margin, mean + margin)


def loss_curve(courses: Sequence[Course], axis: str) -> dict[float, Estimate]:
    """Return the rows' mean best loss so far, from the point where every row has a draft to where the last ends."""
    first = max(drafted_by(course, axis) for course in courses)
    last = max(descent.end[axis] for course in courses for descent in course)
    points = _points(first, last, axis)
    losses = np.array([best_by(course, axis, points) for course in courses])  # [rows, points]
    return {point: mean_with_interval(column) for point, column in zip(points, losses.T, strict=True)}


def _points(first: float, last: float, axis: str) -> list[float]:
    """Spread points evenly on a log scale. Steps and evaluations get whole numbers."""
    least = _SHORTEST if axis == "seconds" else 1
    spread = np.geomspace(max(first, least), max(last, least), _POINTS)
    if axis != "seconds":
        spread = spread.round().astype(int)
    between = [point for point in spread.tolist() if first < point < last]
    return sorted({first, *between, last})
