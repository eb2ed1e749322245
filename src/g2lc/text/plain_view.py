"""A sentence without its markup and odd spacing, as the models read it, and the way back for any rewrite of it.

Atoms stay in the plain text, or a short word stands in for them. Wrappers, ornaments and line breaks are taken out,
and are put back round the words of a rewrite that are aligned with theirs.
"""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Callable, Sequence
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import accumulate, combinations, count
from typing import NamedTuple

from g2lc.support.pausing import pause_point, with_pauses
from g2lc.text.markup import UNNUMBERED, Span
from g2lc.text.sentence import CLOSERS, OPENERS, Sentence, as_read, is_mark

_LONGEST_SHOWN = 20  # characters of an atom that the models read as it is
_GAP = re.compile(r"[^\S\n]*\n[\s>]*|\s+")


class _Piece(NamedTuple):
    """Something that was taken out, at a character of the plain text."""

    at: int
    text: str
    kind: str  # "open", "close", "space", or an ornament that goes "after" a word or "before" one
    pair: int = -1  # the same for an opener and its closer


class PlainView:
    """`plain` is the sentence for the models. Each of its `fixed` phrases must stay in a rewrite, as often as here."""

    def __init__(self, source: str, spans: Sequence[Span], hide: Callable[[str], object] = lambda atom: False) -> None:
        self.source, self.plain = source, ""
        self.fixed: list[str] = []
        self.stand_ins: dict[str, str] = {}  # for each atom that the models do not see
        self._atoms: dict[str, list[str]] = {}  # for each fixed phrase, what each occurrence stands for
        self._last_ends: dict[str, int] = {}  # of each atom in the plain text
        self._pieces: list[_Piece] = []
        self._places: list[tuple[int, int]] = [(0, 0)]  # plain and source positions that correspond
        done = 0
        for span in _whole_words(source, spans):
            self._add_prose(source[done : span.start], done)
            self._add_markup(span, hide)
            done = span.stop
        self._add_prose(source[done:], done)
        self.plain = self.plain.rstrip()
        self._old = Sentence(self.plain)
        self._ends = list(accumulate(map(len, self._old.words)))
        self._finders = {phrase: _finder(phrase) for phrase in self._atoms}
        self._curly = "’" in source and "'" not in source
        self.restore = lru_cache(maxsize=256)(self._restore)

    def _add_prose(self, text: str, offset: int) -> None:
        for part in with_pauses(re.finditer(rf"({_GAP.pattern})|\S+", text)):
            if not part[1]:
                self._places.append((len(self.plain), offset + part.start()))
                self.plain += part[0]
            elif not self.plain or self.plain[-1] == " ":  # beside an ornament, which keeps it
                last = self._pieces.pop() if self._pieces else _Piece(0, "", "before")
                self._pieces.append(last._replace(text=last.text + part[0]))
            else:
                self._pieces += [_Piece(len(self.plain), part[0], "space")] if part[0] != " " else []
                self.plain += " "

    def _add_markup(self, span: Span, hide: Callable[[str], object]) -> None:
        pause_point()
        text, at = self.source[span.start : span.stop], len(self.plain)
        self._places.append((at, span.start))
        if span.kind in ("open", "close"):
            self._pieces.append(_Piece(at, text, span.kind, span.closer or span.start))
        elif (
            span.kind == "ornament"
            and self.plain.endswith(" ")
            and not self.source[span.stop : span.stop + 1].isalnum()
        ):
            self.plain, spaced = self.plain[:-1], self._pieces and self._pieces[-1][::2] == (at - 1, "space")
            self._pieces.append(_Piece(at - 1, (self._pieces.pop().text if spaced else " ") + text, "after"))
        elif span.kind == "ornament":
            self._pieces.append(_Piece(at, text, "after" if self.plain[-1:].strip() else "before"))
        else:
            shown = " ".join(self.source[slice(*span.value)].split()) if span.kind == "annotation" else text
            simple = len(shown) <= _LONGEST_SHOWN and Sentence(shown).bare == (shown,) and not is_mark(shown)
            if span.kind == "atom" and (not simple or hide(shown) or (shown.islower() and shown.isalpha())):
                names = (
                    f"{'link' if '://' in text or 'www.' in text else 'X'}{n}" for n in count(len(self.stand_ins) + 1)
                )
                shown = self.stand_ins.get(text) or next(name for name in names if name not in self.source)
                self.stand_ins[text] = shown
            since = self._last_ends.get(shown, 0)  # an annotation's value may also stand bare
            earlier = len(_finder(shown).findall(self.plain, since)) if self.plain.find(shown, since) >= 0 else 0
            self._atoms.setdefault(shown, []).extend([*[shown] * earlier, text])
            self.fixed += [shown] * (earlier + 1)
            self.plain += shown
            self._last_ends[shown] = len(self.plain)

    def place(self, at: int) -> int:
        """The source's position for one in the plain text."""
        plain, source = self._places[bisect_right(self._places, (at, len(self.source))) - 1]
        return source + at - plain

    def _restore(self, text: str) -> str | None:
        """A rewrite of the plain text with all the markup back, or None if that cannot be whole and well nested."""
        if text == self.plain:
            return self.source
        if not self._pieces and not self._atoms and (self.source + text).isascii():  # nothing to put back
            return text.rstrip()
        new = Sentence(text)
        targets = _aligned(self._old, new)
        words = [self._spelt(word, source) for word, source in zip(new.words, _origins(targets, len(new)), strict=True)]
        ends = [0, *accumulate(map(len, words))]
        insertions = self._insertions(words, targets)
        if insertions is None:
            return None
        text, edits = "".join(words), list[tuple[int, int, int, str]]()
        for order, (word, piece) in insertions:
            after = piece.kind in ("close", "after")
            start = ends[word + 1] if after else ends[word + 1] - len(words[word].lstrip())
            edits.append(
                (ends[word], order, start, piece.text) if piece.kind == "space" else (start, order, start, piece.text)
            )
        if (atoms := self._atom_edits(text)) is None or any(a < e[0] < b for a, _, b, _ in atoms for e in edits):
            return None
        restored, done = "", 0
        for start, _, stop, piece_text in sorted([*edits, *atoms]):
            restored, done = restored + text[done:start] + piece_text, stop
        return restored + text[done:]

    def _spelt(self, word: str, origin: int | None) -> str:
        """A word that stayed keeps the source's quotes and accents, and a new one takes its kind of apostrophe."""
        bare = word.lstrip()
        if origin is not None and as_read(old := self._old.bare[origin]) == as_read(bare):
            return word.removesuffix(bare) + old
        return word.replace("'", "’") if self._curly and bare not in self._atoms else word

    def _insertions(self, words: list[str], targets: list[list[int]]) -> list[tuple[int, tuple[int, _Piece]]] | None:
        """Each piece's place in the order, and the word of the rewrite that it goes beside."""
        found, ranges, opened = [], [], dict[int, tuple[int, _Piece, int]]()
        closed = {piece.pair for piece in self._pieces if piece.kind == "close"}
        for order, piece in enumerate(self._pieces):
            after = piece.kind in ("close", "after")
            word = min(len(targets) - 1, (bisect_left if after else bisect_right)(self._ends, piece.at))
            if piece.kind == "open" and piece.pair in closed:
                opened[piece.pair] = order, piece, word
            elif piece.kind == "close" and piece.pair in opened:
                first_order, opener, first = opened[piece.pair]
                inside = {target for own in targets[first : word + 1] for target in own}
                outside = {target for own in (*targets[:first], *targets[word + 1 :]) for target in own}
                if not inside or any(min(inside) <= target <= max(inside) for target in outside):
                    return None
                found += [(first_order, (min(inside), opener)), (order, (max(inside), piece))]
                ranges.append(((first, word), (min(inside), max(inside))))
            else:
                earlier = (own[-1] if after else own[0] for own in targets[word::-1] if own)
                target = (
                    len(words) - 1 if after and word == len(targets) - 1 else 0 if not piece.at else next(earlier, 0)
                )
                taken = any(other.kind == "space" and at == target for _, (at, other) in found)
                if piece.kind != "space" or (words[target][0] == " " and not taken):
                    found.append((order, (target, piece)))
        crossed = (_relation(a, c) != _relation(b, d) for (a, b), (c, d) in combinations(ranges, 2))
        return None if any(crossed) else found

    def _atom_edits(self, text: str) -> list[tuple[int, int, int, str]] | None:
        edits: list[tuple[int, int, int, str]] = []
        for phrase in sorted(self._atoms, key=len, reverse=True):
            places = [m.span() for m in self._finders[phrase].finditer(text)]
            places = [
                (start, stop) for start, stop in places if not any(a < stop and start < b for a, _, b, _ in edits)
            ]
            atoms = self._atoms[phrase]
            atoms = [atom for atom in atoms if atom != phrase or len(places) >= len(atoms) or set(atoms) == {phrase}]
            bare_may_recur = all(phrase != atom and phrase in atom for atom in atoms[-1:])
            if len(places) < len(atoms) or (len(places) > len(atoms) and not bare_may_recur):
                return None
            edits += [
                (start, len(self._pieces), stop, atom) for (start, stop), atom in zip(places, atoms, strict=False)
            ]
        in_order = UNNUMBERED.findall("".join(atom for *_, atom in sorted(edits)))
        return edits if not in_order or in_order == UNNUMBERED.findall(self.source)[: len(in_order)] else None


def _finder(phrase: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![\w{{%$]){re.escape(phrase)}(?![\w}}])")


def _relation(one: tuple[int, int], other: tuple[int, int]) -> bool:
    """Whether two ranges of words overlap."""
    return one[0] <= other[1] and other[0] <= one[1]


def _whole_words(source: str, spans: Sequence[Span]) -> list[Span]:
    """An atom takes in whatever is glued to it, and so does a wrapper inside a word, with all that it wraps."""
    edges: list[tuple[int, int]] = []
    closers = {span.start: span.stop for span in spans if span.kind == "close"}
    marked = bytearray(len(source) + 1)
    for span in spans:
        marked[span.start : span.stop] = bytes([span.kind in ("open", "close", "ornament")]) * (span.stop - span.start)

    def glued(at: int, step: int) -> int:
        """How far the word goes on from here, but for the marks at its end."""
        edge, ahead = at, at if step > 0 else at - 1
        while 0 <= ahead < len(source) and not source[ahead].isspace() and source[ahead] != "—" and not marked[ahead]:
            edge = ahead + (step > 0) if source[ahead] not in OPENERS + CLOSERS else edge
            ahead += step
        return edge

    for span in spans:
        stop = closers.get(span.closer or -1, span.stop)
        first, last = glued(span.start, -1), glued(stop, 1)
        sides = first < span.start, stop < last
        empty = span.kind == "open" and is_mark(source[span.stop : span.closer])
        if (
            span.kind == "atom"
            or empty
            or (all(sides) if span.kind == "ornament" else any(sides) and span.kind != "close")
        ):
            edges.append((first, last))
    merged: list[Span] = []
    for span in sorted(
        [*(Span(*edge, "atom") for edge in edges), *spans], key=lambda s: (s.start, -s.stop, s.kind != "atom")
    ):
        if merged and span.start < merged[-1].stop:
            merged[-1] = Span(merged[-1].start, max(span.stop, merged[-1].stop), "atom")
        else:
            merged.append(span)
    return merged


def _aligned(old: Sentence, new: Sentence) -> list[list[int]]:
    """For each old word, the new words that it became: itself, wherever it moved to, or what took its place."""
    ours, theirs = ([as_read(word).lower() for word in sentence.bare] for sentence in (old, new))
    targets: list[list[int]] = [[] for _ in ours]
    blocks = SequenceMatcher(None, ours, theirs, autojunk=False).get_opcodes()
    free = Counter(word for tag, _, _, first, last in blocks if tag != "equal" for word in theirs[first:last])
    fresh = {at for tag, _, _, first, last in blocks if tag != "equal" for at in range(first, last)}
    for tag, start, stop, first, _ in blocks:
        for at in range(start, stop):
            if tag == "equal":
                targets[at] = [first + at - start]
            elif free[ours[at]] and not is_mark(ours[at]):
                free[ours[at]] -= 1
                targets[at] = [min(place for place in fresh if theirs[place] == ours[at])]
                fresh -= set(targets[at])
    for _, start, stop, first, last in blocks:
        lost, gained = [at for at in range(start, stop) if not targets[at]], sorted(fresh & set(range(first, last)))
        for index, at in enumerate(lost):
            targets[at] = [gained[index]] if len(lost) == len(gained) else gained
    return targets


def _origins(targets: list[list[int]], size: int) -> list[int | None]:
    origins: list[int | None] = [None] * size
    for old, own in enumerate(targets):
        for new in own if len(own) == 1 else ():
            origins[new] = old
    return origins
