"""The lexical constraint objective of G2LC, section 3.1.1."""

import zlib
from collections.abc import Sequence

import torch
from torch import Tensor

from g2lc.constraints.matcher import Keyword
from g2lc.models.language import distances
from g2lc.models.tokens import FUZZY, TokenModel, Vectors
from g2lc.text.sentence import Sentence, capitalised


def phrase_distance(sentence: Tensor, phrase: Tensor) -> Tensor:
    """Equation 1: the least distance between a phrase's m vectors and the n - m + 1 windows of that size."""
    short = max(0, len(phrase) - len(sentence))
    windows = torch.nn.functional.pad(sentence, (0, 0, 0, short)).unfold(0, len(phrase), 1).transpose(1, 2)
    return distances(windows.flatten(1), phrase.flatten()[None]).min()


def keyword_distance(model: TokenModel, sentence: Sentence, vectors: Vectors, keywords: Sequence[Keyword]) -> Tensor:
    """Equation 2: the sum of equation 1 over the keywords, each in its nearest form."""
    values = _told_apart(model, sentence, vectors)
    total = values.new_zeros(())
    for keyword in keywords:
        phrases = []
        for form in keyword.forms:
            for written in (Sentence(f"a {form}"), Sentence(capitalised(form))):
                embedded = model.embed(written)
                lead = embedded.encoding.owners.count(0) if written.text != capitalised(form) else 0
                phrases.append(_told_apart(model, written, embedded)[lead:])
        total = total + torch.stack([phrase_distance(values, phrase) for phrase in phrases]).min()
    return total


def _told_apart(model: TokenModel, sentence: Sentence, vectors: Vectors) -> Tensor:
    """Unknown words share one vector. Shift each by its spelling, so that different ones never match."""
    if not vectors.encoding.spelling:
        return vectors.values
    shifts = torch.zeros_like(vectors.values)
    for index, (token, owner) in enumerate(zip(vectors.encoding.ids, vectors.encoding.owners, strict=True)):
        if token != FUZZY and model.spell(sentence.words[owner], False)[1]:
            noise = torch.Generator().manual_seed(zlib.crc32(sentence.bare[owner].lower().encode()))
            shifts[index] = torch.randn(shifts.shape[1], generator=noise) * model.table[token].std().cpu()
    return vectors.values + shifts
