"""A glossary's entry, and an occurrence of its term."""

from typing import Literal, NamedTuple

PartOfSpeech = Literal["noun", "verb"]


class Entry(NamedTuple):
    """A term and its replacements. With none, the term is just to be avoided. `place` is for messages."""

    term: str
    replacements: tuple[str, ...]
    place: str
    always: bool = False  # whether the term must go in every sense
    origin: str = "glossary"  # or the name of a Vale rule
    advice: str = ""  # that rule's message
    pos: PartOfSpeech | None = None  # the entry applies only where its term is this part of speech

    @property
    def rule(self) -> str:
        return f"{self.origin}: {self.term}" + (f" → {' | '.join(self.replacements)}" if self.replacements else "")


class Occurrence(NamedTuple):
    """An entry's term in a text. `inflected` is the index of the word that has another form there, if one has."""

    start: int
    stop: int
    entry: Entry
    inflected: int | None = None
