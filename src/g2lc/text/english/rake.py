"""A sentence's keywords by RAKE (Rose et al. 2010), as CGMH and UPSA take them."""

from collections import Counter
from functools import lru_cache
from itertools import groupby

from g2lc.text.english.inflection import FUNCTION_WORDS
from g2lc.text.sentence import Sentence, is_mark, straightened

_PHRASES = 3


def _is_stop(word: str) -> bool:
    stem = straightened(word).lower().removesuffix("n't").partition("'")[0]
    return is_mark(word) or stem in FUNCTION_WORDS or stem in ("", "i", "ca", "wo")


@lru_cache(maxsize=1024)
def rake(text: str) -> tuple[str, ...]:
    """The words of the best phrases. A phrase lies between stop words, and scores its words' degree over frequency."""
    phrases = [tuple(run) for stop, run in groupby(Sentence(text).bare, _is_stop) if not stop]
    frequency, degree = Counter[str](), Counter[str]()
    for phrase in phrases:
        for word in phrase:
            frequency[word.lower()] += 1
            degree[word.lower()] += len(phrase)
    phrases.sort(key=lambda phrase: -sum(degree[word.lower()] / frequency[word.lower()] for word in phrase))
    return tuple(dict.fromkeys(word for phrase in phrases[:_PHRASES] for word in phrase))
