"""From words to a model's own tokens and vectors."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import accumulate, repeat
from typing import cast

import torch
from torch import Tensor, nn

from g2lc.models.hardware import scale_of
from g2lc.text.sentence import Sentence, is_mark, spaced

FUZZY = -1  # in place of a token's id
WordTokens = tuple[tuple[int, ...], float]  # a word's ids, and what its unknown characters cost


@dataclass(frozen=True)
class Encoding:
    """A sentence as a model's token ids."""

    ids: tuple[int, ...]
    word_ids: tuple[int, ...]  # the position of each token's word
    oov_penalty: float  # in nats, for the characters of unknown words


@dataclass(frozen=True)
class Fuzzy:
    """A word that is not chosen yet: weights over candidates, by which each model mixes its own vectors."""

    position: int
    words: Sequence[str]
    weights: Tensor  # [candidates]: how the words after it read it
    target_weights: Tensor  # [candidates]: how much of each candidate's own surprisal a language model charges


@dataclass(frozen=True)
class Vectors:
    """A sentence as a model's input, to be differentiated."""

    encoding: Encoding
    values: Tensor  # [tokens, width]
    fuzzy: Fuzzy | None = None


class TokenModel(ABC):
    """A frozen model that tokenises word by word, so that no edit can glue or split a word."""

    _chunk: int
    _gradient_words = 32
    joins_marks = False  # whether marks that touch, as in `."` and `Inc.,`, are tokenised together, as in whole text

    def __init__(self, name: str, embedding: nn.Module) -> None:
        self.name = name
        self.embedding = embedding
        self.tokenize_word = lru_cache(maxsize=1 << 16)(self._tokenize_word)
        self._ids_at = lru_cache(maxsize=1 << 16)(self._token_ids_at)

    @abstractmethod
    def _tokenize_word(self, word: str, initial: bool) -> WordTokens:
        """Tokenise one word, given with the space before it. `initial` words start the sentence."""

    @property
    def device(self) -> torch.device:
        return cast(Tensor, self.embedding.weight).device

    @property
    def scale(self) -> int:
        """A GPU takes more at once, by its memory. A call that still does not fit is split."""
        return scale_of(self.device)

    @property
    def chunk(self) -> int:
        """About how many tokens, or a classifier's texts, go through the network at once."""
        return self._chunk * self.scale

    @property
    def gradient_words(self) -> int:
        """In one backward pass, which keeps every layer's activations."""
        return self._gradient_words * self.scale

    @cached_property
    def embedding_matrix(self) -> Tensor:
        """The input vector of every token."""
        weight = next(self.embedding.parameters())
        is_plain = type(self.embedding) is nn.Embedding and weight.dtype != torch.bfloat16
        return weight if is_plain else self.embedding(self.tensor(range(len(weight))))

    def tensor(self, ids: Sequence[int] | Sequence[Sequence[int]]) -> Tensor:
        return send(torch.tensor(ids, dtype=torch.long), self.device)

    def encode(self, sentence: Sentence) -> Encoding:
        ids: list[int] = []
        word_ids: list[int] = []
        oov_penalty, initial = 0.0, True
        run, run_start, run_cost, run_initial = "", 0, 0.0, True  # the last words, which are tokenised together
        for position, word in enumerate(sentence.words):
            if not (self.joins_marks and run and not run[-1].isalnum() and is_mark(word) and not word[0].isspace()):
                run, run_start, run_cost, run_initial = "", len(ids), 0.0, initial
            tokens, cost = self.tokenize_word(run := run + word, run_initial)
            ids[run_start:] = tokens
            word_ids[len(ids) :] = []
            word_ids += [position] * (len(ids) - len(word_ids))
            oov_penalty, run_cost = oov_penalty + cost - run_cost, cost
            initial = initial and is_mark(word)
        return Encoding(tuple(ids), tuple(word_ids), oov_penalty)

    def _token_ids_at(self, initial: bool, bare: str) -> tuple[int, ...]:
        first, *rest = Sentence(bare if initial else spaced(bare)).words
        return self.tokenize_word(first, initial)[0] + sum((self.tokenize_word(word, False)[0] for word in rest), ())

    def token_ids_at(self, position: int, bare: str) -> tuple[int, ...]:
        """The tokens of a bare word or phrase that is to stand at this position."""
        return self._ids_at(position == 0, bare)

    def word_vectors(self, position: int, words: Sequence[str]) -> Tensor:
        """[words, width]. A word of several tokens has their mean."""
        return self._means([self.token_ids_at(position, word) for word in words])

    def _means(self, spellings: Sequence[Sequence[int]]) -> Tensor:
        offsets = self.tensor([0, *accumulate(map(len, spellings[:-1]))])
        vectors = self.embedding(self.tensor([token for tokens in spellings for token in tokens]))
        return nn.functional.embedding_bag(self.tensor(range(len(vectors))), vectors, offsets)

    def embed(self, sentence: Sentence, fuzzy: Fuzzy | None = None) -> Vectors:
        return self.embed_all([sentence], [fuzzy] if fuzzy else None)[0]

    def embed_all(self, sentences: Sequence[Sentence], fuzzies: Sequence[Fuzzy] | None = None) -> list[Vectors]:
        """The sentences' vectors. Each may have a fuzzy word, which takes the place of one token."""
        encodings = [self.encode(sentence) for sentence in sentences]
        if fuzzies:
            encodings = [with_slot(one, fuzzy.position) for one, fuzzy in zip(encodings, fuzzies, strict=True)]
        ids = [token for encoding in encodings for token in encoding.ids]
        values = self.embedding(self.tensor(ids).clamp(min=0))
        if fuzzies:
            candidates = self._means([self.token_ids_at(z.position, word) for z in fuzzies for word in z.words])
            slots = (node for node, token in enumerate(ids) if token == FUZZY)
            owners = self.tensor([node for node, fuzzy in zip(slots, fuzzies, strict=True) for _ in fuzzy.words])
            weights = torch.cat([fuzzy.weights for fuzzy in fuzzies]).to(values)
            values = values.index_fill(0, owners, 0).index_add(0, owners, weights[:, None] * candidates)
        parts = values.split([len(encoding.ids) for encoding in encodings])
        return list(map(Vectors, encodings, parts, fuzzies or repeat(None)))


def send(values: Tensor, device: torch.device) -> Tensor:
    """The host's tensor on a device. A plain copy to a CUDA GPU would wait for all the work that is queued there."""
    return values.to(device, non_blocking=device.type == "cuda")


def with_slot(encoding: Encoding, position: int) -> Encoding:
    """Return the encoding with the one token `FUZZY` in place of the tokens of the word at a position."""
    ids, word_ids = encoding.ids, encoding.word_ids
    start = sum(owner < position for owner in word_ids)
    stop = start + word_ids.count(position)
    return Encoding(
        (*ids[:start], FUZZY, *ids[stop:]), (*word_ids[:start], position, *word_ids[stop:]), encoding.oov_penalty
    )
