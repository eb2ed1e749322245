"""The third stage of a revision: the sentences that still break a rule become segments for a search."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace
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
from g2lc.tasks.plan import Plan, Segment
from g2lc.tasks.segments import as_one, make_segment, sentences_of, shares_of, whole_matcher
from g2lc.tasks.task import Task
from g2lc.text.sentence import Sentence, count_words

_MOST_WORDS_SEARCHED_WHOLE = 80  # where a rule is about the whole text
_PLAIN_WORDS = re.compile(r"[^\W\d_]+(?:[ '’/-][^\W\d_]+){0,3}")


class Part(NamedTuple):
    """A sentence, or the whole text, with its share of the rules and the bans that it breaks."""

    request: Request
    needs_search: bool
    bans: Sequence[Find] = ()


class Division(NamedTuple):
    """A text as parts, and what stays before each part and after the last."""

    parts: Sequence[Part]
    spaces: Sequence[str]


def is_searchable(find: Find) -> bool:
    """Return True if a search can fix a ban. To ban what a pattern for dates or brackets matched would only hide it."""
    if find.entry is None or find.entry.origin == "glossary":
        return True
    return not find.entry.wanted and _PLAIN_WORDS.fullmatch(find.text) is not None


def divide(keeping: Keeping, mended: Mended, request: Request) -> Division:
    """Divide the flat text of a document, which is the request's source, into the parts that are searched alone.

    A short text is one part if a rule is about all of it.
    """
    broken = violations_of_the_whole(keeping, request)
    is_broken = bool(broken or request.toward)
    if not (is_broken or mended.banned):
        return Division([], [request.source])
    sentences, _ = keeping.split(request.source)
    if not sentences:
        return Division([], [request.source])
    matcher = whole_matcher(keeping, request)
    is_short = count_words(request.source) <= _MOST_WORDS_SEARCHED_WHOLE
    has_rule_about_all = is_broken or bool(matcher.lengths)
    breaks_own_rule = bool(request.rules and broken)
    if len(sentences) == 1 or (is_short and has_rule_about_all) or breaks_own_rule:
        whole, edges = as_one(keeping, matcher)
        return Division([_part(whole, mended.banned, mended.allowed, is_broken)], edges)
    return _by_sentence(keeping, matcher, mended, bool(broken))


def _by_sentence(keeping: Keeping, matcher: Matcher, mended: Mended, is_broken: bool) -> Division:
    """Give each sentence its share of the rules. A length that is met already is not shared out."""
    request = matcher.request
    sentences, spaces = sentences_of(keeping, request)
    meets_lengths = not any(list(bounds.violations(request.source)) for bounds in matcher.lengths)
    ends = _source_ends(mended, sentences, spaces)
    shares = shares_of(matcher, sentences, spaces)
    rows = zip(shares, _grouped(mended.banned, ends), _grouped(mended.allowed, ends), strict=True)
    parts = []
    for share, banned, allowed in with_pauses(rows):
        share = replace(share, rules=())
        if meets_lengths:
            share = replace(share, min_words=0, max_words=None, min_chars=0, max_chars=None)
        breaks_its_share = is_broken and bool(violations_of_the_whole(keeping, share))
        parts.append(_part(share, banned, allowed, breaks_its_share or bool(request.toward)))
    return Division(parts, spaces)


def _source_ends(mended: Mended, sentences: Sequence[str], spaces: Sequence[str]) -> list[int]:
    """Return the place in the document at which each sentence of its flat text ends."""
    flat = flattened(mended.document)
    ends = []
    length = 0
    for space, sentence in zip(spaces, sentences, strict=False):
        length += len(space) + len(sentence)
        ends.append(flat.stops[length - 1])
    return ends


def _grouped(finds: Sequence[Find], ends: Sequence[int]) -> list[list[Find]]:
    """Return the finds of each sentence, given where the sentences end."""
    finds = sorted(finds, key=lambda find: find.start)
    groups = []
    first = 0
    for end in ends:
        last = bisect_left(finds, end, key=lambda find: find.start)
        groups.append(finds[first:last])
        first = last
    return groups


def _part(request: Request, banned: Sequence[Find], allowed: Sequence[Find], is_broken: bool) -> Part:
    """Return a part in which the glossary's banned terms are avoided too, and the phrases that are allowed are not."""
    bans = [find for find in banned if is_searchable(find)]
    terms = [find.text for find in bans if find.entry]
    avoid = dict.fromkeys([*_still_avoided(request, allowed), *(find.term for find in bans if not find.entry), *terms])
    return Part(replace(request, avoid=tuple(avoid)), is_broken or bool(bans), bans)


def _still_avoided(request: Request, allowed: Sequence[Find]) -> tuple[str, ...]:
    """Return the request's banned phrases, less those that one of these finds allows."""
    phrases = {find.term for find in allowed if not find.entry}
    return tuple(phrase for phrase in request.avoid if phrase not in phrases)


def plan_repairs(task: Task, keeping: Keeping, mended: Mended, request: Request) -> Plan:
    """Return a plan with a segment for each part that needs a search. The request's source is the flat text."""
    parts, spaces = divide(keeping, mended, request)
    segments = []
    between = [spaces[0]]
    for number, (part, space) in enumerate(zip(parts, spaces[1:], strict=True)):
        if not part.needs_search:
            between[-1] += part.request.source + space
            continue
        segment = repair_segment(task, keeping, part.request, opens_text=number == 0)
        if _needs_only_affixes(segment, part.request):
            between[-1] += segment.text(segment.start) + space
        else:
            segments.append(segment)
            between.append(space)
    # A phrase that is allowed in one place cannot be banned from the whole. Each segment still avoids it.
    whole = replace(request, avoid=_still_avoided(request, mended.allowed))
    return Plan(whole_matcher(keeping, whole), segments, between)


def _needs_only_affixes(segment: Segment, request: Request) -> bool:
    """Return True if a prefix or a suffix was all that the text lacked."""
    start_is_source = segment.seeds == (segment.start,)
    return start_is_source and segment.rules.allows(segment.start) and not request.toward and request.n_best == 1


def repair_segment(task: Task, keeping: Keeping, request: Request, opens_text: bool) -> Segment:
    """Return the segment for one part.

    Names and numbers are kept where they fit, but a cut may take any. A negation may have to go to turn a label.
    """

    def segment_keeping(kinds: Sequence[str]) -> Segment:
        kept = tuple(kind for kind in keeping.keep if kind in kinds)
        return make_segment(task, replace(keeping, keep=kept), request, opens_text, _first_draft, hide_atoms=True)

    kinds = list(keeping.keep)
    if any(bounds.rules_out(request.source) for bounds in LengthBounds.of(request)):
        kinds = ["markup"]
    elif request.toward:
        kinds = [kind for kind in kinds if kind != "negation"]
    try:
        segment = segment_keeping(kinds)
    except RequestError:
        segment = segment_keeping(["markup"])
    seed = _source_as_draft(segment.rules)
    is_makeshift = segment.start != seed and not _only_drops_bans(segment)
    return replace(segment, seeds=(seed,), makeshift=is_makeshift)


def _first_draft(rules: DraftRules) -> Sentence:
    """Return the source with the crude repairs that make it obey."""
    return repaired(rules, rules.request.source)


def _source_as_draft(rules: DraftRules) -> Sentence:
    """Return the source as a draft, with the request's prefix and suffix put on."""
    request = rules.request
    text = request.source
    if request.prefix or request.suffix:
        framed = DraftRules(Request(prefix=request.prefix, suffix=request.suffix), rules.style)
        text = framed.finish(repaired(framed, text)).text
    return rules.draft(text)


def _only_drops_bans(segment: Segment) -> bool:
    """Return True if the segment's start is its source less the banned words."""
    source = segment.rules.request.source
    for start, stop, _ in reversed(list(segment.rules.matcher.avoid.spans(source))):
        source = f"{source[:start]} {source[stop:]}"
    return segment.start.wording == Sentence(source).wording
