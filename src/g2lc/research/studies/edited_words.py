"""Which words a step changed, from its action and position."""

from collections.abc import Sequence
from typing import NamedTuple

from rapidfuzz.distance import LCSseq

from g2lc.text.sentence import Sentence, folded

# The actions that change one run of words at their position, with the fewest words that each takes out and puts in.
_AT_LEAST = {
    "replace": (1, 1),
    "variant": (1, 1),
    "move": (2, 2),
    "insert": (0, 1),
    "lengthen": (0, 1),
    "delete": (1, 0),
    "cut": (1, 0),
    "unban": (1, 0),
    "graft": (0, 0),
    "keyword": (0, 1),
    "shorten": (0, 0),
    "regrow": (0, 0),
}
_REWRITES = ("keyword", "shorten", "regrow")  # these may write all the rest anew, and keep some of its words


class Edited(NamedTuple):
    """The positions of the words that went from the old sentence, and of those that came in the new one."""

    removed: Sequence[int]
    added: Sequence[int]


def edited_words(old: str, new: str, action: str, position: int | None) -> Edited:
    """Find the words that an edit changed.

    The texts alone cannot tell which of two equal words was edited, so the position decides. A word that only gains
    or loses its capital, because the first word went or came, is not edited.
    """
    before = [folded(word) for word in Sentence(old).bare]
    after = [folded(word) for word in Sentence(new).bare]
    if position is None or action not in _AT_LEAST or before[:position] != after[:position]:
        return _by_alignment(before, after)  # several edits at once, or one that also tidied the words before it
    least_removed, least_added = _AT_LEAST[action]
    old_stop = len(before)
    new_stop = len(after)
    while old_stop > position + least_removed and new_stop > position + least_added:
        if before[old_stop - 1] != after[new_stop - 1]:
            break
        old_stop -= 1
        new_stop -= 1
    if action in _REWRITES:
        return _by_alignment(before[position:old_stop], after[position:new_stop], position)
    return Edited(range(position, old_stop), range(position, new_stop))


def _by_alignment(before: Sequence[str], after: Sequence[str], offset: int = 0) -> Edited:
    """Find the words outside a longest common subsequence."""
    operations = LCSseq.editops(before, after)
    removed = [offset + one.src_pos for one in operations if one.tag == "delete"]
    added = [offset + one.dest_pos for one in operations if one.tag == "insert"]
    return Edited(removed, added)
