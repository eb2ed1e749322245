"""The one type for a text that was read from a source, with its places there and its markup."""

import re
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from g2lc.text.markup import Span
from g2lc.text.splitting import QUOTED_LINE

_SOFT_HYPHEN = "\u00ad"
_LETTER_WITH_SOFT_HYPHEN = re.compile(rf"(\w){_SOFT_HYPHEN}+(?=\w)")
_CONTINUATION_BYTE = re.compile(rb"[\x80-\xbf]")  # in UTF-8, any byte of a character but its first

Replacement = tuple[int, int, str]  # a range of an excerpt's text, and the text that is read in its place


@dataclass(slots=True)
class Excerpt:
    """A text in which each character knows its place in the source.

    Character `i` of `text` is written from `starts[i]` to `stops[i]` of the source. That is several characters for
    an entity or an escape, and markup that is not in the text leaves a gap. No method changes an excerpt.

    Parsers slice and join excerpts to make a passage. `without_markup` then gives the text that a reader sees, and
    notes in `markup` the spans that it had, in order and at their places in the source.
    """

    text: str
    starts: Sequence[int]
    stops: Sequence[int]
    markup: Sequence[Span] = ()

    @classmethod
    def whole(cls, source: str) -> "Excerpt":
        """Return all of a source, as it is written."""
        return cls(source, range(len(source)), range(1, len(source) + 1))

    @classmethod
    def covering(cls, text: str, start: int, stop: int) -> "Excerpt":
        """Return a text that stands for a range of the source as a whole."""
        return cls(text, [start] * len(text), [stop] * len(text))

    @classmethod
    def joined(cls, parts: Iterable["Excerpt"], markup: Sequence[Span] = ()) -> "Excerpt":
        """Return the parts, which have the same source, as one excerpt with this markup."""
        filled = [part for part in parts if part.text]
        if len(filled) == 1:
            return cls(filled[0].text, filled[0].starts, filled[0].stops, markup)
        starts = array("i")
        stops = array("i")
        for part in filled:
            starts.extend(part.starts)
            stops.extend(part.stops)
        return cls("".join(part.text for part in filled), starts, stops, markup)

    def __len__(self) -> int:
        return len(self.text)

    def __getitem__(self, part: slice) -> "Excerpt":
        return Excerpt(self.text[part], self.starts[part], self.stops[part], self.markup)

    # Places in the source

    @property
    def start(self) -> int:
        """Where the excerpt starts in the source."""
        return self.starts[0]

    @property
    def stop(self) -> int:
        """Where the excerpt stops in the source."""
        return self.stops[-1]

    def source_span(self, start: int, stop: int) -> tuple[int, int]:
        """Return the range of the source in which a range of the text, which is not empty, is written."""
        return self.starts[start], self.stops[stop - 1]

    def index_at(self, place: int) -> int:
        """Return the index of the first character that is written at or after a place in the source."""
        return bisect_left(self.starts, place)

    # Slicing and replacing

    def read_as(self, text: str) -> "Excerpt":
        """Return another text in this one's place."""
        if text == self.text or not self.text:
            return self
        return Excerpt.covering(text, self.start, self.stop)

    def replaced(self, replacements: Iterable[Replacement]) -> "Excerpt":
        """Return the excerpt with each of these ranges, which are in order, read as another text."""
        parts = []
        done = 0
        for start, stop, text in replacements:
            parts.append(self[done:start])
            if text:
                parts.append(self[start:stop].read_as(text))
            done = max(done, stop)
        if not parts:
            return self
        parts.append(self[done:])
        return Excerpt.joined(parts, self.markup)

    def sub(self, pattern: str | re.Pattern[str], new: str | Callable[[re.Match[str]], str]) -> "Excerpt":
        """Return the excerpt with each match of a pattern read as a text, or as a function's result for the match."""
        matches = re.finditer(pattern, self.text)
        if isinstance(new, str):
            return self.replaced((match.start(), match.end(), new) for match in matches)
        return self.replaced((match.start(), match.end(), new(match)) for match in matches)

    def stripped(self) -> "Excerpt":
        """Return the excerpt without the white space at its ends."""
        return self[len(self.text) - len(self.text.lstrip()) : len(self.text.rstrip())]

    def split(self, pattern: str | re.Pattern[str]) -> Iterator["Excerpt"]:
        """Yield what lies between the matches of a pattern."""
        done = 0
        for match in re.finditer(pattern, self.text):
            yield self[done : match.start()]
            done = match.end()
        yield self[done:]

    def lines(self) -> list["Excerpt"]:
        """Return the lines, each with its line break."""
        return [self[line.start() : line.end()] for line in re.finditer(r".*\n|.+", self.text)]

    def by_bytes(self) -> Callable[[int, int], "Excerpt"]:
        """Return a function that gives the part between two offsets in UTF-8, as parsers count them."""
        if self.text.isascii():
            return lambda start, stop: self[start:stop]
        continuations = array("i", (byte.start() for byte in _CONTINUATION_BYTE.finditer(self.text.encode())))

        def index_of(offset: int) -> int:
            return offset - bisect_right(continuations, offset)

        return lambda start, stop: self[index_of(start) : index_of(stop)]

    # Markup

    def without_markup(self, spans: Sequence[Span]) -> "Excerpt":
        """Return the text as a reader sees it, given the spans of its markup.

        Wrappers, ornaments, the margins of a quotation and soft hyphens go. Atoms stay as they are written.
        """
        replacements = [(match.start(), match.end(), "") for match in QUOTED_LINE.finditer(self.text)]
        for span in spans:
            if span.is_hidden:
                replacements.append((span.start, span.stop, ""))
            elif span.kind == "spacing":
                replacements.append((span.start, span.stop, span.value))

        markup = [self._in_source(span) for span in spans]
        prose = Excerpt(self.text, self.starts, self.stops, markup).replaced(sorted(replacements))
        if _SOFT_HYPHEN in prose.text:
            # The letter takes the hyphen in, so that a change of the word replaces the hyphen too.
            return prose.sub(_LETTER_WITH_SOFT_HYPHEN, lambda match: match[1])
        return prose

    def _in_source(self, span: Span) -> Span:
        """Return a span of the text as a span of the source."""
        closer = None if span.closer is None else self.starts[span.closer]
        return Span(self.starts[span.start], self.stops[span.stop - 1], span.kind, span.value, closer)

    @property
    def atoms(self) -> list[Span]:
        """The markup that stands like a word, at its places in the text."""
        atoms = [span for span in self.markup if span.is_atom]
        return [Span(self.index_at(atom.start), self.index_at(atom.stop), "atom") for atom in atoms]

    def is_in_atom(self, index: int) -> bool:
        """Return whether a character of the text belongs to markup that stands like a word."""
        place = self.starts[index]
        count = bisect_right(self.markup, place, key=lambda span: span.start)
        if count == 0:
            return False
        span = self.markup[count - 1]
        return span.is_atom and place < span.stop
