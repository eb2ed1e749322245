"""Taking suggested edits so that each pays for itself, and all share the cost of changing the source at all."""

from collections import defaultdict
from collections.abc import Sequence

from g2lc.objectives.terms.correction import Edits
from g2lc.searchers.core.problem import Problem
from g2lc.searchers.editing.edit import Edit, diff_edits
from g2lc.searchers.editing.proposers import Proposer
from g2lc.searchers.editing.selection import select_edits
from g2lc.text.sentence import Sentence


async def with_suggestions(
    problem: Problem, source: Sentence, pooled: bool, passes: Sequence[tuple[Proposer, int]]
) -> Sentence:
    """The source after a pass of each proposer over all of it, repeated up to so many times while that gains.

    Each change must pay for itself. The cost of changing the source at all may be `pooled` among them.
    """
    draft = best = source
    request, terms = problem.request, problem.objective.terms if pooled else ()

    def entry(sentence: Sentence) -> float:
        text = problem.rules.finish(sentence)
        return sum(
            t.weight_for(request) * t.term.first_edit_cost(request, text) for t in terms if isinstance(t.term, Edits)
        )

    async def improve(edits: Sequence[Edit]) -> bool:
        """First the edits that bring no such cost. They change word for word, so the others still fit."""
        nonlocal draft, best
        before, by_slack = draft, defaultdict[float, list[Edit]](list)
        for edit in edits:
            by_slack[max(0.0, entry(edit.on(draft)) - entry(draft))].append(edit)
        for slack in sorted(by_slack):
            gain = await select_edits(problem, draft, by_slack[slack], {draft, source}, slack)
            draft = gain.draft or draft
            if problem.scored[draft] < problem.scored[best]:
                problem.record(0, gain.action, gain.position, True, best := draft)
        return draft != before

    for proposer, rounds in passes:
        for _ in range(rounds):
            if not await improve(await proposer.propose(problem, draft, problem.rules.places(draft))):
                break
    if draft != best:  # its changes did not pay together, but those that bring no such cost still may
        found, draft = diff_edits(best, [draft], range(len(best) + 1)), best
        await improve([edit for edit in found if entry(edit.on(best)) == entry(best)])
    return best
