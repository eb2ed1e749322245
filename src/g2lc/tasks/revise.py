"""The task `revise`: a person's own text, made to obey with the fewest edits. What obeys stays byte for byte."""

from bisect import bisect_left
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import NamedTuple

from g2lc.constraints.draft_rules import DraftRules, Style
from g2lc.constraints.initial_draft import repaired
from g2lc.constraints.length import LengthBounds
from g2lc.constraints.matcher import Matcher
from g2lc.constraints.request import Request
from g2lc.errors import RequestError
from g2lc.result import ReportedViolation
from g2lc.tasks.checking import violations_by_sentence, violations_of_the_whole
from g2lc.tasks.facts import with_facts
from g2lc.tasks.flaws import changed_facts
from g2lc.tasks.plan import Keeping, Plan, Segment, as_one, make_segment, sentences_of, shares_of, whole_matcher
from g2lc.tasks.substitution import with_replacements
from g2lc.tasks.task import Task
from g2lc.text.changes import Change
from g2lc.text.sentence import Sentence, closing, count_words

_TOGETHER = 80  # words of a text that is searched whole, where a rule is about all of it


class _Part(NamedTuple):
    """A sentence, or the whole text, with its share of the rules."""

    request: Request
    violates: bool


def _style(request: Request, keep: Collection[str]) -> Style:
    ending = closing(request.source)
    return Style(request.source[:1].isupper(), tuple(dict.fromkeys([ending, ".", ""] if ending else [""])), free=True)


def _with_glossary(keeping: Keeping, request: Request) -> Request:
    """The request with the glossary's terms that have no replacement as bans."""
    if not (glossary := request.glossary):
        return request
    matcher, prose = Matcher(request), keeping.prose(request.source)
    for phrase in (*(group[0] for group in request.keywords if len(group) == 1), request.prefix, request.suffix):
        for found in glossary.occurrences(phrase, request.inflect):
            raise RequestError(
                f"{phrase!r} conflicts with the glossary's term {found.entry.term!r} ({found.entry.place})", "glossary"
            )
    bans = []
    for found in glossary.occurrences(prose, request.inflect):
        bans += [] if found.entry.replacements else [prose[found.start : found.stop]]
        if found.entry.replacements and all(banned := list(map(matcher.avoid.find, found.entry.replacements))):
            raise RequestError(
                f"avoid {banned[0]!r} conflicts with the glossary's replacement ({found.entry.place})", "avoid"
            )
    return replace(request, avoid=tuple(dict.fromkeys([*request.avoid, *bans])))


def _with_readings(request: Request, keep: Collection[str]) -> Request:
    """The request with its source as the glossary would have it, and with the facts of that kept."""
    readings = tuple(with_replacements(request.source, request))
    return replace(with_facts(replace(request, source=readings[0]), keep), source=request.source, readings=readings)


def _start(rules: DraftRules) -> Sentence:
    return repaired(rules, rules.request.readings[0])


def _segment(task: Task, keeping: Keeping, request: Request, opens_text: bool) -> Segment:
    """Names and numbers are kept where they fit, but a cut may take any. A denial may have to go to turn the label."""

    def made(*keep: str) -> Segment:
        own = replace(keeping, keep=tuple(kind for kind in keeping.keep if kind in keep))
        return make_segment(task, own, request, opens_text, _start, hide_atoms=True)

    cut = any(bounds.rules_out(request.source) for bounds in LengthBounds.of(request))
    try:
        segment = made("markup") if cut else made(*(k for k in keeping.keep if k != "negation" or not request.toward))
    except RequestError:
        segment = made("markup")
    seeds = _seeds(segment.rules)
    return replace(segment, seeds=seeds, makeshift=segment.start not in seeds and not _only_unbanned(segment))


def _seeds(rules: DraftRules) -> tuple[Sentence, ...]:
    """The readings as drafts, with the request's prefix and suffix put on."""
    request, texts = rules.request, rules.request.readings
    if request.prefix or request.suffix:
        framed = DraftRules(Request(prefix=request.prefix, suffix=request.suffix), rules.style)
        texts = tuple(framed.finish(repaired(framed, text)).text for text in texts)
    return tuple(map(rules.draft, texts))


def _only_unbanned(segment: Segment) -> bool:
    """Whether the start is the source less its banned words."""
    source = segment.rules.request.readings[0]
    for start, stop, _ in reversed(list(segment.rules.matcher.avoid.spans(source))):
        source = f"{source[:start]} {source[stop:]}"
    return segment.start.wording == Sentence(source).wording


def _explained(changes: Sequence[Change], local: Sequence[ReportedViolation], general: str) -> tuple[Change, ...]:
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


def _by_sentence(keeping: Keeping, matcher: Matcher, local: Sequence[object]) -> tuple[list[_Part], list[str]]:
    """Each sentence's share of the rules, and the spaces round them. A length that is met already is not shared."""
    request = matcher.request
    sentences, spaces = sentences_of(keeping, request)
    shares = [replace(share, rules=()) for share in shares_of(matcher, sentences, spaces)]
    if not any(True for bounds in matcher.lengths for _ in bounds.violations(request.source)):
        shares = [replace(share, min_words=0, max_words=None, min_chars=0, max_chars=None) for share in shares]
    broken = bool(violations_of_the_whole(keeping, request))
    return [
        _Part(share, bool(own or request.toward or (broken and violations_of_the_whole(keeping, share))))
        for own, share in zip(local, shares, strict=True)
    ], spaces


def _is_settled(segment: Segment, request: Request) -> bool:
    """Whether the glossary leaves no choice, and nothing else is wrong."""
    no_choice = segment.seeds == (segment.start,) and segment.rules.allows(segment.start)
    return no_choice and not request.toward and request.n_best == 1


def _segments(
    task: Task, keeping: Keeping, parts: Sequence[_Part], spaces: Sequence[str]
) -> tuple[list[Segment], list[str]]:
    """The parts that need a search, and the text before, between and after them."""
    segments, between = list[Segment](), [spaces[0]]
    for number, (part, space) in enumerate(zip(parts, spaces[1:], strict=True)):
        segment = _segment(task, keeping, part.request, number == 0) if part.violates else None
        if segment and not _is_settled(segment, part.request):
            segments.append(segment)
            between.append(space)
        else:
            between[-1] += (segment.text(segment.start) if segment else part.request.source) + space
    return segments, between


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
    is_short = count_words(request.source) <= _TOGETHER
    if ((cause or matcher.lengths) and is_short) or len(sentences) == 1 or (given.rules and general):
        whole, edges = as_one(keeping, matcher)
        parts, spaces = [_Part(whole, True)], list(edges)
    else:
        parts, spaces = _by_sentence(keeping, matcher, local)
    return Plan(matcher, *_segments(task, keeping, parts, spaces), explain)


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
    keeping=_with_readings,
    flaws=changed_facts,
)
