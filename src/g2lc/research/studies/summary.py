"""What a comparison's files show: scores with intervals, paired tests, and the course of the searches."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import numpy as np
import torch

from g2lc.constraints.columns import Columns
from g2lc.data.io.requests import RowFile
from g2lc.research.evaluation.judge import Judge
from g2lc.research.evaluation.metrics import gleu_of
from g2lc.research.evaluation.scores import Output, Scorer, read_outputs
from g2lc.research.evaluation.statistics import PRECISION, Estimate, bootstrap, mean_of, wilcoxon, wilson, with_ones
from g2lc.research.studies.comparison import Comparison
from g2lc.research.studies.courses import AXES, Course, best_by, course_of, drafted_by, first_loss, searches_of
from g2lc.research.studies.curves import loss_curve, mean_with_interval
from g2lc.research.studies.step_counts import StepCounts
from g2lc.tasks.registry import TASKS

TESTED = ("good", "loss", "loss_at_step", "nll", "ibleu", "gleu")
LOWER_IS_BETTER = ("loss", "loss_at_step", "nll")
BY_KEYWORDS = ("loss", "nll", "words", "seconds")
FEWEST_FOR_INTERVAL = 4  # rows with one number of keywords. The interval of fewer would dwarf the rest of a plot
Rows = dict[int, np.ndarray]  # the statistics of each row that has them


class Difference(NamedTuple):
    """This system's score less the first entry's, on the rows that both have."""

    estimate: Estimate
    p: float
    rows: int

    @property
    def is_settled(self) -> bool:
        """Whether the interval and the test agree that there is a difference."""
        return self.p < 0.05 and not self.estimate.low <= 0 <= self.estimate.high


@dataclass
class System:
    """One entry's or baseline's outputs, with all its figures. The traces stay in its `file`, since they are large."""

    label: str
    file: Path
    outputs: list[Output] = field(default_factory=list)
    courses: dict[int, Course] = field(default_factory=dict)  # of each row that was searched and has one
    counts: StepCounts = field(default_factory=StepCounts)
    scores: dict[str, float] = field(default_factory=dict)
    rows: dict[str, Rows] = field(default_factory=dict)
    intervals: dict[str, Estimate] = field(default_factory=dict)
    differences: dict[str, Difference] = field(default_factory=dict)
    by_keywords: dict[str, dict[int, Estimate]] = field(default_factory=dict)
    curves: dict[str, dict[float, Estimate]] = field(default_factory=dict)  # the mean best loss along each axis
    followed: int = 0  # the rows that those are the mean of
    terms: dict[str, float] = field(default_factory=dict)  # each one's mean share of the loss
    start: float | None = None  # the mean loss of the first sentences that obey


@dataclass(frozen=True)
class Summary:
    """The figures of a whole comparison."""

    comparison: Comparison
    systems: Sequence[System]
    methods: Mapping[str, str]  # how each score was computed


def _gleu(sums: np.ndarray) -> np.ndarray:
    return gleu_of(torch.from_numpy(sums)).numpy()


def outputs_in(file: Path, task: str) -> Iterator[Output]:
    """Read a system's file one row at a time, traces included."""
    return read_outputs(RowFile(file, str(file), TASKS[task].main_field, columns=Columns()), task=task)


def _read(label: str, file: Path, task: str) -> System:
    """Read a system's outputs. Each trace is reduced as it comes, so that only one is in memory."""
    system = System(label, file)
    for row, output in enumerate(outputs_in(file, task)):
        searches = searches_of(output)
        system.counts.add(output.fields.get("method"), searches)
        course = course_of(searches)
        if course and output.text:
            system.courses[row] = course
        fields = {name: value for name, value in output.fields.items() if name != "trace"}
        system.outputs.append(replace(output, fields=fields))
    return system


def _score(system: System, comparison: Comparison, judge: Judge | None) -> dict[str, str]:
    """Fill in a system's scores. Return how each was computed."""
    scorer = Scorer(comparison.task, judge)
    gleu_rows = 0
    for row, scores in enumerate(scorer.add_all(system.outputs)):
        for name, value in scores.items():
            system.rows.setdefault(name, {})[row] = np.array([value, 1.0])
        if len(scorer.gleu.counts) > gleu_rows:
            gleu_rows += 1
            system.rows.setdefault("gleu", {})[row] = scorer.gleu.counts[-1].double().mean(0).numpy()
    system.scores = scorer.totals()
    if system.label in comparison.entries and not comparison.shares_loss(system.label):
        system.scores.pop("loss", None)
        system.rows.pop("loss", None)
    return scorer.methods()


def _follow(systems: Sequence[System], at_step: int | None) -> None:
    """Give curves to systems that share the loss, on the rows where all of them have a course.

    A system with no more than half of the rows gets none, or it would cut all the others down to its own.
    """
    most_rows = max((len(system.courses) for system in systems), default=0)
    drawn = [system for system in systems if 2 * len(system.courses) > most_rows]
    if not drawn:
        return
    common = [row for row in drawn[0].courses if all(row in system.courses for system in drawn)]
    if not common:
        return
    for system in drawn:
        system.followed = len(common)
        system.curves = {axis: loss_curve([system.courses[row] for row in common], axis) for axis in AXES}
    if at_step is not None:
        _score_at_step(drawn, common, at_step)


def _score_at_step(systems: Sequence[System], rows: Sequence[int], step: int) -> None:
    """Add the best loss by a step, on the rows where every system has a draft by then."""
    ready = [row for row in rows if all(drafted_by(system.courses[row], "step") <= step for system in systems)]
    if not ready:
        return
    for system in systems:
        losses = with_ones(best_by(system.courses[row], "step", [step])[0] for row in ready)
        system.rows["loss_at_step"] = dict(zip(ready, losses, strict=True))
        system.scores["loss_at_step"] = float(losses[:, 0].mean())


def _split_loss(system: System) -> None:
    """Fill in each term's share of the loss, and the loss at the start."""
    answered = {row: system.outputs[row].fields for row in system.rows.get("loss", ())}
    terms = [fields.get("terms") or {} for fields in answered.values()]
    names = dict.fromkeys(name for own in terms for name in own)
    system.terms = {name: fmean(own.get(name, 0.0) for own in terms) for name in names}
    # Where a search held no sentence that was fully scored, no edit gained anything.
    starts = [first_loss(system.courses[row]) if row in system.courses else answered[row]["loss"] for row in answered]
    system.start = fmean(starts) if starts else None


def _group_by_keywords(system: System) -> None:
    """Fill in the mean scores of the rows with each number of keywords."""
    for name in (name for name in BY_KEYWORDS if name in system.rows):
        groups: dict[int, list[float]] = {}
        for row, (value, _) in system.rows[name].items():
            groups.setdefault(len(system.outputs[row].request.keywords), []).append(value)
        system.by_keywords[name] = {}
        for count, values in sorted(groups.items()):
            mean = mean_with_interval(values)
            if len(values) < FEWEST_FOR_INTERVAL:
                mean = Estimate(mean.value, mean.value, mean.value)
            system.by_keywords[name][count] = mean


def _interval(system: System, name: str) -> Estimate:
    rows = np.stack(list(system.rows[name].values()))
    if name == "good":
        return wilson(int((rows[:, 0] > 0).sum()), len(rows))
    # GLEU's interval comes from each row's mean counts, and is moved to where the seeded draws put the score.
    estimate = bootstrap(rows, None, _gleu if name == "gleu" else mean_of)
    return Estimate(*(bound + system.scores[name] - estimate.value for bound in estimate))


def _difference(system: System, first: System, name: str, both: Sequence[int]) -> Difference:
    """Rows tie where the scores differ by less than their precision, and in the loss where the texts are the same."""
    total, smoothing = (_gleu, 1.0) if name == "gleu" else (mean_of, 0.0)  # or one sentence's GLEU would mostly be 0
    ours, theirs = (np.stack([side.rows[name][row] for row in both]) for side in (system, first))
    gaps = total(ours + smoothing) - total(theirs + smoothing)
    ties = np.abs(gaps) < PRECISION
    if name == "loss":
        ties |= [system.outputs[row].text == first.outputs[row].text for row in both]
    ours = ours if name == "gleu" else np.where(ties[:, None], theirs, ours)
    return Difference(bootstrap(ours, theirs, total), wilcoxon(gaps[~ties]), len(both))


def _test(system: System, first: System) -> None:
    for name in (name for name in TESTED if name in system.rows):
        system.intervals[name] = _interval(system, name)
        if system is not first and (both := [row for row in system.rows[name] if row in first.rows.get(name, ())]):
            system.differences[name] = _difference(system, first, name, both)


def summarise(comparison: Comparison, files: Mapping[str, Path], judge: Judge | None) -> Summary:
    """Score each system's file, and test it against the first."""
    systems = [_read(label, file, comparison.task) for label, file in files.items()]
    methods = [_score(system, comparison, judge) for system in systems]
    _follow([system for system in systems if "loss" in system.rows], comparison.at_step)
    for system in systems:
        _split_loss(system)
        _test(system, systems[0])
        if TASKS[comparison.task].main_field == "keywords":
            _group_by_keywords(system)
    early = f"the lowest loss by step {comparison.at_step}, on the rows where every method had a draft by then"
    return Summary(comparison, systems, methods[0] | {"loss_at_step": early})
