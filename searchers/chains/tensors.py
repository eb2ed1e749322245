"""Small tensor functions that all chain editors use."""

from collections.abc import Sequence, Sized
from itertools import chain

import numpy as np
import torch
from torch import Tensor


def integers(values: Sequence[int]) -> Tensor:
    """Return a vector on the host. From a list, NumPy builds it several times faster than PyTorch does."""
    return torch.from_numpy(np.array(values, dtype=np.int64))


def floats(values: Sequence[float] | Sequence[Sequence[float]]) -> Tensor:
    """Return a tensor of 64-bit numbers on the host."""
    return torch.from_numpy(np.array(values, dtype=np.float64))


def lengths_of(rows: Sequence[Sized]) -> Tensor:
    """Return the length of each row."""
    return integers(list(map(len, rows)))


def length_mask(lengths: Tensor, width: int | None = None) -> Tensor:
    """Return [rows, width], which is true in each row's first `lengths` places. It has at least one column."""
    return torch.arange(width or max(1, int(lengths.max()))) < lengths[:, None]


def padded(values: Tensor, lengths: Tensor, fill: float) -> Tensor:
    """Return the rows that follow each other in `values` as a matrix, with `fill` after each row's end."""
    mask = length_mask(lengths)
    return values.new_full(mask.shape, fill).masked_scatter_(mask, values)


def padded_ids(rows: Sequence[Sequence[int]], fill: int) -> Tensor:
    """Return lists of ids as a matrix, with `fill` after each row's end."""
    return padded(integers(list(chain.from_iterable(rows))), lengths_of(rows), fill)


def sample(probabilities: Tensor, draws: Tensor) -> Tensor:
    """Return a column for each row, drawn by its probability.

    `draws` are uniform numbers from each row's own generator, so a row's result does not depend on its batch.
    """
    cumulative = probabilities.cumsum(1)
    passed = cumulative <= draws[:, None] * cumulative[:, -1:]
    return passed.sum(1).clamp(max=probabilities.shape[1] - 1)
