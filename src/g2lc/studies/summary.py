"""What a comparison's files show: scores with intervals, paired tests, and the course of the searches."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import numpy as np
import torch

from g2lc.data.io.requests import RowFile
from g2lc.evaluation.judge import Judge
from g2lc.evaluation.metrics import gleu_of
from g2lc.evaluation.scores import Output, Scorer, read_outputs
from g2lc.evaluation.statistics import PRECISION, Estimate, bootstrap, mean_of, wilcoxon, wilson, with_ones
from g2lc.studies.comparison import Comparison
from g2lc.studies.courses import AXES, best_by, course_of, first_loss, points_on, worst_starts
from g2lc.studies.glossary import DRAFTS
from g2lc.tasks.registry import TASKS

TESTED = ("good", "loss", "loss_at_step", "nll", "ibleu", "gleu")
LOWER_IS_BETTER = ("loss", "loss_at_step", "nll")
BY_KEYWORDS = ("loss", "nll", "words", "seconds")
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
    """One entry's or baseline's outputs, with all its figures."""

    label: str
    outputs: Sequence[Output]
    scores: dict[str, float]
    rows: dict[str, Rows]
    intervals: dict[str, Estimate] = field(default_factory=dict)
    differences: dict[str, Difference] = field(default_factory=dict)
    by_keywords: dict[str, dict[int, float]] = field(default_factory=dict)
    curves: dict[str, list[tuple[float, float]]] = field(default_factory=dict)  # the mean best loss along each axis
    followed: int = 0  # the rows that those are the mean of
    acceptance: dict[str, float] = field(default_factory=dict)  # in %, of the steps that tried each action
    tried: dict[str, int] = field(default_factory=dict)  # how many steps those were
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


def _scored(label: str, path: Path, comparison: Comparison, judge: Judge | None) -> tuple[System, dict[str, str]]:
    scorer = Scorer(comparison.task, judge)
    outputs = list(read_outputs(RowFile(path, str(path), TASKS[comparison.task].main_field), task=comparison.task))
    rows: dict[str, Rows] = {}
    counted = 0
    for index, scores in enumerate(scorer.add_all(outputs)):
        for name, value in scores.items():
            rows.setdefault(name, {})[index] = np.array([value, 1.0])
        if len(scorer.gleu.counts) > counted:
            counted, rows.setdefault("gleu", {})[index] = counted + 1, scorer.gleu.counts[-1].double().mean(0).numpy()
    system = System(label, outputs, scorer.totals(), rows)
    if label in comparison.entries and not comparison.shares_loss(label):
        system.scores.pop("loss", None)
        rows.pop("loss", None)
    return system, scorer.methods()


def _follow(systems: Sequence[System], at_step: int | None) -> None:
    """The curves of those that share the loss, on the rows where all of them held a sentence that was fully scored."""
    traced = [{row: own for row, output in enumerate(s.outputs) if (own := course_of(output))} for s in systems]
    widest = max(map(len, traced), default=0)
    drawn = [(system, courses) for system, courses in zip(systems, traced, strict=True) if 2 * len(courses) > widest]
    common = sorted(set.intersection(*(set(courses) for _, courses in drawn))) if drawn else []
    starts = {row: worst_starts([courses[row] for _, courses in drawn]) for row in common}
    for system, courses in drawn if common else ():
        system.followed = len(common)
        for axis in AXES:
            points = points_on(axis, [courses[row] for row in common])
            losses = np.mean([best_by(courses[row], axis, points, starts[row]) for row in common], 0)
            system.curves[axis] = list(zip(points, losses.tolist(), strict=True))
        if at_step is not None:
            early = with_ones(best_by(courses[row], "step", [at_step], starts[row])[0] for row in common)
            system.rows["loss_at_step"] = dict(zip(common, early, strict=True))
            system.scores["loss_at_step"] = float(early[:, 0].mean())


def _count_actions(system: System) -> None:
    tried, taken = Counter[str](), Counter[str]()
    for step in (step for output in system.outputs for step in output.fields.get("trace") or () if step["step"]):
        tried.update(actions := set(step["action"].split("+")) - {"none", *DRAFTS})
        taken.update(actions if step["accepted"] else ())
    system.tried = dict(sorted(tried.items()))
    system.acceptance = {action: 100 * taken[action] / count for action, count in system.tried.items()}


def _split_loss(system: System) -> None:
    answered = [system.outputs[row] for row in system.rows.get("loss", ())]
    terms = [output.fields.get("terms") or {} for output in answered]
    names = dict.fromkeys(name for own in terms for name in own)
    system.terms = {name: fmean(own.get(name, 0.0) for own in terms) for name in names}
    # Where a search held no sentence that was fully scored, no edit gained anything.
    starts = [first_loss(own) if (own := course_of(output)) else output.fields["loss"] for output in answered]
    system.start = fmean(starts) if starts else None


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
    systems, methods = zip(*(_scored(label, path, comparison, judge) for label, path in files.items()), strict=True)
    _follow([system for system in systems if "loss" in system.rows], comparison.at_step)
    for system in systems:
        _count_actions(system)
        _split_loss(system)
        _test(system, systems[0])
        for name in (
            name for name in BY_KEYWORDS if name in system.rows and TASKS[comparison.task].main_field == "keywords"
        ):
            groups: dict[int, list[float]] = {}
            for row, (value, _) in system.rows[name].items():
                groups.setdefault(len(system.outputs[row].request.keywords), []).append(value)
            system.by_keywords[name] = {count: fmean(groups[count]) for count in sorted(groups)}
    early = {"loss_at_step": f"the lowest loss that a search had reached by step {comparison.at_step}"}
    return Summary(comparison, systems, methods[0] | early)
