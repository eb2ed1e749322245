"""The hedge or bound of a number, such as "about" or "up to", and the phrases that state the same one."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from g2lc.text.english.numbers import CURRENCY_SIGNS, Number, numbers
from g2lc.text.sentence import folded

# The phrases of a group may stand for each other. A bound is named by the first phrase of its group.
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
# Other ways to state a bound, before its number and after it.
_EXCEEDING = "exceed exceeds exceeded exceeding surpass surpasses surpassed surpassing topped".split()
SAME_BEFORE = {
    "about": ("an estimated", "circa"),
    "up to": ("not more than", "as long as", "as high as", "no longer than", "no later than", "maximum of", "max"),
    "at least": ("not less than", "no earlier than", "minimum of", "as low as", "as little as"),
    "more than": (*_EXCEEDING, "in excess of", "greater than", "higher than", "longer than", "older than", "beyond"),
    "less than": ("lower than", "shorter than", "smaller than", "younger than"),
    "nearly": ("close to", "just under"),
    "minus": ("negative",),
}
SAME_AFTER = {
    "about": ("or so",),
    "up to": ("or less", "or fewer", "or lower", "or younger", "or under", "or below", "and under", "at most"),
    "at least": (
        *("or more", "or older", "or higher", "or over", "or above", "or later", "or longer"),
        *("at least", "and over", "and up", "and above", "and older"),
    ),
    "minus": ("below zero",),
}
_SIGNS = {"~": "about", "≈": "about", "≤": "up to", "≥": "at least", ">": "more than", "<": "less than"}
_SIGNS |= {"-": "minus", "−": "minus"}

_BEFORE = {phrase: group[0] for group in HEDGES for phrase in group}
_BEFORE |= {phrase: bound for bound, phrases in SAME_BEFORE.items() for phrase in phrases}
_AFTER = {phrase: bound for bound, phrases in SAME_AFTER.items() for phrase in phrases}
BOUND_OF = _BEFORE | _AFTER
# The other bounds with which a rewrite may state a number, by the bound that its source has.
_ALSO_TRUE = {"exactly": ("",), "": ("within",), "within": ("up to", "less than"), "nearly": ("about",)}
_WHEN_NEGATED = {"more than": "up to", "less than": "at least"}

_REACH = 40  # characters before a number, in which its bound is looked for
_CURRENCY = rf"(?:(?:usd|eur|gbp|rmb|cny|jpy|inr|rs|chf|cad|aud|us|ca|au|nz|hk) ?)?[{CURRENCY_SIGNS}]? ?"
_PHRASE_BEFORE = re.compile(rf"\b({'|'.join(map(re.escape, _BEFORE))}) (?:(?<!under )an? |the age of )?{_CURRENCY}$")
_SIGN_BEFORE = re.compile(rf"(?<![^\s(])([{re.escape(''.join(_SIGNS))}])(?:(?<=[~≈≤≥<]) )?[{CURRENCY_SIGNS}]?$")
_PHRASE_AFTER = re.compile(rf"%?\+(?!\w)|[^\s,]{{0,12}}(?: [a-z]+)? ({'|'.join(_AFTER)})\b(?! than| to\b| [$£€]?\d)")
_SOME = re.compile(r"\bsome $")
_LOWEST_PRICE = re.compile(rf"\b(?:from|start(?:s|ing)? at) (?:just |only )?[{CURRENCY_SIGNS}]$")
_CHANGE_OF_PRICE = re.compile(rf"\bto [{CURRENCY_SIGNS}]?\d|\d[-–]|\b(?:up|down|rose|fell|cut|raised|reduced) from\b")
_NEGATED = re.compile(r"(?:\b(?:not|no|never|cannot)|n't) [^,.;]*$")
_NEGATION_IN_A_BOUND = re.compile(rf"\bnot? (?=(?:more|less|fewer) than [{CURRENCY_SIGNS}]?\w)", re.IGNORECASE)


class BoundedNumber(NamedTuple):
    """A number's values, its bound or "", and the span of the number with its bound."""

    values: tuple[str, ...]
    bound: str
    span: tuple[int, int]
    is_negated: bool = False

    @property
    def readings(self) -> set[str]:
        """The bounds that it may state: "do not take more than 3" says "up to 3"."""
        if self.is_negated:
            return {self.bound, _WHEN_NEGATED.get(self.bound, self.bound)}
        return {self.bound}

    @property
    def allows(self) -> set[str]:
        """The bounds with which a rewrite may state this number."""
        return {*self.readings, *_ALSO_TRUE.get(self.bound, ())}


def bounded_numbers(text: str) -> Iterator[BoundedNumber]:
    """Yield each number with the hedge or bound that stands before or after it."""
    plain = folded(text)
    for number in numbers(text):
        bound, span = _bound(plain, number)
        is_one_with_a_bound = bound and plain[number.start : number.end] == "one"
        is_an_ordinal = plain[number.start : number.end].endswith(("third", "th"))  # "a win over fifth seeds"
        if (not number.loose and not is_an_ordinal) or is_one_with_a_bound:
            is_negated = _search_before(_NEGATED, plain, span[0]) is not None
            yield BoundedNumber(number.values, bound, span, is_negated)


def _search_before(pattern: re.Pattern[str], text: str, place: int) -> re.Match[str] | None:
    return pattern.search(text, max(0, place - _REACH), place)


def _bound(text: str, number: Number) -> tuple[str, tuple[int, int]]:
    phrase = _search_before(_PHRASE_BEFORE, text, number.start)
    if phrase:
        return _BEFORE[phrase[1]], (phrase.start(), number.end)
    sign = _search_before(_SIGN_BEFORE, text, number.start)
    if sign:
        return _SIGNS[sign[1]], (sign.start(), number.end)
    phrase = _PHRASE_AFTER.match(text, number.end)
    if phrase:
        return _AFTER.get(phrase[1], "at least"), (number.start, phrase.end())
    phrase = _search_before(_SOME, text, number.start)
    if phrase:
        return "about", (phrase.start(), number.end)
    phrase = _search_before(_LOWEST_PRICE, text, number.start)
    if phrase and not _CHANGE_OF_PRICE.search(text, max(0, number.start - _REACH), number.end + _REACH):
        return "at least", (phrase.start(), number.end)
    return "", (number.start, number.end)


def without_negative_bounds(text: str) -> str:
    """Return the text without the "no" of each "no more than 5", which bounds a number and denies nothing."""
    starts = {number.span[0] for number in bounded_numbers(text)}
    return _NEGATION_IN_A_BOUND.sub(lambda match: "" if match.start() in starts else match[0], text)
