"""A comparison's outcome in words: who won, by how much, in what time, and whether that is settled."""

from collections.abc import Iterator

from g2lc.evaluation.statistics import Estimate
from g2lc.studies.summary import LOWER_IS_BETTER, TESTED, Summary, System
from g2lc.studies.tables import figure, interval, shown_scores

_NAMES = {"loss_at_step": "early loss", "nll": "NLL", "ibleu": "iBLEU", "gleu": "GLEU"}


def _times(one: System, other: System) -> str:
    timed = [s for s in (one, other) if "seconds" in s.scores]
    parts = " and ".join(f"{s.label} took {figure('seconds', s.scores['seconds'])} s" for s in timed)
    return f" For a row, {parts}." if parts else ""


def _against(first: System, system: System, name: str) -> str:
    difference, score = system.differences[name], _NAMES.get(name, name)
    value, low, high = difference.estimate
    ahead = (value < 0) == (name in LOWER_IS_BETTER)
    winner, loser = (system, first) if ahead else (first, system)
    size = interval(name, Estimate(-value, -high, -low) if value < 0 else difference.estimate)
    gap = f"{score} is {'lower' if name in LOWER_IS_BETTER else 'higher'} by {size} on {difference.rows} rows"
    if difference.is_settled:
        return f"{winner.label} beats {loser.label}: its {gap}, which is settled.{_times(winner, loser)}"
    lead = f"{winner.label}'s {gap}, which may be chance" if value else f"their {score} is the same"
    return f"Between {first.label} and {system.label} it is not settled: {lead}.{_times(winner, loser)}"


def verdict(summary: Summary) -> Iterator[str]:
    """A sentence or two for each system against the first, by the chief score that both have."""
    (first, *others), names = summary.systems, [name for name in shown_scores(summary) if name in TESTED]
    for system in others:
        if name := next((name for name in names if name in system.differences), None):
            yield _against(first, system, name)
        elif system.label in summary.comparison.entries:
            yield f"{system.label} shares no tested score with {first.label}.{_times(first, system)}"
    for system in (system for system in summary.systems if system.scores["failed"]):
        failed = sum(output.text is None for output in system.outputs)
        yield f"{system.label} failed on {failed} of {len(system.outputs)} rows."
