"""A table whose every cell has a capital. As written, its terms would match only at a sentence's start."""

import re
from collections.abc import Sequence

from g2lc.errors import DataError
from g2lc.glossary.entries import Entry
from g2lc.glossary.glossary import corrects_case
from g2lc.text.english.inflection import is_common

_SENTENCE_CASE = re.compile(r"[A-Z][a-z’'-]+(?: [a-z’'-]+)*")


def without_habitual_capitals(entries: Sequence[Entry]) -> Sequence[Entry]:
    """The entries in lower case, if a phrase such as "Team member" shows that the capitals are only a habit.

    Raises `DataError` where each term could be an everyday word or a name.
    """
    cells = [cell for entry in entries for cell in (entry.term, *entry.replacements)]
    if not cells or not all(cell[:1].isupper() for cell in cells):
        return entries
    if any(" " in cell and _is_everyday(cell) for cell in cells):
        return [reading for entry in entries for reading in _readings(entry)]
    if len(entries) > 1 and 2 * sum(_is_everyday(entry.term) for entry in entries) > len(entries):
        raise DataError(
            f"{entries[0].place}: every term has a capital, and so would match only with one; write everyday words in "
            "lower case, or put a name in 'single quotes'"
        )
    return entries


def _is_everyday(phrase: str) -> bool:
    return _SENTENCE_CASE.fullmatch(phrase) is not None and is_common(phrase.partition(" ")[0].lower())


def _readings(entry: Entry) -> list[Entry]:
    """Where a word may be jargon or a name, as "Whitelist" and "Globex" may, the entry holds in both cases."""
    if corrects_case(entry) or not _SENTENCE_CASE.fullmatch(entry.term):
        return [entry]
    replacements = tuple(text.lower() if _SENTENCE_CASE.fullmatch(text) else text for text in entry.replacements)
    lowered = entry._replace(term=entry.term.lower(), replacements=replacements)
    return [lowered] if all(map(_is_everyday, (entry.term, *entry.replacements))) else [entry, lowered]
