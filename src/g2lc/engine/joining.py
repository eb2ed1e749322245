"""From the options for each segment to a result: the best ways to join them that obey the whole request."""

import heapq
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import NamedTuple

from g2lc.constraints.listing import RULES
from g2lc.errors import RejectedError, RequestError, UnmendedError
from g2lc.meaning.spans import relocated
from g2lc.recipe import Recipe
from g2lc.result import Alternative, MeaningChange, Result
from g2lc.support.pausing import with_pauses
from g2lc.tasks.plan import Plan
from g2lc.tasks.registry import TASKS
from g2lc.text.changes import word_changes
from g2lc.text.markup import blanked, inline_markup
from g2lc.text.stand_ins import STAND_IN


@dataclass(frozen=True)
class Option:
    """A finished text for one segment."""

    text: str
    terms: Mapping[str, float]

    @property
    def loss(self) -> float:
        return sum(self.terms.values())


class SegmentChanges(NamedTuple):
    """Meaning changes at their places in one segment's source and text, as the models read those."""

    changes: tuple[MeaningChange, ...] = ()
    source: str = ""
    text: str = ""


@dataclass(frozen=True)
class Findings:
    """One segment's options, best first. Where none passed, the only one is the source, or has a `rejection`."""

    options: Sequence[Option]
    is_unchanged: bool = False
    rejection: str | None = None
    changes: SegmentChanges = field(default_factory=SegmentChanges)  # what the best one leaves out, or its fault


def assembled(plan: Plan, recipe: Recipe, findings: Sequence[Findings] = ()) -> Result:
    """The best ways to join one option for each segment. A plan with no segments needs no search."""
    request, firsts = plan.matcher.request, plan.joined([own.options[0].text for own in findings])
    if any(own.rejection for own in findings):
        raise _rejection(plan, findings, firsts)
    joined = ((plan.joined([o.text for o in parts]), parts) for parts in _best_first([own.options for own in findings]))
    chosen = list(islice(((text, parts) for text, parts in joined if plan.matcher.allows(text)), request.n_best))
    if not chosen:
        broken = next(plan.matcher.violations(firsts))
        cause = "the sentences do not fit together" if len(findings) > 1 else "no text was found that obeys"
        raise RequestError(f"{cause}: {broken.message}", broken.field)
    finished = [plan.written(text) for text, _ in chosen]
    losses = (sum((option.loss for option in parts), 0.0) for _, parts in chosen)
    alternatives = [Alternative(one.output, loss) for one, loss in zip(finished, losses, strict=True)]
    alternatives += [Alternative(text, 0.0) for text in plan.others[: request.n_best - len(chosen)]]
    (output, changes, skipped, caveat, unmended), first = finished[0], chosen[0][1]
    if unmended:
        raise UnmendedError(unmended, output, "glossary")
    if changes is None:
        changes = word_changes(request.source, output) if TASKS[recipe.task].reports_changes else None
    caveats = [caveat, _caveat(plan, findings, len(alternatives)), _unused_terms(plan, recipe)]
    left_out = [one for index in range(len(findings)) for one in _placed_changes(plan, findings, index, output)]
    return Result(
        output=output,
        loss=alternatives[0].loss,
        terms={name: sum(option.terms[name] for option in first) for name in (first[0].terms if first else ())},
        method=recipe.method,
        alternatives=tuple(alternatives),
        changes=changes if TASKS[recipe.task].reports_changes else None,
        skipped=skipped,
        caveat="; ".join(filter(None, caveats)) or None,
        meaning_changes=tuple(left_out),
    )


def _placed_changes(plan: Plan, findings: Sequence[Findings], index: int, text: str) -> Iterator[MeaningChange]:
    """Yield one segment's changes at their places in the user's whole source and in the whole text.

    The segment is first set among its neighbours, since another sentence may have the same words.
    """
    own = findings[index].changes
    for change in own.changes:
        if change.kind == "lost":
            parts = [segment.rules.request.sentence.text for segment in plan.segments]
            parts[index], shown = own.source, plan.source
        else:
            parts = [found.options[0].text for found in findings]
            parts[index], shown = own.text, text
        offset = sum(map(len, [*plan.spaces[: index + 1], *parts[:index]]))
        prose = _without_markup(shown, kept=change.text)
        if placed := relocated(replace(change, start=offset + change.start), plan.joined(parts), prose):
            yield replace(placed, text=shown[placed.start : placed.end])


def _without_markup(text: str, kept: str) -> str:
    """Return the text with spaces in place of its markup, but for annotations and for any that is part of `kept`."""
    spans = [span for span in inline_markup(text) if span.kind != "annotation"]
    return blanked(text, [span for span in spans if text[span.start : span.stop].strip("`") not in kept], " ")


def _rejection(plan: Plan, findings: Sequence[Findings], nearest: str) -> RejectedError:
    """Return the error for the first segment that was rejected. It names the check that failed, and what to loosen."""
    request = plan.matcher.request
    index = next(at for at, own in enumerate(findings) if own.rejection)
    sentence = STAND_IN.sub("", plan.segments[index].rules.request.source)
    where = "" if request.writes_freely or len(sentence) >= len(request.source) // 2 else f" for {sentence[:60]!r}"
    message = f"the best text that obeys the rules{where} is rejected: {findings[index].rejection}"
    fields = _rules_to_loosen(plan)
    if fields:
        message += f"; loosen {' or '.join(fields)}"
    with suppress(RequestError):
        nearest = plan.written(nearest).output
    changes = tuple(_placed_changes(plan, findings, index, nearest))
    to_blame = fields[0] if fields else "source" if request.source else "instruction"
    return RejectedError(message, nearest, to_blame, changes)


def _rules_to_loosen(plan: Plan) -> list[str]:
    """Return the rules that the source breaks, or for a new text all that are stated."""
    request = plan.matcher.request
    broken = [] if request.writes_freely else [one.field for one in plan.matcher.violations(request.source)]
    stated = [name for name in RULES if getattr(request, name)] + [rule.name for rule in request.rules if rule.name]
    return list(dict.fromkeys(broken or stated))


def _caveat(plan: Plan, findings: Sequence[Findings], given: int) -> str | None:
    request = plan.matcher.request
    unchanged = sum(own.is_unchanged for own in findings)
    if unchanged and len(findings) > 1:
        verb = "is" if unchanged == 1 else "are"
        return f"{unchanged} of the {len(findings)} sentences {verb} unchanged, as no rewrite passed the checks"
    if unchanged:
        return "the text is unchanged, as no rewrite passed the checks"
    if given < request.n_best and not request.allow_fewer:
        return f"only {given} of the {request.n_best} options could be found"
    return None


def _unused_terms(plan: Plan, recipe: Recipe) -> str | None:
    """Return a caveat if the recipe has terms of the user's own, and no sentence was searched under them."""
    kinds = {name: term.get("kind", name) for name, term in recipe.terms.items() if isinstance(term, Mapping)}
    own = [name for name, kind in kinds.items() if not isinstance(kind, str) or ":" in kind or kind == "classifier"]
    if plan.segments or not own:
        return None
    return f"no sentence needed a rewrite to obey, so the term {', '.join(map(repr, own))} did not steer the text"


def _best_first(options: Sequence[Sequence[Option]]) -> Iterator[list[Option]]:
    """Up to 1,000 ways to take one option for each segment, by rising loss."""
    first = (0,) * len(options)
    heap, seen = [(0.0, first)], {first}
    for _ in with_pauses(range(1000)):
        if not heap:
            return
        loss, picks = heapq.heappop(heap)
        yield [choices[pick] for choices, pick in zip(options, picks, strict=True)]
        for segment, (choices, pick) in enumerate(zip(options, picks, strict=True)):
            following = (*picks[:segment], pick + 1, *picks[segment + 1 :])
            if pick + 1 < len(choices) and following not in seen:
                seen.add(following)
                heapq.heappush(heap, (loss + choices[pick + 1].loss - choices[pick].loss, following))
