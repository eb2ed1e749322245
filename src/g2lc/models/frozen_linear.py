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


def widen_activations(network: Any) -> None:
    """Make a prepared network in bfloat16 take and give float32, and keep to it between its products.

    Only the large linear layers and a language model's table of word vectors stay in 16 bits, which is nearly all
    the memory and the time. Norms, attention, scores and gradients then need no autocast, and lose no more bits.
    """
    table = None if network.get_output_embeddings() is None else network.get_input_embeddings().weight
    for module in network.modules():
        is_table = isinstance(module, nn.Embedding) and module.weight is table
        if is_table:
            module.register_forward_hook(lambda module, ids, vectors: vectors.float())
        for name, own in (*module.named_parameters(recurse=False), *module.named_buffers(recurse=False)):
            stays = name == "weight" and (is_table or isinstance(module, FrozenLinear))
            wanted = torch.bfloat16 if stays else torch.float32
            if own.is_floating_point() and own.dtype != wanted:
                cast = own.detach().to(wanted)
                setattr(module, name, nn.Parameter(cast) if isinstance(own, nn.Parameter) else cast)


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
        return frozen_linear(input, self.weight, self.bias)


def frozen_linear(input: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
    """Return what `torch.nn.functional.linear` does, with no gradient to the weight."""
    if torch.is_autocast_enabled(input.device.type):
        return nn.functional.linear(input, weight, bias)
    rows = input.reshape(-1, weight.shape[1]).to(weight.dtype).contiguous()  # oneDNN is slow on strided rows
    found = (_Product.apply if rows.requires_grad else _product)(rows, weight).to(input.dtype)
    return (found if bias is None else found + bias).view(*input.shape[:-1], len(weight))


def _product(rows: Tensor, weight: Tensor) -> Tensor:
    """oneDNN keeps half a megabyte for each size that it has seen, so it is shown only a few."""
    fits = rows.is_cpu and _has_kernel(rows.dtype)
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


@cache
def _has_kernel(dtype: torch.dtype) -> bool:
    """There is none for float64, nor for bfloat16 with AVX2 alone. And a later PyTorch may drop a private operator."""
    rows = torch.eye(_STEP, dtype=dtype)
    try:
        return torch.equal(_block(rows, rows), rows)
    except (AttributeError, NotImplementedError, RuntimeError):
        return False
