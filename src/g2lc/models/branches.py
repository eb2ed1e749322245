"""A batch of token sequences, laid out so that a beginning which several of them share is read once.

The sequences come in groups, such as all edits of one sentence at one place. A group's common beginning is its
*trunk*, and the rest of each sequence is a *branch*. The indices here stay on the host.
"""

from dataclasses import dataclass

import torch
from torch import Tensor

from g2lc.models.tokens import FUZZY, send


@dataclass(frozen=True)
class Packing:
    """The tokens of some sequences in the order of PyTorch's packed sequences: by depth, and the longest first."""

    sizes: list[int]  # how many sequences reach each depth
    sequences: Tensor  # [nodes]: the sequence of each node
    depths: Tensor  # [nodes]
    previous: Tensor  # [nodes]: the node before it, which means nothing at depth 0
    last: Tensor  # [sequences]: each one's last node, which means nothing if it is empty


def pack(lengths: Tensor) -> Packing:
    """Return the packing of sequences of these lengths."""
    sorted_lengths, order = lengths.sort(descending=True, stable=True)
    reaches = torch.arange(int(sorted_lengths[0]))[:, None] < sorted_lengths
    depths, ranks = reaches.nonzero().unbind(1)
    sizes = reaches.sum(1)
    # The number of the first node at the depth before each depth.
    first_before = torch.cat([sizes.new_zeros(1), sizes.cumsum(0) - sizes])
    last = torch.empty_like(lengths)
    last[order] = first_before[sorted_lengths] + torch.arange(len(lengths))
    return Packing(sizes.tolist(), order[ranks], depths, first_before[depths] + ranks, last)


class Branches:
    """A forest of tokens. The trunks' nodes come first, and then the branches', each in their packing's order.

    `tokens` [sequences, time] is padded, and each sequence begins with its model's start token. `groups` numbers
    the sequences' groups from 0, in order. A fuzzy token is never part of a trunk. Unless the sequences may `share`,
    a trunk is only the start token.
    """

    def __init__(self, tokens: Tensor, lengths: Tensor, groups: Tensor, share: bool = True) -> None:
        self.groups = groups
        self.leaders = torch.searchsorted(groups, torch.arange(int(groups[-1]) + 1))  # each group's first sequence
        trunk_lengths = self._common_lengths(tokens, lengths) if share else torch.ones_like(self.leaders)
        cuts = trunk_lengths[groups]
        self.trunk = pack(trunk_lengths)
        self.branch = pack(lengths - cuts)
        self.trunk_size = len(self.trunk.depths)

        owners = self.branch.sequences
        self.sequences = torch.cat([self.leaders[self.trunk.sequences], owners])
        self.times = torch.cat([self.trunk.depths, cuts[owners] + self.branch.depths])
        self.tokens = tokens[self.sequences, self.times]

        trunk_ends = self.trunk.last[groups]
        branch_parents = (self.trunk_size + self.branch.previous).where(self.branch.depths > 0, trunk_ends[owners])
        self.parents = torch.cat([self.trunk.previous, branch_parents])  # means nothing for a start token
        self.last = (self.trunk_size + self.branch.last).where(lengths > cuts, trunk_ends)

    def _common_lengths(self, tokens: Tensor, lengths: Tensor) -> Tensor:
        """Return how many tokens all sequences of each group begin with."""
        agrees = (tokens == tokens[self.leaders[self.groups]]) & (tokens != FUZZY)
        common = agrees.cumprod(1).sum(1).minimum(lengths)
        return self.leaders.scatter_reduce(0, self.groups, common, "amin", include_self=False)

    def sum_by_sequence(self, values: Tensor) -> Tensor:
        """Return each sequence's sum of a value that is given for every node but the start tokens."""
        in_trunks = self.trunk_size - self.start_count
        trunk_owners = send(self.trunk.sequences[self.start_count :], values.device)
        branch_owners = send(self.branch.sequences, values.device)
        trunk_sums = values.new_zeros(self.start_count).index_add(0, trunk_owners, values[:in_trunks])
        return trunk_sums[send(self.groups, values.device)].index_add(0, branch_owners, values[in_trunks:])

    @property
    def start_count(self) -> int:
        """How many nodes are start tokens. They are the first nodes, and the only ones without a parent."""
        return len(self.leaders)
