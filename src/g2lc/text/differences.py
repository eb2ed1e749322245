"""The differences between a source and a writer's answer, so that some can be taken and others left."""

from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from g2lc.text.sentence import Sentence, straightened


class Difference(NamedTuple):
    """The positions of some words of the source, and of those that the answer has in their place."""

    old: slice
    new: slice


def differences(source: Sentence, answer: Sentence, singly: bool) -> list[Difference]:
    """Return the differences from left to right. With `singly`, a run that changes word for word is split up."""
    old_words, new_words = list(map(straightened, source.bare)), list(map(straightened, answer.bare))
    found = []
    for tag, start, stop, first, last in SequenceMatcher(None, old_words, new_words, autojunk=False).get_opcodes():
        if tag == "equal":
            continue
        if singly and stop - start == last - first:
            pairs = zip(range(start, stop), range(first, last), strict=True)
            found += [Difference(slice(old, old + 1), slice(new, new + 1)) for old, new in pairs]
        else:
            found.append(Difference(slice(start, stop), slice(first, last)))
    return found


def with_differences(source: Sentence, answer: Sentence, taken: Sequence[Difference]) -> Sentence:
    """Return the source with these of the answer's differences."""
    words = list(source.words)
    for old, new in sorted(taken, key=lambda difference: (-difference.old.start, -difference.new.start)):
        words[old] = answer.words[new]
    text = ""
    for word in words:
        needs_a_space = word[0].isalnum() and text[-1:].isalnum()  # a first word that has moved further in
        text += f" {word}" if needs_a_space else word
    return Sentence(text.strip())
