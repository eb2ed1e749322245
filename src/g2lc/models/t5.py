"""A T5 decoder's forest: no padding, no token read twice, and the prompt's keys and values made once for each row."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from g2lc.models.forest import ROOT
from g2lc.models.packed import Memory, TreeForest, attention


def _heads(layer: Any, states: Tensor) -> Tensor:
    """[tokens, width] -> [1, heads, tokens, head width]."""
    return states.view(1, len(states), layer.n_heads, -1).transpose(1, 2)


def _keys_and_values(layer: Any, states: Tensor) -> Tensor:
    return torch.cat([_heads(layer, layer.k(states)), _heads(layer, layer.v(states))])


def prompt_memories(network: Any, encoded: Sequence[Tensor]) -> list[Memory]:
    """From each prompt's encoder states, what the decoder's layers attend to."""
    states, sizes = torch.cat(list(encoded)), list(map(len, encoded))
    layers = [_keys_and_values(block.layer[1].EncDecAttention, states) for block in network.decoder.block]
    return [[part.clone() for part in row] for row in zip(*(layer.split(sizes, 2) for layer in layers), strict=True)]


class T5Forest(TreeForest):
    def __init__(self, network: Any, prompts: Sequence[Memory], scale: float) -> None:
        super().__init__([[] for _ in prompts])
        self.network, self.prompts, self.scale = network, prompts, scale

    def grow(self, rows: Sequence[int], parents: Sequence[int], vectors: Tensor) -> Tensor:
        decoder = self.network.decoder
        order, positions = self.plan(rows, parents, vectors.device)
        longest = max(positions) + 1
        by_distance = decoder.block[0].layer[0].SelfAttention.compute_bias(longest, longest)[0, :, -1].flip(-1)
        for index, (row, mask) in enumerate(self.growing):
            depths = torch.from_numpy(self.trees[row].sees.sum(1)).to(vectors.device)
            bias = by_distance[:, (depths[-len(mask) :, None] - depths).clamp(min=0)]
            self.growing[index] = row, bias.masked_fill(~mask, -torch.inf)[None]
        sizes, stream = [mask.shape[-2] for _, mask in self.growing], vectors[order]
        for depth, (own, cross, feed) in enumerate(block.layer for block in decoder.block):
            layer, states = own.SelfAttention, own.layer_norm(stream)
            keys, values = _keys_and_values(layer, states).chunk(2)
            stream = stream + layer.o(self.attend(_heads(layer, layer.q(states)), keys, values, 1.0)[0].flatten(1))
            layer = cross.EncDecAttention
            queries = _heads(layer, layer.q(cross.layer_norm(stream))).split(sizes, 2)
            found = [
                attention(asking, self.prompts[row][depth], None, 1.0)
                for (row, _), asking in zip(self.growing, queries, strict=True)
            ]
            stream = feed(stream + layer.o(torch.cat(found, 2)[0].transpose(0, 1).flatten(1)))
        return self.network.lm_head(self.scale * decoder.final_layer_norm(stream)[order.argsort()])


@torch.no_grad()
def output_scale(network: Any) -> float | None:
    """The factor before the output layer with which `T5Forest` gives the network's own results, if there is one."""
    if network.config.model_type not in ("t5", "mt5"):
        return None
    ids = torch.tensor([[5, 6, 7]], device=network.device)
    own = network(input_ids=ids, decoder_input_ids=ids, use_cache=False)
    try:
        forest = T5Forest(network, prompt_memories(network, own.encoder_last_hidden_state), 1.0)
        found = forest.grow([0] * 3, [ROOT, 0, 1], network.decoder.get_input_embeddings()(ids[0]))
    except (AttributeError, TypeError, RuntimeError, IndexError):
        return None
    tolerance = 1e-4 * float(own.logits.abs().max())
    scales = (1.0, network.config.d_model**-0.5)
    return next((scale for scale in scales if torch.allclose(scale * found, own.logits[0], 1e-4, tolerance)), None)
