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
    wanted: str = ""  # a Vale rule's pattern for the right spellings. With it, an entry with no replacement is no ban

    @property
    def rule(self) -> str:
        """The entry as a report names it."""
        if not self.replacements:
            return f"{self.origin}: {self.term}"
        return f"{self.origin}: {self.term} → {' | '.join(self.replacements)}"


class Occurrence(NamedTuple):
    """An entry's term, from `start` to `stop` of a text.

    `entry` is the entry as it applies there, which may differ from the glossary's own in two ways:

    - Where the text has the term in lower case, `Employee → Team member` is `employee → team member`.
    - Where the form may be another word, as "saw" may for the term `see`, `pos` is the part of speech that makes it a
      form of the term, and `always` is false.

    `inflected` is the index of the word that has another form there, if one has.
    """

    start: int
    stop: int
    entry: Entry
    inflected: int | None = None
