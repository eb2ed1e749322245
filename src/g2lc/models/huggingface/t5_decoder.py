"""The tree decoder of T5: no padding, no token read twice, and a prompt's keys and values made once."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from g2lc.models.packed_decoder import KVCache, TreeAttentionDecoder, agree, spans
from g2lc.models.tree_attention import Tiles
from g2lc.models.tree_decoder import ROOT


def _heads(layer: Any, names: str, states: Tensor) -> list[Tensor]:
    """Some of the queries, keys and values: [tokens, width] -> [tokens, heads, head width]."""
    return [getattr(layer, name)(states).view(len(states), layer.n_heads, -1) for name in names]


def cross_attention_caches(network: Any, encoded: Sequence[Tensor]) -> list[KVCache]:
    """From each prompt's encoder states, what the decoder's layers attend to."""
    states, sizes = torch.cat(list(encoded)), list(map(len, encoded))
    layers = (torch.stack(_heads(block.layer[1].EncDecAttention, "kv", states)) for block in network.decoder.block)
    parts = ([part.contiguous() for part in layer.transpose(1, 2).split(sizes, 2)] for layer in layers)
    return list(map(list, zip(*parts, strict=True)))


class T5TreeDecoder(TreeAttentionDecoder):
    """Runs T5's own decoder layers, with tree attention in place of theirs."""

    def __init__(self, network: Any, encoded: Sequence[KVCache], scale: float, exact: bool = False) -> None:
        super().__init__([[] for _ in encoded], None, exact)
        self._across: tuple[list[int], KVCache] = ([], [])  # the rows that are still going, and their prompts
        self.network, self.encoded, self.scale = network, encoded, scale

    def extend(self, rows: Sequence[int], parents: Sequence[int], vectors: Tensor) -> Tensor:
        decoder, longest = self.network.decoder, max(self.plan(rows, parents, vectors.device))
        by_distance = decoder.block[0].layer[0].SelfAttention.compute_bias(longest, longest)[0, :, -1].flip(-1)
        going = sorted(set(rows))
        caches = [self.encoded[row] for row in going]
        if going != self._across[0]:
            self._across = going, [torch.cat(layer, 2) for layer in zip(*caches, strict=True)]
        places = dict(zip(going, spans(caches), strict=True))
        across = Tiles.of(rows, [places[row] for row in rows], vectors.device)
        bias, mask, stream = self.tiles.bias(by_distance), across.bias(), vectors
        for depth, (own, cross, feed) in enumerate(block.layer for block in decoder.block):
            queries, keys, values = _heads(own.SelfAttention, "qkv", own.layer_norm(stream))
            stream = stream + own.SelfAttention.o(self.attend(queries, keys, values, bias).flatten(1))
            (queries,) = _heads(cross.EncDecAttention, "q", cross.layer_norm(stream))
            found = across.attend(queries, self._across[1][depth], mask, exact=self.exact)
            stream = feed(stream + cross.EncDecAttention.o(found.flatten(1)))
        return self.network.lm_head(self.scale * decoder.final_layer_norm(stream))


@torch.no_grad()
def output_scale(network: Any) -> float | None:
    """The factor before the output layer with which `T5TreeDecoder` gives the network's own results, if any."""
    if network.config.model_type not in ("t5", "mt5"):
        return None
    ids = torch.tensor([[5, 6, 7]], device=network.device)
    own = network(input_ids=ids, decoder_input_ids=ids, use_cache=False)
    try:
        tree = T5TreeDecoder(network, cross_attention_caches(network, own.encoder_last_hidden_state), 1.0)
        found = tree.extend([0] * 3, [ROOT, 0, 1], network.decoder.get_input_embeddings()(ids[0]))
    except (AttributeError, TypeError, RuntimeError, IndexError):
        return None
    scales = (1.0, network.config.d_model**-0.5)
    return next((scale for scale in scales if agree(network, scale * found, own.logits[0])), None)
