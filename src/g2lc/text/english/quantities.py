"""Quantities: a number with its sign, its unit, and its hedge or bound."""

import re
from collections.abc import Iterator
from itertools import product

from g2lc.text.english.inflection import inflections

# The phrases of a group may stand for each other.
HEDGES = (
    ("about", "around", "approximately", "roughly", "approx."),
    ("up to", "at most", "a maximum of", "no more than", "as many as", "as much as"),
    ("at least", "a minimum of", "no less than", "no fewer than"),
    ("more than", "over", "above"),
    ("less than", "under", "fewer than", "below"),
    ("nearly", "almost"),
    ("exactly", "precisely"),
    ("within",),
    ("minus",),
)
TRAILING = ("or more", "or less", "or fewer", "or so", "or older", "or younger", "or higher", "or lower")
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
_COUNTED = "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen".split()
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()
_VALUES = {
    **{word: (str(value),) for value, word in enumerate(_COUNTED, 1)},
    **{word: (f"{value}0",) for value, word in enumerate(_TENS, 2)},
    **dict.fromkeys(("double", "doubled", "doubles", "twice"), ("2",)),
    **dict.fromkeys(("triple", "tripled", "triples", "thrice"), ("3",)),
    **{"quadruple": ("4",), "dozen": ("12",), "half": ("50", "05", "12"), "decade": ("10",), "hundred": ("100",)},
}
_ANY_NUMBER = re.compile(rf"\d+(?:[.,:]\d+)*|\b(?:{'|'.join(_VALUES)})\b", re.IGNORECASE)


def numbers(text: str) -> Iterator[tuple[re.Match[str], tuple[str, ...]]]:
    """Each number in digits or in words, with the digits that it may stand for. "One" is too often a pronoun."""
    for match in _ANY_NUMBER.finditer(text):
        word = match[0].lower()
        if word in _VALUES:
            yield match, _VALUES[word] + ("",) * (word == "one")
        else:
            yield match, (re.sub(r"\D", "", word), re.sub(r"[.,:]0+$", "", word))


def _cases(match: re.Match[str], part: str) -> tuple[str, ...]:
    """A quantity's first words. A capital that only starts the text is not theirs, as it is in "Two Rivers"."""
    only_starts = not match.start() and not match.string[match.end() :].lstrip()[:1].isupper()
    return (match[part].lower(),) if only_starts else tuple(dict.fromkeys([match[part], match[part].lower()]))


def quantities(text: str) -> Iterator[tuple[str, ...]]:
    """Each quantity as the text has it, and then the other ways to write the same."""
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
        parts += [(bound,) for bound in TRAILING if text.startswith(f" {bound}", at)]
        yield tuple(map(" ".join, product(*parts)))
    if re.search(r"\btwice\b", text):
        yield "twice", "two times"


def unstated_bounds(text: str) -> list[str]:
    """The bounds that a rewrite of a text with a number must not bring in."""
    lower = f" {text.lower()} "
    absent = (group for group in HEDGES[:5] if not any(f" {hedge} " in lower for hedge in group))
    phrases = [hedge for group in absent for hedge in group if " " in hedge or hedge.endswith("ly")]
    return [phrase for phrase in (*phrases, *TRAILING) if phrase not in lower] if _QUANTITY.search(text) else []
