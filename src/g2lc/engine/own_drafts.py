"""Checks and ranks the drafts that a row brings. This needs no writer."""

from collections.abc import Sequence
from functools import partial

from g2lc.engine.joining import Option
from g2lc.meaning.omissions import omissions
from g2lc.objectives.objective import Objective
from g2lc.objectives.rewrites import may_omit
from g2lc.recipe import Recipe
from g2lc.request import Request
from g2lc.result import Alternative, Result, Step
from g2lc.searchers.core.batching import ask, in_slices
from g2lc.searchers.core.stopwatch import Stopwatch
from g2lc.tasks.drafts import faults_of, judged_request
from g2lc.tasks.plan import Plan
from g2lc.tasks.registry import TASKS
from g2lc.text.changes import word_changes
from g2lc.text.sentence import Sentence


async def obeying_drafts(plan: Plan, recipe: Recipe, watch: Stopwatch) -> list[str]:
    """Return the row's drafts that obey its rules and pass the exact checks. No model is asked."""
    task = TASKS[recipe.task]

    def obeys(text: str) -> bool:
        return next(faults_of(task, recipe.keeping, plan, text), None) is None

    obeying = []
    for text in plan.request.drafts if plan.request else ():
        if await in_slices(partial(obeys, text), watch):
            obeying.append(text)
    return obeying


async def best_draft(plan: Plan, recipe: Recipe, checks: Objective, texts: Sequence[str], trace: bool) -> Result | None:
    """Return the result for the best of some drafts that obey, or None if the models pass none of them."""
    task = TASKS[recipe.task]
    request = judged_request(task, plan)
    options = await _passing(request, checks, texts)
    if not options:
        return None
    # With no writer to ask, an unchanged source would beat every correction of it.
    options.sort(key=lambda option: (request.is_own_text(option.text) and not request.revises, option.loss))
    options = options[: request.n_best]
    best = options[0]
    is_short = len(options) < request.n_best and not request.allow_fewer
    return Result(
        output=best.text,
        loss=best.loss,
        terms=best.terms,
        evaluations=len(texts),
        alternatives=tuple(Alternative(option.text, option.loss) for option in options),
        changes=word_changes(request.source, best.text) if task.reports_changes else None,
        trace=(Step(0, "drafts", None, True, best.loss, best.text, len(texts)),) if trace else None,
        caveat=f"only {len(options)} of the {request.n_best} options are among the drafts" if is_short else None,
        meaning_changes=tuple(omissions(request.source, best.text)) if may_omit(request) else (),
    )


async def _passing(request: Request, checks: Objective, texts: Sequence[str]) -> list[Option]:
    """Return the texts that have the request's label and pass every critic, each with its terms."""
    if request.toward:
        verdicts = await ask(checks.label.verdicts, [(request, Sentence(text)) for text in texts])
        texts = [text for text, (_, has_label) in zip(texts, verdicts, strict=True) if has_label]
    losses: dict[str, dict[str, float]] = {text: {} for text in texts}
    for term in checks.stages:
        found = await ask(term.losses, [(request, Sentence(text)) for text in losses])
        for text, loss in zip(list(losses), found, strict=True):
            losses[text][term.name] = loss
            if loss > term.weight_for(request) * term.term.most:
                del losses[text]
    return [Option(text, terms) for text, terms in losses.items()]
