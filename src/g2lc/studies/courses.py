"""The course of a row's searches, from its trace: where each began, and how its loss fell."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from itertools import accumulate, groupby
from statistics import fmean
from typing import Any

import numpy as np

from g2lc.evaluation.scores import Output
from g2lc.migrations.traces import upgraded

AXES = ("step", "evaluations", "seconds")
_POINTS = 40
Steps = Sequence[Mapping[str, Any]]
Course = Sequence[Steps]  # one search for each sentence of a row


def searches_of(output: Output) -> list[Steps]:
    """All the steps of each search."""
    steps = upgraded(output.fields.get("trace") or ())
    return [list(own) for _, own in groupby(steps, lambda step: step["segment"])]


def is_whole(step: Mapping[str, Any]) -> bool:
    """Whether a step took a sentence that obeys, and whose loss has all its terms."""
    return step["accepted"] and not step.get("violations") and step["proposal_loss"] is not None


def course_of(output: Output) -> Course | None:
    """The steps whose losses can be compared, and the last, for what it had spent. None if a search has none."""
    course = []
    for steps in searches_of(output):
        if not (whole := list(filter(is_whole, steps))):
            return None
        course.append([*whole, {**steps[-1], "loss": whole[-1]["loss"]}])
    return course if output.text else None


def first_loss(course: Course) -> float:
    """Of the first sentences that obey. A row that needs no search has none."""
    return sum(steps[0]["loss"] for steps in course)


def worst_starts(courses: Sequence[Course]) -> list[float]:
    """For each sentence of one row, the worst first loss of any method."""
    return [max(steps[0]["loss"] for steps in searches) for searches in zip(*courses, strict=False)]


def best_by(course: Course, axis: str, points: Sequence[float], starts: Sequence[float]) -> np.ndarray:
    """The lowest loss so far at each point, summed over a row's sentences. Until each has a draft, it is its start."""
    total = np.zeros(len(points))
    for steps, start in zip(course, starts, strict=False):
        spent, best = [step[axis] for step in steps], [start, *accumulate((step["loss"] for step in steps), min)]
        total += [best[bisect_right(spent, point)] for point in points]
    return total


def points_on(axis: str, courses: Sequence[Course]) -> list[float]:
    """Where to sample one method's curve: evenly on a log scale, from its first sentence to its last step."""
    searches = [steps for course in courses for steps in course]
    first, last = fmean(steps[0][axis] for steps in searches), max(steps[-1][axis] for steps in searches)
    least = 1e-4 if axis == "seconds" else 1
    spread = np.geomspace(max(first, least), max(last, least), _POINTS)
    return sorted({first, last, *(spread if axis == "seconds" else spread.round()).tolist()})
