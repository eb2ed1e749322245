"""A first draft that obeys a request, found with no model. Failing to find one is how conflicts are found."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, cycle, islice

from g2lc import limits
from g2lc.constraints.frame import Frame, after, ending_after
from g2lc.errors import RequestError
from g2lc.text.inflection import uncapitalised
from g2lc.text.sentence import CLOSERS, OPENERS, Sentence, count_words, ends_sentence

_FILLERS = "and the people of this world can see that it is all very well for us to go there now".split()
_ARRANGEMENTS = 10_000  # how many the search for a tight fit may try


def skeleton(frame: Frame) -> Sentence:
    """The prefix, the bare keywords and the ending, with filler words only where they are needed."""
    request = frame.request
    if (draft := _complete(frame, request.prefix)) is not None:
        return draft
    parts = [f"the keyword {keyword.name}" for keyword in frame.matcher.keywords]
    parts += [f"the {name} {text!r}" for name in ("prefix", "suffix") if (text := getattr(request, name))]
    wanted = ", ".join(parts) or "a word"
    if request.max_words and _complete(Frame(replace(request, max_words=None)), request.prefix) is not None:
        beside = ", given avoid" if request.avoid else ""
        raise RequestError(f"max_words {request.max_words} leaves no room for {wanted}{beside}")
    cause = f"avoid {list(request.avoid[:10])} leaves" if request.avoid else "there is"
    raise RequestError(f"{cause} no way to write {wanted} together")


def repaired(frame: Frame, source: str) -> Sentence:
    """The source if it obeys the request, or else as much of it as can be kept in a draft that does."""
    draft = frame.draft(source)
    if frame.allows(draft):
        return draft
    request = frame.request
    body = source.removeprefix(request.prefix).removesuffix(request.suffix).strip()
    body = body if "" in frame.endings else re.sub(r"[\s.!?]+$", "", body)
    goes_on = request.prefix and not ends_sentence(request.prefix)
    begun, stages = request.prefix, []
    for word in (uncapitalised(Sentence(body)) if goes_on else frame.draft(body)).text.split():
        if not frame.matcher.avoided(longer := begun + after(begun, word)):
            stages.append(begun := longer)
    for begun in reversed(stages):
        fits = count_words(begun) + frame.words_owed(frame.missing(begun)) <= (request.max_words or 10**9)
        if fits and (found := _complete(frame, begun)) is not None:
            return found
    return skeleton(frame)


def _vocabulary(text: str) -> set[str]:
    return {piece.strip(OPENERS + CLOSERS).lower() for piece in text.split() if count_words(piece)}


def _fewest_new_words(frame: Frame, begun: str) -> int:
    """A lower bound on the words still to write, however the keywords share them."""
    keywords = [frame.matcher.keywords[index] for index in frame.missing(begun)]
    needed = set().union(*(set.intersection(*map(_vocabulary, keyword.forms)) for keyword in keywords))
    return len(needed - _vocabulary(f"{begun} {frame.request.suffix}"))


def _complete(frame: Frame, begun: str) -> Sentence | None:
    """Depth first, in the order typed, but first whatever meets most keywords with fewest words."""
    spare = chain(_FILLERS, map(str, range(limits.AVOID + len(_FILLERS))))  # avoid cannot hold them all
    fillers = list(islice((word for word in spare if not frame.matcher.avoided(word)), len(_FILLERS)))
    room = (frame.request.max_words or 10**9) - count_words(frame.request.suffix)
    if count_words(begun) + _fewest_new_words(frame, begun) > room:
        return None
    stack, seen, tried = [begun], set(), 0
    while stack and tried < _ARRANGEMENTS:
        text = stack.pop()
        missing = frame.missing(text)
        closings = _closings(frame, text, fillers) if len(missing) <= 1 else ()  # one may run on into the suffix
        if (draft := next(filter(frame.allows, closings), None)) is not None:
            return draft
        options = []
        for addition, index in frame.advances(text, missing).items():
            ways = chain([text + addition], (f"{text} {filler}{addition}".lstrip() for filler in fillers))
            longer = next((way for way in ways if not frame.matcher.avoided(way)), None)
            if longer is not None and (words := count_words(longer)) <= room:
                left = frame.missing(longer)
                state = (left, words, tuple(longer.split()[-2:]))
                joins_suffix = len(left) == 1 and not text.endswith(addition) and bool(frame.request.suffix)
                if state not in seen and (len(left) < len(missing) or joins_suffix):
                    seen.add(state)
                    options.append((len(left), words - frame.matcher.keywords[index].words, longer))
        tried += max(1, len(missing))
        stack += [longer for *_, longer in sorted(options, key=lambda option: option[:2])[::-1]]
    return None


def _closings(frame: Frame, text: str, fillers: list[str]) -> Iterator[Sentence]:
    ending = frame.endings[0]
    short = max(0, frame.request.min_words - count_words(f"{text} {ending}"))
    for extra in range(short, short + 2):
        for offset in range(len(fillers) if extra else 1):
            padding = list(islice(cycle(fillers), offset, offset + extra))
            padded = text + after(text, " ".join(padding)) if padding else text
            yield Sentence(padded + ending_after(padded, ending))
            if padding and ending == frame.request.suffix:  # so as not to part a phrase from the suffix
                front, rest = frame.request.prefix, text[len(frame.request.prefix) :].strip()
                padded = front + after(front, " ".join([*padding, rest]).strip())
                yield Sentence(padded + ending_after(padded, ending))
