"""Generators of stacked LSTMs with no attention: the decoder starts from the encoder's last state."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from g2lc.models.networks.recurrent import lstm_step, run_rnn
from g2lc.models.networks.seq2seq import GeneratorShape, RecurrentSeq2Seq
from g2lc.models.networks.vae import gaussian_kl
from g2lc.models.vocabulary import PAD

_ANNEALING = 0.5  # the share of the training over which the KL term rises to its full weight


class LstmStack(nn.ModuleList):
    """LSTM layers, where the input of each pair is added to its output. A state is [n, 2 * layers, width]."""

    def __init__(self, shape: GeneratorShape) -> None:
        super().__init__(nn.LSTM(shape.width, shape.width, batch_first=True) for _ in range(shape.layers))

    def forward(self, vectors: Tensor, state: Tensor | None = None) -> list[Tensor]:
        """Each layer's outputs, [batch, time, width]."""
        outputs = [vectors]
        for index, layer in enumerate(self):
            own = None if state is None else state[:, 2 * index : 2 * index + 2].transpose(0, 1).contiguous()
            found = run_rnn(layer, outputs[-1], None if own is None else (own[:1], own[1:]))
            outputs.append(found + outputs[-2] if index % 2 else found)
        return outputs[1:]

    def step(self, vectors: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
        outputs, before, after = [vectors], state.unbind(1), list[Tensor]()
        for index, layer in enumerate(self):
            after += lstm_step(layer, outputs[-1], before[2 * index : 2 * index + 2])
            outputs.append(after[-2] + outputs[-2] if index % 2 else after[-2])
        return outputs[-1], torch.stack(after, 1)


def _last(layers: Sequence[Tensor], ids: Tensor) -> Tensor:
    """The layers' outputs at each sentence's end, side by side."""
    return torch.cat(list(layers), -1)[torch.arange(len(ids), device=ids.device), (ids != PAD).sum(1) - 1]


class ResidualLstmNetwork(RecurrentSeq2Seq):
    """The stacked residual LSTM (Prakash et al. 2016)."""

    def __init__(self, size: int, shape: GeneratorShape) -> None:
        super().__init__(size, shape)
        self.encoder, self.decoder = LstmStack(shape), LstmStack(shape)
        self.bridge_norm = nn.LayerNorm(shape.width)

    def encode(self, source: Tensor) -> Tensor:
        return torch.cat(self.encoder(self.embedded(source)), -1)

    def first_state(self, encoded: Tensor, source: Tensor) -> Tensor:
        """Each layer's last output, as its cell and, squashed, as its output."""
        cells = self.bridge_norm(_last([encoded], source).unflatten(1, (self.shape.layers, -1))).float()
        return torch.stack([cells.tanh(), cells], 2).flatten(1, 2)

    def _inputs(self, vectors: Tensor, encoded: Tensor, source: Tensor) -> Tensor:
        return self.dropout(self.norm(vectors))

    def forward(self, vectors: Tensor, encoded: Tensor, source: Tensor) -> Tensor:
        return self._decoded(self._inputs(vectors, encoded, source), encoded, source)

    def _decoded(self, inputs: Tensor, encoded: Tensor, source: Tensor) -> Tensor:
        return self.features(self.decoder(inputs, self.first_state(encoded, source))[-1], source)

    def step(self, vectors: Tensor, state: Tensor, encoded: Tensor, source: Tensor) -> tuple[Tensor, Tensor]:
        output, state = self.decoder.step(self._inputs(vectors[:, None], encoded, source)[:, 0], state)
        return self.features(output[:, None], source)[:, 0], state


class VaeSvgNetwork(ResidualLstmNetwork):
    """VAE-SVG-eq (Gupta et al. 2018): a conditional VAE whose one encoder of the source serves both its sides.

    In training the code comes from both sentences. Otherwise it is the prior's mean, which is zero.
    """

    def __init__(self, size: int, shape: GeneratorShape) -> None:
        super().__init__(size, shape)
        self.target_encoder = LstmStack(shape)
        self.posterior = nn.Linear(shape.layers * shape.width, 2 * shape.latent)
        self.from_code = nn.Linear(shape.latent, shape.width, bias=False)
        self.from_source = nn.Linear(shape.layers * shape.width, shape.width)

    def _inputs(self, vectors: Tensor, encoded: Tensor, source: Tensor) -> Tensor:
        return super()._inputs(vectors, encoded, source) + self.from_source(_last([encoded], source))[:, None]

    def code(self, encoded: Tensor, source: Tensor, targets: Tensor) -> tuple[Tensor, Tensor]:
        """The posterior's mean and the logarithm of its standard deviation."""
        read = self.target_encoder(self.embedded(targets), self.first_state(encoded, source))
        mean, log_spread = self.posterior(_last(read, targets)).float().chunk(2, -1)
        return mean, log_spread

    def read(self, batch: list[Tensor], progress: float) -> tuple[Tensor, Tensor | float]:
        if not self.training:
            return super().read(batch, progress)
        source, targets = batch[:2]
        mean, log_spread = self.code(encoded := self.encode(source), source, targets)
        drawn = self.from_code(mean + log_spread.exp() * torch.randn_like(mean))[:, None]
        features = self._decoded(self._inputs(self.shifted(targets), encoded, source) + drawn, encoded, source)
        return features, min(1.0, progress / _ANNEALING) * gaussian_kl(mean, log_spread).sum()
