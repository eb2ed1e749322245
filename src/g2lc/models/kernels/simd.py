"""Scalars, vectors and pointers whose Python operators write LLVM instructions, and loops to put them in."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any

from llvmlite import ir

I8, I16, I32, I64 = (ir.IntType(bits) for bits in (8, 16, 32, 64))
F16, F32 = ir.HalfType(), ir.FloatType()
LANES = 16  # of a vector that is summed up. It is the same on every processor, and so is the order of the sum
ROUNDER = 1.5 * 2**23  # a float that this is added to has the nearest integer in its low bits
_BYTES = {I8: 1, I32: 4, I64: 8, F16: 2, F32: 4}
LINE = 64  # bytes of the processor's cache
_EXP_SERIES = (1 / 720, 1 / 120, 1 / 24, 1 / 6, 1 / 2, 1.0, 1.0)


def _operator(of_integers: str, of_floats: str = "") -> Callable[["Value", "Value | float"], "Value"]:
    def apply(self: "Value", other: "Value | float") -> "Value":
        instruction = getattr(self.code.builder, of_floats if self.element == F32 else of_integers)
        return Value(self.code, instruction(self.ir, self.like(other).ir))

    return apply


@dataclass(eq=False)
class Value:
    """A scalar or a vector. The other operand may also be a number or a scalar, which then stands for each lane."""

    code: "Code"
    ir: Any

    __add__, __sub__, __mul__ = _operator("add", "fadd"), _operator("sub", "fsub"), _operator("mul", "fmul")
    __truediv__, __floordiv__, __mod__ = _operator("", "fdiv"), _operator("udiv"), _operator("urem")
    __and__, __or__, __lshift__, __rshift__ = _operator("and_"), _operator("or_"), _operator("shl"), _operator("lshr")

    @property
    def lanes(self) -> int:
        """0 for a scalar."""
        return getattr(self.ir.type, "count", 0)

    @property
    def element(self) -> Any:
        return self.ir.type.element if self.lanes else self.ir.type

    def like(self, other: "Value | float") -> "Value":
        if not isinstance(other, Value):
            return self.code.constant(self.element, other, self.lanes)
        return other if other.lanes == self.lanes else other.splat(self.lanes)

    def splat(self, lanes: int) -> "Value":
        single = self.code.builder.insert_element(ir.VectorType(self.element, 1)(None), self.ir, I32(0))
        return Value(self.code, single).pick([0] * lanes)

    def pick(self, lanes: Sequence[int]) -> "Value":
        order = ir.VectorType(I32, len(lanes))(list(lanes))
        return Value(self.code, self.code.builder.shuffle_vector(self.ir, self.ir, order))

    def cast(self, instruction: str, element: Any, lanes: int | None = None) -> "Value":
        target = _shaped(element, self.lanes if lanes is None else lanes)
        return Value(self.code, getattr(self.code.builder, instruction)(self.ir, target))

    def __lt__(self, other: "Value | float") -> "Value":
        compare = self.code.builder.fcmp_ordered if self.element == F32 else self.code.builder.icmp_signed
        return Value(self.code, compare("<", self.ir, self.like(other).ir))

    def equals(self, other: int) -> "Value":
        return Value(self.code, self.code.builder.icmp_signed("==", self.ir, self.like(other).ir))

    def maximum(self, other: "Value | float") -> "Value":
        """A nan stays."""
        return Value(self.code, self.code.builder.select((self < other).ir, self.like(other).ir, self.ir))

    def minimum(self, other: "Value | float") -> "Value":
        return Value(self.code, self.code.builder.select((self.like(other) < self).ir, self.like(other).ir, self.ir))

    def math(self, name: str, *others: "Value | float") -> "Value":
        """One of LLVM's correctly rounded functions of floats: "sqrt", "fabs", or "fma" for `self * a + b`."""
        suffix = f"v{self.lanes}f32" if self.lanes else "f32"
        return self.code.call(f"llvm.{name}.{suffix}", self.ir.type, self, *map(self.like, others))

    def exp(self) -> "Value":
        """To within 1e-5, with the argument held to what float32 can express."""
        power = self.maximum(-87.0).minimum(87.0)
        halvings = power.math("fma", 1.4426950408889634, ROUNDER)
        rest, total = (halvings - ROUNDER).math("fma", -0.6931471805599453, power), self.like(_EXP_SERIES[0])
        for term in _EXP_SERIES[1:]:
            total = total.math("fma", rest, term)
        return total * ((halvings.cast("bitcast", I32) + 127) << 23).cast("bitcast", F32)

    def reduce(self, combine: Callable[["Value", "Value"], "Value"] = __add__) -> "Value":
        """The lanes' sum, or what else `combine` makes of them, by halves."""
        if (half := self.lanes // 2) == 0:
            return Value(self.code, self.code.builder.extract_element(self.ir, I32(0)))
        return combine(self.pick(range(half)), self.pick(range(half, 2 * half))).reduce(combine)


def _shaped(element: Any, lanes: int) -> Any:
    return ir.VectorType(element, lanes) if lanes else element


@dataclass(eq=False)
class Pointer:
    """A place in an array. Floats of 16 bits are widened when they are loaded, and rounded when they are stored."""

    address: Value
    element: Any

    def __add__(self, count: Value | int) -> "Pointer":
        return Pointer(self.address + self.address.like(count) * _BYTES[self.element], self.element)

    def of(self, element: Any) -> "Pointer":
        return Pointer(self.address, element)

    def _typed(self, lanes: int) -> Any:
        return self.address.code.builder.inttoptr(self.address.ir, _shaped(self.element, lanes).as_pointer())

    def load(self, lanes: int = 0) -> Value:
        value = Value(code := self.address.code, code.builder.load(self._typed(lanes), align=1))
        return value.cast("fpext", F32) if self.element == F16 else value

    def store(self, value: Value) -> None:
        value = value.cast("fptrunc", F16) if self.element == F16 else value
        value.code.builder.store(value.ir, self._typed(value.lanes), align=1)

    def fetch_and_add(self, amount: Value) -> Value:
        """Atomically."""
        return Value(amount.code, amount.code.builder.atomic_rmw("add", self._typed(0), amount.ir, "monotonic"))

    def prefetch(self) -> None:
        """Ask for its line to be brought into the second cache. It may lie outside any array."""
        code = self.address.code
        settings = (code.constant(I32, number) for number in (0, 2, 1))  # to be read, at that level, as data
        code.call("llvm.prefetch.p0", ir.VoidType(), Value(code, self.of(I8)._typed(0)), *settings)


class Variable:
    """A value that a loop changes. It ends up in a register."""

    def __init__(self, initial: Value) -> None:
        self._code = initial.code
        with self._code.builder.goto_entry_block():
            self._slot = self._code.builder.alloca(initial.ir.type)
        self.value = initial

    @property
    def value(self) -> Value:
        return Value(self._code, self._code.builder.load(self._slot))

    @value.setter
    def value(self, new: Value) -> None:
        self._code.builder.store(new.ir, self._slot)


class Code:
    """The body of a function that is being written. A loop over Python's `range` is unrolled, and one over ours not."""

    def __init__(self, function: Any) -> None:
        self.builder = ir.IRBuilder(function.append_basic_block())
        self._allocated: list[Value] = []

    def constant(self, element: Any, number: float | Sequence[float], lanes: int = 0) -> Value:
        if isinstance(number, Sequence):
            return Value(self, ir.VectorType(element, len(number))([element(one) for one in number]))
        return self.constant(element, [number] * lanes) if lanes else Value(self, element(number))

    def call(self, name: str, result: Any, *arguments: Value) -> Value:
        module, signature = self.builder.module, ir.FunctionType(result, [value.ir.type for value in arguments])
        function = module.globals.get(name) or ir.Function(module, signature, name)
        return Value(self, self.builder.call(function, [value.ir for value in arguments]))

    def loop(self, take: Callable[[], Value], stop: Value | int) -> Iterator[Value]:
        """Goes round while what it takes is below `stop`."""
        builder = self.builder
        test, body, after = (builder.append_basic_block() for _ in range(3))
        builder.branch(test)
        builder.position_at_end(test)
        builder.cbranch(((index := take()) < stop).ir, body, after)
        builder.position_at_end(body)
        yield index
        builder.branch(test)
        builder.position_at_end(after)

    def range(self, start: Value | int, stop: Value | int, step: int = 1) -> Iterator[Value]:
        counter = Variable(self.constant(I64, 0).like(start))
        for index in self.loop(lambda: counter.value, stop):
            yield index
            counter.value = index + step

    def when(self, condition: Value) -> AbstractContextManager[Any]:
        return self.builder.if_then(condition.ir)

    def scratch(self, element: Any, count: Value | int, times: int = 1, more: int = 0) -> Pointer:
        """An array of the thread's own, of `count * times + more`. The count is a number or a kernel's argument."""
        with self.builder.goto_entry_block():
            size = (self.constant(I64, 0).like(count) * times + more) * _BYTES[element] + LINE
            self._allocated.append(block := self.call("malloc", I8.as_pointer(), size))
            return Pointer((block.cast("ptrtoint", I64) + LINE - 1) & -LINE, element)

    def finish(self) -> None:
        for block in self._allocated:
            self.call("free", ir.VoidType(), block)
        self.builder.ret_void()
