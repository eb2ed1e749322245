"""What a number measures or counts: its unit, its month, its rate, or the noun after it."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from g2lc.text.english.inflection import inflections, is_function_word
from g2lc.text.english.numbers import CURRENCY_SIGNS, Number, numbers
from g2lc.text.sentence import folded

MONTHS = "january february march april may june july august september october november december".split()
# The ways to write each unit. Some, such as "pound" and "m", belong to several.
_UNITS = """$|dollar|usd|buck, £|pound|gbp|quid, €|euro|eur, ¥|yen|yuan|jpy, ₹|rupee|inr, cent|¢, pence|penny,
    %|percent|per cent|pct, percentage point|point, second|sec|s, millisecond|ms, minute|min|m, hour|hr|h, day|night,
    week|wk, month, year|yr, am|a.m., pm|p.m., mcg|µg|microgram, mg|milligram, g|gram, kg|kilo|kilogram, ton|tonne,
    lb|pound, oz|ounce, ml|millilitre|milliliter, l|litre|liter, gallon, pint, cup, tsp|teaspoon, tbsp|tablespoon,
    mm|millimetre|millimeter, cm|centimetre|centimeter, m|metre|meter, km|kilometre|kilometer|kph, mi|mile|mph,
    inch|inche, ft|foot|feet, yard, acre, hectare, kb|kilobyte, mb|megabyte, gb|gigabyte|gig, tb|terabyte, mbps|megabit,
    gbps|gigabit, hz|hertz, khz|kilohertz, mhz|megahertz, ghz|gigahertz, v|volt, w|watt, kw|kwh|kilowatt, mw|megawatt,
    °c|° c|celsius|degrees celsius|degrees c|degree|°, °f|° f|fahrenheit|degrees fahrenheit|degrees f|degree|°"""
_GROUPS = [group.strip().split("|") for group in _UNITS.split(",")]
_MEANINGS = {form: frozenset(own[0] for own in _GROUPS if form in own) for group in _GROUPS for form in group}
_RATES = {"hourly": "hour", "daily": "day", "nightly": "day", "night": "day", "weekly": "week", "monthly": "month"}
_RATES |= dict.fromkeys(("yearly", "annual", "annually", "annum"), "year")

_UNIT = "|".join(map(re.escape, sorted(_MEANINGS, key=len, reverse=True)))
_UNIT_AFTER = re.compile(rf"[ -]?(?:(?:business|working|calendar|more|full|extra) )?({_UNIT})s?(?![\w'])")
_SIGN_BEFORE = re.compile(rf"([{CURRENCY_SIGNS}]) ?$")
_MONTH = "|".join([*MONTHS, *(month[:3] for month in MONTHS), "sept"])
_MONTH_AFTER = re.compile(rf"(?:st|nd|rd|th)? (?:of )?({_MONTH})\b")
_MONTH_BEFORE = re.compile(rf"\b({_MONTH})\.? $")
_RATE_AFTER = re.compile(
    r"%?(?: ?[a-z]+)??(?:(?: (?:per|an?|each|every) |/)(hour|day|night|week|month|year|annum)"
    r"| (hourly|daily|nightly|weekly|monthly|yearly|annually|annual))\b"
)
_NOUN_AFTER = re.compile(r" ([a-z]{3,})\b")


class Measure(NamedTuple):
    """One thing that is said of a number: the `names` that it may have, and the span of it with the number."""

    kind: Literal["unit", "rate", "noun"]
    names: frozenset[str]
    span: tuple[int, int]


def is_unit(word: str) -> bool:
    """Return whether a word is a unit or a currency, in any case."""
    return word.lower() in _MEANINGS


def measured_numbers(text: str) -> Iterator[tuple[Number, list[Measure]]]:
    """Yield each number with its measures."""
    plain = folded(text)
    for number in numbers(text):
        if not number.loose or plain[number.start : number.end] == "one":
            found = [_unit(plain, number) or _month(text, plain, number), _rate(plain, number), _noun(plain, number)]
            yield number, [measure for measure in found if measure]


def _unit(plain: str, number: Number) -> Measure | None:
    sign = _SIGN_BEFORE.search(plain, max(0, number.start - 2), number.start)
    if sign:
        return Measure("unit", _MEANINGS[sign[1]], (sign.start(), number.end))
    unit = _UNIT_AFTER.match(plain, number.end)
    return Measure("unit", _MEANINGS[unit[1]], (number.start, unit.end())) if unit else None


def _month(text: str, plain: str, number: Number) -> Measure | None:
    after = _MONTH_AFTER.match(plain, number.end)
    before = _MONTH_BEFORE.search(plain, max(0, number.start - 12), number.start)
    for month in (after, before):
        if month and text[month.start(1)].isupper():
            span = (min(month.start(), number.start), max(month.end(), number.end))
            return Measure("unit", frozenset([month[1][:3]]), span)
    return None


def _rate(plain: str, number: Number) -> Measure | None:
    rate = _RATE_AFTER.match(plain, number.end)
    if not rate:
        return None
    period = rate[1] or rate[2]
    return Measure("rate", frozenset([_RATES.get(period, period)]), (number.start, rate.end()))


def _noun(plain: str, number: Number) -> Measure | None:
    noun = _NOUN_AFTER.match(plain, number.end)
    if not noun or is_function_word(noun[1]):
        return None
    return Measure("noun", frozenset(inflections(noun[1], "NOUN")), (number.start, noun.end()))
