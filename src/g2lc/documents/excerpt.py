"""An excerpt: text as a reader or a parser sees it, in which each character knows its place in the source."""

import re
from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Excerpt:
    """Character i of `text` is written from `starts[i]` to `stops[i]` in the source: an entity takes several."""

    text: str
    starts: Sequence[int]
    stops: Sequence[int]

    @classmethod
    def whole(cls, source: str) -> "Excerpt":
        return cls(source, range(len(source)), range(1, len(source) + 1))

    @classmethod
    def covering(cls, text: str, start: int, stop: int) -> "Excerpt":
        """A text that stands for a stretch of the source as a whole."""
        return cls(text, [start] * len(text), [stop] * len(text))

    @classmethod
    def joined(cls, parts: Iterable["Excerpt"]) -> "Excerpt":
        filled = [part for part in parts if part.text]
        if len(filled) == 1:
            return filled[0]
        starts, stops = array("i"), array("i")
        for part in filled:
            starts.extend(part.starts)
            stops.extend(part.stops)
        return cls("".join(part.text for part in filled), starts, stops)

    def __len__(self) -> int:
        return len(self.text)

    def __getitem__(self, part: slice) -> "Excerpt":
        return Excerpt(self.text[part], self.starts[part], self.stops[part])

    @property
    def start(self) -> int:
        return self.starts[0]

    @property
    def stop(self) -> int:
        return self.stops[-1]

    def read_as(self, text: str) -> "Excerpt":
        """Another text in this one's place."""
        return self if text == self.text or not self.text else Excerpt.covering(text, self.start, self.stop)

    def stripped(self) -> "Excerpt":
        return self[len(self.text) - len(self.text.lstrip()) : len(self.text.rstrip())]

    def sub(self, pattern: str | re.Pattern[str], new: str | Callable[[re.Match[str]], str]) -> "Excerpt":
        """With each match of a pattern read as another text."""
        parts, done = [], 0
        for match in re.finditer(pattern, self.text):
            text = new if isinstance(new, str) else new(match)
            parts += [self[done : match.start()], self[match.start() : match.end()].read_as(text)]
            done = match.end()
        return Excerpt.joined([*parts, self[done:]])

    def split(self, pattern: str | re.Pattern[str]) -> Iterator["Excerpt"]:
        """What lies between the matches of a pattern."""
        done = 0
        for match in re.finditer(pattern, self.text):
            yield self[done : match.start()]
            done = match.end()
        yield self[done:]

    def lines(self) -> list["Excerpt"]:
        """Each with its "\\n"."""
        return [self[line.start() : line.end()] for line in re.finditer(r".*\n|.+", self.text)]

    def by_bytes(self) -> Callable[[int, int], "Excerpt"]:
        """A function that gives the part between two offsets in UTF-8, as parsers count them."""
        if self.text.isascii():
            return lambda start, stop: self[start:stop]
        places = array("i", (at for at, character in enumerate(f"{self.text} ") for _ in character.encode()))
        return lambda start, stop: self[places[start] : places[stop]]
