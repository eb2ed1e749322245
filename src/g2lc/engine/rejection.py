"""Why a text that obeys the rules cannot be a result: the one check that it fails, and the words at fault."""

from typing import NamedTuple

from g2lc.engine.joining import SegmentChanges
from g2lc.meaning.spans import quoted
from g2lc.objectives.terms.grammar import Grammar
from g2lc.objectives.terms.meaning import Meaning
from g2lc.searchers.core.batching import ask
from g2lc.searchers.core.problem import Problem
from g2lc.text.sentence import Sentence

_CHANGES_QUOTED = 3


class Rejection(NamedTuple):
    """The reason as it stands in a message, and the words at fault."""

    reason: str
    changes: SegmentChanges = SegmentChanges()


async def failed_check(problem: Problem, draft: Sentence) -> Rejection | None:
    """Return the first check that a draft fails, or None if it passes them all."""
    text = problem.rules.finish(draft)
    source = problem.request.sentence.text
    (violations,) = await problem.violations([draft])
    flaws = [one for one in violations if one.field != "novelty"]
    if flaws:
        changes = tuple(one.change for one in flaws if one.change)
        return Rejection(flaws[0].message, SegmentChanges(changes, source, text.text))
    await problem.cache.score([draft], judges=len(problem.objective.critics))
    for critic, loss in problem.cache.verdicts(draft).items():
        if loss <= problem.objective.critics[critic]:
            continue
        if isinstance(critic.term, Meaning):
            (found,) = await ask(critic.term.suspects, [(problem.request, text)])
            words = f" ({quoted(found[:_CHANGES_QUOTED])})" if found else ""
            return Rejection(f"it changes the meaning{words}", SegmentChanges(tuple(found), source, text.text))
        if isinstance(critic.term, Grammar):
            return Rejection("it does not read as good English")
        return Rejection(f"the {critic.name} doubts it")
    return None
