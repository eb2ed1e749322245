"""The numbers that a rewrite brings in, and those that it gives another bound, unit or place."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import Literal

from g2lc.text.english.bounds import BoundedNumber, bounded_numbers
from g2lc.text.english.numbers import numbers
from g2lc.text.english.units import Measure, measured_numbers

_Span = tuple[int, int]
_FROM = re.compile(r"\bfrom \W?$", re.IGNORECASE)
_TO = re.compile(r"\S*(?: \w+)? to \W?")


def unknown_numbers(known_text: str, text: str) -> list[_Span]:
    """Return the spans of the text's numbers that the known text has neither in digits nor in words."""
    known = {value for number in numbers(known_text) for value in number.values}
    unknown = (number for number in numbers(text) if not number.loose and known.isdisjoint(number.values))
    return [(number.start, number.end) for number in unknown]


def changed_bounds(source: str, text: str, given: str) -> Iterator[tuple[Literal["lost", "added"], _Span]]:
    """Yield each number that stays but has another hedge or bound: "up to 20%" is not "20%".

    The span is in the source if a bound is lost or replaced, and in the text if one is added.
    """
    first_mentions: dict[str, BoundedNumber] = {}
    allowed = defaultdict[str, set[str]](set)
    for old in bounded_numbers(source):
        for value in old.values:
            first_mentions.setdefault(value, old)
            allowed[value] |= old.allows
    for other in bounded_numbers(given):
        for value in other.values:
            allowed[value] |= other.allows
    for new in bounded_numbers(text):
        shared = [value for value in new.values if value in first_mentions]
        if shared and all(allowed[value].isdisjoint(new.readings) for value in shared):
            old = first_mentions[shared[0]]
            yield ("lost", old.span) if old.bound else ("added", new.span)


def changed_measures(source: str, text: str) -> Iterator[_Span]:
    """Yield each number that has moved to another unit, month or rate, or to the noun of another number."""
    known = _Measures(source)
    stated = set()
    moved = []
    for number, measures in measured_numbers(text):
        stated.add(number.values[0])
        changed = [measure for measure in measures if known.contradicts(number.values[0], measure)]
        if changed and changed[0].kind == "noun":
            moved.append(changed[0].span)
        elif changed:
            yield changed[0].span
    if len(moved) > 1 or not known.values <= stated:  # alone, it may be "5 of 10 cats" for "5 cats out of 10"
        yield from moved


class _Measures:
    """What a text says of each of its numbers."""

    def __init__(self, text: str) -> None:
        self._names = defaultdict[tuple[str, str], set[str]](set)  # by value and kind; "" where a mention has none
        self._nouns: set[str] = set()
        self.values: set[str] = set()
        for number, measures in measured_numbers(text):
            names = {measure.kind: measure.names for measure in measures}
            self.values.add(number.values[0])
            self._nouns.update(names.get("noun", ()))
            for kind in ("unit", "rate", "noun"):
                self._names[number.values[0], kind].update(names.get(kind, [""]))

    def contradicts(self, value: str, measure: Measure) -> bool:
        """Return whether every mention of the value has a measure of this kind, and none has this one."""
        names = self._names.get((value, measure.kind))
        if not names or "" in names or not names.isdisjoint(measure.names):
            return False
        return measure.kind != "noun" or not self._nouns.isdisjoint(measure.names)  # a new noun may be a synonym


def reversed_ranges(source: str, text: str) -> list[_Span]:
    """Return the span of each "from 10 to 5" where the source has "from 5 to 10"."""
    old = _ranges(source)
    return [span for (first, last), span in _ranges(text).items() if (last, first) in old and (first, last) not in old]


def _ranges(text: str) -> dict[tuple[str, str], _Span]:
    ranges = {}
    for first, last in pairwise(number for number in numbers(text) if not number.loose):
        opening = _FROM.search(text, max(0, first.start - len("from $")), first.start)
        if opening and _TO.fullmatch(text, first.end, last.start):
            ranges[first.values[0], last.values[0]] = (opening.start(), last.end)
    return ranges
