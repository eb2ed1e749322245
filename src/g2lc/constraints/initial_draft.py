"""A first draft that obeys a request, found with no model. Failing to find one is how conflicts are found."""

import math
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, cycle, islice
from typing import Any

from g2lc.constraints.draft_rules import DraftRules, after, ending_after
from g2lc.errors import RequestError
from g2lc.support import limits
from g2lc.support.pausing import pause_point
from g2lc.text.english.inflection import uncapitalised
from g2lc.text.sentence import CLOSERS, OPENERS, Sentence, count_characters, count_words, ends_sentence, is_mark

_FILLERS = "and the people of this world can see that it is all very well for us to go there now".split()
_ARRANGEMENTS = 10_000  # how many the search for a tight fit may try


def initial_draft(rules: DraftRules) -> Sentence:
    """The prefix, the bare keywords and the ending, with filler words only where they are needed."""
    request = rules.request
    if (draft := _complete(rules, request.prefix)) is not None:
        return draft
    parts = [f"the keyword {keyword.name}" for keyword in rules.matcher.keywords.items]
    parts += [f"the {name} {text!r}" for name in ("prefix", "suffix") if (text := getattr(request, name))]
    wanted = ", ".join(parts) or "a word"
    for bounds in (bounds for bounds in rules.matcher.lengths if bounds.most):
        unbounded: dict[str, Any] = {f"max_{bounds.unit}": None}
        if _complete(DraftRules(replace(request, **unbounded), rules.style), request.prefix) is not None:
            beside = ", given avoid" if request.avoid else ""
            raise RequestError(f"{bounds.upper_bound} leaves no room for {wanted}{beside}", f"max_{bounds.unit}")
    cause = f"avoid {list(request.avoid[:10])} leaves" if request.avoid else "there is"
    raise RequestError(f"{cause} no way to write {wanted} together", "avoid" if request.avoid else "keywords")


def repaired(rules: DraftRules, source: str) -> Sentence:
    """The source if it obeys the request, or else as much of it as can be kept in a draft that does."""
    draft = rules.draft(source)
    if rules.allows(draft):
        return draft
    request, banned = rules.request, list(rules.matcher.avoid.spans(source))
    for filler in ("", "something") if banned else ():  # emphasis or a link needs some word inside it
        text = source
        for start, stop, phrase in reversed(banned):
            text = text[:start] + (" " if is_mark(phrase) else filler) + text[stop:]
        if rules.allows(draft := rules.draft(re.sub(r" (?=[.,;:!?](?: |$))", "", " ".join(text.split())))):
            return draft
    body = source.removeprefix(request.prefix).removesuffix(request.suffix).strip()
    body = body if "" in rules.endings else re.sub(r"[\s.!?]+$", "", body)
    goes_on = request.prefix and not ends_sentence(request.prefix)
    partial, stages = request.prefix, []
    for word in (uncapitalised(Sentence(body)) if goes_on else rules.draft(body)).text.split():
        if not rules.matcher.avoid.find(longer := partial + after(partial, word)):
            stages.append(partial := longer)
    for partial in reversed(stages):
        fits = not rules.rules_out(partial, rules.missing(partial))
        if fits and (found := _complete(rules, partial)) is not None:
            return found
    return initial_draft(rules)


def _vocabulary(text: str) -> set[str]:
    return {piece.strip(OPENERS + CLOSERS).lower() for piece in text.split() if count_words(piece)}


def _fewest_new_words(rules: DraftRules, partial: str) -> int:
    """A lower bound on the words still to write, however the keywords share them."""
    keywords = [rules.matcher.keywords.items[index] for index in rules.missing(partial)]
    needed = set().union(*(set.intersection(*map(_vocabulary, keyword.forms)) for keyword in keywords))
    return len(needed - _vocabulary(f"{partial} {rules.request.suffix}"))


def _complete(rules: DraftRules, partial: str) -> Sentence | None:
    """Depth first, in the order typed, but first whatever meets most keywords with fewest words."""
    spare = chain(_FILLERS, map(str, range(limits.AVOID + len(_FILLERS))))  # avoid cannot hold them all
    fillers = list(islice((word for word in spare if not rules.matcher.avoid.find(word)), len(_FILLERS)))
    room = rules.matcher.words.clamp(math.inf) - count_words(rules.request.suffix)
    if count_words(partial) + _fewest_new_words(rules, partial) > room:
        return None
    stack, seen, tried = [partial], set(), 0
    while stack and tried < _ARRANGEMENTS:
        pause_point()
        text = stack.pop()
        missing = rules.missing(text)
        closings = _closings(rules, text, fillers) if len(missing) <= 1 else ()  # one may run on into the suffix
        if (draft := next(filter(rules.allows, closings), None)) is not None:
            return draft
        options = []
        for addition, index in rules.continuations(text, missing).items():
            ways = chain([text + addition], (f"{text} {filler}{addition}".lstrip() for filler in fillers))
            longer = next((way for way in ways if not rules.matcher.avoid.find(way)), None)
            if longer is not None and (words := count_words(longer)) <= room:
                left = rules.missing(longer)
                state = (left, words, tuple(longer.split()[-2:]))
                joins_suffix = len(left) == 1 and not text.endswith(addition) and bool(rules.request.suffix)
                if state not in seen and (len(left) < len(missing) or joins_suffix):
                    seen.add(state)
                    own = count_words(rules.matcher.keywords.items[index].shortest)
                    options.append((len(left), words - own, longer))
        tried += max(1, len(missing))
        stack += [longer for *_, longer in sorted(options, key=lambda option: option[:2])[::-1]]
    return None


def _closings(rules: DraftRules, text: str, fillers: list[str]) -> Iterator[Sentence]:
    ending = rules.endings[0]
    short = max(0, rules.matcher.words.least - count_words(f"{text} {ending}"))
    lacking = rules.request.min_chars - count_characters(text + ending)
    for extra in range(max(short, lacking // 7), max(short, lacking // 3) + 2):
        for offset in range(len(fillers) if extra else 1):
            padding = list(islice(cycle(fillers), offset, offset + extra))
            padded = text + after(text, " ".join(padding)) if padding else text
            yield Sentence(padded + ending_after(padded, ending))
            if padding and ending == rules.request.suffix:  # so as not to part a phrase from the suffix
                front, rest = rules.request.prefix, text[len(rules.request.prefix) :].strip()
                padded = front + after(front, " ".join([*padding, rest]).strip())
                yield Sentence(padded + ending_after(padded, ending))
    if lacking > 0:  # the two limits on characters may be equal
        padded = text + after(text, _padding(fillers, lacking - bool(text)))
        yield Sentence(padded + ending_after(padded, ending))


def _padding(fillers: list[str], characters: int) -> str:
    """Filler words of just so many characters, where their lengths allow it."""
    by_length, words = {len(word): word for word in fillers}, []
    for word in islice(cycle(fillers), characters):
        if characters <= max(by_length):
            break
        if characters - len(word) > min(by_length):
            words.append(word)
            characters -= len(word) + 1
    return " ".join([*words, by_length.get(characters, fillers[0])])
