"""The Llama architecture in 8 bits, which the default models have. It starts without importing transformers.

Layers that read the same input are fused into one product. A text's first token is an attention sink, whose huge
activations suffer most from rounding, and whose error every other token inherits. So each special token's pass
as a first token is made once, at conversion, in 32 bits.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import linear, rms_norm, silu

from g2lc.models.huggingface.packed_decoder import PackedDecoder
from g2lc.models.int8.cache import Tensors
from g2lc.models.int8.checkpoint import Checkpoint, cached_linear, converted

_FUSED = {
    "attend": ("self_attn.q_proj", "self_attn.k_proj", "self_attn.v_proj"),
    "mix": ("self_attn.o_proj",),
    "expand": ("mlp.gate_proj", "mlp.up_proj"),
    "contract": ("mlp.down_proj",),
}
_ARCHITECTURES = (["LlamaForCausalLM"], ["SmolLM3ForCausalLM"])
_NORMS = {"first_norm": "input_layernorm", "second_norm": "post_attention_layernorm"}


@dataclass(frozen=True)
class LlamaShape:
    """What a Llama's `config.json` says of its sizes."""

    layers: int
    heads: int
    kv_heads: int
    head_width: int
    epsilon: float
    theta: float
    max_position_embeddings: int
    rotary: tuple[bool, ...]  # for each layer, whether it has rotary positions. In SmolLM3 every fourth has none

    @classmethod
    def of(cls, config: Mapping[str, Any]) -> "LlamaShape | None":
        """None for another architecture, or for a variant that this file does not implement."""
        rope = config.get("rope_parameters") or config.get("rope_scaling") or {}
        plain = rope.get("rope_type", rope.get("type", "default")) == "default" and config.get("hidden_act") == "silu"
        if config.get("architectures") not in _ARCHITECTURES or not plain:
            return None
        if any(config.get(key) for key in ("attention_bias", "mlp_bias", "quantization_config", "use_sliding_window")):
            return None
        layers, interval = config["num_hidden_layers"], config.get("no_rope_layer_interval")
        rotary = config.get("no_rope_layers") or [not interval or (index + 1) % interval for index in range(layers)]
        heads = config["num_attention_heads"]
        return cls(
            layers,
            heads,
            config.get("num_key_value_heads") or heads,
            config.get("head_dim") or config["hidden_size"] // heads,
            config["rms_norm_eps"],
            rope.get("rope_theta", config.get("rope_theta", 10_000.0)),
            config["max_position_embeddings"],
            tuple(map(bool, rotary)),
        )

    def normed(self, stream: Tensor, weight: Tensor) -> Tensor:
        return rms_norm(stream, weight.shape, weight, self.epsilon)


def convert_llama(checkpoint: Checkpoint, shape: LlamaShape, first_tokens: list[int]) -> Iterator[Tensors]:
    """Each layer's weights, with the exact queries, keys and values of the tokens that may stand first."""
    stream = checkpoint["model.embed_tokens.weight"][first_tokens].float()
    yield {"embedding": checkpoint["model.embed_tokens.weight"], "first_inputs": stream}
    for index in range(shape.layers):
        prefix = f"model.layers.{index}"
        own = {
            key: torch.cat([checkpoint[f"{prefix}.{n}.weight"] for n in names]).float() for key, names in _FUSED.items()
        }
        norms = {key: checkpoint[f"{prefix}.{name}.weight"].float() for key, name in _NORMS.items()}
        heads = linear(shape.normed(stream, norms["first_norm"]), own["attend"])
        values = heads.view(len(stream), -1, shape.head_width)[:, -shape.kv_heads :]  # it attends only to itself
        stream = stream + linear(values.repeat_interleave(shape.heads // shape.kv_heads, 1).flatten(1), own["mix"])
        gate, up = linear(shape.normed(stream, norms["second_norm"]), own["expand"]).chunk(2, 1)
        stream = stream + linear(silu(gate) * up, own["contract"])
        tensors = {f"{index}.{key}": tensor for key, tensor in (norms | {"first_heads": heads}).items()}
        for key, weight in own.items():
            tensors |= converted(f"{index}.{key}", weight)
        yield tensors
    head = checkpoint["lm_head.weight" if "lm_head.weight" in checkpoint else "model.embed_tokens.weight"]
    yield converted("head", head) | {"norm": checkpoint["model.norm.weight"].float(), "first_outputs": stream}


class _Embedding(nn.Module):
    """The table stays as it was stored, mostly in 16 bits, and only the rows that are asked for are widened."""

    def __init__(self, weight: Tensor) -> None:
        super().__init__()
        self.weight = nn.Parameter(weight, requires_grad=False)

    def forward(self, ids: Tensor) -> Tensor:
        return nn.functional.embedding(ids, self.weight).float()


class _Firsts(NamedTuple):
    """The nodes that are a special token at the very start, and which token each is."""

    nodes: Tensor
    tokens: Tensor

    def put(self, rounded: Tensor, exact: Tensor) -> Tensor:
        return rounded.index_copy(0, self.nodes, exact[self.tokens]) if len(self.nodes) else rounded


class _Layer(nn.Module):
    first_norm: Tensor
    second_norm: Tensor
    first_heads: Tensor

    def __init__(self, tensors: Tensors, index: int, shape: LlamaShape) -> None:
        super().__init__()
        self.shape, self.rotates = shape, shape.rotary[index]
        self.attend, self.mix, self.expand, self.contract = (cached_linear(tensors, f"{index}.{key}") for key in _FUSED)
        for key in (*_NORMS, "first_heads"):
            self.register_buffer(key, tensors[f"{index}.{key}"])

    def forward(self, stream: Tensor, rotary: tuple[Tensor, Tensor], firsts: _Firsts, decoder: PackedDecoder) -> Tensor:
        shape, (cosines, sines) = self.shape, rotary
        heads = firsts.put(self.attend(shape.normed(stream, self.first_norm)), self.first_heads)
        turning, values = heads.view(len(stream), -1, shape.head_width).split(
            [shape.heads + shape.kv_heads, shape.kv_heads], 1
        )
        turned = turning * cosines + turning.roll(shape.head_width // 2, 2) * sines if self.rotates else turning
        queries, keys = turned.split([shape.heads, shape.kv_heads], 1)
        found = decoder.attend(queries * shape.head_width**-0.5, keys.half(), values.half(), decoder.bias)
        stream = stream + self.mix(found.flatten(1))
        gate, up = self.expand(shape.normed(stream, self.second_norm)).chunk(2, 1)
        # SiLU, spelt out: PyTorch's own rounds an element differently at the end of a thread's share.
        return stream + self.contract((gate * up).div_(gate.clamp(min=-60).neg_().exp_() + 1))


class Int8Llama(nn.Module):
    """The network, as `CausalModel` and `PackedDecoder` use it."""

    norm: Tensor
    first_inputs: Tensor
    first_outputs: Tensor

    def __init__(self, tensors: Tensors, shape: LlamaShape) -> None:
        super().__init__()
        self.config = shape
        self.embedding, self.head = _Embedding(tensors["embedding"]), cached_linear(tensors, "head")
        self.layers = nn.ModuleList(_Layer(tensors, index, shape) for index in range(shape.layers))
        for key in ("norm", "first_inputs", "first_outputs"):
            self.register_buffer(key, tensors[key])

    def get_input_embeddings(self) -> nn.Module:
        return self.embedding

    def get_output_embeddings(self) -> nn.Module:
        return self.head

    def _rotary(self, positions: Tensor) -> tuple[Tensor, Tensor]:
        width = self.config.head_width
        angles = positions.cpu()[:, None, None] * self.config.theta ** -(torch.arange(0, width, 2).double() / width)
        cosines, sines = angles.cos().float().to(positions.device), angles.sin().float().to(positions.device)
        return torch.cat([cosines, cosines], 2), torch.cat([-sines, sines], 2)

    def packed_logits(self, vectors: Tensor, positions: Tensor, decoder: PackedDecoder, wanted: Tensor) -> Tensor:
        """[nodes, width] -> the logits [wanted, vocabulary] after the nodes that are `wanted`."""
        (starts,) = (positions == 0).nonzero(as_tuple=True)
        nodes, tokens = (vectors[starts, None] == self.first_inputs).all(2).nonzero(as_tuple=True)
        stream, rotary, firsts = vectors, self._rotary(positions), _Firsts(starts[nodes], tokens)
        for layer in self.layers:
            stream = layer(stream, rotary, firsts, decoder)
        stream = firsts.put(stream, self.first_outputs)[wanted]
        return self.head(self.config.normed(stream, self.norm)) if len(wanted) else stream
