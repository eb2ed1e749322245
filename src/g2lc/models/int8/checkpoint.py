"""A Hugging Face checkpoint, read one tensor at a time so that it is never all in memory."""

from pathlib import Path

import torch
from safetensors import safe_open
from torch import Tensor

from g2lc.errors import ModelError
from g2lc.models.int8.cache import Tensors
from g2lc.models.int8.linear import Int8Linear, quantize_weights
from g2lc.models.weight_files import weight_files


class Checkpoint:
    """The tensors of a model's folder, by name."""

    def __init__(self, name: str, folder: Path) -> None:
        self.name, self._files = name, dict[str, Path]()
        for file in weight_files(folder):
            with safe_open(file, "pt") as tensors:
                self._files |= dict.fromkeys(tensors.keys(), file)

    def __contains__(self, key: str) -> bool:
        return key in self._files

    def __getitem__(self, key: str) -> Tensor:
        if key not in self._files:
            raise ModelError(f"{self.name} is damaged: the weight {key} is missing")
        with safe_open(self._files[key], "pt") as tensors:  # opened anew, or all that was read would stay resident
            return tensors.get_tensor(key)


def converted(name: str, weight: Tensor, bias: Tensor | None = None, bits: int = 7) -> Tensors:
    """What the cache holds of a linear layer."""
    values, scale = quantize_weights(weight, bits)
    found = {f"{name}.weight": values, f"{name}.scale": scale, f"{name}.outputs": torch.tensor(len(weight))}
    return found | ({} if bias is None else {f"{name}.bias": bias.float().clone()})


def cached_linear(tensors: Tensors, name: str) -> Int8Linear:
    """The layer that `converted` stored under this name."""
    weight, scale, outputs = (tensors[f"{name}.{part}"] for part in ("weight", "scale", "outputs"))
    return Int8Linear(weight, scale, int(outputs), tensors.get(f"{name}.bias"))
