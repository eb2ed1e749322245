"""Trains the sentence VAE."""

from dataclasses import dataclass

import torch
from torch import Tensor
from torchmetrics import MeanMetric

from g2lc.lightning_modules.trainable import Schedule, Trainable, WordPerplexity
from g2lc.models.networks.vae import VaeNetwork, VaeShape, gaussian_kl
from g2lc.models.vocabulary import PAD, UNKNOWN
from g2lc.support.settings import Amount, Share


@dataclass(frozen=True)
class VaeLoss:
    """The `loss` section of a VAE's recipe.

    A code needs a high KL to keep a sentence's topic, so the KL term stays well below its full weight.
    """

    kl_weight: Amount = 0.1
    annealing: Share = 0.5  # the share of the budget over which that weight rises from 0
    word_dropout: Share = 0.2  # of the decoder's inputs


class VaeModule(Trainable):
    """Trains the VAE on its evidence lower bound.

    Takes the batches of `SentenceDataModule`. Its perplexity is that of rebuilding a sentence from its code.
    """

    def __init__(self, vocabulary_size: int, shape: VaeShape, schedule: Schedule, loss: VaeLoss) -> None:
        super().__init__(schedule, perplexity=WordPerplexity(), kl=MeanMetric())
        self.network, self.loss = VaeNetwork(vocabulary_size, shape), loss

    def _read(self, ids: Tensor) -> tuple[Tensor, Tensor]:
        """The loss of each token, and each sentence's KL divergence from the prior."""
        network, inputs, targets = self.network, ids[:, :-1].clamp(min=0), ids[:, 1:]
        mask = targets != PAD
        mean, log_spread = (part.float() for part in network.encode(targets.clamp(min=0), mask))
        if self.training:
            dropped = torch.rand(inputs.shape, device=inputs.device) < self.loss.word_dropout
            inputs = torch.cat([inputs[:, :1], inputs.masked_fill(dropped, UNKNOWN)[:, 1:]], 1)
        hidden = network(network.embedding(inputs), mean + log_spread.exp() * torch.randn_like(mean))
        kl = gaussian_kl(mean, log_spread)
        return network.nll(hidden[mask], targets[mask]), kl

    def training_step(self, batch: list[Tensor], batch_idx: int) -> Tensor:
        nll, kl = self._read(batch[0])
        self.log_dict({"train/nll": nll.mean(), "train/kl": kl.mean()}, prog_bar=True)
        weight = self.loss.kl_weight * min(1.0, self.progress() / max(self.loss.annealing, 1e-9))
        return nll.sum() / len(kl) + weight * kl.mean()

    def validation_step(self, batch: list[Tensor], batch_idx: int) -> None:
        nll, kl = self._read(batch[0])
        self.scores["perplexity"].update(nll)
        self.scores["kl"].update(kl)
