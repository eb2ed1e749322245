"""The runners-up for `n_best`, whichever searcher found the winner."""

from g2lc.models.language_model import Gap
from g2lc.searchers.core.problem import Problem
from g2lc.text.sentence import Sentence

_ROUNDS = 3
_SLACK = 0.25  # of the winner's loss: what a runner-up may pay for being worded unlike those before it


def _likeness(one: Sentence, other: Sentence) -> float:
    first, second = set(one.wording), set(other.wording)
    return len(first & second) / max(1, len(first | second))


async def best_different(problem: Problem, best: Sentence, count: int) -> list[Sentence]:
    """`best`, then up to `count` - 1 drafts that differ from it and each other in more than marks and case.

    They come from all that the search scored, and where that is too little, from edits of those.
    """
    if count == 1:
        return [best]
    for done in range(_ROUNDS + 1):
        allowed = sorted(filter(problem.rules.allows, problem.scored), key=problem.scored.__getitem__, reverse=True)
        pool = {draft.wording: draft for draft in (*allowed, best)}
        if len(pool) >= 2 * count or done == _ROUNDS:
            break
        parents = sorted(pool.values(), key=problem.scored.__getitem__)[: done + 1]
        await problem.losses([draft for parent in parents for draft in await _neighbours(problem, parent, count)])
    chosen, left = [best], {draft: _likeness(draft, best) for draft in pool.values() if draft != best}
    slack = 2 * _SLACK * abs(problem.scored[best])
    while left and len(chosen) < count:
        chosen.append(pick := min(left, key=lambda draft: problem.scored[draft] + slack * left[draft]))
        left = {draft: max(like, _likeness(draft, pick)) for draft, like in left.items() if draft != pick}
    return chosen


async def _neighbours(problem: Problem, draft: Sentence, count: int) -> list[Sentence]:
    span = problem.rules.editable(draft)
    gaps = range(span.start, span.stop + 1)
    offers = await problem.next_words([Gap(draft, gap, 2 + 4 * count // len(gaps)) for gap in gaps])
    edited = [
        draft.splice(gap, stop, [word])
        for gap, words in zip(gaps, offers, strict=True)
        for stop in {gap, min(gap + 1, span.stop)}
        for word in words
    ]
    edited += [draft.splice(at, at + 2, draft.bare[at : at + 2][::-1]) for at in span[:-1]]
    edited += [
        draft.splice(run.start, run.stop, [f])
        for run, forms in problem.rules.keyword_spans(draft).items()
        for f in forms
    ]
    return list(filter(problem.rules.allows, edited))
