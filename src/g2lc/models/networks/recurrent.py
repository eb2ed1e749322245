"""What the recurrent networks share: a bidirectional layer, and one step of an LSTM."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn


class BiRNN(nn.Module):
    """A bidirectional layer that padding cannot reach, with no packing and so no wait on the host."""

    def __init__(self, kind: type[nn.GRU] | type[nn.LSTM], inputs: int, outputs: int) -> None:
        super().__init__()
        self.onward, self.back = (kind(inputs, outputs // 2, batch_first=True) for _ in range(2))

    def train(self, mode: bool = True) -> "BiRNN":
        """Always in train mode, in which alone cuDNN gives gradients. There is no dropout inside."""
        return super().train(True)

    def forward(self, vectors: Tensor, mask: Tensor) -> Tensor:
        """[batch, time, inputs], and which of those are not padding -> [batch, time, outputs]."""
        times = torch.arange(mask.shape[1], device=mask.device)
        rows = torch.arange(len(mask), device=mask.device)[:, None]
        flipped = torch.where(mask, mask.sum(1, keepdim=True) - 1 - times, times)
        return torch.cat([run_rnn(self.onward, vectors), run_rnn(self.back, vectors[rows, flipped])[rows, flipped]], -1)


def run_rnn(layer: nn.Module, vectors: Tensor, state: tuple[Tensor, Tensor] | None = None) -> Tensor:
    """A recurrent layer's outputs. Under autocast, cuDNN would take float16 even for bfloat16, with no loss scaling."""
    if not (vectors.is_cuda and torch.is_autocast_enabled("cuda")):
        return layer(vectors, state)[0]
    with torch.autocast("cuda", enabled=False):
        return layer(vectors.float(), state and (state[0].float(), state[1].float()))[0]


def lstm_step(layer: Any, vectors: Tensor, state: Sequence[Tensor]) -> tuple[Tensor, Tensor]:
    """One word through an `nn.LSTM`. It avoids cuDNN, which refuses a backward pass in eval mode."""
    return torch.lstm_cell(vectors, tuple(state), *layer.all_weights[0])
