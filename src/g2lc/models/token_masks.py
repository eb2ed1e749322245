"""Which of a model's tokens a searcher may write, and where.

Searchers write words, commas and closing marks. Quotes, brackets and symbols come only from the request,
so a result never holds one of a pair.
"""

import re
from collections.abc import Sequence
from enum import IntEnum

import torch

from g2lc.text.sentence import CLITIC, split_words

_WORD = re.compile(r" ?[^\W_]+(?:[-.,&][^\W_]+)*\.?")
_CLITIC = re.compile(CLITIC)


def is_word(text: str) -> bool:
    """A full stop may be part of it only as an abbreviation's."""
    return _WORD.fullmatch(text) is not None and (text[-1] != "." or len(split_words(text)) == 1)


class Boundary(IntEnum):
    """What a text that is being written has just ended in."""

    START = 0
    CAPITAL = 1  # a start that takes a capital
    WORD = 2  # a word that may go on
    WHOLE = 3  # a word that may not: a keyword, or the end of the prefix
    MARK = 4
    INSIDE = 5  # a space, hyphen or apostrophe, which letters must follow
    GAP = 6  # not an end but a gap between words, for one whole word or a comma
    ANY = 7  # open-ended text, which any token but a special one may follow

    @classmethod
    def gap(cls, position: int) -> "Boundary":
        return cls.GAP if position else cls.CAPITAL

    @classmethod
    def after(cls, token: str) -> "Boundary":
        if token[-1] in " -'":
            return cls.INSIDE
        if _CLITIC.fullmatch(token) or token[-1] == ".":
            return cls.WHOLE
        return cls.WORD if token[-1].isalnum() else cls.MARK


def allowed_tokens(texts: Sequence[str], spaced_start: bool, cased_start: bool) -> torch.Tensor:
    """[boundaries, tokens]: whether each token may follow."""
    wordy = torch.tensor([is_word(text) for text in texts])
    spaced = torch.tensor([text[:1] == " " for text in texts])
    lower = torch.tensor([text.lstrip()[:1].islower() for text in texts])
    comma, space = (torch.tensor([text == mark for text in texts]) for mark in ", ")
    joiner = torch.tensor([text in ("-", "'") or _CLITIC.fullmatch(text) is not None for text in texts])
    fresh, glued = wordy & spaced, wordy & ~spaced
    start = fresh if spaced_start else glued
    allowed = {
        Boundary.START: start | (space & spaced_start),
        Boundary.CAPITAL: start & ~lower if cased_start else start,
        Boundary.WORD: fresh | glued | joiner | comma | space,
        Boundary.WHOLE: fresh | comma | space,
        Boundary.MARK: fresh | space,
        Boundary.INSIDE: glued,
        Boundary.GAP: fresh | comma,
        Boundary.ANY: torch.tensor(list(map(bool, texts))),
    }
    return torch.stack([allowed[place] for place in Boundary])


class TokenMasks:
    """For each kind of boundary, a mask of the tokens that may follow it.

    `texts` holds each token's text, with the space that it brings; "" for a special token.
    """

    def __init__(self, texts: Sequence[str], allowed: torch.Tensor, device: torch.device) -> None:
        self.texts = texts
        # A row for each place, to add to log-probabilities: 0 where a token may come, and -inf elsewhere.
        self.allowed = allowed.float().log().to(device)
