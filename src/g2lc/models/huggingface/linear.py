"""The frozen linear layers of a pretrained network, with a faster product on a CPU."""

from functools import cache
from typing import Any

import torch
from torch import Tensor, nn

_STEP, _FEW, _BLOCK = 8, 64, 256  # rows
_SMALL = 1 << 16  # weights in a layer that gains nothing


def prepare(network: nn.Module) -> None:
    """Give a network's larger linear layers the faster product."""
    for module in network.modules():
        if type(module) is nn.Linear and module.weight.numel() >= _SMALL:
            module.__class__ = FrozenLinear


def round_products(network: nn.Module) -> None:
    """Multiply in bfloat16. The weights are cast once, here."""
    for module in network.modules():
        if isinstance(module, FrozenLinear):
            module.weight = nn.Parameter(module.weight.bfloat16(), requires_grad=False)


class _Product(torch.autograd.Function):
    """The kernel has no backward pass of its own."""

    @staticmethod
    def forward(context: Any, rows: Tensor, weight: Tensor) -> Tensor:
        context.weight = weight
        return _product(rows, weight)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None]:
        return gradient @ context.weight, None


class FrozenLinear(nn.Linear):
    """A linear layer whose weight gets no gradient."""

    def forward(self, input: Tensor) -> Tensor:
        if torch.is_autocast_enabled(input.device.type) or not input.numel():
            return super().forward(input.to(self.weight.dtype))
        rows = input.reshape(-1, self.in_features).to(self.weight.dtype)
        found = (_Product.apply if rows.requires_grad else _product)(rows, self.weight).to(input.dtype)
        return (found if self.bias is None else found + self.bias).view(*input.shape[:-1], -1)


def _product(rows: Tensor, weight: Tensor) -> Tensor:
    """oneDNN keeps half a megabyte for each size that it has seen, so it is shown only a few."""
    fits = rows.is_cpu and rows.dtype != torch.float64 and _has_kernel()
    if not fits or len(rows) < _STEP // 2:
        return nn.functional.linear(rows, weight)
    padded = nn.functional.pad(rows, (0, 0, 0, -len(rows) % _STEP)) if len(rows) % _STEP else rows
    found = [_block(block, weight) for block in padded.split(_BLOCK)]
    return (torch.cat(found) if len(found) > 1 else found[0])[: len(rows)].contiguous()


def _block(rows: Tensor, weight: Tensor) -> Tensor:
    """The kernel lays its second operand out anew in each call, so a few rows take that place."""
    if len(rows) <= _FEW:
        return torch.ops.mkldnn._linear_pointwise(weight, rows, None, "none", [], "").T
    return torch.ops.mkldnn._linear_pointwise(rows, weight, None, "none", [], "")


def frozen_product(rows: Tensor, weight: Tensor) -> Tensor:
    """`rows` times the transposed `weight`, with no gradient. On many processors oneDNN takes half of MKL's time."""
    return _block(rows, weight).contiguous() if rows.is_cpu and _has_kernel() else nn.functional.linear(rows, weight)


@cache
def _has_kernel() -> bool:
    """The operator is private, so a later PyTorch may have dropped or changed it."""
    rows = torch.eye(_STEP)
    try:
        return torch.equal(_block(rows, rows), rows)
    except (AttributeError, NotImplementedError, RuntimeError):
        return False
