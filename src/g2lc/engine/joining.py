"""From the options for each segment to a result: the best ways to join them that obey the whole request."""

import heapq
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from g2lc.errors import RequestError
from g2lc.recipe import Recipe
from g2lc.result import Alternative, Result
from g2lc.tasks.plan import Plan
from g2lc.tasks.registry import TASKS
from g2lc.text.changes import word_changes

_FAILED = 1e6  # what puts an option that did not pass the guards behind all that did


@dataclass(frozen=True)
class Option:
    """A finished text for one segment."""

    text: str
    terms: Mapping[str, float]
    passed: bool  # the guards

    @property
    def rank(self) -> float:
        return self.loss + _FAILED * (not self.passed)

    @property
    def loss(self) -> float:
        return sum(self.terms.values())


def assembled(plan: Plan, recipe: Recipe, options: Sequence[Sequence[Option]] = ()) -> Result:
    """The best ways to join one option for each segment. A plan with no segments needs no search."""
    request, chosen = plan.matcher.request, list[tuple[str, list[Option]]]()
    for combination in _best_first(options):
        text = plan.joined([option.text for option in combination])
        chosen += [(text, combination)] if plan.matcher.allows(text) else []
        if len(chosen) == request.n_best:
            break
    if not chosen or (len(chosen) < request.n_best and not request.allow_fewer and plan.segments):
        raise RequestError(_shortfall(plan, len(chosen), [choices[0].text for choices in options]))
    (output, first), fewest = chosen[0], sum(not option.passed for option in chosen[0][1])
    good = [(text, parts) for text, parts in chosen if sum(not option.passed for option in parts) == fewest]
    given = good if request.allow_fewer else chosen
    alternatives = tuple(Alternative(text, sum((option.loss for option in parts), 0.0)) for text, parts in given)
    return Result(
        output=output,
        loss=alternatives[0].loss,
        terms={name: sum(option.terms[name] for option in first) for name in (first[0].terms if first else ())},
        method=recipe.method,
        alternatives=alternatives,
        changes=plan.explain(word_changes(request.source, output)) if TASKS[recipe.task].reports_changes else None,
        caveat=_caveat(fewest, len(first), len(good), len(given)),
    )


def _caveat(failed: int, sentences: int, good: int, given: int) -> str | None:
    if failed:
        where = f" of {failed} of the {sentences} sentences" if sentences > 1 else ""
        return f"no rewording{where} passed the guard on meaning"
    return f"only the first {good} of the {given} options passed the guards" if good < given else None


def _best_first(options: Sequence[Sequence[Option]]) -> Iterator[list[Option]]:
    """Up to 1,000 ways to take one option for each segment, by rising loss."""
    first = (0,) * len(options)
    heap, seen = [(0.0, first)], {first}
    for _ in range(1000):
        if not heap:
            return
        loss, picks = heapq.heappop(heap)
        yield [choices[pick] for choices, pick in zip(options, picks, strict=True)]
        for segment, (choices, pick) in enumerate(zip(options, picks, strict=True)):
            following = (*picks[:segment], pick + 1, *picks[segment + 1 :])
            if pick + 1 < len(choices) and following not in seen:
                seen.add(following)
                heapq.heappush(heap, (loss + choices[pick + 1].rank - choices[pick].rank, following))


def _shortfall(plan: Plan, found: int, texts: list[str]) -> str:
    if not found:
        cause = "the sentences do not fit together" if len(texts) > 1 else "no text was found that obeys"
        return f"{cause}: {next(plan.matcher.violations(plan.joined(texts)))}"
    request = plan.matcher.request
    bound = next((bounds.upper_bound for bounds in plan.matcher.lengths if bounds.most), "the other constraints")
    return f"n_best {request.n_best} conflicts with {bound}: only {found} different text(s) could be found"
