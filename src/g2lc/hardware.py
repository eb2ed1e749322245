"""Which devices a run uses."""

from dataclasses import dataclass
from typing import Any, Literal

from g2lc.errors import ConfigError
from g2lc.settings import Size

Precision = Literal[32, 16, 8, "auto"]  # of frozen pretrained models


@dataclass(frozen=True)
class Hardware:
    """The kind and number of devices that a run uses."""

    accelerator: Literal["auto", "cpu", "gpu", "cuda", "mps"] = "auto"
    devices: Literal["auto"] | Size = 1
    nodes: Size = 1

    def device(self) -> str:
        """The kind of torch device. "auto" takes a CUDA GPU where there is one."""
        import torch

        present = {"cpu": True, "cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available()}
        kind = {"auto": "cuda" if present["cuda"] else "cpu", "gpu": "cuda"}.get(self.accelerator, self.accelerator)
        if not present[kind]:
            raise ConfigError(f"accelerator {self.accelerator!r} was asked for, but this machine has none")
        if kind == "cuda" and self.devices != "auto" and self.devices > torch.cuda.device_count():
            raise ConfigError(f"{self.devices} devices were asked for, but there are {torch.cuda.device_count()}")
        return kind

    def has_bfloat16(self) -> bool:
        """Whether the device has bfloat16 in hardware. Emulated, it is many times slower than 32 bits."""
        import torch

        if (kind := self.device()) == "cuda":
            return torch.cuda.is_bf16_supported(including_emulation=False)
        return kind == "cpu" and getattr(torch.cpu, "_is_avx512_bf16_supported", bool)()

    def arithmetic(self, wish: Precision) -> Precision:
        """The precision that is used here when this one is asked for. "auto" stays only where 8 bits are the faster."""
        if wish == "auto":
            from g2lc.models.int8.kernels import beats_float32

            return wish if self.device() == "cpu" and beats_float32() else 32
        return 32 if wish == 16 and not self.has_bfloat16() else wish

    def trainer_options(self) -> dict[str, Any]:
        return {"accelerator": self.device(), "devices": self.devices, "num_nodes": self.nodes}
