"""Fresh processes, and their peak memory."""

import re
import resource
import sys
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from importlib import import_module
from multiprocessing import get_context
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:  # it imports PyTorch, which a new process may not need
    from g2lc.research.studies.tables import Table
    from speed.bench import Bench

G2LC = (sys.executable, "-m", "g2lc")
_Value = TypeVar("_Value")


def apart(function: Callable[..., _Value], *arguments: Any) -> _Value:
    """The function's result, from a new interpreter that has ended by the time this returns."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def peak_gigabytes(children: bool = False) -> float:
    """The most resident memory that this process has held, or any child that it has waited for. Mapped files count."""
    status = Path("/proc/self/status")
    if not children and status.exists():  # Linux starts a process's `ru_maxrss` at its parent's
        return int(re.findall(r"VmHWM:\s*(\d+)", status.read_text())[0]) * 1024 / 1e9
    peak = resource.getrusage(resource.RUSAGE_CHILDREN if children else resource.RUSAGE_SELF).ru_maxrss
    return peak * (1 if sys.platform == "darwin" else 1024) / 1e9


def machine() -> tuple[str, int]:
    """The machine in words, and the threads that PyTorch takes on it."""
    import torch

    from g2lc.models.hardware import Hardware
    from g2lc.research.studies.run_comparison import describe_machine

    return describe_machine(Hardware()), torch.get_num_threads()


def instructions() -> str:
    """Name the instruction sets that our kernels and PyTorch use in this process."""
    import torch

    from g2lc.models.kernels import processors

    target = processors.best()
    return f"{target.name if target else 'none'} in our kernels, {torch.backends.cpu.get_cpu_capability()} in PyTorch"


def tables_of(part: str, bench: "Bench") -> list["Table"]:
    """Of a part that imports PyTorch."""
    return list(import_module(f"speed.{part}").tables(bench))
