"""Builds a kernel at its first call, and runs it on PyTorch's own threads."""

import ctypes
import inspect
import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any

import llvmlite
import torch
from llvmlite import binding, ir
from torch import Tensor

from g2lc.models.kernels import processors
from g2lc.models.kernels.processors import InstructionSet
from g2lc.models.kernels.simd import F16, F32, I8, I32, I64, Code, Pointer, Value

_ELEMENTS = {
    torch.int8: I8, torch.uint8: I8, torch.int32: I32, torch.int64: I64, torch.float16: F16, torch.float32: F32,
}  # fmt: skip
_SHARES = 12  # of the work, for each thread. It takes them one by one, so a slow core takes fewer
_BUILDING = threading.Lock()


def is_native(tensor: Tensor) -> bool:
    """Whether the kernels can work on it."""
    return tensor.is_cpu and processors.best() is not None


@cache
def _parallel_for() -> Any:
    """From PyTorch's stable C interface. Threads of our own would spin against its threads."""
    libraries = Path(torch.__file__).with_name("lib").glob("*torch_cpu.*")
    function = ctypes.CDLL(str(next(file for file in libraries if file.suffix != ".lib"))).torch_parallel_for
    function.argtypes = [ctypes.c_int64] * 3 + [ctypes.c_void_p] * 2
    return function


def _machine(target: InstructionSet) -> Any:
    binding.initialize_native_target()
    binding.initialize_native_asmprinter()
    features = ",".join(f"+{feature}" for feature in target.features)
    return binding.Target.from_default_triple().create_target_machine(features=features, jit=True)


class Kernel:
    """A function `write(code, target, index, *arguments, **constants)`, which writes the work for one index.

    `kernel(count, *arguments, **constants)` does that work for each index below the count. The arguments are whole
    numbers, and contiguous tensors on the CPU, whose sizes are not checked. Each set of constants is built apart.
    """

    def __init__(self, write: Callable[..., None]) -> None:
        self._write, self.__doc__ = write, write.__doc__
        self._built: dict[tuple[Any, ...], tuple[int, Any]] = {}

    def __call__(self, count: int, *arguments: Tensor | int, **constants: Any) -> None:
        kinds, words = list[torch.dtype | None](), list[int]()
        for argument in arguments:
            if isinstance(argument, int):
                kinds.append(None)
                words.append(argument)
            else:
                assert argument.is_cpu and argument.is_contiguous()
                kinds.append(argument.dtype)
                words.append(argument.data_ptr())
        target = processors.best()
        assert target is not None
        if (key := (target.name, *kinds, *constants.items())) not in self._built:
            with _BUILDING:
                self._built.setdefault(key, self._build(target, kinds, constants))
        threads = min(count, torch.get_num_threads())
        words += [count, max(1, count // (_SHARES * threads or 1)), 0]
        _parallel_for()(0, threads, 1, self._built[key][0], (ctypes.c_int64 * len(words))(*words))

    def module(
        self, target: InstructionSet, machine: Any, kinds: Sequence[torch.dtype | None], constants: Mapping[str, Any]
    ) -> Any:
        """One thread's work, optimised. After the arguments come the count, a share, and how many are taken."""
        module = ir.Module()
        module.triple, module.data_layout = machine.triple, str(machine.target_data)
        function = ir.Function(module, ir.FunctionType(ir.VoidType(), [I64] * 3), "kernel")
        code = Code(function)
        given = Pointer(Value(code, function.args[2]), I64)
        *words, count, share = ((given + at).load() for at in range(len(kinds) + 2))
        arguments = [Pointer(word, _ELEMENTS[kind]) if kind else word for word, kind in zip(words, kinds, strict=True)]
        for first in code.loop(lambda: (given + len(kinds) + 2).fetch_and_add(share), count):
            for index in code.range(first, (first + share).minimum(count)):
                self._write(code, target, index, *arguments, **constants)
        code.finish()
        parsed, tuning = binding.parse_assembly(str(module)), binding.create_pipeline_tuning_options(speed_level=1)
        tuning.loop_unrolling = tuning.loop_vectorization = False
        passes = binding.create_pass_builder(machine, tuning)
        passes.getModulePassManager().run(parsed, passes)
        return parsed

    def _build(
        self, target: InstructionSet, kinds: Sequence[torch.dtype | None], constants: Mapping[str, Any]
    ) -> tuple[int, Any]:
        """The function's address, and the engine that owns its memory."""
        machine, source = _machine(target), Path(inspect.getfile(self._write))
        recipe = [llvmlite.__version__, machine.triple, target.name, self._write.__name__, kinds, constants]
        recipe += [file.read_bytes() for file in (source, *sorted(Path(__file__).parent.glob("*.py")))]
        path = source.parent / "__pycache__" / f"kernel-{sha256(repr(recipe).encode()).hexdigest()[:24]}.o"
        built = _kept(path, lambda: machine.emit_object(self.module(target, machine, kinds, constants)))
        engine = binding.create_mcjit_compiler(binding.parse_assembly(""), machine)
        engine.add_object_file(binding.ObjectFileRef.from_data(built))
        engine.finalize_object()
        return engine.get_function_address("kernel"), engine


def _kept(path: Path, build: Callable[[], bytes]) -> bytes:
    """Machine code is kept beside Python's own, after its checksum. Where that cannot be written, it is built anew."""
    with suppress(OSError):
        stored = path.read_bytes()
        if sha256(stored[32:]).digest() == stored[:32]:
            return stored[32:]
    built = build()
    with suppress(OSError):
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(sha256(built).digest() + built)
    return built
