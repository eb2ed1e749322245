"""What the recurrent networks share: reading a padded batch both ways, and growing a forest word by word."""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor, nn

from g2lc.models.forest import Forest

Step = Callable[[Tensor, Tensor, Tensor], tuple[Tensor, Tensor]]  # rows, vectors, states -> features, states


class BothWays(nn.Module):
    """A bidirectional layer that padding cannot reach, with no packing and so no wait on the host."""

    def __init__(self, kind: type[nn.GRU] | type[nn.LSTM], inputs: int, outputs: int) -> None:
        super().__init__()
        self.onward, self.back = (kind(inputs, outputs // 2, batch_first=True) for _ in range(2))

    def train(self, mode: bool = True) -> "BothWays":
        """Always in train mode, in which alone cuDNN gives gradients. There is no dropout inside."""
        return super().train(True)

    def forward(self, vectors: Tensor, real: Tensor) -> Tensor:
        """[batch, time, inputs], and which of those are not padding -> [batch, time, outputs]."""
        times = torch.arange(real.shape[1], device=real.device)
        rows = torch.arange(len(real), device=real.device)[:, None]
        flipped = torch.where(real, real.sum(1, keepdim=True) - 1 - times, times)
        return torch.cat([self.onward(vectors)[0], self.back(vectors[rows, flipped])[0][rows, flipped]], -1)


class RecurrentForest(Forest):
    """`roots` [rows, ...] are the first states. Only the deepest nodes' states are kept: all that a beam needs."""

    def __init__(self, step: Step, roots: Tensor) -> None:
        self._step, self._roots, self._states = step, roots, roots
        self._count = 0
        self._kept: dict[int, int] = {}

    def grow(self, rows: Sequence[int], parents: Sequence[int], vectors: Tensor) -> Tensor:
        first, self._count = self._count, self._count + len(parents)
        levels: list[tuple[list[int], list[int]]] = []  # the nodes at each depth, and where their parents are
        places: list[tuple[int, int]] = []
        for index, parent in enumerate(parents):
            depth, source = (-1, self._kept.get(parent, rows[index])) if parent < first else places[parent - first]
            if depth + 1 == len(levels):
                levels.append(([], []))
            nodes, sources = levels[depth + 1]
            places.append((depth + 1, len(nodes)))
            nodes.append(index)
            sources.append(source)
        columns = [[n for nodes, _ in levels for n in nodes], [s for _, sources in levels for s in sources], rows]
        order, origins, owners = torch.tensor(columns, device=vectors.device)
        sizes = [len(nodes) for nodes, _ in levels]
        outputs, states = [], self._states
        for parts in zip(*(column.split(sizes) for column in (owners[order], vectors[order], origins)), strict=True):
            output, states = self._step(parts[0], parts[1], states.index_select(0, parts[2]))
            outputs.append(output)
        self._states = torch.cat([self._roots, states])
        self._kept = {first + node: len(self._roots) + place for place, node in enumerate(levels[-1][0])}
        return torch.cat(outputs)[order.argsort()]


def lstm_step(layer: nn.Module, vectors: Tensor, state: Sequence[Tensor]) -> tuple[Tensor, Tensor]:
    """One word through an `nn.LSTM`. It avoids cuDNN, which refuses a backward pass in eval mode."""
    return torch.lstm_cell(vectors, tuple(state), *layer.parameters())
