"""Rounds rows to bytes, after a Hadamard rotation of each block of channels (as in QuaRot, Ashkboos et al. 2024).

A few channels of a transformer's activations are huge, and would leave the others no bits. Rotating the activations
and the weights alike spreads them, and leaves the product as it is, but for a factor of `BLOCK`.
"""

import math
from functools import reduce
from typing import NamedTuple

import torch
from torch import Tensor

from g2lc.models.kernels.compiler import Kernel
from g2lc.models.kernels.processors import InstructionSet
from g2lc.models.kernels.simd import F32, I8, I32, LANES, ROUNDER, Code, Pointer, Value, Variable

BLOCK = 256  # channels that are rotated together, and share a scale
TINY = 1e-20


class Rounded(NamedTuple):
    """Rows in blocks. The last block is filled up with zeros before it is rotated."""

    values: Tensor  # [blocks, rows, BLOCK]
    steps: Tensor  # [blocks, rows]: what one unit of the values stands for
    sums: Tensor  # [blocks, rows], of the values


def rounded(
    rows: Tensor, levels: int = 127, norm: tuple[Tensor, float] | None = None, gated: bool = False, rotated: bool = True
) -> Rounded:
    """[rows, width] in float32, with each block's largest value at `levels`.

    On the way the rows may go through an RMS `norm` (its weight and epsilon) or, if `gated`, through SwiGLU.
    """
    count, width = len(rows), rows.shape[1] // (1 + gated)
    shape, (weight, epsilon) = (-(-width // BLOCK), count), norm or (rows, None)
    kinds = ((*shape, BLOCK), torch.int8), (shape, torch.float32), (shape, torch.int32)
    found = Rounded(*(torch.empty(size, dtype=kind) for size, kind in kinds))
    _round(
        count, rows, weight, count, width, *found,
        lanes=math.gcd(width, LANES), levels=levels, epsilon=epsilon, gated=gated, rotated=rotated,
    )  # fmt: skip
    return found


@Kernel
def _round(
    code: Code, target: InstructionSet, row: Value, rows: Pointer, weight: Pointer, count: Value, width: Value,
    values: Pointer, steps: Pointer, sums: Pointer, *, lanes: int, levels: int, epsilon: float | None, gated: bool,
    rotated: bool,
) -> None:  # fmt: skip
    source, line = rows + row * width * (1 + gated), code.scratch(F32, width, more=BLOCK)
    factor = None if epsilon is None else _inverse_rms(code, source, width, lanes, epsilon)
    for at in code.range(0, width, lanes):
        value = (source + at).load(lanes)
        if factor is not None:
            value = value * factor * (weight + at).load(lanes)
        if gated:
            value = value * (source + width + at).load(lanes) / ((value * -1.0).exp() + 1.0)
        (line + at).store(value)
    (line + width).store(code.constant(F32, 0.0, BLOCK))
    for start in code.range(0, width, BLOCK):
        place = start // BLOCK * count + row
        block = [(line + start + at).load(LANES) for at in range(0, BLOCK, LANES)]
        block = _rotated(code, block) if rotated else block
        largest = reduce(Value.maximum, (part.math("fabs") for part in block)).reduce(Value.maximum).maximum(TINY)
        per_unit, total = largest.like(float(levels)) / largest, code.constant(I32, 0, LANES)
        for index, part in enumerate(block):
            whole = part.math("fma", per_unit, ROUNDER).cast("bitcast", I32).cast("trunc", I8)
            (values + place * BLOCK + index * LANES).store(whole)
            total = total + whole.cast("sext", I32)
        (steps + place).store(largest / float(levels))
        (sums + place).store(total.reduce())


def _inverse_rms(code: Code, source: Pointer, width: Value, lanes: int, epsilon: float) -> Value:
    squares = Variable(code.constant(F32, 0.0, lanes))
    for at in code.range(0, width, lanes):
        value = (source + at).load(lanes)
        squares.value = value.math("fma", value, squares.value)
    return code.constant(F32, 1.0) / (squares.value.reduce() / width.cast("sitofp", F32) + epsilon).math("sqrt")


def _rotated(code: Code, block: list[Value]) -> list[Value]:
    """The fast Walsh-Hadamard transform: within each vector, and then across them."""
    for bit in (1, 2, 4, 8):
        signs = code.constant(F32, [-1.0 if lane & bit else 1.0 for lane in range(LANES)])
        block = [part.math("fma", signs, part.pick([lane ^ bit for lane in range(LANES)])) for part in block]
    for bit in (1, 2, 4, 8):
        block = [block[at ^ bit] - part if at & bit else part + block[at ^ bit] for at, part in enumerate(block)]
    return block
