"""Confusion sets: the words that a writer may have meant in place of a given one."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

from g2lc.text.english.inflection import inflections, other_person
from g2lc.text.english.spelling import respellings
from g2lc.text.sentence import straightened

_CONFUSION_SETS = (
    ("a", "an"), ("this", "these"), ("that", "those"), ("much", "many"), ("am", "is", "are"), ("was", "were"),
    ("don't", "doesn't"), ("isn't", "aren't"), ("wasn't", "weren't"), ("hasn't", "haven't"), ("he", "him"),
    ("she", "her"), ("they", "them"), ("its", "it's"), ("their", "there", "they're"), ("your", "you're"),
    ("then", "than"), ("to", "too"), ("were", "where"), ("affect", "effect"), ("lose", "loose"),
)  # fmt: skip
_CONFUSED = (("a", "an", "the"), ("who", "which"), ("i", "I"), ("don't", "doesn't", "dont"), ("can't", "cant"))


def _others(word: str, groups: Iterable[Sequence[str]]) -> list[str]:
    lower, apostrophe = straightened(word).lower(), "’" if "’" in word else "'"
    others = (o.replace("'", apostrophe) for group in groups if lower in group for o in group if o != lower)
    return [other.capitalize() if word[0].isupper() else other for other in others]


@lru_cache(maxsize=1 << 14)
def confusion_set(word: str) -> tuple[str, ...]:
    """Words that are seldom right where this one is, and are often written for it: "an" for "a", "go" for "goes"."""
    return tuple(_others(word, _CONFUSION_SETS) or (other_person(word) if word.islower() else ()))


def correction_candidates(word: str) -> Sequence[str]:
    """The word's respellings, inflections and confusion set, and the word with a capital."""
    others = [
        *respellings(word),
        *inflections(word),
        *_others(word, _CONFUSED),
        *confusion_set(word),
        word.capitalize(),
    ]
    return [variant for variant in dict.fromkeys(others) if variant != word]
