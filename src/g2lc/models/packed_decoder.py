"""The tree decoder of a causal transformer, with no padding and no token read twice.

All new nodes of all rows go through the network as one flat sequence. Only attention needs to know the
trees, so it is replaced: a node attends to its row's prompt and to its own ancestors.
"""

import warnings
from collections.abc import Sequence
from itertools import accumulate, count, islice, pairwise
from typing import Any

import torch
from torch import Tensor

from g2lc.models.tokens import send
from g2lc.models.tree_attention import Prefix, Tiles
from g2lc.models.tree_decoder import ROOT, TreeDecoder, of_tokens

ATTENTION = "g2lc_decoder"
KVCache = list[Tensor]  # for each layer, keys and values [2, heads, tokens, head width]


def spans(caches: Sequence[KVCache]) -> list[range]:
    """The places of each one's tokens, were they laid end to end."""
    ends = accumulate((cache[0].shape[2] if cache else 0 for cache in caches), initial=0)
    return [range(*pair) for pair in pairwise(ends)]


def layer_of(caches: Sequence[KVCache], layer: int) -> list[Tensor]:
    """One layer of each cache that is not empty."""
    return [cache[layer] for cache in caches if cache]


def agree(network: Any, found: Tensor, expected: Tensor) -> bool:
    """Whether two ways to run a network gave the same logits, as nearly as its arithmetic lets them."""
    kinds = {tensor.dtype for tensor in (*network.parameters(), *network.buffers())}
    tolerance = 0.05 if kinds & {torch.bfloat16, torch.int8} else 1e-4
    return torch.allclose(found, expected, 1e-4, tolerance * float(expected.abs().max()))


class TreeAttentionDecoder(TreeDecoder):
    """Keeps the nodes' keys and values. A subclass runs a network, which calls `attend` in each layer.

    A node sees what is `shared`, its row's prompt, and its ancestors. One that has no new descendant is forgotten,
    and its slot in the cache is used again. An `exact` decoder attends in float64, so that no trace of the other
    rows is left in a result's 32 bits.
    """

    def __init__(self, prompts: Sequence[KVCache], shared: Prefix | None, exact: bool = False) -> None:
        self.prompts, self.shared, self.exact = prompts, shared, exact
        self.cache: KVCache = []  # the prompts' tokens, and then the nodes' slots
        self._roots = spans(prompts)
        self._paths: dict[int, list[int]] = {}  # of the last call's nodes, as places in `cache`
        self._count = 0

    def plan(self, rows: Sequence[int], parents: Sequence[int], device: torch.device) -> list[int]:
        """Add nodes. Returns how many tokens each sees, but for the shared ones."""
        paths = {parent: self._paths[parent] for parent in parents if ROOT < parent < self._count}
        taken = set[int]().union(*paths.values())
        slots = list(islice((slot for slot in count(self._roots[-1].stop) if slot not in taken), len(rows)))
        for node, (parent, slot) in enumerate(zip(parents, slots, strict=True), self._count):
            paths[node] = [*paths.get(parent, ()), slot]
        self._paths = {node: path for node, path in paths.items() if node >= self._count}
        self._count += len(rows)
        seen = [[*self._roots[row], *path] for row, path in zip(rows, self._paths.values(), strict=True)]
        self.seen, self._rows, self._slots, self._device, self._layer = seen, rows, slots, device, 0
        self._tiled: tuple[Tiles, Tensor] | None = None
        return list(map(len, seen))

    @property
    def tiles(self) -> Tiles:
        return self._tiles_and_slots()[0]

    def _tiles_and_slots(self) -> tuple[Tiles, Tensor]:
        if self._tiled is None:
            self._tiled = Tiles.of(self._rows, self.seen, self._device), send(torch.tensor(self._slots), self._device)
        return self._tiled

    def next_layer(self, heads: int, width: int, dtype: torch.dtype) -> tuple[Tensor, tuple[Tensor, Tensor] | None]:
        """Its store, with room for the new nodes, and its shared keys and values."""
        layer, self._layer, count = self._layer, self._layer + 1, len(self._slots)
        if layer == len(self.cache):
            new = torch.empty(2, heads, count, width, dtype=dtype, device=self._device)
            self.cache.append(torch.cat([*layer_of(self.prompts, layer), new], 2))
        elif (size := self.cache[layer].shape[2]) <= self._slots[-1]:
            room = self._slots[-1] + 1 - size + max(4 * count, size // 8)
            self.cache[layer] = torch.nn.functional.pad(self.cache[layer], (0, 0, 0, room))
        return self.cache[layer], self.shared.layer(layer) if self.shared else None

    def attend(self, queries: Tensor, keys: Tensor, values: Tensor, bias: Tensor, window: int | None = None) -> Tensor:
        """One layer: [nodes, heads, head width] each. In a sliding `window`, a node sees only so many tokens."""
        store, shared = self.next_layer(keys.shape[1], keys.shape[2], keys.dtype)
        tiles, slots = self._tiles_and_slots()
        store[:, :, slots] = torch.stack([keys, values]).transpose(1, 2).to(store.dtype)
        before = self.shared.tokens if self.shared else 0
        if window is None or before + max(map(len, self.seen)) <= window:
            return tiles.attend(queries, store, bias, shared, self.exact)
        firsts = send(torch.tensor([before + len(seen) - window for seen in self.seen]), self._device)
        bias = bias.masked_fill(tiles.distances >= window, -torch.inf)
        return tiles.attend(queries, store, bias, shared, self.exact, firsts)

    def go_back(self, layer: int) -> None:
        """The next layer to attend is this one of the last call, once more."""
        self._layer, self.cache[layer] = layer, self.cache[layer].detach()


class PackedDecoder(TreeAttentionDecoder):
    """Runs a causal network on all new nodes as one sequence."""

    def __init__(self, network: Any, prompts: Sequence[KVCache], shared: Prefix | None, exact: bool = False) -> None:
        super().__init__(prompts, shared, exact)
        self.network = network

    def extend(self, rows: Sequence[int], parents: Sequence[int], vectors: Tensor) -> Tensor:
        return self.features_at(rows, parents, vectors, range(len(rows)))

    def features_at(
        self, rows: Sequence[int], parents: Sequence[int], vectors: Tensor, nodes: Sequence[int],
        tokens: Sequence[int] | None = None,
    ) -> Tensor:  # fmt: skip
        before = (self.shared.tokens if self.shared else 0) - 1
        positions = [before + seen for seen in self.plan(rows, parents, vectors.device)]
        self._bias: Tensor | None = None
        if own := getattr(self.network, "packed_logits", None):
            return own(vectors, positions, self, nodes, tokens)
        wanted, places = (send(torch.tensor(one, dtype=torch.long), vectors.device) for one in (nodes, positions))
        logits = self.network(
            inputs_embeds=vectors[None],
            position_ids=places[None],
            use_cache=False,
            logits_to_keep=wanted if nodes else 1,
            g2lc_decoder=self,
        ).logits[0, : len(nodes)]
        return of_tokens(logits, tokens)

    @property
    def bias(self) -> Tensor:
        if self._bias is None:
            self._bias = self.tiles.bias()
        return self._bias


def _attention(
    module: Any, query: Tensor, key: Tensor, value: Tensor, mask: Any, scaling: float | None = None, **given: Any
) -> tuple[Tensor, None]:
    decoder, query = given["g2lc_decoder"], query * (query.shape[-1] ** -0.5 if scaling is None else scaling)
    parts = (part[0].transpose(0, 1) for part in (query, key, value))
    return decoder.attend(*parts, decoder.bias, given.get("sliding_window") or _window(module))[None], None


def _window(module: Any) -> int | None:
    """A layer's sliding window, where the network would have it only in the mask."""
    config = getattr(module, "config", None)
    kinds = getattr(config, "layer_types", None)
    slides = kinds[module.layer_idx] == "sliding_attention" if kinds else getattr(config, "use_sliding_window", True)
    return (getattr(config, "sliding_window", None) or None) if slides else None


@torch.no_grad()
def try_packing(network: Any) -> bool:
    """Switch the network to packed attention if that gives its own results, as it does for most."""
    if hasattr(network, "packed_logits") or network.config._attn_implementation == ATTENTION:
        return True
    from transformers import AttentionInterface

    AttentionInterface.register(ATTENTION, _attention)
    usual = network.config._attn_implementation
    ids = torch.tensor([[5, 6, 7, 8], [5, 9, 10, 11]], device=network.device)
    expected = network(input_ids=ids, use_cache=False).logits.flatten(0, 1)[[0, 1, 2, 3, 5, 6, 7]]
    try:
        network.set_attn_implementation(ATTENTION)
        vectors = network.get_input_embeddings()(torch.cat([ids[0], ids[1, 1:]]))
        found = PackedDecoder(network, [[]], None).extend([0] * 7, [ROOT, 0, 1, 2, 0, 4, 5], vectors)
        if agree(network, found, expected):
            return True
    except (TypeError, ValueError, KeyError, RuntimeError, IndexError):
        pass
    network.config._attn_implementation = usual
    return False


def warn_of_slow_path(name: str) -> None:
    """Say that a model is run on whole padded sequences."""
    warnings.warn(f"{name} cannot take tree attention, so it takes a slower path", stacklevel=1)
