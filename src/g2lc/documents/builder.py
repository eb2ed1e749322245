"""What every format's parser writes to: it gathers passages, and obeys the comments that switch g2lc off."""

import sys
from dataclasses import dataclass
from typing import NamedTuple

from g2lc.documents.document import BlockKind, Document, Escape, Passage
from g2lc.documents.excerpt import Excerpt
from g2lc.documents.switches import switch_in
from g2lc.text.stand_ins import BREAK, STAND_IN, StandIn, stand_in

_MENU_ELEMENTS = ("a", "span", "label")


class _Piece(NamedTuple):
    """A part of a passage: prose if `kind` is None, or else markup. A closer's `place` is that of its opener."""

    kind: StandIn | None
    place: int
    excerpt: Excerpt


@dataclass
class Excuse:
    """Terms that are allowed up to the offset `stop` of the source."""

    terms: tuple[str, ...]
    stop: int = sys.maxsize


class Builder:
    """Takes a document's prose and markup in the order of the source, and adds its passages to it.

    Attributes:
        escape: How the passage in hand writes a text.
        kind: The kind of block that the passage in hand is in. A parser sets it after it has ended the last passage.
        ignores_next: Whether a `g2lc: ignore` comment waits for its block.
        excuses_next: The terms of the `g2lc: ignore TERM` comments that wait for their block.
    """

    def __init__(self, document: Document, escape: Escape = str) -> None:
        self.document = document
        self.escape = escape
        self.outline: list[object] = []
        document.outline = self.outline
        self.kind: BlockKind = "paragraph"
        self.ignores_next = False
        self.excuses_next: tuple[str, ...] = ()
        self._is_off = False
        self._ignored_until = 0
        self._excuses: list[Excuse] = []
        self._start_passage()

    def _start_passage(self) -> None:
        self._pieces: list[_Piece] = []
        self._openers: dict[str, list[int]] = {}  # the places of those that are not yet closed, by name
        self._excused: list[str] = []
        self._has_prose = False
        self._ignores_passage = False

    def text(self, excerpt: Excerpt) -> None:
        """Add prose. Where g2lc is switched off, it is added as markup. A `BREAK` in it ends the passage."""
        if not excerpt.text:
            return
        if BREAK in excerpt.text:
            first, *others = excerpt.split(BREAK)
            self.text(first)
            for part in others:
                self.end_passage()
                self.text(part)
            return
        is_blank = excerpt.text.isspace()
        if not is_blank:
            self._apply_comments(excerpt.start)
        if self._is_off or self._ignores_passage or excerpt.start < self._ignored_until:
            self.atom(excerpt.stripped())
            return
        done = 0
        for match in STAND_IN.finditer(excerpt.text):
            self._add_prose(excerpt[done : match.start()])
            self.atom(excerpt[match.start() : match.end()])
            done = match.end()
        self._add_prose(excerpt[done:] if done else excerpt)

    def _apply_comments(self, offset: int) -> None:
        """Apply the `ignore` comments that reach the prose at an offset. Those that wait apply to this passage."""
        if self.ignores_next:
            self.ignores_next = False
            self._ignores_passage = True
        if self.excuses_next:
            self._excused.extend(self.excuses_next)
            self.excuses_next = ()
        if self._excuses:
            self._excuses = [excuse for excuse in self._excuses if offset < excuse.stop]
            for excuse in self._excuses:
                self._excused.extend(excuse.terms)

    def atom(self, excerpt: Excerpt) -> None:
        """Add markup that stands like a word, such as code."""
        self._add("atom", excerpt)

    def ornament(self, excerpt: Excerpt) -> None:
        """Add markup that stands for nothing, such as a footnote's mark."""
        self._add("ornament", excerpt)

    def open(self, name: str, start: int, stop: int) -> None:
        """Add the start of markup round prose, such as emphasis."""
        follows_closer = bool(self._pieces) and self._pieces[-1].kind == "close"
        if follows_closer and name in _MENU_ELEMENTS:  # two that touch, as in a menu, are not one phrase
            self.end_passage()
        self._openers.setdefault(name, []).append(len(self._pieces))
        self._add("atom", Excerpt.covering(" ", start, stop))  # until it is closed

    def close(self, name: str, start: int, stop: int) -> None:
        """Add the end of markup round prose. One that was never opened is an ornament."""
        closer = Excerpt.covering(" ", start, stop)
        if not self._openers.get(name):
            self._add("ornament", closer)
            return
        place = self._openers[name].pop()
        self._pieces[place] = self._pieces[place]._replace(kind="open")
        self._pieces.append(_Piece("close", place, closer))

    def _add_prose(self, excerpt: Excerpt) -> None:
        if excerpt.text.strip():
            self._has_prose = True
        self._add(None, excerpt)

    def _add(self, kind: StandIn | None, excerpt: Excerpt) -> None:
        if excerpt.text:
            self._pieces.append(_Piece(kind, len(self._pieces), excerpt))

    def end_passage(self) -> None:
        """End the passage in hand, and add it to the document if it has any prose."""
        if self._has_prose:
            excused = tuple(dict.fromkeys(self._excused))
            self.document.passages.append(Passage(self._with_stand_ins(), self.escape, self.kind, excused))
        self._start_passage()

    def _with_stand_ins(self) -> Excerpt:
        """Join the pieces, with a numbered stand-in for each piece of markup."""
        numbers: dict[int, int] = {}
        parts = []
        for kind, place, excerpt in self._pieces:
            if kind is None:
                parts.append(excerpt)
            else:
                number = numbers.setdefault(place, len(numbers))
                parts.append(excerpt.read_as(stand_in(kind, number)))
        return Excerpt.joined(parts).stripped()

    def block(self, stop: int) -> None:
        """Start a block that ends at the offset `stop`. The `ignore` comments that wait apply to all of it."""
        self.end_passage()
        if self.ignores_next:
            self.ignores_next = False
            self._ignored_until = max(stop, self._ignored_until)
        if self.excuses_next:
            self.start_excuse().stop = stop

    def start_excuse(self) -> Excuse:
        """Allow the terms that wait from here on. The caller sets the excuse's `stop` once it knows the block's end."""
        excuse = Excuse(self.excuses_next)
        self.excuses_next = ()
        self._excuses.append(excuse)
        return excuse

    def comment(self, text: str) -> None:
        """Obey a comment, if it is a switch. One that names terms in the midst of a passage is about that passage."""
        switch = switch_in(text)
        if switch is None:
            return
        if switch.action != "ignore":
            self._is_off = switch.action == "off"
        elif not switch.terms:
            self.ignores_next = True
        elif self._has_prose:
            self._excused.extend(switch.terms)
        else:
            self.excuses_next += switch.terms
