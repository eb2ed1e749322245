"""A text of several sentences, cut so that joining the parts gives it back."""

import re
from collections.abc import Sequence

from g2lc.text.english.inflection import FUNCTION_WORDS
from g2lc.text.markup import Span
from g2lc.text.sentence import split_words

_STOP = re.compile(r"[.!?]")
_CLOSING = re.compile(r"[.!?)\]\"'”’»]")
# Abbreviations that are not kept as one word: those that a number follows, and those that anything does.
_BEFORE_NUMBER = frozenset(
    "no nos p pp art sec ch vol ver v c ca op para tel ext ref est min max mar apr jun jul sep rs".split()
)
_SHORTENED = frozenset(
    "fig figs eq eqs approx cf al dept univ ave blvd rd assn bros govt resp incl excl viz messrs".split()
)
_WRAPPED = 45  # characters: a shorter line was not broken for its length
_INVISIBLE = "\f"  # white space that stands in for markup
QUOTED_LINE = re.compile(r"(?<=\n)[ \t]*>[ \t>]*")  # the margin of a quotation that is wrapped


def split_sentences(text: str) -> tuple[list[str], list[str]]:
    """The sentences of a text with no markup, and the white space before each and after the last."""
    return cut(text, sentence_places(text))


def cut(text: str, places: Sequence[tuple[int, int]]) -> tuple[list[str], list[str]]:
    """The text at these places, and what lies before each and after the last."""
    edges = [0, *(edge for place in places for edge in place), len(text)]
    gaps = zip(edges[::2], edges[1::2], strict=True)
    return [text[start:stop] for start, stop in places], [text[start:stop] for start, stop in gaps]


def sentence_places(text: str, spans: Sequence[Span] = ()) -> list[tuple[int, int]]:
    """Where each sentence of a passage starts and stops, given its markup.

    A sentence ends at a stop that is no abbreviation's before a capital, a digit or a quote, and at a line break
    unless the line was only wrapped.
    """
    return _with_wrappers(_sentence_places(_masked(text, spans)), spans)


def _masked(text: str, spans: Sequence[Span]) -> str:
    """The text with every piece of markup as a number, which no stop shortens, or as white space of its length."""
    characters = list(re.sub("[\v\f]", "\n", text))
    for start, stop in (match.span() for match in QUOTED_LINE.finditer(text)):
        characters[start:stop] = " " * (stop - start)
    for start, stop, kind, *_ in spans:
        characters[start:stop] = (_INVISIBLE if kind in ("open", "close", "ornament") else "0") * (stop - start)
    return "".join(characters)


def _sentence_places(text: str) -> list[tuple[int, int]]:
    places: list[tuple[int, int]] = []
    at, stopped, last, before_last = 0, False, "", ""
    for word in split_words(text):
        bare = word.lstrip()
        space, start = word.removesuffix(bare), at + len(word) - len(bare)
        opens = bool(space.strip(_INVISIBLE)) and (bare[0].isupper() or bare[0].isdigit() or bare[0] in '"“‘(')
        shortened = last == "." and before_last.lower() in (
            _SHORTENED | _BEFORE_NUMBER if bare[0].isdigit() else _SHORTENED
        )
        broken = "\n" in space and not _is_wrapped(text, at, space, last, bare)
        at += len(word)
        if not places or broken or (stopped and opens and not shortened):
            places.append((start, at))
        else:
            places[-1] = places[-1][0], at
        stopped = bool(_STOP.fullmatch(bare) or (stopped and not space.strip(_INVISIBLE) and _CLOSING.fullmatch(bare)))
        last, before_last = bare, last
    return places


def _is_wrapped(text: str, end: int, space: str, last: str, following: str) -> bool:
    if space.count("\n") > 1 or last[-1:] in ".!?:":
        return False
    length = end - text.rfind("\n", 0, end)
    unfinished = last == "," or last in FUNCTION_WORDS
    return (
        (length > _WRAPPED // 2 or unfinished)
        if following[0].islower()
        else length > _WRAPPED and (unfinished or following.lower() not in FUNCTION_WORDS)
    )


def _with_wrappers(places: list[tuple[int, int]], spans: Sequence[Span]) -> list[tuple[int, int]]:
    """Each sentence, widened so that emphasis or a link that has one end inside it has both."""
    closers = {span.start: span for span in spans if span.kind == "close"}
    opening = {span.stop: span for span in spans if span.kind == "open"}
    closed = {span.closer: span for span in opening.values()}
    widened = []
    for start, stop in places:
        first, last, edge = start, stop, start
        while (opener := opening.get(edge)) is not None:
            edge = opener.start
            first = edge if (opener.closer or 0) < stop else first
        edge = stop
        while (closer := closers.get(edge)) is not None:
            edge = closer.stop
            last = edge if closed[closer.start].start >= first else last
        while (opener := opening.get(first)) is not None and (opener.closer or 0) < last:
            first = opener.start
        widened.append((first, last))
    return widened
