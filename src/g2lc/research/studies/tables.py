"""A summary as tables of text, for the terminal, Markdown and the HTML report alike."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from g2lc.request import Request
from g2lc.research.evaluation.scores import Output
from g2lc.research.evaluation.statistics import Estimate
from g2lc.research.studies.glossary import REFUSALS
from g2lc.research.studies.summary import LOWER_IS_BETTER, TESTED, Summary, System
from g2lc.tasks.registry import TASKS

NOT_GIVEN = "It was not given this row"
_ALWAYS = ("loss_at_step", "evaluations")
_SHOWN_RULES = ("prefix", "suffix", "min_words", "max_words", "min_chars", "max_chars", "max_sentences", "toward")


@dataclass(frozen=True)
class Table:
    """A titled table of text."""

    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]

    def markdown(self) -> str:
        """Return the table in Markdown. A "<" before a space opens no tag, so it needs no escape."""
        lines = [self.columns, ["---"] * len(self.columns), *self.rows]
        cells = ([re.sub(r"([|*\\]|<(?! ))", r"\\\1", cell) for cell in line] for line in lines)
        return f"{self.title}\n\n" + "".join(f"| {' | '.join(line)} |\n" for line in cells)


def figure(name: str, value: float | None, sign: str = "") -> str:
    """A score as it is printed."""
    places = {"nll": 2, "seconds": 2, "evaluations": 0, "rows": 0}.get(name, 1)
    return "" if value is None else f"{value:{sign}z,.{places}f}"


def interval(name: str, estimate: Estimate, sign: str = "") -> str:
    """An estimate with its interval, as it is printed."""
    value, low, high = (figure(name, number, sign) for number in estimate)
    return f"{value} ({low} to {high})"


def shown_scores(summary: Summary) -> list[str]:
    """The names of the scores that the tables show, the chief one first, and the time beside it."""
    metrics = TASKS[summary.comparison.task].metrics
    first = next(([name] for name in metrics if name in summary.systems[0].scores), [])
    names = [*first, "seconds", "fluent", "faithful", *metrics, *_ALWAYS]
    names += ["rows"] if len({system.scores["rows"] for system in summary.systems}) > 1 else []
    names += [name for name in ("failed", "caveats") if any(system.scores.get(name) for system in summary.systems)]
    return [name for name in dict.fromkeys(names) if any(name in system.scores for system in summary.systems)]


def _published(summary: Summary, system: System, name: str) -> str:
    entry = summary.comparison.entries.get(system.label)
    return str(entry.published.get(name, "")) if entry else ""


def _scores(summary: Summary) -> Table:
    names = shown_scores(summary)
    published = [name for name in names if any(_published(summary, system, name) for system in summary.systems)]
    rows = []
    for system in summary.systems:
        cells = [figure(name, system.scores.get(name)) for name in names]
        if names[0] in system.intervals:
            cells[0] = interval(names[0], system.intervals[names[0]])
        rows.append([system.label, *cells, *(_published(summary, system, name) for name in published)])
    over = "each one's" if "rows" in names else summary.systems[0].scores["rows"]
    title = f"Means over {over} rows, the first with its 95% interval."
    return Table(title, ["", *names, *(f"published {name}" for name in published)], rows)


def _differences(summary: Summary) -> Table:
    first, rows = summary.systems[0].label, []
    for name in (name for name in shown_scores(summary) if name in TESTED):
        for system in (system for system in summary.systems if name in system.differences):
            estimate, p, count = difference = system.differences[name]
            better = system.label if (estimate.value < 0) == (name in LOWER_IS_BETTER) else first
            test = "< 0.001" if p < 0.001 else f"{p:.3f}"
            rows.append(
                [
                    system.label,
                    better if difference.is_settled else "-",
                    name,
                    interval(name, estimate, "+"),
                    test,
                    str(count),
                ]
            )
    title = f"Differences from {first}, row by row. One is called better only if the interval and the test agree."
    return Table(title, ["", "better", "score", "difference (95% interval)", "Wilcoxon p", "rows"], rows)


def _by_keywords(summary: Summary, name: str) -> Table:
    systems = [system for system in summary.systems if name in system.by_keywords]
    counts = sorted({count for system in systems for count in system.by_keywords[name]})
    rows = []
    for system in systems:
        means = {count: estimate.value for count, estimate in system.by_keywords[name].items()}
        rows.append([system.label, *(figure(name, means.get(count)) for count in counts)])
    published = [_published(summary, system, f"{name}_by_keywords") for system in systems]
    if any(published):
        rows = [[*row, figures] for row, figures in zip(rows, published, strict=True)]
    return Table(f"{name} by the number of keywords.", ["", *map(str, counts), *["published"] * any(published)], rows)


def _edits(summary: Summary) -> Table:
    editors = [system for system in summary.systems if system.counts.steps]
    actions = sorted({action for system in editors for action in system.counts.taken})
    rows = []
    for system in editors:
        counts = system.counts
        totals = (counts.steps, counts.changes, counts.taken.total(), *(counts.taken[action] for action in actions))
        rows.append([system.label, *(figure("", total / counts.rows) for total in totals)])
    title = "Edits that were taken, as means for a row. One step of g2lc may take several."
    return Table(title, ["", "steps", "steps with an edit", "edits", *actions], rows)


def _acceptance(summary: Summary) -> Table:
    editors = [system for system in summary.systems if system.counts.tried]
    actions = sorted({action for system in editors for action in system.counts.tried})
    rows = []
    for system in editors:
        tried = system.counts.tried
        cells = {action: f"{share:.0f}% of {tried[action]:,}" for action, share in system.counts.acceptance.items()}
        rows.append([system.label, *(cells.get(action, "not tried") for action in actions)])
    title = (
        "Acceptance: the share of the steps with each action that took their edit. "
        "g2lc has none, since a step of it tries many edits at once."
    )
    return Table(title, ["", *actions], rows)


def _refusals(summary: Summary) -> Table:
    editors = [system for system in summary.systems if system.counts.refusals]
    reasons = [reason for reason in REFUSALS if any(system.counts.refusals[reason] for system in editors)]
    rows = []
    for system in editors:
        counts = system.counts
        rows.append([system.label, *(figure("", 100 * counts.refusals[reason] / counts.steps) for reason in reasons)])
    return Table("Why steps took no edit, in % of all steps.", ["", *reasons], rows)


def loss_parts(summary: Summary) -> Table:
    """What the loss is made of, for the systems that share the first one's."""
    systems = [system for system in summary.systems if system.terms]
    names = list(dict.fromkeys(name for system in systems for name in system.terms))
    rows = [[s.label, *(figure("", v) for v in (s.start, s.scores["loss"], *map(s.terms.get, names)))] for s in systems]
    title = (
        "The mean loss of the first text that obeys and of the result, and each term's weighted share of the latter."
    )
    return Table(title, ["", "at the start", "at the end", *names], rows)


def tables(summary: Summary) -> Iterator[Table]:
    """The summary's tables that have rows."""
    notes = [[label, entry.note] for label, entry in summary.comparison.entries.items() if entry.note]
    found = [
        _scores(summary),
        _differences(summary),
        loss_parts(summary),
        *(_by_keywords(summary, name) for name in ("nll", "loss")),
    ]
    found += [_edits(summary), _acceptance(summary), _refusals(summary), Table("Notes.", ["", "note"], notes)]
    return (table for table in found if table.rows)


def request_in_words(request: Request) -> str:
    """A request on one line: its text, and then its rules."""
    keywords = ", ".join("|".join(group) for group in request.keywords)
    rules = {"keywords": keywords if request.source or request.instruction else "", "avoid": ", ".join(request.avoid)}
    rules |= {name: getattr(request, name) for name in _SHOWN_RULES}
    stated = "; ".join(f"{name}: {value}" for name, value in rules.items() if value)
    text = f"{request.instruction} {request.source}".strip() or keywords
    return f"{text} ({stated})".strip() if stated else text


def output_in_words(output: Output) -> tuple[str, str]:
    """Return a row's text, and what its reader must be told: its caveat, or why there is no text."""
    if not output.text:
        return "", f"No output: {output.fields.get('error') or 'the text is empty'}"
    caveat = output.fields.get("caveat")
    return output.text, f"Caveat: {caveat}" if caveat else ""


def side_by_side(summary: Summary, most: int) -> Table:
    """The first rows' requests, each with every system's output and its caveat."""
    rows = []
    for row, request in enumerate(requests_of(summary)[:most]):
        cells = []
        for system in summary.systems:
            text, warning = output_in_words(system.outputs[row]) if row < len(system.outputs) else ("", NOT_GIVEN)
            cells.append(f"{text} ({warning})".strip() if warning else text)
        rows.append([request_in_words(request), *cells])
    return Table("Outputs.", ["request", *(system.label for system in summary.systems)], rows)


def requests_of(summary: Summary) -> list[Request]:
    """Return the requests of all rows. Some entries may have been given only the first ones."""
    fullest = max(summary.systems, key=lambda system: len(system.outputs))
    return [output.request for output in fullest.outputs]
