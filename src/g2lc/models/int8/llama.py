"""The Llama architecture in 8 bits, which the default models have. It starts without importing transformers.

A layer is written twice: in PyTorch, for gradients and for any device, and as a few calls of the CPU's kernels.
"""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, cast

import torch
from torch import Tensor, nn

from g2lc.models.int8.cache import Tensors
from g2lc.models.int8.checkpoint import cached_linear
from g2lc.models.int8.linear import StoredEmbedding
from g2lc.models.int8.llama_weights import FUSED, NORMS, LlamaShape
from g2lc.models.kernels.attention import Paths, attend, keep
from g2lc.models.kernels.compiler import is_native
from g2lc.models.packed_decoder import PackedDecoder
from g2lc.models.tokens import send


class _Firsts(NamedTuple):
    """The nodes that are a special token at the very start, and which token each is."""

    nodes: Tensor
    tokens: Tensor

    def put(self, rounded: Tensor, exact: Tensor) -> Tensor:
        return rounded.index_copy(0, self.nodes, exact[self.tokens]) if len(self.nodes) else rounded


class _Call(NamedTuple):
    """What each layer needs to know of the nodes that are read together."""

    rotary: list[Tensor]
    firsts: _Firsts
    decoder: PackedDecoder


class _Buffers(NamedTuple):
    """What the kernels use in all layers of a call.

    It is allocated before the first. A KV store that came between two layers would split the space that their
    activations share, and the heap would grow by that much in each layer.
    """

    paths: Paths
    stores: Iterator[tuple[Tensor, tuple[Tensor, Tensor] | None]]

    @classmethod
    def of(cls, decoder: PackedDecoder, shape: LlamaShape) -> "_Buffers":
        stores = [decoder.next_layer(shape.kv_heads, shape.head_width, torch.float16) for _ in range(shape.layers)]
        return cls(Paths.of(decoder.seen), iter(stores))


class _Layer(nn.Module):
    first_norm: Tensor
    second_norm: Tensor
    first_heads: Tensor

    def __init__(self, tensors: Tensors, index: int, shape: LlamaShape) -> None:
        super().__init__()
        self.shape, self.rotates = shape, shape.rotary[index]
        self.attend, self.mix, self.expand, self.contract = (cached_linear(tensors, f"{index}.{key}") for key in FUSED)
        for key in (*NORMS, "first_heads"):
            self.register_buffer(key, tensors[f"{index}.{key}"])

    def forward(self, stream: Tensor, call: _Call) -> Tensor:
        shape, (cosines, sines), firsts, decoder = (
            self.shape,
            call.rotary[self.rotates].split(1, 1),
            call.firsts,
            call.decoder,
        )
        heads = firsts.put(self.attend(shape.normed(stream, self.first_norm)), self.first_heads)
        turning, values = heads.view(len(stream), -1, shape.head_width).split(
            [shape.heads + shape.kv_heads, shape.kv_heads], 1
        )
        first, second = turning.chunk(2, 2)
        turned = torch.cat([first * cosines - second * sines, second * cosines + first * sines], 2)
        queries, keys = turned.split([shape.heads, shape.kv_heads], 1)
        found = decoder.attend(queries * shape.head_width**-0.5, keys.half(), values.half(), decoder.bias)
        stream = stream + self.mix(found.flatten(1))
        gate, up = self.expand(shape.normed(stream, self.second_norm)).chunk(2, 1)
        # SiLU, spelt out: PyTorch's own rounds an element differently at the end of a thread's share.
        return stream + self.contract((gate * up).div_(gate.clamp(min=-60).neg_().exp_() + 1))

    def fused(self, stream: Tensor, call: _Call, buffers: _Buffers, wanted: list[int] | None = None) -> Tensor:
        """As `forward`, by the kernels, which change the `stream`. After attention only the `wanted` nodes go on."""
        shape, rotary, firsts, decoder = self.shape, call.rotary[self.rotates], call.firsts, call.decoder
        heads = firsts.put(self.attend.fused(stream, norm=(self.first_norm, shape.epsilon)), self.first_heads)
        heads = heads.view(len(stream), -1, shape.head_width)
        paths, (store, shared) = buffers.paths, next(buffers.stores)
        keep(heads, rotary, paths, store)
        if wanted is not None:
            heads, stream, paths = heads[wanted], stream[wanted], Paths.of([decoder.seen[node] for node in wanted])
        stream = self.mix.fused(attend(heads, paths, store, shared), stream)
        return self.contract.fused(
            self.expand.fused(stream, norm=(self.second_norm, shape.epsilon)), stream, gated=True
        )


class _Checkpointed(torch.autograd.Function):
    """All layers by the kernels. The backward pass runs each again in PyTorch, so only their inputs are kept."""

    @staticmethod
    def forward(context: Any, vectors: Tensor, layers: Sequence[_Layer], call: _Call) -> Tensor:
        context.inputs, context.layers, context.call = vectors.new_empty(len(layers), *vectors.shape), layers, call
        stream, buffers = vectors.clone(), _Buffers.of(call.decoder, layers[0].shape)
        for kept, layer in zip(context.inputs, layers, strict=True):
            kept.copy_(stream)
            stream = layer.fused(stream, call, buffers)
        return stream

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None, None]:
        for index in reversed(range(len(context.layers))):
            context.call.decoder.go_back(index)
            with torch.enable_grad():
                stream = context.inputs[index].requires_grad_()
                (gradient,) = torch.autograd.grad(
                    (context.layers[index](stream, context.call) * gradient).sum(), stream
                )
            context.call.decoder.go_back(index)
        return gradient, None, None


class Int8Llama(nn.Module):
    """The network, as `CausalModel` and `PackedDecoder` use it."""

    norm: Tensor
    first_inputs: Tensor
    first_outputs: Tensor

    def __init__(self, tensors: Tensors, shape: LlamaShape) -> None:
        super().__init__()
        self.config = shape
        self.embedding, self.head = StoredEmbedding(tensors["embedding"]), cached_linear(tensors, "head")
        self.layers = nn.ModuleList(_Layer(tensors, index, shape) for index in range(shape.layers))
        for key in ("norm", "first_inputs", "first_outputs"):
            self.register_buffer(key, tensors[key])

    def get_input_embeddings(self) -> nn.Module:
        return self.embedding

    def get_output_embeddings(self) -> nn.Module:
        return self.head

    def _rotary(self, positions: Sequence[int], device: torch.device) -> list[Tensor]:
        """The cosines and sines [nodes, 2, head width / 2] of a layer without rotary positions, and of one with."""
        width = self.config.head_width
        angles = torch.tensor(positions)[:, None] * self.config.theta ** -(torch.arange(0, width, 2).double() / width)
        return [send(torch.stack([one.cos(), one.sin()], 1).float(), device) for one in (0 * angles, angles)]

    def _firsts(self, vectors: Tensor, positions: Sequence[int]) -> _Firsts:
        starts = send(
            torch.tensor([node for node, at in enumerate(positions) if not at], dtype=torch.long), vectors.device
        )
        if not len(starts):
            return _Firsts(starts, starts)
        nodes, tokens = (vectors[starts, None] == self.first_inputs).all(2).nonzero(as_tuple=True)
        return _Firsts(starts[nodes], tokens)

    def _states(self, stream: Tensor, call: _Call, wanted: list[int]) -> Tensor:
        """Of the `wanted` nodes, after the last layer."""
        layers = cast(list[_Layer], list(self.layers))
        if not is_native(stream):
            for layer in layers:
                stream = layer(stream, call)
        elif stream.requires_grad and torch.is_grad_enabled():
            stream = _Checkpointed.apply(stream, layers, call)
        else:
            stream, buffers = stream.detach().clone(), _Buffers.of(call.decoder, self.config)
            for layer in layers[:-1]:
                stream = layer.fused(stream, call, buffers)
            if not len(call.firsts.nodes):
                return layers[-1].fused(stream, call, buffers, wanted)
            stream = layers[-1].fused(stream, call, buffers)
        return call.firsts.put(stream, self.first_outputs)[wanted]

    def packed_logits(
        self, vectors: Tensor, positions: Sequence[int], decoder: PackedDecoder, wanted: Sequence[int],
        tokens: Sequence[int] | None,
    ) -> Tensor:  # fmt: skip
        """[nodes, width] -> the logits of the `tokens`, or of all, after the nodes that are `wanted`."""
        call = _Call(self._rotary(positions, vectors.device), self._firsts(vectors, positions), decoder)
        stream = self._states(vectors.float(), call, list(wanted))
        if not wanted:
            return stream
        stream = self.config.normed(stream, self.norm)
        return self.head(stream) if tokens is None else self.head.columns(stream, tokens)
