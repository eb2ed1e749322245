"""Word vectors for a vocabulary that is open: every unknown word has a vector of its own."""

import torch
from torch import Tensor, nn

from g2lc.models.vocabulary import UNKNOWN

_BUCKETS = 1024


class OpenEmbedding(nn.Module):
    """An embedding matrix that also has vectors for unknown words.

    An id past the table is a spelling's hash. It gets the unknown word's vector plus two fixed random ones.
    """

    marks: Tensor

    def __init__(self, size: int, width: int, spread: float) -> None:
        super().__init__()
        self.weight = nn.Parameter(spread * torch.randn(size, width))
        self.register_buffer("marks", spread * torch.randn(_BUCKETS, width))

    def forward(self, ids: Tensor) -> Tensor:
        unknown = ids >= len(self.weight)
        marks = self.marks[ids % _BUCKETS] + self.marks[ids // _BUCKETS % _BUCKETS].flip(-1)
        return nn.functional.embedding(ids.masked_fill(unknown, UNKNOWN), self.weight) + marks * unknown[..., None]
