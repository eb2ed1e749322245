"""Applies edits of a document's prose to its source, and leaves out any that would change its structure."""

import html
from bisect import bisect_left, bisect_right, insort
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from g2lc.documents.anchors import Renaming
from g2lc.documents.document import Document, Passage
from g2lc.documents.spelling import spelled_like
from g2lc.errors import ParseError
from g2lc.support.pausing import pause_point
from g2lc.text.changes import Change, applied, in_order
from g2lc.text.markup import inline_markup

CHANGES_STRUCTURE = "the change would alter the markup round it"
_PARSED_CHARACTERS = 100_000_000  # that the search for the amendments at fault may parse

Objection = Callable[[Document], str | None]  # why a new version of a document will not do, if it will not


class Amendment(NamedTuple):
    """Changes inside one passage that stand or fall together, as `placing.source_changes` gives them."""

    passage: int
    changes: tuple[Change, ...]


class Amended(NamedTuple):
    """A new version of a document, the splices that give it, and the reason for each amendment that was left out."""

    document: Document
    changes: list[Change]
    refused: dict[Amendment, str]


def amended(document: Document, amendments: Sequence[Amendment], objection: Objection = lambda new: None) -> Amended:
    """Return the document with as many of the amendments as do no harm. Those that do are found by halving."""
    best = Amended(document, [], {})
    kept: list[Amendment] = []
    refused: dict[Amendment, str] = {}
    waiting = [amendments] if amendments else []
    tries_left = _PARSED_CHARACTERS // (len(document.source) + 1)
    while waiting:
        pause_point()
        group = waiting.pop()
        if tries_left == 0:
            refused |= dict.fromkeys(group, CHANGES_STRUCTURE)
            continue
        tries_left -= 1
        outcome = _tried(document, [*kept, *group], objection)
        if isinstance(outcome, Amended):
            best = outcome
            kept += group
        elif len(group) == 1:
            refused[group[0]] = outcome
        else:
            middle = len(group) // 2
            waiting += [group[middle:], group[:middle]]
    return best._replace(refused=refused)


def _tried(document: Document, amendments: Sequence[Amendment], objection: Objection) -> Amended | str:
    """Return the document with all these amendments and what follows from them, or else why that will not do."""
    in_prose = []
    for amendment in amendments:
        passage = document.passages[amendment.passage]
        in_prose += [_written(document, passage, change) for change in amendment.changes]
    changes = _with_dependents(document, in_order(in_prose))
    try:
        new = document.format.parse(applied(document.source, changes))
    except ParseError:
        return CHANGES_STRUCTURE
    if len(new.titles) != len(document.titles):
        return CHANGES_STRUCTURE

    in_links = _link_changes(document, new)
    if in_links is None:
        return "a link to this heading could not follow it"
    if in_links:
        changes = _with_dependents(document, in_order([*in_prose, *in_links]))
        new = document.format.parse(applied(document.source, changes))

    if document.outline is not None and not _reads_as_meant(document, new, amendments):
        return CHANGES_STRUCTURE
    return objection(new) or Amended(new, changes, {})


def _written(document: Document, passage: Passage, change: Change) -> Change:
    """Return a change with its new text as the format writes it, spelled like the text that it replaces."""
    excerpt = passage.excerpt
    old = excerpt[excerpt.index_at(change.start) : excerpt.index_at(change.end)]
    if not document.format.parses_inline:  # so that a typed "&nbsp;" is read as a space
        old = old.without_markup(inline_markup(old.text))
    return replace(change, after=spelled_like(old, change.after, document.source, passage.escape))


def _link_changes(old: Document, new: Document) -> list[Change] | None:
    """Return the changes that make a document's own links follow their headings, or None if one of them cannot."""
    renaming = Renaming(old, new)
    changes = []
    for link in old.links:
        if link.path or not renaming.breaks(link):
            continue
        change = renaming.followed(link)
        if change is None:
            return None
        changes.append(replace(change, rule="a link follows its heading"))
    return changes


def _with_dependents(document: Document, changes: Sequence[Change]) -> list[Change]:
    """Return the changes, which are in order, together with those of the markup that depends on them."""
    changes = list(changes)
    # The smallest dependents go first, so that a table sees the label that a link inside it has gained.
    for dependent in sorted(document.dependents, key=lambda dependent: dependent.stop - dependent.start):
        first = bisect_left(changes, dependent.start, key=lambda change: change.start)
        last = bisect_right(changes, dependent.stop, key=lambda change: change.end)
        inside = changes[first:last]
        # An insertion at its very edge does not change it.
        if not any(change.before or dependent.start < change.start < dependent.stop for change in inside):
            continue
        for change in dependent.follow(inside):
            insort(changes, replace(change, rule=inside[0].rule), key=lambda change: (change.start, change.end))
    return changes


def _reads_as_meant(old: Document, new: Document, amendments: Sequence[Amendment]) -> bool:
    """Return whether a new version has the old structure, and just the prose that the amendments were to give."""
    if old.outline != new.outline or len(old.passages) != len(new.passages):
        return False
    changes: dict[int, list[Change]] = defaultdict(list)
    for amendment in amendments:
        changes[amendment.passage] += amendment.changes
    for index, (before, after) in enumerate(zip(old.passages, new.passages, strict=True)):
        meant = _changed_text(before, changes.get(index, []))
        if _wording(old, meant) != _wording(old, after.excerpt.text):
            return False
    return True


def _changed_text(passage: Passage, changes: Sequence[Change]) -> str:
    """Return the text of a passage after these changes of its source."""
    excerpt = passage.excerpt
    in_text = []
    for change in changes:
        start = excerpt.index_at(change.start)
        stop = excerpt.index_at(change.end)
        in_text.append(Change(start, excerpt.text[start:stop], change.after))
    return applied(excerpt.text, in_text)


def _wording(document: Document, text: str) -> str:
    """Return the text of a passage without its spaces, also those that are typed as entities."""
    if not document.format.parses_inline:
        text = html.unescape(text)
    return "".join(text.split())
