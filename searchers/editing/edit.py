"""An edit: new words in place of a span of a draft."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import NamedTuple

from g2lc.text.sentence import Sentence, straightened


@dataclass(frozen=True)
class Edit:
    """Put `words` in place of the words from `start` to `stop`."""

    action: str
    start: int
    stop: int
    words: tuple[str, ...] = ()
    result: Sentence | None = None  # the whole new draft, where the edit has more to it than those words

    def on(self, draft: Sentence) -> Sentence:
        return self.result or draft.splice(self.start, self.stop, self.words)

    def is_clear_of(self, other: "Edit") -> bool:
        """Whether both can be made in one draft."""
        if self.result or other.result:
            return False
        touching = self.action == other.action == "graft" and self.start < self.stop and other.start < other.stop
        return self.stop < other.start + touching or other.stop < self.start + touching


class EditOutcome(NamedTuple):
    """What came of one step's edits.

    With no `draft`, nothing gained, and the action is that of the edit that came nearest.
    """

    action: str
    position: int | None
    draft: Sentence | None = None
    edits: Sequence[Edit] = ()  # all that gain by themselves
    nearest: Sentence | None = None  # what that edit would have made


def diff_edits(draft: Sentence, others: Sequence[Sentence], places: Sequence[int]) -> Iterator[Edit]:
    """The edits at these places that turn the draft toward each of the other sentences. Their action is "graft"."""
    for other in others:
        ours, theirs = ([straightened(word) for word in sentence.bare] for sentence in (draft, other))
        for tag, start, stop, first, last in SequenceMatcher(None, ours, theirs, autojunk=False).get_opcodes():
            words = tuple("".join(other.words[first:last]).split())
            if tag != "equal" and any(start <= place <= stop for place in places) and "\ufffd" not in "".join(words):
                yield Edit("graft", start, stop, words)
                if stop - start == last - first > 1:  # word for word, so each may be right or wrong by itself
                    yield from (
                        Edit("graft", at, at + 1, (word,)) for at, word in enumerate(other.bare[first:last], start)
                    )
