"""The edits that `g2lc` considers at the places that it has picked."""

import math
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import pairwise

from g2lc.models.language_model import Gap
from g2lc.objectives.objective import Slot
from g2lc.searchers.core.problem import Problem
from g2lc.searchers.editing.edit import Edit
from g2lc.text.sentence import Sentence, is_mark, straightened

_TRUST = 0.5  # in the gradient's first-order estimate


async def word_edits(
    problem: Problem, draft: Sentence, places: Sequence[int], shortlist: int, keep: int, probes: int
) -> list[Edit]:
    """Replacements and insertions: `keep` words for each opening, out of the lead model's `shortlist`.

    The first `probes` openings get a fuzzy word, whose gradient tells how each candidate would suit the rest
    of the sentence and the other terms. The others go by the words before them.
    """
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
    found = await problem.next_words([Gap(draft, gap, shortlist, problem.own_words) for gap in gaps])
    options = dict(zip(gaps, found, strict=True))
    slots = []
    for start, stop in usable:
        beside = {word.lower() for word in draft.bare[max(0, start - 1) : stop + 1]} | set(problem.rules.forms)
        words = {
            w: p for w, p in options[start].items() if w.lower() not in beside and not problem.rules.matcher.avoided(w)
        }
        if words:
            slots.append((start, stop, words))
    probed = [_slot(draft, start, stop, words) for start, stop, words in slots[:probes]]
    for (_, _, words), estimates in zip(slots, await problem.estimates(probed), strict=False):
        words.update({word: -own - _TRUST * rest for word, (own, rest) in zip(words, estimates, strict=True)})
    return [
        Edit("replace" if stop > start else "insert", start, stop, (word,))
        for start, stop, words in slots
        for word in sorted(words, key=words.__getitem__, reverse=True)[:keep]
    ]


def _slot(draft: Sentence, start: int, stop: int, words: dict[str, float]) -> Slot:
    """The fuzzy word weighs its candidates by their probability."""
    top = max(words.values())
    weights = [math.exp(score - top) for score in words.values()]
    total = sum(weights)
    return Slot(draft.splice(start, stop, ["word"]), start, tuple(words), [weight / total for weight in weights])


async def variant_edits(problem: Problem, draft: Sentence, places: Sequence[int], keep: int | None) -> list[Edit]:
    """The task's other forms and spellings of each word: all, or the `keep` that the lead model finds likeliest."""
    span, held = problem.rules.editable(draft), problem.rules.keyword_spans(draft)
    free = [place for place in places if place in span and not any(place in run for run in held)]
    options = {place: list(problem.variants(draft.bare[place])) for place in free}
    if keep is not None:
        gaps = [Gap(draft, place, 1, words) for place, words in options.items() if len(words) > keep]
        for gap, scores in zip(gaps, await problem.next_words(gaps), strict=True):
            options[gap.position] = sorted(gap.extra, key=scores.__getitem__, reverse=True)[:keep]
    return [Edit("replace", at, at + 1, tuple(word.split(" "))) for at, words in options.items() for word in words]


def free_edits(problem: Problem, draft: Sentence, places: Sequence[int], reach: int) -> Iterator[Edit]:
    """The edits that need no model to think of: a keyword's other forms, and deletions and moves within `reach`."""
    span, held, bare = problem.rules.editable(draft), problem.rules.keyword_spans(draft), draft.bare
    for place in places:
        unit = next((run for run in held if place in run), range(place, place + 1))
        if place == len(draft) - 1 and span.stop == len(draft):
            yield from (Edit("insert", span.stop, span.stop, (e,)) for e in problem.rules.endings if is_mark(e) and e)
        if unit.start not in span or unit.stop > span.stop:
            if place == span.stop == len(draft) - 1:
                yield from (Edit("replace", place, place + 1, (e,)) for e in problem.rules.endings if is_mark(e) and e)
            continue
        for form in held.get(unit, ()):
            yield Edit("replace", unit.start, unit.stop, tuple(form.split(" ")))
        for stop in range(unit.stop, min(unit.start + reach, span.stop) + 1):
            yield Edit("delete", unit.start, stop)
        moved = bare[unit.start : unit.stop]
        for distance in range(1, reach + 1 if unit in held else min(reach, 1) + 1):
            if (left := unit.start - distance) >= span.start:
                yield Edit("move", left, unit.stop, moved + bare[left : unit.start])
            if (right := unit.stop + distance) <= span.stop:
                yield Edit("move", unit.start, right, bare[unit.stop : right] + moved)


def article_edits(draft: Sentence) -> Iterator[Edit]:
    """The other of "a" and "an", where the next letter suggests it. A beam picks the article before the keyword."""
    for place, (word, following) in enumerate(pairwise(draft.bare)):
        if word == ("a" if following[0].lower() in "aeiou" else "an"):
            yield Edit("replace", place, place + 1, ("an" if word == "a" else "a",))


def diff_edits(draft: Sentence, runners_up: Sequence[Sentence], places: Sequence[int]) -> Iterator[Edit]:
    """What other good sentences have in place of the words here. They bring words of several tokens too."""
    for other in runners_up:
        ours, theirs = ([straightened(word) for word in sentence.bare] for sentence in (draft, other))
        for tag, start, stop, first, last in SequenceMatcher(None, ours, theirs, autojunk=False).get_opcodes():
            words = tuple("".join(other.words[first:last]).split())
            if tag != "equal" and any(start <= place <= stop for place in places) and "\ufffd" not in "".join(words):
                yield Edit("graft", start, stop, words)
                if stop - start == last - first > 1:  # word for word, so each may be right or wrong by itself
                    yield from (
                        Edit("graft", at, at + 1, (word,)) for at, word in enumerate(other.bare[first:last], start)
                    )
