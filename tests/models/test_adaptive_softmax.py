"""The adaptive softmax on a faked GPU: the values of the whole softmax, and how often the host waits."""

import pytest
import torch
from faked_gpu import FakedGpu, fake_cuda

from g2lc.models.networks import adaptive_softmax
from g2lc.models.networks.adaptive_softmax import TiedAdaptiveSoftmax

SIZE, WIDTH, NODES = 40, 8, 6


@pytest.fixture(params=[(5, 12, 30), ()])
def softmax(request):
    torch.manual_seed(0)
    made = TiedAdaptiveSoftmax(SIZE, WIDTH, request.param).requires_grad_(False)
    for weight in made.parameters():
        torch.nn.init.normal_(weight)
    return made


def on_device(faked, softmax, *tensors):
    """Move the softmax and the tensors, and forget what that cost."""
    softmax.to("cuda")
    moved = [tensor.to("cuda") for tensor in tensors]
    faked.uploads.clear()
    return moved


@pytest.mark.parametrize("count", [1, 7, 1000])
def test_top_k_is_exact_and_never_waits(softmax, count, monkeypatch):
    hidden, table = torch.randn(NODES, WIDTH), torch.randn(SIZE, WIDTH)
    allowed = torch.zeros(3, SIZE).masked_fill(torch.rand(3, SIZE) < 0.3, -torch.inf)
    places = torch.randint(3, (NODES,))
    asked = torch.stack([torch.randint(NODES, (20,)), torch.randint(SIZE, (20,))])
    log_probs = softmax(hidden, table)
    offered = log_probs + allowed[places]
    fake_cuda(monkeypatch)
    with FakedGpu() as faked:
        hidden, table, allowed, places, edges = on_device(faked, softmax, hidden, table, allowed, places, asked)
        found = softmax.top_k(hidden, table, allowed, places, count, edges)
        assert not faked.waits and not faked.uploads
        best, scores, wanted = (tensor.cpu() for tensor in found)
    assert torch.allclose(scores, offered.sort(descending=True).values[:, :count])
    assert torch.allclose(scores, offered.gather(1, best))
    assert torch.allclose(wanted, log_probs[asked[0], asked[1]])


@pytest.mark.parametrize(("is_large", "waits"), [(False, 0), (True, 1)])
def test_nll_and_its_gradient_are_exact_and_only_a_large_call_waits(softmax, is_large, waits, monkeypatch):
    hidden, table = torch.randn(NODES, WIDTH, requires_grad=True), torch.randn(SIZE, WIDTH)
    nodes, targets = torch.randint(NODES, (90,)), torch.randint(SIZE, (90,))
    expected = -softmax(hidden, table)[nodes, targets]
    (expected_gradient,) = torch.autograd.grad(expected.sum(), hidden)
    if is_large:
        monkeypatch.setattr(adaptive_softmax, "_CHEAPER_THAN_A_WAIT", 0)
    fake_cuda(monkeypatch)
    with FakedGpu() as faked:
        nll = softmax.nll(*on_device(faked, softmax, hidden, table, targets, nodes))
        assert faked.waits.total() == waits and not faked.uploads
    assert torch.allclose(nll, expected, atol=1e-5)
    assert torch.allclose(torch.autograd.grad(nll.sum(), hidden)[0], expected_gradient, atol=1e-4)
