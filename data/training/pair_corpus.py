"""A data set of pairs, held in memory: its splits, and a report of how it was read."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, islice

from g2lc.data.training.corpus import is_held_out, open_splits
from g2lc.data.training.datamodule import DataSettings
from g2lc.data.training.labels import LabelRules
from g2lc.data.training.layout import Layout
from g2lc.data.training.readers import Pair, RawPairReader, label_pairs
from g2lc.errors import DataError


@dataclass(frozen=True)
class PairCorpus:
    """The pairs to train and to validate on."""

    train: list[Pair]
    valid: list[Pair]
    is_held_out: bool  # whether `valid` was taken from the training data
    skipped: int  # pairs that lack a label or a sentence
    layouts: list[Layout]

    def counts(self) -> str:
        """Return how many pairs of each kind were read, in words."""
        classes = Counter(pair.positive for pair in chain(self.train, self.valid))
        return f"{classes[True]:,} positive, {classes[False]:,} negative and {self.skipped:,} skipped pairs"

    def columns(self) -> str:
        """Return which columns were read, in words."""
        return "; ".join(map(_describe, self.layouts))

    def splits_with(self, classes: Collection[bool]) -> tuple[list[Pair], list[Pair]]:
        """Return the training and the validation pairs, such that both have these classes if the data allows.

        Where labels alternate, the rows that are held out at a fixed interval are all of one class. Then the same
        share of each class is held out instead.
        """
        in_train = {pair.positive for pair in self.train}.intersection(classes)
        in_valid = {pair.positive for pair in self.valid}.intersection(classes)
        if not self.is_held_out or in_train == in_valid:
            return self.train, self.valid
        train: list[Pair] = []
        valid: list[Pair] = []
        for positive in (True, False):
            kept, held = _hold_out(pair for pair in chain(self.train, self.valid) if pair.positive == positive)
            train += kept
            valid += held
        return train, valid


def read_pair_corpus(settings: DataSettings) -> PairCorpus:
    """Read each file or shard of the data once, and interpret the labels of all of them together."""
    splits = open_splits(settings.source, RawPairReader(settings.columns))
    raw_shards = [list(shard()) for shard in (*splits.train, *splits.valid)]
    raw_pairs = list(chain.from_iterable(raw_shards))
    layouts = list(dict.fromkeys(raw.layout for raw in raw_pairs))
    has_label_rules = bool(settings.labels) or settings.threshold is not None
    if has_label_rules and all(layout.label is None for layout in layouts):
        raise DataError(f"{settings.source} has no column of labels for `data.labels` or `data.threshold` to read")
    pairs = label_pairs(raw_pairs, LabelRules(settings.labels, settings.threshold))
    remaining = iter(pairs)
    shards = [list(filter(None, islice(remaining, len(raw_shard)))) for raw_shard in raw_shards]
    train_shards = shards[: len(splits.train)]
    valid = _joined(shards[len(splits.train) :])
    if not splits.valid:
        train_shards[0], valid = _hold_out(train_shards[0])
    return PairCorpus(_joined(train_shards), valid, not splits.valid, pairs.count(None), layouts)


def _joined(shards: Sequence[list[Pair]]) -> list[Pair]:
    return list(chain.from_iterable(shards))


def _hold_out(pairs: Iterable[Pair]) -> tuple[list[Pair], list[Pair]]:
    """Divide pairs into those to train on and those to validate on."""
    train, valid = [], []
    for index, pair in enumerate(pairs):
        if is_held_out(index):
            valid.append(pair)
        else:
            train.append(pair)
    return train, valid


def _describe(layout: Layout) -> str:
    parts = [f"{layout.first!r} and {layout.second!r}"]
    if layout.label is not None:
        parts.append(f"labelled by {layout.label!r}")
    elif layout.negatives:
        parts.append(f"with negatives in {', '.join(map(repr, layout.negatives))}")
    else:
        parts.append("with no labels, so all are paraphrases")
    if layout.unused:
        parts.append(f"not using {', '.join(map(repr, layout.unused))}")
    return ", ".join(parts)
