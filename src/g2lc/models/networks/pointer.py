"""The pointer-generator network (See et al. 2017): a paraphraser that may copy any word of its source."""

import torch
from torch import Tensor, nn

from g2lc.models.networks.recurrent import BiRNN, lstm_step, run_rnn
from g2lc.models.networks.seq2seq import GeneratorShape, RecurrentSeq2Seq
from g2lc.models.vocabulary import PAD, UNKNOWN


class PointerNetwork(RecurrentSeq2Seq):
    """Two LSTMs with attention after each. The second reads what the first attended to, in place of coverage."""

    def __init__(self, size: int, shape: GeneratorShape) -> None:
        super().__init__(size, shape)
        width, softmax, output_norm = shape.width, self.softmax, self.output_norm
        del self.softmax, self.output_norm  # a checkpoint's optimiser knows the parameters by their order
        self.source_norm, self.output_norm = nn.LayerNorm(width), output_norm
        self.encoder = BiRNN(nn.LSTM, width, width + width % 2)
        self.lower, self.upper = (nn.LSTM(width, width, batch_first=True) for _ in range(2))
        self.look, self.point = nn.Linear(width, width), nn.Linear(width, width)
        self.combine, self.generate = nn.Linear(2 * width, width), nn.Linear(2 * width, 1)
        self.softmax = softmax

    def encode(self, source: Tensor) -> Tensor:
        vectors = self.embedded(source)
        return self.source_norm(self.encoder(vectors, source != PAD)[..., : self.shape.width] + 0.2 * vectors)

    def _between(self, lower: Tensor, encoded: Tensor, source: Tensor) -> Tensor:
        return lower + 0.5 * self.pointer(self.look(lower), encoded, source) @ encoded

    def _features(self, state: Tensor, encoded: Tensor, source: Tensor) -> Tensor:
        copy = self.pointer(self.point(state), encoded, source)
        both = torch.cat([state, copy @ encoded], -1)
        return self.features(self.combine(both) + state, source, self.generate(both), copy)

    def forward(self, vectors: Tensor, encoded: Tensor, source: Tensor) -> Tensor:
        between = self._between(run_rnn(self.lower, self.dropout(self.norm(vectors))), encoded, source)
        return self._features(between + run_rnn(self.upper, between), encoded, source)

    def first_state(self, encoded: Tensor, source: Tensor) -> Tensor:
        return encoded.new_zeros(len(encoded), 4, self.shape.width)

    def step(self, vectors: Tensor, state: Tensor, encoded: Tensor, source: Tensor) -> tuple[Tensor, Tensor]:
        before = state.unbind(1)
        lower = lstm_step(self.lower, self.norm(vectors), before[:2])
        between = self._between(lower[0][:, None], encoded, source)
        upper = lstm_step(self.upper, between[:, 0], before[2:])
        return self._features(between + upper[0][:, None], encoded, source)[:, 0], torch.stack([*lower, *upper], 1)


class MultitaskNetwork(PointerNetwork):
    """MTL (Domhan and Hieber 2017): the lower LSTM, which sees no source, is also a language model.

    A batch's fourth part holds the target domain's sentences for it.
    """

    def __init__(self, size: int, shape: GeneratorShape) -> None:
        super().__init__(size, shape)
        self.language_norm = nn.LayerNorm(shape.width)

    def language_nll(self, sentences: Tensor) -> Tensor:
        """The loss of each token under the lower LSTM alone."""
        states, mask = run_rnn(self.lower, self.dropout(self.norm(self.shifted(sentences)))), sentences != PAD
        targets = sentences.masked_fill(sentences >= self.size, UNKNOWN)[mask]
        return self.softmax.nll(self.language_norm(states[mask]).float(), self.embedding.weight, targets)

    def read(self, batch: list[Tensor], progress: float) -> tuple[Tensor, Tensor | float]:
        return super().read(batch, progress)[0], self.language_nll(batch[3]).sum() if self.training else 0.0
