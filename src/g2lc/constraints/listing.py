"""A request's rules as they were understood, for `--show-rules` and the page."""

from collections.abc import Iterator
from typing import NamedTuple

from g2lc.glossary.entries import Entry
from g2lc.request import Request

_LENGTHS = ("min_words", "max_words", "min_chars", "max_chars", "max_sentences")
RULES = ("keywords", "avoid", "glossary", "prefix", "suffix", "toward", *_LENGTHS)  # the fields that a text can break
_OTHERS = ("ordered", "inflect", "n_best", "allow_fewer", "novelty", "instruction")
_UNSTATED = Request()


class Listed(NamedTuple):
    """One item of a field. A glossary's entry has its `place`."""

    field: str
    text: str
    place: str = ""

    def __str__(self) -> str:
        return f"{self.field}: {self.text}" + (f"  ({self.place})" if self.place else "")


def has_rules(request: Request) -> bool:
    """Whether any text could break the request."""
    return bool(request.rules) or any(getattr(request, name) for name in RULES)


def listed(request: Request) -> Iterator[Listed]:
    """Each keyword, ban and entry by itself, and every other field that is stated."""
    yield from (Listed("keywords", " or ".join(map(_quoted, group))) for group in request.keywords)
    yield from (Listed("avoid", _quoted(phrase)) for phrase in request.avoid)
    if request.glossary:
        for entry in request.glossary.entries:
            yield _entry(entry, _quoted(entry.term))
        for rule in request.glossary.patterns:
            for entry in rule.entries:
                yield _entry(entry, f"/{entry.term or ''.join(rule.frame)}/")
    for name in (*RULES[3:], *_OTHERS):
        value = getattr(request, name)
        if value != getattr(_UNSTATED, name):
            yield Listed(name, _shown(value))
    yield from (Listed("constraints", rule.name) for rule in request.rules)


def _shown(value: object) -> str:
    if isinstance(value, str):
        return _quoted(value)
    return "yes" if value is True else str(value)


def _quoted(phrase: str) -> str:
    return f"“{' '.join(phrase.split())}”"


def _entry(entry: Entry, term: str) -> Listed:
    """Return an entry's line, given its term as it is to be shown."""
    if entry.replacements:
        outcome = "→ " + " or ".join(map(_quoted, entry.replacements))
    elif entry.wanted:
        outcome = f"must match /{entry.wanted}/"
    else:
        outcome = "is banned"
    if entry.pos:
        outcome += f", as a {entry.pos}"
    if entry.always:
        outcome += ", always"
    return Listed("glossary", f"{term} {outcome}", entry.place)
