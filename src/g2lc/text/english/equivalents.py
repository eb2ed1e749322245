"""Other ways to write a name, a quantity or a negation, which a rewrite may use in its place."""

import re
from collections.abc import Iterator, Sequence

from g2lc.text.english.quantities import COUNTED, HEDGES, SAME_AFTER, SAME_BEFORE

_NEGATIVE_WORDS = """without unable impossible nor nowhere fail fails failed failing lack lacks lacked lacking
    unavailable unknown unclear unsure unaware unwilling unlikely unnecessary incorrect"""
_PERCENT = ("%", " percent", " per cent")
_POSSESSIVE = re.compile(r"['’]s$|(?<=s)['’]$")


def with_equivalents(forms: Sequence[str]) -> tuple[str, ...]:
    """Return the forms of a thing that is kept from a source, and after them those that say the same."""
    first = forms[0]
    if "not" in forms:
        others = _NEGATIVE_WORDS.split()
    elif first[0].isupper() and not re.search(r"\d", first):
        others = list(_of_a_name(first))
    else:
        others = list(_of_a_quantity(first))
    return tuple(dict.fromkeys([*forms, *others]))


def _of_a_name(name: str) -> Iterator[str]:
    """Yield a name with and without the possessive ending."""
    bare = _POSSESSIVE.sub("", name)
    yield from (bare, f"{bare}'s", f"{bare}’s")


def _of_a_quantity(quantity: str) -> Iterator[str]:
    """Yield a quantity with each phrase for its bound, before or after it."""
    bound, amount = _split_bound(quantity)
    for written in _amounts(amount):
        if not bound:
            yield written
            continue
        group = next(group for group in HEDGES if group[0] == bound)
        yield from (f"{phrase} {written}" for phrase in (*group, *SAME_BEFORE.get(bound, ())))
        yield from (f"{written} {phrase}" for phrase in SAME_AFTER.get(bound, ()))


def _split_bound(quantity: str) -> tuple[str, str]:
    """Return a quantity's bound, by the first phrase of its group or "", and the rest of it."""
    for group in HEDGES:
        for phrase in group:
            if quantity.lower().startswith(f"{phrase} "):
                return group[0], quantity[len(phrase) + 1 :]
        for phrase in SAME_AFTER.get(group[0], ()):
            if quantity.endswith(f" {phrase}"):
                return group[0], quantity.removesuffix(f" {phrase}")
    return "", quantity


def _amounts(amount: str) -> Iterator[str]:
    """Yield an amount with its small number in digits and in words, with a hyphen, and with each sign for percent."""
    number, space, unit = amount.partition(" ")
    spellings = [number]
    if number in COUNTED[1:]:
        spellings.append(str(COUNTED.index(number) + 1))
    elif number in map(str, range(2, 11)):
        spellings.append(COUNTED[int(number) - 1])
    for spelling in spellings:
        yield spelling + space + unit
        if unit.isalpha():  # "a 6-year deal"
            compound = f"{spelling}-{unit.removesuffix('s')}"
            yield from (compound, f"{compound}-old", f"{compound}-long")
    for sign in _PERCENT:
        if amount.endswith(sign):
            yield from (amount.removesuffix(sign) + other for other in _PERCENT)
