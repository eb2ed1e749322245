"""The drafter `deletion`: a text that is too long, less one phrase."""

from g2lc.meaning.rewrite import is_content_word
from g2lc.searchers.editing.edit import Edit
from g2lc.searchers.editing.pool import Pool
from g2lc.searchers.editing.repairs import ranked_cuts
from g2lc.text.sentence import Sentence, is_mark

_CUTS = 3
_LOOKED_AT = 200  # cuts, among which those are sought that take a whole phrase and keep every hedge and condition
_CONJUNCTIONS = ("and", "but", "or")


async def delete_a_span(pool: Pool) -> list[Sentence]:
    """Return the cuts whose ends join best, among those that obey.

    They are cuts of the writer's draft if that is still too long, and otherwise of the source.
    """
    problem, rules = pool.problem, pool.problem.rules
    texts = [*([pool.best] if pool.best else []), *problem.segment.seeds]
    too_long = [text for text in texts if rules.matcher.too_long(rules.finish(text).text)]
    if not too_long:
        return []
    cuts = await ranked_cuts(problem, too_long[0], _LOOKED_AT)
    drafts = [cut.on(too_long[0]) for cut in cuts if _is_a_whole_phrase(too_long[0], cut)]
    violations = await problem.violations(drafts)
    return [draft for draft, found in zip(drafts, violations, strict=True) if not found][:_CUTS]


def _is_a_whole_phrase(text: Sentence, cut: Edit) -> bool:
    """Return whether a cut takes a word or two, a phrase to the end of its clause, or one up to an "and"."""
    first, following = text.bare[cut.start], (*text.bare, ".")[cut.stop]
    opens_a_phrase = cut.start == 0 or not is_content_word(first) or is_mark(text.bare[cut.start - 1])
    closes_a_clause = is_mark(following) or is_mark(text.bare[cut.stop - 1]) or following in _CONJUNCTIONS
    is_a_conjunct = cut.start > 0 and text.bare[cut.stop - 1] in _CONJUNCTIONS
    return cut.stop - cut.start <= 2 or (opens_a_phrase and closes_a_clause) or is_a_conjunct
