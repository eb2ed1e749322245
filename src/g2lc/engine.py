"""Answers a batch of requests under one recipe. Single calls and file runs both come through here."""

import heapq
from collections.abc import Iterator, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import asdict, dataclass, replace
from typing import Any

import torch

from g2lc.constraints.fields import read_fields
from g2lc.constraints.request import Request
from g2lc.data.io.requests import Row
from g2lc.errors import G2LCError, RequestError
from g2lc.hardware import Hardware
from g2lc.models.huggingface.linear import round_products
from g2lc.models.loader import ModelLoader
from g2lc.objectives.registry import assemble
from g2lc.recipe import Recipe
from g2lc.result import Alternative, Result, Step
from g2lc.searchers.core.batching import Stopwatch, run_together
from g2lc.searchers.core.n_best import best_different
from g2lc.searchers.core.problem import Problem
from g2lc.searchers.registry import make_searcher
from g2lc.tasks.plan import Plan, plan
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


class Engine:
    """A recipe made ready to run: its task, its searcher, and its objective on loaded models."""

    def __init__(self, recipe: Recipe, library: ModelLoader) -> None:
        self.recipe, self.library, self.task = recipe, library, TASKS[recipe.task]
        self.searcher = make_searcher(recipe.method, recipe.methods, recipe.beam)
        self.objective = assemble(recipe.terms, asdict(recipe.models), library)
        if check := getattr(self.searcher, "check", None):
            check(self.objective)
        if recipe.precision == 16 and library.device == "cpu" and Hardware("cpu").has_bfloat16():
            for network in library.networks.values():
                round_products(network)

    def plan(self, request: Request) -> Plan:
        return plan(self.task, self.recipe.keep, request)

    def answer_rows(self, rows: Sequence[Row], defaults: Mapping[str, Any], trace: bool) -> list[Result]:
        """One result for each row. A row's own fields win over `defaults`, and a bad row gets an error."""
        outcomes: list[Plan | Result | G2LCError] = []
        for row in rows:
            try:
                if row.error:
                    raise RequestError(row.error)
                fields = {**defaults, **read_fields(row.fields)}
                outcomes.append(Result(output="") if row.blank else self.plan(Request(**fields)))
            except RequestError as error:
                outcomes.append(error)
        answers = iter(self.answer([outcome for outcome in outcomes if isinstance(outcome, Plan)], trace))
        results = []
        for row, outcome in zip(rows, outcomes, strict=True):
            answer = next(answers) if isinstance(outcome, Plan) else outcome
            result = Result(error=str(answer)) if isinstance(answer, G2LCError) else answer
            results.append(replace(result, method=self.recipe.method, input=row.fields))
        return results

    def answer(self, plans: Sequence[Plan], trace: bool) -> list[Result | G2LCError]:
        watches = [Stopwatch() for _ in plans]
        mixed = self.recipe.precision == 16 and self.objective.proposal_term.model.device.type == "cuda"
        with torch.autocast("cuda", torch.bfloat16) if mixed else nullcontext():
            answers = run_together([self._answer(p, w, trace) for p, w in zip(plans, watches, strict=True)], watches)
        timed = zip(answers, watches, strict=True)
        return [replace(a, seconds=watch.seconds) if isinstance(a, Result) else a for a, watch in timed]

    async def _answer(self, plan: Plan, watch: Stopwatch, trace: bool) -> Result:
        request = plan.matcher.request
        options, steps, evaluations = [], list[Step](), 0
        for segment in plan.segments:
            problem = Problem(
                segment.rules,
                self.objective,
                segment.start,
                self.recipe.seed,
                segment.variants,
                watch,
                self.recipe.budget,
            )
            best = await self.searcher.search(problem)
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
            method=self.recipe.method,
            evaluations=evaluations,
            alternatives=alternatives,
            changes=word_changes(request.source, output) if self.task.reports_changes else None,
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
