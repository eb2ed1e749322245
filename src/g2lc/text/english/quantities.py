"""Quantities: a number with its sign, its unit, and its hedge or bound."""

import re
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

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
COUNTED = "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen".split()
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()
_VALUES = {
    **{word: (str(value),) for value, word in enumerate(COUNTED, 1)},
    **{word: (f"{value}0",) for value, word in enumerate(_TENS, 2)},
    **dict.fromkeys(("double", "doubled", "doubles", "twice"), ("2",)),
    **dict.fromkeys(("triple", "tripled", "triples", "thrice"), ("3",)),
    **{"quadruple": ("4",), "dozen": ("12",), "half": ("50", "05", "12"), "decade": ("10",), "hundred": ("100",)},
}
_ANY_NUMBER = re.compile(rf"\d+(?:[.,:]\d+)*|\b(?:{'|'.join(_VALUES)})\b", re.IGNORECASE)
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth".split()
_LOOSE_VALUES = {
    **{word: (str(value),) for value, word in enumerate(_ORDINALS, 1)},
    **dict.fromkeys(("both", "pair", "couple", "dual", "twofold"), ("2",)),
    **dict.fromkeys(("a", "an", "single", "once"), ("1",)),
    **dict.fromkeys(("noon", "midnight"), ("12",)),
    **{"zero": ("0",), "thousand": ("1000",), "century": ("100",), "halved": ("50",), "decades": ("10",)},
}
_LOOSE_NUMBER = re.compile(rf"{_ANY_NUMBER.pattern}|\b(?:{'|'.join(_LOOSE_VALUES)})\b", re.IGNORECASE)

# Other ways to state a bound before its number, and after it, by the first phrase of its group in HEDGES.
_EXCEEDING = "exceed exceeds exceeded exceeding surpass surpasses surpassed surpassing topped".split()
SAME_BEFORE = {
    "about": ("an estimated", "circa"),
    "up to": ("not more than", "as long as", "as high as", "no longer than", "no later than"),
    "at least": ("not less than", "no earlier than"),
    "more than": (*_EXCEEDING, "in excess of", "greater than", "higher than", "longer than", "older than", "beyond"),
    "less than": ("lower than", "shorter than", "smaller than", "younger than"),
    "nearly": ("close to", "just under"),
}
SAME_AFTER = {
    "about": ("or so",),
    "up to": ("or less", "or fewer", "or lower", "or younger", "or under", "or below", "at most"),
    "at least": ("or more", "or older", "or higher", "or over", "or above", "or later", "at least", "and over"),
}
_BOUNDS = {phrase: group[0] for group in HEDGES for phrase in group}
_BOUNDS |= {phrase: bound for same in (SAME_BEFORE, SAME_AFTER) for bound, own in same.items() for phrase in own}
_ALSO_TRUE = {"exactly": ("",), "": ("within",), "within": ("up to", "less than"), "nearly": ("about",)}
_BEFORE = [*sum(HEDGES, ()), *sum(SAME_BEFORE.values(), ())]
_CURRENCY = r"(?:(?-i:[A-Z]{2,3}) ?)?[$£€¥₹]? ?"
_BOUND_BEFORE = re.compile(
    rf"\b({'|'.join(map(re.escape, _BEFORE))}) (?:(?<!under )an? )?{_CURRENCY}$", re.IGNORECASE | re.ASCII
)
_BOUND_AFTER = re.compile(rf"\S*(?: [^\s,]+)? ({'|'.join(sum(SAME_AFTER.values(), ()))})\b", re.IGNORECASE | re.ASCII)
_MONTHS = "January|February|March|April|May|June|July|August|September|October|November|December"
_MEASURES = "second|minute|hour|day|week|month|year|thousand|million|billion|trillion"
_MEASURE_AFTER = re.compile(rf"(?:st|nd|rd|th)?[ -]({_MONTHS}|{_MEASURES})s?\b")
_MONTH_BEFORE = re.compile(rf"\b({_MONTHS}) $")


def numbers(text: str, loosely: bool = False) -> Iterator[tuple[re.Match[str], tuple[str, ...]]]:
    """Yield each number in digits or in words, with the digits that it may stand for.

    "One" is too often a pronoun to count, so it may also stand for "". If `loosely`, words such as "both", "third"
    and "noon" count too, which can answer for a number but need not be answered for.
    """
    for match in (_LOOSE_NUMBER if loosely else _ANY_NUMBER).finditer(text):
        word = match[0].lower()
        if word == "one":
            yield match, ("1", "")
        elif word[0].isalpha():
            yield match, _VALUES.get(word) or _LOOSE_VALUES.get(word, ())
        else:
            yield match, (re.sub(r"\D", "", word), re.sub(r"[.:]0+$|,", "", word))


class BoundedNumber(NamedTuple):
    """A number's digits, its hedge or bound by the first phrase of its group or "", and the span of them both."""

    value: str
    bound: str
    span: tuple[int, int]

    @property
    def allows(self) -> tuple[str, ...]:
        """The bounds with which a rewrite may state this number."""
        return (self.bound, *_ALSO_TRUE.get(self.bound, ()))


def bounded_numbers(text: str) -> Iterator[BoundedNumber]:
    """Yield each number with the hedge or bound that stands before or after it."""
    for match, values in numbers(text):
        if not values or "" in values:
            continue
        before = _BOUND_BEFORE.search(text, max(0, match.start() - 40), match.start())
        after = _BOUND_AFTER.match(text, match.end())
        if before:
            yield BoundedNumber(values[-1], _BOUNDS[before[1].lower()], (before.start(), match.end()))
        elif after:
            yield BoundedNumber(values[-1], _BOUNDS[after[1].lower()], (match.start(), after.end()))
        else:
            yield BoundedNumber(values[-1], "", match.span())


def measures(text: str) -> Iterator[tuple[str, str, tuple[int, int]]]:
    """Yield each number that has a month, a unit of time or a magnitude: its digits, that word, and their span."""
    for match, values in numbers(text):
        after = _MEASURE_AFTER.match(text, match.end())
        before = _MONTH_BEFORE.search(text, max(0, match.start() - 12), match.start())
        if after and values:
            yield values[-1], after[1].lower()[:3], (match.start(), after.end())
        elif before and values:
            yield values[-1], before[1].lower()[:3], (before.start(), match.end())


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
    stated = {number.bound for number in bounded_numbers(text)}
    unstated = (group for group in HEDGES[:5] if group[0] not in stated)
    absent = (group for group in unstated if not any(f" {hedge} " in lower for hedge in group))
    phrases = [hedge for group in absent for hedge in group if " " in hedge or hedge.endswith("ly")]
    trailing = [phrase for phrase in TRAILING if _BOUNDS[phrase] not in stated]
    return [phrase for phrase in (*phrases, *trailing) if phrase not in lower] if _QUANTITY.search(text) else []
