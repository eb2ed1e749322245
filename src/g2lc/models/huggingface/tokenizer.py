"""A Hugging Face tokenizer, used word by word."""

import json
from collections.abc import Sequence
from typing import Any
from weakref import WeakKeyDictionary

import torch

from g2lc.models.int8.cache import ModelCache
from g2lc.models.language_model import UNKNOWN_CHARACTER_NATS
from g2lc.models.token_masks import TokenMasks, allowed_tokens
from g2lc.models.tokens import WordTokens
from g2lc.text.sentence import as_read

_MASKS = WeakKeyDictionary[Any, dict[Any, TokenMasks]]()  # of each tokenizer, which a model's roles share


class Subwords:
    """A subword tokenizer that is given one word at a time.

    `lead` is what stands between the prompt and the sentence's first word: a space, or nothing.
    """

    def __init__(self, tokenizer: Any, lead: str = "") -> None:
        self.tokenizer, self.lead = tokenizer, lead
        added = tokenizer.added_tokens_decoder.items()
        self.special = {*tokenizer.all_special_ids, *(index for index, token in added if token.special)}

    def text(self, text: str) -> list[int]:
        """A user's text. A special token that is typed in it stays text."""
        return self.tokenizer.encode(as_read(text), add_special_tokens=False, split_special_tokens=True, verbose=False)

    def tokenize_word(self, word: str, initial: bool) -> WordTokens:
        if initial and not word[0].isspace():
            ids = self.text(self.lead + word)
        else:
            # Read after an anchor, or a SentencePiece tokenizer would put a space before every mark.
            anchor = "(" if word[0].isalnum() else "a"
            word = f" {word.lstrip()}" if word[0].isspace() else word
            known, both = self.text(anchor), self.text(anchor + word)
            ids = both[len(known) :] if both[: len(known)] == known else self.text(word)
        if ids and self.special.isdisjoint(ids):
            return tuple(ids), 0.0
        unknown = self.tokenizer.unk_token_id or 0
        ids = [unknown if token in self.special else token for token in ids] or [unknown]
        return tuple(ids), UNKNOWN_CHARACTER_NATS * len(word.strip())

    def _texts(self) -> list[str]:
        anchor = self.text("a")
        pairs = [[*anchor, token] for token in range(len(self.tokenizer))]
        decoded = self.tokenizer.decode(pairs, clean_up_tokenization_spaces=False)
        return ["" if token in self.special else text.lstrip()[1:] for token, text in enumerate(decoded)]

    def joined_text(self, tokens: Sequence[int]) -> str:
        return self.tokenizer.decode([*self.text("a"), *tokens], clean_up_tokenization_spaces=False).lstrip()[1:]

    def token_masks(self, size: int, device: torch.device, cache: ModelCache | None = None) -> TokenMasks:
        """A large vocabulary takes a second, so they are kept in the model's `cache`."""
        spaced_start = self.joined_text(self.tokenize_word("The", True)[0][:1]).startswith(" ")

        def made() -> dict[str, torch.Tensor]:
            texts = (self._texts() + [""] * size)[:size]
            written = torch.frombuffer(bytearray(json.dumps(texts).encode()), dtype=torch.uint8)
            return {"texts": written, "allowed": allowed_tokens(texts, spaced_start, cased_start=True)}

        known = _MASKS.setdefault(self.tokenizer, {})
        if (key := (size, spaced_start, device)) not in known:
            found = cache.derived("tokens", (size, spaced_start), made) if cache else made()
            known[key] = TokenMasks(json.loads(found["texts"].numpy().tobytes()), found["allowed"], device)
        return known[key]
