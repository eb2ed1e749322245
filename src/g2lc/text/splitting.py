"""Splits a text into sentences, so that joining the parts gives it back."""

import re
from bisect import bisect_right
from collections.abc import Sequence

from g2lc.text.english.inflection import FUNCTION_WORDS
from g2lc.text.markup import Span
from g2lc.text.sentence import split_words

QUOTED_LINE = re.compile(r"(?<=\n)[ \t]*>[ \t>]*")  # the margin of a quotation that is wrapped

_STOPS = frozenset(".!?")
_CLOSERS = frozenset(")]\"'”’»")
# Abbreviations that are not kept as one word: those that a number follows, and those that anything does.
_BEFORE_NUMBER = frozenset(
    "no nos p pp art sec ch vol ver v c ca op para tel ext ref est min max mar apr jun jul sep rs".split()
)
_SHORTENED = frozenset(
    "fig figs eq eqs approx cf al dept univ ave blvd rd assn bros govt resp incl excl viz messrs".split()
)
_WRAPPED = 45  # characters: a shorter line was not broken for its length
_INVISIBLE = "\f"  # white space that stands in for markup

Place = tuple[int, int]


def split_sentences(text: str) -> tuple[list[str], list[str]]:
    """Return the sentences of a text with no markup, and the white space before each and after the last."""
    return cut(text, sentence_places(text))


def cut(text: str, places: Sequence[Place]) -> tuple[list[str], list[str]]:
    """Return the text at these places, and what lies before each and after the last."""
    parts = []
    gaps = []
    done = 0
    for start, stop in places:
        gaps.append(text[done:start])
        parts.append(text[start:stop])
        done = stop
    gaps.append(text[done:])
    return parts, gaps


def sentence_places(text: str, spans: Sequence[Span] = ()) -> list[Place]:
    """Return where each sentence of a passage starts and stops, given its markup.

    A sentence ends at a stop before a capital, a digit or a quote, unless the stop is an abbreviation's. It also ends
    at a line break, unless the line was only wrapped.
    """
    places = _sentence_places(_masked(text, spans))
    if not any(span.kind == "open" for span in spans):
        return places
    return _with_wrappers(text, places, spans)


def _masked(text: str, spans: Sequence[Span]) -> str:
    """Return the text with each atom as a number, which no stop shortens, and with hidden markup as white space."""
    characters = list(re.sub("[\v\f]", "\n", text))
    for match in QUOTED_LINE.finditer(text):
        characters[match.start() : match.end()] = " " * len(match[0])
    for span in spans:
        filler = _INVISIBLE if span.is_hidden else "0"
        characters[span.start : span.stop] = filler * (span.stop - span.start)
    return "".join(characters)


def _sentence_places(text: str) -> list[Place]:
    """Return where each sentence of a masked text starts and stops."""
    places: list[Place] = []
    done = 0
    has_stopped = False  # whether the last words are a stop, and any quotes or brackets that close after it
    last = ""
    before_last = ""
    for spaced_word in split_words(text):
        word = spaced_word.lstrip()
        space = spaced_word.removesuffix(word)
        is_glued = not space.strip(_INVISIBLE)
        follows_stop = has_stopped and not is_glued and _can_open(word) and not _is_shortened(before_last, last, word)
        follows_break = "\n" in space and not _is_wrapped(text, done, space, last, word)

        start = done + len(space)
        done += len(spaced_word)
        if not places or follows_stop or follows_break:
            places.append((start, done))
        else:
            places[-1] = (places[-1][0], done)

        has_stopped = word in _STOPS or (has_stopped and is_glued and word in _CLOSERS)
        before_last = last
        last = word
    return places


def _can_open(word: str) -> bool:
    """Return whether a sentence can start with this word."""
    return word[0].isupper() or word[0].isdigit() or word[0] in '"“‘('


def _is_shortened(word: str, mark: str, following: str) -> bool:
    """Return whether a word and the mark after it are an abbreviation."""
    if mark != ".":
        return False
    return word.lower() in _SHORTENED or (following[0].isdigit() and word.lower() in _BEFORE_NUMBER)


def _is_wrapped(text: str, end: int, space: str, last: str, following: str) -> bool:
    """Return whether the line that ends at `end` with the word `last` was broken only for its length."""
    if space.count("\n") > 1 or last[-1:] in ".!?:":
        return False
    length = end - text.rfind("\n", 0, end)
    is_unfinished = last == "," or last in FUNCTION_WORDS
    if following[0].islower():
        return is_unfinished or length > _WRAPPED // 2
    return length > _WRAPPED and (is_unfinished or following.lower() not in FUNCTION_WORDS)


def _with_wrappers(text: str, places: Sequence[Place], spans: Sequence[Span]) -> list[Place]:
    """Widen each sentence that has one end of a wrapper inside it over the other end.

    Sentences are joined for that only if the wrapper is Markdown, half of which would be no markup to the parser.
    A lone tag or stand-in is still kept.
    """
    closer_stops = {span.start: span.stop for span in spans if span.kind == "close"}
    starts = [start for start, _ in places]
    stops = [stop for _, stop in places]
    ranges = list(places)
    for span in spans:
        if span.closer is None:
            continue
        # The wrapper touches the sentences from `first` to `last`.
        first = bisect_right(stops, span.start)
        last = bisect_right(starts, span.closer) - 1
        if first > last:
            continue
        has_end_inside = starts[first] < span.start or span.closer < stops[last]
        if has_end_inside and (first == last or text[span.start] in "*_~["):
            ranges.append((span.start, closer_stops[span.closer]))
    return _merged(ranges)


def _merged(ranges: Sequence[Place]) -> list[Place]:
    """Return the ranges in order, with those that overlap as one."""
    merged: list[Place] = []
    for start, stop in sorted(ranges):
        if merged and start < merged[-1][1]:
            merged[-1] = (merged[-1][0], max(stop, merged[-1][1]))
        else:
            merged.append((start, stop))
    return merged
