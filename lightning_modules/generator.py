"""Trains the paraphrase generator."""

from torch import Tensor
from torch.nn.functional import pad

from g2lc.lightning_modules.trainable import Schedule, Trainable, WordPerplexity
from g2lc.models.networks.pointer import PointerNetwork, PointerShape
from g2lc.models.vocabulary import BOUNDARY, PAD


class GeneratorModule(Trainable):
    """Trains a generator by maximum likelihood, on the batches of `PairDataModule`."""

    def __init__(self, vocabulary_size: int, shape: PointerShape, schedule: Schedule) -> None:
        super().__init__(schedule, perplexity=WordPerplexity())
        self.network = PointerNetwork(vocabulary_size, shape)

    def _nll(self, batch: list[Tensor]) -> Tensor:
        network, (source, targets, _) = self.network, batch
        inputs = pad(targets[:, :-1].clamp(min=0), (1, 0), value=BOUNDARY)
        features, mask = network(network.embedding(inputs), network.encode(source), source), targets != PAD
        return network.nll(features[mask], targets[mask])

    def training_step(self, batch: list[Tensor], batch_idx: int) -> Tensor:
        nll = self._nll(batch)
        self.log("train/nll", nll.mean(), prog_bar=True)
        return nll.sum() / len(batch[0])

    def validation_step(self, batch: list[Tensor], batch_idx: int) -> None:
        self.scores["perplexity"].update(self._nll(batch))
