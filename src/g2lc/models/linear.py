"""Faster products for the frozen linear layers of a pretrained network, on a CPU.

The few rows of a beam's step wait on memory, not on arithmetic. Many networks were trained in 16 bits, so
their weights can be held in half the memory and still be multiplied in 32, with the same result.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, cast

import torch
from torch import Tensor, nn

Product = Callable[[Tensor], Tensor]  # of rows [n, inputs], with the bias added

# Packing takes about as long as it saves on this much work. A call counts as its rows, and reading the weight.
_PACK_AFTER, _READING = 4000, 40
_LOSSLESS = 1e-7  # float16 rounds only weights near zero, and by less than this
_STEP, _BLOCK = 8, 192
_SMALL = 1 << 16  # weights in a layer that gains nothing


def speed_up(network: nn.Module) -> None:
    tables = {id(module.weight) for module in network.modules() if isinstance(module, nn.Embedding)}
    wide = getattr(network, "_keep_in_fp32_modules", None) or ()  # T5 casts such a layer's input to its weight's type
    for name, module in network.named_modules():
        if type(module) is nn.Linear and module.weight.numel() >= _SMALL:
            module.__class__ = FrozenLinear
            cast(FrozenLinear, module).keeps_weight = id(module.weight) in tables or name.rpartition(".")[2] in wide


def round_weights(network: nn.Module) -> None:
    """Let weights that need 32 bits be held in 16 too."""
    for module in network.modules():
        if isinstance(module, FrozenLinear) and not module.rounds:
            module.rounds, module.work = True, _PACK_AFTER - 1  # at once, or a result would depend on those before


class _Through(torch.autograd.Function):
    """The kernels have no backward pass of their own."""

    @staticmethod
    def forward(context: Any, rows: Tensor, weight: Tensor, product: Product) -> Tensor:
        context.weight = weight
        return product(rows)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None, None]:
        return gradient @ context.weight.to(gradient.dtype), None, None


class FrozenLinear(nn.Linear):
    work, rounds, keeps_weight = 0, False, False
    _packed: Product | None = None

    def forward(self, input: Tensor) -> Tensor:
        if not input.is_cpu or torch.is_autocast_enabled("cpu") or not input.numel():
            return nn.functional.linear(input, self.weight.to(input.dtype), self.bias)
        rows = input.reshape(-1, self.in_features)
        if self.work < _PACK_AFTER:
            self.work += len(rows) + _READING
            if self.work >= _PACK_AFTER:
                self._pack()
        product = self._packed or self._plain
        found = _Through.apply(rows, self.weight, product) if rows.requires_grad else product(rows)
        return found.view(*input.shape[:-1], -1)

    def _plain(self, rows: Tensor) -> Tensor:
        """oneDNN keeps half a megabyte for each size that it has seen, so it is shown only a few."""
        if not torch.backends.mkldnn.is_available() or rows.dtype != torch.float32 or len(rows) < _STEP // 2:
            return nn.functional.linear(rows, self.weight, self.bias)
        blocks = nn.functional.pad(rows, (0, 0, 0, -len(rows) % _STEP)).split(_BLOCK)
        found = [torch.ops.mkldnn._linear_pointwise(block, self.weight, self.bias, "none", [], "") for block in blocks]
        return (torch.cat(found) if len(found) > 1 else found[0])[: len(rows)]

    def _pack(self) -> None:
        """Where the weights fit in 16 bits, and this build of PyTorch has FBGEMM."""
        weight, sample = self.weight, self.weight[:: max(1, self.out_features // 16)]
        if weight.dtype != torch.float32 or not (self.rounds or (_fits(sample) and _fits(weight))):
            return
        try:
            packed = torch.ops.quantized.linear_prepack_fp16(weight, self.bias)
        except (AttributeError, RuntimeError):
            return
        self._packed = partial(_halved, packed)
        if not self.keeps_weight:
            self.weight = nn.Parameter(weight.half(), requires_grad=False)  # for the backward pass


def _fits(weight: Tensor) -> bool:
    return all((part - part.half()).abs().max() <= _LOSSLESS for part in weight.split(256))


def _halved(packed: Any, rows: Tensor) -> Tensor:
    return torch.ops.quantized.linear_dynamic_fp16(rows, packed)
