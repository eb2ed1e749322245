"""An edit: new words in place of a span of a draft."""

from dataclasses import dataclass

from g2lc.text.sentence import Sentence


@dataclass(frozen=True)
class Edit:
    """Put `words` in place of the words from `start` to `stop`."""

    action: str
    start: int
    stop: int
    words: tuple[str, ...] = ()

    def on(self, draft: Sentence) -> Sentence:
        return draft.splice(self.start, self.stop, self.words)

    def is_clear_of(self, other: "Edit") -> bool:
        touching = self.action == other.action == "graft" and self.start < self.stop and other.start < other.stop
        return self.stop < other.start + touching or other.stop < self.start + touching
