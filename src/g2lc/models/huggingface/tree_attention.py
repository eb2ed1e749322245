"""Attention over trees of tokens, for all rows at once.

Each node sees a path of tokens in one flat store of keys and values. Nodes of one tree see much the same, so they
are grouped in tiles, each with the tokens that any of its nodes sees. All tiles are then one padded product.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
import torch
from torch import Tensor

_TILE = 16  # nodes, or more where the paths are long


@dataclass(frozen=True)
class Tiles:
    """Groups of nodes that attend to much the same tokens, padded to one size."""

    nodes: Tensor  # [tiles, seats]; an empty seat repeats the first
    seats: Tensor  # [nodes]: where each sits, counted over all tiles
    tokens: Tensor  # [tiles, columns]: places in the store
    distances: Tensor  # [tiles, seats, columns]: from the end of the node's path, or -1 if it does not see the token

    @classmethod
    def of(cls, rows: Sequence[int], paths: Sequence[Sequence[int]], device: torch.device) -> "Tiles":
        members: dict[int, list[int]] = {}
        for node, row in enumerate(rows):
            members.setdefault(row, []).append(node)
        size = min(max(map(len, members.values())), max(_TILE, max(map(len, paths)) // 2))
        tiles = [nodes[at : at + size] for nodes in members.values() for at in range(0, len(nodes), size)]
        columns = [np.array(sorted({*chain.from_iterable(paths[node] for node in tile)})) for tile in tiles]
        seats, tokens = np.zeros(len(rows), int), np.zeros((len(tiles), max(map(len, columns))), int)
        distances = np.full((len(tiles), size, tokens.shape[1]), -1)
        for index, (tile, seen) in enumerate(zip(tiles, columns, strict=True)):
            tokens[index, : len(seen)] = seen
            for seat, node in enumerate(tile):
                seats[node] = index * size + seat
                distances[index, seat, seen.searchsorted(paths[node])] = np.arange(len(paths[node]))[::-1]
            distances[index, len(tile) :] = distances[index, 0]
        nodes = np.array([tile + tile[:1] * (size - len(tile)) for tile in tiles])
        return cls(*(torch.from_numpy(array).to(device) for array in (nodes, seats, tokens, distances)))

    def bias(self, by_distance: Tensor | None = None) -> Tensor:
        """To add to the scores: [heads or 1, tiles, seats, columns], from [heads, distances] if given."""
        if by_distance is None:
            return torch.where(self.distances < 0, -torch.inf, 0.0)[None]
        return by_distance[:, self.distances].masked_fill(self.distances < 0, -torch.inf)

    def attend(self, queries: Tensor, store: Tensor, bias: Tensor, shared: Tensor | None = None) -> Tensor:
        """[nodes, heads, head width] in and out. The queries are scaled already.

        The `store`, and what is `shared` by all nodes, are keys and values [2, their heads, tokens, head width].
        Several heads of the queries may have one of theirs.
        """
        (tiles, seats), groups, width = self.nodes.shape, store.shape[1], queries.shape[-1]
        grouped = queries.index_select(0, self.nodes.flatten()).view(tiles, seats, groups, -1, width)
        grouped = grouped.permute(2, 0, 1, 3, 4).reshape(groups, tiles, -1, width)
        firsts = (
            torch.arange(2 * groups, device=store.device)[:, None] * store.shape[2]
        )  # whole rows are copied fastest
        seen = store.reshape(-1, width).index_select(0, (firsts + self.tokens.flatten()).flatten())
        keys, values = seen.view(2, groups, tiles, -1, width)
        bias = bias[:, :, :, None] if len(bias) == 1 else bias.unflatten(0, (groups, -1)).permute(0, 2, 3, 1, 4)
        scores = ((grouped @ keys.mT).unflatten(2, (seats, -1)) + bias).flatten(2, 3)
        if shared is None:
            found = scores.softmax(-1) @ values
        else:
            common = (grouped.flatten(1, 2) @ shared[0].mT).unflatten(1, (tiles, -1))
            own, common = torch.cat([scores, common], -1).softmax(-1).split([scores.shape[-1], common.shape[-1]], -1)
            found = own @ values + (common.flatten(1, 2) @ shared[1]).unflatten(1, (tiles, -1))
        found = found.view(groups, tiles * seats, -1).transpose(0, 1).index_select(0, self.seats)
        return found.reshape(queries.shape)
