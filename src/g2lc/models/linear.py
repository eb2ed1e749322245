"""The frozen linear layers of a pretrained network, in less memory and with a faster product on a CPU.

Many networks are stored in 16 bits. Their weights stay so, and each is widened only for the moment of its
product, in the processor's cache. That gives the result of 32 bits, at about the same speed.
"""

from typing import Any

import torch
from torch import Tensor, nn

_STEP, _BLOCK = 8, 192  # rows
_SMALL, _LARGE = 1 << 16, 1 << 22  # weights in a layer that gains nothing, and in one that no cache holds


def prepare(network: nn.Module) -> None:
    """Make a network, in whatever type it was stored, compute in 32 bits."""
    tables = {id(module.weight) for module in network.modules() if isinstance(module, nn.Embedding)}
    wide = getattr(network, "_keep_in_fp32_modules", None) or ()  # T5 casts such a layer's input to its weight's type
    narrow = set()
    for name, module in network.named_modules():
        if type(module) is nn.Linear and module.weight.numel() >= _SMALL:
            module.__class__ = FrozenLinear
            if module.weight.numel() <= _LARGE and name.rpartition(".")[2] not in wide:
                narrow.add(id(module.weight))
    narrow -= tables
    for tensor in (*network.parameters(), *network.buffers()):
        if tensor.is_floating_point() and id(tensor) not in narrow:
            tensor.data = tensor.data.float()


def round_products(network: nn.Module) -> None:
    """Multiply in bfloat16, for a CPU that can."""
    for module in network.modules():
        if isinstance(module, FrozenLinear):
            module.rounded = module.weight.detach().bfloat16()


class _Product(torch.autograd.Function):
    """The kernel has no backward pass of its own."""

    @staticmethod
    def forward(context: Any, rows: Tensor, weight: Tensor) -> Tensor:
        context.weight = weight
        return _product(rows, weight)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None]:
        return _product(gradient, context.weight.T), None


class FrozenLinear(nn.Linear):
    rounded: Tensor | None = None

    def forward(self, input: Tensor) -> Tensor:
        if torch.is_autocast_enabled(input.device.type):
            return super().forward(input)
        if not input.is_cpu or not input.numel():
            self.weight.data = self.weight.data.to(input.dtype)  # a GPU has the room
            return super().forward(input)
        rows = input.reshape(-1, self.in_features)
        rows, weight = (rows, self.weight) if self.rounded is None else (rows.bfloat16(), self.rounded)
        found = (_Product.apply if rows.requires_grad else _product)(rows, weight).to(input.dtype)
        return (found if self.bias is None else found + self.bias).view(*input.shape[:-1], -1)


def _product(rows: Tensor, weight: Tensor) -> Tensor:
    """oneDNN keeps half a megabyte for each size that it has seen, so it is shown only a few."""
    weight = weight.to(rows.dtype)
    if not torch.backends.mkldnn.is_available() or rows.dtype == torch.float64 or len(rows) < _STEP // 2:
        return nn.functional.linear(rows, weight)
    blocks = nn.functional.pad(rows, (0, 0, 0, -len(rows) % _STEP)).split(_BLOCK)
    found = [torch.ops.mkldnn._linear_pointwise(block, weight, None, "none", [], "") for block in blocks]
    return (torch.cat(found) if len(found) > 1 else found[0])[: len(rows)]
