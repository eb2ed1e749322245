"""Transformer layers that read whole sentences or the nodes of a prefix tree alike."""

from typing import Protocol

import torch
from torch import Tensor, nn
from torch.nn.functional import scaled_dot_product_attention

from g2lc.models.networks.seq2seq import GeneratorShape


class Context(Protocol):
    """Which words each of the words [n, time] that are being read can see."""

    positions: Tensor  # [n, time] or [1, time]

    def seen(self, values: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """For values of those words: the values of all that are in view [n, T, ...], which of them each word sees
        [n, time, T], and their positions [1, T]."""


class Sentences:
    """The context of whole sentences. With a `mask` of the real words each sees all, and otherwise those up to it."""

    def __init__(self, vectors: Tensor, mask: Tensor | None = None) -> None:
        self.positions = torch.arange(vectors.shape[1], device=vectors.device)[None]
        self._visible = self.positions[:, :, None] >= self.positions[:, None] if mask is None else mask[:, None]

    def seen(self, values: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        return values, self._visible, self.positions


def sinusoids(positions: Tensor, width: int) -> Tensor:
    """The position encoding of Vaswani et al. (2017). A position need not be whole."""
    angles = positions[..., None] * 1e4 ** -(torch.arange(0, width, 2, device=positions.device) / width)
    return torch.cat([angles.sin(), angles.cos()], -1)


class Layer(nn.Module):
    """A pre-norm Transformer layer. Its self-attention may have a `reach`, and a decoder's also attends to a memory."""

    def __init__(self, shape: GeneratorShape, decodes: bool, reach: int | None = None) -> None:
        super().__init__()
        width, self.heads, self.reach = shape.width, shape.heads, reach
        self.own, self.own_output = nn.Linear(width, 3 * width), nn.Linear(width, width)
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in range(2 + decodes))
        self.feed = nn.Sequential(nn.Linear(width, 2 * width), nn.GELU(), nn.Linear(2 * width, width))
        self.dropout = nn.Dropout(shape.dropout)
        if decodes:
            self.query, self.output = nn.Linear(width, width), nn.Linear(width, width)
            self.remember = nn.Linear(width, 2 * width)  # makes the memory, once for a source

    def _attend(self, queries: Tensor, pairs: Tensor, visible: Tensor) -> Tensor:
        parts = (part.unflatten(2, (self.heads, -1)).transpose(1, 2) for part in (queries, *pairs.chunk(2, -1)))
        query, key, value = (part.float() for part in parts)
        with torch.autocast(queries.device.type, enabled=False):  # short sentences gain nothing from 16 bits
            return scaled_dot_product_attention(query, key, value, visible[:, None]).transpose(1, 2).flatten(2)

    def forward(
        self, stream: Tensor, context: Context, memory: Tensor | None = None, mask: Tensor | None = None
    ) -> Tensor:
        width = stream.shape[-1]
        queries, pairs = self.own(self.norms[0](stream)).split([width, 2 * width], -1)
        pairs, visible, positions = context.seen(pairs)
        if self.reach is not None:
            apart = (context.positions[:, :, None] - positions[:, None]).abs()
            visible = (visible & (apart <= self.reach)) | (apart == 0)
        stream = stream + self.dropout(self.own_output(self._attend(queries, pairs, visible)))
        if memory is not None and mask is not None:
            found = self._attend(self.query(self.norms[2](stream)), memory, mask[:, None])
            stream = stream + self.dropout(self.output(found))
        return stream + self.dropout(self.feed(self.norms[1](stream)))


class EncoderDecoder(nn.Module):
    """A Transformer between input vectors and output states."""

    def __init__(self, shape: GeneratorShape, reach: int | None = None) -> None:
        super().__init__()
        self.encoder = nn.ModuleList(Layer(shape, False, reach) for _ in range(shape.layers))
        self.decoder = nn.ModuleList(Layer(shape, True, reach) for _ in range(shape.layers))
        self.norm = nn.LayerNorm(shape.width)

    def encode(self, stream: Tensor, mask: Tensor) -> Tensor:
        """The encoder's states, and then each decoder layer's keys and values of them, side by side."""
        context = Sentences(stream, mask)
        for layer in self.encoder:
            stream = layer(stream, context)
        stream = self.norm(stream)
        return torch.cat([stream, *(layer.get_submodule("remember")(stream) for layer in self.decoder)], -1)

    def decode(self, stream: Tensor, context: Context, encoded: Tensor, mask: Tensor) -> Tensor:
        memories = encoded[..., stream.shape[-1] :].chunk(len(self.decoder), -1)
        for layer, memory in zip(self.decoder, memories, strict=True):
            stream = layer(stream, context, memory, mask)
        return stream
