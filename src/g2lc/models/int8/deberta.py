"""DeBERTa-v3 as a classifier in 8 bits (He et al. 2023), which the default entailment model is.

It starts without importing transformers, and reads texts end to end, with no padding. The queries and keys of the
relative positions do not depend on the text, so they are made once, at conversion.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import layer_norm, linear

from g2lc.models.int8.cache import Tensors
from g2lc.models.int8.checkpoint import Checkpoint, cached_linear, converted
from g2lc.models.int8.linear import StoredEmbedding

_V3 = {
    "architectures": ["DebertaV2ForSequenceClassification"],
    "hidden_act": "gelu",
    "pooler_hidden_act": "gelu",
    "norm_rel_ebd": "layer_norm",
    "position_biased_input": False,
    "relative_attention": True,
    "share_att_key": True,
    "type_vocab_size": 0,
}
_DEFAULTS = {  # of transformers, for a key that a config leaves out
    "hidden_act": "gelu", "pooler_hidden_act": "gelu", "type_vocab_size": 0, "layer_norm_eps": 1e-7,
    "max_position_embeddings": 512, "hidden_size": 1536, "num_hidden_layers": 24, "num_attention_heads": 24,
}  # fmt: skip
_PROJECTIONS = ("attention.self.query_proj", "attention.self.key_proj", "attention.self.value_proj")
_LINEAR = {"mix": "attention.output.dense", "expand": "intermediate.dense", "contract": "output.dense"}
_NORMS = {"first_norm": "attention.output.LayerNorm", "second_norm": "output.LayerNorm"}


@dataclass(frozen=True)
class DebertaShape:
    """What a DeBERTa's `config.json` says, under the names of transformers where `HubClassifier` reads it."""

    layers: int
    heads: int
    epsilon: float
    buckets: int  # of relative positions, on either side
    max_position_embeddings: int
    id2label: Mapping[str, str]
    problem_type: str | None

    @classmethod
    def of(cls, config: Mapping[str, Any]) -> "DebertaShape | None":
        """None for another architecture, or for a variant that this file does not implement."""
        config = {**_DEFAULTS, **config}
        if any(config.get(key) != value for key, value in _V3.items()) or "id2label" not in config:
            return None
        width, buckets = config["hidden_size"], config.get("position_buckets", 0)
        plain = config.get("embedding_size", width) == width and config.get("max_relative_positions", -1) < 1
        if (
            not plain
            or buckets < 2
            or config.get("conv_kernel_size")
            or config.get("pos_att_type") not in (["p2c", "c2p"], ["c2p", "p2c"], "p2c|c2p")
        ):
            return None
        sizes = (config[key] for key in ("num_hidden_layers", "num_attention_heads", "layer_norm_eps"))
        layers, heads, epsilon = sizes
        return cls(
            layers,
            heads,
            epsilon,
            buckets,
            config["max_position_embeddings"],
            config["id2label"],
            config.get("problem_type"),
        )

    def normed(self, stream: Tensor, norm: Tensor) -> Tensor:
        return layer_norm(stream, stream.shape[-1:], norm[0], norm[1], self.epsilon)

    def distances(self, tokens: int) -> Tensor:
        """[tokens, tokens]: the bucket of each query's distance from each key. Far ones share buckets."""
        apart, near = torch.arange(tokens)[:, None] - torch.arange(tokens), self.buckets // 2
        far = ((apart.abs() / near).log() / math.log((self.max_position_embeddings - 1) / near) * (near - 1)).ceil()
        buckets = torch.where(apart.abs() <= near, apart, (far + near) * apart.sign()).long()
        return (buckets + self.buckets).clamp(0, 2 * self.buckets - 1)


def convert_deberta(checkpoint: Checkpoint, shape: DebertaShape) -> Iterator[Tensors]:
    """The weights, a layer at a time."""

    def parts(name: str) -> tuple[Tensor, Tensor]:
        return checkpoint[f"{name}.weight"].float(), checkpoint[f"{name}.bias"].float()

    tensors = {"embedding": checkpoint["deberta.embeddings.word_embeddings.weight"]}
    tensors["norm"] = torch.stack(parts("deberta.embeddings.LayerNorm"))
    tensors["labels"], tensors["label_bias"] = parts("classifier")
    yield tensors | converted("pooler", *parts("pooler.dense"))
    positions = checkpoint["deberta.encoder.rel_embeddings.weight"].float()
    positions = shape.normed(positions, torch.stack(parts("deberta.encoder.LayerNorm")))
    for index in range(shape.layers):
        prefix = f"deberta.encoder.layer.{index}"
        weight, bias = map(torch.cat, zip(*(parts(f"{prefix}.{name}") for name in _PROJECTIONS), strict=True))
        tensors = converted(f"{index}.attend", weight, bias)
        by_head = linear(positions, weight, bias).view(len(positions), 3, shape.heads, -1)
        tensors[f"{index}.positions"] = by_head[:, :2].permute(1, 2, 0, 3)
        for key, name in _LINEAR.items():
            tensors |= converted(f"{index}.{key}", *parts(f"{prefix}.{name}"))
        yield tensors | {f"{index}.{key}": torch.stack(parts(f"{prefix}.{name}")) for key, name in _NORMS.items()}


def _gelu(values: Tensor) -> Tensor:
    """Spelt out, so that an element's bits do not depend on where it stands."""
    return values * (0.5 + 0.5 * (values * 0.5**0.5).erf())


class _Layer(nn.Module):
    positions: Tensor  # queries and keys: [2, heads, buckets, head width]
    first_norm: Tensor
    second_norm: Tensor

    def __init__(self, tensors: Tensors, index: int, shape: DebertaShape) -> None:
        super().__init__()
        self.shape = shape
        self.attend, self.mix, self.expand, self.contract = (
            cached_linear(tensors, f"{index}.{key}") for key in ("attend", *_LINEAR)
        )
        for key in (*_NORMS, "positions"):
            self.register_buffer(key, tensors[f"{index}.{key}"])

    def forward(self, stream: Tensor, distances: Sequence[Tensor]) -> Tensor:
        texts = self.attend(stream).split(list(map(len, distances)))
        found = torch.cat([self._attention(*text) for text in zip(texts, distances, strict=True)])
        stream = self.shape.normed(stream + self.mix(found), self.first_norm)
        return self.shape.normed(stream + self.contract(_gelu(self.expand(stream))), self.second_norm)

    def _attention(self, heads: Tensor, distances: Tensor) -> Tensor:
        """Of one text, in float64 where there is that, so that the number of threads leaves no trace."""
        wide, first, last = (
            torch.float32 if heads.is_mps else torch.float64,
            int(distances[0, -1]),
            int(distances[-1, 0]),
        )
        queries, keys, values = heads.to(wide).view(len(heads), 3, self.shape.heads, -1).permute(1, 2, 0, 3)
        of_queries, of_keys = self.positions[:, :, first : last + 1].to(wide)
        places = (distances - first).to(heads.device).expand(len(queries), -1, -1)
        scores = queries @ keys.mT + (queries @ of_keys.mT).gather(2, places) + (of_queries @ keys.mT).gather(1, places)
        weights = (scores * (3 * queries.shape[2]) ** -0.5).softmax(2)
        return (weights @ values).float().transpose(0, 1).flatten(1)


class Int8Deberta(nn.Module):
    """The network, as `HubClassifier` uses it."""

    norm: Tensor
    labels: Tensor
    label_bias: Tensor

    def __init__(self, tensors: Tensors, shape: DebertaShape) -> None:
        super().__init__()
        self.config = shape
        self.embedding, self.pooler = StoredEmbedding(tensors["embedding"]), cached_linear(tensors, "pooler")
        self.layers = nn.ModuleList(_Layer(tensors, index, shape) for index in range(shape.layers))
        for key in ("norm", "labels", "label_bias"):
            self.register_buffer(key, tensors[key])

    def get_input_embeddings(self) -> nn.Module:
        return self.embedding

    def read_texts(self, texts: Sequence[Tensor]) -> tuple[Tensor, list[Tensor]]:
        """Read each text's vectors [tokens, width]. Return the logits [texts, labels], and each layer's hidden states.

        The hidden states of all texts are laid end to end.
        """
        stream = self.config.normed(torch.cat(list(texts)), self.norm)
        distances = [self.config.distances(len(text)) for text in texts]
        hidden_states = []
        for layer in self.layers:
            stream = layer(stream, distances)
            hidden_states.append(stream)
        firsts = torch.stack([own[0] for own in stream.split(list(map(len, texts)))])
        return (_gelu(self.pooler(firsts))[:, None] * self.labels).sum(2) + self.label_bias, hidden_states
