"""What differs between two texts, word by word."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import accumulate
from typing import Any

from g2lc.limits import SOURCE_WORDS
from g2lc.text.sentence import Sentence


@dataclass(frozen=True)
class Change:
    """The source's words `before`, which start at character `start`, became `after`. Either may be ""."""

    start: int
    before: str
    after: str
    rule: str = ""  # in a revision, the rule that asked for it


def word_changes(source: str, output: str) -> tuple[Change, ...]:
    """The changes that turn the source into the output."""
    old, new = Sentence(source), Sentence(output)
    changes, starts = [], [0, *accumulate(map(len, old.words))]
    for tag, start, stop, first, last in _differences(old.bare, new.bare):
        if tag != "equal":
            before, after = "".join(old.words[start:stop]), "".join(new.words[first:last])
            changes.append(Change(starts[start] + len(before) - len(before.lstrip()), before.lstrip(), after.lstrip()))
    return tuple(changes)


def _differences(old: Sequence[str], new: Sequence[str]) -> Iterable[Any]:
    """difflib's blocks read best, but take minutes on a long document."""
    if len(old) <= SOURCE_WORDS:
        return SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    from rapidfuzz.distance import Levenshtein

    return Levenshtein.opcodes(old, new, score_hint=64)
