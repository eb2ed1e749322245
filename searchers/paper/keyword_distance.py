"""The lexical constraint objective of G2LC (section 3.1.1) for one row's keywords."""

import zlib
from collections.abc import Sequence

import torch
from torch import Tensor

from g2lc.constraints.keywords import Keyword
from g2lc.models.tokens import FUZZY, TokenModel, Vectors
from g2lc.searchers.paper.equations import keyword_loss, phrase_distances
from g2lc.text.sentence import Sentence, capitalised


class KeywordDistance:
    """Equation 2 as a function of a sentence's vectors. It is 0 where every keyword is met."""

    def __init__(self, model: TokenModel, keywords: Sequence[Keyword]) -> None:
        self.model = model
        by_size: dict[int, list[tuple[int, Tensor]]] = {}
        for index, keyword in enumerate(keywords):
            for form in keyword.forms:
                for phrase in self._spellings(form):
                    by_size.setdefault(len(phrase), []).append((index, phrase))
        self._phrases = [torch.stack([phrase for _, phrase in group]) for group in by_size.values()]
        owners = model.tensor([index for group in by_size.values() for index, _ in group])
        self._is_form_of = owners == model.tensor(range(len(keywords)))[:, None]

    def __call__(self, sentence: Sentence, vectors: Vectors) -> Tensor:
        values = self._told_apart(sentence, vectors)
        form_distances = torch.cat([phrase_distances(values, phrases) for phrases in self._phrases])
        return keyword_loss(form_distances, self._is_form_of)

    def _spellings(self, form: str) -> list[Tensor]:
        """Return the vectors of a form inside a sentence, and at its start."""
        inside = Sentence(f"a {form}")
        vectors = self.model.embed(inside)
        article_tokens = vectors.encoding.word_ids.count(0)
        first = Sentence(capitalised(form))
        return [self._told_apart(inside, vectors)[article_tokens:], self._told_apart(first, self.model.embed(first))]

    def _told_apart(self, sentence: Sentence, vectors: Vectors) -> Tensor:
        """Return the vectors with each unknown word shifted by its spelling, so that different ones never match."""
        if not vectors.encoding.oov_penalty:
            return vectors.values
        shifts = torch.zeros_like(vectors.values)
        for index, (token, position) in enumerate(zip(vectors.encoding.ids, vectors.encoding.word_ids, strict=True)):
            if token != FUZZY and self.model.tokenize_word(sentence.words[position], False)[1]:
                generator = torch.Generator().manual_seed(zlib.crc32(sentence.bare[position].lower().encode()))
                noise = torch.randn(shifts.shape[1], generator=generator).to(shifts)
                shifts[index] = noise * self.model.embedding_matrix[token].std()
        return vectors.values + shifts
