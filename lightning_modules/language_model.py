"""Trains the LSTM language model."""

from torch import Tensor
from torchmetrics import MeanMetric

from g2lc.lightning_modules.trainable import Schedule, Trainable, WordPerplexity
from g2lc.models.networks.lstm import LstmNetwork, LstmShape
from g2lc.models.vocabulary import BOUNDARY, PAD, UNKNOWN


class LanguageModelModule(Trainable):
    """Trains the LSTM by maximum likelihood, on the batches of `SentenceDataModule`."""

    def __init__(self, vocabulary_size: int, shape: LstmShape, schedule: Schedule) -> None:
        super().__init__(schedule, perplexity=WordPerplexity(), unknown=MeanMetric())
        self.network = LstmNetwork(vocabulary_size, shape)

    def _read(self, ids: Tensor) -> tuple[Tensor, Tensor]:
        """The loss of each real token, and those tokens."""
        inputs, targets = ids[:, :-1].clamp(min=0), ids[:, 1:]
        hidden, mask = self.network(self.network.embedding(inputs)), targets != PAD
        return self.network.nll(hidden[mask], targets[mask]), targets[mask]

    def training_step(self, batch: list[Tensor], batch_idx: int) -> Tensor:
        nll, _ = self._read(batch[0])
        self.log("train/nll", nll.mean(), prog_bar=True)
        # Batches hold sentences of like length: a mean over tokens would favour the short ones' words.
        return nll.sum() / len(batch[0])

    def validation_step(self, batch: list[Tensor], batch_idx: int) -> None:
        nll, targets = self._read(batch[0])
        self.scores["perplexity"].update(nll)
        self.scores["unknown"].update((targets[targets != BOUNDARY] == UNKNOWN).float())
