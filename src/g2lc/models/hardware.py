"""Which devices a run uses."""

import os
import shutil
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache
from typing import TYPE_CHECKING, Any, Literal

from g2lc.errors import ConfigError, first_line
from g2lc.support.settings import Size

if TYPE_CHECKING:
    import torch

Precision = Literal[32, 16, 8, "auto"]  # of frozen pretrained models
_MEMORY_SHARE = 4 * 2**30  # the bytes of a GPU that take as much work at once as a CPU does


@dataclass(frozen=True)
class Hardware:
    """The kind and number of devices that a run uses."""

    accelerator: Literal["auto", "cpu", "gpu", "cuda", "mps"] = "auto"
    devices: Literal["auto"] | Size = 1
    nodes: Size = 1

    def device(self) -> str:
        """The kind of torch device. "auto" takes a CUDA GPU where there is one that works."""
        import torch

        present = {"cpu": True, "cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available()}
        kind = {"auto": "cuda" if present["cuda"] else "cpu", "gpu": "cuda"}.get(self.accelerator, self.accelerator)
        if self.accelerator in ("auto", "gpu", "cuda") and not present["cuda"] and _has_card_but_no_cuda():
            fault = "this build of PyTorch has no CUDA, like PyPI's for Windows; pytorch.org has one that does"
            if self.accelerator != "auto":
                raise ConfigError(fault)
            _announce_cpu(fault)
        if not present[kind]:
            raise ConfigError(f"accelerator {self.accelerator!r} was asked for, but this machine has none")
        if kind == "cuda" and self.devices != "auto" and self.devices > torch.cuda.device_count():
            raise ConfigError(f"{self.devices} devices were asked for, but there are {torch.cuda.device_count()}")
        if kind == "cuda" and (fault := _fault_of(self._card)):
            if self.accelerator != "auto":
                raise ConfigError(f"{fault}; install a build that supports it, or pass `--accelerator cpu`")
            _announce_cpu(fault)
            return "cpu"
        return kind

    def processes(self) -> int:
        """Count the run's processes on all nodes. `devices: auto` is every CUDA GPU, or else one device."""
        if self.devices == "auto" and self.device() != "cuda":
            return self.nodes
        return self._gpu_processes

    @property
    def _gpu_processes(self) -> int:
        """How many a run on GPUs has, one for each."""
        import torch

        return self.nodes * (torch.cuda.device_count() if self.devices == "auto" else self.devices)

    @property
    def _card(self) -> int:
        """The index of this process's GPU. Lightning selects it only after the models are loaded."""
        import torch

        if self._gpu_processes == 1:
            return torch.cuda.current_device()
        return int(os.environ.get("LOCAL_RANK") or os.environ.get("SLURM_LOCALID") or 0) % torch.cuda.device_count()

    def free_gpu_memory(self) -> int:
        """The bytes that this process can still take on its GPU, with those that PyTorch holds for reuse."""
        import torch

        free, _ = torch.cuda.mem_get_info(card := self._card)
        return free + torch.cuda.memory_reserved(card) - torch.cuda.memory_allocated(card)

    def without_gpu(self, reason: str) -> "Hardware":
        """The CPU in place of the GPU, with a line that gives the reason. Raises where the choice is not ours.

        Several processes must all be on one kind of device, and cannot agree on another before they have met.
        """
        if self.accelerator != "auto" or self._gpu_processes > 1:
            raise ConfigError(f"{reason}; use a smaller model, or pass `--accelerator cpu`")
        _announce_cpu(reason)
        return replace(self, accelerator="cpu")

    def has_bfloat16(self) -> bool:
        """Whether the device has bfloat16 in hardware. Emulated, it is many times slower than 32 bits."""
        import torch

        if (kind := self.device()) == "cuda":
            return torch.cuda.is_bf16_supported(including_emulation=False)
        return kind == "cpu" and getattr(torch.cpu, "_is_avx512_bf16_supported", bool)()

    def arithmetic(self, wish: Precision) -> Precision:
        """The precision that is used here when this one is asked for. "auto" stays only on a CPU that has a kernel."""
        if wish == "auto" and self.device() == "cpu":
            from g2lc.models.kernels import processors

            return wish if processors.best() else 32
        if wish in ("auto", 16):
            return 16 if self.has_bfloat16() else 32
        return wish

    def trainer_options(self) -> dict[str, Any]:
        return {"accelerator": self.device(), "devices": self.devices, "num_nodes": self.nodes}


def scale_of(device: "torch.device | str") -> int:
    """How many times a CPU's work the device takes at once: one for each 4 GiB of a GPU's memory."""
    import torch

    if torch.device(device).type != "cuda":
        return 1
    # Rounded, since a card reports less than its nominal size: 14.6 GiB for a T4 of 16.
    return max(1, round(torch.cuda.get_device_properties(device).total_memory / _MEMORY_SHARE))


@contextmanager
def sharing_the_cores() -> Iterator[None]:
    """Keep PyTorch to one thread inside the block, unless `OMP_NUM_THREADS` gives a number.

    Its threads spin while they wait for each other. Beside a program that keeps the cores busy, that slows both.
    """
    torch = sys.modules.get("torch")  # work that needs no model is not to wait for its import
    if torch is None or os.environ.get("OMP_NUM_THREADS"):
        yield
        return
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)


def is_out_of_memory(error: BaseException) -> bool:
    """Return True if the error says that a device's memory ran out. Apple's GPU raises a plain RuntimeError."""
    import torch

    if isinstance(error, torch.OutOfMemoryError):
        return True
    return isinstance(error, RuntimeError) and "out of memory" in str(error)


@cache
def _has_card_but_no_cuda() -> bool:
    """Return True on Windows if NVIDIA's driver is installed, and PyTorch was built without CUDA."""
    import torch

    return sys.platform == "win32" and torch.version.cuda is None and shutil.which("nvidia-smi") is not None


@cache
def _fault_of(card: int) -> str:
    """Why a GPU cannot be used, or "". One that the installed build has no kernels for still counts as available."""
    import torch

    try:
        with warnings.catch_warnings(action="ignore"):  # PyTorch says the same at length
            torch.ones(2, device=f"cuda:{card}").sum().item()
    except RuntimeError as error:
        return f"PyTorch {torch.__version__} cannot run on this GPU ({first_line(error)})"
    return ""


@cache
def _announce_cpu(reason: str) -> None:
    """Once for each reason."""
    print(f"g2lc: running on the CPU, since {reason}", file=sys.stderr)
