"""Puts a sentence's markup back into a model's free rewrite of it.

The words of the rewrite are aligned with those that the model read. Whatever the source has between two words goes
beside the words that they became, and each atom goes where the rewrite has its name.
"""

import re
from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

from g2lc.documents.excerpt import Excerpt
from g2lc.support.pausing import with_pauses
from g2lc.text.alignment import aligned_words, word_ranges
from g2lc.text.changes import Change, applied, in_order
from g2lc.text.markup import UNNUMBERED, Span, blanked
from g2lc.text.sentence import Sentence, as_read

Alignment = Sequence[Sequence[int]]  # for each old word, the new words that it became
Ranges = Sequence[tuple[int, int]]  # where each word of a text starts and stops


class _Piece(NamedTuple):
    """Hidden markup, as it is `written` with its own white space, that stands before or after a `word`."""

    span: Span
    written: str
    word: int
    is_after: bool


class Restorer:
    """Restores rewrites of one sentence. `view` is what `for_models` gives for the sentence `source`."""

    def __init__(self, source: str, view: Excerpt) -> None:
        self._source = source
        self._view = view
        self._old = Sentence(view.text)
        self._words = word_ranges(self._old.words)
        self._atoms = _atoms_by_name(source, view)
        self._name_patterns = {name: _name_pattern(name) for name in sorted(self._atoms, key=len, reverse=True)}
        self._is_curly = "’" in source and "'" not in source
        self._spellings = [self._spelling(word) for word in with_pauses(range(len(self._words)))]
        self._pieces: list[_Piece] = []
        self._spaces: dict[int, str] = {}  # what stands before a word in place of a plain space
        self._read_gaps()

    @property
    def fixed(self) -> list[str]:
        """The phrases of the view that a rewrite must keep, each as often as it is listed."""
        return [name for name, atoms in self._atoms.items() for _ in atoms]

    def name_of(self, phrase: str) -> str:
        """Return the name by which the view has a phrase that is an atom. Any other phrase is returned as it is."""
        return next((name for name, atoms in self._atoms.items() if phrase in atoms), phrase)

    def restore(self, text: str) -> str | None:
        """Return a rewrite of the view with all the markup back, or None if that cannot be whole and well nested."""
        if text == self._view.text:
            return self._source
        if self._source == self._view.text and not self._atoms and (self._source + text).isascii():
            return text.rstrip()

        new = Sentence(text)
        alignment = aligned_words(self._old, new)
        words = self._respelt(new, alignment)
        text = "".join(words)
        ranges = word_ranges(words)

        markup = self._markup_changes(alignment, ranges)
        spaces = self._space_changes(alignment, ranges, text)
        atoms = self._atom_changes(text)
        if markup is None or spaces is None or atoms is None:
            return None
        if any(atom.start < change.start < atom.end for atom in atoms for change in markup):
            return None  # inside an annotation's value
        spaces = [space for space in spaces if not any(atom.start < space.start < atom.end for atom in atoms)]
        return applied(text, [*markup, *spaces, *atoms])

    def _read_gaps(self) -> None:
        """Share out what the source has between each two words: to the word before, the word after, or the space."""
        source = self._source
        hidden = deque(span for span in self._view.markup if span.is_hidden)
        places = [self._view.source_span(*word) for word in self._words]
        done = 0
        for word, (start, stop) in enumerate([*places, (len(source), len(source))]):
            gap = []
            while hidden and hidden[0].start < start:
                gap.append(hidden.popleft())
            count = self._count_trailing(gap, word, start)
            trailing = gap[:count]
            leading = gap[count:]

            # A piece after a word takes the white space before it, and a piece before a word takes that after it.
            for span in trailing:
                written = source[min(done, span.start) : span.stop]
                self._pieces.append(_Piece(span, written, word - 1, is_after=True))
                done = max(done, span.stop)
            edges = [*(span.start for span in leading), start]
            for span, end in zip(leading, edges[1:], strict=True):
                self._pieces.append(_Piece(span, source[span.start : end], word, is_after=False))

            space = source[done : edges[0]]
            is_inside_annotation = start < done
            if self._has_space_before(word) and space != " " and not is_inside_annotation:
                self._spaces[word] = space
            done = stop

    def _count_trailing(self, gap: Sequence[Span], word: int, word_start: int) -> int:
        """Return how many of the spans before a word belong to the word before that."""
        if word == 0:
            return 0
        for index, span in enumerate(gap):
            rest = self._source[span.stop : word_start]
            is_glued_on = span.kind == "ornament" and self._has_space_before(word) and not re.search(r"\s", rest)
            if span.kind == "open" or is_glued_on:
                return index
        return len(gap)

    def _has_space_before(self, word: int) -> bool:
        return word < len(self._old) and self._old.words[word].startswith(" ")

    def _respelt(self, new: Sentence, alignment: Alignment) -> list[str]:
        """Return the new words. One that stayed is written as in the source, and another takes its apostrophes."""
        words = list(new.words)
        if self._is_curly:
            words = [word if word.lstrip() in self._atoms else word.replace("'", "’") for word in words]
        for index, targets in enumerate(alignment):
            if len(targets) == 1 and as_read(self._old.bare[index]) == as_read(new.bare[targets[0]]):
                space = new.words[targets[0]].removesuffix(new.bare[targets[0]])
                words[targets[0]] = space + self._spellings[index]
        return words

    def _spelling(self, word: int) -> str:
        """Return an old word with the source's quotes, accents and soft hyphens. An atom keeps its name for now."""
        start, stop = self._view.source_span(*self._words[word])
        if any(start <= span.start < stop and span.kind != "spacing" for span in self._view.markup):
            return self._old.bare[word]
        return self._source[start:stop]

    def _markup_changes(self, alignment: Alignment, ranges: Ranges) -> list[Change] | None:
        """Return an insertion for each piece of hidden markup, or None if the wrappers cannot all be put back."""
        targets = self._wrapper_targets(alignment)
        if targets is None or (self._pieces and not (alignment and ranges)):
            return None
        trailing = []
        leading = []
        for piece in self._pieces:
            if piece in targets:
                target = targets[piece]
            elif piece.is_after and piece.word == len(alignment) - 1:
                target = len(ranges) - 1
            elif piece.word == 0 and not piece.is_after:
                target = 0
            else:
                target = _nearest_targets(alignment, piece.word)[-1 if piece.is_after else 0]
            start, stop = ranges[target]
            if piece.is_after:
                trailing.append(Change(stop, "", piece.written))
            else:
                leading.append(Change(start, "", piece.written))
        return [*trailing, *leading]

    def _wrapper_targets(self, alignment: Alignment) -> dict[_Piece, int] | None:
        """Return the new word for each opener and each closer.

        The result is None if a wrapper would be empty, take in a word from outside it, or cross another.
        """
        by_start = {piece.span.start: piece for piece in self._pieces}
        wrappers = [(piece, by_start[piece.span.closer]) for piece in self._pieces if piece.span.closer in by_start]
        targets = {}
        for opener, closer in wrappers:
            old = range(opener.word, closer.word + 1)
            inside = [target for word in old for target in alignment[word]]
            if not inside:
                return None
            new = range(min(inside), max(inside) + 1)
            if any(target in new for word, own in enumerate(alignment) if word not in old for target in own):
                return None
            targets[opener] = new[0]
            targets[closer] = new[-1]
        return targets

    def _space_changes(self, alignment: Alignment, ranges: Ranges, text: str) -> list[Change] | None:
        """Return the changes that bring back line breaks and odd spaces, or None if an entity among them is lost."""
        changes: dict[int, Change] = {}
        for word, written in self._spaces.items():
            target = _nearest_targets(alignment, word)[0]
            start = 0
            space = ""
            if target > 0:
                start = ranges[target - 1][1]
                space = text[start : ranges[target][0]]
            # No space is written where the markup before the word holds it, as in "<b>one </b>two".
            words_stay_apart = bool(written) or target - 1 in alignment[word - 1]
            if space.startswith(" ") and words_stay_apart and target not in changes:
                changes[target] = Change(start, space, written)
            elif "&" in written:
                return None
        return list(changes.values())

    def _atom_changes(self, text: str) -> list[Change] | None:
        """Return the changes from names to atoms, or None if an atom is missing, repeated or out of its order."""
        changes: list[Change] = []
        for name, pattern in self._name_patterns.items():
            matches = [match for match in pattern.finditer(text) if not _overlaps(match, changes)]
            atoms = self._atoms[name]
            # An annotation's value may stand again as plain words, but no other name may.
            may_recur_bare = name != atoms[-1] and name in atoms[-1]
            if len(matches) < len(atoms) or (len(matches) > len(atoms) and not may_recur_bare):
                return None
            changes += [Change(match.start(), name, atom) for match, atom in zip(matches, atoms, strict=False)]

        unnumbered = UNNUMBERED.findall("".join(change.after for change in in_order(changes)))
        if unnumbered and unnumbered != UNNUMBERED.findall(self._source)[: len(unnumbered)]:
            return None
        return changes


def _atoms_by_name(source: str, view: Excerpt) -> dict[str, list[str]]:
    """Return for each name in the view what its occurrences stand for, up to the last that is an atom.

    An annotation's value may also stand bare before it. Such an occurrence stands for itself.
    """
    atoms: dict[str, list[str]] = {}
    last_stops: dict[str, int] = {}
    bare_text = blanked(view.text, view.atoms, "\0")
    for atom in with_pauses(view.atoms):
        name = view.text[atom.start : atom.stop]
        before = bare_text[last_stops.get(name, 0) : atom.start]
        occurrences = atoms.setdefault(name, [])
        if name in before:
            occurrences += _name_pattern(name).findall(before)
        start, stop = view.source_span(atom.start, atom.stop)
        occurrences.append(source[start:stop])
        last_stops[name] = atom.stop
    return atoms


def _name_pattern(name: str) -> re.Pattern[str]:
    """Return a pattern for a name that is no part of a longer word or of a placeholder."""
    return re.compile(rf"(?<![\w{{%$]){re.escape(name)}(?![\w}}])")


def _overlaps(match: re.Match[str], changes: Sequence[Change]) -> bool:
    return any(change.start < match.end() and match.start() < change.end for change in changes)


def _nearest_targets(alignment: Alignment, word: int) -> Sequence[int]:
    """Return the new words for an old one, or if it was deleted, those for the nearest word before it."""
    return next((targets for targets in alignment[word::-1] if targets), [0])
