"""The DataModule of the language model."""

import random
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count, islice
from typing import Any

import torch
from pytorch_lightning import LightningDataModule
from torch import Tensor
from torch.utils.data import DataLoader, IterableDataset, get_worker_info

from g2lc.data.corpus import Shard, open_corpus, read_shards
from g2lc.data.vocabulary import train_vocabulary
from g2lc.errors import DataError
from g2lc.models.vocabulary import BOUNDARY, Vocabulary, tokenise
from g2lc.settings import Count, Size

PAD = -100


@dataclass(frozen=True)
class DataSettings:
    source: str
    vocabulary: Size = 17_000
    vocabulary_sentences: Size = 2_000_000  # the vocabulary is counted on this many, at most
    valid_sentences: Size = 10_000
    batch: Size = 64  # sentences, on each device
    window: Size = 200  # batches that are sorted by length and shuffled together
    max_tokens: Size = 80  # longer training sentences are cut
    workers: Count = 0


def _batches(rows: list[list[int]], size: int) -> list[Tensor]:
    """Rows of like length together, each batch [size, longest] and padded with PAD."""
    rows = sorted(rows, key=len)
    groups = (rows[start : start + size] for start in range(0, len(rows), size))
    return [torch.tensor([row + [PAD] * (len(group[-1]) - len(row)) for row in group]) for group in groups]


def _encode(vocabulary: Vocabulary, sentence: str, backward: bool) -> list[int]:
    ids = vocabulary.ids(tokenise(sentence))
    return [BOUNDARY, *(ids[::-1] if backward else ids), BOUNDARY]


@dataclass
class _Stream(IterableDataset[Tensor]):
    """Endless, so that ranks with shares of unequal size never wait for one another."""

    shards: Sequence[Shard]
    vocabulary: Vocabulary
    settings: DataSettings
    backward: bool
    rank: int
    ranks: int
    done: int  # batches that this rank saw before a resume

    def __iter__(self) -> Iterator[Tensor]:
        info, settings = get_worker_info(), self.settings
        worker, workers = (info.id, info.num_workers) if info else (0, 1)
        sentences = self._epochs(self.rank * workers + worker, self.ranks * workers)
        windows_done, batches_done = divmod(self.done // workers, settings.window)
        for number in count():
            window = list(islice(sentences, settings.window * settings.batch))
            if number >= windows_done:
                rows = [_encode(self.vocabulary, s, self.backward)[: settings.max_tokens + 2] for s in window]
                batches = _batches(rows, settings.batch)
                random.Random(number).shuffle(batches)
                yield from batches[batches_done if number == windows_done else 0 :]

    def _epochs(self, part: int, parts: int) -> Iterator[str]:
        for epoch in count():
            sentences = read_shards(self.shards, part, parts, seed=epoch)
            if (first := next(sentences, None)) is None:
                raise DataError(f"{self.settings.source} has too few sentences for {parts} readers")
            yield first
            yield from sentences


class SentenceDataModule(LightningDataModule):
    """Streams batches of token ids, sharded over ranks and workers, and resumes where it stopped."""

    def __init__(self, settings: DataSettings, backward: bool = False) -> None:
        super().__init__()
        self.settings, self.backward = settings, backward
        self.corpus = open_corpus(settings.source)
        self._valid = list(islice(read_shards(self.corpus.valid), settings.valid_sentences))
        if not self._valid or next(read_shards(self.corpus.train), None) is None:
            raise DataError(f"{settings.source} has too few sentences to train and validate on")
        sample = islice(read_shards(self.corpus.train), settings.vocabulary_sentences)
        self.vocabulary = train_vocabulary(sample, settings.vocabulary)
        self._done = 0

    def _rank(self) -> tuple[int, int]:
        return (self.trainer.global_rank, self.trainer.world_size) if self.trainer else (0, 1)

    def train_dataloader(self) -> DataLoader[Tensor]:
        rank, ranks = self._rank()
        stream = _Stream(self.corpus.train, self.vocabulary, self.settings, self.backward, rank, ranks, self._done)
        return DataLoader(stream, batch_size=None, num_workers=self.settings.workers)

    def val_dataloader(self) -> DataLoader[Tensor]:
        rank, ranks = self._rank()
        rows = [_encode(self.vocabulary, sentence, self.backward) for sentence in self._valid[rank::ranks]]
        batches: Any = _batches(rows or [[BOUNDARY, PAD]], self.settings.batch)
        return DataLoader(batches, batch_size=None)

    def _checksum(self) -> int:
        return zlib.crc32("\n".join(self.vocabulary.tokens).encode(errors="replace"))

    def state_dict(self) -> dict[str, Any]:
        return {"batches": self.trainer.global_step if self.trainer else 0, "vocabulary": self._checksum()}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        if state_dict["vocabulary"] != self._checksum():
            raise DataError(f"{self.settings.source} has changed since the checkpoint; restore it, or use another OUT")
        self._done = state_dict["batches"]
