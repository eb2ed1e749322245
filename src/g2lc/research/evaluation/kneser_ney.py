"""Estimates a trigram model with interpolated, modified Kneser-Ney smoothing (Chen and Goodman 1998), as ARPA.

It follows KenLM's `lmplz` (Heafield et al. 2013), which has no package and needs Boost to build. Counting is in memory.
"""

from array import array
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TextIO

import numpy as np

from g2lc.errors import DataError

_SPECIALS = ("<unk>", "<s>", "</s>")
_START, _END = 1, 2
_FALLBACK = (0.0, 0.5, 1.0, 1.5)  # the discounts for a text too small to estimate them
_LINES_AT_ONCE = 100_000


@dataclass
class _Order:
    """The n-grams of one length. `contexts` and `suffixes` index the n-grams one shorter."""

    contexts: np.ndarray
    suffixes: np.ndarray
    last: np.ndarray
    counts: np.ndarray


def _discounts(counts: np.ndarray) -> np.ndarray:
    """For a count of 0, 1, 2, and 3 or more."""
    seen = np.bincount(np.minimum(counts, 5), minlength=6)[1:5]
    if seen[:3].all():
        ranks = np.arange(1, 4)
        found = ranks - (ranks + 1) * seen[0] / (seen[0] + 2 * seen[1]) * seen[1:] / seen[:3]
        if ((found > 0) & (found <= ranks)).all():
            return np.array([0.0, *found])
    return np.array(_FALLBACK)


def _count(ids: np.ndarray, size: int) -> list[_Order]:
    """Below the top order an n-gram counts the different words before it, unless it starts a sentence."""
    inside = ids[:-1] != _END
    pairs, pair_at, raw = np.unique((ids[:-1] * size + ids[1:])[inside], return_inverse=True, return_counts=True)
    starts = np.full(len(inside), -1)
    starts[inside] = pair_at
    keys = (starts[:-1] * size + ids[2:])[inside[:-1] & inside[1:]]
    triples, counts = np.unique(keys, return_counts=True)
    contexts, last = np.divmod(triples, size)
    top = _Order(contexts, np.searchsorted(pairs, pairs[contexts] % size * size + last), last, counts)
    first, second = np.divmod(pairs, size)
    middle = _Order(first, second, second, np.where(first == _START, raw, np.bincount(top.suffixes, None, len(pairs))))
    zeros = np.zeros(size, int)
    return [_Order(zeros, zeros, np.arange(size), np.bincount(second, None, size)), middle, top]


def write_arpa(sentences: Iterable[Sequence[str]], file: TextIO) -> int:
    """Estimate the model and write it. Returns how many words were read."""
    numbers, ids = {token: number for number, token in enumerate(_SPECIALS)}, array("q")
    for sentence in sentences:
        if words := [numbers.setdefault(word, len(numbers)) for word in sentence if word not in _SPECIALS]:
            ids.extend([_START, *words, _END])
    if not ids:
        raise DataError("there is no text to build a judge from")
    orders = _count(np.array(ids), len(numbers))
    probabilities, backoffs = [np.array([1 / (len(numbers) - 1)])], []
    for order in orders:
        taken = _discounts(order.counts)[np.minimum(order.counts, 3)]
        totals, spare = (np.bincount(order.contexts, part, len(probabilities[-1])) for part in (order.counts, taken))
        backoffs.append(np.divide(spare, totals, out=np.ones(len(totals)), where=totals > 0))
        lower = backoffs[-1][order.contexts] * probabilities[-1][order.suffixes]
        probabilities.append((order.counts - taken) / totals[order.contexts] + lower)
    probabilities[1][_START] = 1.0
    file.write("\\data\\\n" + "".join(f"ngram {n}={len(order.last)}\n" for n, order in enumerate(orders, 1)))
    words_of = np.array(list(numbers), object)
    for length in (1, 2, 3):
        file.write(f"\n\\{length}-grams:\n")
        for start in range(0, len(orders[length - 1].last), _LINES_AT_ONCE):
            rows = np.arange(start, min(start + _LINES_AT_ONCE, len(orders[length - 1].last)))
            columns = [probabilities[length][rows], *(backoff[rows] for backoff in backoffs[length : length + 1])]
            texts, at = words_of[orders[length - 1].last[rows]], rows
            for shorter in range(length - 1, 0, -1):
                at = orders[shorter].contexts[at]
                texts = words_of[orders[shorter - 1].last[at]] + " " + texts
            first, *rest = (np.log10(column).tolist() for column in columns)
            line = "%.6f\t%s" + "\t%.6f" * len(rest) + "\n"
            file.write("".join(map(line.__mod__, zip(first, texts, *rest, strict=True))))
    file.write("\n\\end\\\n")
    return len(ids) - 2 * ids.count(_END)
