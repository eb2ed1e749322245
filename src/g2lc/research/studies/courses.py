"""The course of a row's searches, from its trace: where each began, and how its loss fell."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import numpy as np

from g2lc.migrations.traces import upgraded
from g2lc.research.evaluation.scores import Output

AXES = ("step", "evaluations", "seconds")
Step = Mapping[str, Any]
Steps = Sequence[Step]


@dataclass(frozen=True)
class Descent:
    """One sentence's search, reduced to the steps at which its best loss fell."""

    losses: np.ndarray  # [falls]
    spent: Mapping[str, np.ndarray]  # along each axis, [falls]
    end: Mapping[str, float]  # what the whole search spent along each axis


Course = Sequence[Descent]  # one for each sentence of a row


def searches_of(output: Output) -> list[Steps]:
    """Split a row's trace into the steps of each sentence's search."""
    steps = upgraded(output.fields.get("trace") or ())
    return [list(own) for _, own in groupby(steps, lambda step: step["segment"])]


def is_whole(step: Step) -> bool:
    """Return True if a step took a sentence that obeys, and whose loss has all its terms."""
    return step["accepted"] and not step.get("violations") and step["proposal_loss"] is not None


def course_of(searches: Sequence[Steps]) -> Course | None:
    """Reduce a row's searches to their descents. Return None if one never held a sentence that was scored in full."""
    course = []
    for steps in searches:
        falls: list[Step] = []
        for step in filter(is_whole, steps):
            if not falls or step["loss"] < falls[-1]["loss"]:
                falls.append(step)
        if not falls:
            return None
        losses = np.array([step["loss"] for step in falls])
        spent = {axis: np.array([step[axis] for step in falls]) for axis in AXES}
        course.append(Descent(losses, spent, end={axis: steps[-1][axis] for axis in AXES}))
    return course


def first_loss(course: Course) -> float:
    """Add up the losses of a row's first drafts."""
    return float(sum(descent.losses[0] for descent in course))


def drafted_by(course: Course, axis: str) -> float:
    """Return the point on an axis from which each of a row's sentences has a draft."""
    return max(descent.spent[axis][0].item() for descent in course)


def best_by(course: Course, axis: str, points: Sequence[float]) -> np.ndarray:
    """Return the lowest loss so far at each point, summed over a row's sentences. It is NaN before `drafted_by`."""
    total = np.zeros(len(points))
    for descent in course:
        latest = np.searchsorted(descent.spent[axis], points, side="right") - 1
        total += np.where(latest >= 0, descent.losses[latest], np.nan)
    return total
