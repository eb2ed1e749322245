"""A frozen classifier of a text or of a pair that is open to word vectors, and the one that is trained here."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from g2lc.errors import ConfigError
from g2lc.models.folder import Stored
from g2lc.models.tokens import Spelling, TokenModel
from g2lc.models.vocabulary import BOUNDARY, split_tokens
from g2lc.settings import suggest

Texts = Sequence[Sequence[Tensor]]  # each a text or a pair, as vectors [tokens, width]


class Classifier(TokenModel):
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


class MultiwayClassifier(Classifier):
    _chunk = 192
    _gradient_words = 768

    def __init__(self, name: str, network: Any, stored: Stored) -> None:
        super().__init__(name, network.embedding)
        self.network, self.vocabulary = network, stored.vocabulary
        self.labels = {"different": 0, "paraphrase": 1}

    def _spell(self, word: str, initial: bool) -> Spelling:
        return tuple(self.vocabulary.open_ids(split_tokens(word))), 0.0

    def _side(self, texts: Sequence[Tensor]) -> tuple[Tensor, Tensor]:
        end = self.table[BOUNDARY, None]
        vectors = pad_sequence([torch.cat([text, end]) for text in texts], batch_first=True)
        return vectors, self.tensor(range(vectors.shape[1])) <= self.tensor(list(map(len, texts)))[:, None]

    def _classify(self, texts: Texts) -> Tensor:
        first, second = zip(*texts, strict=True)
        return self.network(*self._side(first), *self._side(second)).log_softmax(-1)
