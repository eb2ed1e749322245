"""The results of a search, whichever searcher made it: the best draft that passes the guards, and the runners-up."""

import math
from collections.abc import Awaitable, Callable, Iterable, Sequence
from itertools import islice
from typing import NamedTuple

from g2lc.models.language_model import Gap
from g2lc.searchers.core.problem import Problem
from g2lc.text.english.faithfulness import is_cut_short
from g2lc.text.sentence import Sentence

_ROUNDS = 3
_SLACK = 0.25  # of the winner's loss: what a runner-up may pay for being worded unlike those before it


def _likeness(one: Sentence, other: Sentence) -> float:
    first, second = set(one.wording), set(other.wording)
    return len(first & second) / max(1, len(first | second))


class Choice(NamedTuple):
    """The drafts to give, and how many of them, from the first on, passed the guards."""

    drafts: list[Sentence]
    passed: int


def _gist(draft: Sentence) -> tuple[str, ...]:
    return tuple(word for word in draft.wording if word not in ("a", "an", "the"))


class _Guards:
    """The checks beside the constraints: a result is whole, and under a recipe's guard it keeps the meaning."""

    def __init__(self, problem: Problem, flaws: Callable[[Sentence, Sentence], Iterable[str]], best: Sentence) -> None:
        self.problem, self._flaws, self._best = problem, flaws, best

    def _looks_sound(self, draft: Sentence) -> bool:
        problem, source, text = self.problem, self.problem.request.sentence, self.problem.rules.finish(draft)
        if problem.objective.guard is None:
            return draft == self._best or not is_cut_short(text, [self._best])
        copied = _gist(text) == _gist(source) and problem.request.novelty != 0
        return not (copied and (draft != self._best or problem.request.n_best > 1)) and not any(
            self._flaws(source, text)
        )

    async def passing(self, count: int) -> list[Sentence]:
        """The different drafts that pass, best first. Those that were left half scored count too."""
        problem, found = self.problem, dict[tuple[str, ...], Sentence]()
        waiting = sorted(
            problem.cache.drafts(),
            key=lambda d: (d != self._best, problem.scored.get(d, math.inf), problem.cache.partial_loss(d)),
        )
        sound = (d for d in waiting if _gist(d) not in found and problem.rules.allows(d) and self._looks_sound(d))
        while len(found) < count and (drafts := list(islice(sound, count - len(found)))):
            await problem.cache.score(drafts, math.inf)
            for draft, passes in zip(drafts, problem.cache.pass_guard(drafts), strict=True):
                if passes:
                    found.setdefault(_gist(draft), draft)
        return list(found.values())


async def choose(
    problem: Problem,
    best: Sentence,
    flaws: Callable[[Sentence, Sentence], Iterable[str]],
    look_further: Callable[[Sequence[Sentence], int], Awaitable[object]] | None,
) -> Choice:
    """Up to `n_best` drafts that differ in more than marks, case and articles, out of all that the search scored.

    Where too few pass, the searcher is asked to `look_further`, and then the drafts in hand are edited.
    """
    request, guarded = problem.request, problem.objective.guard is not None
    if request.n_best == 1 and not guarded and problem.rules.allows(best):
        return Choice([best], 1)
    guards, wanted = _Guards(problem, flaws, best), request.n_best + request.n_best // 2
    good = await guards.passing(wanted)
    for attempt in range(_ROUNDS if request.n_best > 1 else 1) if look_further else ():
        if len(good) < request.n_best + (attempt == 0 and request.n_best > 1) and look_further:
            await look_further(good or [best], attempt)
            good = await guards.passing(wanted)
    if not good and guarded and problem.rules.allows(source := problem.rules.draft(request.source)):
        await problem.loss(best := source)
    for done in range(_ROUNDS):
        pool = {draft.wording for draft in filter(problem.rules.allows, problem.scored)}
        if len(good) >= request.n_best or (guarded and (request.allow_fewer or len(pool) >= request.n_best)):
            break
        parents = sorted(dict.fromkeys([best, *good]), key=problem.scored.__getitem__)[: done + 1]
        await problem.losses(
            [draft for parent in parents for draft in await _neighbours(problem, parent, request.n_best)]
        )
        good = await guards.passing(wanted)
    chosen = _spread(problem, good, request.n_best)
    rest = sorted(
        filter(problem.rules.allows, problem.scored), key=lambda draft: (draft != best, problem.scored[draft])
    )
    by_wording = {draft.wording: draft for draft in reversed([*chosen, *rest])}
    made_up = [draft for draft in rest if by_wording[draft.wording] == draft and draft not in chosen]
    return Choice([*chosen, *made_up][: max(1, len(chosen)) if request.allow_fewer else request.n_best], len(chosen))


def _spread(problem: Problem, drafts: Sequence[Sentence], count: int) -> list[Sentence]:
    """The first, and then by loss and by how little each shares with those before it."""
    chosen, left = list(drafts[:1]), {draft: _likeness(draft, drafts[0]) for draft in drafts[1:]}
    while left and len(chosen) < count:
        slack = 2 * _SLACK * abs(problem.scored[chosen[0]])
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
