"""Intervals, tests and agreement."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

_RESAMPLES = 2000
PRECISION = 0.005  # of a row's score. A smaller difference is rounding, and would not show in any table
Total = Callable[[np.ndarray], np.ndarray]  # a score from the sums of the rows' statistics, [..., statistics] -> [...]


class Estimate(NamedTuple):
    """A value with its 95% interval."""

    value: float
    low: float
    high: float


def mean_of(sums: np.ndarray) -> np.ndarray:
    """The `Total` of rows that are (value, 1)."""
    return sums[..., 0] / sums[..., 1]


def bootstrap(rows: np.ndarray, other: np.ndarray | None = None, total: Total = mean_of) -> Estimate:
    """The score of `rows` [rows, statistics], less that of `other`. Both are resampled by the same rows."""

    def measure(weights: np.ndarray) -> np.ndarray:
        return total(weights @ rows) - (0 if other is None else total(weights @ other))

    rng, even = np.random.default_rng(0), np.full(len(rows), 1 / len(rows))
    draws = [measure(rng.multinomial(len(rows), even, 100).astype(float)) for _ in range(_RESAMPLES // 100)]
    low, high = np.percentile(np.concatenate(draws), [2.5, 97.5])
    return Estimate(float(measure(np.ones(len(rows)))), float(low), float(high))


def with_ones(values: Iterable[float]) -> np.ndarray:
    """Values as the rows (value, 1), whose bootstrap is that of their mean."""
    return np.array([(value, 1.0) for value in values])


def wilson(successes: int, trials: int) -> Estimate:
    """A share in %, with Wilson's interval. A bootstrap would be sure of a share of none or all."""
    from scipy import stats

    low, high = stats.binomtest(successes, trials).proportion_ci(method="wilson")
    return Estimate(100 * successes / trials, 100 * float(low), 100 * float(high))


def wilcoxon(differences: np.ndarray) -> float:
    """The two-sided p of the signed-rank test. Rows that tie are left out, and 1 is the p of nothing but ties.

    Where all differences are of one size, as for a yes or a no, it is the exact sign test.
    """
    from scipy import stats

    unequal = np.round(differences[np.abs(differences) >= PRECISION] / PRECISION)
    if len(sizes := set(np.abs(unequal))) <= 1:
        return float(stats.binomtest(int((unequal > 0).sum()), len(unequal)).pvalue) if sizes else 1.0
    method = "exact" if len(sizes) == len(unequal) <= 50 else "asymptotic"
    return float(stats.wilcoxon(unequal, method=method).pvalue)


def krippendorff_alpha(items: Iterable[Sequence[float]]) -> float | None:
    """Krippendorff's alpha: the raters' agreement.

    For interval data, from each item's ratings. None where no item has two, or all ratings are the same.
    """
    rated = [np.array(ratings, float) for ratings in items if len(ratings) > 1]
    everything = np.concatenate(rated) if rated else np.zeros(2)
    if np.ptp(everything) == 0:
        return None
    within = sum(len(ratings) * ratings.var(ddof=1) for ratings in rated) / len(everything)
    return float(1 - within / everything.var(ddof=1))
