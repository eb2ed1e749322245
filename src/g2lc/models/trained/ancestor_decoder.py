"""The tree decoder of a trained Transformer: each node attends to its own ancestors."""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor

from g2lc.models.networks.attention import Context
from g2lc.models.tree_decoder import ROOT, TreeDecoder

Decode = Callable[[Tensor, Tensor, Context], Tensor]  # rows, vectors [nodes, 1, width], their context -> features


class AncestorDecoder(TreeDecoder):
    """Reads each node as a sentence of one word. It is their `Context`, and keeps whatever the network shows it."""

    positions: Tensor

    def __init__(self, decode: Decode) -> None:
        self._decode = decode
        self._paths: dict[int, tuple[int, ...]] = {ROOT: ()}
        self._kept: list[Tensor] = []  # for each call of `seen` in a pass, the values of all nodes

    def extend(self, rows: Sequence[int], parents: Sequence[int], vectors: Tensor) -> Tensor:
        first = len(self._paths) - 1
        for node, parent in enumerate(parents, first):
            self._paths[node] = (*self._paths[parent], node)
        paths = [self._paths[node] for node in range(first, first + len(parents))]
        longest = max(map(len, paths))
        table = torch.tensor(
            [[row, len(p) - 1, *p, *[0] * (longest - len(p))] for row, p in zip(rows, paths, strict=True)]
        )
        owners, self.positions, self._ancestors = table.to(vectors.device).split([1, 1, longest], 1)
        self._calls = 0
        return self._decode(owners[:, 0], vectors[:, None], self)[:, 0]

    def seen(self, values: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        call, self._calls = self._calls, self._calls + 1
        self._kept[call : call + 1] = [torch.cat([*self._kept[call : call + 1], values[:, 0]])]
        depths = torch.arange(self._ancestors.shape[1], device=values.device)[None]
        return self._kept[call][self._ancestors], (depths <= self.positions)[:, None], depths
