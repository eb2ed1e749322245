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
    problem: Problem, source: Sentence, pooled: bool, passes: Sequence[Sequence[Proposer]]
) -> Sentence:
    """The source after each pass of some proposers over all of it. A pass's edits are scored together.

    Each change must pay for itself. The cost of changing the source at all may be `pooled` among them.
    """
    draft = best = source
    request, terms = problem.request, problem.objective.terms if pooled else ()

    def entry(sentence: Sentence) -> float:
        text = problem.rules.finish(sentence)
        return sum(
            t.weight_for(request) * t.term.first_edit_cost(request, text) for t in terms if isinstance(t.term, Edits)
        )

    async def improve(edits: Sequence[Edit]) -> None:
        """First the edits that bring no such cost. They change word for word, so the others still fit."""
        nonlocal draft, best
        before, by_slack = draft, defaultdict[float, list[Edit]](list)
        for edit in edits:
            by_slack[max(0.0, entry(edit.on(draft)) - entry(draft))].append(edit)
        for slack in sorted(by_slack):
            fitting = [
                edit
                for edit in by_slack[slack]
                if draft.bare[edit.start : edit.stop] == before.bare[edit.start : edit.stop]
            ]
            gain = await select_edits(problem, draft, fitting, {draft, source}, slack)
            draft = gain.draft or draft
            if problem.scored[draft] < problem.scored[best]:
                problem.record(0, gain.action, gain.position, True, best := draft)

    seen: dict[Proposer, Sentence] = {}
    for number, proposers in enumerate(passes):
        fresh = [proposer for proposer in proposers if seen.get(proposer) != draft]
        seen |= dict.fromkeys(fresh, draft)
        edits = [e for proposer in fresh for e in await proposer.propose(problem, draft, problem.rules.places(draft))]
        if number == 0:  # in one call, so that the source's words are read once
            await problem.losses([source, *filter(problem.rules.allows, (edit.on(source) for edit in edits))])
            problem.record(0, "start", None, True, source)
        await improve(edits)
    if draft != best:  # its changes did not pay together, but those that bring no such cost still may
        found, draft = diff_edits(best, [draft], range(len(best) + 1)), best
        await improve([edit for edit in found if entry(edit.on(best)) == entry(best)])
    return best
