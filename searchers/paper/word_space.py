"""The table of word vectors in which Algorithm 1 works, and which of its words have others near them."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn.functional import embedding_bag

from g2lc.models.language_model import LanguageModel
from g2lc.models.tokens import send
from g2lc.searchers.chains.tensors import integers, length_mask, lengths_of, padded_ids
from g2lc.searchers.chains.walk import Site
from g2lc.searchers.paper.equations import distances, word_log_likelihoods

# A word is isolated if equation 6, at its own vector, leaves less than this to all other words together.
_NEGLIGIBLE = 1e-4
_TOKENS_AT_ONCE = 256


class WordSpace:
    """A model's table of word vectors, at the temperature of equation 6.

    In a trained table nearly every word is isolated. Equation 5 is then the word's own probability, which needs no
    sum over the vocabulary.
    """

    def __init__(self, model: LanguageModel, temperature: float) -> None:
        self.model = model
        self.temperature = temperature
        self.spread = float(model.embedding_matrix[:2000].std())  # of the table's entries
        self._squares = model.embedding_matrix.square().sum(-1)
        self._own_log_probs = torch.full((len(model.embedding_matrix),), math.nan)  # filled in as tokens occur

    def log_likelihoods(self, vectors: Tensor) -> Tensor:
        """Return equation 6 for each vector and every token of the table."""
        return word_log_likelihoods(distances(vectors, self.model.embedding_matrix, self._squares), self.temperature)

    @torch.no_grad()
    def at_tokens(self, tokens: Tensor) -> Tensor:
        """Return equation 6 at the vector of each of these tokens."""
        different, which = tokens.unique(return_inverse=True)
        device = self.model.device
        return self.log_likelihoods(self.model.embedding(send(different, device)))[send(which, device)]

    def is_isolated(self, tokens: Tensor) -> Tensor:
        """Return whether each token is isolated. A word past the end of the table never is."""
        in_table = tokens < len(self._own_log_probs)
        tokens = tokens * in_table
        unseen = tokens[self._own_log_probs[tokens].isnan()]
        if len(unseen):
            for some in unseen.unique().split(_TOKENS_AT_ONCE):
                own = self.at_tokens(some).gather(1, send(some, self.model.device)[:, None])
                self._own_log_probs[some] = own[:, 0].float().cpu()
        return in_table & (self._own_log_probs[tokens] > -_NEGLIGIBLE)


class ShortlistVectors:
    """The vectors of each site's shortlist, which is the set W of section 3.2.2."""

    def __init__(self, space: WordSpace, sites: Sequence[Site], shortlists: Sequence[Sequence[str]]) -> None:
        self._space = space
        model = space.model
        table = sites[0].walk.table
        # As the models read them: with a capital at the start of a sentence.
        self.words = [
            words if site.start else list(map(site.walk.problem.rules.surface_form, words))
            for site, words in zip(sites, shortlists, strict=True)
        ]
        is_word = length_mask(lengths_of(shortlists))
        ids = padded_ids([table.ids(words) for words in self.words], 0)
        ids = ids.where(is_word, ids[:, :1])

        # Each different word is embedded once, or twice if it also starts a sentence, where its id is negated.
        signs = integers([1 if site.start else -1 for site in sites])
        different, columns = (ids * signs[:, None]).unique(return_inverse=True)
        first = [table.words[-code] for code in different.tolist() if code < 0]
        inner = [table.words[code] for code in different.tolist() if code > 0]
        self._vectors = torch.cat([model.word_vectors(at, words) for at, words in enumerate([first, inner]) if words])
        self._columns = send(columns, model.device)
        self._is_word = send(is_word, model.device)

    def means(self) -> Tensor:
        """Return each shortlist's mean vector, at which a fuzzy word starts."""
        weights = (self._is_word / self._is_word.sum(1, keepdim=True)).to(self._vectors.dtype)
        return embedding_bag(self._columns, self._vectors, mode="sum", per_sample_weights=weights)

    def nearest(self, vectors: Tensor) -> list[int]:
        """Return where in each shortlist the word nearest to its site's vector stands."""
        return self._distances(vectors).argmin(1).tolist()

    def weights(self, vectors: Tensor) -> list[Tensor]:
        """Return equation 6 over each shortlist, by which a model with another table mixes its own vectors."""
        weights = word_log_likelihoods(self._distances(vectors), self._space.temperature).exp()
        return [row[: len(words)] for row, words in zip(weights, self.words, strict=True)]

    def _distances(self, vectors: Tensor) -> Tensor:
        return distances(vectors, self._vectors).gather(1, self._columns).masked_fill(~self._is_word, math.inf)
