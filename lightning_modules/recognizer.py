"""Trains the paraphrase recognizer."""

from torch import Tensor
from torch.nn.functional import cross_entropy
from torchmetrics import MeanMetric
from torchmetrics.classification import BinaryAccuracy

from g2lc.lightning_modules.trainable import Schedule, Trainable
from g2lc.models.networks.multiway import MultiwayNetwork, MultiwayShape
from g2lc.models.vocabulary import PAD


class RecognizerModule(Trainable):
    """Trains the recognizer by cross-entropy, on the batches of `PairDataModule`."""

    def __init__(self, vocabulary_size: int, shape: MultiwayShape, schedule: Schedule) -> None:
        super().__init__(schedule, accuracy=BinaryAccuracy(), nll=MeanMetric())
        self.network = MultiwayNetwork(vocabulary_size, shape)

    def _logits(self, batch: list[Tensor]) -> Tensor:
        sides = [(self.network.embedding(ids.clamp(min=0)), ids != PAD) for ids in batch[:2]]
        return self.network(*sides[0], *sides[1])

    def training_step(self, batch: list[Tensor], batch_idx: int) -> Tensor:
        nll = cross_entropy(self._logits(batch), batch[2][:, 0])
        self.log("train/nll", nll, prog_bar=True)
        return nll

    def validation_step(self, batch: list[Tensor], batch_idx: int) -> None:
        logits, labels = self._logits(batch), batch[2][:, 0]
        self.scores["accuracy"].update(logits.argmax(1), labels)
        self.scores["nll"].update(cross_entropy(logits, labels, reduction="none"))
