"""Hedges, negations and conditions. A shortened text may drop a claim whole, but one that it keeps must keep these.

An entailment model often passes "it lasts 40 hours" for "it lasts 40 hours if the light is off", so this is exact.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from g2lc.meaning.clauses import Clauses
from g2lc.meaning.conditions import lost_conditions
from g2lc.meaning.hedges import lost_hedges
from g2lc.text.splitting import sentence_places

_MOST_SOURCES = 4  # sentences, that one sentence of the text is taken to draw on
_FEWEST_TAKEN = 2  # content words, that show that a further sentence was drawn on


def lost_qualifiers(source: str, text: str) -> Iterator[tuple[tuple[int, int], str]]:
    """Yield the span of each qualifier whose claim the text keeps without it, and what kind of qualifier it is."""
    places = sentence_places(source)
    sentences = [Clauses(source[start:stop]) for start, stop in places]
    unchanged = {sentence.text for sentence in sentences}
    whole_text = Clauses(text)
    holders = defaultdict[str, list[int]](list)
    for index, sentence in enumerate(sentences):
        for form in sentence.forms:
            holders[form].append(index)
    found: dict[tuple[int, int], str] = {}
    for start, stop in sentence_places(text):
        if text[start:stop] in unchanged:
            continue
        new = Clauses(text[start:stop])
        for index in _drawn_on(new, holders, sentences):
            old, offset = sentences[index], places[index][0]
            for (first, last), what in (*lost_hedges(old, new), *lost_conditions(old, new, whole_text)):
                found.setdefault((offset + first, offset + last), what)
    yield from sorted(found.items())


def _drawn_on(new: Clauses, holders: dict[str, list[int]], sentences: Sequence[Clauses]) -> Iterator[int]:
    """Yield the sentences of the source that cover the content words of a new one, greedily."""
    uncovered = {new.words[at] for at in new.content}
    for turn in range(_MOST_SOURCES):
        covered = defaultdict[int, set[str]](set)
        for word in uncovered:
            for index in holders.get(word, ()):
                covered[index].add(word)
        if not covered:
            return
        best = min(covered, key=lambda index: (-len(covered[index]), len(sentences[index].words), index))
        if turn > 0 and len(covered[best]) < _FEWEST_TAKEN:
            return
        yield best
        uncovered -= covered[best]
