"""The task `paraphrase`: the source in other words. What it keeps is put as hard constraints."""

from collections.abc import Collection
from dataclasses import replace

from g2lc.constraints.draft_rules import Style
from g2lc.request import Request
from g2lc.tasks.facts import with_facts
from g2lc.tasks.flaws import rewording_flaws
from g2lc.tasks.task import Task
from g2lc.text.english.bounds import bounded_numbers
from g2lc.text.english.equivalents import implies_negation
from g2lc.text.english.inflection import inflections
from g2lc.text.english.negation import NEGATIONS, is_negative
from g2lc.text.english.quantities import unstated_bounds
from g2lc.text.sentence import closing


def _style(request: Request, keep: Collection[str]) -> Style:
    """It starts and ends as its source does, so a question stays one."""
    ending = closing(request.source)
    endings = (ending,) if "kind" in keep or not ending else tuple(dict.fromkeys([ending, ".", "?"]))
    return Style(capital=request.source[0].isupper(), endings=endings)


def _keeping(request: Request, keep: Collection[str]) -> Request:
    """A negative sentence stays negative, and a positive one gains no negation."""
    kept = with_facts(request, keep)
    asked_for = " ".join([request.prefix, request.suffix, *(form for group in request.keywords for form in group)])
    banned = []
    if "negation" in keep and not is_negative(asked_for):
        banned += _unstated_negations(request.source, "equivalents" in keep)
    if "quantities" in keep:
        banned += [bound for bound in unstated_bounds(request.source) if bound not in asked_for.lower()]
    return replace(kept, avoid=(*kept.avoid, *banned))


def _unstated_negations(source: str, allow_equivalents: bool) -> list[str]:
    """Return the negations that a paraphrase must not bring in. "Unable" may become "can't"."""
    if is_negative(source) or (allow_equivalents and implies_negation(source)):
        return []
    has_a_limit = any(number.bound in ("up to", "at least") for number in bounded_numbers(source))
    if allow_equivalents and has_a_limit:  # "no more than 5"
        return [word for word in NEGATIONS if word != "no"]
    return list(NEGATIONS)


PARAPHRASE = Task(
    name="paraphrase",
    summary="say a text in other words",
    main_field="source",
    metrics=("good", "ibleu", "bleu", "self_bleu", "rouge1", "rouge2", "unchanged", "nll", "unknown", "loss"),
    own_fields=("novelty", "toward"),
    casual=True,
    style=_style,
    keeping=_keeping,
    flaws=rewording_flaws,
    variants=lambda word: inflections(word)[1:],
)
