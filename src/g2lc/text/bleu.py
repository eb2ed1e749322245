"""Sentence BLEU as the paraphrase papers compute it: NLTK's, with smoothing method 1."""

import math
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache


def paper_tokens(text: str) -> list[str]:
    """Lower case, without question marks, split at each space: " ?" leaves an empty token, as it did for them."""
    return text.lower().replace("?", "").split(" ")


def ngrams(tokens: Sequence[str], size: int) -> Counter[tuple[str, ...]]:
    """How often each n-gram of this size occurs."""
    return Counter(zip(*(tokens[shift:] for shift in range(size)), strict=False))


@lru_cache(maxsize=1024)
def _allowed(references: tuple[tuple[str, ...], ...]) -> dict[tuple[str, ...], int]:
    """How often each n-gram may count."""
    allowed = Counter[tuple[str, ...]]()
    for reference in references:
        for size in range(1, 5):
            allowed |= ngrams(reference, size)
    return allowed


def sentence_bleu(output: Sequence[str], references: Sequence[Sequence[str]]) -> float:
    """BLEU-4, from 0 to 1."""
    log_precision, left = 0.0, dict(_allowed(tuple(map(tuple, references))))
    for size in range(1, 5):
        matches = 0
        for ngram in zip(*[output[shift:] for shift in range(size)], strict=False):
            if left.get(ngram):
                left[ngram] -= 1
                matches += 1
        if size == 1 and not matches:
            return 0.0
        log_precision += math.log((matches or 0.1) / max(1, len(output) - size + 1)) / 4
    nearest = min(map(len, references), key=lambda length: (abs(length - len(output)), length))
    return math.exp(log_precision + min(0.0, 1 - nearest / len(output)))
