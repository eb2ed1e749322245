"""The multiway attention network (Tan et al. 2018): G2LC's paraphrase recognizer."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from g2lc.models.networks.embedding import OpenEmbedding
from g2lc.models.networks.recurrent import BiRNN
from g2lc.support.settings import Share, Size

_SAME_WORD = 0.9  # the cosine from which two vectors begin to count as one word


@dataclass(frozen=True)
class MultiwayShape:
    """The sizes of the multiway attention network."""

    word_width: Size = 96
    hidden: Size = 48  # in each direction
    attention: Size = 16
    dropout: Share = 0.1


def _weights(scores: Tensor, mask: Tensor) -> Tensor:
    return scores.masked_fill(~mask, -torch.inf).softmax(-1)


class _Pooling(nn.Module):
    """Additive attention over the last dimension but one."""

    def __init__(self, width: int, attention: int) -> None:
        super().__init__()
        self.project, self.score = nn.Linear(width, attention), nn.Linear(attention, 1, bias=False)

    def forward(self, items: Tensor, mask: Tensor, query: Tensor | float = 0.0) -> Tensor:
        weights = _weights(self.score((self.project(items) + query).tanh())[..., 0], mask)
        return (weights[..., None] * items).sum(-2)


class MultiwayNetwork(nn.Module):
    """A classifier of sentence pairs. It departs from the paper in two ways, which stand in for pretrained vectors.

    Each word is told its best cosine to the other sentence's words, and the classifier also sees maxima over time.
    """

    def __init__(self, size: int, shape: MultiwayShape) -> None:
        super().__init__()
        width, attention = 2 * shape.hidden, shape.attention
        self.shape = shape
        self.embedding = OpenEmbedding(size, shape.word_width, 0.1)
        self.norm, self.dropout = nn.LayerNorm(shape.word_width), nn.Dropout(shape.dropout)
        self.match = nn.Linear(2, shape.word_width, bias=False)
        self.encoder = BiRNN(nn.GRU, shape.word_width, width)
        self.of_first, self.of_second, self.product, self.difference, self.of_summary = (
            nn.Linear(width, attention, bias=False) for _ in range(5)
        )
        self.bilinear = nn.Linear(width, width, bias=False)
        self.scores = nn.Parameter(torch.randn(3, attention) / attention**0.5)
        self.gate = nn.Linear(2 * width, 2 * width)
        self.inside, self.mixed = BiRNN(nn.GRU, 2 * width, width), BiRNN(nn.GRU, width, width)
        self.mix, self.pool_first, self.pool_second = (_Pooling(width, attention) for _ in range(3))
        self.classifier = nn.Sequential(nn.Linear(4 * width, 2 * width), nn.GELU(), nn.Linear(2 * width, 2))

    def _encode(self, vectors: Tensor, mask: Tensor, best: Tensor) -> Tensor:
        matches = torch.stack([best, (best - _SAME_WORD).relu() / (1 - _SAME_WORD)], -1)
        return self.encoder(self.dropout(self.norm(vectors)) + 2 * self.match(matches), mask)

    def _attend(self, first: Tensor, second: Tensor, first_mask: Tensor) -> Tensor:
        """What each word of the second finds in the first, in four ways: [4, batch, time, width]."""
        weighted = (second[:, :, None] * self.product.weight).flatten(1, 2)
        additive = (
            self.of_second(second)[:, :, None] + self.of_first(first)[:, None],
            (weighted @ first.mT).unflatten(1, (second.shape[1], -1)).mT,
            self.difference(first)[:, None] - self.difference(second)[:, :, None],
        )
        scores = [pairs.tanh() @ vector for pairs, vector in zip(additive, self.scores, strict=True)]
        scores.append(self.bilinear(second) @ first.mT)
        return _weights(torch.stack(scores), first_mask[:, None]) @ first

    def forward(self, first: Tensor, first_mask: Tensor, second: Tensor, second_mask: Tensor) -> Tensor:
        """Word vectors [batch, time, word width], and which are not padding -> logits [batch, 2]."""
        cosines = nn.functional.normalize(second, dim=-1) @ nn.functional.normalize(first, dim=-1).mT
        cosines = cosines.masked_fill(~(second_mask[:, :, None] & first_mask[:, None]), -1.0)
        first = self._encode(first, first_mask, cosines.amax(1))
        second = self._encode(second, second_mask, cosines.amax(2))
        found = self._attend(first, second, first_mask)
        both = torch.cat([found, second.expand_as(found)], -1).flatten(0, 1)
        ways = self.inside(both * self.gate(both).sigmoid(), second_mask.repeat(4, 1))
        mixed = self.mix(ways.unflatten(0, (4, -1)).permute(1, 2, 0, 3), second_mask.new_ones(4))
        compared = self.mixed(mixed, second_mask)
        summary = self.pool_first(first, first_mask)
        pooled = self.pool_second(compared, second_mask, self.of_summary(summary)[:, None])
        sides = ((first, first_mask), (compared, second_mask))
        maxima = [states.masked_fill(~mask[..., None], -1.0).amax(1) for states, mask in sides]
        return self.classifier(self.dropout(torch.cat([pooled, summary, *maxima], -1)))
