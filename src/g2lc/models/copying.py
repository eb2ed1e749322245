"""The trained pointer-generator as a frozen model. Its prompt is the source."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from g2lc.models.folder import Stored
from g2lc.models.forest import Forest
from g2lc.models.language import Outlook, Wish, rounded
from g2lc.models.pieces import Place, is_word
from g2lc.models.recent import Recent
from g2lc.models.recurrent import RecurrentForest
from g2lc.models.tokens import Spelling
from g2lc.models.trained import WordModel
from g2lc.models.vocabulary import first_word, split_tokens, tokenise
from g2lc.text.inflection import uncapitalised
from g2lc.text.sentence import Sentence

_SOURCES_KEPT = 512


class PointerModel(WordModel):
    """An unknown word has an id of its own, past the table, so only that very word can be copied."""

    def __init__(self, name: str, network: Any, stored: Stored) -> None:
        super().__init__(name, network, stored)
        self._read_sources = Recent(self._encode_sources, _SOURCES_KEPT)
        self._copied = lru_cache(maxsize=_SOURCES_KEPT)(self._texts)

    def asking(self, keywords: str, source: str) -> str:
        return source or keywords

    def _spell(self, word: str, initial: bool) -> Spelling:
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

    def forest(self, prompts: Sequence[str]) -> Forest:
        ids, states = zip(*self._read_sources(prompts), strict=True)
        source, encoded = self.padded(ids), pad_sequence(list(states), batch_first=True)
        return RecurrentForest(
            lambda rows, vectors, before: self.network.step(vectors, before, encoded[rows], source[rows]),
            encoded.new_zeros(len(prompts), 4, self.network.shape.width),
        )

    def outlooks(self, features: Tensor, wishes: Sequence[Wish], count: int) -> list[Outlook]:
        """The table's likeliest words, and among them the source's unknown ones."""
        size = len(self.vocabulary)
        known = super().outlooks(features, [(place, [t for t in asked if t < size]) for place, asked in wishes], count)
        copies = [
            list(dict.fromkeys(token for token in source if token >= size and place != Place.INSIDE))
            for source, (place, _) in zip(self.network.parts(features)[3].tolist(), wishes, strict=True)
        ]
        edges = [
            (row, token)
            for row, (copyable, (_, asked)) in enumerate(zip(copies, wishes, strict=True))
            for token in {*copyable, *asked}
            if token >= size
        ]
        nodes, tokens = (self.tensor([edge[side] for edge in edges]) for side in (0, 1))
        scores = dict(zip(edges, rounded(-self.pick(features, nodes, tokens)) if edges else (), strict=True))
        found = []
        for row, (outlook, copyable, (_, asked)) in enumerate(zip(known, copies, wishes, strict=True)):
            best = [*zip(outlook.tokens, outlook.scores, strict=True), *((t, scores[row, t]) for t in copyable)]
            best, answers = sorted(best, key=lambda option: -option[1])[:count], iter(outlook.asked)
            wanted = [next(answers) if token < size else scores[row, token] for token in asked]
            found.append(Outlook([token for token, _ in best], [score for _, score in best], wanted))
        return found
