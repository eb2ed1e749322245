"""Tells quickly which of many words a row's rules allow at one place.

Checking the text of every candidate would take longer than scoring it. But most words mean nothing to the rules, so
one of them stands for all, and only the others are checked one by one. A rule that this overlooks still holds,
since a walk checks the whole text of each edit before it takes it.
"""

from collections.abc import Sequence
from itertools import filterfalse

from g2lc.constraints.draft_rules import DraftRules
from g2lc.searchers.chains.word_table import PLAIN_MARKS, pieces_of
from g2lc.text.sentence import Sentence

_NOTHING = frozenset[str]()


def _having_any(pieces: frozenset[str], words: Sequence[str]) -> list[str]:
    """Return the words that have any of these pieces."""
    return [word for word in words if not pieces.isdisjoint(pieces_of(word))]


class RuleScreen:
    """One row's rules, as far as they can be judged word by word."""

    def __init__(self, rules: DraftRules) -> None:
        self._rules = rules
        request = rules.request
        counts_characters = request.min_chars or request.max_chars or request.max_sentences
        # Under these rules, no word can stand for another.
        self._checks_every_word = bool(rules.own or request.rules or request.glossary or counts_characters)
        self._counts_words = bool(rules.matcher.words)
        self._depends_on_place = self._counts_words or rules.accepts is not None
        self._banned_pieces = _NOTHING.union(*map(pieces_of, rules.matcher.avoid.forms))
        # For each word of a keyword, the pieces of all the keyword's forms.
        self._keyword_pieces: dict[str, frozenset[str]] = {}
        self._has_phrases = False
        for keyword in rules.matcher.keywords.items:
            words = [word for form in keyword.forms for word in Sentence(form).bare]
            pieces = _NOTHING.union(*map(pieces_of, words))
            for piece in pieces:
                self._keyword_pieces[piece] = pieces | self._keyword_pieces.get(piece, _NOTHING)
            self._has_phrases |= len(words) > len(keyword.forms)

    def keywords_at(self, draft: Sentence, start: int, stop: int) -> frozenset[str]:
        """Return the pieces of the keywords that an edit of these words might break."""
        if self._has_phrases:  # an insertion can split one
            start = max(0, start - 1)
        found = _NOTHING
        for word in draft.bare[start:stop]:
            for piece in pieces_of(word):
                if piece in self._keyword_pieces:
                    found |= self._keyword_pieces[piece]
        return found

    def allows_deletion(self, draft: Sentence, span: range, position: int) -> bool:
        """Return whether the word at a position may go. `span` is the draft's editable words."""
        is_inner = span.start < position < span.stop - 1
        is_free = not (self._checks_every_word or self._depends_on_place or self._banned_pieces)
        if is_inner and is_free and not self.keywords_at(draft, position, position + 1):
            return True
        return self._rules.allows(draft.splice(position, position + 1, []))

    def allowed_words(self, draft: Sentence, span: range, start: int, stop: int, words: Sequence[str]) -> list[str]:
        """Return those of the words that may take the place of the draft's from `start` to `stop`."""

        def allows(word: str) -> bool:
            return (word,) == draft.bare[start:stop] or self._rules.allows(draft.splice(start, stop, [word]))

        if self._checks_every_word:
            return list(filter(allows, words))
        at_risk = self.keywords_at(draft, start, stop)
        if (at_risk or self._depends_on_place) and not self._allows_ordinary_word(draft, start, stop):
            # Only a word of the lost keyword can help, or a mark where there is no room for a word.
            marks = PLAIN_MARKS if self._counts_words else _NOTHING
            helpful = at_risk | marks
            return list(filter(allows, _having_any(helpful, words)))

        doubtful = set[str]()
        if self._banned_pieces:
            doubtful.update(_having_any(self._banned_pieces, words))
        if self._counts_words or start == span.start or stop == span.stop:  # a mark cannot open or close a sentence
            doubtful.update(filterfalse(str.isalnum, words))
        forbidden = {word for word in doubtful if not allows(word)}
        return [word for word in words if word not in forbidden] if forbidden else list(words)

    def _allows_ordinary_word(self, draft: Sentence, start: int, stop: int) -> bool:
        word = "word"
        while word in self._banned_pieces or word in self._keyword_pieces:
            word += "s"
        return self._rules.allows(draft.splice(start, stop, [word]))
