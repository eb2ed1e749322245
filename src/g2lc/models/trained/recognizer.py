"""The trained paraphrase recognizer as a frozen classifier of pairs."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from g2lc.models.classifier import Classifier, Texts
from g2lc.models.tokens import WordTokens
from g2lc.models.trained.folder import SavedModel
from g2lc.models.vocabulary import BOUNDARY, split_tokens


class MultiwayClassifier(Classifier):
    """The trained multiway attention network as a classifier."""

    _chunk = 192
    _gradient_words = 768

    def __init__(self, name: str, network: Any, stored: SavedModel) -> None:
        super().__init__(name, network.embedding)
        self.network, self.vocabulary = network, stored.vocabulary
        self.labels = {"different": 0, "paraphrase": 1}

    def _tokenize_word(self, word: str, initial: bool) -> WordTokens:
        return tuple(self.vocabulary.open_ids(split_tokens(word))), 0.0

    def _side(self, texts: Sequence[Tensor]) -> tuple[Tensor, Tensor]:
        end = self.embedding_matrix[BOUNDARY, None]
        vectors = pad_sequence([torch.cat([text, end]) for text in texts], batch_first=True)
        return vectors, self.tensor(range(vectors.shape[1])) <= self.tensor(list(map(len, texts)))[:, None]

    def _classify(self, texts: Texts) -> Tensor:
        first, second = zip(*texts, strict=True)
        return self.network(*self._side(first), *self._side(second)).log_softmax(-1)
