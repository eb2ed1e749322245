"""Trains the paraphrase generators."""

from torch import Tensor

from g2lc.lightning_modules.trainable import Schedule, Trainable, WordPerplexity
from g2lc.models.networks.seq2seq import Seq2SeqNetwork
from g2lc.models.vocabulary import PAD


class GeneratorModule(Trainable):
    """Trains a generator by maximum likelihood and its architecture's own loss, on the batches of `PairDataModule`."""

    def __init__(self, network: Seq2SeqNetwork, schedule: Schedule) -> None:
        super().__init__(schedule, perplexity=WordPerplexity())
        self.network = network

    def _read(self, batch: list[Tensor]) -> tuple[Tensor, Tensor | float]:
        (features, own), mask = self.network.read(batch, min(1.0, self.progress())), batch[1] != PAD
        return self.network.nll(features[mask], batch[1][mask]), own

    def training_step(self, batch: list[Tensor], batch_idx: int) -> Tensor:
        nll, own = self._read(batch)
        self.log("train/nll", nll.mean(), prog_bar=True)
        return (nll.sum() + own) / len(batch[0])

    def validation_step(self, batch: list[Tensor], batch_idx: int) -> None:
        self.scores["perplexity"].update(self._read(batch)[0])
