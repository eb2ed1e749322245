"""The LSTM language network (G2LC, section 4.1.1)."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from g2lc.models.networks.adaptive_softmax import TiedAdaptiveSoftmax
from g2lc.models.networks.recurrent import lstm_step, run_rnn
from g2lc.support.settings import Share, Size


@dataclass(frozen=True)
class LstmShape:
    """The sizes of the LSTM language network."""

    width: Size = 256
    layers: Size = 2
    dropout: Share = 0.0
    bands: tuple[Size, ...] = (1000, 2500, 5000, 8000, 12000)  # where the vocabulary is cut for the softmax


class LstmNetwork(nn.Module):
    """Stacked LSTMs with residual connections, and one table for input and output words."""

    def __init__(self, size: int, shape: LstmShape) -> None:
        super().__init__()
        width = shape.width
        self.shape = shape
        self.embedding = nn.Embedding(size, width)
        self.layers = nn.ModuleList(nn.LSTM(width, width, batch_first=True) for _ in range(shape.layers))
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in range(shape.layers))
        self.output_norm = nn.LayerNorm(width)
        self.dropout = nn.Dropout(shape.dropout)
        self.softmax = TiedAdaptiveSoftmax(size, width, shape.bands)
        nn.init.normal_(self.embedding.weight, std=0.03)

    def forward(self, vectors: Tensor) -> Tensor:
        """Whole sentences: [batch, time, width] -> [batch, time, width]."""
        stream = vectors
        for index, (layer, norm) in enumerate(zip(self.layers, self.norms, strict=True)):
            outputs = run_rnn(layer, self.dropout(norm(stream)))
            stream = stream + outputs if index else outputs
        return self.dropout(self.output_norm(stream))

    def read_on(self, vectors: Tensor, states: Sequence[tuple[Tensor, Tensor]]) -> Tensor:
        """Go on from each layer's state: [time, batch, width] -> [time, batch, width].

        Time comes first, as in the fused kernel, so that no layer's input is copied.
        """
        hidden = vectors
        for index, (layer, norm) in enumerate(zip(self.layers, self.norms, strict=True)):
            outputs = run_rnn(layer, norm(hidden).transpose(0, 1), states[index]).transpose(0, 1)
            hidden = hidden + outputs if index else outputs
        return self.output_norm(hidden)

    def step(self, vectors: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
        """One word: [n, width] and the state [n, 2 * layers, width] -> the output and the next state."""
        stream, before, after = vectors, state.unbind(1), []
        for index, (layer, norm) in enumerate(zip(self.layers, self.norms, strict=True)):
            output, cell = lstm_step(layer, norm(stream), before[2 * index : 2 * index + 2])
            stream = stream + output if index else output
            after += [output, cell]
        return self.output_norm(stream), torch.stack(after, 1)

    def log_probs(self, hidden: Tensor) -> Tensor:
        return self.softmax(hidden, self.embedding.weight)

    def nll(self, hidden: Tensor, targets: Tensor, nodes: Tensor | None = None) -> Tensor:
        return self.softmax.nll(hidden, self.embedding.weight, targets, nodes)
