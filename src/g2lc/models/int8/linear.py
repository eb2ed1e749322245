"""A frozen linear layer that multiplies bytes: activations of 8 bits, and weights of 7 or 6.

Rounding turns the least difference into a large one, so the kernels give a row the same bits in any batch. Where they
cannot run, as on a GPU, PyTorch widens the weights for each product. Gradients pass straight through the rounding.

A large Llama gets 6 bits, since a step of a few tokens takes as long as reading the weights.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import pad

from g2lc.models.kernels.compiler import is_native
from g2lc.models.kernels.panels import GROUP, QUADS, bits_of
from g2lc.models.kernels.product import product
from g2lc.models.kernels.rounding import BLOCK, TINY, rounded

_WIDENED = 2**21  # weights that are held in floating point at once


@cache
def _hadamard(device: torch.device, dtype: torch.dtype) -> Tensor:
    """Its Kronecker product with itself is a block's."""
    matrix = torch.ones(1, 1)
    while len(matrix) ** 2 < BLOCK:
        matrix = torch.kron(torch.tensor([[1.0, 1.0], [1.0, -1.0]]), matrix)
    return matrix.to(device, dtype)


def _rotated(rows: Tensor) -> Tensor:
    """In whole blocks, and in float64 where there is that. Rotating twice multiplies by the size of a block."""
    blocks = pad(rows if rows.is_mps else rows.double(), (0, -rows.shape[1] % BLOCK))
    matrix = _hadamard(rows.device, blocks.dtype)
    for _ in range(2):
        blocks = (blocks.reshape(-1, len(matrix)) @ matrix).view(-1, *matrix.shape).mT
    return blocks.reshape(len(rows), -1)


def quantize_weights(weights: Tensor, bits: int) -> tuple[Tensor, Tensor]:
    """[outputs, inputs] -> the packed weights and their scales, as `product` reads them."""
    parts = [_packed(part.float().contiguous(), bits) for part in weights.split(16 * GROUP)]
    return torch.cat([packed for packed, _ in parts]), torch.cat([scales for _, scales in parts])


def _packed(weights: Tensor, bits: int) -> tuple[Tensor, Tensor]:
    weights, levels = pad(weights, (0, 0, 0, -len(weights) % GROUP)), 2 ** (bits - 1) - 1
    if is_native(weights):
        values, steps, _ = rounded(weights, levels)
    else:
        blocks = _rotated(weights).float().view(len(weights), -1, BLOCK).transpose(0, 1)
        steps = blocks.abs().amax(2).clamp(min=TINY) / levels
        values = (blocks / steps[..., None]).round().to(torch.int8).contiguous()
    quads = (values + (levels + 1)).view(torch.int32).view(len(values), -1, GROUP, QUADS).permute(1, 0, 3, 2)
    packed = quads.contiguous().view(torch.int8).unflatten(3, (4, -1))
    if bits == 6:
        last = packed[..., 3, :]
        packed = packed[..., :3, :] | torch.stack([last >> shift for shift in (4, 2, 0)], 3) << 6
    return packed, (steps.view(len(steps), -1, GROUP).transpose(0, 1) / BLOCK).contiguous()


def widened(weights: Tensor, scales: Tensor) -> Tensor:
    """Packed weights in float32, still rotated: [blocks * BLOCK, groups * GROUP]."""
    bits = bits_of(weights)
    if bits == 6:
        first, second, third = (weights >> 6 & 3).split(1, 3)
        weights = torch.cat([weights & 63, first << 4 | second << 2 | third], 3)
    values = (weights.view(*weights.shape[:3], GROUP, 4) - 2 ** (bits - 1)) * scales[:, :, None, :, None]
    return values.permute(1, 2, 4, 0, 3).reshape(-1, len(weights) * GROUP)


def _in_parts(weights: Tensor, scales: Tensor) -> Iterator[Tensor]:
    groups = max(1, _WIDENED // (weights.shape[1] * BLOCK * GROUP))
    return map(widened, weights.split(groups), scales.split(groups))


def _product(rows: Tensor, weights: Tensor, scales: Tensor) -> Tensor:
    if is_native(rows):
        return product(rounded(rows.contiguous()), weights, scales)
    rotated = _rotated(rows)
    return torch.cat([rotated @ part.to(rotated) for part in _in_parts(weights, scales)], 1).float()


def _transposed_product(rows: Tensor, weights: Tensor, scales: Tensor) -> Tensor:
    if is_native(rows):
        return product(rounded(rows.contiguous(), rotated=False), weights, scales, transposed=True)
    total, done = rows.new_zeros(len(rows), weights.shape[1] * BLOCK), 0
    for part in _in_parts(weights, scales):
        total.addmm_(rows[:, done : (done := done + part.shape[1])], part.T)
    return total


class _StraightThrough(torch.autograd.Function):
    """The gradient passes the rounding as if it were not there."""

    @staticmethod
    def forward(context: Any, rows: Tensor, weights: Tensor, scales: Tensor) -> Tensor:
        context.weights, context.width = (weights, scales), rows.shape[1]
        return _product(rows, weights, scales)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None, None]:
        return _rotated(_transposed_product(gradient, *context.weights))[:, : context.width].float(), None, None


class Int8Linear(nn.Module):
    """A linear layer on what `quantize_weights` gave."""

    weight: Tensor
    scale: Tensor
    bias: Tensor | None

    def __init__(self, weight: Tensor, scale: Tensor, outputs: int, bias: Tensor | None = None) -> None:
        super().__init__()
        self.out_features = outputs
        for name, tensor in (("weight", weight), ("scale", scale), ("bias", bias)):
            self.register_buffer(name, tensor)

    def forward(self, input: Tensor) -> Tensor:
        rows = input.flatten(0, -2).float() if input.dim() > 1 else input[None].float()
        found = (_StraightThrough.apply if rows.requires_grad else _product)(rows, self.weight, self.scale)
        found = found[:, : self.out_features].contiguous()
        return (found if self.bias is None else found + self.bias).view(*input.shape[:-1], self.out_features)

    def fused(self, rows: Tensor, onto: Tensor | None = None, **before: Any) -> Tensor:
        """The kernels alone, with no bias and no gradient. `before` goes to `rounded`, and `onto` may be changed."""
        fits = self.out_features % GROUP == 0
        found = product(rounded(rows, **before), self.weight, self.scale, onto if fits else None)
        if fits:
            return found
        return found[:, : self.out_features].contiguous() if onto is None else onto + found[:, : self.out_features]

    def columns(self, rows: Tensor, outputs: Sequence[int]) -> Tensor:
        """Only these outputs of a layer with no bias."""
        groups = [output // GROUP for output in outputs]
        part = Int8Linear(self.weight[groups], self.scale[groups], len(groups) * GROUP)
        return part(rows)[:, [at * GROUP + output % GROUP for at, output in enumerate(outputs)]]


class StoredEmbedding(nn.Module):
    """A table of word vectors as it was stored, mostly in 16 bits. Only the rows that are asked for are widened."""

    def __init__(self, weight: Tensor) -> None:
        super().__init__()
        self.weight = nn.Parameter(weight, requires_grad=False)

    def forward(self, ids: Tensor) -> Tensor:
        return nn.functional.embedding(ids, self.weight).float()
