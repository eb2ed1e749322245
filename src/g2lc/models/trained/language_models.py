"""The language model and the VAE that are trained here, as frozen models, and what they share with the generator."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from g2lc.errors import ConfigError, ModelError, first_line
from g2lc.models.branches import Branches
from g2lc.models.language_model import UNKNOWN_CHARACTER_NATS, Gap, LanguageModel
from g2lc.models.token_masks import TokenMasks, allowed_tokens
from g2lc.models.tokens import WordTokens
from g2lc.models.trained.folder import SavedModel
from g2lc.models.trained.lstm_reader import LstmReader
from g2lc.models.trained.recurrent_decoder import RecurrentDecoder
from g2lc.models.tree_decoder import TreeDecoder
from g2lc.models.vocabulary import BOUNDARY, PAD, SPECIALS, UNKNOWN, split_tokens, tokenise
from g2lc.support import settings
from g2lc.text.sentence import spaced


def frozen_network(folder: Path, stored: SavedModel, kind: Callable[..., Any], shape: type, device: str) -> Any:
    """A stored model's network, with its weights, in eval mode."""
    try:
        network = kind(len(stored.vocabulary), settings.build(shape, stored.config.get("shape"), "shape"))
        network.load_state_dict(stored.weights)
    except (ConfigError, RuntimeError) as error:
        raise ModelError(f"{folder} is damaged: its config does not fit ({first_line(error)})") from None
    return network.eval().requires_grad_(False).to(device)


class WordModel(LanguageModel):
    """A language model over a vocabulary of whole words."""

    end = BOUNDARY
    _chunk = 4096
    _gradient_words = 768

    def __init__(self, name: str, network: Any, stored: SavedModel) -> None:
        super().__init__(name, network.embedding)
        self.network, self.vocabulary = network, stored.vocabulary

    def _tokenize_word(self, word: str, initial: bool) -> WordTokens:
        tokens = split_tokens(word)
        ids = self.vocabulary.ids(tokens, initial)
        unknown = sum(len(token) for token, index in zip(tokens, ids, strict=True) if index == UNKNOWN)
        return tuple(ids), UNKNOWN_CHARACTER_NATS * unknown

    def _token_masks(self) -> TokenMasks:
        texts = [""] * len(SPECIALS) + [spaced(token) for token in self.vocabulary.tokens[len(SPECIALS) :]]
        return TokenMasks(texts, allowed_tokens(texts, spaced_start=True, cased_start=False), self.device)

    def start(self, prompt: str) -> int:
        return BOUNDARY

    def log_probs(self, features: Tensor) -> Tensor:
        return self.network.log_probs(features)

    def target_nll(self, features: Tensor, nodes: Tensor, targets: Tensor) -> Tensor:
        return self.network.nll(features[nodes], targets)

    def padded(self, sources: Sequence[Sequence[int]]) -> Tensor:
        return pad_sequence([self.tensor([*ids, BOUNDARY]) for ids in sources], batch_first=True, padding_value=PAD)


class LstmModel(WordModel):
    """The trained LSTM as a language model.

    A `backward` one reads from the end. One that knows `chains` can start in mid-sentence.
    """

    _softmax_rows = 512
    prunes = True

    def __init__(self, name: str, network: Any, stored: SavedModel) -> None:
        super().__init__(name, network, stored)
        network.layers.train()  # cuDNN gives gradients in no other mode, and these layers have no dropout inside
        self.backward, self.chains = stored.config.get("direction") == "backward", bool(stored.config.get("chains"))

    def decoder(self, prompts: Sequence[str]) -> TreeDecoder:
        shape = self.network.shape
        roots = self.embedding_matrix.new_zeros(len(prompts), 2 * shape.layers, shape.width)
        return RecurrentDecoder(lambda rows, vectors, states: self.network.step(vectors, states), roots)

    def branch_reader(self, prompts: Sequence[str], branches: Branches) -> Callable[[Tensor], Tensor]:
        return LstmReader(self.network, branches)

    def target_nll(self, features: Tensor, nodes: Tensor, targets: Tensor) -> Tensor:
        return self.network.nll(features, targets, nodes)

    def top_k(self, features: Tensor, places: Tensor, count: int, asked: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        return self.network.softmax.top_k(
            features, self.embedding_matrix, self.token_masks.allowed, places, count, asked
        )

    def context(self, gap: Gap) -> Sequence[int]:
        before = super().context(gap)
        return self.encode(gap.sentence).ids[len(before) :][::-1] if self.backward else before


class VaeModel(WordModel):
    """The trained VAE's decoder as a language model.

    A prompt is a source, which stands for its mean code, or comes from `sampled`.
    """

    def format_prompt(self, keywords: str, source: str) -> str:
        return source or keywords

    @staticmethod
    def sampled(prompt: str, seed: int, spread: float) -> str:
        """The prompt for a code that is drawn from the posterior, `spread` times as widely."""
        return f"{prompt}\0{seed}\0{spread}"

    @torch.no_grad()
    def _codes(self, prompts: Sequence[str]) -> Tensor:
        parts = [[*prompt.split("\0"), "0", "0"][:3] for prompt in prompts]
        ids = self.padded([self.vocabulary.ids(tokenise(source)) for source, _, _ in parts])
        mean, log_spread = self.network.encode(ids.clamp(min=0), ids != PAD)
        noise = [
            float(spread) * torch.randn(mean.shape[1], generator=torch.Generator().manual_seed(int(seed)))
            for _, seed, spread in parts
        ]
        return mean + log_spread.exp() * torch.stack(noise).to(mean)

    def decoder(self, prompts: Sequence[str]) -> TreeDecoder:
        codes = self._codes(prompts)
        roots = codes.new_zeros(len(prompts), 2, self.network.shape.width)
        return RecurrentDecoder(lambda rows, vectors, states: self.network.step(vectors, states, codes[rows]), roots)
