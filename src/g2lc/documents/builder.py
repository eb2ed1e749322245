"""What every format's parser writes to: it gathers passages, and obeys the comments that switch g2lc off."""

import re

from g2lc.documents.document import Document, Escape, Passage
from g2lc.documents.excerpt import Excerpt
from g2lc.text.stand_ins import STAND_IN, StandIn, stand_in

_SWITCH = re.compile(r"\W*g2lc:\s*(off|on|ignore)\b")


class Builder:
    """Takes a document's prose and markup in the order of the source."""

    def __init__(self, document: Document, escape: Escape = str) -> None:
        self.document, self.escape = document, escape
        self.outline = document.outline = []
        self.is_heading = False
        self.ignores_next = False
        self._ignored_until, self._is_off = 0, False
        self._pieces: list[tuple[StandIn | None, int, Excerpt]] = []  # None is prose; a closer has its opener's index
        self._open: dict[str, list[int]] = {}

    def text(self, excerpt: Excerpt) -> None:
        """Prose, unless it is switched off."""
        if not excerpt.text:
            return
        if self.ignores_next and excerpt.text.strip():
            self.ignores_next, self._ignored_until = False, -1  # to the end of the passage
        if self._is_off or self._ignored_until < 0 or excerpt.start < self._ignored_until:
            self.atom(excerpt.stripped())
            return
        done = 0
        for match in STAND_IN.finditer(excerpt.text):
            self._add(None, excerpt[done : match.start()])
            self.atom(excerpt[match.start() : match.end()])
            done = match.end()
        self._add(None, excerpt[done:] if done else excerpt)

    def atom(self, excerpt: Excerpt) -> None:
        """Markup that stands like a word, such as code."""
        self._add("atom", excerpt)

    def ornament(self, excerpt: Excerpt) -> None:
        """Markup that stands for nothing, such as a footnote's mark."""
        self._add("ornament", excerpt)

    def open(self, name: str, start: int, stop: int) -> None:
        """The start of markup round prose, such as emphasis. Two that touch, as in a menu, are not one phrase."""
        if self._pieces and self._pieces[-1][0] == "close" and name in ("a", "span", "label"):
            self.end_passage()
        self._open.setdefault(name, []).append(len(self._pieces))
        self._add("atom", Excerpt.covering(" ", start, stop))  # until it is closed

    def close(self, name: str, start: int, stop: int) -> None:
        if not self._open.get(name):
            self._add("ornament", Excerpt.covering(" ", start, stop))
            return
        opener = self._open[name].pop()
        self._pieces[opener] = ("open", *self._pieces[opener][1:])
        self._pieces.append(("close", opener, Excerpt.covering(" ", start, stop)))

    def _add(self, kind: StandIn | None, excerpt: Excerpt) -> None:
        if excerpt.text:
            self._pieces.append((kind, len(self._pieces), excerpt))

    def end_passage(self) -> None:
        pieces, self._pieces, self._open = self._pieces, [], {}
        self._ignored_until = max(self._ignored_until, 0)
        if any(kind is None and part.text.strip() for kind, _, part in pieces):
            numbers = {at: number for number, at in enumerate(at for kind, at, _ in pieces if kind and kind != "close")}
            parts = (part.read_as(stand_in(kind, numbers[at])) if kind else part for kind, at, part in pieces)
            self.document.passages.append(Passage(Excerpt.joined(parts).stripped(), self.escape, self.is_heading))

    def block(self, stop: int) -> None:
        """The start of a block that ends at `stop`."""
        self.end_passage()
        if self.ignores_next:
            self.ignores_next, self._ignored_until = False, max(stop, self._ignored_until)

    def comment(self, text: str) -> None:
        if (switch := _SWITCH.match(text)) and switch[1] == "ignore":
            self.ignores_next = True
        elif switch:
            self._is_off = switch[1] == "off"
