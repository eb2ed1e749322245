"""The product of rounded rows and packed weights, which is bound by memory for a few rows and by arithmetic for many.

While one panel of the weights is multiplied, the next is fetched.
"""

from typing import NamedTuple

import torch
from torch import Tensor

from g2lc.models.kernels.compiler import Kernel
from g2lc.models.kernels.panels import GROUP, QUADS, Packed, Panel, bits_of, panel_bytes
from g2lc.models.kernels.processors import InstructionSet
from g2lc.models.kernels.rounding import BLOCK, Rounded
from g2lc.models.kernels.simd import F32, I8, I32, LINE, Code, Pointer, Value, Variable

_ROWS = 240  # that are multiplied by a panel once it is laid out; a multiple of each tile's
_AT_ONCE = 2  # quads in one turn of the innermost loop


def product(
    rows: Rounded, weights: Tensor, scales: Tensor, onto: Tensor | None = None, transposed: bool = False
) -> Tensor:
    """[rows, groups * GROUP], which may be added `onto` a tensor. If `transposed`, from the outputs to the inputs."""
    (blocks, count), (groups, own_blocks) = rows.steps.shape, weights.shape[:2]
    inputs, outputs = (groups * GROUP, own_blocks * BLOCK) if transposed else (own_blocks * BLOCK, groups * GROUP)
    found = torch.empty(count, outputs, dtype=torch.float32) if onto is None else onto
    assert (
        blocks == -(-inputs // BLOCK)
        and found.shape == (count, outputs)
        and scales.shape == (groups, own_blocks, GROUP)
    )
    _multiply(
        outputs // GROUP, *rows, count, blocks, weights, scales, groups, own_blocks, found, outputs,
        int(onto is not None), bits=bits_of(weights), transposed=transposed,
    )  # fmt: skip
    return found


class _Tile(NamedTuple):
    """Where a tile's rows start in one block, and their running totals."""

    values: Pointer
    steps: Pointer
    sums: Pointer
    totals: Pointer


@Kernel
def _multiply(
    code: Code, target: InstructionSet, group: Value, values: Pointer, steps: Pointer, sums: Pointer, count: Value,
    blocks: Value, weights: Pointer, scales: Pointer, groups: Value, own_blocks: Value, found: Pointer, outputs: Value,
    adds: Value, *, bits: int, transposed: bool,
) -> None:  # fmt: skip
    packed, size = Packed(weights, scales, groups, own_blocks, bits), panel_bytes(bits)
    totals, breadth = code.scratch(F32, _ROWS * GROUP), target.vectors * target.lanes
    turns = GROUP // breadth * QUADS // _AT_ONCE  # for a row of tiles
    fetches = 0 if transposed else -(-size // LINE // turns)  # in a turn
    for first in code.range(0, count, _ROWS):
        height, result = (count - first).minimum(_ROWS), found + first * outputs + group * GROUP
        for row in code.range(0, height):
            (totals + row * GROUP).store(code.constant(F32, 0.0, GROUP))
            with code.when(adds.equals(1)):
                (totals + row * GROUP).store((result + row * outputs).load(GROUP))
        in_all = (height + target.rows - 1) // target.rows * (turns * max(1, fetches))
        paces = [(in_all + size - 1) // in_all] * fetches
        for block in code.range(0, blocks):
            panel = (packed.transposed_panel if transposed else packed.panel)(code, group, block)
            ahead = Variable(packed.stored(group, block + 1)[0].address)
            for row in code.range(0, height, target.rows):
                place = block * count + first + row
                for column in code.range(0, GROUP, breadth):
                    tile = _Tile(values + place * BLOCK, steps + place, sums + place, totals + row * GROUP + column)
                    part = Panel(panel.weights + column * 4, panel.scales + column, panel.bits)
                    for rows in range(1, target.rows + 1):
                        with code.when((height - row).minimum(target.rows).equals(rows)):
                            _add_tile(code, target, part, tile, rows, ahead, paces)
        for row in code.range(0, height):
            (result + row * outputs).store((totals + row * GROUP).load(GROUP))


def _add_tile(
    code: Code, target: InstructionSet, panel: Panel, tile: _Tile, rows: int, ahead: Variable, paces: list[Value]
) -> None:
    """The sums start from minus what the weights' offset will add to them."""
    lanes, columns = target.lanes, range(0, target.vectors * target.lanes, target.lanes)
    starts = (((tile.sums + row).load() * -(2 ** (panel.bits - 1))).splat(lanes) for row in range(rows))
    sums = [[Variable(start) for _ in columns] for start in starts]
    for quad in code.range(0, QUADS, _AT_ONCE):
        for pace in paces:
            Pointer(ahead.value, I8).prefetch()
            ahead.value += pace
        for together in target.turns(_AT_ONCE):
            lines = [panel.weights + (quad + at) * (4 * GROUP) for at in together]
            weights = [[(line + 4 * column).load(4 * lanes) for line in lines] for column in columns]
            for row, own in enumerate(sums):
                fours = [target.four_times((tile.values.of(I32) + row * QUADS + quad + at).load()) for at in together]
                for total, of_column in zip(own, weights, strict=True):
                    total.value = target.dot(total.value, list(zip(of_column, fours, strict=True)), panel.bits)
    for row, own in enumerate(sums):
        for column, total in zip(columns, own, strict=True):
            scale = (panel.scales + column).load(lanes) * (tile.steps + row).load()
            place = tile.totals + row * GROUP + column
            place.store(total.value.cast("sitofp", F32).math("fma", scale, place.load(lanes)))
