"""Vocabulary training."""

from collections import Counter
from collections.abc import Iterable

from g2lc.models.vocabulary import SPECIALS, Vocabulary, first_word, tokenise


def train_vocabulary(sentences: Iterable[str], size: int, caseless: bool = False) -> Vocabulary:
    """The `size` commonest tokens. A first word counts towards its commonest case inside sentences.

    If `caseless`, so does every word.
    """
    counts: Counter[str] = Counter()
    initial: Counter[str] = Counter()
    for sentence in sentences:
        tokens = tokenise(sentence)
        if (first := first_word(tokens)) >= 0:
            initial[tokens.pop(first)] += 1
        counts.update(tokens)
    usual = {token.lower(): token for token, _ in reversed(counts.most_common())}
    if caseless:
        initial, counts = initial + counts, Counter()
    for token, count in initial.items():
        counts[usual.setdefault(token.lower(), token)] += count
    return Vocabulary([*SPECIALS, *(token for token, _ in counts.most_common(size - len(SPECIALS)))])
