"""The exact checks beside the entailment model: changes to numbers, names, hedges and conditions that show in words."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from g2lc.meaning.figures import changed_bounds, changed_measures, reversed_ranges, unknown_numbers
from g2lc.meaning.names import added_names
from g2lc.meaning.qualifiers import lost_qualifiers
from g2lc.meaning.rewrite import Rewrite
from g2lc.result import MeaningChange
from g2lc.text.markup import inline_markup
from g2lc.text.sentence import Sentence


class ChangedFact(NamedTuple):
    """A change that an exact check found, with its description for a message."""

    change: MeaningChange
    description: str


def _fact(kind: Literal["lost", "added"], text: str, span: tuple[int, int], description: str) -> ChangedFact:
    words = text[span[0] : span[1]]
    return ChangedFact(MeaningChange(kind, words, span[0]), f"it {description} {words!r}")


def changed_facts(rewrite: Rewrite, given: str = "") -> Iterator[ChangedFact]:
    """Yield every change that an exact check finds. The text may also take numbers and names from `given`."""
    source, text = rewrite.source, rewrite.text
    if Sentence(source).wording and not Sentence(text).wording:
        yield _fact("lost", source, (len(source) - len(source.lstrip()), len(source.rstrip())), "has no word of")
        return
    known = f"{source}\n{given}"
    for span in _unknown_atoms(known, text):
        yield _fact("added", text, span, "brings in")
    yield from added_numbers(known, text)
    for span in added_names(known, text):
        yield _fact("added", text, span, "brings in the name")
    for kind, span in changed_bounds(source, text, given):
        if kind == "lost":
            yield _fact("lost", source, span, "changes the quantity")
        else:
            yield _fact("added", text, span, "changes a quantity to")
    for span in (*changed_measures(known, text), *reversed_ranges(known, text)):
        yield _fact("added", text, span, "changes a quantity to")
    yield from _lost_facts(rewrite)


def added_numbers(source: str, text: str) -> Iterator[ChangedFact]:
    """Yield each number that the source does not have, in digits or in words: "triple" for "double"."""
    for span in unknown_numbers(source, text):
        yield _fact("added", text, span, "brings in the number")


def _lost_facts(rewrite: Rewrite) -> Iterator[ChangedFact]:
    source, text = rewrite.source, rewrite.text
    if rewrite.allow_omissions:
        for span, what in lost_qualifiers(source, text):
            yield _fact("lost", source, span, f"keeps a claim without its {what}")
        return
    for span in unknown_numbers(text, source):
        yield _fact("lost", source, span, "loses the number")
    for span in _unknown_atoms(text, source):
        yield _fact("lost", source, span, "loses")


def _unknown_atoms(known_text: str, text: str) -> Iterator[tuple[int, int]]:
    """Yield the spans of the text's code, URLs, paths and placeholders that the known text lacks."""
    known = {known_text[start:stop] for start, stop in _atoms(known_text)}
    for start, stop in _atoms(text):
        atom = text[start:stop]
        if atom not in known and not _stands_whole(atom.strip("`"), known_text):
            yield start, stop


def _atoms(text: str) -> list[tuple[int, int]]:
    return [(span.start, span.stop) for span in inline_markup(text) if span.kind == "atom"]


def _stands_whole(atom: str, text: str) -> bool:
    """Return whether the text has the atom, and not just as a part of a longer one."""
    if atom not in text:
        return False
    is_delimited = not re.search(r"\w$", atom)
    return is_delimited or re.search(rf"(?<![\w/]){re.escape(atom)}(?![\w/]|[.?-]\w)", text) is not None
