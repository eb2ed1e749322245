"""The task `generate`: what a generator writes for an instruction and a source, under the constraints (equation 7)."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from g2lc.constraints.conflicts import refuse_banned_replacements, refuse_needed_terms
from g2lc.constraints.constraint import RequestConstraint, Violation
from g2lc.constraints.draft_rules import Style
from g2lc.constraints.matcher import Matcher
from g2lc.errors import LimitError
from g2lc.glossary.entries import Entry
from g2lc.glossary.glossary import Glossary
from g2lc.request import Request
from g2lc.support import limits
from g2lc.tasks.flaws import changed_facts, new_numbers
from g2lc.tasks.keeping import Keeping
from g2lc.tasks.plan import Plan, plan_new_text
from g2lc.tasks.task import Task
from g2lc.text.english.inflection import phrase_inflections
from g2lc.text.english.spelling import is_foreign
from g2lc.text.markup import UNNUMBERED, placeholders

_STYLE = Style(capital=False, endings=(".", "?", "!", ""), free=True, keeps_case=False, open_ended=True)
_SUMMARY = re.compile(r"\bsummar", re.IGNORECASE)
_SAMPLE_OF_A_SOURCE = 500  # characters, by which its language is told
_TRANSLATION = re.compile(
    r"(?i:\btranslat|übersetz|\btradu)|\b(?:in|into|to) (?!English)[A-Z][a-z]+(?:ish|an|ch|ese|ic|ek)\b"
)


class _Placeholders(RequestConstraint):
    """The text has the source's placeholders just as often, and those that are filled in order in that order."""

    def __init__(self, wanted: Sequence[str]) -> None:
        self._wanted = wanted

    def violations(self, text: str) -> Iterator[Violation]:
        found = [one for one in placeholders(text) if one in self._wanted]
        for extra in Counter(found) - Counter(self._wanted):
            start = text.rindex(extra)
            yield Violation("source", f"it repeats the placeholder {extra}", (start, start + len(extra)))
        ours, theirs = (list(filter(UNNUMBERED.fullmatch, own)) for own in (found, self._wanted))
        if ours != theirs and sorted(ours) == sorted(theirs):
            yield Violation("source", "its placeholders are out of order")


def _condenses(request: Request) -> bool:
    """Whether the text is to say less than its source, and so need not have all that this has."""
    return Matcher(request).too_long(request.source) or _SUMMARY.search(request.instruction) is not None


def is_a_summary(request: Request) -> bool:
    """Return whether the text is an English summary, and so must follow from its source."""
    is_asked_for = _SUMMARY.search(request.instruction) and not _TRANSLATION.search(request.instruction)
    return bool(is_asked_for and request.source.strip()) and not is_foreign(request.source[:_SAMPLE_OF_A_SOURCE])


def _terms(request: Request) -> list[Entry]:
    """The glossary's entry for each occurrence of a term in the source, or else in the instruction."""
    if not request.glossary:
        return []
    found = request.glossary.occurrences(request.source or request.instruction, request.inflect, settled=True)
    entries = [one.entry for one in found]
    refuse_banned_replacements(request, entries)
    return entries if request.source and not _condenses(request) else list(dict.fromkeys(entries))


def _banning(request: Request) -> Glossary | None:
    """The entries whose terms the text may not have. In a translation, "war" may be a word of the other language."""
    translates = request.source and (not request.instruction or _TRANSLATION.search(request.instruction))
    return request.glossary.bans if request.glossary and translates else request.glossary


def _forms(entry: Entry, inflect: bool) -> tuple[str, ...]:
    return tuple(form for text in entry.replacements for form in (phrase_inflections(text) if inflect else (text,)))


def _plan(task: Task, keeping: Keeping, request: Request) -> Plan:
    """Each occurrence of a glossary's term gets its replacement. The source's placeholders are kept."""
    if request.min_words > limits.SOURCE_WORDS // 2:
        raise LimitError(
            f"min_words is {request.min_words}, and the limit is {limits.SOURCE_WORDS // 2:,}", "min_words"
        )
    entries, held = _terms(request), [] if _condenses(request) else placeholders(request.source)
    kept = [_forms(entry, request.inflect) for entry in entries if entry.replacements] + [(one,) for one in held]
    asked = replace(
        request,
        kept=tuple((Counter(kept) - Counter(request.keywords)).elements()),
        avoid=(*request.avoid, *(entry.term for entry in entries if not entry.replacements)),
        rules=(*request.rules, *([_Placeholders(held)] if held else [])),
        glossary=_banning(request),
        writes_freely=True,
        summarises=is_a_summary(request),
    )
    refuse_needed_terms(asked)
    return plan_new_text(asked, _STYLE, changed_facts if asked.summarises else new_numbers)


GENERATE = Task(
    name="generate",
    summary="write to an instruction, from a source, or both",
    main_field="instruction",
    metrics=("loss", "constraints_kept", "bleu4", "words", "repetition", "nll", "unknown"),
    recipe_for=lambda models: "generate",
    needs=("instruction", "source"),
    own_fields=("source", "glossary", "max_sentences"),
    planner=_plan,
    rewrites=False,
)
