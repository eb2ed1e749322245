"""The digests under which releases 2 and 3 stored a run's glossary. They read some tables differently."""

import hashlib
import re
from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import Any

from g2lc.glossary.casing import corrects_case
from g2lc.glossary.entries import Entry
from g2lc.glossary.glossary import Glossary
from g2lc.text.english.inflection import is_common

_SENTENCE_CASE = re.compile(r"[A-Z][a-z’'-]+(?: [a-z’'-]+)*")


def as_then_hashed(defaults: Mapping[str, Any]) -> list[Mapping[str, Any]]:
    """Return each form in which a run's request fields may have been hashed, today's first.

    Release 2 did not read the column `always`, and release 3 did not read `pos`. Release 3 also put a table in lower
    case if it took the capitals for a habit.
    """
    glossary = defaults.get("glossary")
    if glossary is None:
        return [defaults]
    without_always = [entry._replace(always=False) for entry in glossary.entries]
    lowered: list[Entry] = []
    for _, table in groupby(glossary.entries, _table_of):
        lowered.extend(_without_habitual_capitals(list(table)))
    digests = dict.fromkeys(_digest(entries, glossary) for entries in (glossary.entries, without_always, lowered))
    return [defaults, *({**defaults, "glossary": digest} for digest in digests)]


def _table_of(entry: Entry) -> str:
    """Return the file or the sheet that an entry is from."""
    return entry.place.rpartition(", ")[0]


def _digest(entries: Sequence[Entry], glossary: Glossary) -> str:
    """Return the text that stood for a glossary with these entries."""
    stated: dict[str, None] = {}  # an ordered set
    for entry in entries:
        fields = (entry.term, entry.replacements, True) if entry.always else (entry.term, entry.replacements)
        stated[repr(fields)] = None
    listed = ", ".join([*stated, *(rule.fingerprint() for rule in glossary.patterns)])
    digest = hashlib.sha256(f"[{listed}]".encode()).hexdigest()
    return f"Glossary({digest})"


def _without_habitual_capitals(entries: Sequence[Entry]) -> Sequence[Entry]:
    """Return a table in lower case if every cell has a capital, and one is a phrase such as "Team member"."""
    cells = [cell for entry in entries for cell in (entry.term, *entry.replacements)]
    if not all(cell[:1].isupper() for cell in cells):
        return entries
    if not any(" " in cell and _is_everyday(cell) for cell in cells):
        return entries
    return [reading for entry in entries for reading in _readings(entry)]


def _is_everyday(phrase: str) -> bool:
    return _SENTENCE_CASE.fullmatch(phrase) is not None and is_common(phrase.partition(" ")[0].lower())


def _readings(entry: Entry) -> list[Entry]:
    """Return an entry in lower case, and before that as it is written if it may hold a name."""
    if corrects_case(entry) or not _SENTENCE_CASE.fullmatch(entry.term):
        return [entry]
    replacements = tuple(text.lower() if _SENTENCE_CASE.fullmatch(text) else text for text in entry.replacements)
    lowered = entry._replace(term=entry.term.lower(), replacements=replacements)
    if all(map(_is_everyday, (entry.term, *entry.replacements))):
        return [lowered]
    return [entry, lowered]
