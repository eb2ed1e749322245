"""Finds the markup inside a passage: what must come through a rewrite whole.

In a document, the format's parser has put a stand-in for each piece of its markup. In any other text, the Markdown
parser finds what people type. In both, patterns add what no parser marks, such as paths and placeholders.
"""

import html
import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

import regex

from g2lc.text import stand_ins
from g2lc.text.english.spelling import is_foreign
from g2lc.text.inline_markdown import Element, markdown_elements
from g2lc.text.markup_patterns import EMOJI, PRINTF, markup_pattern
from g2lc.text.sentence import is_mark

Kind = Literal[
    "atom",  # stands like a word: code, a URL, a placeholder
    "annotation",  # Rasa's: an atom that reads as its value
    "foreign",  # words in another script: prose to a rule, but an atom to the models
    "spacing",  # an entity for a no-break space or a soft hyphen, inside a phrase
    "ornament",  # stands for nothing: an emoji, a comment, a footnote's mark
    "open",  # the start of a wrapper, such as emphasis or a link
    "close",
]
Syntax = Literal["none", "parsed", "typed"]  # what markup a text may hold: none, stand-ins, or all that people type

BLOCK_TAGS = frozenset(
    "p div li ul ol dl dt dd h1 h2 h3 h4 h5 h6 td th tr table br hr title blockquote body html section".split()
)
UNNUMBERED = re.compile(rf"%{PRINTF}|\{{\}}")  # placeholders that are filled in order

_WORDLESS_TAGS = BLOCK_TAGS | {"img", "input", "wbr"}
_CODE_TAGS = frozenset("code kbd pre samp script style var".split())
_TAG_NAME = re.compile(r"</?([\w:.-]+)")
_REST_OF_PATH = re.compile(r"[./]\w")
_QUOTATION = re.compile(r'"([^"\n]{3,500})"|“([^”\n]{3,500})”|«([^»\n]{3,500})»|„([^“”\n]{3,500})[“”]')
_DATA = re.compile(r"\s|:.*[\"']|^\{[\"']")  # marks braces that hold JSON or prose, and so are no placeholder
_NESTING = 64  # openers among which a closer looks for its own


class Span(NamedTuple):
    """A piece of markup. An annotation or a spacing reads as its `value`. An opener knows where its `closer` starts."""

    start: int
    stop: int
    kind: Kind
    value: str = ""
    closer: int | None = None

    @property
    def is_atom(self) -> bool:
        """Whether it stands like a word, which no rule reaches into."""
        return self.kind in ("atom", "annotation")

    @property
    def is_hidden(self) -> bool:
        """Whether it is no part of the text that a reader sees."""
        return self.kind in ("open", "close", "ornament")


class _Delimiter(NamedTuple):
    """One end of a wrapper. It has the same `name` as its other end. If it has none, its kind is `alone`."""

    start: int
    stop: int
    name: object
    opens: bool
    alone: Kind = "ornament"


@lru_cache(maxsize=256)
def inline_markup(text: str, protect: tuple[str, ...] = (), syntax: Syntax = "typed") -> tuple[Span, ...]:
    """Return the markup of a text, in order: the kinds of that `syntax`, and matches of the patterns to `protect`."""
    protected = _protected(text, protect)
    if syntax == "none":
        return tuple(protected)
    masked = blanked(text, protected, "x")
    found = _paired(_tokens(masked, is_typed=syntax == "typed"))
    spans = _outermost([*found, *protected])
    # The masks must not show in an annotation's value.
    return tuple(_with_value(text, span) if span.kind == "annotation" else span for span in spans)


def _with_value(text: str, annotation: Span) -> Span:
    """Return the annotation with its value, which follows its bracket, as this text has it."""
    start = annotation.start + len("[")
    return annotation._replace(value=text[start : start + len(annotation.value)])


def _protected(text: str, patterns: Sequence[str]) -> list[Span]:
    """Return the matches of a user's patterns as atoms. Matches that overlap are one atom."""
    matches = [match for pattern in patterns for match in re.finditer(pattern, text)]
    return _outermost(Span(match.start(), match.end(), "atom") for match in matches if match[0].strip())


def _outermost(spans: Iterable[Span]) -> list[Span]:
    """Return the spans in order, where each takes in any span that starts inside it."""
    kept: list[Span] = []
    for span in sorted(spans, key=lambda span: (span.start, -span.stop)):
        if not kept or kept[-1].stop <= span.start:
            kept.append(span)
        elif kept[-1].stop < span.stop:
            kept[-1] = kept[-1]._replace(stop=span.stop)
    return kept


def _tokens(text: str, is_typed: bool) -> Iterator[Span | _Delimiter]:
    """Yield the parser's elements and the patterns' matches, in order. Of two that overlap, the first wins."""
    pattern = markup_pattern(is_typed)
    elements = deque(markdown_elements(text) if is_typed else ())
    text = _with_emphasis_as_asterisks(text, elements)
    match = pattern.search(text)
    while match or elements:
        if match is None or (elements and _comes_first(elements[0], match)):
            token = _parsed_token(text, elements.popleft())
        else:
            token = _matched_token(match)
        while elements and elements[0].start < token.stop:
            token = token._replace(stop=max(token.stop, elements.popleft().stop))
        yield token
        if match and match.start() < token.stop:
            match = pattern.search(text, token.stop)


def _with_emphasis_as_asterisks(text: str, elements: Iterable[Element]) -> str:
    """Return the text with asterisks for the marks of emphasis, which the patterns would read as part of a name.

    Those in a path or a file's name stay: "_@name_" is emphasis, but "__init__.py" is not.
    """
    marks = []
    for element in elements:
        if element.pair is None or text[element.start] not in "_~":
            continue
        start, stop = element.pair
        is_in_path = text[start - 1 : start] == "/" or _REST_OF_PATH.match(text, stop)
        if not is_in_path:
            marks.append(element)
    return blanked(text, marks, "*")


def _comes_first(element: Element, match: regex.Match[str]) -> bool:
    """Return whether the parser's element goes before a pattern's match. If both start together, the longer does."""
    if element.start != match.start():
        return element.start < match.start()
    stop = element.pair[1] if element.kind == "open" and element.pair else element.stop
    return stop >= match.end() and match.lastgroup != "annotation"


def _parsed_token(text: str, element: Element) -> Span | _Delimiter:
    """Return the token for an element of Markdown."""
    start = element.start
    stop = element.stop
    if element.kind in ("open", "close"):
        return _Delimiter(start, stop, element.pair, opens=element.kind == "open")
    if element.kind == "html":
        return _tag_token(text[start:stop], start, stop)
    if element.kind == "entity" and text[start - 1 : start].isalnum() and text[stop : stop + 1].isalnum():
        character = html.unescape(text[start:stop])
        if character in ("\N{NO-BREAK SPACE}", "\N{NARROW NO-BREAK SPACE}", "\N{SOFT HYPHEN}"):
            return Span(start, stop, "spacing", character)
    return Span(start, stop, "atom")


def _matched_token(match: regex.Match[str]) -> Span | _Delimiter:
    """Return the token for a match of `markup_pattern`."""
    start, stop = match.span()
    if match.lastgroup == "stand_in":
        kind, number = stand_ins.meaning_of(match[0])
        if kind in ("open", "close"):
            return _Delimiter(start, stop, number, opens=kind == "open")
        return Span(start, stop, kind)
    if match.lastgroup == "tag":
        return _tag_token(match[0], start, stop)
    if match.lastgroup == "annotation" and is_mark(match["value"]):
        return Span(start, stop, "atom")
    if match.lastgroup == "annotation":
        return Span(start, stop, "annotation", match["value"])
    if match.lastgroup == "foreign":
        return Span(start, stop, "foreign")
    return Span(start, stop, "atom" if match.lastgroup == "atom" else "ornament")


def _tag_token(tag: str, start: int, stop: int) -> Span | _Delimiter:
    """Return the token for a tag or a comment. A tag that is never closed may be a placeholder, such as <name>."""
    named = _TAG_NAME.match(tag)
    if named is None:
        return Span(start, stop, "ornament" if tag.startswith("<!--") else "atom")
    name = named[1].lower()
    if tag.startswith("</"):
        return _Delimiter(start, stop, name, opens=False)
    if tag.endswith("/>"):
        return Span(start, stop, "ornament")
    return _Delimiter(start, stop, name, opens=True, alone="ornament" if name in _WORDLESS_TAGS else "atom")


def _paired(tokens: Iterable[Span | _Delimiter]) -> Iterator[Span]:
    """Yield the spans of the tokens, in any order. Delimiters that nest well become openers and closers."""
    waiting: list[_Delimiter] = []
    for token in tokens:
        if isinstance(token, Span):
            yield token
        elif token.opens:
            waiting.append(token)
        elif any(opener.name == token.name for opener in waiting[-_NESTING:]):
            while waiting[-1].name != token.name:
                yield _alone(waiting.pop())
            yield from _wrapper(waiting.pop(), token)
        else:
            yield _alone(token)
    for opener in waiting:
        yield _alone(opener)


def _wrapper(opener: _Delimiter, closer: _Delimiter) -> list[Span]:
    """Return the spans of a pair of delimiters. An element that holds code is one atom."""
    if opener.name in _CODE_TAGS:
        return [Span(opener.start, closer.stop, "atom")]
    return [Span(opener.start, opener.stop, "open", closer=closer.start), Span(closer.start, closer.stop, "close")]


def _alone(delimiter: _Delimiter) -> Span:
    return Span(delimiter.start, delimiter.stop, delimiter.alone)


def with_foreign_quotations(text: str, spans: Sequence[Span]) -> tuple[Span, ...]:
    """Return the markup with foreign words as atoms, and with each quotation in another language as one atom."""
    found = [span._replace(kind="atom") if span.kind == "foreign" else span for span in spans]
    for match in _QUOTATION.finditer(text):
        start, stop = match.span(match.lastindex or 0)
        if not is_foreign(text[start:stop]):
            continue
        touched = [span for span in found if span.start < stop and start < span.stop]
        kinds = [span.kind for span in touched]
        are_inside = all(start <= span.start and span.stop <= stop for span in touched)
        if are_inside and kinds.count("open") == kinds.count("close"):
            found = [span for span in found if span not in touched]
            found.append(Span(start, stop, "atom"))
    return tuple(sorted(found))


def with_emoji_as_words(text: str, spans: Sequence[Span]) -> tuple[Span, ...]:
    """Return the markup with each emoji that stands between two words as an atom. It may be a word: "We ❤️ you"."""
    return tuple(span._replace(kind="atom") if _is_an_inner_emoji(text, span) else span for span in spans)


def _is_an_inner_emoji(text: str, span: Span) -> bool:
    if span.kind != "ornament":
        return False
    before = text[max(0, span.start - 2) : span.start]
    after = text[span.stop : span.stop + 2]
    is_between_words = re.fullmatch(r"\w  \w", before + after) is not None
    return is_between_words and regex.fullmatch(EMOJI, text[span.start : span.stop]) is not None


def placeholders(text: str) -> list[str]:
    """Return the places in a text that a program fills in, such as `{name}` and `%s`, in order."""
    atoms = [text[span.start : span.stop] for span in inline_markup(text) if span.kind == "atom"]
    return [atom for atom in atoms if atom[0] in "{%$:" and not _DATA.search(atom)]


def blanked(text: str, spans: Sequence[Span | Element], filler: str) -> str:
    """Return the text with each character of these spans, which are in order, replaced by the filler."""
    parts = []
    done = 0
    for span in spans:
        parts.append(text[done : span.start])
        parts.append(filler * (span.stop - span.start))
        done = span.stop
    parts.append(text[done:])
    return "".join(parts)
