"""The tree decoder of a recurrent network: all nodes of one depth are stepped together."""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor

from g2lc.models.tree_decoder import TreeDecoder

Step = Callable[[Tensor, Tensor, Tensor], tuple[Tensor, Tensor]]  # rows, vectors, states -> features, states


class RecurrentDecoder(TreeDecoder):
    """Steps a recurrent network down a prefix tree.

    `roots` [rows, ...] are the first states. Only the deepest nodes' states are kept: all that a beam needs.
    """

    def __init__(self, step: Step, roots: Tensor) -> None:
        self._step, self._roots, self._states = step, roots, roots
        self._count = 0
        self._kept: dict[int, int] = {}

    def extend(self, rows: Sequence[int], parents: Sequence[int], vectors: Tensor) -> Tensor:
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
