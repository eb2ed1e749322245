"""The task `generate`: what a generator writes for an instruction and a source, under the constraints (equation 7).

Its rules come from the request's fields alone. No wording of the instruction lifts one.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from g2lc.constraints.conflicts import refuse_banned_replacements, refuse_needed_terms
from g2lc.constraints.constraint import RequestConstraint, Violation
from g2lc.constraints.draft_rules import Style
from g2lc.constraints.matcher import Matcher
from g2lc.constraints.source_atoms import SourceAtoms
from g2lc.errors import LimitError
from g2lc.glossary.entries import Entry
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
_MOST_MIN_WORDS = limits.SOURCE_WORDS // 2
_LANGUAGE_SAMPLE = 500  # characters of a source, by which its language is told


class _Placeholders(RequestConstraint):
    """No placeholder occurs more often than in the source, and those that are filled in order keep their order."""

    def __init__(self, in_source: Sequence[str]) -> None:
        self._in_source = in_source

    def violations(self, text: str) -> Iterator[Violation]:
        """Yield a violation for each repeated placeholder, and one if the order has changed."""
        found = [placeholder for placeholder in placeholders(text) if placeholder in self._in_source]
        for extra in Counter(found) - Counter(self._in_source):
            start = text.rindex(extra)
            yield Violation("source", f"it repeats the placeholder {extra}", (start, start + len(extra)))
        order = _unnumbered(found)
        source_order = _unnumbered(self._in_source)
        if order != source_order and sorted(order) == sorted(source_order):
            yield Violation("source", "its placeholders are out of order")


def _unnumbered(found: Sequence[str]) -> list[str]:
    """Return the placeholders that are filled in order, such as `%s`."""
    return [placeholder for placeholder in found if UNNUMBERED.fullmatch(placeholder)]


def is_a_summary(request: Request) -> bool:
    """Return whether the instruction speaks of a summary of an English source, from which the text must then follow.

    This adds the meaning check, and changes none of the request's rules.
    """
    if not request.source.strip() or "summar" not in request.instruction.lower():
        return False
    return not is_foreign(request.source[:_LANGUAGE_SAMPLE])


def _entries_in_request(request: Request) -> list[Entry]:
    """Return the glossary's entry for each occurrence of a term in the source, or else in the instruction."""
    if not request.glossary:
        return []
    prose = SourceAtoms.of(request).blanked(request.source) or request.instruction
    return [found.entry for found in request.glossary.occurrences(prose, request.inflect, settled=True)]


def _accepted_replacements(entry: Entry, inflect: bool) -> tuple[str, ...]:
    """Return the phrases of which the text must have one, for an occurrence of the entry's term."""
    if not inflect:
        return entry.replacements
    return tuple(form for replacement in entry.replacements for form in phrase_inflections(replacement))


def _without_repeats(found: Sequence[str]) -> list[str]:
    """Return each named placeholder once. Every unnumbered one stays, since each stands for another value."""
    kept: list[str] = []
    for placeholder in found:
        if placeholder not in kept or UNNUMBERED.fullmatch(placeholder):
            kept.append(placeholder)
    return kept


def _plan(task: Task, keeping: Keeping, request: Request) -> Plan:
    """Return the plan for a text that has the source's placeholders, and a replacement for each of its terms.

    Under a limit that is below the source's length, what the source repeats is needed only once.
    """
    if request.min_words > _MOST_MIN_WORDS:
        raise LimitError(f"min_words is {request.min_words}, and the limit is {_MOST_MIN_WORDS:,}", "min_words")

    request = replace(request, writes_freely=True)
    entries = _entries_in_request(request)
    refuse_banned_replacements(request, entries)
    in_source = [placeholder for placeholder in placeholders(request.source) if placeholder not in request.avoid]
    shortens = Matcher(request).too_long(request.source)
    if shortens or not request.source:
        entries = list(dict.fromkeys(entries))
    needed_placeholders = _without_repeats(in_source) if shortens else in_source

    needed = Counter(_accepted_replacements(entry, request.inflect) for entry in entries if entry.replacements)
    needed.update((placeholder,) for placeholder in needed_placeholders)
    needed -= Counter(request.keywords)
    banned_terms = [entry.term for entry in entries if not entry.replacements]
    rules = (*request.rules, _Placeholders(in_source)) if in_source else request.rules

    planned = replace(
        request,
        kept=tuple(needed.elements()),
        avoid=(*request.avoid, *banned_terms),
        rules=rules,
        summarises=is_a_summary(request),
    )
    refuse_needed_terms(planned)
    return plan_new_text(planned, _STYLE, changed_facts if planned.summarises else new_numbers)


GENERATE = Task(
    name="generate",
    summary="write to an instruction, from a source, or both",
    main_field="instruction",
    metrics=("loss", "constraints_kept", "bleu4", "words", "repetition", "nll", "unknown"),
    needs=("instruction", "source"),
    own_fields=("source", "glossary", "max_sentences", "toward"),
    planner=_plan,
    rewrites=False,
)
