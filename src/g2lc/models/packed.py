"""A causal transformer's forest, with no padding and no token read twice.

All new nodes of all rows go through the network as one flat sequence. Only attention needs to know the
trees, so it is replaced: a node attends to its row's prompt and to its own ancestors.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import scaled_dot_product_attention

from g2lc.models.forest import ROOT, Forest

ATTENTION = "g2lc_forest"
Memory = list[Tensor]  # for each layer, keys and values [2, heads, tokens, head width]


@dataclass
class _Tree:
    prompt: Sequence[Memory]  # read already, and visible to every node
    grown: Memory = field(default_factory=list)
    sees: np.ndarray = field(default_factory=lambda: np.zeros((0, 0), bool))  # node by node: is it an ancestor?

    @property
    def prompt_length(self) -> int:
        return sum(memory[0].shape[2] for memory in self.prompt)


def attention(queries: Tensor, memory: Tensor, mask: Tensor | None, scale: float | None) -> Tensor:
    return scaled_dot_product_attention(queries, memory[:1], memory[1:], mask, scale=scale, enable_gqa=True)


class TreeForest(Forest):
    """Keeps the trees and their keys and values. A subclass runs a network, which calls `attend` in each layer."""

    def __init__(self, prompts: Sequence[Sequence[Memory]]) -> None:
        self.trees = [_Tree([memory for memory in prompt if memory]) for prompt in prompts]
        self.growing: list[tuple[int, Tensor]] = []  # the rows that get new nodes, and their attention masks
        self._local: list[int] = []  # each node's number inside its tree
        self._layer = 0

    def memory(self, row: int) -> Memory:
        """What the row's nodes leave for later ones to attend to."""
        return self.trees[row].grown

    def plan(self, rows: Sequence[int], parents: Sequence[int], device: torch.device) -> tuple[Tensor, list[int]]:
        """Add nodes. Returns the order that groups them by row, and in that order their positions."""
        members: dict[int, list[int]] = {}
        for index, row in enumerate(rows):
            members.setdefault(row, []).append(index)
            self._local.append(len(self.trees[row].sees) + len(members[row]) - 1)
        self.growing, self._layer, positions = [], 0, []
        for row, indices in members.items():
            tree = self.trees[row]
            old = len(tree.sees)
            tree.sees = np.pad(tree.sees, (0, len(indices)))
            for node, index in enumerate(indices, old):
                if parents[index] != ROOT:
                    tree.sees[node] = tree.sees[self._local[parents[index]]]
                tree.sees[node, node] = True
            mask = np.pad(tree.sees[old:], ((0, 0), (tree.prompt_length, 0)), constant_values=True)
            positions += (mask.sum(1) - 1).tolist()
            self.growing.append((row, torch.from_numpy(mask).to(device)))
        return torch.tensor([index for indices in members.values() for index in indices], device=device), positions

    def attend(self, queries: Tensor, keys: Tensor, values: Tensor, scale: float | None) -> Tensor:
        """One layer: [1, heads, nodes, head width] each -> [1, nodes, heads, head width]."""
        layer, self._layer = self._layer, self._layer + 1
        sizes = [mask.shape[-2] for _, mask in self.growing]
        outputs = []
        for (row, mask), asking, new in zip(
            self.growing, queries.split(sizes, 2), torch.cat([keys, values]).split(sizes, 2), strict=True
        ):
            tree = self.trees[row]
            if layer == len(tree.grown):
                tree.grown.append(new.clone())
            else:
                tree.grown[layer] = torch.cat([tree.grown[layer], new], 2)
            seen = [*(memory[layer] for memory in tree.prompt), tree.grown[layer]]
            outputs.append(attention(asking, torch.cat(seen, 2) if tree.prompt else seen[0], mask, scale))
        return torch.cat(outputs, 2).transpose(1, 2).contiguous()


class PackedForest(TreeForest):
    def __init__(self, network: Any, prompts: Sequence[Sequence[Memory]]) -> None:
        super().__init__(prompts)
        self.network = network

    def grow(self, rows: Sequence[int], parents: Sequence[int], vectors: Tensor, logits: bool = True) -> Tensor:
        order, positions = self.plan(rows, parents, vectors.device)
        return self.network(
            inputs_embeds=vectors[order][None],
            position_ids=order.new_tensor([positions]),
            use_cache=False,
            logits_to_keep=order.argsort() if logits else 1,
            g2lc_forest=self,
        ).logits[0]


def _attention(
    module: Any, query: Tensor, key: Tensor, value: Tensor, mask: Any, scaling: float | None = None, **given: Any
) -> tuple[Tensor, None]:
    return given["g2lc_forest"].attend(query, key, value, scaling), None


@torch.no_grad()
def try_packing(network: Any) -> bool:
    """Switch the network to packed attention if that gives its own results, as it does for most."""
    if network.config._attn_implementation == ATTENTION:
        return True
    from transformers import AttentionInterface

    AttentionInterface.register(ATTENTION, _attention)
    usual = network.config._attn_implementation
    ids = torch.tensor([[5, 6, 7, 8], [5, 9, 10, 11]], device=network.device)
    expected = network(input_ids=ids, use_cache=False).logits.flatten(0, 1)[[0, 1, 2, 3, 5, 6, 7]]
    try:
        network.set_attn_implementation(ATTENTION)
        vectors = network.get_input_embeddings()(torch.cat([ids[0], ids[1, 1:]]))
        found = PackedForest(network, [[]]).grow([0] * 7, [ROOT, 0, 1, 2, 0, 4, 5], vectors)
        if torch.allclose(found, expected, rtol=1e-4, atol=1e-4 * float(expected.abs().max())):
            return True
    except (TypeError, ValueError, KeyError, RuntimeError, IndexError):
        pass
    network.set_attn_implementation(usual)
    return False
