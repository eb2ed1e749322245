"""Which of many edits of a draft to take."""

from collections.abc import Container, Sequence
from typing import NamedTuple

from g2lc.searchers.core.problem import Problem
from g2lc.searchers.editing.edit import Edit
from g2lc.text.sentence import Sentence


class EditOutcome(NamedTuple):
    """What came of one step's edits.

    With no `draft`, nothing gained, and the action is that of the edit that came nearest.
    """

    action: str
    position: int | None
    draft: Sentence | None = None
    edits: Sequence[Edit] = ()  # all that gain by themselves
    nearest: Sentence | None = None  # what that edit would have made


async def select_edits(
    problem: Problem, draft: Sentence, edits: Sequence[Edit], barred: Container[Sentence], slack: float = 0.0
) -> EditOutcome:
    """The best edit, or all that gain and are apart if that is better. To lose less than `slack` counts as a gain."""
    results = {edit.on(draft): edit for edit in reversed(edits)}
    allowed = [result for result in results if result not in barred and problem.rules.allows(result)]
    if not allowed:
        return EditOutcome("none", None)
    ranked = await problem.better_than(allowed, problem.scored[draft] + slack)
    if not ranked:
        nearest = min(allowed, key=problem.cache.partial_loss)
        return EditOutcome(results[nearest].action, results[nearest].start, nearest=nearest)
    gains, apart, together = [results[result] for result in ranked], list[Edit](), draft
    for edit in gains:  # gains in different places usually add up
        apart += [edit] if all(map(edit.is_clear_of, apart)) else []
    for edit in sorted(apart, key=lambda edit: -edit.start):
        together = edit.on(together)
    if (
        len(apart) > 1
        and problem.rules.allows(together)
        and await problem.better_than([together], problem.scored[ranked[0]])
    ):
        return EditOutcome("+".join(edit.action for edit in apart), gains[0].start, together, gains)
    return EditOutcome(gains[0].action, gains[0].start, ranked[0], gains)
