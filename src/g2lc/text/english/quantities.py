"""Quantities as the phrases that a rewrite must keep: a number with its sign, its unit, and its hedge or bound."""

import re
from collections.abc import Iterator
from itertools import product

from g2lc.text.english.bounds import BOUND_OF, HEDGES, bounded_numbers
from g2lc.text.english.inflection import inflections

_TRAILING = ("or more", "or less", "or fewer", "or so", "or older", "or younger", "or higher", "or lower")
_UNITS = frozenset(
    """mg g kg mcg µg ml l lb lbs oz mm cm m km ft mi mph kph kb mb gb tb hz khz mhz ghz v w kw kwh ms s sec min h hr
    hrs am pm a.m. p.m. usd eur gbp °c °f % percent hundred thousand million billion trillion second minute hour day
    night week month year decade century gram milligram kilogram kilo pound ounce ton tonne litre liter gallon pint cup
    metre meter kilometre kilometer mile inch foot yard acre degree dollar euro cent yen point time
    tablet dose""".split()
)
_SPELT = "two three four five six seven eight nine ten eleven twelve fifteen twenty thirty forty fifty hundred".split()
_NUMBER = rf"[-+−±~<>≤≥]?[$£€¥₹]?\d\S*?|{'|'.join(_SPELT)}"
_HEDGE = "|".join(re.escape(hedge) for hedge in sorted(sum(HEDGES, ()), key=len, reverse=True))
_QUANTITY = re.compile(
    rf"(?<![^\s(])(?:(?P<hedge>{_HEDGE}) )?(?P<number>(?:[$£€¥₹] )?(?:{_NUMBER}))(?=[.,;:!?)]*(?:\s|$))", re.IGNORECASE
)
_NEXT = re.compile(r" ([ap]\.m\.|[^\s.,;:!?)]+)")


def _cases(match: re.Match[str], part: str) -> tuple[str, ...]:
    """Return the cases in which a quantity's first words are kept. Only a name's capital, as in "Two Rivers", stays."""
    only_starts = not match.start() and not match.string[match.end() :].lstrip()[:1].isupper()
    return (match[part].lower(),) if only_starts else tuple(dict.fromkeys([match[part], match[part].lower()]))


def quantities(text: str) -> Iterator[tuple[str, ...]]:
    """Yield each quantity as the text has it, and then the other ways to write the same."""
    for match in _QUANTITY.finditer(text):
        parts: list[tuple[str, ...]] = [(match["number"],)]
        at = match.end()
        if hedge := match["hedge"]:
            group = next(group for group in HEDGES if hedge.lower() in group)
            parts.insert(0, (*_cases(match, "hedge"), *(other for other in group[:3] if other != hedge.lower())))
        elif match["number"].lower() in _SPELT:
            parts = [_cases(match, "number")]
        while (unit := _NEXT.match(text, at)) and not _UNITS.isdisjoint(forms := inflections(unit[1].lower(), "NOUN")):
            parts.append((unit[1], *(forms[1:2] if len(unit[1]) > 2 else ())))
            at = unit.end()
        parts += [(bound,) for bound in _TRAILING if text.startswith(f" {bound}", at)]
        yield tuple(map(" ".join, product(*parts)))
    if re.search(r"\btwice\b", text):
        yield "twice", "two times"


def unstated_bounds(text: str) -> list[str]:
    """Return the phrases for bounds that a rewrite of a text with a number must not bring in."""
    if not _QUANTITY.search(text):
        return []
    lower = f" {text.lower()} "
    stated = {bound for number in bounded_numbers(text) for bound in number.readings}
    phrases = []
    for group in HEDGES[:5]:
        if group[0] not in stated and not any(f" {hedge} " in lower for hedge in group):
            # Single words such as "about" and "over" have too many other uses to be banned.
            phrases += [hedge for hedge in group if " " in hedge or hedge.endswith("ly")]
    phrases += [phrase for phrase in _TRAILING if BOUND_OF[phrase] not in stated]
    allowed = [lower, *(hedge for group in HEDGES if group[0] in stated for hedge in group)]
    # A ban on "more than" would also forbid "no more than".
    return [phrase for phrase in phrases if not any(phrase in other for other in allowed)]
