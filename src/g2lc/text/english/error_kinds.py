"""The kind of error that a change to a sentence would fix. Most other changes are matters of taste, or of fact."""

import re
from collections.abc import Sequence
from typing import Literal

from rapidfuzz.distance import OSA

from g2lc.text.english.confusions import confusion_set
from g2lc.text.english.dialects import american_spelling, is_other_dialect
from g2lc.text.english.inflection import inflections, is_function_word, regular_stems
from g2lc.text.english.spelling import is_misspelt
from g2lc.text.sentence import folded, is_mark

ErrorKind = Literal["spelling", "capital", "agreement", "form", "function word", "punctuation", "rewording"]

_SLIPS = 2  # letters, by which a respelling may differ
_WORDS_REWORDED = 2  # content words, that one change may bring in or take out
# Function words that state a fact: how many, how sure, or who. One may take another form, but none comes or goes.
_FACTUAL = frozenset(
    """all any both each either even ever every everybody everyone everything few just many may me might most much
    must my neither never no nobody none nor not nothing only our several should some us we you your i""".split()
)
_DETERMINERS = frozenset("a an the my your his her its our their".split())
_COLLECTIVE_NOUNS = frozenset(
    "army audience band board cabinet class club committee company council crew crowd family government group jury "
    "management parliament party public staff team".split()
)


def error_kind(old: Sequence[str], new: Sequence[str], before: Sequence[str] = ()) -> ErrorKind | None:
    """Return the kind of error that the `old` words have if the `new` ones are right, or None if it is no plain error.

    Both may hold marks, and `before` are the words that stand before them.
    """
    if not all(folded(word).isascii() for word in old):  # an emoji, a dash and "β-blocker" are meant
        return None
    if _quotation_marks(old) != _quotation_marks(new):
        return None
    old_words = [folded(word) for word in old if not is_mark(word)]
    new_words = [folded(word) for word in new if not is_mark(word)]
    if old_words == new_words:
        has_same_case = [word for word in old if not is_mark(word)] == [word for word in new if not is_mark(word)]
        return "punctuation" if has_same_case else "capital"
    if len(old_words) == len(new_words) == 1:
        return _kind_of_replacement(old_words[0], new_words[0], before)
    if _letters(old_words) == _letters(new_words):
        return "spelling" if any(map(is_misspelt, old_words)) else "punctuation"
    if _is_a_contraction(old_words, new_words) or _is_a_contraction(new_words, old_words):
        return None
    return _kind_of_phrase(old_words, new_words)


def _quotation_marks(words: Sequence[str]) -> list[str]:
    return [folded(word) for word in words if folded(word) in ("'", '"', "(", ")", "[", "]")]


def _is_a_contraction(short: Sequence[str], long: Sequence[str]) -> bool:
    """Return whether one word stands for two, as "you're" does for "you are"."""
    return len(short) == 1 and len(long) == 2 and "'" in short[0] and short[0].startswith(long[0])


def _letters(words: Sequence[str]) -> str:
    return re.sub(r"[\W_]", "", "".join(words))


def _kind_of_replacement(old: str, new: str, before: Sequence[str]) -> ErrorKind | None:
    if is_other_dialect(old, new):
        return None
    american = american_spelling(old)
    if american != old and not is_misspelt(american) and american_spelling(new) == new:
        return None  # a right British word gives way only to another of its forms
    if new in confusion_set(old):
        previous = before[-1].lower() if before else ""
        if _is_a_british_plural(old, new, before):
            return None
        is_a_noun = not is_function_word(old) and (not before or previous in _DETERMINERS)
        return "form" if is_a_noun else "agreement"
    if _is_slip_for(old, new):
        return "spelling"
    if _is_form_of(old, new):
        return "form"
    if _letters([old]) == _letters([new]):
        return "punctuation"
    if all(is_function_word(word) and word not in _FACTUAL for word in (old, new)):
        return "function word"
    if old.partition("'")[0] == new.partition("'")[0]:
        return "form"
    is_near = old.isalpha() and len(old) > 2 and OSA.distance(old, new) <= (1 if len(old) < 4 else 2)
    if is_near:
        return "form"  # "hear" for "here"
    return "rewording" if is_misspelt(old) or len(old) == 1 else None


def _is_a_british_plural(old: str, new: str, before: Sequence[str]) -> bool:
    """Return whether a plural verb after a collective noun, as in "the team are", would become singular."""
    is_made_singular = new.removesuffix("n't").endswith("s") and not old.removesuffix("n't").endswith("s")
    return len(before) > 1 and before[-1].lower() in _COLLECTIVE_NOUNS and is_made_singular


def _kind_of_phrase(old: Sequence[str], new: Sequence[str]) -> ErrorKind | None:
    """Only function words may come and go freely. A phrase in which a few other words do is a rewording."""
    if any(is_other_dialect(word, other) for word in old for other in new):
        return None
    added = [word for word in new if _carries_meaning(word)]
    lost = []
    kinds: set[ErrorKind | None] = set()
    for word in filter(_carries_meaning, old):
        twin = next((other for other in added if other == word or _kind_of_replacement(word, other, ())), None)
        if twin is None:
            lost.append(word)
        else:
            added.remove(twin)
            kinds.add("rewording" if twin == word else _kind_of_replacement(word, twin, ()))
    if lost or added:
        is_slight = max(len(lost), len(added)) <= _WORDS_REWORDED and len(lost) <= len(added) + 1
        return "rewording" if is_slight and _FACTUAL.isdisjoint([*lost, *added]) else None
    return next((kind for kind in ("agreement", "spelling", "form", "rewording") if kind in kinds), "function word")


def _carries_meaning(word: str) -> bool:
    return not is_function_word(word) or word in _FACTUAL


def _is_slip_for(old: str, new: str) -> bool:
    return is_misspelt(old) and not is_misspelt(new) and OSA.normalized_distance(old, new) <= 0.5


def is_respelling(old: str, new: str) -> bool:
    """Return whether one word only corrects the spelling of another, so that it fits wherever that one stands."""
    if old == "i":
        return new == "I"
    is_near = OSA.distance(old, new) <= _SLIPS and new not in regular_stems(old)
    return old.islower() and is_near and error_kind([old], [new]) == "spelling"


def _is_form_of(old: str, new: str) -> bool:
    if {old, new} == {"person", "people"}:
        return True
    return new in inflections(old) or old in inflections(new) or old in regular_stems(new) or new in regular_stems(old)
