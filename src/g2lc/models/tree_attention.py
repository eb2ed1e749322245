"""Attention over trees of tokens, for all rows at once.

Each node sees a path of tokens in one flat store of keys and values. Nodes of one tree see much the same, so they
are grouped in tiles, each with the tokens that any of its nodes sees. All tiles are then one padded product.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain

import numpy as np
import torch
from torch import Tensor

from g2lc.models.kernels.attention import COLUMNS
from g2lc.models.tokens import send

_UNSEEN = -1e30  # a score, finite so that a node may see none of the shared tokens
_TILE = 16  # nodes, or more where the paths are long


@dataclass(frozen=True)
class Prefix:
    """The keys and values of the tokens that all nodes see, laid out for a product with many queries."""

    keys: Tensor  # [layers, heads, head width, tokens up to a multiple of COLUMNS]
    values: Tensor  # [layers, heads, tokens, head width]

    @classmethod
    def of(cls, layers: Sequence[Tensor]) -> "Prefix":
        """From each layer's keys and values [2, heads, tokens, head width]."""
        _, heads, tokens, width = layers[0].shape
        keys = layers[0].new_zeros(len(layers), heads, width, tokens + -tokens % COLUMNS)
        for own, layer in zip(keys, layers, strict=True):  # a layer at a time, since a prompt's are large
            own[..., :tokens] = layer[0].mT
        return cls(keys, torch.stack([layer[1] for layer in layers]))

    @property
    def tokens(self) -> int:
        return self.values.shape[2]

    def layer(self, index: int) -> tuple[Tensor, Tensor]:
        return self.keys[index], self.values[index]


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
        return cls(*(send(torch.from_numpy(array), device) for array in (nodes, seats, tokens, distances)))

    def bias(self, by_distance: Tensor | None = None) -> Tensor:
        """To add to the scores: [heads or 1, tiles, seats, columns], from [heads, distances] if given."""
        if by_distance is None:
            return torch.where(self.distances < 0, -torch.inf, 0.0)[None]
        return by_distance[:, self.distances].masked_fill(self.distances < 0, -torch.inf)

    def attend(
        self, queries: Tensor, store: Tensor, bias: Tensor, shared: tuple[Tensor, Tensor] | None = None,
        exact: bool = False, firsts: Tensor | None = None,
    ) -> Tensor:  # fmt: skip
        """[nodes, heads, head width] in and out. The queries are scaled already.

        The `store` is keys and values [2, their heads, tokens, head width], and what is `shared` a layer of a `Prefix`.
        Several heads of the queries may have one of theirs. If `exact`, the sums are made in float64. With
        `firsts`, each node sees the shared tokens only from that one on.
        """
        (tiles, seats), groups, width = self.nodes.shape, store.shape[1], queries.shape[-1]
        grouped = queries.index_select(0, self.nodes.flatten()).view(tiles, seats, groups, -1, width)
        wide = torch.float64 if exact and not queries.is_mps else queries.dtype
        grouped = (
            grouped.permute(2, 0, 1, 3, 4)
            .to(wide, memory_format=torch.contiguous_format)
            .reshape(groups, tiles, -1, width)
        )
        # Whole rows are copied fastest.
        starts = torch.arange(2 * groups, device=store.device)[:, None] * store.shape[2]
        seen = store.reshape(-1, width).index_select(0, (starts + self.tokens.flatten()).flatten())
        keys, values = seen.to(wide).view(2, groups, tiles, -1, width)
        bias = bias[:, :, :, None] if len(bias) == 1 else bias.unflatten(0, (groups, -1)).permute(0, 2, 3, 1, 4)
        scores = ((grouped @ keys.mT).unflatten(2, (seats, -1)) + bias).flatten(2, 3)
        weights = scores.softmax(-1)
        found, mass = weights @ values, _log_mass(scores, weights) if shared is not None else None
        if shared is None or mass is None:
            return self._by_node(found.to(queries.dtype)).reshape(queries.shape)
        common, common_mass = _attend_to_shared(queries, shared, exact, firsts)
        # One softmax over both parts: each part's result counts by its share of the mass.
        share = (common_mass - self._by_node(mass).view(common_mass.shape)).sigmoid()
        found = self._by_node(found).view(queries.shape)
        return torch.lerp(found, common.to(found.dtype), share.to(found.dtype)).to(queries.dtype)

    def _by_node(self, values: Tensor) -> Tensor:
        """[groups, tiles, seats * heads of a group, ...] -> [nodes, groups, all the rest]."""
        return values.view(len(values), self.nodes.numel(), -1).transpose(0, 1).index_select(0, self.seats)


def _log_mass(scores: Tensor, weights: Tensor) -> Tensor:
    """The log-sum-exp of the scores, from their softmax."""
    best, peak = scores.amax(-1, keepdim=True), weights.amax(-1, keepdim=True)
    wide = best.dtype if best.is_mps else torch.float64
    return best.to(wide) - peak.to(wide).log()


def _attend_to_shared(
    queries: Tensor, shared: tuple[Tensor, Tensor], exact: bool, firsts: Tensor | None
) -> tuple[Tensor, Tensor]:
    """Each node's attention to the tokens that all see, and the logarithm of its mass: [nodes, heads, width or 1]."""
    (count, heads, width), groups = queries.shape, len(shared[0])
    wide = (
        torch.float64
        if exact and not (queries.is_cpu and _rows_are_independent()) and not queries.is_mps
        else queries.dtype
    )
    padded = torch.nn.functional.pad(queries, (0, 0, 0, 0, 0, -count % _TILE)) if exact else queries
    keys, values = shared[0][:, :, : shared[1].shape[1]].to(wide), shared[1].to(wide)
    scores = padded.view(len(padded), groups, -1).transpose(0, 1).reshape(groups, -1, width).to(wide) @ keys
    if firsts is not None:
        of_rows = torch.nn.functional.pad(firsts, (0, len(padded) - count)).repeat_interleave(heads // groups)
        scores = scores.masked_fill(torch.arange(keys.shape[2], device=keys.device) < of_rows[:, None], _UNSEEN)
    weights = scores.softmax(-1)
    found, mass = (
        part.view(groups, len(padded), -1).transpose(0, 1)[:count].reshape(count, heads, -1)
        for part in (weights @ values, _log_mass(scores, weights))
    )
    return found, mass


@cache
def _rows_are_independent() -> bool:
    """Whether a row of a float32 product gets the same bits whatever rows are with it, if they come in whole tiles.

    The shared tokens are the same for every batch, so with such a library they need no float64.
    """
    generator = torch.Generator().manual_seed(0)
    for inner, outer in ((64, 157), (157, 64), (411, 64)):
        rows, other = (
            torch.randn(4, 17 * _TILE, inner, generator=generator),
            torch.randn(4, inner, outer, generator=generator),
        )
        for matrix in (other, other.mT.contiguous().mT):
            whole = rows @ matrix
            if not all(
                torch.equal(rows[:, 3 : 3 + n].contiguous() @ matrix, whole[:, 3 : 3 + n]) for n in (_TILE, 3 * _TILE)
            ):
                return False
    return True
