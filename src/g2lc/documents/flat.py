"""A document's prose as one excerpt for a search, and the way from a rewrite of its text back to the document."""

from dataclasses import replace

from g2lc.documents.document import Document
from g2lc.documents.excerpt import Excerpt
from g2lc.documents.placing import source_changes
from g2lc.documents.splicing import Amended, Amendment, Objection, amended
from g2lc.text.changes import Change, splices
from g2lc.text.stand_ins import BREAK, STAND_IN

BETWEEN_PASSAGES = f"{BREAK}\n\n"


def flattened(document: Document) -> Excerpt:
    """Return the passages joined, each as one line with stand-ins for its markup. Plain text is returned whole."""
    if document.outline is None:
        return Excerpt.whole(document.source)
    parts: list[Excerpt] = []
    for passage in document.passages:
        if parts:
            parts.append(Excerpt.covering(BETWEEN_PASSAGES, parts[-1].stop, parts[-1].stop))
        parts.append(_as_one_line(passage.excerpt))
    return Excerpt.joined(parts)


def rewritten(document: Document, text: str, objection: Objection = lambda new: None) -> Amended:
    """Return the document for a rewrite of its flattened text, which has the same stand-ins in the same order."""
    if document.outline is None:
        new = document.format.parse(text)
        reason = objection(new)
        if reason:
            return Amended(document, [], {Amendment(0, ()): reason})
        return Amended(new, splices(document.source, text), {})

    amendments = []
    for index, (passage, line) in enumerate(zip(document.passages, text.split(BREAK), strict=False)):
        changes = _passage_changes(document.source, passage.excerpt, line.strip())
        if changes:
            amendments.append(Amendment(index, tuple(changes)))
    return amended(document, amendments, objection)


def _as_one_line(passage: Excerpt) -> Excerpt:
    return replace(passage, text=passage.text.replace("\n", " "))


def _passage_changes(source: str, passage: Excerpt, new: str) -> list[Change]:
    """Return the changes of the source that make a passage read as the new line.

    The text between each two stand-ins is compared apart, so that no change touches markup.
    """
    old = _as_one_line(passage).text
    if old == new:
        return []
    changes: list[Change] = []
    start = 0
    for before, after in zip(STAND_IN.split(old), STAND_IN.split(new), strict=False):
        for change in splices(before, after):
            changes += source_changes(source, passage, change.moved(start)) or []
        start += len(before) + 1
    return changes
