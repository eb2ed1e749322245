"""Trains the LSTM language model."""

import torch
from torch import Tensor
from torchmetrics import MeanMetric
from torchmetrics.text import Perplexity

from g2lc.data.sentences import PAD
from g2lc.lightning_modules.trainable import Schedule, Trainable
from g2lc.models.lstm import LstmNetwork, LstmShape
from g2lc.models.vocabulary import BOUNDARY, UNKNOWN


class LanguageModelModule(Trainable):
    """A batch is [sentences, tokens] of ids, with a boundary at each end and padded with `PAD`."""

    def __init__(self, vocabulary_size: int, shape: LstmShape, schedule: Schedule) -> None:
        super().__init__(schedule)
        self.network = LstmNetwork(vocabulary_size, shape)
        self.perplexity = Perplexity()
        self.unknown = MeanMetric()

    def _read(self, batch: Tensor) -> tuple[Tensor, Tensor]:
        """The network's output before each real token [tokens, width], and those tokens."""
        inputs, targets = batch[:, :-1].clamp(min=0), batch[:, 1:]
        hidden = self.network(self.network.embedding(inputs))
        real = targets != PAD
        return hidden[real], targets[real]

    def training_step(self, batch: Tensor, batch_idx: int) -> Tensor:
        nll = self.network.nll(*self._read(batch))
        self.log("train/nll", nll.mean(), prog_bar=True)
        # Batches hold sentences of like length: a mean over tokens would favour the short ones' words.
        return nll.sum() / len(batch)

    def validation_step(self, batch: Tensor, batch_idx: int) -> None:
        hidden, targets = self._read(batch)
        if len(targets):
            # The true word against all others is all that perplexity needs, and spares the full softmax.
            true = -self.network.nll(hidden, targets).float()
            scores = torch.stack([true, torch.log(-torch.expm1(true))], 1)
            self.perplexity.update(scores[None], torch.zeros_like(targets)[None])
            self.unknown.update((targets[targets != BOUNDARY] == UNKNOWN).float())

    def on_validation_epoch_end(self) -> None:
        for name, metric in (("valid/perplexity", self.perplexity), ("valid/unknown", self.unknown)):
            self.log(name, metric.compute(), prog_bar=True, sync_dist=True)
            metric.reset()
