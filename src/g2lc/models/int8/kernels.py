"""Exact products of 8-bit matrices, by whichever of PyTorch's integer kernels suits the processor."""

import platform
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import torch
from torch import Tensor

_WIDENED_ROWS = 1024  # of a weight matrix, that are held in floating point at once


@dataclass(frozen=True)
class Kernel:
    """A way to multiply activations [rows, inputs] by weights [outputs, inputs]. All give the exact sums."""

    name: str
    product: Callable[[Tensor, Tensor], Tensor]
    levels: int = 127  # the largest activation at which no partial sum overflows
    unsigned: bool = False  # whether the weights' bytes hold the value plus 128

    def stored(self, weights: Tensor) -> Tensor:
        """Signed weights as this kernel reads them, or the reverse: flipping the top bit adds or takes 128."""
        return weights ^ -128 if self.unsigned else weights


def _int_mm(activations: Tensor, weights: Tensor) -> Tensor:
    sums = torch._int_mm(activations, weights.T)
    return sums.view(torch.float32).copy_(sums)


def _convolution(activations: Tensor, weights: Tensor) -> Tensor:
    """oneDNN's 1x1 convolution, with the weights as its image, so that they need no packing and can stay mapped."""
    (rows, inputs), outputs, ops = activations.shape, len(weights), torch.ops.onednn
    ones, zeros, window = torch.ones(rows), torch.zeros(rows, dtype=torch.long), ([1, 1], [0, 0], [1, 1], 1)
    filters = ops.qconv_prepack(activations.view(rows, inputs, 1, 1), ones, 1.0, 0, *window, [1, inputs, 1, outputs])
    image = weights.view(torch.uint8).view(1, 1, outputs, inputs).permute(0, 3, 1, 2)
    sums = ops.qconv2d_pointwise(
        image, 1.0, 0, filters, ones, zeros, None, *window, 1.0, 0, torch.float32, "none", [], ""
    )[0, :, 0]
    return torch.sub(sums, 128 * activations.sum(1, keepdim=True, dtype=torch.float32), out=torch.empty(rows, outputs))


def widening_product(activations: Tensor, weights: Tensor) -> Tensor:
    """The product in floating point, for a device with no integer kernel."""
    wide = torch.float32 if activations.is_mps else torch.float64
    rows = activations.to(wide)
    return torch.cat([rows @ block.to(wide).T for block in weights.split(_WIDENED_ROWS)], 1).float()


INT_MM = Kernel("int_mm", _int_mm)
# Without VNNI, two products are added in 16 bits, so the activations keep to 7.
CONVOLUTION = Kernel("convolution", _convolution, levels=63, unsigned=True)
WIDENING = Kernel("widening", widening_product)


def is_exact(kernel: Kernel) -> bool:
    """Whether the kernel runs here, and gives the true sums even of the largest values."""
    signs = torch.randint(2, (40, 256), generator=torch.Generator().manual_seed(0), dtype=torch.int8) * 2 - 1
    signs[0] = 1
    activations, weights = kernel.levels * signs[:8], 127 * signs
    try:
        return torch.equal(kernel.product(activations, kernel.stored(weights)), widening_product(activations, weights))
    except (AttributeError, NotImplementedError, RuntimeError):  # the operators are private, and come and go
        return False


@cache
def best_kernel() -> Kernel:
    """The fastest kernel that is exact on this processor. Without VNNI, `_int_mm` is a plain loop on x86."""
    vnni = getattr(torch.cpu, "_is_vnni_supported", bool)() and torch.backends.cpu.get_cpu_capability() == "AVX512"
    return next(filter(is_exact, (INT_MM, CONVOLUTION) if vnni else (CONVOLUTION, INT_MM)), WIDENING)


@cache
def beats_float32() -> bool:
    """Whether 8 bits are the faster here. On x86 with AVX2 that is known. Elsewhere it is timed, with a wide margin."""
    kernel = best_kernel()
    if platform.machine().lower() in ("x86_64", "amd64"):
        capability = torch.backends.cpu.get_cpu_capability()
        return capability in {CONVOLUTION: ("AVX2", "AVX512"), INT_MM: ("AVX512",)}.get(kernel, ())
    activations, weights = torch.ones(32, 1024, dtype=torch.int8), torch.ones(2048, 1024, dtype=torch.int8)
    plain = _seconds(torch.nn.functional.linear, activations.float(), weights.float())
    return kernel is not WIDENING and 1.5 * _seconds(kernel.product, activations, weights) < plain


def _seconds(product: Callable[[Tensor, Tensor], Tensor], activations: Tensor, weights: Tensor) -> float:
    times = []
    for _ in range(4):
        began = time.perf_counter()
        product(activations, weights)
        times.append(time.perf_counter() - began)
    return min(times)
