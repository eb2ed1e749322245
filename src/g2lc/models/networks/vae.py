"""The sentence VAE (Bowman et al. 2016)."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from g2lc.models.networks.adaptive_softmax import TiedAdaptiveSoftmax
from g2lc.models.networks.recurrent import BiRNN, lstm_step, run_rnn
from g2lc.support.settings import Size


@dataclass(frozen=True)
class VaeShape:
    """The sizes of the VAE."""

    width: Size = 256
    latent: Size = 96
    bands: tuple[Size, ...] = (500, 1500, 4000, 8000)


class VaeNetwork(nn.Module):
    """An LSTM encoder and decoder with a Gaussian code between them.

    The decoder is given the code at every word, at its input and at its output, so that it cannot ignore it.
    """

    def __init__(self, size: int, shape: VaeShape) -> None:
        super().__init__()
        width = shape.width
        self.shape = shape
        self.embedding = nn.Embedding(size, width)
        self.norm, self.summary_norm, self.output_norm = nn.LayerNorm(width), nn.LayerNorm(width), nn.LayerNorm(width)
        self.encoder = BiRNN(nn.LSTM, width, width + width % 2)
        self.posterior, self.unfold = nn.Linear(width, 2 * shape.latent), nn.Linear(shape.latent, 2 * width)
        self.decoder = nn.LSTM(width, width, batch_first=True)
        self.softmax = TiedAdaptiveSoftmax(size, width, shape.bands)
        nn.init.normal_(self.embedding.weight, std=0.03)

    def encode(self, ids: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        """[batch, time] -> the code's mean and the logarithm of its standard deviation, [batch, latent] each."""
        vectors = self.norm(self.embedding(ids))
        states = self.encoder(vectors, mask)[..., : self.shape.width] + 0.3 * vectors
        mean, log_spread = self.posterior(self.summary_norm((states * mask[..., None]).sum(1))).chunk(2, -1)
        return mean, log_spread / 4 - 1

    def forward(self, vectors: Tensor, codes: Tensor) -> Tensor:
        """Whole sentences: [batch, time, width] -> [batch, time, width]."""
        below, above = self.unfold(codes)[:, None].chunk(2, -1)
        return self.output_norm(run_rnn(self.decoder, self.norm(vectors) + below) + 0.1 * above)

    def step(self, vectors: Tensor, state: Tensor, codes: Tensor) -> tuple[Tensor, Tensor]:
        below, above = self.unfold(codes).chunk(2, -1)
        after = lstm_step(self.decoder, self.norm(vectors) + below, state.unbind(1))
        return self.output_norm(after[0] + 0.1 * above), torch.stack(after, 1)

    def log_probs(self, hidden: Tensor) -> Tensor:
        return self.softmax(hidden, self.embedding.weight)

    def nll(self, hidden: Tensor, targets: Tensor) -> Tensor:
        return self.softmax.nll(hidden, self.embedding.weight, targets)


def gaussian_kl(mean: Tensor, log_spread: Tensor) -> Tensor:
    """Each code's KL divergence from the standard normal prior."""
    return (0.5 * (mean.square() + (2 * log_spread).exp() - 1) - log_spread).sum(1)
