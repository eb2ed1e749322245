"""The ways in which a request's glossary can contradict its other rules. Each raises `RequestError`."""

from collections.abc import Iterable

from g2lc.constraints.matcher import Matcher
from g2lc.errors import RequestError
from g2lc.glossary.entries import Entry
from g2lc.request import Request


def refuse_needed_terms(request: Request) -> None:
    """Refuse a request in which a keyword with no alternative, the prefix or the suffix holds a term."""
    if not request.glossary:
        return
    keywords = [alternatives[0] for alternatives in request.keywords if len(alternatives) == 1]
    for phrase in (*keywords, request.prefix, request.suffix):
        found = request.glossary.occurrences(phrase, request.inflect)
        if found:
            entry = found[0].entry
            message = f"{phrase!r} conflicts with the glossary's term {entry.term!r} ({entry.place})"
            raise RequestError(message, "glossary")


def refuse_banned_replacements(request: Request, entries: Iterable[Entry]) -> None:
    """Refuse a request that avoids every replacement of one of these entries."""
    avoid = Matcher(request).avoid
    for entry in dict.fromkeys(entries):
        bans = [avoid.find(replacement) for replacement in entry.replacements]
        if bans and all(bans):
            raise RequestError(f"avoid {bans[0]!r} conflicts with the glossary's replacement ({entry.place})", "avoid")
