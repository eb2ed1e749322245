"""Spelling suggestions, from symspellpy's dictionary of English."""

import re
from functools import cache, lru_cache

from g2lc.text.english.frequency import unigram_surprisal, word_counts
from g2lc.text.english.inflection import is_common

_SUGGESTIONS = 6
_SELDOM = 11.0  # nats
_EVERYDAY = 20_000_000  # in the dictionary's counts: about its 3,000 commonest words


@cache
def _words(everyday: bool) -> list[str]:
    """The commonest first."""
    counts = word_counts()
    return sorted((w for w in counts if not everyday or counts[w] > _EVERYDAY), key=counts.__getitem__, reverse=True)


def is_misspelt(word: str) -> bool:
    """Whether a word of plain letters is in no dictionary that we have."""
    return word.isascii() and word.isalpha() and word.lower() not in word_counts() and not is_common(word)


def _near(word: str, slips: int, everyday: bool = False) -> list[str]:
    """The nearest first, and then the commonest. Two swapped letters are one slip."""
    from rapidfuzz import distance, process

    found = process.extract(
        word.lower(), _words(everyday), scorer=distance.OSA.distance, score_cutoff=slips, limit=None
    )
    return [near for near, _, _ in found]


@lru_cache(maxsize=1 << 14)
def respellings(word: str) -> tuple[str, ...]:
    """The likeliest words that this one is a slip for, in its case. A real word has only close, everyday ones."""
    if not (word.isascii() and word.isalpha()) or len(word) < 2:
        return ()
    lower, misspelt = word.lower(), is_misspelt(word)
    nearest = (_near(word, 1) or _near(word, 2)) if misspelt else _near(word, 1, everyday=True)
    found = [term for term in nearest if term != lower][: _SUGGESTIONS if misspelt else 3]
    if misspelt:  # "alot", and "dont"
        known = word_counts()
        halves = [(lower[:cut], lower[cut:]) for cut in range(1, len(lower) - 1)]
        found += [" ".join(pair) for pair in halves if all(known.get(half, 0) > _EVERYDAY for half in pair)]
    return tuple(term.capitalize() if word[0].isupper() else term for term in found)


@lru_cache(maxsize=1 << 14)
def is_slip(word: str) -> bool:
    """Whether a capitalised word is more likely a typo of an everyday one, or of a long one, than a name."""
    if len(word) <= 4 or not is_misspelt(word):
        return False
    return bool(_near(word, 1, everyday=True)) or (len(word) > 8 and any(map(is_common, _near(word, 1))))


def is_foreign(phrase: str) -> bool:
    """Whether at least half of a phrase's words, and two or more, are neither ordinary English nor slips for it."""
    words = [word for word in re.findall(r"[^\W\d_]{2,}", phrase) if word.islower() or not word.isascii()]
    odd = [word for word in words if unigram_surprisal(word) > _SELDOM and not is_common(word)]
    slips = sum(word.isascii() and len(word) > 5 and is_slip(word) for word in odd)
    return len(words) > 1 and len(odd) - slips >= len(words) / 2 and len(odd) > (len(words) > 2)
