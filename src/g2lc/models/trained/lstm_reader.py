"""Reads the trunks and branches of a batch with the trained LSTM, with no Python work for any single token."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from g2lc.models.branches import Branches, Packing
from g2lc.models.networks.lstm import LstmNetwork
from g2lc.models.tokens import send

_NARROWEST = 8  # branches in a tile, if there are so many
_WIDEST = 1024
# One more tile takes about as long as reading so many numbers of padding. The GPU's figure is an estimate.
_CPU_CALL_COST = 1 << 14
_GPU_CALL_COST = 1 << 22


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
            call_cost = _CPU_CALL_COST if self._device.type == "cpu" else _GPU_CALL_COST
            blocks, places = _tiled(branches.branch, call_cost // network.shape.width)
            trunk_size = branches.trunk_size
            self._places = send(torch.cat([torch.arange(trunk_size), trunk_size + places]), self._device)
            for nodes in blocks:
                forks = send(branches.parents[branches.trunk_size + nodes[0]], self._device)
                states = trunk_states.index_select(0, forks).transpose(0, 1).contiguous().split(1)
                self._tiles.append(_Tile(send(nodes, self._device), list(zip(states[::2], states[1::2], strict=True))))

    def __call__(self, vectors: Tensor) -> Tensor:
        """Return the features after every node, given the vectors of the branches' nodes."""
        if not self._tiles:
            return self._trunk_features
        blocks = [self._read_tile(vectors, tile).flatten(0, 1) for tile in self._tiles]
        return torch.cat([self._trunk_features, *blocks]).index_select(0, self._places)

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


def _tiled(packing: Packing, most_padding: int) -> tuple[list[Tensor], Tensor]:
    """Return the packed nodes as padded blocks [time, sequences], and each node's place in all blocks, flattened."""
    sizes = torch.tensor(packing.sizes)
    first_nodes = sizes.cumsum(0) - sizes
    lengths = (packing.depths[packing.last[packing.sequences[: packing.sizes[0]]]] + 1).tolist()  # longest first
    blocks = []
    columns: list[int] = []  # the place of each sequence's first node
    strides = []
    filled = 0
    while len(columns) < len(lengths):
        first = len(columns)
        time = lengths[first]
        width = _tile_width(lengths[first : first + _WIDEST], most_padding)
        ranks = torch.arange(first, first + width).minimum(sizes[:time, None] - 1)
        blocks.append(first_nodes[:time, None] + ranks)
        columns += range(filled, filled + width)
        strides += [width] * width
        filled += time * width
    ranks = torch.arange(len(packing.depths)) - first_nodes[packing.depths]
    places = torch.from_numpy(np.array([columns, strides]))[:, ranks]
    return blocks, places[0] + packing.depths * places[1]


def _tile_width(lengths: Sequence[int], most_padding: int) -> int:
    """Return how many of these sequences, the longest first, go into the next tile.

    It is a power of two, since oneDNN keeps a kernel for each shape that it has seen.
    """
    width = 1
    while width < len(lengths):
        padding = 2 * width * lengths[0] - sum(lengths[: 2 * width])
        if width >= _NARROWEST and padding > most_padding:
            break
        width *= 2
    return width
