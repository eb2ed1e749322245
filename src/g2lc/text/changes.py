"""What differs between two texts, word by word."""

from dataclasses import dataclass
from difflib import SequenceMatcher

from g2lc.text.sentence import Sentence


@dataclass(frozen=True)
class Change:
    """The source's words `before`, which start at character `start`, became `after`. Either may be ""."""

    start: int
    before: str
    after: str


def word_changes(source: str, output: str) -> tuple[Change, ...]:
    """The changes that turn the source into the output."""
    old, new = Sentence(source), Sentence(output)
    changes = []
    for tag, start, stop, first, last in SequenceMatcher(None, old.bare, new.bare, autojunk=False).get_opcodes():
        if tag != "equal":
            before, after = "".join(old.words[start:stop]), "".join(new.words[first:last])
            offset = sum(map(len, old.words[:start])) + len(before) - len(before.lstrip())
            changes.append(Change(offset, before.lstrip(), after.lstrip()))
    return tuple(changes)
