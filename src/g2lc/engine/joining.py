"""From the options for each segment to a result: the best ways to join them that obey the whole request."""

import heapq
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import Literal

from g2lc.constraints.listing import RULES
from g2lc.errors import RejectedError, RequestError, UnmendedError
from g2lc.pausing import with_pauses
from g2lc.recipe import Recipe
from g2lc.result import Alternative, Result
from g2lc.tasks.plan import Plan
from g2lc.tasks.registry import TASKS
from g2lc.text.changes import word_changes
from g2lc.text.stand_ins import STAND_IN


@dataclass(frozen=True)
class Option:
    """A finished text for one segment."""

    text: str
    terms: Mapping[str, float]

    @property
    def loss(self) -> float:
        return sum(self.terms.values())


@dataclass(frozen=True)
class Findings:
    """One segment's options, best first. Where none passed, `failure` says what the only one is instead."""

    options: Sequence[Option]
    failure: Literal["unchanged", "doubtful", "rejected"] | None = None


def assembled(plan: Plan, recipe: Recipe, findings: Sequence[Findings] = ()) -> Result:
    """The best ways to join one option for each segment. A plan with no segments needs no search."""
    request, firsts = plan.matcher.request, plan.joined([own.options[0].text for own in findings])
    if any(own.failure == "rejected" for own in findings):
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
    return Result(
        output=output,
        loss=alternatives[0].loss,
        terms={name: sum(option.terms[name] for option in first) for name in (first[0].terms if first else ())},
        method=recipe.method,
        alternatives=tuple(alternatives),
        changes=changes if TASKS[recipe.task].reports_changes else None,
        skipped=skipped,
        caveat="; ".join(filter(None, [caveat, _caveat(plan, findings, len(alternatives))])) or None,
    )


def _rejection(plan: Plan, findings: Sequence[Findings], nearest: str) -> RejectedError:
    """It names the rules that the source breaks, or for a new text all that are stated."""
    request = plan.matcher.request
    fields = [] if request.writes_freely else [one.field for one in plan.matcher.violations(request.source)]
    fields = fields or [name for name in RULES if getattr(request, name)] or ["instruction"]
    failed = [segment for segment, own in zip(plan.segments, findings, strict=True) if own.failure == "rejected"]
    sentence = STAND_IN.sub("", failed[0].rules.request.source)
    where = "" if request.writes_freely or len(sentence) >= len(request.source) // 2 else f" for {sentence[:60]!r}"
    cause = f"every text that was found to obey{where} breaks the grammar, or changes or adds a fact"
    with suppress(RequestError):
        nearest = plan.written(nearest).output
    return RejectedError(f"{cause}; loosen {' or '.join(dict.fromkeys(fields))}", nearest, fields[0])


def _caveat(plan: Plan, findings: Sequence[Findings], given: int) -> str | None:
    request, failures = plan.matcher.request, [own.failure for own in findings if own.failure]
    is_short = given < request.n_best and not request.allow_fewer
    short = [f"only {given} of the {request.n_best} options could be found"] if is_short else []
    if "doubtful" in failures:
        return "; ".join(["no text passed the critic, so this one may not make sense", *short])
    if failures and len(findings) > 1:
        return f"{len(failures)} of the {len(findings)} sentences are unchanged, as no rewrite passed the critic"
    if failures:
        return "the text is unchanged, as no rewrite passed the critic"
    return short[0] if short else None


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
