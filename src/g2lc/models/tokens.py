"""From words to a model's own tokens and vectors."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import accumulate

import torch
from torch import Tensor, nn

from g2lc.text.sentence import Sentence, is_mark, spaced

FUZZY = -1  # in place of a token's id
Spelling = tuple[tuple[int, ...], float]  # a word's ids, and what its unknown characters cost


@dataclass(frozen=True)
class Encoding:
    ids: tuple[int, ...]
    owners: tuple[int, ...]  # the position of each token's word
    spelling: float  # in nats, for the characters of unknown words


@dataclass(frozen=True)
class Fuzzy:
    """A word that is not chosen yet: weights over candidates, by which each model mixes its own vectors."""

    position: int
    words: Sequence[str]
    weights: Tensor  # [candidates]: how the words after it read it
    stakes: Tensor  # [candidates]: how much of each candidate's own surprise a language model charges


@dataclass(frozen=True)
class Vectors:
    """A sentence as a model's input, to be differentiated."""

    encoding: Encoding
    values: Tensor  # [tokens, width]
    fuzzy: Fuzzy | None = None


class TokenModel(ABC):
    """A frozen model that tokenises word by word, so that no edit can glue or split a word."""

    gradient_words = 128  # in one backward pass, which keeps every layer's activations

    def __init__(self, name: str, embedding: nn.Module) -> None:
        self.name = name
        self.embedding = embedding
        self.spell = lru_cache(maxsize=1 << 16)(self._spell)
        self._spelt = lru_cache(maxsize=1 << 16)(self._spell_at)

    @abstractmethod
    def _spell(self, word: str, initial: bool) -> Spelling:
        """Tokenise one word, given with the space before it. `initial` words start the sentence."""

    @property
    def device(self) -> torch.device:
        return next(self.embedding.parameters()).device

    @cached_property
    def table(self) -> Tensor:
        """The input vector of every token."""
        weight = next(self.embedding.parameters())
        scaled = type(self.embedding) is not nn.Embedding
        return self.embedding(self.tensor(range(len(weight)))) if scaled else weight

    def tensor(self, ids: Sequence[int]) -> Tensor:
        return torch.tensor(ids, dtype=torch.long, device=self.device)

    def encode(self, sentence: Sentence) -> Encoding:
        ids: list[int] = []
        owners: list[int] = []
        spelling, initial = 0.0, True
        for position, word in enumerate(sentence.words):
            tokens, cost = self.spell(word, initial)
            ids += tokens
            owners += [position] * len(tokens)
            spelling += cost
            initial = initial and is_mark(word)
        return Encoding(tuple(ids), tuple(owners), spelling)

    def _spell_at(self, initial: bool, bare: str) -> tuple[int, ...]:
        first, *rest = Sentence(bare if initial else spaced(bare)).words
        return self.spell(first, initial)[0] + sum((self.spell(word, False)[0] for word in rest), ())

    def spell_at(self, position: int, bare: str) -> tuple[int, ...]:
        """The tokens of a bare word or phrase that is to stand at this position."""
        return self._spelt(position == 0, bare)

    def word_vectors(self, position: int, words: Sequence[str]) -> Tensor:
        """[words, width]. A word of several tokens has their mean."""
        spellings = [self.spell_at(position, word) for word in words]
        offsets = self.tensor([0, *accumulate(map(len, spellings[:-1]))])
        vectors = self.embedding(self.tensor([token for tokens in spellings for token in tokens]))
        return nn.functional.embedding_bag(self.tensor(range(len(vectors))), vectors, offsets)

    def embed(self, sentence: Sentence, fuzzy: Fuzzy | None = None) -> Vectors:
        """The sentence's vectors. A fuzzy word takes the place of one token."""
        encoding = self.encode(sentence)
        values = self.embedding(self.tensor(encoding.ids))
        if fuzzy is None:
            return Vectors(encoding, values)
        ids, owners = encoding.ids, encoding.owners
        start = sum(owner < fuzzy.position for owner in owners)
        stop = start + owners.count(fuzzy.position)
        mixed = fuzzy.weights.to(values) @ self.word_vectors(fuzzy.position, fuzzy.words)
        return Vectors(
            Encoding(
                (*ids[:start], FUZZY, *ids[stop:]), (*owners[:start], fuzzy.position, *owners[stop:]), encoding.spelling
            ),
            torch.cat([values[:start], mixed[None], values[stop:]]),
            fuzzy,
        )
