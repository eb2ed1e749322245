"""Proposers: each offers the editor candidate edits at the places that it has picked."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Protocol

from g2lc.models.language_model import Gap
from g2lc.objectives.objective import Slot
from g2lc.searchers.core.problem import Problem
from g2lc.searchers.editing.edit import Edit, diff_edits
from g2lc.text.english.confusions import confusion_set
from g2lc.text.sentence import Sentence, is_mark

_TRUST = 0.5  # in the gradient's first-order estimate


class Proposer(Protocol):
    """A source of candidate edits. The editor scores what it proposes, so it may be wrong or break a constraint."""

    async def propose(self, problem: Problem, draft: Sentence, places: Sequence[int]) -> list[Edit]:
        """Edits of the draft at or beside these word positions."""


@dataclass(frozen=True)
class WordProposer:
    """Replacements and insertions: `keep` words for each opening, out of the proposal model's `shortlist`.

    The first `probes` openings get a fuzzy word, whose gradient tells how each candidate would suit the rest
    of the sentence and the other terms. The others go by the words before them.
    """

    shortlist: int
    keep: int
    probes: int

    async def propose(self, problem: Problem, draft: Sentence, places: Sequence[int]) -> list[Edit]:
        span, held = problem.rules.editable(draft), problem.rules.keyword_spans(draft)
        openings: dict[tuple[int, int], None] = {}
        for place in places:
            unit = next((run for run in held if place in run), None)
            if unit is None and place in span:
                openings[place, place + 1] = None
            # A keyword cannot change, so a large gradient on it means "edit next to this".
            openings |= {(gap, gap): None for gap in ([unit.start, unit.stop] if unit else [place])}
        usable = [(start, stop) for start, stop in openings if span.start <= start and stop <= span.stop]
        gaps = sorted({start for start, _ in usable})
        found = await problem.next_words([Gap(draft, gap, self.shortlist, problem.own_words) for gap in gaps])
        options = dict(zip(gaps, found, strict=True))
        slots = []
        for start, stop in usable:
            beside = {word.lower() for word in draft.bare[max(0, start - 1) : stop + 1]} | set(problem.rules.forms)
            words = {
                w: p
                for w, p in options[start].items()
                if w.lower() not in beside and not problem.rules.matcher.avoid.find(w)
            }
            if words:
                slots.append((start, stop, words))
        probed = [_slot(draft, start, stop, words) for start, stop, words in slots[: self.probes]]
        for (_, _, words), estimates in zip(slots, await problem.estimates(probed), strict=False):
            words.update({word: -own - _TRUST * rest for word, (own, rest) in zip(words, estimates, strict=True)})
        return [
            Edit("replace" if stop > start else "insert", start, stop, (word,))
            for start, stop, words in slots
            for word in sorted(words, key=words.__getitem__, reverse=True)[: self.keep]
        ]


def _slot(draft: Sentence, start: int, stop: int, words: dict[str, float]) -> Slot:
    """The fuzzy word weighs its candidates by their probability."""
    top = max(words.values())
    weights = [math.exp(score - top) for score in words.values()]
    total = sum(weights)
    return Slot(draft.splice(start, stop, ["word"]), start, tuple(words), [weight / total for weight in weights])


@dataclass(frozen=True)
class VariantProposer:
    """The task's other forms and spellings of each word: all, or the `keep` that the proposal model finds likeliest."""

    keep: int | None

    async def propose(self, problem: Problem, draft: Sentence, places: Sequence[int]) -> list[Edit]:
        span, held = problem.rules.editable(draft), problem.rules.keyword_spans(draft)
        free = [place for place in places if place in span and not any(place in run for run in held)]
        options = {place: list(problem.variants(draft.bare[place])) for place in free}
        if (keep := self.keep) is not None:
            gaps = [Gap(draft, place, 1, words) for place, words in options.items() if len(words) > keep]
            for gap, scores in zip(gaps, await problem.next_words(gaps), strict=True):
                options[gap.position] = sorted(gap.extra, key=scores.__getitem__, reverse=True)[:keep]
        return [Edit("replace", at, at + 1, tuple(word.split(" "))) for at, words in options.items() for word in words]


class RespellingProposer(VariantProposer):
    """The variants of just those words at which the quick terms alone gain by a respelling."""

    async def propose(self, problem: Problem, draft: Sentence, places: Sequence[int]) -> list[Edit]:
        def quick(sentence: Sentence) -> float:
            return problem.objective.quick_loss(problem.request, problem.rules.finish(sentence))

        now, wanted = quick(draft), []
        for place in problem.rules.editable(draft):
            first = [w for w in problem.variants(draft.bare[place])[:1] if w not in confusion_set(draft.bare[place])]
            wanted += [place] if any(quick(draft.splice(place, place + 1, [word])) < now for word in first) else []
        return await super().propose(problem, draft, wanted)


@dataclass(frozen=True)
class LocalProposer:
    """The edits that need no model to think of: a keyword's other forms, and deletions and moves within `reach`."""

    reach: int

    async def propose(self, problem: Problem, draft: Sentence, places: Sequence[int]) -> list[Edit]:
        return list(self._edits(problem, draft, places))

    def _edits(self, problem: Problem, draft: Sentence, places: Sequence[int]) -> Iterator[Edit]:
        span, held, bare = problem.rules.editable(draft), problem.rules.keyword_spans(draft), draft.bare
        for place in places:
            unit = next((run for run in held if place in run), range(place, place + 1))
            if place == len(draft) - 1 and span.stop == len(draft):
                yield from (
                    Edit("insert", span.stop, span.stop, (e,)) for e in problem.rules.endings if is_mark(e) and e
                )
            if unit.start not in span or unit.stop > span.stop:
                if place == span.stop == len(draft) - 1:
                    yield from (
                        Edit("replace", place, place + 1, (e,)) for e in problem.rules.endings if is_mark(e) and e
                    )
                continue
            for form in held.get(unit, ()):
                yield Edit("replace", unit.start, unit.stop, tuple(form.split(" ")))
            for stop in range(unit.stop, min(unit.start + self.reach, span.stop) + 1):
                yield Edit("delete", unit.start, stop)
            moved = bare[unit.start : unit.stop]
            for distance in range(1, self.reach + 1 if unit in held else min(self.reach, 1) + 1):
                if (left := unit.start - distance) >= span.start:
                    yield Edit("move", left, unit.stop, moved + bare[left : unit.start])
                if (right := unit.stop + distance) <= span.stop:
                    yield Edit("move", unit.start, right, bare[unit.stop : right] + moved)


@dataclass(frozen=True)
class GraftProposer:
    """The wording that other good sentences, such as a beam's runners-up, have in place of the words here."""

    others: Sequence[Sentence]

    async def propose(self, problem: Problem, draft: Sentence, places: Sequence[int]) -> list[Edit]:
        return list(diff_edits(draft, self.others, places))


def article_edits(draft: Sentence) -> Iterator[Edit]:
    """The other of "a" and "an", where the next letter suggests it. A beam picks the article before the keyword."""
    for place, (word, following) in enumerate(pairwise(draft.bare)):
        if word == ("a" if following[0].lower() in "aeiou" else "an"):
            yield Edit("replace", place, place + 1, ("an" if word == "a" else "a",))
