"""The task `revise`: a person's own text, made to obey with the fewest edits. What obeys stays byte for byte."""

from bisect import bisect_left
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain

from g2lc.constraints.draft_rules import DraftRules, Style
from g2lc.constraints.glossary import GlossaryRule
from g2lc.constraints.initial_draft import repaired
from g2lc.constraints.length import LengthBounds
from g2lc.constraints.matcher import Matcher
from g2lc.constraints.request import Request
from g2lc.errors import RequestError
from g2lc.result import Violation
from g2lc.tasks.checking import violations_by_sentence, violations_of_the_whole
from g2lc.tasks.facts import with_facts
from g2lc.tasks.plan import Keeping, Plan, Segment, as_one, make_segment, sentences_of, shares_of, whole_matcher
from g2lc.tasks.substitution import with_replacements
from g2lc.tasks.task import Task
from g2lc.text.changes import Change
from g2lc.text.sentence import Sentence, closing, count_words

_TOGETHER = 80  # words of a text that is searched whole, where a rule is about all of it


def _style(request: Request, keep: Collection[str]) -> Style:
    ending = closing(request.source)
    return Style(request.source[:1].isupper(), tuple(dict.fromkeys([ending, ".", ""] if ending else [""])), free=True)


def _with_glossary(keeping: Keeping, request: Request) -> Request:
    """The request with its glossary as a rule, and with the terms that have no replacement as bans."""
    if not (glossary := request.glossary):
        return request
    matcher, prose = Matcher(request), keeping.prose(request.source)
    for phrase in (*(group[0] for group in request.keywords if len(group) == 1), request.prefix, request.suffix):
        for found in glossary.occurrences(phrase, request.inflect):
            raise RequestError(
                f"{phrase!r} conflicts with the glossary's term {found.entry.term!r} ({found.entry.place})"
            )
    bans = []
    for found in glossary.occurrences(prose, request.inflect):
        bans += [] if found.entry.replacements else [prose[found.start : found.stop]]
        if found.entry.replacements and all(banned := list(map(matcher.avoid.find, found.entry.replacements))):
            raise RequestError(f"avoid {banned[0]!r} conflicts with the glossary's replacement ({found.entry.place})")
    rule = GlossaryRule(glossary, request.inflect, keeping.prose)
    return replace(request, avoid=tuple(dict.fromkeys([*request.avoid, *bans])), rules=(*request.rules, rule))


def _segment(task: Task, keeping: Keeping, request: Request, opens_text: bool) -> Segment:
    """Names and numbers are kept where they fit. A denial may have to go with its clause, or to turn the label."""
    seeds: list[Sentence] = []

    def first(rules: DraftRules) -> Sentence:
        seeds[:] = map(rules.draft, with_replacements(rules.request.source, request))
        return repaired(rules, rules.finish(seeds[0]).text)

    def facts_of(inside: Request, keep: Collection[str]) -> Request:
        kept = with_facts(replace(inside, source=with_replacements(inside.source, request)[0]), keep)
        return replace(kept, source=inside.source)

    cut = any(bounds.rules_out(request.source) for bounds in LengthBounds.of(request))
    keep = tuple(kind for kind in keeping.keep if kind != "negation" or not (cut or request.toward))
    own = replace(task, keeping=facts_of)
    try:
        segment = make_segment(own, replace(keeping, keep=keep), request, opens_text, first, hide_atoms=True)
        roomy = not cut or not segment.rules.matcher.too_long(
            f"{segment.rules.owed(segment.rules.missing(''))} is a thing"
        )
    except RequestError:
        roomy = False
    if not roomy:
        segment = make_segment(
            own, replace(keeping, keep=tuple({"markup"} & {*keep})), request, opens_text, first, hide_atoms=True
        )
    return replace(segment, seeds=tuple(seeds))


def _explained(changes: Sequence[Change], local: Sequence[Violation], general: str) -> tuple[Change, ...]:
    """A change is put down to the violation that is nearest, unless a rule about the whole text is broken too."""
    starts, explained = [one.start for one in local], []
    for change in changes:
        at = bisect_left(starts, change.start)
        gaps = {
            max(v.start - change.start - len(change.before), change.start - v.start - len(v.text)): v.rule
            for v in local[max(0, at - 1) : at + 1]
        }
        explained.append(replace(change, rule=gaps[min(gaps)] if gaps and (min(gaps) <= 1 or not general) else general))
    return tuple(explained)


def _plan(task: Task, keeping: Keeping, given: Request) -> Plan:
    """Only a sentence with a violation becomes a segment, and not even that if the glossary leaves no choice."""
    request = _with_glossary(keeping, given)
    matcher, general = whole_matcher(keeping, request), violations_of_the_whole(keeping, given)
    sentences, spaces = keeping.split(request.source)
    local = violations_by_sentence(keeping, given, sentences, spaces)
    cause = general[0].rule if general else f"toward: {given.toward}" if given.toward else ""
    explain = partial(_explained, local=list(chain.from_iterable(local)), general=cause)
    if not sentences or not (cause or any(local)):
        return Plan(matcher, [], [request.source], explain)
    words = count_words(request.source)
    if ((cause or matcher.lengths) and words <= _TOGETHER) or len(sentences) == 1 or (given.rules and general):
        whole, edges = as_one(keeping, matcher)
        shares, spaces, needed = [whole], list(edges), [True]
    else:
        spaces = sentences_of(keeping, request)[1]
        shares = shares_of(matcher, sentences, spaces)
        if not any(bounds.unit in one.rule for bounds in matcher.lengths for one in general):
            shares = [replace(share, min_words=0, max_words=None, min_chars=0, max_chars=None) for share in shares]
        shares = [replace(share, rules=share.rules[len(given.rules) :]) for share in shares]
        needed = [
            bool(own or given.toward or (general and violations_of_the_whole(keeping, replace(share, rules=()))))
            for own, share in zip(local, shares, strict=True)
        ]
    segments, between = list[Segment](), [spaces[0]]
    for number, (share, space) in enumerate(zip(shares, spaces[1:], strict=True)):
        segment = _segment(task, keeping, share, number == 0) if needed[number] else None
        if segment and (
            given.toward
            or given.n_best > 1
            or segment.seeds != (segment.start,)
            or not segment.rules.allows(segment.start)
        ):
            segments.append(segment)
            between.append(space)
        else:
            between[-1] += (segment.text(segment.start) if segment else share.source) + space
    return Plan(matcher, segments, between, explain)


REVISE = Task(
    name="revise",
    summary="make a text obey the rules, with the fewest edits",
    main_field="source",
    example_file="revise.jsonl",
    metrics=("loss", "constraints_kept", "self_bleu", "unchanged", "nll", "unknown"),
    recipe_for=lambda models: "revise" if models.generator else "revise-lm",
    own_fields=("glossary", "toward"),
    reports_changes=True,
    planner=_plan,
    style=_style,
)
