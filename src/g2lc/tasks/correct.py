"""What a correction keeps of its source, and the variants that it tries for a word."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from functools import lru_cache

from g2lc.constraints.frame import Style
from g2lc.constraints.request import Request
from g2lc.tasks.facts import with_facts
from g2lc.text.inflection import inflections, other_person
from g2lc.text.sentence import Sentence, closing, straightened
from g2lc.text.spelling import is_slip, respellings

_RIVALS = (
    ("a", "an"), ("this", "these"), ("that", "those"), ("much", "many"), ("am", "is", "are"), ("was", "were"),
    ("don't", "doesn't"), ("isn't", "aren't"), ("wasn't", "weren't"), ("hasn't", "haven't"), ("he", "him"),
    ("she", "her"), ("they", "them"), ("its", "it's"), ("their", "there", "they're"), ("your", "you're"),
    ("then", "than"), ("to", "too"), ("were", "where"), ("affect", "effect"), ("lose", "loose"),
)  # fmt: skip
_CONFUSED = (("a", "an", "the"), ("who", "which"), ("i", "I"), ("don't", "doesn't", "dont"), ("can't", "cant"))


def style(request: Request, keep: Collection[str], opens_text: bool) -> Style:
    """The first capital and the last mark may be wrong too, so nothing is imposed."""
    return Style(
        capital=False, endings=tuple(dict.fromkeys([closing(request.source) or ".", ""])), opens_text=opens_text
    )


def keeping(request: Request, keep: Collection[str]) -> Request:
    kept, first = with_facts(request, keep), Sentence(request.source).bare[0]
    return replace(kept, kept=tuple(group for group in kept.kept if group != (first,) or not is_slip(first)))


def _others(word: str, groups: Iterable[Sequence[str]]) -> list[str]:
    lower, apostrophe = straightened(word).lower(), "’" if "’" in word else "'"
    others = (o.replace("'", apostrophe) for group in groups if lower in group for o in group if o != lower)
    return [other.capitalize() if word[0].isupper() else other for other in others]


@lru_cache(maxsize=1 << 14)
def rivals(word: str) -> tuple[str, ...]:
    """Words that are seldom right where this one is, and are often written for it: "an" for "a", "go" for "goes"."""
    return tuple(_others(word, _RIVALS) or (other_person(word) if word.islower() else ()))


def variants(word: str) -> Sequence[str]:
    others = [*respellings(word), *inflections(word), *_others(word, _CONFUSED), *rivals(word), word.capitalize()]
    return [variant for variant in dict.fromkeys(others) if variant != word]
