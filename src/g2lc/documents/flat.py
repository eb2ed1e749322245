"""A document's prose as one text for a search, and the way from a rewrite of that text back to the document."""

from dataclasses import replace
from itertools import accumulate

from g2lc.documents.document import Document, Passage
from g2lc.documents.excerpt import Excerpt
from g2lc.documents.prose import Prose
from g2lc.documents.splicing import Amended, Amendment, Objection, amended
from g2lc.text.changes import Change, splices
from g2lc.text.stand_ins import BREAK, STAND_IN

BETWEEN_PASSAGES = f"{BREAK}\n\n"


def flattened(document: Document) -> Excerpt:
    """Plain text is searched as it is. Of another document, each passage is one line, with stand-ins for markup."""
    if document.outline is None:
        return Excerpt.whole(document.source)
    parts: list[Excerpt] = []
    for passage in document.passages:
        parts += [Excerpt.covering(BETWEEN_PASSAGES, parts[-1].stop, parts[-1].stop)] if parts else []
        parts.append(replace(passage.excerpt, text=passage.excerpt.text.replace("\n", " ")))
    return Excerpt.joined(parts)


def rewritten(document: Document, text: str, objection: Objection = lambda new: None) -> Amended:
    """The document, given a rewrite of its flat text that has the same stand-ins in the same order."""
    if document.outline is None:
        new = document.format.parse(text)
        if reason := objection(new):
            return Amended(document, [], {Amendment(0, ()): reason})
        return Amended(new, splices(document.source, text), {})
    pairs = enumerate(zip(document.passages, text.split(BREAK), strict=False))
    amendments = (Amendment(at, _changes(passage, new.strip())) for at, (passage, new) in pairs)
    return amended(document, [one for one in amendments if one.changes], objection)


def _changes(passage: Passage, new: str) -> tuple[Change, ...]:
    """Each stretch between two stand-ins is compared apart, so that no change touches markup."""
    old = passage.excerpt.text.replace("\n", " ")
    if old == new:
        return ()
    prose, stretches, changes = Prose(passage.excerpt), STAND_IN.split(old), list[Change]()
    starts = accumulate((len(stretch) + 1 for stretch in stretches), initial=0)
    for start, before, after in zip(starts, stretches, STAND_IN.split(new), strict=False):
        for change in splices(before, after):
            changes += prose.placed(change.moved(start)) or ()
    return tuple(changes)
