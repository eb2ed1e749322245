"""What a paraphrase keeps of its source. It is all put as hard constraints, so every searcher obeys it."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from g2lc.constraints.draft_rules import Style
from g2lc.constraints.request import Request
from g2lc.tasks.facts import with_facts
from g2lc.text.english.inflection import inflections
from g2lc.text.english.negation import NEGATIONS, is_negative
from g2lc.text.sentence import closing


def style(request: Request, keep: Collection[str], opens_text: bool) -> Style:
    """It starts and ends as its source does, so a question stays one."""
    ending = closing(request.source)
    endings = (ending,) if "kind" in keep or not ending else tuple(dict.fromkeys([ending, ".", "?"]))
    return Style(capital=request.source[0].isupper(), endings=endings, opens_text=opens_text)


def keeping(request: Request, keep: Collection[str]) -> Request:
    """A negative sentence stays negative, and a positive one gains no negation."""
    kept = with_facts(request, keep)
    asked_for = " ".join([request.prefix, request.suffix, *(form for group in request.keywords for form in group)])
    if "negation" in keep and not is_negative(request.source) and not is_negative(asked_for):
        return replace(kept, avoid=(*kept.avoid, *NEGATIONS))
    return kept


def variants(word: str) -> Sequence[str]:
    return inflections(word)[1:]
