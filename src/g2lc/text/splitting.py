"""A text of several sentences, cut so that joining the parts gives it back."""

import re

from g2lc.text.sentence import split_words

_STOP = re.compile(r"[.!?]")
_CLOSING = re.compile(r"[.!?)\]\"'”’»]")


def split_sentences(text: str) -> tuple[list[str], list[str]]:
    """The sentences, and the white space before each and after the last.

    A sentence ends at a line break, or at a stop (not an abbreviation's) before a capital, a digit or a quote.
    """
    sentences: list[str] = []
    spaces: list[str] = []
    stopped = False
    for word in split_words(text):
        bare = word.lstrip()
        space = word.removesuffix(bare)
        opens = bool(space) and (bare[0].isupper() or bare[0].isdigit() or bare[0] in '"“‘(')
        if not sentences or "\n" in space or (stopped and opens):
            sentences.append(bare)
            spaces.append(space)
        else:
            sentences[-1] += word
        stopped = bool(_STOP.fullmatch(bare) or (stopped and not space and _CLOSING.fullmatch(bare)))
    return sentences, [*spaces, text[len(text.rstrip()) :]]
