"""Hedges and conditions. A shortened text may drop a claim whole, but one that it keeps must keep these.

An entailment model often passes "it lasts 40 hours" for "it lasts 40 hours if the light is off", so this is exact.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import compress

from g2lc.meaning.rewrite import is_content_word, unshared_words
from g2lc.meaning.spans import word_span
from g2lc.text.english.quantities import bounded_numbers
from g2lc.text.sentence import Sentence, folded
from g2lc.text.splitting import sentence_places

_POSSIBLE = "may might could can possibly perhaps maybe potentially potential possible likely probably expected"
_SEEMING = "seem seems seemed appear appears appeared apparently seemingly"
_REPORTED = "allegedly alleged reportedly supposedly said says say claimed claims accused suspected according"
_USUAL = (
    "most mostly mainly primarily largely generally usually typically normally commonly often frequently tend tends"
)
_PARTIAL = "some many several few sometimes occasionally partly partially"
_ALMOST = "almost nearly virtually"
# The hedges that are checked, and the words that may stand for each of them.
_HEDGES = {
    hedge: frozenset(others.split())
    for hedges, others in (
        ("may might could possibly perhaps potentially likely probably", f"{_POSSIBLE} {_SEEMING}"),
        (_SEEMING, f"{_POSSIBLE} {_SEEMING}"),
        ("allegedly alleged reportedly supposedly", _REPORTED),
        (_USUAL, f"{_USUAL} {_PARTIAL}"),
        ("sometimes occasionally partly partially", _PARTIAL),
        (_ALMOST, f"{_ALMOST} most about"),
    )
    for hedge in hedges.split()
}
_CONDITION = re.compile(
    r"\b(?:if|unless|when|whenever|until|except|provided that|providing that|(?:as|so) long as|subject to"
    r"|depending on|in case|assuming|on condition|in the event|excluding|apart from|other than|while \w+ last)\b"
)
# A state in which a figure holds: "with the light off", "with sync enabled", "without a case".
_STATE = re.compile(r"\b(?:without\b|with(?: [\w-]+){1,4}? (?:off|on|\w+ed)(?= *(?:[,;.)]|and\b|$)))")
_PREPOSITION = re.compile(r"\b(?:on|for|to|with)(?: [\w-]+){1,2}(?: of)? $")
_POLAR_WORDS = frozenset(("off", "no", "without", "unless", "except"))  # a condition turns on these
_CLAUSE_END = re.compile(r"[,;:.!?](?=\s|$)|[()—]| - |\bbut\b|$")
_CLAUSE_START = re.compile(r"(?:[;:—]|, (?:and|but|so|while)\b)")


def lost_qualifiers(source: str, text: str) -> Iterator[tuple[tuple[int, int], str]]:
    """Yield the span of each hedge or condition whose claim the text keeps without it, and which of the two it is."""
    new = Sentence(text)
    for start, stop in sentence_places(source):
        old = Sentence(source[start:stop])
        is_gone = unshared_words(old, new)
        for first, last in _lost_hedges(old, new, is_gone):
            yield (start + first, start + last), "hedge"
        for first, last in _lost_conditions(old, new, is_gone):
            yield (start + first, start + last), "condition"


def _lost_hedges(old: Sentence, new: Sentence, is_gone: Sequence[bool]) -> Iterator[tuple[int, int]]:
    """Yield each hedge that is gone, though the two content words after it are there."""
    for at, word in enumerate(old.bare):
        equivalents = _HEDGES.get(word if at else word.lower())
        is_superlative = word == "most" and at > 0 and old.bare[at - 1].lower() in ("the", "at")
        if not equivalents or is_superlative or not equivalents.isdisjoint(new.wording):
            continue
        hedged = [after for after in range(at + 1, len(old)) if is_content_word(old.bare[after])][:2]
        if hedged and not any(is_gone[after] for after in hedged):
            yield word_span(old, at, at + 1)


def _lost_conditions(old: Sentence, new: Sentence, is_gone: Sequence[bool]) -> Iterator[tuple[int, int]]:
    """Yield each condition that is gone or cut short, though most of its clause is there."""
    words = {word_span(old, at, at + 1)[0]: at for at, word in enumerate(old.bare) if _is_telling(word)}
    conditions = list(_conditions(old.text))
    has_as_many = len(list(_conditions(new.text))) >= len(conditions)
    has_new_words = any(map(is_content_word, compress(new.bare, unshared_words(new, old))))
    for start, stop in conditions:
        first, last = _clause_round(old.text, start, stop)
        inside = [at for place, at in words.items() if start <= place < stop]
        claim = [at for place, at in words.items() if first <= place < start or stop <= place < last]
        gone = [old.bare[at].lower() for at in inside if is_gone[at]]
        if not (gone and claim) or sum(is_gone[at] for at in claim) > len(claim) / 2:
            continue
        is_reworded = has_new_words and (has_as_many or len(gone) <= len(inside) / 2)
        if not is_reworded or not _POLAR_WORDS.isdisjoint(gone):
            yield start, stop


def _is_telling(word: str) -> bool:
    return is_content_word(word) or word.lower() in _POLAR_WORDS


def _conditions(sentence: str) -> Iterator[tuple[int, int]]:
    """Yield the span of each condition: from its conjunction or preposition to the end of its clause."""
    text = folded(sentence)
    starts = [match.start() for match in _CONDITION.finditer(text)]
    numbers = list(bounded_numbers(sentence))
    if numbers:
        starts += [match.start() for match in _STATE.finditer(text)]
    for number in numbers:  # "on orders over $50"
        if number.bound and (match := _PREPOSITION.search(text, 0, number.span[0])):
            starts.append(match.start())
    for start in starts:
        end = _CLAUSE_END.search(text, start + 1)
        yield start, len(text[: end.start() if end else len(text)].rstrip())


def _clause_round(sentence: str, start: int, stop: int) -> tuple[int, int]:
    """Return the span of the main clause that holds a condition."""
    before = [match.end() for match in _CLAUSE_START.finditer(sentence, 0, start)]
    after = _CLAUSE_START.search(sentence, stop)
    return max(before, default=0), after.start() if after else len(sentence)
