"""Attention along each node's own path of tokens, over keys and values in 16 bits, with rotary positions."""

import math
from collections.abc import Sequence
from itertools import accumulate, chain
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from g2lc.models.kernels.compiler import Kernel
from g2lc.models.kernels.processors import InstructionSet
from g2lc.models.kernels.simd import F32, LANES, LINE, Code, Pointer, Value, Variable

COLUMNS = 64  # the shared keys are filled up to a multiple of this many tokens
_AHEAD = 24  # rows of a matrix, that are fetched before they are needed
_QUERIES = 4  # that read the shared tokens together


class Paths(NamedTuple):
    """The places in a store that each node sees, end to end. A node's own is its last."""

    places: Tensor
    starts: Tensor  # [nodes + 1]
    longest: int

    @classmethod
    def of(cls, paths: Sequence[Sequence[int]]) -> "Paths":
        places = np.fromiter(chain.from_iterable(paths), np.int64)
        starts = np.fromiter(accumulate(map(len, paths), initial=0), np.int64)
        return cls(torch.from_numpy(places), torch.from_numpy(starts), max(map(len, paths), default=0))


def keep(heads: Tensor, rotary: Tensor, paths: Paths, store: Tensor) -> None:
    """Turn the nodes' queries and keys, scale the queries, and put the keys and values in their places in the `store`.

    `heads` is [nodes, query heads + 2 * groups, width], `rotary` the cosines and sines [nodes, 2, width / 2], and
    `store` [2, groups, tokens, width].
    """
    (count, all_heads, width), (_, groups, tokens, _) = heads.shape, store.shape
    sizes = {"heads": all_heads - 2 * groups, "groups": groups, "width": width}
    _keep(count, heads, rotary, paths.places, paths.starts, store, tokens, **sizes)


@Kernel
def _keep(
    code: Code, target: InstructionSet, node: Value, given: Pointer, rotary: Pointer, places: Pointer, starts: Pointer,
    store: Pointer, tokens: Value, *, heads: int, groups: int, width: int,
) -> None:  # fmt: skip
    half, own = width // 2, given + node * ((heads + 2 * groups) * width)
    slot = store + (places + ((starts + node + 1).load() - 1)).load() * width

    def turn(source: Pointer, goal: Pointer, factor: float) -> None:
        lanes = math.gcd(half, LANES)
        for at in code.range(0, half, lanes):
            cosines, sines = ((rotary + node * width + side + at).load(lanes) for side in (0, half))
            first, second = ((source + side + at).load(lanes) for side in (0, half))
            (goal + at).store((first * cosines - second * sines) * factor)
            (goal + half + at).store((second * cosines + first * sines) * factor)

    for head in code.range(0, heads):
        turn(own + head * width, own + head * width, width**-0.5)
    for group in code.range(0, groups):
        turn(own + (group + heads) * width, slot + group * tokens * width, 1.0)
        (slot + (group + groups) * tokens * width).store((own + (group + heads + groups) * width).load(width))


def attend(heads: Tensor, paths: Paths, store: Tensor, shared: tuple[Tensor, Tensor] | None) -> Tensor:
    """[nodes, query heads * width], after `keep`. All nodes also see the `shared` keys and values.

    Those are [groups, width, tokens up to a multiple of COLUMNS], and [groups, tokens, width].
    """
    (count, all_heads, width), (_, groups, tokens, _) = heads.shape, store.shape
    (keys, values), common = shared or (store, store), shared[1].shape[1] if shared else 0
    found, each = heads.new_empty(count, (all_heads - 2 * groups) * width), all_heads // groups - 2
    columns = common + -common % COLUMNS
    stride = (columns + paths.longest + 2 * LANES) // LANES * LANES  # of a query's scores
    _attend(
        groups * -(-count * each // _QUERIES), heads, count, paths.places, paths.starts, stride, store, tokens, keys,
        values, common, columns, found, each=each, groups=groups, width=width,
    )  # fmt: skip
    return found


@Kernel
def _attend(
    code: Code, target: InstructionSet, index: Value, given: Pointer, count: Value, places: Pointer, starts: Pointer,
    stride: Value, store: Pointer, tokens: Value, keys: Pointer, values: Pointer, common: Value, columns: Value,
    found: Pointer, *, each: int, groups: int, width: int,
) -> None:  # fmt: skip
    """An index stands for a few queries of one group. Past the last query, that one is repeated."""
    tiles, lanes = (count * each + _QUERIES - 1) // _QUERIES, math.gcd(width, LANES)
    group, first, breadth = index // tiles, index % tiles * _QUERIES, COLUMNS if target.lanes == LANES else LANES
    scores, mixed, masses = (
        code.scratch(F32, stride, _QUERIES),
        code.scratch(F32, width, _QUERIES),
        code.scratch(F32, _QUERIES),
    )

    def query(at: Value) -> tuple[Value, Pointer]:
        number = (first + at).minimum(count * each - 1)
        return number // each, given + (number // each * (groups * (each + 2)) + group * each + number % each) * width

    queries = [query(first.like(at))[1] for at in range(_QUERIES)]
    rows, sums = [scores + stride * at for at in range(_QUERIES)], [mixed + width * at for at in range(_QUERIES)]
    _products(code, queries, keys + group * width * columns, width, columns, rows, breadth)
    for at in code.range(0, _QUERIES):
        (node, own), row = query(at), scores + stride * at
        start = (starts + node).load()
        seen = (starts + node + 1).load() - start
        for step in code.range(0, seen):
            key, total = (
                store + (group * tokens + (places + start + step).load()) * width,
                code.constant(F32, 0.0, lanes),
            )
            for part in range(0, width, lanes):
                total = (own + part).load(lanes).math("fma", (key + part).load(lanes), total)
            (row + common + step).store(total.reduce())
        (masses + at).store(_exponentiate(code, row, common + seen))
    _products(code, rows, values + group * common * width, common, width, sums, math.gcd(width, breadth))
    for at in code.range(0, (count * each - first).minimum(_QUERIES)):
        node, mixture = query(at)[0], Variable((mixed + at * width).load(width))
        start, weights = (starts + node).load(), scores + stride * at + common
        for step in code.range(0, (starts + node + 1).load() - start):
            value = store + ((group + groups) * tokens + (places + start + step).load()) * width
            mixture.value = value.load(width).math("fma", (weights + step).load(), mixture.value)
        (found + ((node * groups + group) * each + (first + at) % each) * width).store(
            mixture.value / (masses + at).load()
        )


def _products(
    code: Code, rows: Sequence[Pointer], matrix: Pointer, inner: Value | int, outer: Value | int,
    results: Sequence[Pointer], breadth: int,
) -> None:  # fmt: skip
    """Each row times the matrix [inner, outer], `breadth` columns at a time."""
    for column in code.range(0, outer, breadth):
        totals = [Variable(code.constant(F32, 0.0, breadth)) for _ in rows]
        for at in code.range(0, inner):
            for ahead in range(0, breadth, LINE // 2):
                (matrix + (at + _AHEAD) * outer + column + ahead).prefetch()
            line = (matrix + at * outer + column).load(breadth)
            for row, total in zip(rows, totals, strict=True):
                total.value = line.math("fma", (row + at).load(), total.value)
        for result, total in zip(results, totals, strict=True):
            (result + column).store(total.value)


def _exponentiate(code: Code, scores: Pointer, count: Value) -> Value:
    """A softmax in place, but for the division. Gives the divisor."""
    lowest = code.constant(F32, -1e30, LANES)
    (scores + count).store(lowest)
    largest, mass = Variable(lowest), Variable(code.constant(F32, 0.0, LANES))
    for at in code.range(0, count, LANES):
        largest.value = largest.value.maximum((scores + at).load(LANES))
    top = largest.value.reduce(Value.maximum)
    for at in code.range(0, count, LANES):
        (scores + at).store(weights := ((scores + at).load(LANES) - top).exp())
        mass.value += weights
    return mass.value.reduce()
