"""A comparison's outcome in words: who won, by how much, in what time, and whether the judge and the loss agree."""

from collections.abc import Iterator
from typing import NamedTuple

from g2lc.research.evaluation.statistics import Estimate
from g2lc.research.studies.glossary import SCORE_NAMES
from g2lc.research.studies.summary import LOWER_IS_BETTER, TESTED, Summary, System
from g2lc.research.studies.tables import figure, interval, shown_scores

_JUDGES = ("good", "nll")
_FEWEST = 6  # rows on which a test can reach 5%


class _Finding(NamedTuple):
    """What one score says of two systems."""

    by: str  # who says so
    leader: System
    other: System
    gap: str
    is_settled: bool


def _finding(first: System, system: System, name: str) -> _Finding:
    difference, score = system.differences[name], SCORE_NAMES.get(name, name)
    value, low, high = difference.estimate
    leader, other = (system, first) if value and (value < 0) == (name in LOWER_IS_BETTER) else (first, system)
    estimate = Estimate(-value, -high, -low) if value < 0 else difference.estimate
    size = interval(name, estimate) if difference.rows >= _FEWEST else figure(name, estimate.value)
    rows = f" on {difference.rows} row{'s' * (difference.rows > 1)}" + ", too few to tell" * (difference.rows < _FEWEST)
    gap = f"{leader.label}'s {score} is {'lower' if name in LOWER_IS_BETTER else 'higher'} by {size}"
    gap = (gap if value else f"their {score} is the same") + rows
    return _Finding("the judge" if name in _JUDGES else f"the {score}", leader, other, gap, difference.is_settled)


def _opening(found: _Finding) -> str:
    if found.is_settled:
        return f"By {found.by}, {found.leader.label} beats {found.other.label}: {found.gap}, which is settled."
    return f"By {found.by}, it is not settled between {found.leader.label} and {found.other.label}: {found.gap}."


def _second_opinion(chief: _Finding, found: _Finding) -> str:
    if not found.is_settled:
        return f"By {found.by}, it is not settled{'' if chief.is_settled else ' either'}: {found.gap}."
    if not chief.is_settled:
        return f"By {found.by}, {found.leader.label} wins: {found.gap}."
    stance = "agrees" if found.leader is chief.leader else "disagrees"
    return f"{found.by[0].upper()}{found.by[1:]} {stance}: {found.gap}."


def _times(one: System, other: System) -> list[str]:
    timed = [s for s in (one, other) if "seconds" in s.scores]
    parts = " and ".join(f"{s.label} took {figure('seconds', s.scores['seconds'])} s" for s in timed)
    return [f"For a row, {parts}."] if parts else []


def _caveats(system: System) -> str:
    count = sum(bool(output.fields.get("caveat")) for output in system.outputs)
    return f"{system.label} gave a caveat with {count} of {len(system.outputs)} rows"


def verdict(summary: Summary) -> Iterator[str]:
    """A few sentences for each system against the first: by the chief score, and then by the judge and the loss."""
    (first, *others), names = summary.systems, [name for name in shown_scores(summary) if name in TESTED]
    for system in others:
        shared = [name for name in names if name in system.differences]
        judged = [name for name in _JUDGES if name in shared][:1]
        told = dict.fromkeys([*shared[:1], *judged, *(["loss"] if "loss" in shared else [])])
        if found := [_finding(first, system, name) for name in told]:
            opinions = (_second_opinion(found[0], one) for one in found[1:])
            yield " ".join([_opening(found[0]), *opinions, *_times(first, system)])
        elif system.label in summary.comparison.entries:
            yield " ".join([f"{system.label} shares no tested score with {first.label}.", *_times(first, system)])
    if failures := [s for s in summary.systems if s.scores["failed"]]:
        counts = (
            f"{s.label} failed on {sum(not o.text for o in s.outputs)} of {len(s.outputs)} rows" for s in failures
        )
        yield f"{', '.join(counts)}."
    warned = [system for system in summary.systems if system.scores.get("caveats")]
    if warned:
        yield f"{', '.join(map(_caveats, warned))}."
    if not any(name in first.scores for name in _JUDGES):
        yield "No judge has read these texts, and a lower loss need not be a better text: add `--judge panel`."
