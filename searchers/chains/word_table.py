"""The words of a run as ids, so that sentences can be edited and scored as tensors."""

import re
from collections.abc import Callable, Hashable, Iterable
from functools import lru_cache

import torch
from torch import Tensor

from g2lc.models.vocabulary import split_tokens
from g2lc.text.sentence import STOPS, Sentence, folded, spaced, split_words

PADDING = 0  # the id of no word: after a sentence's end, or in the place of a word that is deleted
PLAIN_MARKS = frozenset(".,;:!?")
_PIECE = re.compile(r"[^\W_]+")


@lru_cache(maxsize=1 << 16)
def is_plain(word: str) -> bool:
    """Return whether a word is an ordinary word or mark, which is one token to the models that are trained here."""
    if word in PLAIN_MARKS:
        return True
    is_one_word = word[:1].isalnum() and split_words(word) == [word] and spaced(word) != word
    return is_one_word and len(split_tokens(word)) == 1


def is_plain_sentence(sentence: Sentence) -> bool:
    """Return whether a sentence has only plain words and the usual spacing, so that its ids say all about it."""
    bare = sentence.bare
    return all(map(is_plain, bare)) and "".join(map(spaced, bare)).lstrip() == sentence.text


def joins_full_stop(word: str) -> bool:
    """Return whether a full stop after this word becomes part of it ("Inc", "J") or is dropped ("U.S.")."""
    return word.endswith(tuple(STOPS)) or len(split_words(f"{word}. A")) < 3


@lru_cache(maxsize=1 << 16)
def pieces_of(text: str) -> frozenset[str]:
    """Return a text's runs of letters and digits in lower case, or the text itself if it has none."""
    return frozenset(_PIECE.findall(folded(text)) or [text])


class WordTable(dict[str, int]):
    """Gives each bare word an id when it is first looked up, and keeps facts about all words as tensors."""

    def __init__(self) -> None:
        super().__init__({"": PADDING})
        self.words = [""]
        self._columns: dict[Hashable, Tensor] = {}

    def __missing__(self, word: str) -> int:
        self[word] = len(self.words)
        self.words.append(word)
        return self[word]

    def ids(self, words: Iterable[str]) -> list[int]:
        """Return the id of each word."""
        return list(map(self.__getitem__, words))

    def column(self, name: Hashable, fact: Callable[[str], float], padding: float) -> Tensor:
        """Return a fact about every word, by id. It is computed once for each word, and kept under this name.

        `padding` is the value for no word, and its type is the column's.
        """
        column = self._columns.get(name)
        if column is None:
            column = torch.tensor([padding])
        if len(column) < len(self.words):
            added = [fact(word) for word in self.words[len(column) :]]
            column = torch.cat([column, torch.tensor(added, dtype=column.dtype)])
        self._columns[name] = column
        return column
