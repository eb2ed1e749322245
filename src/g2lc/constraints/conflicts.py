"""The ways in which a request's glossary can contradict its other rules. Each raises `RequestError`."""

from collections.abc import Iterable

from g2lc.constraints.matcher import Matcher
from g2lc.errors import RequestError
from g2lc.glossary.entries import Entry
from g2lc.request import Request


def refuse_needed_terms(request: Request) -> None:
    """A keyword, the prefix or the suffix holds a term."""
    phrases = (*(group[0] for group in request.keywords if len(group) == 1), request.prefix, request.suffix)
    for phrase in phrases:
        for found in request.glossary.occurrences(phrase, request.inflect) if request.glossary else ():
            raise RequestError(
                f"{phrase!r} conflicts with the glossary's term {found.entry.term!r} ({found.entry.place})", "glossary"
            )


def refuse_banned_replacements(request: Request, entries: Iterable[Entry]) -> None:
    """Every replacement of one of these entries is avoided."""
    avoid = Matcher(request).avoid
    for entry in dict.fromkeys(entries):
        if entry.replacements and all(banned := list(map(avoid.find, entry.replacements))):
            raise RequestError(
                f"avoid {banned[0]!r} conflicts with the glossary's replacement ({entry.place})", "avoid"
            )
