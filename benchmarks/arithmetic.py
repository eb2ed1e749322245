"""How much arithmetic a search does on transformers, how much of it is needed, and how fast the machine can go."""

import time
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor, nn

from g2lc.models.huggingface.packed_decoder import PackedDecoder
from g2lc.models.huggingface.t5_decoder import T5TreeDecoder
from g2lc.models.tree_decoder import ROOT

_BETWEEN_RATES = 10.0  # seconds


def machine_rate(size: int = 2048) -> float:
    """Operations a second in a large 32-bit matrix product: the best of three."""
    matrix, times = torch.randn(size, size), []
    for _ in range(3):
        began = time.perf_counter()
        torch.mm(matrix, matrix)
        times.append(time.perf_counter() - began)
    return 2 * size**3 / min(times)


class Arithmetic:
    """Counts the forward products of linear layers from now on. Attention and backward passes count for nothing.

    A token that has been read before, after the same prompt and the same tokens, is `done` but not `needed`.
    A shared machine's speed changes by the minute, so its `rates` are taken all along, in `paused` seconds.
    """

    def __init__(self) -> None:
        self.done = self.needed = 0.0
        self.rates, self.paused, self._due = list[float](), 0.0, 0.0
        self._seen: set[int] = set()
        self._hook = nn.modules.module.register_module_forward_hook(self._count)
        self._extends = {kind: kind.extend for kind in (PackedDecoder, T5TreeDecoder)}
        for kind, extend in self._extends.items():
            kind.extend = self._watched(extend)

    def stop(self) -> None:
        self._hook.remove()
        for kind, extend in self._extends.items():
            kind.extend = extend

    def _count(self, module: nn.Module, inputs: Any, output: Any) -> None:
        if isinstance(module, nn.Linear):
            self.done += (operations := 2 * output.numel() * module.in_features)
            self.needed += operations

    def _sample(self) -> None:
        if (began := time.perf_counter()) >= self._due:
            self.rates.append(machine_rate())
            self.paused += time.perf_counter() - began
            self._due = time.perf_counter() + _BETWEEN_RATES

    def _watched(self, extend: Callable[..., Tensor]) -> Callable[..., Tensor]:
        def watched(decoder: Any, rows: Sequence[int], parents: Sequence[int], vectors: Tensor, **given: Any) -> Tensor:
            self._sample()
            names = decoder.__dict__.setdefault("names", [])
            roots = {row: _root(decoder, row) for row in set(rows)}
            known, before = len(self._seen), self.done
            for row, parent, start in zip(rows, parents, vectors[:, :8].tolist(), strict=True):
                names.append(hash((roots[row] if parent == ROOT else names[parent], *start)))
                self._seen.add(names[-1])
            features = extend(decoder, rows, parents, vectors, **given)
            self.needed -= (self.done - before) * (1 - (len(self._seen) - known) / len(rows))
            return features

        return watched


def _root(decoder: Any, row: int) -> tuple[float, ...]:
    """Tells prompts apart by their keys, coarsely enough that reading one again gives the same."""
    caches = [decoder.encoded[row]] if isinstance(decoder, T5TreeDecoder) else [decoder.shared, decoder.prompts[row]]
    return (id(decoder.network), *(round(float(cache[0].abs().sum()), 1) for cache in caches if cache))
