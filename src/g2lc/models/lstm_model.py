"""The trained LSTM as a frozen language model."""

from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor

from g2lc import settings
from g2lc.errors import ConfigError, ModelError, first_line
from g2lc.models.folder import load_model
from g2lc.models.forest import Forest
from g2lc.models.language import UNKNOWN_CHARACTER_NATS, Gap, LanguageModel
from g2lc.models.lstm import LstmNetwork, LstmShape
from g2lc.models.pieces import Pieces
from g2lc.models.tokens import Spelling
from g2lc.models.vocabulary import BOUNDARY, SPECIALS, UNKNOWN, Vocabulary, split_tokens
from g2lc.text.sentence import spaced


class _LstmForest(Forest):
    def __init__(self, network: LstmNetwork) -> None:
        self.network = network
        self._count = 0
        # Only the newest nodes' states are kept, after the root's: all that a beam needs.
        self._states = network.embedding.weight.new_zeros(1, 2 * network.shape.layers, network.shape.width)
        self._kept = {-1: 0}

    def grow(self, rows: Sequence[int], parents: Sequence[int], vectors: Tensor) -> Tensor:
        first, self._count = self._count, self._count + len(parents)
        levels: list[tuple[list[int], list[int]]] = []  # the nodes at each depth, and where their parents are
        places: list[tuple[int, int]] = []
        for index, parent in enumerate(parents):
            depth, source = (-1, self._kept[parent]) if parent < first else places[parent - first]
            if depth + 1 == len(levels):
                levels.append(([], []))
            nodes, sources = levels[depth + 1]
            places.append((depth + 1, len(nodes)))
            nodes.append(index)
            sources.append(source)
        order = torch.tensor([node for nodes, _ in levels for node in nodes], device=vectors.device)
        outputs, states = [], self._states
        for (_, sources), inputs in zip(levels, vectors[order].split([len(n) for n, _ in levels]), strict=True):
            output, states = self.network.step(inputs, states[sources])
            outputs.append(output)
        self._states = torch.cat([self._states[:1], states])
        self._kept = {-1: 0} | {first + node: place + 1 for place, node in enumerate(levels[-1][0])}
        return torch.cat(outputs)[order.argsort()]


class LstmModel(LanguageModel):
    """A `backward` one reads from the end, and serves only to propose words."""

    end = BOUNDARY
    chunk = 4096

    def __init__(self, name: str, network: LstmNetwork, vocabulary: Vocabulary, backward: bool = False) -> None:
        super().__init__(name, network.embedding)
        self.network = network.eval().requires_grad_(False)
        self.vocabulary, self.backward = vocabulary, backward

    @classmethod
    def load(cls, folder: Path, device: str, backward: bool = False) -> "LstmModel":
        stored = load_model(folder)
        wanted = "backward" if backward else "forward"
        if stored.kind != "lm":
            raise ModelError(f"{folder} is a model of the kind {stored.kind!r}, not a language model")
        if stored.config.get("direction") != wanted:
            raise ModelError(f"{folder} is a {stored.config.get('direction')} language model, not a {wanted} one")
        try:
            network = LstmNetwork(
                len(stored.vocabulary), settings.build(LstmShape, stored.config.get("shape"), "shape")
            )
            network.load_state_dict(stored.weights)
        except (ConfigError, RuntimeError) as error:
            raise ModelError(f"{folder} is damaged: its config does not fit ({first_line(error)})") from None
        return cls(str(folder), network.to(device), stored.vocabulary, backward)

    def _spell(self, word: str, initial: bool) -> Spelling:
        tokens = split_tokens(word)
        ids = self.vocabulary.ids(tokens, initial)
        unknown = sum(len(token) for token, index in zip(tokens, ids, strict=True) if index == UNKNOWN)
        return tuple(ids), UNKNOWN_CHARACTER_NATS * unknown

    def _pieces(self) -> Pieces:
        texts = [""] * len(SPECIALS) + [spaced(token) for token in self.vocabulary.tokens[len(SPECIALS) :]]
        return Pieces(texts, spaced_start=True, cased_start=False, device=self.device)

    def start(self, prompt: str) -> int:
        return BOUNDARY

    def forest(self, prompts: Sequence[str]) -> Forest:
        return _LstmForest(self.network)

    def log_probs(self, features: Tensor) -> Tensor:
        return self.network.log_probs(features)

    def pick(self, features: Tensor, nodes: Tensor, targets: Tensor) -> Tensor:
        return self.network.nll(features[nodes], targets)

    def context(self, gap: Gap) -> Sequence[int]:
        before = super().context(gap)
        return self.encode(gap.sentence).ids[len(before) :][::-1] if self.backward else before
