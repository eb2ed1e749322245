"""How near a step of the default model comes to the machine's limits: memory if it is thin, and integers if wide."""

import time
from collections.abc import Callable, Iterator

import torch

import g2lc
from g2lc.models.int8.linear import Int8Linear
from g2lc.models.kernels import processors
from g2lc.models.kernels.compiler import Kernel
from g2lc.models.kernels.panels import bits_of
from g2lc.models.kernels.processors import InstructionSet
from g2lc.models.kernels.rounding import BLOCK
from g2lc.models.kernels.simd import I8, I32, LANES, Code, Pointer, Value, Variable
from g2lc.models.tree_decoder import ROOT
from g2lc.request import Request
from g2lc.research.studies.tables import Table
from speed.bench import Bench

_WORDS = 2**28  # of four bytes, that are read
_TURNS = 10**7
_AHEAD = 2048  # words


@Kernel
def _read(code: Code, target: InstructionSet, part: Value, words: Pointer, size: Value, sums: Pointer) -> None:
    total = Variable(code.constant(I32, 0, LANES))
    for at in code.range(part * size, (part + 1) * size, LANES):
        (words + at + _AHEAD).prefetch()
        total.value += (words + at).load(LANES)
    (sums + part).store(total.value.reduce())


@Kernel
def _multiply(code: Code, target: InstructionSet, part: Value, words: Pointer, sums: Pointer, *, bits: int) -> None:
    """A tile's products, on operands that stay in the first cache."""
    totals = [
        [Variable(code.constant(I32, 0, target.lanes)) for _ in range(target.vectors)] for _ in range(target.rows)
    ]
    for turn in code.range(0, _TURNS):
        for together in target.turns(2):
            near = [words + (turn & 15) * LANES + at * 1024 for at in together]
            for row, own in enumerate(totals):
                for column, total in enumerate(own):
                    weights = [(at + column * LANES).of(I8).load(4 * target.lanes) for at in near]
                    fours = [target.four_times((at + 512 + row).load()) for at in near]
                    total.value = target.dot(total.value, list(zip(weights, fours, strict=True)), bits)
    for total in (total for own in totals for total in own):
        (sums + part).store((sums + part).load() + total.value.reduce())


def _seconds(work: Callable[[], object]) -> float:
    """The best of five."""
    times = []
    for _ in range(5):
        began = time.perf_counter()
        work()
        times.append(time.perf_counter() - began)
    return min(times)


@torch.no_grad()
def tables(bench: Bench) -> Iterator[Table]:
    """Whole steps after the prompt of `keywords`, with attention and the output layer."""
    term, target = g2lc.load(accelerator="cpu").session.engine("keywords").objective.proposal_term, processors.best()
    model, threads = term.model, torch.get_num_threads()
    layers = [module for module in model.network.modules() if isinstance(module, Int8Linear)]
    if target is None or not layers:
        return
    bits, stored = bits_of(layers[0].weight), sum(layer.weight.nbytes + layer.scale.nbytes for layer in layers)
    weights = sum(layer.scale.numel() * BLOCK for layer in layers)
    words, sums = torch.ones(_WORDS, dtype=torch.int32), torch.zeros(threads, dtype=torch.int32)
    size = _WORDS // threads // LANES * LANES
    bandwidth = 4 * size * threads / _seconds(lambda: _read(threads, words, size, sums))
    products = threads * _TURNS * 8 * target.rows * target.vectors * target.lanes
    peak, lines = products / _seconds(lambda: _multiply(threads, words, sums, bits=bits)), []
    for count in (1, 4, 8, 16, 32, 192):
        decoder = model.decoder([term.prompt(Request(keywords=(("station",), ("early",))))])
        vectors = model.embedding(model.tensor(range(100, 100 + count)))
        step = _seconds(lambda d=decoder, v=vectors: d.extend([0] * len(v), [ROOT] * len(v), v))
        shares = stored / step / bandwidth, count * weights / step / peak
        lines.append([str(count), f"{1000 * step:.0f}", *(f"{100 * share:.0f}" for share in shares)])
    title = f"One step, by {target.name}. In a second the machine reads {bandwidth / 1e9:.0f} GB, "
    title += f"or makes {peak / 1e9:.0f} billion products of bytes."
    yield Table(title, ["tokens", "ms", "share of the bandwidth, %", "share of the integer peak, %"], lines)
