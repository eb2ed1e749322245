"""Equations 4 to 6 for a batch of drafts: a likelihood in which each vector stands for all the words near it."""

from collections.abc import Sequence

import torch
from torch import Tensor

from g2lc.models.branches import Branches
from g2lc.models.tokens import FUZZY, send
from g2lc.searchers.chains.drafts import Tokens
from g2lc.searchers.paper.equations import sentence_loss, vector_log_likelihoods
from g2lc.searchers.paper.word_space import WordSpace


class VectorLikelihood:
    """The negative log-likelihood of some drafts, as a function of the vectors that are free to move.

    Those are the fuzzy words', or with `all_free` every token's. What does not depend on them is prepared once.
    With `only_changes`, it leaves out the loss of the words before a fuzzy one, which is constant.
    """

    def __init__(
        self,
        space: WordSpace,
        prompts: Sequence[str],
        tokens: Tokens,
        groups: Tensor,
        all_free: bool = False,
        only_changes: bool = False,
    ) -> None:
        self._space = space
        model = space.model
        branches = self.branches = Branches(tokens.ids, tokens.lengths, groups, share=not all_free)
        self._read = model.branch_reader(prompts, branches)
        self._unknown_costs = send(tokens.unknown_costs, model.device)

        branch_tokens = branches.tokens[branches.trunk_size :]
        self.real_vectors = model.embedding(send(branch_tokens.clamp(min=0), model.device))  # of the branches' nodes
        slots = (branch_tokens == FUZZY).nonzero()[:, 0]
        slots = slots[branches.branch.sequences[slots].argsort()]  # in the order of the drafts
        self._slots = send(slots, model.device)

        # A scored node is one of three kinds: an isolated word, a word that has others near it, or a free vector.
        nodes = torch.arange(branches.trunk_size if only_changes else branches.start_count, len(branches.tokens))
        is_fuzzy = branches.tokens[nodes] == FUZZY
        is_isolated = space.is_isolated(branches.tokens[nodes].clamp(min=0)) & ~is_fuzzy
        is_free = ~is_isolated if all_free else is_fuzzy
        isolated = nodes[is_isolated]
        crowded = nodes[~is_isolated & ~is_free]
        free = nodes[is_free]

        ends = branches.last[:0] if model.end is None else branches.last
        self._word_parents = send(torch.cat([branches.parents[isolated], ends]), model.device)
        self._words = send(torch.cat([branches.tokens[isolated], torch.full_like(ends, model.end or 0)]), model.device)
        self._end_count = len(ends)
        self._vector_parents = send(branches.parents[torch.cat([crowded, free])], model.device)
        self._near_crowded = space.at_tokens(branches.tokens[crowded])
        self._free = send(free - branches.trunk_size, model.device)
        self._places = send(torch.cat([isolated, crowded, free]) - branches.start_count, model.device)

    def with_fuzzy_words(self, vectors: Tensor) -> Tensor:
        """Return each draft's loss, given a vector for each draft that has a fuzzy word."""
        return self(self.real_vectors.index_copy(0, self._slots, vectors))

    def __call__(self, vectors: Tensor) -> Tensor:
        """Return each draft's loss, given the vectors of the branches' nodes."""
        model = self._space.model
        features = self._read(vectors)
        of_words = features.new_zeros(0)
        if len(self._words):
            every = torch.arange(len(self._words), device=model.device)
            of_words = -model.target_nll(features.index_select(0, self._word_parents), every, self._words)
        of_isolated, of_ends = of_words.split([len(of_words) - self._end_count, self._end_count])

        given_word = torch.cat([self._near_crowded, self._space.log_likelihoods(vectors.index_select(0, self._free))])
        word_log_probs = model.log_probs(features.index_select(0, self._vector_parents))
        scored = torch.cat([of_isolated, vector_log_likelihoods(given_word, word_log_probs)])

        by_node = scored.new_zeros(len(self.branches.tokens) - self.branches.start_count)
        losses = sentence_loss(by_node.index_copy(0, self._places, scored), self.branches.sum_by_sequence)
        losses = losses + self._unknown_costs
        return losses - of_ends if self._end_count else losses
