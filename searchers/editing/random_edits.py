"""The random single-word edits that CGMH and UPSA both propose."""

import math
from collections.abc import Sequence

from g2lc.searchers.core.problem import Problem
from g2lc.text.sentence import Sentence

ACTIONS = ("replace", "insert", "delete")


def draw_action(problem: Problem, draft: Sentence) -> tuple[str, int | None]:
    """An action and its position, all equally likely. There is none where no word may be edited."""
    action = problem.random.choice(ACTIONS)
    span = problem.rules.editable(draft)
    places = len(span) + (action == "insert")
    position = span.start + problem.random.randrange(max(1, places))
    return action, position if places else None


async def fillings(problem: Problem, gapped: Sentence, position: int, size: int) -> list[Sentence]:
    """The drafts with a shortlisted word in the gap. They depend on nothing but the gapped draft."""
    words = await problem.shortlist(gapped, position, size)
    drafts = dict.fromkeys(gapped.splice(position, position, [word]) for word in words)
    undoable = (d for d in drafts if len(d) == len(gapped) + 1 and d.splice(position, position + 1, []) == gapped)
    return [draft for draft in undoable if problem.rules.allows(draft)]


def draw(problem: Problem, drafts: Sequence[Sentence], losses: Sequence[float]) -> Sentence:
    """In proportion to exp(-loss)."""
    least = min(losses)
    return problem.random.choices(drafts, [math.exp(least - loss) for loss in losses])[0]
