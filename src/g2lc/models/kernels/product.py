"""The product of rounded rows and packed weights, which is bound by memory for a few rows and by arithmetic for many.

Weights are unsigned, and stored in *panels* of `GROUP` outputs by `BLOCK` inputs, in the order in which they are read:
for each four inputs, the outputs' four bytes. In 6 bits, the last quarter of those 256 bytes is spread over the two
top bits of the other three. While one panel is multiplied, the next is fetched.
"""

from typing import NamedTuple

import torch
from torch import Tensor

from g2lc.models.kernels.compiler import Kernel
from g2lc.models.kernels.processors import InstructionSet
from g2lc.models.kernels.rounding import BLOCK, Rounded
from g2lc.models.kernels.simd import F32, I8, I32, LANES, Code, Pointer, Value, Variable

GROUP = 64
QUADS = BLOCK // 4
_LINE = 64  # bytes
_ROWS = 120  # whose running totals stay in the first cache; a multiple of each tile's
_AT_ONCE = 2  # quads in one turn of the innermost loop


def bits_of(weights: Tensor) -> int:
    """[groups, blocks, QUADS, 3 or 4, 64] bytes hold 6 or 7 bits. With 8, AVX2's sums would overflow."""
    return 3 + weights.shape[3]


def product(rows: Rounded, weights: Tensor, scales: Tensor, onto: Tensor | None = None) -> Tensor:
    """[rows, groups * GROUP], which may be added `onto` a tensor. The `scales` are [groups, blocks, GROUP]."""
    (blocks, count), groups = rows.steps.shape, len(weights)
    found = torch.empty(count, groups * GROUP) if onto is None else onto
    assert weights.shape[1] == blocks and found.shape == (count, groups * GROUP)
    _multiply(
        groups,
        *rows,
        count,
        blocks,
        weights,
        scales,
        found,
        groups * GROUP,
        bits=bits_of(weights),
        adds=onto is not None,
    )
    return found


class _Tile(NamedTuple):
    """Where one tile's operands start."""

    panel: Pointer
    scales: Pointer
    values: Pointer
    steps: Pointer
    sums: Pointer
    totals: Pointer


@Kernel
def _multiply(
    code: Code, target: InstructionSet, group: Value, values: Pointer, steps: Pointer, sums: Pointer, count: Value,
    blocks: Value, weights: Pointer, scales: Pointer, found: Pointer, outputs: Value, *, bits: int, adds: bool,
) -> None:  # fmt: skip
    size, breadth = QUADS * (bits - 3) * _LINE, target.vectors * target.lanes
    totals, room = code.scratch(F32, _ROWS * GROUP), code.scratch(I8, GROUP * BLOCK)
    for first in code.range(0, count, _ROWS):
        height, result = (count - first).minimum(_ROWS), found + first * outputs + group * GROUP
        for row in code.range(0, height):
            (totals + row * GROUP).store(
                (result + row * outputs).load(GROUP) if adds else code.constant(F32, 0.0, GROUP)
            )
        turns = (height + target.rows - 1) // target.rows * (GROUP // breadth * QUADS // _AT_ONCE)
        fetches = -(-size // _LINE // (GROUP // breadth * QUADS // _AT_ONCE))  # in a turn, for one row of tiles
        pace = (turns * fetches + size - 1) // (turns * fetches)
        for block in code.range(0, blocks):
            stored = weights + (group * blocks + block) * size
            panel, ahead = _unpacked(code, stored, room, bits), Variable((stored + size).address)
            for row in code.range(0, height, target.rows):
                place = block * count + first + row
                for column in code.range(0, GROUP, breadth):
                    tile = _Tile(
                        panel + column * 4, scales + (group * blocks + block) * GROUP + column, values + place * BLOCK,
                        steps + place, sums + place, totals + row * GROUP + column,
                    )  # fmt: skip
                    for rows in range(1, target.rows + 1):
                        with code.when((height - row).minimum(target.rows).equals(rows)):
                            _add_tile(code, target, tile, rows, bits, ahead, [pace] * fetches)
        for row in code.range(0, height):
            (result + row * outputs).store((totals + row * GROUP).load(GROUP))


def _add_tile(
    code: Code, target: InstructionSet, tile: _Tile, rows: int, bits: int, ahead: Variable, paces: list[Value]
) -> None:
    """The sums start from what the weights' offset will add to them."""
    lanes, columns = target.lanes, range(0, target.vectors * target.lanes, target.lanes)
    starts = (((tile.sums + row).load() * -(2 ** (bits - 1))).splat(lanes) for row in range(rows))
    sums = [[Variable(start) for _ in columns] for start in starts]
    for quad in code.range(0, QUADS, _AT_ONCE):
        for pace in paces:
            Pointer(ahead.value, I8).prefetch()
            ahead.value += pace
        for together in target.turns(_AT_ONCE):
            weights = [
                [(tile.panel + ((quad + at) * GROUP + column) * 4).load(4 * lanes) for at in together]
                for column in columns
            ]
            for row, own in enumerate(sums):
                fours = [target.four_times((tile.values.of(I32) + row * QUADS + quad + at).load()) for at in together]
                for total, of_column in zip(own, weights, strict=True):
                    total.value = target.dot(total.value, list(zip(of_column, fours, strict=True)), bits)
    for row, own in enumerate(sums):
        for column, total in zip(columns, own, strict=True):
            scale, place = (
                (tile.scales + column).load(lanes) * (tile.steps + row).load(),
                tile.totals + row * GROUP + column,
            )
            place.store(total.value.cast("sitofp", F32).math("fma", scale, place.load(lanes)))


def _unpacked(code: Code, stored: Pointer, room: Pointer, bits: int) -> Pointer:
    """A panel with a byte for each weight."""
    if bits == 7:
        return stored
    for quad in code.range(0, QUADS):
        parts = [((stored + (quad * 3 + at) * _LINE).of(I32)).load(LANES) for at in range(3)]
        spread = [(part >> 2 + 2 * at) & (0x30303030 >> 2 * at) for at, part in enumerate(parts)]
        for at, part in enumerate([*(part & 0x3F3F3F3F for part in parts), spread[0] | spread[1] | spread[2]]):
            (room + (quad * 4 + at) * _LINE).of(I32).store(part)
    return room


def widened(weights: Tensor, scales: Tensor) -> Tensor:
    """Packed weights in float32, still rotated: [blocks * BLOCK, groups * GROUP]."""
    groups, blocks = weights.shape[:2]
    found = torch.empty(blocks * BLOCK, groups * GROUP)
    _widen(groups * blocks, weights, scales, groups, blocks, found, bits=bits_of(weights))
    return found


@Kernel
def _widen(
    code: Code, target: InstructionSet, index: Value, weights: Pointer, scales: Pointer, groups: Value, blocks: Value,
    found: Pointer, *, bits: int,
) -> None:  # fmt: skip
    panel = _unpacked(code, weights + index * (QUADS * (bits - 3) * _LINE), code.scratch(I8, GROUP * BLOCK), bits)
    corner = found + (index % blocks * BLOCK * groups + index // blocks) * GROUP
    for quad in code.range(0, QUADS):
        for column in range(0, GROUP, LANES):
            words, scale = (
                (panel.of(I32) + quad * GROUP + column).load(LANES),
                (scales + index * GROUP + column).load(LANES),
            )
            for byte in range(4):
                weight = ((words >> 8 * byte & 0xFF) - 2 ** (bits - 1)).cast("sitofp", F32)
                (corner + (quad * 4 + byte) * groups * GROUP + column).store(weight * scale)
