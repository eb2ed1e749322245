"""A sentence as the checks of hedges and conditions read it: content words within clauses."""

from collections import Counter

from g2lc.meaning.rewrite import is_content_word
from g2lc.meaning.spans import word_span
from g2lc.text.english.inflection import inflections
from g2lc.text.english.numbers import CARDINALS
from g2lc.text.sentence import Sentence, folded

_BREAKS = frozenset((*".!?;:—–-()", "but", "although", "though", "whereas", "because"))
_AFTER_A_COMMA = frozenset(("and", "so", "while", "yet", "which"))  # these start a new clause there
_AUXILIARIES = frozenset("can may might could will would is are was were has have does do".split())
_LONGEST_CLAUSE = 30  # words


class Clauses:
    """The `words` and marks of a text in lower case, the positions of its `content` words, and all their `forms`."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.sentence = Sentence(text)
        self.words = [folded(word) for word in self.sentence.bare]
        self.content = {at for at, word in enumerate(self.words) if is_content_word(word)}
        self.forms = Counter(form for word in self.words for form in _forms(word))

    def word(self, at: int) -> str:
        """Return the word at a position, or "" outside the text."""
        return self.words[at] if 0 <= at < len(self.words) else ""

    def span(self, first: int, stop: int) -> tuple[int, int]:
        """Return the characters of the words from `first` up to `stop`."""
        return word_span(self.sentence, first, stop)

    def clause_end(self, at: int, at_commas: bool = False) -> int:
        """Return the position at which the clause of a word stops."""
        limit = min(at + _LONGEST_CLAUSE, len(self.words))
        ends = (end for end in range(at + 1, limit) if self._is_break(end) or (at_commas and self.words[end] == ","))
        return next(ends, limit)

    def clause_start(self, at: int) -> int:
        """Return the position at which the clause of a word starts."""
        limit = max(at - _LONGEST_CLAUSE, 0)
        return next((start + 1 for start in reversed(range(limit, at)) if self._is_break(start)), limit)

    def content_words(self, first: int, stop: int) -> list[str]:
        """Return the content words from `first` up to `stop`."""
        return [self.words[at] for at in range(first, stop) if at in self.content]

    def _is_break(self, at: int) -> bool:
        word, after = self.words[at], self.word(at + 1)
        return word in _BREAKS or (word == "," and after in _AFTER_A_COMMA) or (word == "and" and after in _AUXILIARIES)


_DIGITS = {word: str(value) for word, value in CARDINALS.items()}
_SPELT = {digits: word for word, digits in _DIGITS.items()}


def _forms(word: str) -> set[str]:
    """Return a word's inflections, with those of its parts ("40-hour"), and a number in digits and in words."""
    parts = {word, *word.removesuffix("'s").split("-")} - {""}
    forms = {form for part in parts for form in inflections(part)}
    return forms | {table[part] for part in parts for table in (_DIGITS, _SPELT) if part in table}
