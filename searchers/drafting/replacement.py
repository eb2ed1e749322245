"""The drafter `replacement`: other words in the place of a banned span or a glossary's term, and no other change."""

from g2lc.searchers.decoding.writing import TEMPERATURE, opening, write
from g2lc.searchers.editing.differences import as_revisions
from g2lc.searchers.editing.pool import Pool
from g2lc.searchers.editing.proposers import Site
from g2lc.searchers.editing.repairs import BanProposer, GlossaryProposer
from g2lc.text.sentence import Sentence, is_mark

_SAMPLES = 3


async def replace_banned_span(pool: Pool) -> list[Sentence]:
    """Return the source with the writer's words for what is banned, or the draft in hand with a term replaced.

    The writer is given the source up to the ban. Its first turn is its likeliest answer, and later ones are samples.
    """
    problem, rules = pool.problem, pool.problem.rules
    if pool.best is not None:
        site = Site(pool.best, (), rules.violations(pool.best))
        if edits := await GlossaryProposer().propose(problem, site):
            return [edit.on(pool.best) for edit in edits]
    if not problem.request.revises:
        return []
    source = problem.segment.seeds[0]
    violations = rules.violations(source)
    spans = [rules.positions(source, one.span) for one in violations if one.field == "avoid" and one.span]
    if not spans or len(spans) < len(violations):
        return []
    start = min(span.start for span in spans)
    if start and source.bare[start - 1].lower() in ("a", "an"):  # the article must suit the new word
        start -= 1
    kept = opening(problem, "".join(source.words[:start]))
    answers = await (write(problem, [kept] * _SAMPLES, TEMPERATURE) if problem.sampled else write(problem, [kept]))
    drafts = as_revisions(problem, answers)
    if is_mark("".join(source.bare[spans[0].start : spans[0].stop])):
        drafts += [edit.on(source) for edit in await BanProposer().propose(problem, Site(source, (), violations))]
    return drafts
