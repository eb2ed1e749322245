"""A Hugging Face tokenizer, used word by word."""

from collections.abc import Sequence
from typing import Any
from weakref import WeakKeyDictionary

import torch

from g2lc.models.language_model import UNKNOWN_CHARACTER_NATS
from g2lc.models.token_masks import TokenMasks
from g2lc.models.tokens import WordTokens
from g2lc.text.sentence import as_read

_TEXTS = WeakKeyDictionary[Any, list[str]]()  # of each tokenizer, which a prompted and an unprompted model may share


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

    def token_masks(self, size: int, device: torch.device) -> TokenMasks:
        known = _TEXTS.get(self.tokenizer) or _TEXTS.setdefault(self.tokenizer, self._texts())
        texts = [*known[:size], *[""] * (size - len(known))]
        spaced_start = texts[self.tokenize_word("The", True)[0][0]].startswith(" ")
        return TokenMasks(texts, spaced_start, cased_start=True, device=device)
