"""The DataModule of the language model and the VAE."""

import random
from collections.abc import Iterator
from itertools import islice

from g2lc.data.training.corpus import open_corpus, read_shards
from g2lc.data.training.datamodule import DataSettings, Example, StreamDataModule
from g2lc.data.training.readers import SentenceReader
from g2lc.data.training.vocabulary import train_vocabulary
from g2lc.errors import ConfigError, DataError
from g2lc.models.vocabulary import BOUNDARY, MIDWAY, tokenise


class SentenceDataModule(StreamDataModule[str]):
    """Batches of single sentences.

    A batch is one tensor of token ids, with a boundary at each end of each sentence.

    A share of the training sentences, `chains`, start at a random word instead, after `MIDWAY`.
    """

    def __init__(self, settings: DataSettings, backward: bool = False, chains: float = 0.0) -> None:
        super().__init__(settings)
        if settings.columns or settings.labels or settings.threshold is not None:
            raise ConfigError("`data.columns`, `data.labels` and `data.threshold` are only for models of pairs")
        self.backward, self.chains = backward, chains
        self.corpus = open_corpus(settings.source, SentenceReader())
        self.valid = list(islice(read_shards(self.corpus.valid), settings.valid_sentences))
        if not self.valid or next(read_shards(self.corpus.train), None) is None:
            raise DataError(f"{settings.source} has too few sentences to train and validate on")
        sample = islice(read_shards(self.corpus.train), settings.vocabulary_sentences)
        self.vocabulary = train_vocabulary(sample, settings.vocabulary)

    def epoch(self, number: int, part: int, parts: int) -> Iterator[str]:
        return read_shards(self.corpus.train, part, parts, seed=number)

    def encode(self, item: str, rng: random.Random | None) -> Example:
        ids = self.vocabulary.ids(tokenise(item))[:: -1 if self.backward else 1]
        if rng is None:
            return ([BOUNDARY, *ids, BOUNDARY],)
        cut = rng.randrange(len(ids)) if ids and self.chains and rng.random() < self.chains else None
        return ([BOUNDARY if cut is None else MIDWAY, *ids[cut:], BOUNDARY][: self.settings.max_tokens + 2],)
