"""Which of many edits of a draft to take."""

from collections.abc import Container, Sequence
from dataclasses import replace

from g2lc.searchers.edits import Edit
from g2lc.searchers.problem import Problem
from g2lc.text.sentence import Sentence


async def best_together(
    problem: Problem, draft: Sentence, edits: Sequence[Edit], barred: Container[Sentence], slack: float = 0.0
) -> tuple[list[Edit], Sentence | None]:
    """The edits that gain, best first, and the draft with the best, or with all that are apart if that is better.

    If none gains, the one that came nearest, and no draft. Edits that lose less than `slack` alone may gain together.
    """
    results = {edit.on(draft): edit for edit in reversed(edits)}
    allowed = [result for result in results if result not in barred and problem.frame.allows(result)]
    ranked = await problem.below(allowed, problem.scored[draft] + slack)
    if not ranked:
        return [results[result] for result in sorted(allowed, key=problem.least)[:1]], None
    gains, apart, together = [results[result] for result in ranked], list[Edit](), draft
    for edit in gains:  # gains in different places usually add up
        apart += [edit] if all(map(edit.is_clear_of, apart)) else []
    for edit in sorted(apart, key=lambda edit: -edit.start):
        together = edit.on(together)
    best = ranked[0]
    if len(apart) > 1 and problem.frame.allows(together) and await problem.below([together], problem.scored[best]):
        best, gains[0] = together, replace(gains[0], action="+".join(edit.action for edit in apart))
    return gains, best if problem.scored[best] < problem.scored[draft] else None
