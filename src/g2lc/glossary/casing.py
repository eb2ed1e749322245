"""Letter case in a glossary. It is decided for each entry alone: only all capitals or an inner capital matter."""

import re

from g2lc.glossary.entries import Entry
from g2lc.text.normalising import normalised
from g2lc.text.sentence import folded

_PIECE = re.compile(r"[^\s-]+")  # a word, or a part of one between hyphens
_PRONOUN_I = re.compile(r"I(?:['’]\w+)?")


def corrects_case(entry: Entry) -> bool:
    """Return whether the entry is there to give its term other capitals."""
    term = folded(entry.term)
    return any(folded(replacement) == term and replacement != entry.term for replacement in entry.replacements)


def has_own_capitals(word: str) -> bool:
    """Return whether a word has a capital after its first letter, as "US" and "iPhone" have."""
    return word[1:] != word[1:].lower()


def fits_case(written: str, entry: Entry) -> bool:
    """Return whether a normalised spelling of the term has the capitals that matter to the entry."""
    if entry.term.islower() or corrects_case(entry):
        return True
    term = normalised(entry.term)
    if term.isupper():
        return written.isupper()
    term_words = _PIECE.findall(term)
    written_words = _PIECE.findall(written)
    if len(term_words) != len(written_words):  # a word is written in two parts
        term_words = ["".join(term_words)]
        written_words = ["".join(written_words)]
    pairs = zip(term_words, written_words, strict=True)
    return all(word == written_word for word, written_word in pairs if has_own_capitals(word))


def following_case(entry: Entry, written: str) -> Entry:
    """Return the entry as it applies to one spelling of its term.

    Where term and replacement merely start with a capital and the text has none, neither has one. So
    `Employee → Team member` gives "team member" for "employee", and `Slack → Teams` gives "Teams" for "Slack".
    """
    if not (written[0].islower() and _merely_starts_with_capital(entry.term)):
        return entry
    term_words = _PIECE.findall(entry.term)
    term_has_capitals_throughout = all(word[0].isupper() for word in term_words)
    replacements = tuple(_lower_cased(text, term_has_capitals_throughout) for text in entry.replacements)
    return entry._replace(term=_lower_cased(entry.term, True), replacements=replacements)


def _merely_starts_with_capital(phrase: str) -> bool:
    words = _PIECE.findall(phrase)
    if not words or phrase.isupper() or _PRONOUN_I.fullmatch(words[0]):
        return False
    return phrase[0].isupper() and not has_own_capitals(words[0])


def _lower_cased(phrase: str, may_be_title_case: bool) -> str:
    """Return the phrase without the capitals that it has only for being a cell of a table.

    A capital on every word is a habit where the term has it too (`Log On → Sign In`), and otherwise marks a name
    (`New york → New York`).
    """
    if not _merely_starts_with_capital(phrase):
        return phrase
    words = _PIECE.findall(phrase)
    is_title_case = len(words) > 1 and all(word[0].isupper() for word in words)
    if not is_title_case:
        return phrase[0].lower() + phrase[1:]
    if may_be_title_case:
        return _PIECE.sub(_lower_cased_word, phrase)
    return phrase


def _lower_cased_word(match: re.Match[str]) -> str:
    word = match[0]
    return word if word.isupper() or has_own_capitals(word) else word.lower()
