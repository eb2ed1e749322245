"""Proposers: each offers the editor candidate edits at the places that it has picked."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple, Protocol

from g2lc.constraints.constraint import Violation
from g2lc.models.language_model import Gap
from g2lc.objectives.objective import Slot
from g2lc.searchers.core.problem import Problem
from g2lc.searchers.editing.edit import Edit, diff_edits
from g2lc.text.english.articles import article_for
from g2lc.text.english.spelling import is_misspelt
from g2lc.text.sentence import Sentence, is_mark

_TRUST = 0.5  # in the gradient's first-order estimate
_KEEP = 3  # words for each opening, that are scored exactly
_VARIANTS = 8  # of a word's other forms and spellings
_REACH = 3  # the most words that one edit deletes, or moves a keyword by


class Site(NamedTuple):
    """What a proposer is told: the draft, the word positions to edit at, and the rules that the draft breaks."""

    draft: Sentence
    places: Sequence[int]
    violations: Sequence[Violation] = ()


class Proposer(Protocol):
    """A source of candidate edits. The editor scores what it proposes, so it may be wrong or break a constraint."""

    async def propose(self, problem: Problem, site: Site) -> list[Edit]:
        """Edits of the draft at or beside the places."""


@dataclass(frozen=True)
class WordProposer:
    """Replacements and insertions: a few words for each opening, out of the proposal model's `shortlist`.

    The first `probes` openings get a fuzzy word, whose gradient tells how each candidate would suit the rest
    of the sentence and the other terms. The others go by the words before them.
    """

    shortlist: int
    probes: int

    async def propose(self, problem: Problem, site: Site) -> list[Edit]:
        draft, openings = site.draft, _openings(problem, site)
        gaps = sorted({start for start, _ in openings})
        found = await problem.next_words([Gap(draft, gap, self.shortlist, problem.own_words) for gap in gaps])
        offers = dict(zip(gaps, found, strict=True))
        slots = [(start, stop, _usable(problem, site, start, stop, offers[start])) for start, stop in openings]
        slots = [slot for slot in slots if slot[2]]
        probed = [_slot(draft, *slot) for slot in slots[: self.probes]]
        for (_, _, words), estimates in zip(slots, await problem.estimates(probed), strict=False):
            words.update({word: -own - _TRUST * rest for word, (own, rest) in zip(words, estimates, strict=True)})
        keep = self.shortlist if site.violations else _KEEP  # most will not mend a violation, and are never scored
        return [
            Edit("replace" if stop > start else "insert", start, stop, (word,))
            for start, stop, words in slots
            for word in sorted(words, key=words.__getitem__, reverse=True)[:keep]
        ]


def _openings(problem: Problem, site: Site) -> list[tuple[int, int]]:
    """The word at each place, and the gap before it. A keyword cannot change, so there it is the gaps beside it."""
    span, held = problem.rules.editable(site.draft), problem.rules.keyword_spans(site.draft)
    found: list[tuple[int, int]] = []
    for place in site.places:
        run = next((run for run in held if place in run), None)
        found += [(run.start, run.start), (run.stop, run.stop)] if run else [(place, place + 1), (place, place)]
    return [(start, stop) for start, stop in dict.fromkeys(found) if span.start <= start and stop <= span.stop]


def _usable(problem: Problem, site: Site, start: int, stop: int, words: dict[str, float]) -> dict[str, float]:
    beside = {word.lower() for word in site.draft.bare[max(0, start - 1) : stop + 1]} | set(problem.rules.forms)
    return {w: p for w, p in words.items() if w.lower() not in beside and not problem.rules.matcher.avoid.find(w)}


def _slot(draft: Sentence, start: int, stop: int, words: dict[str, float]) -> Slot:
    """The fuzzy word weighs its candidates by their probability."""
    top = max(words.values())
    weights = [math.exp(score - top) for score in words.values()]
    total = sum(weights)
    return Slot(draft.splice(start, stop, ["word"]), start, tuple(words), [weight / total for weight in weights])


class VariantProposer:
    """The task's other forms and spellings of the words at the places, and of any word that a quick term dislikes."""

    async def propose(self, problem: Problem, site: Site) -> list[Edit]:
        draft, held = site.draft, problem.rules.keyword_spans(site.draft)
        free = [at for at in problem.rules.editable(draft) if not any(at in run for run in held)]
        places = [at for at in free if at in site.places or self._gains(problem, draft, at)]
        options = {at: list(problem.variants(draft.bare[at])) for at in places}
        gaps = [Gap(draft, at, 1, words) for at, words in options.items() if len(words) > _VARIANTS]
        for gap, scores in zip(gaps, await problem.next_words(gaps), strict=True):
            options[gap.position] = sorted(gap.extra, key=scores.__getitem__, reverse=True)[:_VARIANTS]
        return [Edit("replace", at, at + 1, tuple(word.split(" "))) for at, words in options.items() for word in words]

    @staticmethod
    def _gains(problem: Problem, draft: Sentence, at: int) -> bool:
        """Whether the word is misspelt, and the quick terms alone gain by its first respelling."""
        if not (is_misspelt(draft.bare[at]) and (first := problem.variants(draft.bare[at])[:1])):
            return False
        old, new = (problem.rules.finish(text) for text in (draft, draft.splice(at, at + 1, first)))
        return problem.objective.quick_loss(problem.request, new) < problem.objective.quick_loss(problem.request, old)


class LocalProposer:
    """The edits that need no model to think of: endings, articles, a keyword's other forms, deletions and moves."""

    async def propose(self, problem: Problem, site: Site) -> list[Edit]:
        draft, edits = site.draft, list(_articles(site.draft))
        span, held = problem.rules.editable(draft), problem.rules.keyword_spans(draft)
        if len(draft) - 1 in site.places and span.stop >= len(draft) - 1:
            action = "insert" if span.stop == len(draft) else "replace"
            edits += [Edit(action, span.stop, len(draft), (e,)) for e in problem.rules.endings if e and is_mark(e)]
        for place in site.places:
            run = next((run for run in held if place in run), range(place, place + 1))
            if run.start in span and run.stop <= span.stop:
                edits += [Edit("replace", run.start, run.stop, tuple(form.split(" "))) for form in held.get(run, ())]
                edits += _rearrangements(draft, run, span, _REACH if run in held else 1)
        return edits


def _rearrangements(draft: Sentence, run: range, span: range, reach: int) -> Iterator[Edit]:
    bare, moved = draft.bare, draft.bare[run.start : run.stop]
    for stop in range(run.stop, min(run.start + _REACH, span.stop) + 1):
        yield Edit("delete", run.start, stop)
    for distance in range(1, reach + 1):
        left, right = run.start - distance, run.stop + distance
        if left >= span.start:
            yield Edit("move", left, run.stop, moved + bare[left : run.start])
        if right <= span.stop:
            yield Edit("move", run.start, right, bare[run.stop : right] + moved)


def _articles(draft: Sentence) -> Iterator[Edit]:
    """Yield an edit for each "a" or "an" that does not suit the next word, as a beam may leave before a keyword."""
    for place, (word, following) in enumerate(pairwise(draft.bare)):
        if word in ("a", "an") and word != article_for(following):
            yield Edit("replace", place, place + 1, (article_for(following),))


@dataclass(frozen=True)
class GraftProposer:
    """The wording that other drafts, such as a beam's runners-up, have in place of the words here."""

    others: Sequence[Sentence]

    async def propose(self, problem: Problem, site: Site) -> list[Edit]:
        return list(diff_edits(site.draft, self.others, site.places))
