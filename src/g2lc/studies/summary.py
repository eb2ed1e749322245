"""What a comparison's files show: scores with intervals, paired tests, and the course of the searches."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np
import torch

from g2lc.data.io.requests import RowFile
from g2lc.evaluation.judge import Judge
from g2lc.evaluation.metrics import gleu_of
from g2lc.evaluation.scores import Output, Scorer, read_outputs
from g2lc.evaluation.statistics import Estimate, bootstrap, mean_of, wilcoxon, with_ones
from g2lc.studies.comparison import Comparison
from g2lc.tasks.registry import TASKS
from g2lc.text.splitting import split_sentences

AXES = ("step", "evaluations", "seconds")
TESTED = ("loss", "loss_at_step", "nll", "ibleu", "gleu")
LOWER_IS_BETTER = ("loss", "loss_at_step", "nll")
BY_KEYWORDS = ("loss", "nll", "words", "seconds")
_POINTS = 40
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
    acceptance: dict[str, float] = field(default_factory=dict)  # in %, of the steps that tried each action
    tried: dict[str, int] = field(default_factory=dict)  # how many steps those were
    terms: dict[str, float] = field(default_factory=dict)  # each one's mean share of the loss
    start: float | None = None  # the mean loss before any edit


@dataclass(frozen=True)
class Summary:
    """The figures of a whole comparison."""

    comparison: Comparison
    systems: Sequence[System]
    methods: Mapping[str, str]  # how each score was computed


def _gleu(sums: np.ndarray) -> np.ndarray:
    return gleu_of(torch.from_numpy(sums)).numpy()


def _searched(output: Output) -> list[Mapping[str, Any]]:
    """A row's steps, if it was one search. A source of several sentences is several, whose losses do not add up."""
    steps = output.fields.get("trace", []) if len(split_sentences(output.request.source)[0]) <= 1 else []
    return [step for step in steps if not step.get("violations")]


def _best_by(steps: Sequence[Mapping[str, Any]], axis: str, points: Sequence[float], before: float) -> list[float]:
    """The lowest loss so far at each point, and `before` until there is a sentence."""
    spent, best = [step[axis] for step in steps], [before, *accumulate((step["loss"] for step in steps), min)]
    return [best[bisect_right(spent, point)] for point in points]


def _scored(label: str, path: Path, comparison: Comparison, judge: Judge | None) -> tuple[System, dict[str, str]]:
    scorer = Scorer(comparison.task, judge)
    outputs = list(read_outputs(RowFile(path, str(path), TASKS[comparison.task].main_field), task=comparison.task))
    rows: dict[str, Rows] = {}
    for index, output in enumerate(outputs):
        counted = len(scorer.gleu.counts)
        for name, value in scorer.add(output).items():
            rows.setdefault(name, {})[index] = np.array([value, 1.0])
        if len(scorer.gleu.counts) > counted:
            rows.setdefault("gleu", {})[index] = scorer.gleu.counts[-1].double().mean(0).numpy()
    system = System(label, outputs, scorer.totals(), rows)
    if label in comparison.entries and not comparison.shares_loss(label):
        system.scores.pop("loss", None)
        rows.pop("loss", None)
    return system, scorer.methods()


def _follow(systems: Sequence[System], at_step: int | None) -> None:
    """The curves of those that share the loss, on rows that all of them have searched."""
    traced = [{i: t for i, o in enumerate(s.outputs) if o.text and (t := _searched(o))} for s in systems]
    widest = max(map(len, traced), default=0)
    drawn = [(system, traces) for system, traces in zip(systems, traced, strict=True) if 2 * len(traces) > widest]
    common = sorted(set.intersection(*(set(traces) for _, traces in drawn))) if drawn else []
    worst_start = {row: max(traces[row][0]["loss"] for _, traces in drawn) for row in common}
    for system, traces in drawn if common else ():
        for axis in AXES:
            first = fmean(traces[row][0][axis] for row in common)
            last = max(traces[row][-1][axis] for row in common)
            spread = np.geomspace(max(first, last / 1000, 1e-6), max(last, 1e-6), _POINTS)
            points = sorted({first, last, *(spread if axis == "seconds" else spread.round()).tolist()})
            losses = np.mean([_best_by(traces[row], axis, points, worst_start[row]) for row in common], 0)
            system.curves[axis] = list(zip(points, losses.tolist(), strict=True))
        if at_step is not None:
            early = with_ones(_best_by(traces[row], "step", [at_step], worst_start[row])[0] for row in common)
            system.rows["loss_at_step"] = dict(zip(common, early, strict=True))
            system.scores["loss_at_step"] = float(early[:, 0].mean())


def _count_actions(system: System) -> None:
    tried, taken = Counter[str](), Counter[str]()
    for step in (step for output in system.outputs for step in output.fields.get("trace") or () if step["step"]):
        tried.update(actions := set(step["action"].split("+")) - {"none"})
        taken.update(actions if step["accepted"] else ())
    system.tried = dict(sorted(tried.items()))
    system.acceptance = {action: 100 * taken[action] / count for action, count in system.tried.items()}


def _split_loss(system: System) -> None:
    answered = [system.outputs[row] for row in system.rows.get("loss", ())]
    terms = [output.fields.get("terms") or {} for output in answered]
    names = dict.fromkeys(name for own in terms for name in own)
    system.terms = {name: fmean(own.get(name, 0.0) for own in terms) for name in names}
    starts = [[step["loss"] for step in _searched(output) if not step["step"]][-1:] for output in answered]
    system.start = fmean(loss for (loss,) in starts) if starts and all(starts) else None


def _test(system: System, first: System) -> None:
    for name in (name for name in TESTED if name in system.rows):
        own, total = system.rows[name], _gleu if name == "gleu" else mean_of
        # GLEU's interval comes from each row's mean counts, and is moved to where the seeded draws put the score.
        shift = system.scores[name] - (estimate := bootstrap(np.stack(list(own.values())), None, total)).value
        system.intervals[name] = Estimate(*(bound + shift for bound in estimate))
        if system is not first and (both := [row for row in own if row in first.rows.get(name, ())]):
            ours, theirs = (np.stack([side.rows[name][row] for row in both]) for side in (system, first))
            smoothing = 1.0 if name == "gleu" else 0.0  # or one sentence's GLEU would mostly be 0
            p = wilcoxon(total(ours + smoothing) - total(theirs + smoothing))
            system.differences[name] = Difference(bootstrap(ours, theirs, total), p, len(both))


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
    early = {"loss_at_step": f"mean of the lowest loss by step {comparison.at_step}"}
    return Summary(comparison, systems, methods[0] | early)
