"""What the DataModules share: batches of like length, sharded over ranks and workers, that resume."""

import random
import zlib
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count, islice
from typing import Any, Generic, TypeVar

import torch
from pytorch_lightning import LightningDataModule
from torch import Tensor
from torch.utils.data import DataLoader, IterableDataset, get_worker_info

from g2lc.errors import DataError
from g2lc.models.vocabulary import PAD, Vocabulary
from g2lc.settings import Count, Size

T = TypeVar("T")
Example = tuple[list[int], ...]  # each part becomes one padded tensor of a batch


@dataclass(frozen=True)
class DataSettings:
    """The `data` section of a training recipe."""

    source: str
    vocabulary: Size = 17_000
    vocabulary_sentences: Size = 2_000_000  # the vocabulary is counted on this many, at most
    valid_sentences: Size = 10_000
    batch: Size = 64  # on each device
    window: Size = 200  # batches that are sorted by length and shuffled together
    max_tokens: Size = 80  # longer training sentences are cut
    workers: Count = 0


def _padded(rows: Sequence[list[int]]) -> Tensor:
    longest = max(map(len, rows))
    return torch.tensor([row + [PAD] * (longest - len(row)) for row in rows])


def _batches(examples: list[Example], size: int) -> list[list[Tensor]]:
    examples = sorted(examples, key=lambda parts: (max(map(len, parts)), len(parts[0])))
    groups = (examples[start : start + size] for start in range(0, len(examples), size))
    return [[_padded(part) for part in zip(*group, strict=True)] for group in groups]


class StreamDataModule(LightningDataModule, Generic[T]):
    """The base class of DataModules that stream their items.

    A subclass sets `vocabulary` and `valid`, and says how items are read and encoded.
    """

    vocabulary: Vocabulary
    valid: Sequence[T]

    def __init__(self, settings: DataSettings) -> None:
        super().__init__()
        self.settings = settings
        self._done = 0

    @abstractmethod
    def epoch(self, number: int, part: int, parts: int) -> Iterator[T]:
        """One of `parts` disjoint shares of the training items."""

    @abstractmethod
    def encode(self, item: T, rng: random.Random | None) -> Example:
        """With `rng` for training, which may vary the item, and without for validation."""

    def _rank(self) -> tuple[int, int]:
        return (self.trainer.global_rank, self.trainer.world_size) if self.trainer else (0, 1)

    def train_dataloader(self) -> DataLoader[list[Tensor]]:
        return DataLoader(_Stream(self, *self._rank(), self._done), batch_size=None, num_workers=self.settings.workers)

    def val_dataloader(self) -> DataLoader[list[Tensor]]:
        rank, ranks = self._rank()
        mine = self.valid[rank::ranks] or self.valid[:1]  # every rank must have a batch
        batches: Any = _batches([self.encode(item, None) for item in mine], self.settings.batch)
        return DataLoader(batches, batch_size=None)

    def _checksum(self) -> int:
        return zlib.crc32("\n".join(self.vocabulary.tokens).encode(errors="replace"))

    def state_dict(self) -> dict[str, Any]:
        return {"batches": self.trainer.global_step if self.trainer else 0, "vocabulary": self._checksum()}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        if state_dict["vocabulary"] != self._checksum():
            raise DataError(f"{self.settings.source} has changed since the checkpoint; restore it, or use another OUT")
        self._done = state_dict["batches"]

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"trainer": None}  # a spawned worker gets the data, and not the Trainer


@dataclass
class _Stream(IterableDataset[list[Tensor]]):
    """Endless, so that ranks with shares of unequal size never wait for one another."""

    data: StreamDataModule[Any]
    rank: int
    ranks: int
    done: int  # batches that this rank saw before a resume

    def __iter__(self) -> Iterator[list[Tensor]]:
        info, settings = get_worker_info(), self.data.settings
        worker, workers = (info.id, info.num_workers) if info else (0, 1)
        items = self._epochs(self.rank * workers + worker, self.ranks * workers)
        windows_done, batches_done = divmod(self.done // workers, settings.window)
        for number in count():
            window = list(islice(items, settings.window * settings.batch))
            if number >= windows_done:
                rng = random.Random(number)
                batches = _batches([self.data.encode(item, rng) for item in window], settings.batch)
                rng.shuffle(batches)
                yield from batches[batches_done if number == windows_done else 0 :]

    def _epochs(self, part: int, parts: int) -> Iterator[Any]:
        for number in count():
            items = self.data.epoch(number, part, parts)
            if (first := next(items, None)) is None:
                raise DataError(f"{self.data.settings.source} has too few sentences for {parts} readers")
            yield first
            yield from items
