"""A trained generator as a frozen model. Its prompt is the source."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from g2lc.models.batch_cache import BatchLRU
from g2lc.models.language_model import NextTokenQuery, NextTokens, rounded
from g2lc.models.networks.seq2seq import RecurrentSeq2Seq
from g2lc.models.token_masks import Boundary, is_word
from g2lc.models.tokens import WordTokens
from g2lc.models.trained.ancestor_decoder import AncestorDecoder
from g2lc.models.trained.folder import SavedModel
from g2lc.models.trained.language_models import WordModel
from g2lc.models.trained.recurrent_decoder import RecurrentDecoder
from g2lc.models.tree_decoder import TreeDecoder
from g2lc.models.vocabulary import first_word, split_tokens, tokenise
from g2lc.text.english.inflection import uncapitalised
from g2lc.text.sentence import Sentence

_SOURCES_KEPT = 512
_ATTENDING_NODES = 512  # each takes a copy of its source's memory


class GeneratorModel(WordModel):
    """A trained generator of any architecture as a language model.

    An unknown word has an id of its own, past the table, so only that very word can be copied.
    """

    def __init__(self, name: str, network: Any, stored: SavedModel) -> None:
        super().__init__(name, network, stored)
        self._chunk = self._chunk if isinstance(network, RecurrentSeq2Seq) else _ATTENDING_NODES
        self._read_sources = BatchLRU(self._encode_sources, _SOURCES_KEPT)
        self._copied = lru_cache(maxsize=_SOURCES_KEPT)(self._texts)

    def format_prompt(self, keywords: str, source: str) -> str:
        return source or keywords

    def _tokenize_word(self, word: str, initial: bool) -> WordTokens:
        return tuple(self.vocabulary.open_ids(split_tokens(word))), 0.0

    def copied(self, prompt: str) -> Mapping[int, str]:
        return self._copied(prompt)

    def _texts(self, prompt: str) -> dict[int, str]:
        tokens = tokenise(prompt)
        if tokens and (first := first_word(tokens)) >= 0:
            tokens[first] = uncapitalised(Sentence(tokens[first])).text
        return {i: f" {t}" for i, t in zip(self.vocabulary.open_ids(tokens), tokens, strict=True) if is_word(t)}

    @torch.no_grad()
    def _encode_sources(self, prompts: list[str]) -> list[tuple[list[int], Tensor]]:
        sources = [self.vocabulary.open_ids(tokenise(prompt)) for prompt in prompts]
        encoded = self.network.encode(self.padded(sources))
        return [(ids, states[: len(ids) + 1].clone()) for ids, states in zip(sources, encoded, strict=True)]

    def decoder(self, prompts: Sequence[str]) -> TreeDecoder:
        ids, states = zip(*self._read_sources(prompts), strict=True)
        source, encoded = self.padded(ids), pad_sequence(list(states), batch_first=True)
        if not isinstance(self.network, RecurrentSeq2Seq):
            return AncestorDecoder(
                lambda rows, vectors, context: self.network.decode(vectors, context, encoded[rows], source[rows])
            )
        return RecurrentDecoder(
            lambda rows, vectors, before: self.network.step(vectors, before, encoded[rows], source[rows]),
            self.network.first_state(encoded, source),
        )

    def next_tokens(self, features: Tensor, queries: Sequence[NextTokenQuery], count: int) -> list[NextTokens]:
        """The table's likeliest words, and among them the source's unknown ones."""
        size = len(self.vocabulary)
        known = super().next_tokens(
            features, [(place, [t for t in asked if t < size]) for place, asked in queries], count
        )
        copies = [
            list(dict.fromkeys(token for token in source if token >= size and place != Boundary.INSIDE))
            for source, (place, _) in zip(self.network.parts(features)[3].tolist(), queries, strict=True)
        ]
        edges = [
            (row, token)
            for row, (copyable, (_, asked)) in enumerate(zip(copies, queries, strict=True))
            for token in {*copyable, *asked}
            if token >= size
        ]
        nodes, tokens = (self.tensor([edge[side] for edge in edges]) for side in (0, 1))
        scores = dict(zip(edges, rounded(-self.target_nll(features, nodes, tokens)) if edges else (), strict=True))
        found = []
        for row, (offered, copyable, (_, asked)) in enumerate(zip(known, copies, queries, strict=True)):
            best = [*zip(offered.tokens, offered.scores, strict=True), *((t, scores[row, t]) for t in copyable)]
            best, answers = sorted(best, key=lambda option: -option[1])[:count], iter(offered.asked)
            wanted = [next(answers) if token < size else scores[row, token] for token in asked]
            found.append(NextTokens([token for token, _ in best], [score for _, score in best], wanted))
        return found
