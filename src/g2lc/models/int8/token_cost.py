"""What one more token adds to a step of a packed network, as a share of the time of a step for one.

It is next to nothing where memory is the limit, as with VNNI, and a third on an old processor. So it is timed. A
packed network gives the same bits in any batch, so no result depends on that timing.
"""

import time
from collections.abc import Sequence

import torch
from torch import nn

from g2lc.models.int8.linear import Int8Linear
from g2lc.models.kernels.compiler import is_native
from g2lc.models.kernels.rounding import BLOCK

LEAST_COST = 0.02  # for the work outside the products
_LARGE = 2**23  # bytes of a layer. Smaller networks spend their time in Python
_LAYERS, _TOKENS = 4, 9


def _seconds(layers: Sequence[Int8Linear], tokens: int) -> float:
    """The best time for a byte of weights. The layers push each other out of the processor's cache."""
    times = []
    for layer in layers:
        rows, began = torch.zeros(tokens, layer.weight.shape[1] * BLOCK), time.perf_counter()
        layer(rows)
        times.append((time.perf_counter() - began) / layer.weight.nbytes)
    return min(times)


def token_cost(network: nn.Module) -> float:
    layers = [module for module in network.modules() if isinstance(module, Int8Linear)]
    layers = [layer for layer in layers if is_native(layer.weight) and layer.weight.nbytes >= _LARGE][:_LAYERS]
    if not layers:
        return LEAST_COST
    many = _seconds(layers, _TOKENS)
    return max(LEAST_COST, (many / _seconds(layers, 1) - 1) / (_TOKENS - 1))
