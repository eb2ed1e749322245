"""The lexical constraint objective of G2LC, section 3.1.1."""

import zlib
from collections.abc import Sequence

import torch
from torch import Tensor

from g2lc.constraints.keywords import Keyword
from g2lc.models.tokens import FUZZY, TokenModel, Vectors
from g2lc.objectives.paper.soft_likelihood import distances
from g2lc.text.sentence import Sentence, capitalised


def phrase_distances(sentence: Tensor, phrases: Tensor) -> Tensor:
    """Equation 1 for phrases [phrases, m, width]: the least distance of each to the n - m + 1 windows of that size."""
    size = phrases.shape[1]
    windows = torch.nn.functional.pad(sentence, (0, 0, 0, max(0, size - len(sentence)))).unfold(0, size, 1)
    return distances(windows.transpose(1, 2).flatten(1), phrases.flatten(1)).amin(0)


class KeywordDistance:
    """Equation 2: the sum of equation 1 over the keywords, each in its nearest form."""

    def __init__(self, model: TokenModel, keywords: Sequence[Keyword]) -> None:
        self.model = model
        by_size: dict[int, list[tuple[int, Tensor]]] = {}
        for index, keyword in enumerate(keywords):
            for form in keyword.forms:
                for written in (Sentence(f"a {form}"), Sentence(capitalised(form))):
                    embedded = model.embed(written)
                    lead = embedded.encoding.word_ids.count(0) if written.text != capitalised(form) else 0
                    phrase = self._told_apart(written, embedded)[lead:]
                    by_size.setdefault(len(phrase), []).append((index, phrase))
        self._phrases = [torch.stack([phrase for _, phrase in group]) for group in by_size.values()]
        owners = model.tensor([index for group in by_size.values() for index, _ in group])
        self._of_others = owners != model.tensor(range(len(keywords)))[:, None]

    def __call__(self, sentence: Sentence, vectors: Vectors) -> Tensor:
        if not self._phrases:
            return vectors.values.new_zeros(())
        values = self._told_apart(sentence, vectors)
        least = torch.cat([phrase_distances(values, phrases) for phrases in self._phrases])
        return least.masked_fill(self._of_others, torch.inf).amin(1).sum()

    def _told_apart(self, sentence: Sentence, vectors: Vectors) -> Tensor:
        """Unknown words share one vector. Shift each by its spelling, so that different ones never match."""
        if not vectors.encoding.oov_penalty:
            return vectors.values
        shifts = torch.zeros_like(vectors.values)
        for index, (token, owner) in enumerate(zip(vectors.encoding.ids, vectors.encoding.word_ids, strict=True)):
            if token != FUZZY and self.model.tokenize_word(sentence.words[owner], False)[1]:
                noise = torch.Generator().manual_seed(zlib.crc32(sentence.bare[owner].lower().encode()))
                shifts[index] = (
                    torch.randn(shifts.shape[1], generator=noise).to(shifts) * self.model.embedding_matrix[token].std()
                )
        return vectors.values + shifts
