"""The DataModule of the recognizer and the generator."""

import random
from collections.abc import Iterator
from itertools import chain, cycle, islice

from g2lc.data.training.corpus import open_corpus, read_shards
from g2lc.data.training.datamodule import DataSettings, Example, StreamDataModule
from g2lc.data.training.pair_corpus import read_pair_corpus
from g2lc.data.training.readers import Pair, SentenceReader
from g2lc.data.training.vocabulary import train_vocabulary
from g2lc.errors import DataError
from g2lc.models.vocabulary import BOUNDARY, Vocabulary, tokenise


class PairDataModule(StreamDataModule[Pair]):
    """Batches of sentence pairs.

    A batch is the first sentences, the second ones, and the labels [pairs, 1]. Sentences end in a boundary.

    The pairs are held in memory and shuffled. A symmetric pair comes the other way round in every other epoch.
    Where `negatives` are wanted and the data has none, each first sentence also gets another row's second.
    """

    def __init__(self, settings: DataSettings, negatives: bool, vocabulary: Vocabulary | None = None) -> None:
        super().__init__(settings)
        corpus = read_pair_corpus(settings)
        # The vocabulary is counted before the splits are balanced, since a checkpoint is tied to it.
        self.train = _chosen(corpus.train, negatives)
        texts = islice(self._texts(), settings.vocabulary_sentences)
        self.vocabulary = vocabulary or train_vocabulary(texts, settings.vocabulary, True)
        train, valid = corpus.splits_with({True, False} if negatives else {True})
        self.train = _chosen(train, negatives)
        valid = _chosen(valid, negatives)  # which may be sorted by label
        self.valid = random.Random(0).sample(valid, min(len(valid), settings.valid_sentences))
        if not any(pair.positive for pair in self.train) or not self.valid:
            raise DataError(f"{settings.source} has too few paraphrases to train and validate on: {corpus.counts()}")
        self.report = [f"read {corpus.counts()} from {settings.source}", f"columns: {corpus.columns()}"]
        if negatives and all(pair.positive for pair in train):
            self.report.append(
                f"there are no negative pairs to train on, so {len(self.train) - len(train):,} were made by "
                "mismatching rows, from which a recognizer learns little more than the topic"
            )

    def _texts(self) -> Iterator[str]:
        return (text for pair in self.train for text in pair[:2])

    def _ids(self, vocabulary: Vocabulary, text: str) -> list[int]:
        return [*vocabulary.open_ids(tokenise(text)[: self.settings.max_tokens]), BOUNDARY]

    def epoch(self, number: int, part: int, parts: int) -> Iterator[Pair]:
        order = list(range(len(self.train)))
        random.Random(number).shuffle(order)
        for index in order[part::parts]:
            pair = self.train[index]
            turned = pair.symmetric and (index + number) % 2
            yield pair._replace(first=pair.second, second=pair.first) if turned else pair

    def encode(self, item: Pair, rng: random.Random | None) -> Example:
        return self._ids(self.vocabulary, item.first), self._ids(self.vocabulary, item.second), [int(item.positive)]


class MultitaskPairs(PairDataModule):
    """Paraphrases, each with a sentence of the `domain` as a fourth part. The vocabulary is that of both."""

    def __init__(self, settings: DataSettings, domain: str) -> None:
        sentences = read_shards(open_corpus(domain, SentenceReader()).train)
        self.domain = list(islice(sentences, settings.vocabulary_sentences))
        if not self.domain:
            raise DataError(f"{domain} has no sentences")
        super().__init__(settings, negatives=False)

    def _texts(self) -> Iterator[str]:
        return chain.from_iterable(zip(super()._texts(), cycle(self.domain)))

    def encode(self, item: Pair, rng: random.Random | None) -> Example:
        return *super().encode(item, rng), self._ids(self.vocabulary, rng.choice(self.domain) if rng else "")


class RewardedPairs(PairDataModule):
    """Paraphrases in a trained generator's `vocabulary`, with each source in the `recognizer`'s as a fourth part."""

    def __init__(self, settings: DataSettings, vocabulary: Vocabulary, recognizer: Vocabulary) -> None:
        super().__init__(settings, False, vocabulary)
        self.recognizer = recognizer

    def encode(self, item: Pair, rng: random.Random | None) -> Example:
        return *super().encode(item, rng), self._ids(self.recognizer, item.first)


def _chosen(pairs: list[Pair], negatives: bool) -> list[Pair]:
    if not negatives:
        return [pair for pair in pairs if pair.positive]
    if not all(pair.positive for pair in pairs):
        return pairs
    others = random.Random(0).sample(pairs, len(pairs))
    mismatched = ((pair, other) for pair, other in zip(pairs, others, strict=True) if other.second not in pair[:2])
    return pairs + [pair._replace(second=other.second, positive=False) for pair, other in mismatched]
