"""A Llama's sizes, and the conversion of its weights.

Layers that read the same input are fused into one product. A text's first token is an attention sink, whose huge
activations suffer most from rounding, and whose error every other token inherits. So each special token's pass
as a first token is made once, here, in 32 bits.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import linear, rms_norm, silu

from g2lc.models.int8.cache import Tensors
from g2lc.models.int8.checkpoint import Checkpoint, converted

FUSED = {
    "attend": ("self_attn.q_proj", "self_attn.k_proj", "self_attn.v_proj"),
    "mix": ("self_attn.o_proj",),
    "expand": ("mlp.gate_proj", "mlp.up_proj"),
    "contract": ("mlp.down_proj",),
}
# What transformers takes for a key that a config leaves out.
_DEFAULTS: dict[str, dict[str, Any]] = {
    "LlamaForCausalLM": {
        "hidden_act": "silu", "rms_norm_eps": 1e-6, "rope_theta": 10_000.0, "max_position_embeddings": 2048,
        "hidden_size": 4096, "num_hidden_layers": 32, "num_attention_heads": 32,
    },
    "SmolLM3ForCausalLM": {
        "hidden_act": "silu", "rms_norm_eps": 1e-6, "rope_theta": 2_000_000.0, "max_position_embeddings": 32_768,
        "hidden_size": 2048, "num_hidden_layers": 36, "num_attention_heads": 16, "num_key_value_heads": 4,
        "no_rope_layer_interval": 4,
    },
    "GraniteForCausalLM": {
        "hidden_act": "silu", "rms_norm_eps": 1e-6, "rope_theta": 10_000.0, "max_position_embeddings": 2048,
        "hidden_size": 4096, "num_hidden_layers": 32, "num_attention_heads": 32, "attention_multiplier": 1.0,
    },
}  # fmt: skip
_LARGE = 10**9  # weights, roughly, from which a model takes 6 bits: a smaller one needs the memory less
NORMS = {"first_norm": "input_layernorm", "second_norm": "post_attention_layernorm"}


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
    bits: int  # of a weight
    # Granite's multipliers, as factors on the weights of the queries, of what a layer adds, and of the last norm.
    query_scale: float = 1.0
    branch_scale: float = 1.0
    logit_scale: float = 1.0

    @classmethod
    def of(cls, config: Mapping[str, Any]) -> "LlamaShape | None":
        """None for another architecture, or for a variant that `Int8Llama` does not implement."""
        defaults = next((own for name, own in _DEFAULTS.items() if config.get("architectures") == [name]), None)
        if defaults is None:
            return None
        config = {**defaults, **config}
        rope = config.get("rope_parameters") or config.get("rope_scaling") or {}
        if rope.get("rope_type", rope.get("type", "default")) != "default" or config["hidden_act"] != "silu":
            return None
        if any(config.get(key) for key in ("attention_bias", "mlp_bias", "quantization_config", "use_sliding_window")):
            return None
        layers, interval = config["num_hidden_layers"], config.get("no_rope_layer_interval")
        rotary = config.get("no_rope_layers") or [not interval or (index + 1) % interval for index in range(layers)]
        heads = config["num_attention_heads"]
        head_width = config.get("head_dim") or config["hidden_size"] // heads
        # The stream is kept at the scale of the embeddings as they are stored, which only the norms' epsilon can tell.
        inflated = config.get("embedding_multiplier", 1)
        return cls(
            layers,
            heads,
            config.get("num_key_value_heads") or heads,
            head_width,
            config["rms_norm_eps"] / inflated**2,
            rope.get("rope_theta", config["rope_theta"]),
            config["max_position_embeddings"],
            tuple(map(bool, rotary)),
            6 if 12 * layers * config["hidden_size"] ** 2 >= _LARGE else 7,
            config["attention_multiplier"] * head_width**0.5 if "attention_multiplier" in config else 1.0,
            config.get("residual_multiplier", 1) / inflated,
            1 / config.get("logits_scaling", 1),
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
            key: torch.cat([checkpoint[f"{prefix}.{n}.weight"] for n in names]).float() for key, names in FUSED.items()
        }
        own["attend"][: shape.heads * shape.head_width] *= shape.query_scale
        own["mix"] *= shape.branch_scale
        own["contract"] *= shape.branch_scale
        norms = {key: checkpoint[f"{prefix}.{name}.weight"].float() for key, name in NORMS.items()}
        heads = linear(shape.normed(stream, norms["first_norm"]), own["attend"])
        values = heads.view(len(stream), -1, shape.head_width)[:, -shape.kv_heads :]  # it attends only to itself
        stream = stream + linear(values.repeat_interleave(shape.heads // shape.kv_heads, 1).flatten(1), own["mix"])
        gate, up = linear(shape.normed(stream, norms["second_norm"]), own["expand"]).chunk(2, 1)
        stream = stream + linear(silu(gate) * up, own["contract"])
        tensors = {f"{index}.{key}": tensor for key, tensor in (norms | {"first_heads": heads}).items()}
        for key, weight in own.items():
            tensors |= converted(f"{index}.{key}", weight, bits=shape.bits)
        yield tensors
    head = checkpoint["lm_head.weight" if "lm_head.weight" in checkpoint else "model.embed_tokens.weight"]
    yield converted("head", head, bits=shape.bits) | {
        "norm": checkpoint["model.norm.weight"].float() * shape.logit_scale,
        "first_outputs": stream,
    }
