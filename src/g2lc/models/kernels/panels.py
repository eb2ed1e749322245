"""How packed weights are stored, and how a kernel lays a part of them out with a byte for each.

Weights are unsigned, and stored in *panels* of `GROUP` outputs by `BLOCK` inputs, in the order in which they are read:
for each *quad* of inputs, the outputs' four bytes. In 6 bits, the last quarter of those 256 bytes is spread over the
two top bits of the other three. Each output has a scale in each panel.
"""

from functools import reduce
from operator import or_
from typing import NamedTuple

from torch import Tensor

from g2lc.models.kernels.rounding import BLOCK
from g2lc.models.kernels.simd import F32, I8, I32, LANES, LINE, Code, Pointer, Value

GROUP = 64
QUADS = BLOCK // 4
_EVEN_BYTES = 0x00FF00FF
_FOUR_BY_FOUR = [lane // 16 * 16 + lane % 4 * 4 + lane // 4 % 4 for lane in range(LINE)]  # transposes each 16 bytes


def bits_of(weights: Tensor) -> int:
    """[groups, blocks, QUADS, 3 or 4, 64] bytes hold 6 or 7 bits. With 8, AVX2's sums would overflow."""
    return 3 + weights.shape[3]


def panel_bytes(bits: int) -> int:
    return QUADS * (bits - 3) * LINE


class Panel(NamedTuple):
    """A byte for each weight, and the outputs' scales."""

    weights: Pointer
    scales: Pointer
    bits: int


class Packed(NamedTuple):
    """A layer's weights [groups, blocks, panel], with their scales."""

    weights: Pointer
    scales: Pointer
    groups: Value
    blocks: Value
    bits: int

    def stored(self, group: Value, block: Value) -> tuple[Pointer, Pointer]:
        index = group * self.blocks + block
        return self.weights + index * panel_bytes(self.bits), self.scales + index * GROUP

    def _quad(self, stored: Pointer, quad: Value) -> list[Value]:
        parts = [(stored + (quad * (self.bits - 3) + at) * LINE).of(I32).load(LANES) for at in range(self.bits - 3)]
        if self.bits == 7:
            return parts
        spread = ((part >> 2 + 2 * at) & (0x30303030 >> 2 * at) for at, part in enumerate(parts))
        return [*(part & 0x3F3F3F3F for part in parts), reduce(or_, spread)]

    def panel(self, code: Code, group: Value, block: Value) -> Panel:
        stored, scales = self.stored(group, block)
        if self.bits == 7:
            return Panel(stored, scales, self.bits)
        room = code.scratch(I8, GROUP * BLOCK)
        for quad in code.range(0, QUADS):
            for at, part in enumerate(self._quad(stored, quad)):
                (room + (quad * 4 + at) * LINE).of(I32).store(part)
        return Panel(room, scales, self.bits)

    def transposed_panel(self, code: Code, group: Value, block: Value) -> Panel:
        """Of the transposed layer. Its inputs cannot each have a scale, so all get 7 bits under the largest."""
        room, scale, each = code.scratch(I8, GROUP * BLOCK), code.scratch(F32, GROUP), BLOCK // GROUP
        sources = [self.stored((block * each + at).minimum(self.groups - 1), group // each) for at in range(each)]
        largest = reduce(Value.maximum, (scales.load(GROUP) for _, scales in sources)).reduce(Value.maximum)
        scale.store((unit := largest / 2.0 ** (7 - self.bits)).splat(GROUP))
        for source, (stored, scales) in enumerate(sources):
            ratios = [
                ((scales + at).load(LANES) / unit * 256.0 + 0.5).cast("fptosi", I32) for at in range(0, GROUP, LANES)
            ]
            for step in code.range(0, QUADS // each):
                quad = group % each * (QUADS // each) + step
                for line in range(self.bits - 3):
                    (
                        stored + self.blocks * (each * panel_bytes(self.bits)) + (quad * (self.bits - 3) + line) * LINE
                    ).prefetch()
                for at, (part, ratio) in enumerate(zip(self._quad(stored, quad), ratios, strict=True)):
                    turned = self._rescaled(part, ratio).cast("bitcast", I8, LINE).pick(_FOUR_BY_FOUR)
                    for piece in range(4):
                        place = room + (source * 16 + at * 4 + piece) * (4 * GROUP) + step * 16
                        place.store(turned.pick(range(16 * piece, 16 * piece + 16)))
        return Panel(room, scale, 7)

    def _rescaled(self, words: Value, ratio: Value) -> Value:
        """Each lane's four weights times its ratio, which is in 256ths. Two at a time fit into 32 bits."""
        offset = (ratio * -(2 ** (self.bits - 1)) + (64 * 256 + 128)) * 0x10001
        even, odd = ((part & _EVEN_BYTES) * ratio + offset >> 8 & _EVEN_BYTES for part in (words, words >> 8))
        return even | odd << 8
