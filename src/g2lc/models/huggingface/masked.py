"""Any Hugging Face masked language model, as a proposer of words that suit both sides of a place."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from g2lc.errors import RequestError
from g2lc.models.huggingface.pretrained import Pretrained
from g2lc.models.huggingface.tokenizer import Subwords
from g2lc.models.language_model import rounded
from g2lc.models.token_masks import Boundary, TokenMasks
from g2lc.models.tokens import TokenModel, WordTokens
from g2lc.text.sentence import Sentence

_TEXTS = 24  # that go through the network at once


class Blank(NamedTuple):
    """The words from `start` to `stop`, or the gap there if those are equal, and `extra` words to score."""

    start: int
    stop: int
    extra: tuple[str, ...] = ()


class Cloze(NamedTuple):
    """A sentence with blanks that are masked together.

    With a `context` before it, the fillers stay near its meaning.
    """

    sentence: Sentence
    blanks: tuple[Blank, ...]
    size: int  # how many of the likeliest words to give
    context: Sentence | None = None


class MaskedModel(TokenModel):
    """Fills blanks with whole words of one token."""

    joins_marks = True

    def __init__(self, pretrained: Pretrained) -> None:
        super().__init__(pretrained.name, pretrained.network.get_input_embeddings())
        self.network, self.tokenizer = pretrained.network, pretrained.tokenizer
        self.subwords = Subwords(self.tokenizer)
        self._first, *_, self._last = self.tokenizer.encode("a")
        self._longest = min(self.tokenizer.model_max_length, self.network.config.max_position_embeddings - 2)

    def _tokenize_word(self, word: str, initial: bool) -> WordTokens:
        return self.subwords.tokenize_word(word, initial)

    @cached_property
    def _masks(self) -> TokenMasks:
        return self.subwords.token_masks(self.network.config.vocab_size, self.device)

    def _ids(self, cloze: Cloze) -> list[int]:
        encoding = self.encode(cloze.sentence)
        ids = list(encoding.ids)
        for blank in reversed(cloze.blanks):
            start, stop = (bisect_left(encoding.word_ids, edge) for edge in (blank.start, blank.stop))
            ids[start:stop] = [self.tokenizer.mask_token_id]
        before = [*self.encode(cloze.context).ids, self._last] if cloze.context else []
        if len(ids) + 2 > self._longest:
            raise RequestError(f"the text is {len(ids) + 2 - self._longest} tokens too long for {self.name}")
        return [self._first, *(before if len(before) + len(ids) + 2 <= self._longest else ()), *ids, self._last]

    def _logits(self, texts: list[list[int]]) -> Tensor:
        """At the masks alone: the output layer is half of the work."""
        ids = pad_sequence(list(map(self.tensor, texts)), batch_first=True, padding_value=self.tokenizer.pad_token_id)
        masked = ids == self.tokenizer.mask_token_id
        head = self.network.get_output_embeddings()
        with head.register_forward_pre_hook(lambda _, given: given[0][masked]):
            logits = self.network(input_ids=ids, attention_mask=ids != self.tokenizer.pad_token_id).logits
        return logits if logits.dim() == 2 else logits[masked]

    @torch.no_grad()
    def fill(self, clozes: Sequence[Cloze]) -> list[list[dict[str, float]]]:
        """For each blank of each cloze: its likeliest words and its `extra` ones, with log-probabilities.

        An extra word of several tokens gets that of its first.
        """
        texts, found = list(map(self._ids, clozes)), dict[int, list[dict[str, float]]]()
        order = sorted(range(len(clozes)), key=lambda index: len(texts[index]))
        for start in range(0, len(order), _TEXTS):
            part = order[start : start + _TEXTS]
            rows = iter(self._logits([texts[index] for index in part]).float().log_softmax(1))
            for index in part:
                found[index] = [self._words(next(rows), blank, clozes[index].size) for blank in clozes[index].blanks]
        return [found[index] for index in range(len(clozes))]

    def _words(self, log_probs: Tensor, blank: Blank, count: int) -> dict[str, float]:
        scores, best = (log_probs + self._masks.allowed[Boundary.gap(blank.start)]).topk(min(count, len(log_probs)))
        words = {
            self._masks.texts[t].strip(): p
            for t, p in zip(best.tolist(), rounded(scores), strict=True)
            if p > -math.inf
        }
        asked = self.tensor([self.token_ids_at(blank.start, word)[0] for word in blank.extra])
        return words | dict(zip(blank.extra, rounded(log_probs[asked]), strict=True))
