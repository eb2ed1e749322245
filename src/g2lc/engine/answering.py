"""From a plan to its result: each segment is searched, and its best drafts are chosen."""

from dataclasses import replace
from functools import partial

from g2lc.engine.joining import Option, assembled
from g2lc.objectives.objective import Objective
from g2lc.recipe import Recipe
from g2lc.result import Result, Step
from g2lc.searchers.core.batching import Stopwatch
from g2lc.searchers.core.n_best import choose
from g2lc.searchers.core.problem import Problem, Searcher
from g2lc.searchers.editing.turning import with_label
from g2lc.tasks.plan import Plan
from g2lc.tasks.registry import TASKS


async def answer(
    plan: Plan, recipe: Recipe, objective: Objective, searcher: Searcher, watch: Stopwatch, trace: bool
) -> Result:
    """The result of a plan. Every text of it has passed the matcher of the whole request."""
    options, steps, evaluations = [], list[Step](), 0
    for segment in plan.segments:
        problem = Problem(segment.rules, objective, segment.start, recipe.seed, segment.variants, watch, recipe.budget)
        problem.seeds = segment.seeds
        best = await searcher.search(problem)
        further = getattr(searcher, "look_further", None)
        drafts, passed = await choose(problem, best, TASKS[recipe.task].flaws, further and partial(further, problem))
        drafts = await with_label(problem, drafts or [best])
        terms = await problem.cache.terms(drafts)
        found = [Option(segment.text(d), own, n < passed) for n, (d, own) in enumerate(zip(drafts, terms, strict=True))]
        options.append(sorted(found, key=lambda option: option.rank))
        steps += problem.trace
        evaluations += problem.evaluations
    return replace(assembled(plan, recipe, options), evaluations=evaluations, trace=tuple(steps) if trace else None)
