"""A passage as its reader sees it, and the way from a change of that text back to the passage."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise

from g2lc.documents.excerpt import Excerpt
from g2lc.text.changes import Change, shared_start
from g2lc.text.markup import Span
from g2lc.text.splitting import QUOTED_LINE

_NESTING = {"open": 1, "close": -1}


class Prose:
    """`text` is the passage without its wrappers and ornaments. Its `atoms` stay in it, as they are no prose."""

    def __init__(self, passage: Excerpt, spans: Sequence[Span] = ()) -> None:
        self.passage, self._spans = passage, spans
        hidden = [span[:2] for span in spans if span.kind not in ("atom", "annotation", "foreign")]
        hidden += [match.span() for match in QUOTED_LINE.finditer(passage.text)]
        parts, done = [], 0
        self._runs: list[tuple[int, int]] = []  # where each stretch that shows starts, in the text and in the passage
        size = 0
        for start, stop in [*sorted(hidden), (len(passage), len(passage))]:
            self._runs.append((size, done))
            parts.append(passage.text[done:start])
            size, done = size + len(parts[-1]), max(done, stop)
        self.text = "".join(parts)

    def place(self, at: int) -> int:
        """The passage's index of a character of the text."""
        shown, written = self._runs[bisect_right(self._runs, at, key=lambda run: run[0]) - 1]
        return written + at - shown

    @cached_property
    def atoms(self) -> list[Span]:
        """With their places in the text."""
        found = []
        for span in self._spans:
            if span.kind in ("atom", "annotation"):
                shown, written = self._runs[bisect_right(self._runs, span.start, key=lambda run: run[1]) - 1]
                found.append(Span(span.start - written + shown, span.stop - written + shown, "atom"))
        return found

    def is_in_atom(self, at: int) -> bool:
        count = bisect_right(self.atoms, at, key=lambda atom: atom.start)
        return bool(count) and at < self.atoms[count - 1].stop

    def source_span(self, start: int, stop: int) -> tuple[int, int]:
        return self.passage.starts[self.place(start)], self.passage.stops[self.place(stop - 1)]

    def _stretches(self, start: int, stop: int) -> list[tuple[int, int]]:
        """The parts of a range that are written in one piece in the source. A line break is in none."""
        starts, stops, found = self.passage.starts, self.passage.stops, list[tuple[int, int]]()
        for at in range(start, stop):
            here, last = self.place(at), self.place(max(at - 1, 0))
            goes_on = found and found[-1][1] == at and here == last + 1 and starts[here] in (stops[last], starts[last])
            if self.text[at] not in "\r\n":
                found.append((found.pop()[0] if goes_on else at, at + 1))
        return found

    def placed(self, change: Change) -> list[Change] | None:
        """A change of the text as changes of the passage, which leave markup and line breaks where they are.

        None if it would leave a wrapper with nothing inside.
        """
        start, stop, new = change.start, change.end, change.after
        if start == stop:
            return [Change(self.place(start - 1) + 1 if start else self.place(0), "", new, change.rule)]
        if self._stretches(start, stop) == [(start, stop)]:
            pieces = [(start, stop, new)]
        else:
            pieces = self._shared_out(*self._narrowed(start, stop, new))
        placed = [Change(self.place(a), self.text[a:b], text, change.rule) for a, b, text in pieces]
        return None if any(not one.after and self._fills_wrapper(one.start, one.end) for one in placed) else placed

    def _narrowed(self, start: int, stop: int, new: str) -> tuple[int, int, str]:
        """Without the words that stay at either end, unless nothing would be left of the old ones."""
        ours, theirs = (re.split(r"(\s+)", text) for text in (self.text[start:stop], new))
        same = [[" " if piece.isspace() else piece for piece in pieces] for pieces in (ours, theirs)]
        front = min(shared_start(*same), len(ours) - 1)
        back = min(shared_start(*(pieces[front:][::-1] for pieces in same)), len(ours) - front - 1)
        start, stop = start + len("".join(ours[:front])), stop - len("".join(ours[len(ours) - back :]))
        return start, stop, "".join(theirs[front : len(theirs) - back])

    def _shared_out(self, start: int, stop: int, new: str) -> list[tuple[int, int, str]]:
        """Word for word where that can be. Otherwise the most wrapped stretch, or the last line's, takes it all."""
        old = self.text[start:stop]
        words = [(start + word.start(), start + word.end()) for word in re.finditer(r"\S+", old)]
        edges = [(text[:1].isspace(), text[-1:].isspace()) for text in (old, new)]
        if len(words) == len(new.split()) and edges[0] == edges[1] and all(self._stretches(*w) == [w] for w in words):
            return [(a, b, word) for (a, b), word in zip(words, new.split(), strict=True) if self.text[a:b] != word]
        if not new:
            return self._deleted(start, stop)
        stretches = self._stretches(start, stop)
        hosts = [one for one in stretches if self.text[slice(*one)].strip()] or stretches
        if not hosts:  # a line break is to become a mark and a space
            return [(start - 1, start, self.text[start - 1] + new.strip())]
        is_wrapped = "\n" in old
        host = max(hosts[::-1] if is_wrapped else hosts, key=lambda one: self._depth(one[0]))
        if is_wrapped and stretches[0] != host and self.text[start - 1 : start] == " " and not old[0].isspace():
            stretches = self._stretches(start - 1, stop)
        return [(a, b, (new.lstrip() if is_wrapped else new) * ((a, b) == host)) for a, b in stretches]

    def _deleted(self, start: int, stop: int) -> list[tuple[int, int, str]]:
        """A word goes with the space on whichever side no markup or line break lies between."""
        if self.text[stop - 1].isspace() and self.text[start - 1 : start] == " ":
            slid = start - 1, stop - 1
        elif self.text[start].isspace() and self.text[stop : stop + 1] == " ":
            slid = start + 1, stop + 1
        else:
            slid = start, stop
        return [(a, b, "") for a, b in min(self._stretches(*slid), self._stretches(start, stop), key=len)]

    def _depth(self, at: int) -> int:
        place = self.place(at)
        return sum(_NESTING.get(span.kind, 0) for span in self._spans if span.stop <= place)

    def _fills_wrapper(self, start: int, stop: int) -> bool:
        return (start, stop) in self._wrapped

    @cached_property
    def _wrapped(self) -> set[tuple[int, int]]:
        return {(a.stop, b.start) for a, b in pairwise(self._spans) if (a.kind, b.kind) == ("open", "close")}
