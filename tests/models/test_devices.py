"""The GPU path. What a CPU can show of it always runs; the rest skips without a CUDA device.

`make bench-gpu` runs the tests of this file that have "gpu" in their name or among their parameters.
"""

import pytest
import torch
from checker import faults
from conftest import FEW_WORDS, QUICK, SMALL_SHAPES, toy_sentences
from faked_gpu import FakedGpu, fake_cuda
from pytorch_lightning import Trainer
from pytorch_lightning.plugins.environments import LightningEnvironment
from torch.overrides import TorchFunctionMode
from torch.utils.data import DataLoader

import g2lc
from g2lc.lightning_modules.search import SearchModule
from g2lc.models.hardware import Hardware
from g2lc.models.loader import ModelLoader
from g2lc.models.networks import adaptive_softmax
from g2lc.models.tokens import TokenModel
from g2lc.objectives.objective import Slot
from g2lc.objectives.registry import assemble
from g2lc.request import Request
from g2lc.searchers.core.batching import ask, run_together
from g2lc.text.sentence import Sentence

needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")
ROWS = [{"source": "The dog sees a cat.", "keywords": ["river"]}, {"source": "My old tiger buys Zyloprax."}]
METHODS = ["g2lc", "g2lc-paper", "cgmh", "dba"]
# A critic or a recognizer of random weights passes nothing.
UNGUARDED = {**QUICK, "terms": {"critic": {"guard": 0}, "recognizer": {"guard": 0}}}


@pytest.fixture(params=["trained", "llama", "t5"])
def models(request, lm, generator, recognizer, hub):
    if request.param == "trained":
        return {"lm": lm, "generator": generator, "recognizer": recognizer}
    return {"lm": hub["gpt2"], "generator": hub[request.param], "recognizer": hub["bert"]}


def paraphrases(models, method, **options):
    results = list(g2lc.load(**models, method=method, config=UNGUARDED, **options).run("paraphrase", ROWS))
    assert not [fault for row, result in zip(ROWS, results, strict=True) for fault in faults(row, result.output)]
    return results


@needs_gpu
@pytest.mark.parametrize("method", METHODS)
def test_a_gpu_gives_what_the_cpu_does(models, method, monkeypatch):
    monkeypatch.setattr(torch.backends.cudnn, "allow_tf32", False)
    monkeypatch.setattr(adaptive_softmax, "_BEST_SHARE", 1000)  # the CPU opens every band, as a GPU does
    on_gpu, on_cpu = ([r.loss for r in paraphrases(models, method, accelerator=kind)] for kind in ("gpu", "cpu"))
    assert on_gpu == pytest.approx(on_cpu, abs=0.05)


@needs_gpu
@pytest.mark.parametrize("method", METHODS)
def test_search_in_16_bits_on_a_gpu(models, method):
    assert all(result.loss > 0 for result in paraphrases(models, method, accelerator="gpu", precision=16))


@pytest.mark.filterwarnings("ignore:.*(without cuDNN|slower path)")
@pytest.mark.parametrize("models", ["trained"], indirect=True)
def test_the_two_tests_above_pass_on_a_faked_card(models, monkeypatch):
    """They skip on most machines, and would otherwise go out of date unseen."""
    fake_cuda(monkeypatch)
    monkeypatch.setattr("g2lc.models.hardware._fault_of", lambda card: "")
    with FakedGpu():
        test_a_gpu_gives_what_the_cpu_does(models, "g2lc-paper", monkeypatch)
        test_search_in_16_bits_on_a_gpu(models, "g2lc")


@pytest.fixture
def plain_kernels(monkeypatch):
    """oneDNN has no bfloat16 LSTM for most processors."""
    monkeypatch.setattr(torch.backends.mkldnn, "enabled", False)


@pytest.mark.parametrize("method", ["g2lc", "g2lc-paper"])
def test_search_in_mixed_precision_gives_losses_near_the_true_ones(models, method, plain_kernels):
    editor = g2lc.load(**models, method=method, config=UNGUARDED, accelerator="cpu")
    with torch.autocast("cpu", torch.bfloat16):
        result = editor.paraphrase(ROWS[0]["source"], keywords=["river"])
    terms = g2lc.load(**models, accelerator="cpu").session.engine("paraphrase").objective.terms
    pair = Request(ROWS[0]["source"], (("river",),)), Sentence(result.output)
    assert result.loss == pytest.approx(sum(term.losses([pair])[0] for term in terms), rel=0.03)


@pytest.mark.parametrize("accelerator", ["cpu", pytest.param("gpu", marks=needs_gpu)])
@pytest.mark.parametrize("kind", SMALL_SHAPES)
def test_training_in_mixed_precision_learns_as_in_full(kind, accelerator, pairs, tmp_path, monkeypatch, plain_kernels):
    monkeypatch.setenv("WANDB_MODE", "disabled")
    config = {"data": FEW_WORDS, "shape": SMALL_SHAPES[kind], "schedule": {"warmup_steps": 1}, "clip": 5}
    mixed, full = (
        g2lc.train(kind, pairs, tmp_path / p, steps=8, accelerator=accelerator, config={**config, "precision": p})
        for p in ("bf16-mixed", "32-true")
    )
    name = "valid/nll" if kind == "recognizer" else "valid/perplexity"
    assert mixed[name] == pytest.approx(full[name], rel=0.1)


@pytest.mark.parametrize(("native", "chosen"), [(True, "bf16-mixed"), (False, "32-true")])
def test_training_takes_bfloat16_only_where_it_is_native(native, chosen, pairs, tmp_path, monkeypatch, plain_kernels):
    monkeypatch.setenv("WANDB_MODE", "disabled")
    monkeypatch.setattr(Hardware, "has_bfloat16", lambda self: native)
    config = {"data": FEW_WORDS, "shape": SMALL_SHAPES["lm"]}
    scores = {
        p: g2lc.train("lm", pairs, tmp_path / p, steps=3, accelerator="cpu", config={**config, "precision": p})
        for p in ("auto", "bf16-mixed", "32-true")
    }
    assert [p for p in scores if scores[p] == scores["auto"]] == ["auto", chosen]


class Waits(TorchFunctionMode):
    """Counts the calls for which the host would wait on a GPU."""

    count = 0

    def __torch_function__(self, function, types, arguments=(), options=None):
        self.count += function.__name__ in ("item", "tolist", "cpu", "__bool__", "__int__", "__float__", "nonzero")
        return function(*arguments, **(options or {}))


def test_more_candidates_bring_no_more_waits_for_the_device(models, monkeypatch):
    monkeypatch.setattr(TokenModel, "scale", 4)  # as on a GPU of 16 GB
    objective = assemble({"fluency": {}, "generator": {}, "recognizer": {}}, models, ModelLoader())
    request, sentence = Request(ROWS[0]["source"]), Sentence(next(toy_sentences(1)))

    def waits(count):
        pairs = [(request, sentence.splice(3, 4, [word])) for word in ["a", "my", "the", "old"][:count]]
        with Waits() as counter:
            for term in objective.terms:
                term.losses(pairs)
            objective.saliency(pairs)
            objective.estimates([(request, Slot(draft, 1, ["dog", "cat"], [0.5, 0.5])) for _, draft in pairs])
        return counter.count

    waits(1)  # reads the prompts
    assert 0 < waits(4) <= waits(2)


def test_a_call_that_does_not_fit_in_memory_is_split():
    def doubled(items):
        if sum(items) > 10:
            raise torch.OutOfMemoryError
        return [2 * item for item in items]

    async def row(*items):
        return await ask(doubled, items)

    first, too_big, last = run_together([row(4, 5, 6, 7), row(11), row(9)])
    assert (first, last) == ([8, 10, 12, 14], [18]) and "too little memory" in str(too_big)


@pytest.mark.parametrize("accelerator", ["cpu", pytest.param("gpu", marks=needs_gpu)])
def test_the_search_module_runs_under_a_trainer_of_ones_own(lm, accelerator):
    config = {**QUICK, "models": {"lm": lm}}
    module, loader = SearchModule.load("paraphrase", config), DataLoader(ROWS, batch_size=2, collate_fn=list)
    options = {"accelerator": accelerator, "devices": 1, "logger": False, "enable_progress_bar": False}
    options["plugins"] = LightningEnvironment()  # or Lightning probes for MPI, which fails on some nodes
    (results,) = Trainer(inference_mode=False, **options).predict(module, loader)
    assert [row["output"] for row in results] == [r.output for r in g2lc.load(config=config).run("paraphrase", ROWS)]
    with pytest.raises(g2lc.ConfigError, match="inference_mode=False"):
        Trainer(**options).predict(module, loader)
    with pytest.raises(g2lc.RequestError, match="collate_fn=list"):
        Trainer(inference_mode=False, **options).predict(module, DataLoader(ROWS[1:]))
