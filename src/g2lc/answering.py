"""From a plan to its result: each sentence is searched, and the best ways to join them are kept."""

import heapq
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from g2lc.errors import RequestError
from g2lc.objectives.objective import Objective
from g2lc.recipe import Recipe
from g2lc.result import Alternative, Result, Step
from g2lc.searchers.core.batching import Stopwatch
from g2lc.searchers.core.n_best import best_different
from g2lc.searchers.core.problem import Problem, Searcher
from g2lc.tasks.plan import Plan
from g2lc.tasks.registry import TASKS
from g2lc.text.changes import word_changes


@dataclass(frozen=True)
class _Option:
    """A finished text for one segment."""

    text: str
    terms: Mapping[str, float]

    @property
    def loss(self) -> float:
        return sum(self.terms.values())


async def answer(
    plan: Plan, recipe: Recipe, objective: Objective, searcher: Searcher, watch: Stopwatch, trace: bool
) -> Result:
    """The result of a plan. Every text of it has passed the matcher of the whole request."""
    request = plan.matcher.request
    options, steps, evaluations = [], list[Step](), 0
    for segment in plan.segments:
        problem = Problem(segment.rules, objective, segment.start, recipe.seed, segment.variants, watch, recipe.budget)
        best = await searcher.search(problem)
        drafts = await best_different(problem, best, request.n_best)
        texts = (segment.convention.restore(segment.rules.finish(draft).text) for draft in drafts)
        found = map(_Option, texts, await problem.cache.terms(drafts))
        options.append(sorted(found, key=lambda option: option.loss))
        steps += problem.trace
        evaluations += problem.evaluations
    chosen: list[tuple[str, list[_Option]]] = []
    for combination in _best_first(options):
        text = plan.joined([option.text for option in combination])
        chosen += [(text, combination)] if plan.matcher.allows(text) else []
        if len(chosen) == request.n_best:
            break
    else:
        raise RequestError(_shortfall(plan, len(chosen), [choices[0].text for choices in options]))
    alternatives = tuple(Alternative(text, sum(option.loss for option in parts)) for text, parts in chosen)
    output, combination = chosen[0]
    return Result(
        output=output,
        loss=alternatives[0].loss,
        terms={name: sum(option.terms[name] for option in combination) for name in combination[0].terms},
        evaluations=evaluations,
        alternatives=alternatives,
        changes=word_changes(request.source, output) if TASKS[recipe.task].reports_changes else None,
        trace=tuple(steps) if trace else None,
    )


def _best_first(options: Sequence[Sequence[_Option]]) -> Iterator[list[_Option]]:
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
                heapq.heappush(heap, (loss + choices[pick + 1].loss - choices[pick].loss, following))


def _shortfall(plan: Plan, found: int, texts: list[str]) -> str:
    if not found:
        return f"the sentences do not fit together: {next(plan.matcher.violations(plan.joined(texts)))}"
    request = plan.matcher.request
    bound = next((bounds.upper_bound for bounds in plan.matcher.lengths if bounds.most), "the other constraints")
    return f"n_best {request.n_best} conflicts with {bound}: only {found} different text(s) could be found"
