"""The word-level vocabulary of the models that are trained here."""

import re
import zlib
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import chain
from pathlib import Path

from tokenizers import Tokenizer, models, pre_tokenizers

from g2lc.text.sentence import as_read, is_mark, split_words

# Ids 0 and 1. The spaces keep a typed "<unk>" or "</s>" from ever being read as one of them.
SPECIALS = ("<sentence boundary>", "<unknown word>")
BOUNDARY, UNKNOWN = 0, 1
MIDWAY = UNKNOWN  # as the very first token, where nothing else can stand: the text starts in mid-sentence
PAD = -100
_OPEN_IDS = 1 << 24  # so that a float holds each exactly

_PARTS = re.compile(r"([$£€])?(.+?)(%|'(?:s|t|re|ve|ll|d|m))?", re.IGNORECASE)


@lru_cache(maxsize=1 << 18)
def split_tokens(word: str) -> tuple[str, ...]:
    """A word's tokens, cut as the Moses tokeniser cuts them, so that raw and tokenised corpora agree."""
    parts = _PARTS.fullmatch(as_read(word.strip()))
    return tuple(part for part in parts.groups() if part) if parts else ()


def tokenise(text: str) -> list[str]:
    """A text's tokens, as the models that are trained here read it."""
    return list(chain.from_iterable(map(split_tokens, split_words(text))))


def first_word(tokens: Iterable[str]) -> int:
    """The index of the token that takes the sentence's capital."""
    return next((index for index, token in enumerate(tokens) if not is_mark(token)), -1)


def _hash(token: str) -> int:
    return zlib.crc32(token.encode(errors="replace"))


class Vocabulary:
    """Tokens by falling frequency, each in the case that it has inside a sentence."""

    def __init__(self, tokens: Sequence[str]) -> None:
        self.tokens = list(tokens)
        self._ids = {token: index for index, token in enumerate(self.tokens)}
        self._caseless = {token.lower(): index for token, index in reversed(self._ids.items())}

    def __len__(self) -> int:
        return len(self.tokens)

    def id(self, token: str, initial: bool = False) -> int:
        """A first word's capital says nothing, so it takes its commonest case; so does an unlisted case."""
        exact = None if initial and not token[1:].isupper() else self._ids.get(token)
        return self._caseless.get(token.lower(), UNKNOWN) if exact is None else exact

    def ids(self, tokens: Sequence[str], initial: bool = True) -> list[int]:
        first = first_word(tokens) if initial else -1
        return [self.id(token, index == first) for index, token in enumerate(tokens)]

    def open_ids(self, tokens: Sequence[str]) -> list[int]:
        """Like `ids`, but an unknown word gets its own, past the table, from its spelling in lower case."""
        size = len(self.tokens)
        return [
            self.id(token) if token.lower() in self._caseless else size + _hash(token.lower()) % (_OPEN_IDS - size)
            for token in tokens
        ]

    def save(self, path: Path) -> None:
        tokenizer = Tokenizer(models.WordLevel(self._ids, unk_token=SPECIALS[UNKNOWN]))
        tokenizer.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
        path.write_text(tokenizer.to_str(), encoding="utf-8")

    @classmethod
    def load(cls, path: Path) -> "Vocabulary":
        ids = Tokenizer.from_file(str(path)).get_vocab()
        return cls(sorted(ids, key=ids.__getitem__))
