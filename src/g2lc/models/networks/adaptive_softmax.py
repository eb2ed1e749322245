"""The adaptive softmax (Grave et al. 2017), tied to the embedding matrix."""

import math
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn.functional import linear, pad

from g2lc.models.frozen_linear import frozen_linear
from g2lc.models.tokens import send

_NARROW = 32  # entries of a level
_BEST_SHARE = math.log(0.2)  # of a band's probability: more than its likeliest word has, nearly always
_CHEAPER_THAN_A_WAIT = 3 * 10**10  # multiply-adds: an estimate of what a GPU does while the host would sort out bands


def _log_softmax(hidden: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
    """Return the log-probabilities [n, entries] of one level, in the bias's precision."""
    if weight.requires_grad or not hidden.is_cpu:
        return linear(hidden, weight, bias).log_softmax(-1, dtype=bias.dtype)
    if len(weight) < _NARROW:  # a CPU's softmax along so short a row is ten times slower than across the rows
        return torch.addmm(bias[:, None], weight, hidden.T).log_softmax(0, dtype=bias.dtype).T
    return frozen_linear(hidden, weight, bias).log_softmax(-1, dtype=bias.dtype)


class TiedAdaptiveSoftmax(nn.Module):
    """An exact two-level softmax over the embedding table.

    The first level holds the commonest words and one entry for each band of rarer ones, so one word's
    probability needs a fraction of the table. `nn.AdaptiveLogSoftmaxWithLoss` cannot share the table.

    To pick bands, the host must read the device's results and so wait for it. Off the CPU the whole softmax is
    computed instead, except for a large `nll`, which waits once.
    """

    def __init__(self, size: int, width: int, bands: tuple[int, ...]) -> None:
        super().__init__()
        self.edges = [*sorted({edge for edge in bands if edge < size}), size]
        self.bands = nn.Parameter(torch.zeros(len(self.edges) - 1, width))
        self.bias = nn.Parameter(torch.zeros(size))
        self.band_bias = nn.Parameter(torch.zeros(len(self.edges) - 1))

    def _levels(self, table: Tensor) -> list[tuple[Tensor, Tensor]]:
        sizes = [stop - start for start, stop in pairwise([0, *self.edges])]
        (common, bias), *rare = zip(table.split(sizes), self.bias.split(sizes), strict=True)
        return [(torch.cat([common, self.bands]), torch.cat([bias, self.band_bias])), *rare]

    def forward(self, hidden: Tensor, table: Tensor) -> Tensor:
        """[n, width] -> log-probabilities [n, vocabulary]."""
        top, *rare = (_log_softmax(hidden, *level) for level in self._levels(table))
        common = self.edges[0]
        return torch.cat([top[:, :common], *(p + top[:, common + i, None] for i, p in enumerate(rare))], 1)

    def top_k(
        self, hidden: Tensor, table: Tensor, allowed: Tensor, places: Tensor, count: int, asked: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        """As `LanguageModel.top_k`. A band is opened only if it is asked about, or likely enough to hold a winner.

        Every score is exact, but a word that has most of an unlikely band to itself can be missed. Off the CPU all
        bands are opened.
        """
        if not hidden.is_cpu:
            log_probs = self(hidden, table)
            wanted = log_probs[asked[0], asked[1]]
            log_probs += allowed.index_select(0, places)
            scores, best = log_probs.topk(min(count, self.edges[-1]))
            return best, scores, wanted
        (top, *rare), common, (nodes, tokens) = self._levels(table), self.edges[0], asked
        first = _log_softmax(hidden, *top)
        wanted = first[nodes, tokens.clamp(max=common - 1)]
        scores, best = (first[:, :common] + allowed[places, :common]).topk(min(count, common))
        short = min(count, self.edges[-1]) - scores.shape[1]
        scores, best = pad(scores, (0, short), value=-math.inf), pad(best, (0, short))
        for index, (level, (start, stop)) in enumerate(zip(rare, pairwise(self.edges), strict=True)):
            entry, here = first[:, common + index], ((start <= tokens) & (tokens < stop)).nonzero()[:, 0]
            opened = (entry + _BEST_SHARE > scores[:, -1]).index_fill_(0, nodes[here], True)
            rows = opened.nonzero()[:, 0]
            inside = _log_softmax(hidden[rows], *level).add_(entry[rows, None])
            wanted[here] = inside[opened.cumsum(0)[nodes[here]] - 1, tokens[here] - start]
            inside += allowed[:, start:stop].index_select(0, places[rows])
            gaining = (inside.amax(1) > scores[rows, -1]).nonzero()[:, 0]
            rows, (more, which) = rows[gaining], inside[gaining].topk(min(count, stop - start))
            scores[rows], order = torch.cat([scores[rows], more], 1).topk(scores.shape[1])
            best[rows] = torch.cat([best[rows], which + start], 1).gather(1, order)
        return best, scores, wanted

    def nll(self, hidden: Tensor, table: Tensor, targets: Tensor, nodes: Tensor | None = None) -> Tensor:
        """-log p of `targets[i]` after `hidden[nodes[i]]`, by default `hidden[i]`. No sum is made twice."""
        nodes = torch.arange(len(targets), device=targets.device) if nodes is None else nodes
        if not hidden.is_cpu and len(hidden) * table.numel() <= _CHEAPER_THAN_A_WAIT:
            return -self(hidden, table)[nodes, targets]
        return self._nll_by_band(hidden, table, targets, nodes)

    def _nll_by_band(self, hidden: Tensor, table: Tensor, targets: Tensor, nodes: Tensor) -> Tensor:
        """Return each target's negative log-likelihood, computing a band only for nodes with a target in it."""
        host_targets, host_nodes = (targets, nodes) if hidden.is_cpu else torch.stack([targets, nodes]).cpu()

        top, *rare = self._levels(table)
        band = torch.bucketize(host_targets, torch.tensor(self.edges), right=True)
        entry = torch.where(band == 0, host_targets, self.edges[0] + band - 1)
        nll = -_log_softmax(hidden, *top)[nodes, send(entry, hidden.device)]
        for index, level in enumerate(rare):
            rows = (band == index + 1).nonzero()[:, 0]
            if len(rows):
                needed, which = host_nodes[rows].unique(return_inverse=True)
                rows = send(rows, hidden.device)
                needed = send(needed, hidden.device)
                which = send(which, hidden.device)
                inside = _log_softmax(hidden.index_select(0, needed), *level)
                nll = nll.index_add(0, rows, -inside[which, targets[rows] - self.edges[index]])
        return nll
