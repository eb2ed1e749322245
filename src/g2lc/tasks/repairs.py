"""Open repairs: the sentences of a text that break a ban or a rule about the whole, as segments for a search."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate, pairwise
from typing import NamedTuple

from g2lc.constraints.draft_rules import DraftRules
from g2lc.constraints.initial_draft import repaired
from g2lc.constraints.length import LengthBounds
from g2lc.constraints.matcher import Matcher
from g2lc.documents.flat import flattened
from g2lc.errors import RequestError
from g2lc.request import Request
from g2lc.style.finding import Find
from g2lc.style.mending import Mended
from g2lc.support.pausing import with_pauses
from g2lc.tasks.checking import violations_of_the_whole
from g2lc.tasks.keeping import Keeping
from g2lc.tasks.plan import Plan, Segment, as_one, make_segment, sentences_of, shares_of, whole_matcher
from g2lc.tasks.task import Task
from g2lc.text.sentence import Sentence, count_words

_TOGETHER = 80  # words of a text that is searched whole, where a rule is about all of it
_BANNABLE = re.compile(r"[^\W\d_]+(?:[ '’/-][^\W\d_]+){0,3}")  # what a pattern matched, if words can stand for it


class _Part(NamedTuple):
    """A sentence, or the whole text, with its share of the rules."""

    request: Request
    violates: bool


def is_searchable(find: Find) -> bool:
    """Whether a search can mend a ban. Banning what a pattern for dates or brackets matched would only hide it."""
    return find.entry is None or find.entry.origin == "glossary" or _BANNABLE.fullmatch(find.text) is not None


def with_bans(request: Request, finds: Sequence[Find]) -> Request:
    """The request for a text, in which what these finds hold is avoided."""
    return replace(request, avoid=tuple(dict.fromkeys([*request.avoid, *(one.text for one in finds if one.entry)])))


def bans_by_sentence(mended: Mended, sentences: Sequence[str], spaces: Sequence[str]) -> list[list[Find]]:
    """The bans that each sentence of the mended document's flat text still breaks."""
    flat, banned = flattened(mended.document), sorted(mended.banned, key=lambda find: find.start)
    ends = accumulate(len(space + sentence) for space, sentence in zip(spaces, sentences, strict=False))
    counts = [0, *(bisect_left(banned, flat.stops[end - 1], key=lambda find: find.start) for end in ends)]
    return [banned[first:last] for first, last in pairwise(counts)]


def _start(rules: DraftRules) -> Sentence:
    return repaired(rules, rules.request.source)


def repair_segment(task: Task, keeping: Keeping, request: Request, opens_text: bool) -> Segment:
    """Names and numbers are kept where they fit, but a cut may take any. A denial may have to go to turn the label."""

    def made(*keep: str) -> Segment:
        own = replace(keeping, keep=tuple(kind for kind in keeping.keep if kind in keep))
        return make_segment(task, own, request, opens_text, _start, hide_atoms=True)

    cut = any(bounds.rules_out(request.source) for bounds in LengthBounds.of(request))
    try:
        segment = made("markup") if cut else made(*(k for k in keeping.keep if k != "negation" or not request.toward))
    except RequestError:
        segment = made("markup")
    seed = _seed(segment.rules)
    return replace(segment, seeds=(seed,), makeshift=segment.start != seed and not _only_unbanned(segment))


def _seed(rules: DraftRules) -> Sentence:
    """The source as a draft, with the request's prefix and suffix put on."""
    request, text = rules.request, rules.request.source
    if request.prefix or request.suffix:
        framed = DraftRules(Request(prefix=request.prefix, suffix=request.suffix), rules.style)
        text = framed.finish(repaired(framed, text)).text
    return rules.draft(text)


def _only_unbanned(segment: Segment) -> bool:
    """Whether the start is the source less its banned words."""
    source = segment.rules.request.source
    for start, stop, _ in reversed(list(segment.rules.matcher.avoid.spans(source))):
        source = f"{source[:start]} {source[stop:]}"
    return segment.start.wording == Sentence(source).wording


def _by_sentence(keeping: Keeping, matcher: Matcher, local: Sequence[Sequence[Find]]) -> tuple[list[_Part], list[str]]:
    """Each sentence's share of the rules, and the spaces round them. A length that is met already is not shared."""
    request = matcher.request
    sentences, spaces = sentences_of(keeping, request)
    shares = [replace(share, rules=()) for share in shares_of(matcher, sentences, spaces)]
    if not any(True for bounds in matcher.lengths for _ in bounds.violations(request.source)):
        shares = [replace(share, min_words=0, max_words=None, min_chars=0, max_chars=None) for share in shares]
    broken = bool(violations_of_the_whole(keeping, request))
    return [
        _Part(
            with_bans(share, own), bool(own or request.toward or (broken and violations_of_the_whole(keeping, share)))
        )
        for own, share in with_pauses(zip(local, shares, strict=True))
    ], spaces


def _is_settled(segment: Segment, request: Request) -> bool:
    """Whether a prefix or a suffix was all that it lacked."""
    no_choice = segment.seeds == (segment.start,) and segment.rules.allows(segment.start)
    return no_choice and not request.toward and request.n_best == 1


def _segments(
    task: Task, keeping: Keeping, parts: Sequence[_Part], spaces: Sequence[str]
) -> tuple[list[Segment], list[str]]:
    """The parts that need a search, and the text before, between and after them."""
    segments, between = list[Segment](), [spaces[0]]
    for number, (part, space) in enumerate(zip(parts, spaces[1:], strict=True)):
        segment = repair_segment(task, keeping, part.request, number == 0) if part.violates else None
        if segment and not _is_settled(segment, part.request):
            segments.append(segment)
            between.append(space)
        else:
            between[-1] += (segment.text(segment.start) if segment else part.request.source) + space
    return segments, between


def plan_repairs(task: Task, keeping: Keeping, mended: Mended, request: Request) -> Plan:
    """Only a sentence with a violation becomes a segment. The request is on the mended document's flat text."""
    matcher, general = whole_matcher(keeping, request), violations_of_the_whole(keeping, request)
    is_broken = bool(general or request.toward)
    sentences, spaces = keeping.split(request.source) if is_broken or mended.banned else ([], [])
    if not sentences:
        return Plan(matcher, [], [request.source])
    is_short = count_words(request.source) <= _TOGETHER
    if ((is_broken or matcher.lengths) and is_short) or len(sentences) == 1 or (request.rules and general):
        whole, edges = as_one(keeping, matcher)
        parts, spaces = [_Part(with_bans(whole, mended.banned), True)], list(edges)
    else:
        parts, spaces = _by_sentence(keeping, matcher, bans_by_sentence(mended, sentences, spaces))
    return Plan(matcher, *_segments(task, keeping, parts, spaces))
