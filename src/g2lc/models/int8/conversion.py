"""Any transformers network in 8 bits: its linear layers are swapped for cached ones."""

from collections.abc import Iterator
from typing import Any

import torch
from torch import Tensor, nn

from g2lc.models.int8.cache import ModelCache, Tensors
from g2lc.models.int8.checkpoint import cached_linear, converted

_ATTENTION = "sdpa_float64"
_FEWEST_OUTPUTS = 16  # a classifier's last layer stays as it is
_LAYERS_IN_A_FILE = 12


def _matrices(network: nn.Module) -> dict[str, tuple[Tensor, Tensor | None]]:
    """The weight [outputs, inputs] and the bias of each linear layer. GPT-2 keeps its weights transposed."""
    modules: Iterator[tuple[str, Any]] = network.named_modules()
    linear = ((name, m) for name, m in modules if type(m) is nn.Linear or type(m).__name__ == "Conv1D")
    found = {name: (m.weight if type(m) is nn.Linear else m.weight.T, m.bias) for name, m in linear}
    return {name: parts for name, parts in found.items() if len(parts[0]) >= _FEWEST_OUTPUTS}


@torch.no_grad()
def convert_in_place(network: nn.Module, cache: ModelCache) -> None:
    """The network may still be mapped from its file, in any precision: what is cached is never read."""
    matrices = _matrices(network)
    names = list(matrices)

    def convert() -> Iterator[Tensors]:
        for start in range(0, len(names), _LAYERS_IN_A_FILE):
            group = names[start : start + _LAYERS_IN_A_FILE]
            yield {key: tensor for name in group for key, tensor in converted(name, *matrices[name]).items()}

    tensors = cache.weights(convert)
    for name in names:
        network.set_submodule(name, cached_linear(tensors, name))
    network.float()


def widen_attention(network: Any) -> bool:
    """Make a network attend in float64, if it lets us, so that padding leaves no trace in float32.

    Apple's GPUs have no float64, so there it keeps to float32.
    """
    from transformers import AttentionInterface, AttentionMaskInterface

    usual = AttentionInterface()["sdpa"]

    def attention(module: Any, *tensors: Any, **given: Any) -> tuple[Tensor, None]:
        def widened(value: Any) -> Any:
            can_widen = isinstance(value, Tensor) and value.is_floating_point() and not value.is_mps
            return value.double() if can_widen else value

        found, _ = usual(module, *map(widened, tensors), **{name: widened(value) for name, value in given.items()})
        return found.float(), None

    AttentionInterface.register(_ATTENTION, attention)
    AttentionMaskInterface.register(_ATTENTION, AttentionMaskInterface()["sdpa"])
    configs = {id(m.config): m.config for m in network.modules() if hasattr(m, "config")}.values()
    if any(config._attn_implementation != "sdpa" for config in configs):
        return False
    for config in configs:
        config._attn_implementation = _ATTENTION
    return True
