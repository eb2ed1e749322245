"""The pointer-generator network (See et al. 2017): a paraphraser that may copy any word of its source."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn.functional import logsigmoid

from g2lc.models.networks.adaptive_softmax import TiedAdaptiveSoftmax
from g2lc.models.networks.embedding import OpenEmbedding
from g2lc.models.networks.recurrent import BiRNN, lstm_step
from g2lc.models.vocabulary import PAD, UNKNOWN
from g2lc.settings import Share, Size

_ONE_OF_THE_UNKNOWN = 8.0  # nats for writing one particular unknown word without copying it
_TINY = 1e-30


@dataclass(frozen=True)
class PointerShape:
    """The sizes of the pointer-generator."""

    width: Size = 192
    dropout: Share = 0.1
    bands: tuple[Size, ...] = (400, 1200, 3000)


class PointerNetwork(nn.Module):
    """Two LSTMs with attention after each. The second reads what the first attended to, in place of coverage.

    The features after a word are the output vector, the logit of generating, and for each place in the source
    the probability of copying it and then its id.
    """

    def __init__(self, size: int, shape: PointerShape) -> None:
        super().__init__()
        width = shape.width
        self.shape, self.size = shape, size
        self.embedding = OpenEmbedding(size, width, 0.03)
        self.norm, self.source_norm, self.output_norm = (nn.LayerNorm(width) for _ in range(3))
        self.dropout = nn.Dropout(shape.dropout)
        self.encoder = BiRNN(nn.LSTM, width, width + width % 2)
        self.lower, self.upper = (nn.LSTM(width, width, batch_first=True) for _ in range(2))
        self.look, self.point = nn.Linear(width, width), nn.Linear(width, width)
        self.combine, self.generate = nn.Linear(2 * width, width), nn.Linear(2 * width, 1)
        self.softmax = TiedAdaptiveSoftmax(size, width, shape.bands)

    def encode(self, source: Tensor) -> Tensor:
        """Ids [batch, time], padded -> [batch, time, width]."""
        vectors = self.dropout(self.norm(self.embedding(source.clamp(min=0))))
        return self.source_norm(self.encoder(vectors, source != PAD)[..., : self.shape.width] + 0.2 * vectors)

    def _attention(self, queries: Tensor, encoded: Tensor, source: Tensor) -> Tensor:
        scores = queries @ encoded.mT * (4 / self.shape.width**0.5)
        return scores.float().masked_fill((source == PAD)[:, None], -torch.inf).softmax(-1)

    def _between(self, lower: Tensor, encoded: Tensor, source: Tensor) -> Tensor:
        return lower + 0.5 * self._attention(self.look(lower), encoded, source) @ encoded

    def _features(self, state: Tensor, encoded: Tensor, source: Tensor) -> Tensor:
        copy = self._attention(self.point(state), encoded, source)
        both = torch.cat([state, copy @ encoded], -1)
        output = self.dropout(self.output_norm(self.combine(both) + state))
        return torch.cat([output.float(), self.generate(both).float(), copy, source[:, None].expand_as(copy)], -1)

    def forward(self, vectors: Tensor, encoded: Tensor, source: Tensor) -> Tensor:
        """Whole sentences: [batch, time, width] -> features [batch, time, ...]."""
        between = self._between(self.lower(self.dropout(self.norm(vectors)))[0], encoded, source)
        return self._features(between + self.upper(between)[0], encoded, source)

    def step(self, vectors: Tensor, state: Tensor, encoded: Tensor, source: Tensor) -> tuple[Tensor, Tensor]:
        """One word: [n, width] and the state [n, 4, width] -> the features and the next state."""
        before = state.unbind(1)
        lower = lstm_step(self.lower, self.norm(vectors), before[:2])
        between = self._between(lower[0][:, None], encoded, source)
        upper = lstm_step(self.upper, between[:, 0], before[2:])
        return self._features(between + upper[0][:, None], encoded, source)[:, 0], torch.stack([*lower, *upper], 1)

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
