"""Prefix trees of tokens: the one way in which a language model is run.

Scoring many edits of a sentence, stepping a beam and reading word vectors are all "add these nodes below
those parents, and give me the features after each". Every kind of network implements just that.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

ROOT = -1


class TreeDecoder(ABC):
    """Runs a network over one prefix tree for each row. Nodes are numbered in the order in which they are added."""

    @abstractmethod
    def extend(self, rows: Sequence[int], parents: Sequence[int], vectors: Tensor) -> Tensor:
        """[nodes, width] -> features [nodes, ...].

        A parent is `ROOT`, an earlier node of this call, or one of the deepest nodes of the last call.
        A `TreeAttentionDecoder` takes any node of the last call.
        """

    def features_at(
        self, rows: Sequence[int], parents: Sequence[int], vectors: Tensor, nodes: Sequence[int],
        tokens: Sequence[int] | None = None,
    ) -> Tensor:  # fmt: skip
        """As `extend`, for only these nodes of the call and these tokens. A decoder may then spare its output layer."""
        return of_tokens(self.extend(rows, parents, vectors)[list(nodes)], tokens)


def of_tokens(logits: Tensor, tokens: Sequence[int] | None) -> Tensor:
    """These few columns, or all."""
    return logits if tokens is None else torch.stack([logits[:, token] for token in tokens], 1)


class Trie:
    """Collects sequences, and keeps each prefix that they share once."""

    def __init__(self) -> None:
        self.rows: list[int] = []
        self.parents: list[int] = []
        self.tokens: list[int] = []
        self._nodes: dict[tuple[int, int], int] = {}

    def add(self, row: int, tokens: Sequence[int]) -> list[int]:
        """The node of each token."""
        nodes, path, parent = self._nodes, [], ROOT - row
        for token in tokens:
            node = nodes.get((parent, token))
            if node is None:
                node = nodes[parent, token] = len(self.tokens)
                self.rows.append(row)
                self.parents.append(max(parent, ROOT))
                self.tokens.append(token)
            path.append(parent := node)
        return path


class RecomputingDecoder(TreeDecoder):
    """For any network: reads each new leaf's whole path again, in one padded batch."""

    def __init__(self) -> None:
        self._parents: list[int] = []
        self._vectors: list[Tensor] = []

    @abstractmethod
    def read(self, rows: list[int], paths: Tensor) -> Tensor:
        """[paths, longest, width], padded on the right -> [paths, longest, features]."""

    def extend(self, rows: Sequence[int], parents: Sequence[int], vectors: Tensor) -> Tensor:
        first = self.record(parents, vectors)
        inner = set(parents)
        leaves = [node for node in range(first, len(self._parents)) if node not in inner]
        paths = [self._path(leaf) for leaf in leaves]
        known = torch.cat(self._vectors)
        padded = pad_sequence([known[path] for path in paths], batch_first=True)
        features = self.read([rows[leaf - first] for leaf in leaves], padded)
        places = {node: (index, depth) for index, path in enumerate(paths) for depth, node in enumerate(path)}
        indices, depths = zip(*(places[node] for node in range(first, len(self._parents))), strict=True)
        return features[list(indices), list(depths)]

    def record(self, parents: Sequence[int], vectors: Tensor) -> int:
        """Note new nodes, and return the number of the first."""
        self._parents += parents
        self._vectors.append(vectors)
        return len(self._parents) - len(parents)

    def _path(self, node: int) -> list[int]:
        path = []
        while node != ROOT:
            path.append(node)
            node = self._parents[node]
        return path[::-1]
