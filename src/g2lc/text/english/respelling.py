"""Whether two phrases are the same words in another spelling, so that one may stand for the other in any sentence."""

import re

from g2lc.text.english.dialects import is_other_dialect
from g2lc.text.english.inflection import FUNCTION_WORDS, is_common

# Each is one dialect's spelling of a word, and in both dialects another word too: "check" is not always "cheque".
_HOMOGRAPH = re.compile(
    r"(?:analog|axe|backward|check|curb|dialog|draft|forward|got|learned|licens|meter|mum|practic|program|stor[iy]"
    r"|tir[ei]|while)"
)


def _words(phrase: str) -> list[str]:
    """Return a phrase's words in lower case, split at spaces and hyphens."""
    return re.split(r"[\s-]+", phrase.lower())


def is_respelling(term: str, replacement: str) -> bool:
    """Return True if the two differ only in case, spaces, hyphens or a British or American spelling.

    Where such a difference can make another word, the answer is False: "go" and "Go", "login" and "log in", "check"
    and "cheque".
    """
    old = _words(term)
    new = _words(replacement)
    if term.lower() == replacement.lower():
        return not all(map(is_common, old))
    if "".join(old) == "".join(new):
        return FUNCTION_WORDS.isdisjoint([*old, *new])
    if len(old) != len(new):
        return False
    return all(word == other or _is_other_spelling(word, other) for word, other in zip(old, new, strict=True))


def _is_other_spelling(word: str, other: str) -> bool:
    """Return True if a word is spelt as `other` in the other dialect, whatever it means."""
    return is_other_dialect(word, other) and not _HOMOGRAPH.match(word)
