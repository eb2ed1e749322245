"""A frozen linear layer in 8 bits, with rotated activations (as in QuaRot, Ashkboos et al. 2024).

A few channels of a transformer's activations are huge, and would leave the others no bits. Rotating each block of
channels by a Hadamard matrix, in the activations and the weights alike, spreads them and leaves the product as it is.

Rounding to 8 bits turns the least difference into a large one. So each row has its own scale, and every step
is exact or goes element by element: a row's result is the same, bit for bit, in any batch.
"""

import math
from functools import cache
from typing import Any

import torch
from torch import Tensor, nn

from g2lc.models.huggingface.linear import frozen_product
from g2lc.models.int8.kernels import best_kernel, widening_product

_BLOCK = 64  # channels that are rotated together
_FIXED_POINT = 2.0**17  # a sum of 64 such integers is exact in float32, in whatever order it is made
_ROWS = 256  # in one product, so that its results stay in the processor's cache
_WEIGHT_ROWS = 1024  # that are held in floating point at once
_TINY = 1e-20


@cache
def _hadamard(size: int, device: torch.device) -> Tensor:
    matrix = torch.ones(1, 1)
    while len(matrix) < size:
        matrix = torch.kron(torch.tensor([[1.0, 1.0], [1.0, -1.0]]), matrix)
    return matrix.to(device)


def _rotated(rows: Tensor) -> Tensor:
    """Rotating twice multiplies by the size of the block."""
    size = math.gcd(rows.shape[1], _BLOCK)
    return frozen_product(rows.reshape(-1, size), _hadamard(size, rows.device)).view(rows.shape)


def _step(rows: Tensor, levels: float) -> Tensor:
    """For each row, the step at which its largest value is `levels` steps."""
    return rows.abs().amax(1, keepdim=True).clamp_(min=_TINY).div_(levels)


def quantize_weights(weights: Tensor) -> tuple[Tensor, Tensor]:
    """[outputs, inputs] -> the bytes that this machine's kernel reads, and a scale for each output."""
    blocks, scales = [], []
    for block in weights.split(_WEIGHT_ROWS):
        rotated = _rotated(block.float().contiguous())
        scales.append(step := _step(rotated, 127))
        blocks.append(best_kernel().stored(rotated.div_(step).round_().to(torch.int8)))
    return torch.cat(blocks), torch.cat(scales)[:, 0] / math.gcd(weights.shape[1], _BLOCK)


def _product(rows: Tensor, weight: Tensor, scale: Tensor) -> Tensor:
    kernel, count = best_kernel(), len(rows)
    # oneDNN compiles a kernel for each size that it sees, and keeps it, so it is shown only a few.
    if count > 1 and (spare := -count % (4 if count < 32 else 8)):
        rows = nn.functional.pad(rows, (0, 0, 0, spare))
    fine = _step(rows, _FIXED_POINT)
    rotated = _rotated((rows / fine).round_())
    coarse = _step(rotated, kernel.levels)
    activations = rotated.div_(coarse).round_().to(torch.int8)
    sums = kernel.product(activations, weight) if rows.is_cpu else widening_product(activations, kernel.stored(weight))
    return sums[:count].mul_(scale).mul_(fine.mul_(coarse)[:count])


def _in_blocks(rows: Tensor, weight: Tensor, scale: Tensor) -> Tensor:
    if len(rows) <= 1.5 * _ROWS:
        return _product(rows, weight, scale)
    return torch.cat([_product(block, weight, scale) for block in rows.chunk(round(len(rows) / _ROWS))])


class _StraightThrough(torch.autograd.Function):
    """The gradient passes the rounding as if it were not there, and is multiplied in 32 bits."""

    @staticmethod
    def forward(context: Any, rows: Tensor, weight: Tensor, scale: Tensor) -> Tensor:
        context.weights = weight, scale
        return _in_blocks(rows, weight, scale).clone()

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None, None]:
        weight, scale = context.weights
        total = gradient.new_zeros(len(gradient), weight.shape[1])
        for part, block in zip(
            (gradient * scale).split(_WEIGHT_ROWS // 4, 1), weight.split(_WEIGHT_ROWS // 4), strict=True
        ):
            total.addmm_(part, best_kernel().stored(block).float())
        return _rotated(total), None, None


class Int8Linear(nn.Module):
    """A linear layer on what `quantize_weights` gave."""

    weight: Tensor
    scale: Tensor
    bias: Tensor | None

    def __init__(self, weight: Tensor, scale: Tensor, bias: Tensor | None = None) -> None:
        super().__init__()
        self.out_features, self.in_features = weight.shape
        for name, tensor in (("weight", weight), ("scale", scale), ("bias", bias)):
            self.register_buffer(name, tensor)

    def forward(self, input: Tensor) -> Tensor:
        rows = input.reshape(-1, self.in_features).float()
        found = (_StraightThrough.apply if rows.requires_grad else _in_blocks)(rows, self.weight, self.scale)
        found = found if self.bias is None else found.add_(self.bias)
        return found.view(*input.shape[:-1], self.out_features)
