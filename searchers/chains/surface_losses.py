"""The terms `length` and `repetition` on a matrix of word ids. For plain drafts, they equal those on the text."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from g2lc.objectives.terms.surface import Length, Repetition, bigram_form, content_stem
from g2lc.searchers.chains.drafts import Drafts
from g2lc.searchers.chains.tensors import floats
from g2lc.searchers.chains.walk import Site
from g2lc.searchers.chains.word_table import PADDING
from g2lc.text.sentence import count_words


def length_losses(term: Length, drafts: Drafts) -> Tensor:
    """Return the number of words that each draft lacks."""
    counts = drafts.table.column("words", count_words, 0).take(drafts.words).sum(1)
    return (_wished_words(term, drafts.sites)[drafts.owners] - counts).clamp(min=0)


def _wished_words(term: Length, sites: Sequence[Site]) -> Tensor:
    wishes = []
    for site in sites:
        walk = site.walk
        if term not in walk.constants:
            walk.constants[term] = term.wished_words(walk.problem.request)
        wishes.append(walk.constants[term])
    return floats(wishes)


def repetition_losses(term: Repetition, drafts: Drafts) -> Tensor:
    """Return each draft's repeated bigrams, and its weighted repeated content words."""
    table = drafts.table
    forms = table.column("bigram form", lambda word: table[bigram_form(word)], PADDING).take(drafts.words)
    # A mark has no form, so a word's neighbour is the last word before it that has one.
    is_word = forms != PADDING
    latest_word = (torch.arange(forms.shape[1]) * is_word).cummax(1).values
    bigrams = forms.gather(1, latest_word[:, :-1]) * len(table) + forms[:, 1:]
    losses = _count_repeats(bigrams * is_word[:, 1:]).double()
    if term.words:
        stems = table.column("content stem", lambda word: _stem_id(table, word), PADDING).take(drafts.words)
        losses += term.words * _count_repeats(stems).double()
    return losses


def _stem_id(table: dict[str, int], word: str) -> int:
    stem = content_stem(word)
    return PADDING if stem is None else table[stem or word.lower()]


def _count_repeats(codes: Tensor) -> Tensor:
    """Return how many of each row's codes have occurred before in the row. A code of 0 does not count."""
    ordered = torch.from_numpy(np.sort(codes.numpy()))  # several times as fast as PyTorch's sort of short rows
    return ((ordered[:, 1:] == ordered[:, :-1]) & (ordered[:, 1:] != 0)).sum(1)


SURFACE_LOSSES: dict[type, Callable[[Any, Drafts], Tensor]] = {Length: length_losses, Repetition: repetition_losses}
