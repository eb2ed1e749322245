"""A term that keeps a text off a subject. A ban knows only its own words, but this also sees those that are near."""

from collections.abc import Sequence

import torch
from torch.nn.functional import normalize

import g2lc


class AwayFrom(g2lc.VectorTerm):
    """Charge each word by how far its cosine to the nearest of the subject's `words` exceeds `free`."""

    quick = True  # a beam search consults it as it writes
    floor = 0.0

    def __init__(self, words: list[str], free: float = 0.4) -> None:
        self.subject = normalize(self.word_vectors(words), dim=1)  # [subject, width]
        self.free = free

    def vector_losses(self, requests: Sequence[g2lc.Request], sentences: Sequence[torch.Tensor]) -> list[torch.Tensor]:
        losses = []
        for vectors in sentences:  # [words, width]
            nearest = (normalize(vectors, dim=1) @ self.subject.T).amax(dim=1)  # [words]
            losses.append((nearest - self.free).relu().sum())
        return losses
