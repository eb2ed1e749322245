"""Sentence BLEU as the paraphrase papers compute it: NLTK's, with smoothing method 1."""

import math
from collections import Counter
from collections.abc import Sequence


def paper_tokens(text: str) -> list[str]:
    """Lower case, without question marks, split at each space: " ?" leaves an empty token, as it did for them."""
    return text.lower().replace("?", "").split(" ")


def ngrams(tokens: Sequence[str], size: int) -> Counter[tuple[str, ...]]:
    return Counter(zip(*(tokens[shift:] for shift in range(size)), strict=False))


def sentence_bleu(output: Sequence[str], references: Sequence[Sequence[str]]) -> float:
    """BLEU-4, from 0 to 1."""
    log_precision = 0.0
    for size in range(1, 5):
        found, allowed = ngrams(output, size), Counter[tuple[str, ...]]()
        for reference in references:
            allowed |= ngrams(reference, size)
        matches = (found & allowed).total()
        if size == 1 and not matches:
            return 0.0
        log_precision += math.log((matches or 0.1) / max(1, found.total())) / 4
    nearest = min(map(len, references), key=lambda length: (abs(length - len(output)), length))
    return math.exp(log_precision + min(0.0, 1 - nearest / len(output)))
