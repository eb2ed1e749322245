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

from g2lc.data.training.labels import Meaning
from g2lc.errors import ConfigError, DataError
from g2lc.models.vocabulary import PAD, Vocabulary
from g2lc.support.settings import Count, Size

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
    columns: tuple[str, ...] | None = None  # of pairs: the two sentences', and perhaps the label's
    labels: dict[Any, Meaning] | None = None  # what each of the data's own labels means
    threshold: float | None = None  # the lowest score of a positive pair

    def __post_init__(self) -> None:
        if self.columns is not None and not 2 <= len(set(self.columns)) == len(self.columns) <= 3:
            raise ConfigError("`data.columns` takes two columns of sentences, and perhaps a third of labels")


def _padded(rows: Sequence[list[int]]) -> Tensor:
    longest = max(map(len, rows))
    return torch.tensor([row + [PAD] * (longest - len(row)) for row in rows])


def _groups(examples: list[Example], size: int) -> list[list[Example]]:
    """Divide examples into groups of like length."""
    examples = sorted(examples, key=lambda parts: (max(map(len, parts)), len(parts[0])))
    return [examples[start : start + size] for start in range(0, len(examples), size)]


def _batch(group: list[Example]) -> list[Tensor]:
    return [_padded(part) for part in zip(*group, strict=True)]


class StreamDataModule(LightningDataModule, Generic[T]):
    """The base class of DataModules that stream their items.

    A subclass sets `vocabulary` and `valid`, and says how items are read and encoded.
    """

    vocabulary: Vocabulary
    valid: Sequence[T]
    report: Sequence[str] = ()  # lines that tell the user how the data was read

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
        examples = [self.encode(item, None) for item in mine]
        batches: Any = [_batch(group) for group in _groups(examples, self.settings.batch)]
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
        info = get_worker_info()
        workers = info.num_workers if info else 1
        # The loader asks its workers in turn, from the first. So the first takes the share whose turn it is.
        next_batch = self.done + (info.id if info else 0)
        batches_done, share = divmod(next_batch, workers)
        return self._batches(self._epochs(self.rank * workers + share, self.ranks * workers), batches_done)

    def _batches(self, items: Iterator[Any], done: int) -> Iterator[list[Tensor]]:
        """Yield the batches after the first `done`, shuffled within each window.

        With each batch, one batch's worth of the next window is read and encoded. If a window were filled at once,
        all workers would do that at the same step, and the device would wait for them.
        """
        size = self.data.settings.batch
        window = self.data.settings.window
        windows_done, batches_done = divmod(done, window)
        items = islice(items, windows_done * window * size, None)
        rng = random.Random(windows_done)
        examples: list[Example] = []
        for number in count(windows_done):
            examples += [self.data.encode(item, rng) for item in islice(items, window * size - len(examples))]
            groups = _groups(examples, size)
            rng.shuffle(groups)
            rng = random.Random(number + 1)
            examples = []
            for group in groups[batches_done:]:
                yield _batch(group)
                examples += [self.data.encode(item, rng) for item in islice(items, size)]
            batches_done = 0

    def _epochs(self, part: int, parts: int) -> Iterator[Any]:
        for number in count():
            items = self.data.epoch(number, part, parts)
            if (first := next(items, None)) is None:
                raise DataError(f"{self.data.settings.source} has too few sentences for {parts} readers")
            yield first
            yield from items
