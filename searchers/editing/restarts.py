"""Moves that are larger than an edit: rewriting a draft's tail with a beam, and cutting words out of it."""

from dataclasses import replace

from g2lc.searchers.core.problem import Problem
from g2lc.searchers.decoding.beam import BeamSearch
from g2lc.searchers.editing.edit import Edit
from g2lc.searchers.editing.selection import EditOutcome
from g2lc.text.sentence import Sentence


async def regrow(problem: Problem, beam: BeamSearch, draft: Sentence, place: int, afresh: bool) -> EditOutcome:
    """Rewrite the draft from just before a place: a keyword that fits badly is rarely mended by one word.

    Or write `afresh`. A generator follows the order in which it is told the keywords, so that is shuffled.
    """
    span, told = problem.rules.editable(draft), problem.request
    cut = span.start if afresh else max(span.start, min(place, span.stop - 1) - problem.random.randint(0, 2))
    if afresh and not told.ordered:
        told = replace(told, keywords=tuple(problem.random.sample(told.keywords, len(told.keywords))))
    term = problem.objective.drafters(problem.request)[0].term
    instead_of = "".join(draft.bare[cut : cut + 1]) if term.prompt(told) == term.prompt(problem.request) else ""
    written = await beam.write(problem, "".join(draft.words[:cut]), instead_of, prompt=term.prompt(told))
    return EditOutcome("regrow", cut, written[0] if written else None)


async def jump(problem: Problem, best: Sentence, visited: set[Sentence]) -> EditOutcome:
    """Cut a few words out of the best sentence. What grows back cannot be a sentence that was held before."""
    span = problem.rules.editable(best)
    cuts = [Edit("cut", start, start + size) for start in span for size in (2, 3, 4) if start + size <= span.stop]
    problem.random.shuffle(cuts)
    for cut in cuts:
        if (shorter := cut.on(best)) not in visited and problem.rules.allows(shorter):
            await problem.loss(shorter)
            return EditOutcome("cut", cut.start, shorter)
    return EditOutcome("cut", span.start)
