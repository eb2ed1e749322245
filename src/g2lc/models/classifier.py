"""The interface of a frozen classifier."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence

import torch
from torch import Tensor

from g2lc.errors import ConfigError
from g2lc.models.tokens import TokenModel
from g2lc.settings import suggest

Texts = Sequence[Sequence[Tensor]]  # each a text or a pair, as vectors [tokens, width]


class Classifier(TokenModel):
    """A classifier of a text or of a pair of texts, which it reads as word vectors."""

    labels: Mapping[str, int]
    _chunk = 32

    def label(self, *names: str) -> int:
        """The first of these labels that it has."""
        for name in names:
            if name.lower() in self.labels:
                return self.labels[name.lower()]
        raise ConfigError(f"{self.name} has no label {names[0]!r}; {suggest(names[0].lower(), self.labels)}")

    def log_probs(self, texts: Texts) -> Tensor:
        """[texts, labels]."""
        order = sorted(range(len(texts)), key=lambda index: sum(map(len, texts[index])))
        chunks = (order[start : start + self.chunk] for start in range(0, len(order), self.chunk))
        return torch.cat([self._classify([texts[i] for i in chunk]) for chunk in chunks])[self.tensor(order).argsort()]

    @abstractmethod
    def _classify(self, texts: Texts) -> Tensor: ...
