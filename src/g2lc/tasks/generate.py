"""The task `generate`: what a generator writes for an instruction and a source, under the constraints (equation 7)."""

from dataclasses import replace

from g2lc import limits
from g2lc.constraints.draft_rules import Style
from g2lc.constraints.matcher import Matcher
from g2lc.constraints.request import Request
from g2lc.errors import LimitError, RequestError
from g2lc.tasks.plan import Keeping, Plan, plan_new_text
from g2lc.tasks.task import Task
from g2lc.text.english.inflection import phrase_inflections


def _plan(task: Task, keeping: Keeping, request: Request) -> Plan:
    """The replacement of each glossary term that the source has must occur. A term with none is banned."""
    found = (
        request.glossary.occurrences(request.source or request.instruction, request.inflect, True)
        if request.glossary
        else ()
    )
    entries, matcher = list(dict.fromkeys(one.entry for one in found)), Matcher(request)
    for entry in entries:
        if entry.replacements and all(banned := list(map(matcher.avoid.find, entry.replacements))):
            raise RequestError(f"avoid {banned[0]!r} conflicts with the glossary's replacement ({entry.place})")
    groups = (entry.replacements for entry in entries if entry.replacements)
    forms = (
        tuple(f for text in group for f in (phrase_inflections(text) if request.inflect else (text,)))
        for group in groups
    )
    bans = (entry.term for entry in entries if not entry.replacements)
    if request.min_words > limits.SOURCE_WORDS // 2:
        raise LimitError(f"min_words is {request.min_words}, and the limit is {limits.SOURCE_WORDS // 2:,}")
    asked = replace(request, kept=tuple(dict.fromkeys(forms)), avoid=(*request.avoid, *bans))
    return plan_new_text(asked, Style(capital=False, endings=(".", "?", "!", ""), free=True, open_ended=True))


GENERATE = Task(
    name="generate",
    summary="write to an instruction, from a source, or both",
    main_field="instruction",
    example_file="generate.jsonl",
    metrics=("loss", "constraints_kept", "bleu4", "words", "repetition", "nll", "unknown"),
    recipe_for=lambda models: "generate",
    needs=("instruction", "source"),
    own_fields=("source", "glossary", "max_sentences"),
    planner=_plan,
    rewrites=False,
)
