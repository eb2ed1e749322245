"""Which words of a rewrite stand for which words of its source."""

from collections.abc import Iterable
from difflib import SequenceMatcher

from g2lc.text.sentence import Sentence, as_read, is_mark


def word_ranges(words: Iterable[str]) -> list[tuple[int, int]]:
    """Return where each word starts and stops in their text, given the words with the space before each."""
    ranges = []
    stop = 0
    for word in words:
        stop += len(word)
        ranges.append((stop - len(word.lstrip()), stop))
    return ranges


def aligned_words(old: Sentence, new: Sentence) -> list[list[int]]:
    """Return for each old word the indices of the new words that it became.

    That is the word itself, wherever it has moved to, or else what took its place. A deleted word has none.
    """
    old_words = [as_read(word).lower() for word in old.bare]
    new_words = [as_read(word).lower() for word in new.bare]
    targets: list[list[int]] = [[] for _ in old_words]
    changed_blocks: list[tuple[range, range]] = []
    matcher = SequenceMatcher(None, old_words, new_words, autojunk=False)
    for tag, old_start, old_stop, new_start, new_stop in matcher.get_opcodes():
        old_range = range(old_start, old_stop)
        new_range = range(new_start, new_stop)
        if tag == "equal":
            for index, target in zip(old_range, new_range, strict=True):
                targets[index] = [target]
        else:
            changed_blocks.append((old_range, new_range))

    # Words that have moved.
    unclaimed = {target: new_words[target] for _, new_range in changed_blocks for target in new_range}
    for index, word in enumerate(old_words):
        if not targets[index] and not is_mark(word) and word in unclaimed.values():
            target = next(target for target, other in unclaimed.items() if other == word)
            targets[index] = [target]
            del unclaimed[target]

    # Words that were replaced: one for one if the counts agree, and otherwise each by all.
    for old_range, new_range in changed_blocks:
        lost = [index for index in old_range if not targets[index]]
        gained = [target for target in new_range if target in unclaimed]
        for number, index in enumerate(lost):
            targets[index] = [gained[number]] if len(lost) == len(gained) else gained
    return targets
