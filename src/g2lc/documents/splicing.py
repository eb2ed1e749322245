"""From edits of a document's prose to splices of its source, of which none may change the structure."""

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

CHANGES_STRUCTURE = "the change would alter the markup round it"
_PARSED_CHARACTERS = 100_000_000  # that the search for the amendments at fault may parse

Objection = Callable[[Document], str | None]  # why a new version of a document will not do, if it will not


class Amendment(NamedTuple):
    """Changes to the text of one passage that stand or fall together. None of them touches a stand-in."""

    passage: int
    changes: tuple[Change, ...]


class Amended(NamedTuple):
    """A new version of a document, the splices that give it, and why each amendment that was left out was."""

    document: Document
    changes: list[Change]
    refused: dict[Amendment, str]


def _in_source(source: str, passage: Passage, change: Change) -> Change:
    excerpt = passage.excerpt
    if change.before:
        start, stop = excerpt.starts[change.start], excerpt.stops[change.end - 1]
    elif change.start and excerpt.text[change.start - 1] != "\n":
        start = stop = excerpt.stops[change.start - 1]
    else:
        start = stop = excerpt.starts[change.start]
    written = spelled_like(excerpt[change.start : change.end], change.after, source, passage.escape)
    return Change(start, source[start:stop], written, change.rule)


def _with_dependents(document: Document, changes: list[Change]) -> list[Change]:
    """The smallest dependents go first, so that a table sees the label that a link inside it has gained."""
    for start, stop, follow in sorted(document.dependents, key=lambda one: one.stop - one.start):
        first = bisect_left(changes, start, key=lambda change: change.start)
        inside = changes[first : bisect_right(changes, stop, key=lambda change: change.end)]
        inside = [change for change in inside if change.before or start < change.start < stop] and inside
        for change in follow(inside) if inside else ():
            insort(changes, replace(change, rule=inside[0].rule), key=lambda change: (change.start, change.end))
    return changes


def _wording(text: str) -> str:
    return "".join(text.split())


def _reads_as_meant(old: Document, new: Document, amendments: Sequence[Amendment]) -> bool:
    edits: dict[int, list[Change]] = defaultdict(list)
    for passage, changes in amendments:
        edits[passage] += changes
    meant = (applied(passage.excerpt.text, edits.get(at, ())) for at, passage in enumerate(old.passages))
    found = (passage.excerpt.text for passage in new.passages)
    return old.outline == new.outline and list(map(_wording, meant)) == list(map(_wording, found))


def _tried(document: Document, amendments: Sequence[Amendment], objection: Objection) -> Amended | str:
    """The document with all these amendments and what follows from them, or else why that will not do."""
    source, passages = document.source, document.passages
    prose = in_order(_in_source(source, passages[at], change) for at, changes in amendments for change in changes)
    changes = _with_dependents(document, list(prose))
    try:
        new = document.format.parse(applied(source, changes))
    except ParseError:
        return CHANGES_STRUCTURE
    if len(new.titles) != len(document.titles):
        return CHANGES_STRUCTURE
    renaming = Renaming(document, new)
    links = [renaming.followed(link) for link in document.links if not link.path and renaming.breaks(link)]
    if None in links:
        return "a link to this heading could not follow it"
    if links:
        followed = (replace(link, rule="a link follows its heading") for link in links if link)
        changes = _with_dependents(document, in_order([*prose, *followed]))
        new = document.format.parse(applied(source, changes))
    if document.outline is not None and not _reads_as_meant(document, new, amendments):
        return CHANGES_STRUCTURE
    return objection(new) or Amended(new, changes, {})


def amended(document: Document, amendments: Sequence[Amendment], objection: Objection = lambda new: None) -> Amended:
    """The document with as many of the amendments as do no harm. Those that do are found by halving."""
    best, kept, refused = Amended(document, [], {}), list[Amendment](), dict[Amendment, str]()
    waiting, tries = [amendments] if amendments else [], _PARSED_CHARACTERS // (len(document.source) + 1)
    while waiting:
        pause_point()
        some, tries = waiting.pop(), tries - 1
        outcome = _tried(document, [*kept, *some], objection) if tries >= 0 else CHANGES_STRUCTURE
        if not isinstance(outcome, str):
            best, kept = outcome, [*kept, *some]
        elif len(some) == 1 or tries < 0:
            refused |= dict.fromkeys(some, outcome)
        else:
            waiting += [some[len(some) // 2 :], some[: len(some) // 2]]
    return best._replace(refused=refused)
