"""The instruction sets that the kernels are built for. They differ in how bytes are multiplied, and in registers."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, reduce

from llvmlite import binding

from g2lc.errors import ConfigError
from g2lc.models.kernels.simd import I8, I16, I32, Value

_VARIABLE = "G2LC_INSTRUCTIONS"  # names the instruction set to use instead of the fastest

Pairs = Sequence[tuple[Value, Value]]  # bytes of weights from 0 to 127, and bytes of activations from -127 to 127
Dot = Callable[[Value, Pairs, int], Value]  # adds four products to each lane; it is told how many bits the weights have


def _vnni(total: Value, pairs: Pairs, bits: int) -> Value:
    for pair in pairs:
        words = (side.cast("bitcast", I32, total.lanes) for side in pair)
        total = total.code.call(f"llvm.x86.avx512.vpdpbusd.{32 * total.lanes}", total.ir.type, total, *words)
    return total


def _avx2(total: Value, pairs: Pairs, bits: int) -> Value:
    """Products are first added in 16 bits, which hold two of them, or four if the weights have 6 bits."""
    code, ones = total.code, total.code.constant(I16, 1, 16)
    halves = [code.call("llvm.x86.avx2.pmadd.ub.sw", ones.ir.type, *pair) for pair in pairs]
    for half in [reduce(Value.__add__, halves)] if len(pairs) << bits <= 128 else halves:
        total = total + code.call("llvm.x86.avx2.pmadd.wd", total.ir.type, half, ones)
    return total


def _neon(total: Value, pairs: Pairs, bits: int) -> Value:
    for weights, activations in pairs:
        total = total.code.call("llvm.aarch64.neon.sdot.v4i32.v16i8", total.ir.type, total, weights, activations)
    return total


@dataclass(frozen=True)
class InstructionSet:
    """What a processor must have, and the tile of results that its registers hold: `rows` of `vectors` of `lanes`."""

    name: str
    features: tuple[str, ...]
    dot: Dot
    lanes: int
    vectors: int
    rows: int
    paired: bool = False  # whether its `dot` gains from two pairs at once, for which they must both be in registers

    def turns(self, count: int) -> list[range]:
        """So many pairs, as they are handed to `dot`."""
        return [range(count)] if self.paired else [range(at, at + 1) for at in range(count)]

    def four_times(self, word: Value) -> Value:
        """Four bytes, in each lane."""
        return word.splat(self.lanes).cast("bitcast", I8, 4 * self.lanes)


_X86 = ("avx2", "fma", "f16c")
INSTRUCTION_SETS = (  # the fastest first
    InstructionSet("AVX512-VNNI", (*_X86, "avx512bw", "avx512vl", "avx512vnni"), _vnni, 16, 4, 6),
    InstructionSet("AVX-VNNI", (*_X86, "avxvnni"), _vnni, 8, 2, 5),
    InstructionSet("AVX2", _X86, _avx2, 8, 2, 4, paired=True),
    InstructionSet("NEON", ("dotprod",), _neon, 4, 4, 5),
)


@cache
def available() -> list[InstructionSet]:
    """Those that this processor has."""
    if binding.get_process_triple().startswith("arm64-apple"):  # LLVM lists no features there, and all have these
        return [INSTRUCTION_SETS[-1]]
    try:
        features = binding.get_host_cpu_features()
    except RuntimeError:
        return []
    return [found for found in INSTRUCTION_SETS if all(map(features.get, found.features))]


def _named(name: str) -> InstructionSet:
    """Return the instruction set with this name, in any case. Raise a ConfigError unless this processor has it."""
    for target in available():
        if target.name == name.upper():
            return target
    known = any(target.name == name.upper() for target in INSTRUCTION_SETS)
    fault = "this processor does not have" if known else "is not an instruction set of the kernels"
    choices = ", ".join(target.name for target in available())
    advice = f"unset it, or choose from: {choices}" if choices else "unset it"
    raise ConfigError(f"{_VARIABLE} is {name!r}, which {fault}; {advice}")


def best() -> InstructionSet | None:
    """Return the instruction set that G2LC_INSTRUCTIONS names, or else the fastest that this processor has.

    Return None on an old processor, where PyTorch widens the weights instead.
    """
    name = os.environ.get(_VARIABLE, "").strip()
    if name:
        return _named(name)
    return next(iter(available()), None)
