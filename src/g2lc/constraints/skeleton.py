"""A first draft that obeys a request, found with no model. Failing to find one is how conflicts are found."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import cycle, islice

from g2lc.constraints.frame import Frame, after, ending_after
from g2lc.errors import RequestError
from g2lc.text.sentence import Sentence, count_words

_FILLERS = "and the people of this world can see that it is all very well for us to go there now".split()
_ARRANGEMENTS = 5_000  # how many the search for a tight fit may try


def skeleton(frame: Frame) -> Sentence:
    """The prefix, the bare keywords and the ending, with filler words only where they are needed."""
    request = frame.request
    if (draft := _complete(frame, request.prefix, request.max_words)) is not None:
        return draft
    parts = [f"the keyword {keyword.name}" for keyword in frame.matcher.keywords]
    parts += [f"the {name} {text!r}" for name in ("prefix", "suffix") if (text := getattr(request, name))]
    roomy = Frame(replace(request, max_words=None))
    if request.max_words and (draft := _complete(roomy, request.prefix, None)) is not None:
        spacing = " with words between them because of avoid" if _has_fillers(roomy, draft) else ""
        raise RequestError(f"max_words {request.max_words} leaves no room for {', '.join(parts)}{spacing}")
    raise RequestError(f"avoid {list(request.avoid[:10])} leaves no way to write {', '.join(parts) or 'a word'}")


def _has_fillers(frame: Frame, draft: Sentence) -> bool:
    bare = count_words(frame.request.prefix) + frame.words_owed(frame.missing(frame.request.prefix))
    return count_words(draft.text) > max(bare, frame.request.min_words)


def repaired(frame: Frame, source: str) -> Sentence:
    """The source if it obeys the request, or else as much of it as can be kept in a draft that does."""
    draft = frame.draft(source)
    if frame.allows(draft):
        return draft
    request = frame.request
    body = source.removeprefix(request.prefix).removesuffix(request.suffix).strip()
    body = body if frame.endings == ("",) else re.sub(r"[\s.!?]+$", "", body)
    begun, stages = request.prefix, []
    for word in frame.draft(body).text.split():
        if not frame.matcher.avoided(longer := begun + after(begun, word)):
            stages.append(begun := longer)
    for begun in reversed(stages):
        fits = count_words(begun) + frame.words_owed(frame.missing(begun)) <= (request.max_words or 10**9)
        if fits and (found := _complete(frame, begun, request.max_words)) is not None:
            return found
    return skeleton(frame)


def _complete(frame: Frame, begun: str, max_words: int | None) -> Sentence | None:
    """Depth first, in the order typed, but first whatever meets most keywords with fewest words."""
    fillers = [word for word in _FILLERS if not frame.matcher.avoided(word)]
    room = (max_words or 10**9) - count_words(frame.request.suffix)
    stack, seen = [begun], set()
    for _ in range(_ARRANGEMENTS):
        if not stack:
            break
        text = stack.pop()
        missing = frame.missing(text)
        if len(missing) <= 1:  # the last one may run on into the suffix
            for draft in _closings(frame, text, fillers):
                if frame.allows(draft):
                    return draft
        options = []
        for addition, index in frame.advances(text, missing).items():
            ways = (text + addition, *(f"{text} {filler}{addition}".lstrip() for filler in fillers))
            longer = next((way for way in ways if not frame.matcher.avoided(way)), None)
            if longer is not None and (words := count_words(longer)) <= room:
                left = frame.missing(longer)
                state = (left, words, tuple(longer.split()[-2:]))
                joins_suffix = len(left) == 1 and not text.endswith(addition) and bool(frame.request.suffix)
                if state not in seen and (len(left) < len(missing) or joins_suffix):
                    seen.add(state)
                    options.append((len(left), words - frame.matcher.keywords[index].words, longer))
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
