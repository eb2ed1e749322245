"""Numbers in digits and in words, and the values that they stand for."""

import re
from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
    seventeen eighteen nineteen""".split()
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()
_ORDINAL_WORDS = """first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth
    fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth""".split()
CARDINALS = {word: value for value, word in enumerate(_SMALL)} | {word: 10 * at for at, word in enumerate(_TENS, 2)}
_ORDINALS = {word: value for value, word in enumerate(_ORDINAL_WORDS, 1)}
_MAGNITUDES = {"dozen": 12, "hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9, "trillion": 10**12}
_SHORT_MAGNITUDES = {"k": 10**3, "m": 10**6, "mn": 10**6, "b": 10**9, "bn": 10**9, "tn": 10**12}
CURRENCY_SIGNS = "$£€¥₹"

_OTHER_WORDS = {
    **dict.fromkeys(("double", "doubled", "doubles", "doubling", "twice", "twofold"), ("2",)),
    **dict.fromkeys(("triple", "tripled", "triples", "tripling", "thrice", "threefold"), ("3",)),
    **dict.fromkeys(("quadruple", "quadrupled", "fourfold"), ("4",)),
    **{f"{word[:-1]}ies": (str(CARDINALS[word]), f"19{CARDINALS[word]}") for word in _TENS},
    "half": ("50", "0.5", "1/2"),
    "decade": ("10",),
}
# Words that can answer for a number of another text, but too often mean something else to need an answer themselves.
_LOOSE_WORDS = {
    **dict.fromkeys(("no", "none", "nil", "zero"), ("0",)),
    **dict.fromkeys(("a", "an", "one", "single", "once", "first"), ("1",)),
    **dict.fromkeys(("both", "pair", "couple", "dual", "second", "²"), ("2",)),
    **dict.fromkeys(("noon", "midday", "midnight"), ("12",)),
    "³": ("3",),
    "century": ("100",),
    "decades": ("10",),
    "fortnight": ("2", "14"),
    "halved": ("50",),
    "quarter": ("25", "1/4"),
}

_MAGNITUDE = f"(?:{'|'.join(_MAGNITUDES)})"
_LAST_DIGIT = "|".join([*_SMALL[1:10], *_ORDINAL_WORDS[:9]])
_BELOW_100 = rf"(?:(?:{'|'.join(_TENS)})(?:-(?:{_LAST_DIGIT})| (?:{'|'.join(_SMALL[1:10])}))?|{'|'.join(_SMALL)})\b"
_REMAINDER = rf"(?:(?<=thousand) {_BELOW_100} hundred\b)?(?: (?:and )?{_BELOW_100}(?! {_MAGNITUDE}))?"
_IN_WORDS = rf"(?:{_BELOW_100}[ -])?{_MAGNITUDE}\b(?: {_MAGNITUDE}\b)?{_REMAINDER}|{_BELOW_100}"
_SCALE = rf"[ -]{_MAGNITUDE}\b|(?:{'|'.join(_SHORT_MAGNITUDES)})\b"
_NUMBER = re.compile(
    rf"(?P<digits>\b[13]/[24]\b(?!/)|[0-9]+(?:[.,:][0-9]+)*)(?P<scale>{_SCALE})?"
    rf"|\b(?P<words>{_IN_WORDS})|\b(?:{'|'.join([*_ORDINALS, *_OTHER_WORDS, *_LOOSE_WORDS])})\b|[²³]",
    re.IGNORECASE | re.ASCII,
)
_RANGE_END = re.compile(rf"(?: ?[-–] ?| to | and | or )[{CURRENCY_SIGNS}]?[\w.]+ ({_MAGNITUDE})\b", re.ASCII)
_IDIOM = re.compile(r"double[- ]check|third[- ]part|half[- ]?(?:time|way|hearted)", re.IGNORECASE)
_LONGEST_SCALED = 20  # digits


class Number(NamedTuple):
    """A number's place, and the values that it may stand for, the likeliest first.

    A word such as "one", "both" or "second" is `loose`: it may be no number at all.
    """

    start: int
    end: int
    values: tuple[str, ...]
    loose: bool = False


def numbers(text: str) -> Iterator[Number]:
    """Yield each number of a text. "1,500,000" and "1.5 million" have one value, as do "25" and "twenty-five"."""
    for match in _NUMBER.finditer(text):
        word = match[0].lower()
        if word in _LOOSE_WORDS:
            yield Number(match.start(), match.end(), _LOOSE_WORDS[word], loose=True)
        else:
            is_an_idiom = _IDIOM.match(text, match.start()) is not None
            yield Number(match.start(), match.end(), _values(match), loose=is_an_idiom)


def _values(match: re.Match[str]) -> tuple[str, ...]:
    word = match[0].lower()
    if word in _OTHER_WORDS:
        return _OTHER_WORDS[word]
    value = _value_of_digits(match["digits"]) if match["digits"] else str(_value_of_words(word))
    scale = (match["scale"] or "").lower().strip(" -")
    if scale in _MAGNITUDES:
        return (_scaled(value, _MAGNITUDES[scale]),)
    if scale:  # "$5m" is money, but "5m" may be a length
        scaled = _scaled(value, _SHORT_MAGNITUDES[scale])
        is_money = match.string.endswith(tuple(CURRENCY_SIGNS), 0, match.start())
        return (scaled,) if is_money else (value, scaled)
    range_end = _RANGE_END.match(match.string, match.end())
    if range_end:  # "3 to 4 million"
        return value, _scaled(value, _MAGNITUDES[range_end[1]])
    return (value,)


def _value_of_digits(digits: str) -> str:
    """Return digits in one form: with no separators of thousands, and with "09:00" as "9" and "9:30" as "9.30"."""
    value = re.sub(r",(?=\d{3}(?!\d))", "", digits)
    value = re.sub(r"[,:]", ".", value)
    value = re.sub(r"^0(?=\d(?!\d))", "", value)
    return re.sub(r"^(\d+)\.00?$", r"\1", value)


def _value_of_words(words: str) -> int:
    total = 0
    group = 0
    for word in re.split(r" and |[ -]", words):
        if word not in _MAGNITUDES:
            group += CARDINALS[word] if word in CARDINALS else _ORDINALS[word]
        elif _MAGNITUDES[word] < 1000:
            group = (group or 1) * _MAGNITUDES[word]
        else:
            total += (group or 1) * _MAGNITUDES[word]
            group = 0
    return total + group


def _scaled(value: str, factor: int) -> str:
    if len(value) > _LONGEST_SCALED or not re.fullmatch(r"\d+(?:\.\d+)?", value):
        return f"{value}*{factor}"
    return f"{(Decimal(value) * factor).normalize():f}"
