"""Which of many edits of a draft to take."""

from collections.abc import Sequence

from g2lc.searchers.editing.edit import Edit, EditOutcome
from g2lc.searchers.editing.pool import Pool
from g2lc.text.sentence import Sentence


async def select_edits(pool: Pool, draft: Sentence, edits: Sequence[Edit]) -> EditOutcome:
    """The best edit, or all that gain and are apart if that is better. No draft is held twice."""
    results = {edit.on(draft): edit for edit in reversed(edits)}
    fresh, cache = [result for result in results if result not in pool.drafts], pool.problem.cache
    ranked = await pool.better_than(fresh, draft)
    if not ranked:
        nearest = min(filter(pool.problem.rules.allows, fresh), key=cache.partial_loss, default=None)
        if nearest is None:
            return EditOutcome("none", None)
        return EditOutcome(results[nearest].action, results[nearest].start, nearest=nearest)
    gains, apart, together = [results[result] for result in ranked], list[Edit](), draft
    for edit in gains:  # gains in different places usually add up
        apart += [edit] if all(map(edit.is_clear_of, apart)) else []
    for edit in sorted(apart, key=lambda edit: -edit.start):
        together = edit.on(together)
    if len(apart) > 1 and await pool.better_than([together], ranked[0]):
        return EditOutcome("+".join(edit.action for edit in apart), gains[0].start, together, gains)
    return EditOutcome(gains[0].action, gains[0].start, ranked[0], gains)


async def jump(pool: Pool, best: Sentence) -> EditOutcome:
    """Out of a local minimum: a few words are cut from the best draft, however much that loses."""
    problem = pool.problem
    span = problem.rules.editable(best)
    cuts = [Edit("cut", start, start + size) for start in span for size in (2, 3, 4) if start + size <= span.stop]
    problem.random.shuffle(cuts)
    for cut in cuts:
        shorter = cut.on(best)
        if shorter not in pool.drafts and problem.rules.allows(shorter) and await pool.better_than([shorter]):
            return EditOutcome("cut", cut.start, shorter)
    return EditOutcome("cut", span.start)
