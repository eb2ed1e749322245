"""The generators that are Transformers."""

from abc import abstractmethod

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, logsigmoid

from g2lc.models.networks.attention import Context, EncoderDecoder, Layer, Sentences, sinusoids
from g2lc.models.networks.seq2seq import GeneratorShape, Seq2SeqNetwork
from g2lc.models.vocabulary import PAD

_COMMON = 100  # the words of a template are among so many of the commonest
_PHRASE_REACH = 1


class AttentionSeq2Seq(Seq2SeqNetwork):
    """A generator whose decoder attends to the words that it has read."""

    @abstractmethod
    def decode(self, vectors: Tensor, context: Context, encoded: Tensor, source: Tensor) -> Tensor:
        """[n, time, width] -> features [n, time, ...]."""

    def forward(self, vectors: Tensor, encoded: Tensor, source: Tensor) -> Tensor:
        return self.decode(vectors, Sentences(vectors), encoded, source)

    def placed(self, vectors: Tensor, positions: Tensor) -> Tensor:
        return self.dropout(self.norm(vectors) + sinusoids(positions, self.shape.width).to(vectors.dtype))


class TransformerNetwork(AttentionSeq2Seq):
    """The Transformer (Vaswani et al. 2017). It cannot copy."""

    def __init__(self, size: int, shape: GeneratorShape) -> None:
        super().__init__(size, shape)
        self.body = EncoderDecoder(shape)

    def encode(self, source: Tensor) -> Tensor:
        vectors = self.embedding(source.clamp(min=0))
        return self.body.encode(self.placed(vectors, Sentences(vectors).positions), source != PAD)

    def decode(self, vectors: Tensor, context: Context, encoded: Tensor, source: Tensor) -> Tensor:
        states = self.body.decode(self.placed(vectors, context.positions), context, encoded, source != PAD)
        return self.features(states, source)


class DnpgNetwork(AttentionSeq2Seq):
    """DNPG (Li et al. 2019): one Transformer for a sentence's template, and one for the phrases in it.

    The separator gives each word's probability of being sentence-level. That level sees only such words, counts only
    them in its positions, and attends anywhere. The phrase level attends to neighbours, and may copy. The aggregator
    weighs the two for the next word.
    """

    def __init__(self, size: int, shape: GeneratorShape) -> None:
        super().__init__(size, shape)
        width = shape.width
        self.separator_layer, self.separator = Layer(shape, False, _PHRASE_REACH), nn.Linear(width, 1)
        self.sentences, self.phrases = EncoderDecoder(shape), EncoderDecoder(shape, _PHRASE_REACH)
        self.slot = nn.Parameter(torch.randn(width))  # what the sentence level sees of a phrase's word
        self.aggregator, self.point, self.copies = (
            nn.Linear(2 * width, 1),
            nn.Linear(2 * width, width),
            nn.Linear(width, 1),
        )
        self.levels_norm = nn.LayerNorm(width)

    def separate(self, vectors: Tensor, context: Context) -> Tensor:
        """Each word's logit of being sentence-level, [n, time, 1]."""
        return self.separator(self.separator_layer(self.norm(vectors), context)).float()

    def _levels(self, vectors: Tensor, context: Context) -> tuple[Tensor, Tensor]:
        """The inputs of the sentence level and of the phrase level."""
        template = self.separate(vectors, context).sigmoid().to(vectors.dtype)
        seen, visible, positions = context.seen(template)
        counted = ((visible & (positions[:, None] <= context.positions[:, :, None])) * seen.mT).sum(-1)
        words = template * self.norm(vectors) + (1 - template) * self.slot
        return self.dropout(words + sinusoids(counted, self.shape.width)), self.placed(vectors, context.positions)

    def encode(self, source: Tensor) -> Tensor:
        vectors, mask = self.embedding(source.clamp(min=0)), source != PAD
        upper, lower = self._levels(vectors, Sentences(vectors, mask))
        return torch.cat([self.sentences.encode(upper, mask), self.phrases.encode(lower, mask)], -1)

    def _decode(self, vectors: Tensor, context: Context, encoded: Tensor, source: Tensor) -> tuple[Tensor, Tensor]:
        """The features, and the aggregator's logit that the next word is sentence-level."""
        inputs, memories, mask = self._levels(vectors, context), encoded.chunk(2, -1), source != PAD
        upper = self.levels_norm(self.sentences.decode(inputs[0], context, memories[0], mask))
        lower = self.levels_norm(self.phrases.decode(inputs[1], context, memories[1], mask))
        level = self.aggregator(both := torch.cat([upper, lower], -1)).float()
        copy = self.pointer(self.point(both) / 4, memories[1][..., : self.shape.width], source)
        copied = (logsigmoid(-level) + logsigmoid(self.copies(lower).float())).clamp(max=-1e-6)
        state = level.sigmoid() * upper + (1 - level.sigmoid()) * lower
        return self.features(state, source, (-copied.expm1()).log() - copied, copy), level

    def decode(self, vectors: Tensor, context: Context, encoded: Tensor, source: Tensor) -> Tensor:
        return self._decode(vectors, context, encoded, source)[0]

    def read(self, batch: list[Tensor], progress: float) -> tuple[Tensor, Tensor | float]:
        """Weak supervision, which fades: a word is phrase-level if it is not common, and both sentences have it."""
        source, targets = batch[:2]
        vectors, own = self.shifted(targets), self.embedding(source.clamp(min=0))
        features, level = self._decode(vectors, Sentences(vectors), self.encode(source), source)
        shared = (source[:, :, None] == targets[:, None]) & (source >= _COMMON)[:, :, None]
        guesses = (
            (self.separate(own, Sentences(own, source != PAD)), ~shared.any(2), source),
            (level, ~shared.any(1), targets),
        )
        losses = (
            binary_cross_entropy_with_logits(logits[..., 0], labels.float(), (ids != PAD).float(), reduction="sum")
            for logits, labels, ids in guesses
        )
        return features, (1 - progress) * sum(losses)
