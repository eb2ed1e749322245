"""How common a word is, from symspellpy's dictionary of English."""

import math
from functools import cache
from importlib import resources

_TOTAL = 5.4e11  # the sum of its counts
_UNLISTED = 10_000


@cache
def word_counts() -> dict[str, int]:
    """Each listed word's count in a large corpus."""
    dictionary = resources.files("symspellpy") / "frequency_dictionary_en_82_765.txt"
    entries = dictionary.read_text(encoding="utf-8-sig").split()
    return dict(zip(entries[::2], map(int, entries[1::2]), strict=True))


def unigram_surprisal(word: str) -> float:
    """-log p(word), in nats: about 3 for "the", 8 for "money", 13 for "purr" and 18 for a word that is not listed."""
    return math.log(_TOTAL / word_counts().get(word.lower(), _UNLISTED))
