"""Changes to a text, as splices: finding them, applying them, and composing two lists of them."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from itertools import accumulate, takewhile
from operator import eq
from typing import Any

from g2lc.support.limits import SOURCE_WORDS
from g2lc.text.sentence import split_words


@dataclass(frozen=True)
class Change:
    """The source's text `before`, which starts at character `start`, became `after`. Either may be ""."""

    start: int
    before: str
    after: str
    rule: str = ""  # in a revision, the rule that asked for it

    @property
    def end(self) -> int:
        return self.start + len(self.before)

    def moved(self, by: int) -> "Change":
        return replace(self, start=self.start + by)


def in_order(changes: Iterable[Change]) -> list[Change]:
    """By their places, and an insertion before a replacement that starts there."""
    return sorted(changes, key=lambda change: (change.start, change.end))


def applied(text: str, changes: Iterable[Change]) -> str:
    """The text with these changes, which do not overlap. All else is copied."""
    parts, done = [], 0
    for change in in_order(changes):
        parts += [text[done : change.start], change.after]
        done = change.end
    return "".join([*parts, text[done:]])


def splices(source: str, output: str) -> list[Change]:
    """The changes, in whole words and white space, that turn the source into exactly the output."""
    changes: list[Change] = []
    for start, before, after in _differing(source, output):
        if changes and changes[-1].end == start:
            last = changes.pop()
            start, before, after = last.start, last.before + before, last.after + after
        changes.append(Change(start, before, after))
    return [_without_shared_space(change) for change in changes if change.before != change.after]


def _differing(source: str, output: str) -> Iterator[tuple[int, str, str]]:
    old, new = split_words(source), split_words(output)
    starts = [0, *accumulate(map(len, old))]
    for tag, start, stop, first, last in _opcodes(list(map(str.lstrip, old)), list(map(str.lstrip, new))):
        if tag != "equal":
            yield starts[start], "".join(old[start:stop]), "".join(new[first:last])
            continue
        for at, other in zip(range(start, stop), new[first:last], strict=True):
            if old[at] != other:
                yield starts[at], _space_before(old[at]), _space_before(other)
    yield starts[-1], source[starts[-1] :], output[sum(map(len, new)) :]


def shared_start(one: Sequence[str], other: Sequence[str]) -> int:
    """How many first items two sequences have in common."""
    return sum(takewhile(bool, map(eq, one, other)))


def _space_before(text: str) -> str:
    return text.removesuffix(text.lstrip())


def _without_shared_space(change: Change) -> Change:
    front = shared_start(_space_before(change.before), _space_before(change.after))
    before, after = change.before[front:], change.after[front:]
    back = shared_start(_space_before(before[::-1]), _space_before(after[::-1]))
    return Change(change.start + front, before[: len(before) - back], after[: len(after) - back])


def word_changes(source: str, output: str) -> tuple[Change, ...]:
    """The words that differ, without the white space round them."""
    return tuple(
        Change(change.start + len(_space_before(change.before)), change.before.strip(), change.after.strip())
        for change in splices(source, output)
        if change.before.strip() != change.after.strip()
    )


def _opcodes(old: Sequence[str], new: Sequence[str]) -> Iterable[Any]:
    """difflib's blocks read best, but take minutes on a long document."""
    if len(old) <= SOURCE_WORDS:
        return SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    from rapidfuzz.distance import Levenshtein

    return Levenshtein.opcodes(old, new, score_hint=64)


def _growths(changes: Sequence[Change]) -> list[int]:
    """How much longer the text has become before each change, and after the last."""
    return [0, *accumulate(len(change.after) - len(change.before) for change in changes)]


def source_places(changes: Sequence[Change]) -> Callable[[int], int]:
    """A function from a place in the changed text to that in the source. Inside a change, it gives the start."""
    growths = _growths(changes)
    starts = [change.start + growth for change, growth in zip(changes, growths, strict=False)]

    def place(at: int) -> int:
        count = bisect_right(starts, at)
        if count and at < starts[count - 1] + len(changes[count - 1].after):
            return changes[count - 1].start
        return at - growths[count]

    return place


def composed(source: str, first: Sequence[Change], second: Sequence[Change]) -> list[Change]:
    """The changes to the source that do as the `first` and then the `second` do. Those that touch become one."""
    if not (first and second):
        return [*first, *second]
    middle, growths = applied(source, first), _growths(first)
    undone = [Change(one.start + by, one.after, one.before, one.rule) for one, by in zip(first, growths, strict=False)]
    sides = [(one, False) for one in undone] + [(one, True) for one in second]
    groups: list[tuple[int, int, list[Change], list[Change]]] = []  # stretches of the middle text
    for one, is_second in sorted(sides, key=lambda side: side[0].start):
        start, stop, back, on = groups.pop() if groups and one.start <= groups[-1][1] else (one.start, 0, [], [])
        (on if is_second else back).append(one.moved(-start))
        groups.append((start, max(stop, one.end), back, on))
    changes, growth = [], 0
    for start, stop, back, on in groups:
        before, after = applied(middle[start:stop], back), applied(middle[start:stop], on)
        changes.append(Change(start - growth, before, after, (back or on)[0].rule))
        growth += stop - start - len(before)
    return [change for change in changes if change.before != change.after]
