"""The repair of a row's own drafts by a local model, once none of them has passed as it was."""

from g2lc.searchers.core.problem import Problem
from g2lc.searchers.decoding.writing import opening, write
from g2lc.searchers.drafting.correction import with_plain_corrections
from g2lc.searchers.drafting.exact_repairs import repaired_exactly
from g2lc.searchers.drafting.meaning_repair import repair_meaning
from g2lc.searchers.drafting.shortening import delete_a_span
from g2lc.searchers.editing.pool import Pool
from g2lc.text.sentence import Sentence


class OwnDrafts:
    """The row's own drafts after their exact repairs. Those of a correction keep only the changes that fix an error."""

    async def draft(self, problem: Problem) -> list[Sentence]:
        drafts = [await repaired_exactly(problem, text) for text in problem.segment.drafts]
        if problem.segment.minimal and not problem.request.revises:
            corrected = [with_plain_corrections(problem, draft) for draft in drafts]
            return [draft for draft in corrected if draft not in problem.segment.seeds]
        return drafts


async def repair_own_drafts(pool: Pool) -> None:
    """Put the row's drafts in the pool, and repair the best: at a banned word, for its length, and for its meaning."""
    await pool.offer("drafts", await OwnDrafts().draft(pool.problem))
    for name, drafter in (
        ("replacement", _write_on_from_a_ban),
        ("deletion", delete_a_span),
        ("repair", repair_meaning),
    ):
        if pool.best is None or pool.suffices:
            return
        await pool.offer(name, await drafter(pool))


async def _write_on_from_a_ban(pool: Pool) -> list[Sentence]:
    """Return the draft in hand up to its first banned word, with the writer's ending."""
    problem, draft = pool.problem, pool.best
    assert draft is not None
    spans = [one.span for one in problem.rules.violations(draft) if one.field == "avoid" and one.span]
    if not spans:
        return []
    start = problem.rules.positions(draft, min(spans)).start
    if start and draft.bare[start - 1].lower() in ("a", "an"):  # the article must suit the new word
        start -= 1
    return await write(problem, [opening(problem, "".join(draft.words[:start]))])
