"""What a correction keeps of its source, and the variants that it tries for a word."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from g2lc.constraints.frame import Style
from g2lc.constraints.request import Request
from g2lc.tasks.facts import with_facts
from g2lc.text.inflection import inflections
from g2lc.text.sentence import Sentence, closing
from g2lc.text.spelling import is_slip, respellings

_CONFUSED = (
    ("a", "an", "the"), ("its", "it's"), ("their", "there", "they're"), ("your", "you're"), ("then", "than"),
    ("to", "too"), ("this", "these"), ("that", "those"), ("much", "many"), ("who", "which"), ("i", "I"),
    ("affect", "effect"), ("lose", "loose"), ("don't", "doesn't", "dont"), ("can't", "cant"),
)  # fmt: skip


def style(request: Request, keep: Collection[str], opens_text: bool) -> Style:
    """The first capital and the last mark may be wrong too, so nothing is imposed."""
    return Style(
        capital=False, endings=tuple(dict.fromkeys([closing(request.source) or ".", ""])), opens_text=opens_text
    )


def keeping(request: Request, keep: Collection[str]) -> Request:
    kept, first = with_facts(request, keep), Sentence(request.source).bare[0]
    return replace(kept, kept=tuple(group for group in kept.kept if group != (first,) or not is_slip(first)))


def variants(word: str) -> Sequence[str]:
    lower = word.lower()
    confused = [other for group in _CONFUSED if lower in group for other in group]
    cased = [other.capitalize() if word[0].isupper() else other for other in confused]
    found = dict.fromkeys([*respellings(word), *inflections(word), *cased, word.capitalize()])
    return [variant for variant in found if variant != word]
