"""Reads the trunks and branches of a batch with the trained LSTM, with no Python work for any single token."""

from bisect import bisect_left
from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from g2lc.models.branches import Branches, Packing
from g2lc.models.networks.lstm import LstmNetwork
from g2lc.models.tokens import send

_TILES = 4  # into which the branches are cut, so that those of a tile are about equally long
_LEAST_TILE, _MOST_TILE = 16, 512  # branches


class _Tile(NamedTuple):
    """Some branches as one padded block, which PyTorch's fused LSTM reads up to three times as fast as single steps."""

    nodes: Tensor  # [time, branches]; the padding repeats other nodes
    states: list[tuple[Tensor, Tensor]]  # each layer's output and cell before the first node


class LstmReader:
    """Reads the trunks once. Each call then reads only the branches, from the states at the trunks' ends."""

    def __init__(self, network: LstmNetwork, branches: Branches) -> None:
        self._network = network
        self._device = network.embedding.weight.device
        self._trunk_features, trunk_states = self._read_trunks(branches)
        self._tiles: list[_Tile] = []
        if branches.branch.sizes:
            blocks, places = _tiled(branches.branch, self._device)
            self._places = send(places, self._device)
            for nodes in blocks:
                forks = send(branches.parents[branches.trunk_size + nodes[0]], self._device)
                states = trunk_states.index_select(0, forks).transpose(0, 1).contiguous().split(1)
                self._tiles.append(_Tile(send(nodes, self._device), list(zip(states[::2], states[1::2], strict=True))))

    def __call__(self, vectors: Tensor) -> Tensor:
        """Return the features after every node, given the vectors of the branches' nodes."""
        if not self._tiles:
            return self._trunk_features
        blocks = [self._read_tile(vectors, tile).flatten(0, 1) for tile in self._tiles]
        return torch.cat([self._trunk_features, torch.cat(blocks).index_select(0, self._places)])

    def _read_trunks(self, branches: Branches) -> tuple[Tensor, Tensor]:
        """Return the features and the state after each node of the trunks. The fused LSTM would give no such state."""
        network = self._network
        vectors = network.embedding(send(branches.tokens[: branches.trunk_size], self._device))
        state = vectors.new_zeros(branches.start_count, 2 * network.shape.layers, network.shape.width)
        features = []
        states = []
        for inputs in vectors.split(branches.trunk.sizes):
            output, state = network.step(inputs, state[: len(inputs)])
            features.append(output)
            states.append(state)
        return torch.cat(features), torch.cat(states)

    def _read_tile(self, vectors: Tensor, tile: _Tile) -> Tensor:
        inputs = vectors.index_select(0, tile.nodes.flatten()).unflatten(0, tile.nodes.shape)
        return self._network.read_on(inputs, tile.states)


def _tiled(packing: Packing, device: torch.device) -> tuple[list[Tensor], Tensor]:
    """Return the packed nodes as padded blocks [time, sequences], and each node's place in all blocks, flattened."""
    count = packing.sizes[0]
    width = _tile_width(count, device)
    sizes = torch.tensor(packing.sizes)
    first_nodes = sizes.cumsum(0) - sizes
    blocks = []
    offsets = []
    widths = []
    filled = 0
    for first in range(0, count, width):
        own_width = min(width, _power_of_two(count - first))
        time = _longest(packing.sizes, first)
        ranks = torch.arange(first, first + own_width).minimum(sizes[:time, None] - 1)
        blocks.append(first_nodes[:time, None] + ranks)
        offsets.append(filled)
        widths.append(own_width)
        filled += time * own_width
    ranks = torch.arange(len(packing.depths)) - first_nodes[packing.depths]
    tiles = ranks // width
    return blocks, torch.tensor(offsets)[tiles] + packing.depths * torch.tensor(widths)[tiles] + ranks % width


def _tile_width(count: int, device: torch.device) -> int:
    """Return how many sequences go into a tile. It is a power of two, since oneDNN keeps a kernel for each shape."""
    width = max(_LEAST_TILE, _power_of_two(count // _TILES))
    return min(width, _MOST_TILE) if device.type == "cpu" else width


def _power_of_two(least: int) -> int:
    return 1 << max(0, least - 1).bit_length()


def _longest(sizes: Sequence[int], rank: int) -> int:
    """Return the length of the sequence with this rank, which is the number of depths that it reaches."""
    return bisect_left(sizes, -rank, key=lambda size: -size)
