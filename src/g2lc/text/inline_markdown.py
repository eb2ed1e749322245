"""Finds the inline Markdown of a text that has no file round it, such as a row, with CommonMark's parser."""

import re
import unicodedata
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

_MARKDOWN_CHARACTER = re.compile(r"[*_~`\[<&\\]")
_PARAGRAPH = re.compile(r"(?:.+\n?)+")
_NOT_PRINTABLE_ASCII = re.compile(r"[^ -~]")
# A row has no definitions for its reference links, and a link's target may hold spaces, as in "({{ url }})".
_LOOSE_TARGET = re.compile(r"""(?<=\])(?:\[[\w -]*\](?!\()|\([^()"`]{0,2000}\))""")
_LINE_START = "x "  # after this, nothing starts a list, a heading or a block of code or HTML

ElementKind = Literal["atom", "entity", "html", "open", "close"]


class Element(NamedTuple):
    """A piece of Markdown. The two ends of emphasis or of a link have the same `pair`: the range of the whole."""

    start: int
    stop: int
    kind: ElementKind
    pair: tuple[int, int] | None = None


def markdown_elements(text: str) -> list[Element]:
    """Return the inline Markdown of a text, in order. Code, images, autolinks and escapes are atoms."""
    elements: list[Element] = []
    for paragraph in _PARAGRAPH.finditer(text):
        if _MARKDOWN_CHARACTER.search(paragraph[0]):
            elements += _read_paragraph(text, paragraph.start(), paragraph.end())
    return sorted(elements)


def _read_paragraph(text: str, start: int, stop: int) -> Iterator[Element]:
    """Yield the elements of one paragraph of a text, in any order."""
    events = _events(text, start, stop)
    done = start  # up to here, everything has been read
    for kind, value, event_start, event_stop in events:
        if kind == "Start" and _is_atom(value):
            _skip_content(events)
            yield Element(event_start, event_stop, "atom")
        elif kind == "Start":
            done = event_start + _opener_width(text, value, event_start)
            yield Element(event_start, done, "open", (event_start, event_stop))
            continue
        elif kind == "End":
            yield Element(done, event_stop, "close", (event_start, event_stop))
        elif kind == "Code":
            yield Element(event_start, event_stop, "atom")
        elif kind == "InlineHtml":
            yield Element(event_start, event_stop, "html")
        elif text[done:event_start] == "\\":  # the parser reports an escaped character without its backslash
            yield Element(done, event_start + 1, "atom")
        elif text.startswith("&", event_start) and len(value) < event_stop - event_start:
            yield Element(event_start, event_stop, "entity")
        done = event_stop


def _events(text: str, start: int, stop: int) -> Iterator[tuple[str, Any, int, int]]:
    """Yield the kind, the value and the range of each of the parser's events inside one paragraph of a text."""
    import pyromark  # a task without a source does not need it

    line = _LINE_START + _as_one_ascii_line(text[start:stop])
    offset = start - len(_LINE_START)
    events = list(pyromark.events_with_range(line, options=pyromark.Options.ENABLE_STRIKETHROUGH))
    for event, place in events[1:-1]:  # the first and the last are the paragraph's own
        assert isinstance(event, dict)  # only line breaks and rules have no value
        ((kind, value),) = event.items()
        yield kind, value, max(start, offset + place["start"]), offset + place["end"]


def _as_one_ascii_line(paragraph: str) -> str:
    """Return a line of the same length and the same inline markup, in which the parser's bytes are characters."""
    line = _NOT_PRINTABLE_ASCII.sub(lambda match: _ascii_of_same_class(match[0]), paragraph)
    return _LOOSE_TARGET.sub(lambda match: "(" + "0" * (len(match[0]) - 2) + ")", line)


def _ascii_of_same_class(character: str) -> str:
    """Return a space, a mark or a digit. CommonMark's rules for emphasis tell only these three classes apart."""
    if character.isspace():
        return " "
    is_punctuation = unicodedata.category(character)[0] in "PS"
    return "," if is_punctuation else "0"


def _is_atom(tag: Any) -> bool:
    """Return whether the tag of a start event is that of an image or an autolink."""
    if isinstance(tag, str):
        return False
    return "Image" in tag or tag["Link"]["link_type"] in ("Autolink", "Email")


def _skip_content(events: Iterator[tuple[str, Any, int, int]]) -> None:
    """Take the events up to the end of the element that has just started."""
    depth = 1
    while depth:
        kind = next(events)[0]
        if kind == "Start":
            depth += 1
        elif kind == "End":
            depth -= 1


def _opener_width(text: str, tag: Any, start: int) -> int:
    """Return how many characters open the emphasis or the link that starts here."""
    if tag == "Strong" or (tag == "Strikethrough" and text.startswith("~~", start)):
        return 2
    return 1
