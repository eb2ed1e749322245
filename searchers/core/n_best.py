"""The results of a search, whichever searcher made it: the drafts that obey, pass the critics and really differ."""

import math
from collections.abc import Iterator, Sequence
from itertools import islice

from rapidfuzz.distance import Levenshtein

from g2lc.models.language_model import Gap
from g2lc.searchers.core.method import Method
from g2lc.searchers.core.problem import Problem
from g2lc.text.sentence import Sentence

_ROUNDS = 3
_SLACK = 0.5  # of the winner's loss: what a runner-up may pay for being worded unlike those before it
_APART = 0.34  # the share of their words in which two options differ, where a critic lets us be choosy
_UNJUDGED = 2  # half scored drafts that the critic is asked about, for each result that is wanted


def _distance(one: Sentence, other: Sentence) -> float:
    return Levenshtein.normalized_distance(one.gist, other.gist)


def _differ(problem: Problem, one: Sentence, other: Sentence) -> bool:
    """Whether a person would call them two options. Where few edits are the aim, one word will do."""
    if one.gist == other.gist[: len(one.gist)] or other.gist == one.gist[: len(other.gist)]:
        return False
    if not problem.objective.is_checked or problem.segment.minimal:
        return True
    novelty = problem.request.novelty
    return _distance(one, other) >= (_APART if novelty is None else min(_APART, novelty / 2))


async def _passing(problem: Problem, best: Sentence, wishes: bool = True) -> list[Sentence]:
    """The different drafts that may be results, best first. The best of those that were left half scored count too."""
    cache, found, count = problem.cache, list[Sentence](), problem.request.n_best
    drafts = [draft for draft in cache.drafts() if not (cache.refuses(draft) or _is_only_a_start(problem, draft, best))]
    drafts.sort(key=lambda d: (d != best, d not in cache.scored, cache.partial_loss(d)))
    waiting, looks = filter(problem.rules.allows, drafts), _UNJUDGED * count if problem.objective.critics else math.inf
    while len(found) < count + count // 2 and (batch := list(islice(waiting, count))):
        batch = [draft for draft in await _unbarred(problem, batch, wishes) if _is_new(problem, draft, found)]
        if looks > 0:
            looks -= sum(draft not in cache.scored for draft in batch)
            await cache.score(batch, judges=len(problem.objective.critics))
        for draft in filter(cache.passes, batch):
            found += [draft] if _is_new(problem, draft, found) else []
    return found


async def _unbarred(problem: Problem, drafts: Sequence[Sentence], wishes: bool) -> list[Sentence]:
    """The drafts with no violation. Without `wishes`, a novelty that is missed is none."""
    pairs = zip(drafts, await problem.violations(drafts), strict=True)
    return [draft for draft, found in pairs if not any(wishes or one.field != "novelty" for one in found)]


def _is_only_a_start(problem: Problem, draft: Sentence, best: Sentence) -> bool:
    """The source is a result only if the search chose it, and a makeshift only if the search wrote it."""
    text = problem.rules.finish(draft)
    if draft == problem.start and problem.segment.makeshift:
        return text.text not in (step.sentence for step in problem.trace if step.accepted and step.action != "start")
    return problem.objective.is_checked and draft != best and text == problem.request.sentence


def _is_new(problem: Problem, draft: Sentence, found: Sequence[Sentence]) -> bool:
    return all(_differ(problem, draft, other) for other in found)


async def choose(problem: Problem, searcher: Method, best: Sentence) -> list[Sentence]:
    """Up to `n_best` drafts out of all that the search has seen, and none if none passes.

    Where there are too few, the searcher is asked to look further, and then the drafts in hand are edited.
    """
    request, found = problem.request, await _passing(problem, best)
    rounds = range(0 if request.n_best == 1 else 1 if request.allow_fewer else _ROUNDS)
    for attempt in rounds:
        if len(found) < request.n_best:
            await searcher.look_further(problem, found or [best], attempt)
            found = await _passing(problem, best)
    if not problem.objective.is_checked:  # checked drafts must differ by more than one edit
        for attempt in rounds:
            if len(found) >= request.n_best:
                break
            parents = (found or [best])[: attempt + 1]
            for parent in parents:
                await problem.losses(list(filter(problem.rules.allows, await _neighbours(problem, parent))))
                found = await _passing(problem, best)
    return list(islice(_spread(problem, found or await _passing(problem, best, wishes=False)), request.n_best))


def _spread(problem: Problem, drafts: Sequence[Sentence]) -> Iterator[Sentence]:
    """The first, and then by loss and by how little each shares with those before it."""
    yield from drafts[:1]
    left = {draft: _distance(draft, drafts[0]) for draft in drafts[1:]}
    while left:
        slack = _SLACK * abs(problem.scored[drafts[0]])
        pick = min(left, key=lambda draft: problem.scored[draft] - slack * left[draft])
        yield pick
        left = {draft: min(apart, _distance(draft, pick)) for draft, apart in left.items() if draft != pick}


async def _neighbours(problem: Problem, draft: Sentence) -> list[Sentence]:
    """The drafts that are one word, one swap or one keyword's form away."""
    span = problem.rules.editable(draft)
    gaps = range(span.start, span.stop + 1)
    offers = await problem.next_words([Gap(draft, gap, 2 + 4 * problem.request.n_best // len(gaps)) for gap in gaps])
    edited = [draft.splice(at, at + 2, draft.bare[at : at + 2][::-1]) for at in span[:-1]]
    for gap, words in zip(gaps, offers, strict=True):
        edited += [draft.splice(gap, stop, [word]) for stop in {gap, min(gap + 1, span.stop)} for word in words]
    for run, forms in problem.rules.keyword_spans(draft).items():
        edited += [draft.splice(run.start, run.stop, [form]) for form in forms]
    return edited
