"""The CPU's kernels against plain PyTorch, in any batch, on any number of threads, and with each instruction set."""

import random
import sys

import emulated_arm
import pytest
import torch

from g2lc.errors import ConfigError
from g2lc.models.int8 import linear
from g2lc.models.kernels import attention, compiler, processors, product, rounding, simd
from g2lc.models.tree_attention import Prefix

pytestmark = pytest.mark.skipif(not processors.available(), reason="no kernel suits this processor")
NATIVE = {name: getattr(compiler, name) for name in ("_machine", "_parallel_for")}


@pytest.fixture(params=processors.INSTRUCTION_SETS, ids=lambda target: target.name)
def target(request, monkeypatch):
    if request.param.name == "NEON" and request.param not in processors.available() and sys.platform == "linux":
        emulated_arm.emulate(monkeypatch)
    elif request.param not in processors.available():
        pytest.skip("not on this processor")
    monkeypatch.setattr(processors, "best", lambda: request.param)
    torch.manual_seed(0)


def by_the_fastest(function):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(processors, "best", lambda: processors.available()[0])
        for name, own in NATIVE.items():
            patch.setattr(compiler, name, own)
        return function()


def layer_of(weights, bits):
    return linear.Int8Linear(*linear.quantize_weights(weights, bits), len(weights))


@pytest.mark.parametrize(("bits", "error"), [(7, 0.02), (6, 0.035)])
def test_a_product_and_its_gradient_are_near_the_true_ones_in_spite_of_huge_channels(target, bits, error):
    weights, rows = torch.randn(150, 300), torch.randn(253, 300)
    rows[:, 7] *= 30
    layer, rows = layer_of(weights, bits), rows.requires_grad_()
    found, expected = layer(rows), rows @ weights.T
    assert (found - expected).norm() < error * expected.norm()
    ours, theirs = (torch.autograd.grad(out.square().sum(), rows)[0] for out in (found, expected))
    assert torch.cosine_similarity(ours, theirs).min() > 0.998
    assert torch.equal(torch.autograd.grad(layer(rows[:3]).square().sum(), rows)[0][:3], ours[:3])
    assert all(torch.equal(layer(rows[-count:].detach()), found[-count:]) for count in (*range(1, 8), 121))
    assert torch.equal(layer.columns(rows.detach(), [149, 3, 4]), found[:, [149, 3, 4]])
    assert torch.equal(by_the_fastest(lambda: layer_of(weights, bits)(rows)), found)


@pytest.mark.parametrize("bits", [6, 7])
def test_the_sums_are_exact_even_of_the_largest_values(target, bits):
    values = 127 * (2 * torch.randint(2, (1, 9, 256), dtype=torch.int8) - 1)
    values[0, 0], values[0, 1] = 127, -127
    weights, scales = torch.randint(128, (2, 1, 64, bits - 3, 64), dtype=torch.int8), torch.ones(2, 1, 64)
    weights[0] = -1 if bits == 6 else 127
    rows = rounding.Rounded(values, torch.ones(1, 9), values.sum(2, dtype=torch.int32))
    wide = linear.widened(weights, scales)
    assert wide.max() == 2 ** (bits - 1) - 1
    assert torch.equal(product.product(rows, weights, scales), values[0].float() @ wide)


@pytest.mark.parametrize("outputs", [64, 70])
def test_a_norm_a_gate_and_a_residual_are_taken_on_the_way(target, outputs):
    layer, weight, rows, onto = (
        layer_of(torch.randn(outputs, 40), 7),
        torch.randn(40),
        torch.randn(5, 80),
        torch.randn(5, outputs),
    )
    rows[0, :2] = torch.tensor([-300.0, 100.0])
    gate, up = (half.contiguous() for half in rows.chunk(2, 1))
    pairs = (
        (layer.fused(gate, norm=(weight, 0.5)), layer(torch.nn.functional.rms_norm(gate, [40], weight, 0.5))),
        (layer.fused(rows, onto.clone(), gated=True), onto + layer(torch.nn.functional.silu(gate) * up)),
    )
    assert all((found - expected).norm() < 2e-3 * expected.norm() for found, expected in pairs)


def test_zeros_stay_zeros_and_a_nan_stays_in_its_row(target):
    rows = torch.zeros(3, 300)
    rows[1, 280] = torch.nan
    found = layer_of(torch.randn(8, 300), 6)(rows)
    assert found[1].isnan().all() and not found[[0, 2]].any()


@pytest.mark.parametrize(("each", "width", "common"), [(4, 128, 70), (1, 8, 0), (3, 24, 5)])
def test_attention_is_a_softmax_over_the_shared_tokens_and_the_path(target, each, width, common):
    groups, rng = 2, random.Random(0)
    paths = [[*rng.sample(range(40), rng.choice([0, 1, 16, 33])), 40 + node] for node in range(7)]
    given, store = torch.randn(7, groups * (each + 2), width), torch.randn(2, groups, 47, width).half()
    both, angles = torch.randn(2, groups, common, width).half(), torch.randn(7, 1, width // 2)

    def run(nodes):
        heads, own = given[nodes], attention.Paths.of([paths[node] for node in nodes])
        attention.keep(heads, torch.cat([angles.cos(), angles.sin()], 1)[nodes], own, store)
        return attention.attend(heads, own, store, Prefix.of([both]).layer(0) if common else None)

    found = run(list(range(7)))
    turned = torch.complex(*given[:, :-groups].chunk(2, 2)) * torch.polar(torch.ones(()), angles)
    queries, keys = torch.cat([turned.real, turned.imag], 2).split([groups * each, groups], 1)
    assert torch.allclose(store[:, :, 40:].float(), torch.stack([keys, given[:, -groups:]]).transpose(1, 2), 2e-3, 1e-5)
    for node, path in enumerate(paths):
        seen = torch.cat([both, store[:, :, path]], 2).float().repeat_interleave(each, 1)
        expected = torch.nn.functional.scaled_dot_product_attention(queries[node, :, None], *seen)
        assert torch.allclose(found[node], expected.flatten(), atol=1e-4)
    assert torch.equal(run([5, 2]), found[[5, 2]]) and torch.equal(by_the_fastest(lambda: run([6])), found[6:])


def test_the_number_of_threads_leaves_no_trace():
    layer, rows, before, found = layer_of(torch.randn(500, 300), 6), torch.randn(9, 300), torch.get_num_threads(), []
    for threads in (1, 3, before):
        torch.set_num_threads(threads)
        found.append(layer(rows))
    assert torch.equal(found[0], found[1])


def test_without_a_kernel_pytorch_converts_and_multiplies(monkeypatch):
    weights, rows = torch.randn(70, 300), torch.randn(4, 300, requires_grad=True)
    expected = layer_of(weights, 6)(rows)
    monkeypatch.setattr(processors, "best", lambda: None)
    found = layer_of(weights, 6)(rows)
    assert (found - expected).norm() < 0.015 * expected.norm()
    assert torch.cosine_similarity(*(torch.autograd.grad(y.sum(), rows)[0] for y in (found, expected))).min() > 0.999


def test_machine_code_is_kept_unless_it_is_damaged_or_cannot_be_written(tmp_path):
    path, builds = tmp_path / "kept" / "kernel.o", iter([b"first", b"second", b"third"])
    assert [compiler._kept(path, builds.__next__) for _ in range(2)] == [b"first", b"first"]
    path.write_bytes(path.read_bytes()[:-1] + b"?")
    assert compiler._kept(path, builds.__next__) == b"second"
    assert compiler._kept(path / "under a file" / "kernel.o", builds.__next__) == b"third"


def test_the_environment_chooses_the_instruction_set_and_each_has_its_own_machine_code(monkeypatch):
    paths = []
    kept = compiler._kept
    monkeypatch.setattr(compiler, "_kept", lambda path, build: paths.append(path) or kept(path, build))

    @compiler.Kernel
    def count_features(code, target, index, out):
        out.store(code.constant(simd.I32, len(target.features)))

    for target in processors.available():
        monkeypatch.setenv("G2LC_INSTRUCTIONS", target.name.lower())
        out = torch.zeros(1, dtype=torch.int32)
        count_features(1, out)
        assert out.item() == len(target.features)
    assert len(set(paths)) == len(processors.available())
    monkeypatch.setenv("G2LC_INSTRUCTIONS", "")
    assert processors.best() == processors.available()[0]


def test_an_unknown_or_absent_instruction_set_is_refused(monkeypatch):
    absent = next(target.name for target in processors.INSTRUCTION_SETS if target not in processors.available())
    for name, fault in (("SSE9", "is not an instruction set"), (absent, "this processor does not have")):
        monkeypatch.setenv("G2LC_INSTRUCTIONS", name)
        with pytest.raises(ConfigError, match=f"G2LC_INSTRUCTIONS is '{name}', which {fault}.*choose from: "):
            processors.best()
