"""What the trained generators share: their sizes, their word table, and an output that may copy from the source."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Literal

import torch
from torch import Tensor, nn
from torch.nn.functional import logsigmoid, pad

from g2lc.errors import ConfigError
from g2lc.models.networks.adaptive_softmax import TiedAdaptiveSoftmax
from g2lc.models.networks.embedding import OpenEmbedding
from g2lc.models.vocabulary import BOUNDARY, PAD, UNKNOWN
from g2lc.support.settings import Share, Size

_ONE_OF_THE_UNKNOWN = 8.0  # nats for writing one particular unknown word without copying it
_TINY = 1e-30
_CERTAIN = 30.0  # a logit


@dataclass(frozen=True)
class GeneratorShape:
    """A generator's architecture and sizes."""

    width: Size = 192
    dropout: Share = 0.1
    bands: tuple[Size, ...] = (400, 1200, 3000)
    architecture: Literal["pointer", "mtl", "residual-lstm", "vae-svg", "transformer", "dnpg"] = "pointer"
    layers: Size = 2  # of the encoder, and of the decoder; the pointer-generator's are fixed
    heads: Size = 4  # of a Transformer's attention
    latent: Size = 32  # of VAE-SVG's code

    def __post_init__(self) -> None:
        if self.architecture in ("transformer", "dnpg") and self.width % (2 * self.heads):
            raise ConfigError(f"shape.width must be a multiple of twice shape.heads, and {self.width} is not")


class Seq2SeqNetwork(nn.Module, ABC):
    """The base class of the generators. Sources and targets are padded ids [batch, time] that end in a boundary.

    The features after a word are the output vector, the logit of generating, and for each place in the source
    the probability of copying it and then its id.
    """

    def __init__(self, size: int, shape: GeneratorShape) -> None:
        super().__init__()
        self.shape, self.size = shape, size
        self.embedding = OpenEmbedding(size, shape.width, 0.03)
        self.norm, self.output_norm = nn.LayerNorm(shape.width), nn.LayerNorm(shape.width)
        self.dropout = nn.Dropout(shape.dropout)
        self.softmax = TiedAdaptiveSoftmax(size, shape.width, shape.bands)

    @abstractmethod
    def encode(self, source: Tensor) -> Tensor:
        """[batch, time, ...]: all that the decoder needs of the source."""

    @abstractmethod
    def forward(self, vectors: Tensor, encoded: Tensor, source: Tensor) -> Tensor:
        """Whole sentences: [batch, time, width] -> features [batch, time, ...]."""

    def read(self, batch: list[Tensor], progress: float) -> tuple[Tensor, Tensor | float]:
        """The features before each target token, and the architecture's own loss at this share of the training."""
        source, targets = batch[:2]
        return self(self.shifted(targets), self.encode(source), source), 0.0

    def shifted(self, targets: Tensor) -> Tensor:
        """The decoder's input vectors."""
        return self.embedding(pad(targets[:, :-1].clamp(min=0), (1, 0), value=BOUNDARY))

    def embedded(self, ids: Tensor) -> Tensor:
        """An encoder's input vectors."""
        return self.dropout(self.norm(self.embedding(ids.clamp(min=0))))

    def features(self, state: Tensor, source: Tensor, gate: Tensor | None = None, copy: Tensor | None = None) -> Tensor:
        """With no `gate`, nothing is copied."""
        output, ids = self.dropout(self.output_norm(state)).float(), source[:, None].expand(-1, state.shape[1], -1)
        if gate is None or copy is None:
            gate, copy = output.new_full((*output.shape[:2], 1), _CERTAIN), output.new_zeros(ids.shape)
        return torch.cat([output, gate.float(), copy, ids], -1)

    def pointer(self, queries: Tensor, keys: Tensor, source: Tensor) -> Tensor:
        """Attention weights over the source, [batch, time, source]."""
        scores = queries @ keys.mT * (4 / self.shape.width**0.5)
        return scores.float().masked_fill((source == PAD)[:, None], -torch.inf).softmax(-1)

    def parts(self, features: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        width = self.shape.width
        copy, source = features[:, width + 1 :].chunk(2, 1)
        return features[:, :width], features[:, width], copy, source.detach().long()

    def nll(self, features: Tensor, targets: Tensor) -> Tensor:
        output, gate, copy, source = self.parts(features)
        unknown = targets >= self.size
        written = self.softmax.nll(output, self.embedding.weight, targets.masked_fill(unknown, UNKNOWN))
        copied = ((copy * (source == targets[:, None])).sum(1) + _TINY).log()
        return -torch.logaddexp(logsigmoid(gate) - written - _ONE_OF_THE_UNKNOWN * unknown, logsigmoid(-gate) + copied)

    def log_probs(self, features: Tensor) -> Tensor:
        """Of the words in the table: [n, size]."""
        output, gate, copy, source = self.parts(features)
        known, share = (source >= 0) & (source < self.size), gate.sigmoid()[:, None]
        written = self.softmax(output, self.embedding.weight).exp() * share
        return (written.scatter_add(1, source * known, copy * known * (1 - share)) + _TINY).log()


class RecurrentSeq2Seq(Seq2SeqNetwork):
    """A generator whose decoder has a state of fixed size, [n, parts, width]."""

    @abstractmethod
    def first_state(self, encoded: Tensor, source: Tensor) -> Tensor: ...

    @abstractmethod
    def step(self, vectors: Tensor, state: Tensor, encoded: Tensor, source: Tensor) -> tuple[Tensor, Tensor]:
        """One word: [n, width] and the state -> the features and the next state."""
