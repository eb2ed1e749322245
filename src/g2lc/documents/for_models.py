"""A sentence as the models read it: on one line, without its markup, and with a short word for each atom."""

import re
from bisect import bisect_left
from collections.abc import Callable, Sequence
from itertools import count

from g2lc.documents.excerpt import Excerpt, Replacement
from g2lc.support.pausing import with_pauses
from g2lc.text.alignment import word_ranges
from g2lc.text.markup import Span
from g2lc.text.sentence import Sentence, is_mark, split_words

_LONGEST_SHOWN = 20  # characters of an atom that the models read as it is
_ODD_SPACE = re.compile(r"\s{2,}|[^\S ]")
_SPACE_BEFORE_MARK = re.compile(r"""(?<!\.) (?=[.,;:!?…)\]”’»][.,;:!?…)\]”’»"']*+(?!\S))""")

Hide = Callable[[str], object]  # whether the models must not see an atom, given its text


def for_models(sentence: str, spans: Sequence[Span], hide: Hide = lambda atom: False) -> Excerpt:
    """Return a sentence as the models read it, given the spans of its markup.

    An annotation reads as its value. An atom reads as it is written if it is one short word, and otherwise as a name
    such as "X1". The result's markup lies between its words, or is an atom: none is inside a word.
    """
    if not spans:
        return _on_one_line(Excerpt.whole(sentence).without_markup(()))
    spans = _between_words(sentence, spans)
    names = _atom_names(sentence, spans, hide)
    return _reading(sentence, spans, lambda atom: names[atom])


def _on_one_line(prose: Excerpt) -> Excerpt:
    return prose.sub(_ODD_SPACE, " ").stripped()


def _reading(sentence: str, spans: Sequence[Span], name_of: Callable[[str], str]) -> Excerpt:
    """Return the sentence on one line without its markup, with annotations as their values and atoms as names."""
    prose = Excerpt.whole(sentence).without_markup(spans)
    replacements: list[Replacement] = []
    for span in with_pauses(spans):
        if span.is_atom:
            written = sentence[span.start : span.stop]
            shown = " ".join(span.value.split()) if span.kind == "annotation" else name_of(written)
            replacements.append((prose.index_at(span.start), prose.index_at(span.stop), shown))
    line = _on_one_line(prose.replaced(replacements))

    # Where markup stood between a space and a mark, as in "Done 🎉.", the space belongs to the markup.
    markup_stops = {span.stop for span in spans if span.kind in ("ornament", "close")}
    spaces = [match.start() for match in _SPACE_BEFORE_MARK.finditer(line.text)]
    return line.replaced((at, at + 1, "") for at in spaces if line.starts[at + 1] in markup_stops)


def _atom_names(sentence: str, spans: Sequence[Span], hide: Hide) -> dict[str, str]:
    """Return the word that the models read for each atom, by the atom's text."""
    names = {}
    numbers = count(1)
    for span in spans:
        atom = sentence[span.start : span.stop]
        if span.kind != "atom" or atom in names:
            continue
        if _can_be_shown(atom) and not hide(atom):
            names[atom] = atom
        else:
            stem = "link" if "://" in atom or "www." in atom else "X"
            candidates = (f"{stem}{number}" for number in numbers)
            names[atom] = next(name for name in candidates if name not in sentence)
    return names


def _can_be_shown(atom: str) -> bool:
    """Return whether an atom is one short word that a model will not take for an ordinary one."""
    if len(atom) > _LONGEST_SHOWN or is_mark(atom) or Sentence(atom).bare != (atom,):
        return False
    return not (atom.isalpha() and atom.islower())


def _between_words(sentence: str, spans: Sequence[Span]) -> list[Span]:
    """Return the spans with each word that has markup inside it as one atom, such as "un**believ**able" or "{n}th".

    A wrapper round no word is an atom too. An atom that has one end of a wrapper takes in all of the wrapper.
    """
    spans = _with_atoms(spans, _wordless_wrappers(sentence, spans))
    reading = _reading(sentence, spans, lambda atom: "0")
    pieces = [span for span in spans if span.is_atom or span.is_hidden]
    closer_stops = {span.start: span.stop for span in spans if span.kind == "close"}
    wrappers = {}  # the range of the whole wrapper, by the start of either end
    for span in spans:
        if span.closer in closer_stops:
            whole = (span.start, closer_stops[span.closer])
            wrappers[span.start] = whole
            wrappers[span.closer] = whole

    ranges = []
    for first, last in with_pauses(word_ranges(split_words(reading.text))):
        start, stop = reading.source_span(first, last)
        inside = _starting_in(pieces, start, stop)
        if not inside or (inside[0].start, inside[0].stop) == (start, stop):
            continue
        # A run of marks such as ".**." takes in the words that it is glued to, or its name would be part of them.
        while first > 0 and reading.text[first - 1].isalnum():
            first -= 1
        while last < len(reading) and reading.text[last].isalnum():
            last += 1
        start, stop = reading.source_span(first, last)
        ranges.append((start, stop))
        ranges += [wrappers[span.start] for span in _starting_in(pieces, start, stop) if span.start in wrappers]
    return _with_atoms(spans, ranges)


def _starting_in(spans: Sequence[Span], start: int, stop: int) -> Sequence[Span]:
    """Return those of the spans, which are in order, that start in a range."""
    first = bisect_left(spans, start, key=lambda span: span.start)
    last = bisect_left(spans, stop, key=lambda span: span.start)
    return spans[first:last]


def _wordless_wrappers(sentence: str, spans: Sequence[Span]) -> list[tuple[int, int]]:
    """Return the range of each wrapper that has no word and no atom inside it."""
    ranges = []
    opened: list[Span] = []  # since the last word
    done = 0
    for span in spans:
        if not span.is_hidden or not is_mark(sentence[done : span.start]):
            opened.clear()
        if span.kind == "open":
            opened.append(span)
        elif span.kind == "close" and opened:
            ranges.append((opened.pop().start, span.stop))
        done = span.stop
    return ranges


def _with_atoms(spans: Sequence[Span], ranges: Sequence[tuple[int, int]]) -> list[Span]:
    """Return the spans with these ranges as atoms. Whatever overlaps an atom becomes part of it."""
    atoms = [Span(start, stop, "atom") for start, stop in ranges]
    merged: list[Span] = []
    for span in sorted([*atoms, *spans], key=lambda span: (span.start, -span.stop)):
        if merged and span.start < merged[-1].stop:
            merged[-1] = Span(merged[-1].start, max(span.stop, merged[-1].stop), "atom")
        else:
            merged.append(span)
    return merged
