"""The choice of device and precision, placement and waits, on a faked GPU."""

import json
import re
import shutil
from types import SimpleNamespace

import pytest
import torch
import transformers
from checker import faults
from conftest import QUICK
from faked_gpu import GB, FakedGpu, fake_cuda

import g2lc
from g2lc.cli.main import main
from g2lc.lightning_modules.search import SearchModule
from g2lc.models import frozen_linear, hardware
from g2lc.models.hardware import Hardware
from g2lc.models.huggingface import room
from g2lc.models.language_model import LanguageModel
from g2lc.models.loader import ModelLoader
from g2lc.models.prompt import Prompt
from g2lc.models.tokens import TokenModel
from g2lc.runs.file_run import FileRun
from g2lc.searchers.core import batching
from g2lc.text.sentence import Sentence

pytestmark = pytest.mark.filterwarnings("ignore:.*(without cuDNN|slower path)")
SOURCE = "The dog sees a cat."
WAITS_IN_A_STEP, WAITS_IN_A_CALL = 1, 1  # of a decoder; and on average, of a batched call beside its steps
UNGUARDED = {**QUICK, "terms": {"critic": {"guard": 0}, "recognizer": {"guard": 0}}}


@pytest.fixture
def gpu(offline, lm, generator, recognizer, monkeypatch):
    """A card of 16 GB with bfloat16, and tiny models whose every linear layer counts as large."""
    monkeypatch.setattr(frozen_linear, "_SMALL", 1)
    with FakedGpu() as faked:
        faked.card = fake_cuda(monkeypatch)
        yield faked
    hardware._fault_of.cache_clear()
    hardware._announce_cpu.cache_clear()


def places(editor, task):
    """The kind of device of each of the task's networks."""
    networks = editor.session.engine(task).library.networks.values()
    return [kind for network in networks for kind in {weight.device.type for weight in network.parameters()}]


def needs(editor, task):
    names = filter(None, vars(editor.session.options.recipe(task).models).values())
    return sum(room.gpu_memory(name, 16) for name in names)


def test_the_faked_device_shows_a_tensor_in_the_wrong_place(gpu, monkeypatch):
    editor = g2lc.load(config=QUICK)
    editor.keywords(["dog"])
    monkeypatch.setattr(TokenModel, "tensor", lambda self, ids: torch.tensor(ids, dtype=torch.long))
    with pytest.raises(RuntimeError, match="found cuda:0 and cpu"):
        editor.keywords(["river"])


@pytest.mark.parametrize("method", ["g2lc", "g2lc-paper", "cgmh", "dba"])
@pytest.mark.parametrize("kind", ["trained", "llama", "t5"])
def test_every_tensor_is_on_the_device(gpu, kind, method, hub, lm, generator, recognizer):
    models = {"lm": lm, "generator": generator, "recognizer": recognizer}
    if kind != "trained":
        models = {"lm": hub["gpt2"], "generator": hub[kind], "recognizer": hub["bert"]}
    editor = g2lc.load(**models, method=method, config=UNGUARDED, precision="auto")
    row = {"source": SOURCE, "keywords": ["river"], "max_words": 7}
    (result,) = editor.run("paraphrase", [row])
    assert not faults(row, result.output or result.rejected)  # an untrained writer may bring in a number
    assert places(editor, "paraphrase") == ["cuda"] * 3


def test_apples_gpu_is_asked_for_no_float64(hub, monkeypatch):
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: True)
    with FakedGpu("mps"):
        models = {"generator": hub["llama"], "recognizer": hub["bert"]}
        editor = g2lc.load(**models, config=UNGUARDED, accelerator="mps", precision=8)
        assert "river" in editor.paraphrase(SOURCE, keywords=["river"], max_words=4).output
        assert places(editor, "paraphrase") == ["mps"] * 2


@pytest.mark.parametrize(("bfloat16", "dtype"), [(True, torch.bfloat16), (False, torch.float32)])
def test_auto_loads_in_16_bits_where_the_card_has_them(gpu, monkeypatch, bfloat16, dtype):
    fake_cuda(monkeypatch, bfloat16=bfloat16)
    loaded, prepare = set(), frozen_linear.prepare

    def noting(network):
        loaded.update(weight.dtype for weight in network.parameters())
        prepare(network)

    monkeypatch.setattr("g2lc.models.huggingface.pretrained.prepare", noting)
    (network,) = g2lc.load().session.engine("keywords").library.networks.values()
    assert loaded == {dtype}
    assert {(w.dtype, w.device.type) for w in network.parameters() if w.dim() == 2} == {(dtype, "cuda")}


@pytest.fixture(scope="module")
def folders(hub, tmp_path_factory):
    """With the architectures of the default models too, which are stored in 16 bits."""
    torch.manual_seed(0)
    size = {"vocab_size": 400, "hidden_size": 32, "intermediate_size": 48, "num_attention_heads": 4}
    size |= {"num_hidden_layers": 4, "pad_token_id": 0, "eos_token_id": 1, "bos_token_id": 3, "initializer_range": 0.1}
    relative = {"relative_attention": True, "pos_att_type": ["p2c", "c2p"], "norm_rel_ebd": "layer_norm"}
    smol = transformers.SmolLM3ForCausalLM(transformers.SmolLM3Config(**size, num_key_value_heads=2))
    deberta = transformers.DebertaV2ForSequenceClassification(transformers.DebertaV2Config(**size, **relative))
    found = dict(hub)
    for name, network, like in (("smollm3", smol.bfloat16(), "llama"), ("deberta", deberta.half(), "bert")):
        found[name] = str(shutil.copytree(hub[like], tmp_path_factory.mktemp(name) / "model"))
        network.save_pretrained(found[name])
    return found


@pytest.mark.parametrize("kind", ["smollm3", "deberta", "gpt2", "t5", "bart"])
def test_scores_and_gradients_in_16_bits_are_near_those_in_32(gpu, folders, kind):
    def measured(precision):
        loader, name = ModelLoader("cuda").at(lambda name: precision), folders[kind]
        model = loader.classifier(name) if kind == "deberta" else loader.generator(name, Prompt("{source}"))
        vectors = model.embed(Sentence(SOURCE))
        vectors.values.requires_grad_()
        if kind == "deberta":
            loss = model.log_probs([[vectors.values]])[0, 0]
        else:
            loss = model.vector_nll(["A cat."], [vectors])[0].sum()
        return loss, torch.autograd.grad(loss, vectors.values)[0].flatten()

    (loss, gradient), (true_loss, true_gradient) = measured(16), measured(32)
    assert loss.dtype == gradient.dtype == torch.float32
    assert loss.item() == pytest.approx(true_loss.item(), rel=0.01) and loss != true_loss
    assert torch.cosine_similarity(gradient, true_gradient, 0) > 0.99


def test_a_recipes_models_take_the_cpu_together_if_they_do_not_all_fit(gpu, capsys):
    fitting, crowded = g2lc.load(config=QUICK), g2lc.load(config=QUICK)
    gpu.card.free = needs(fitting, "paraphrase")
    assert places(fitting, "paraphrase") == ["cuda"] * 2 and not capsys.readouterr().err
    gpu.card.free -= 1
    assert places(crowded, "keywords") == ["cuda"]
    gpu.card.free -= needs(crowded, "keywords")
    assert places(crowded, "correct") == ["cuda"]  # its model is there already
    assert places(crowded, "paraphrase") == ["cpu"] * 2
    assert re.fullmatch(r"g2lc: running on the CPU, since the GPU has .* free, and .*mnli.*\n", capsys.readouterr().err)
    assert "dog" in crowded.paraphrase(SOURCE, keywords=["dog"], max_words=4).output
    assert places(crowded, "keywords") == ["cuda"]


def test_a_file_run_takes_the_cpu_too(gpu, quick, tmp_path, capsys, monkeypatch):
    gpu.card.free, seen = 0, []
    monkeypatch.setattr(FileRun, "end", lambda self: seen.append(self.job.engine.objective.proposal_term.model.device))
    (tmp_path / "in.txt").write_text("dog river")
    files = ["--input", str(tmp_path / "in.txt"), "--output", str(tmp_path / "out.txt")]
    assert main(["keywords", *files, "--config", str(quick)]) == 0
    assert seen == [torch.device("cpu")] and capsys.readouterr().err.count("running on the CPU") == 1


@pytest.mark.parametrize(("free", "place"), [(GB, "cuda"), (0, "cpu")])
def test_the_search_module_takes_its_models_along_if_they_fit(gpu, free, place):
    gpu.card.free = free
    module = SearchModule.load("keywords", QUICK).to("cuda:0")
    model = module.engine.objective.proposal_term.model
    assert "dog" in module.predict_step([["dog"]])[0]["output"] and model.device.type == place
    module.on_predict_end()
    assert model.device.type == "cpu"


@pytest.mark.parametrize("flags", [["--accelerator", "gpu"], ["--devices", "2"]])
def test_a_gpu_that_was_asked_for_is_never_left_for_the_cpu(gpu, flags, tmp_path, capsys, monkeypatch):
    fake_cuda(monkeypatch, free=0, cards=2)
    assert main(["keywords", "dog", "--output", str(tmp_path / "out.txt"), *flags]) == 2
    assert re.fullmatch(r"g2lc: the GPU has .*SmolLM.*`--accelerator cpu`\n", capsys.readouterr().err)


@pytest.mark.parametrize(("bfloat16", "size"), [(True, "7.3 GB"), (False, "13.5 GB")])
def test_a_model_is_refused_before_its_download(gpu, bfloat16, size, tmp_path, monkeypatch):
    def snapshot_download(name, allow_patterns, dry_run=False, local_files_only=False, **others):
        if local_files_only:
            raise FileNotFoundError
        if dry_run:
            sizes = {"config.json": 100, "model.safetensors": 6_140_000_000}
            return [SimpleNamespace(filename=file, file_size=size, will_download=True) for file, size in sizes.items()]
        assert allow_patterns == ["config.json"]
        (tmp_path / "config.json").write_text(json.dumps({"dtype": "bfloat16"}))
        return tmp_path

    fake_cuda(monkeypatch, free=6 * GB, bfloat16=bfloat16)
    monkeypatch.setattr("huggingface_hub.snapshot_download", snapshot_download)
    with pytest.raises(g2lc.ConfigError, match=f"has 6.0 GB free, and owner/model would take about {size}"):
        g2lc.load(generator="owner/model", precision="auto", accelerator="gpu")


def test_a_card_that_fills_up_during_loading_gives_a_plain_error(gpu, monkeypatch):
    def full(tensor):
        raise torch.OutOfMemoryError

    editor = g2lc.load()
    assert Hardware().device() == "cuda"
    monkeypatch.setattr(gpu, "_mark", full)
    with pytest.raises(g2lc.ModelError, match=r"too little free memory for .*SmolLM"):
        editor.keywords(["dog"])


def test_apples_gpu_that_fills_up_gives_a_plain_error_and_hides_no_other(lm, monkeypatch):
    def failing(tensor):
        raise RuntimeError(message)

    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: True)
    with FakedGpu("mps") as faked:
        monkeypatch.setattr(faked, "_mark", failing)
        message = "MPS backend out of memory (MPS allocated: 8.90 GiB, max allowed: 9.07 GiB)"
        with pytest.raises(g2lc.ModelError, match="too little free memory"):
            g2lc.load(lm=lm, accelerator="mps")
        message = "a fault of the driver"
        with pytest.raises(RuntimeError, match=message):
            g2lc.load(lm=lm, accelerator="mps")


@pytest.mark.parametrize(("mebibytes", "scale"), [(1990, 1), (7790, 2), (14930, 4), (24210, 6), (81090, 20)])
def test_a_card_counts_at_its_nominal_size(monkeypatch, mebibytes, scale):
    fake_cuda(monkeypatch, total=mebibytes << 20)
    assert hardware.scale_of("cuda") == scale


def test_a_gpu_that_is_too_old_for_the_build_is_passed_over(gpu, monkeypatch, capsys):
    def no_kernel(tensor):
        raise RuntimeError("CUDA error: no kernel image is available for execution on the device\nMore advice.")

    monkeypatch.setattr(gpu, "_mark", no_kernel)
    editor = g2lc.load(config=QUICK)
    assert places(editor, "keywords") + places(editor, "correct") == ["cpu"] * 2
    assert re.fullmatch(r"g2lc: running on the CPU, since PyTorch .*no kernel image.*\n", capsys.readouterr().err)
    with pytest.raises(g2lc.ConfigError, match=r"cannot run on this GPU.*`--accelerator cpu`"):
        g2lc.load(accelerator="gpu").keywords(["dog"])


@pytest.mark.parametrize(("accelerator", "own", "times"), [("gpu", False, 4), ("gpu", True, 1), ("cpu", False, 1)])
def test_more_rows_are_searched_together_on_a_gpu_unless_the_user_says_how_many(gpu, lm, accelerator, own, times):
    editor = g2lc.load(lm=lm, config={"batch": 3} if own else {}, accelerator=accelerator)
    rows = iter([{"keywords": ["dog"], "avoid": ["dog"]}] * 1000)  # they end at once, and all together
    next(editor.run("keywords", rows))
    assert 1000 - len(list(rows)) == times * editor.session.engine("keywords").recipe.batch


@pytest.mark.parametrize("task", ["keywords", "paraphrase", "correct"])
def test_a_row_waits_for_the_device_only_a_few_times_in_each_step_and_call(gpu, task, monkeypatch):
    def counting(function, counts):
        def counted(*given):
            before = gpu.waits.total()
            found = function(*given)
            counts.append(gpu.waits.total() - before)
            return found

        return counted

    editor, steps, calls = g2lc.load(), [], []
    list(editor.run(task, ["old tiger"], max_words=4))  # loads the models, and reads their prompts
    gpu.waits.clear()
    monkeypatch.setattr(LanguageModel, "next_tokens", counting(LanguageModel.next_tokens, steps))
    monkeypatch.setattr(batching, "_fitted", counting(batching._fitted, calls))
    (result,) = editor.run(task, ["dog river" if task == "keywords" else "The dog see a cat."])
    assert result.output and len(steps) > len(calls)
    assert max(steps) <= WAITS_IN_A_STEP, gpu.waits
    assert gpu.waits.total() == sum(calls) <= sum(steps) + WAITS_IN_A_CALL * len(calls), gpu.waits


def test_token_ids_reach_the_device_without_a_wait(gpu, hub):
    model = ModelLoader("cuda").language_model(hub["llama"])
    gpu.uploads.clear()
    assert model.embed(Sentence(SOURCE)).values.is_cuda and not gpu.uploads
    torch.tensor([1], device="cuda")
    assert gpu.uploads
