"""Models in 8 bits: against float32, in any batch, and from a cache in any state."""

import json
import os
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest
import torch
from conftest import QUICK, command, toy_sentences

import g2lc
from g2lc.constraints.request import Request
from g2lc.models.loader import ModelLoader
from g2lc.models.prompt import Example, Prompt
from g2lc.models.roles import Models
from g2lc.recipe import Options
from g2lc.studies.comparison import Comparison, Entry
from g2lc.text.sentence import Sentence

SENTENCES = [Sentence(text.replace(" .", ".").replace(" ,", ",")) for text in toy_sentences(12, seed=5)]
PROMPT = Prompt("Words: {keywords}", instruction="Write a sentence.", examples=(Example("A cat sees it.", "cat"),))
ASKS = [f"Words: {' '.join(sentence.wording[: 1 + n % 4])}" for n, sentence in enumerate(SENTENCES)]


def generator(folder, precision=8):
    return ModelLoader().at(lambda name: precision).generator(str(folder), PROMPT)


@pytest.fixture
def assets(tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_ASSETS_CACHE", str(tmp_path / "assets"))
    monkeypatch.setenv("HF_ASSETS_CACHE", str(tmp_path / "assets"))
    return tmp_path / "assets"


@pytest.mark.parametrize("name", ["llama", "gpt2", "t5"])
def test_the_loss_and_the_gradient_are_near_those_in_32_bits(hub, name):
    found = []
    for model in (generator(hub[name]), generator(hub[name], 32)):
        vectors = model.embed(SENTENCES[0])
        loss = model.vector_nll(ASKS[:1], [replace(vectors, values=vectors.values.requires_grad_())])[0].sum()
        found.append((model.nll(ASKS, SENTENCES), torch.autograd.grad(loss, vectors.values)[0].flatten()))
    assert found[0][0] == pytest.approx(found[1][0], rel=0.02) and found[0][0] != found[1][0]
    assert torch.cosine_similarity(found[0][1], found[1][1], 0) > 0.98


def test_smollm3_runs_on_our_own_network_with_its_thinking_off_and_no_date(hub, tmp_path):
    import transformers

    torch.manual_seed(0)
    sizes = transformers.AutoConfig.from_pretrained(hub["llama"]).to_diff_dict()
    sizes = {key: sizes[key] for key in sizes if key.endswith(("_size", "_heads", "_id", "_range"))}
    config = transformers.SmolLM3Config(**sizes, num_hidden_layers=3, no_rope_layer_interval=2)
    transformers.SmolLM3ForCausalLM(config).save_pretrained(tmp_path)
    tokenizer = transformers.AutoTokenizer.from_pretrained(hub["llama"])
    tokenizer.chat_template = (
        "{{ strftime_now('%Y') }}{{ '' if enable_thinking is false else 'think' }}{% for m in messages %}"
        "<s>{{ m.role }}\n{%- generation %}{{ m.content }}</s>{% endgeneration %}{% endfor %}"
    )
    tokenizer.save_pretrained(tmp_path)
    ours, theirs = generator(tmp_path), generator(tmp_path, 32)
    assert ours.network.config.rotary == (True, False, True)
    assert ours.head == theirs.head and tokenizer.decode(ours.head).startswith("2025<s>")
    assert ours.nll(ASKS, SENTENCES) == pytest.approx(theirs.nll(ASKS, SENTENCES), rel=0.01)


@pytest.mark.parametrize("name", ["llama", "t5"])
def test_a_loss_does_not_depend_on_the_batch(hub, name):
    together, model = generator(hub[name]).nll(ASKS, SENTENCES), generator(hub[name])
    alone = [model.nll([ask], [sentence])[0] for ask, sentence in zip(ASKS, SENTENCES, strict=True)]
    assert alone == pytest.approx(together, abs=1e-4)


def cut(folder):
    path = next(folder.glob("*/*/weights-1*"))
    path.write_bytes(path.read_bytes()[:-9])


def older(folder):
    path = next(folder.glob("*/*/index.json"))
    path.write_text(path.read_text().replace('"format_version": 2', '"format_version": 1'))


@pytest.mark.parametrize("damage", [cut, older, lambda folder: next(folder.glob("*/*/prompt-*")).write_text("x")])
def test_a_damaged_cache_is_made_again_and_a_whole_one_is_not(hub, assets, damage, monkeypatch):
    expected = generator(hub["llama"]).nll(ASKS, SENTENCES)
    damage(assets)
    assert generator(hub["llama"]).nll(ASKS, SENTENCES) == expected
    monkeypatch.setattr("g2lc.models.huggingface.pretrained.convert_llama", None)
    model = generator(hub["llama"])
    monkeypatch.setattr(model, "_prefill", None)
    assert model._head_cache.tokens == len(model.head)


def test_changed_weights_are_converted_again(hub, assets, tmp_path):
    from safetensors.torch import load_file, save_file

    folder = Path(shutil.copytree(hub["llama"], tmp_path / "model"))
    before, weights = generator(folder).nll(ASKS, SENTENCES), load_file(Path(hub["llama"], "model.safetensors"))
    save_file({name: 0.5 * weight for name, weight in weights.items()}, folder / "model.safetensors")
    assert generator(folder).nll(ASKS, SENTENCES) != pytest.approx(before, rel=0.01)


def test_a_home_that_cannot_be_written_changes_no_result(hub, assets):
    assets.write_text("no folder")
    found = generator(hub["llama"]).nll(ASKS, SENTENCES)
    assets.unlink()
    assert generator(hub["llama"]).nll(ASKS, SENTENCES) == found


def test_two_processes_may_convert_at_once_and_avx2_alone_is_right_too(hub, assets, quick):
    arguments = command("keywords", "dog", "--generator", hub["llama"], "--config", quick, "--precision", 8, "--json")
    plain = os.environ | {"ONEDNN_MAX_CPU_ISA": "AVX2", "ATEN_CPU_CAPABILITY": "avx2"}
    processes = [subprocess.Popen(arguments, stdout=subprocess.PIPE, env=plain) for _ in range(2)]
    first, second = (json.loads(process.communicate()[0]) for process in processes)
    assert (first["output"], first["loss"]) == (second["output"], second["loss"])
    term = g2lc.load(generator=hub["llama"], config=QUICK)._engine("keywords").objective.proposal_term
    expected = term.losses([Request(keywords=(("dog",),))], [Sentence(first["output"])])[0]
    assert first["terms"]["generator"] == pytest.approx(expected, rel=0.05)


def test_only_the_shipped_models_are_rounded_unasked():
    own = {"terms": {"mine": {"kind": "fluency", "model": "my/model"}}}
    recipe = Options(config=own).recipe("keywords")
    assert (recipe.precision_of(recipe.models.generator), recipe.precision_of("my/model")) == ("auto", 32)
    assert Options(config=own, precision=8).recipe("keywords").precision_of("my/model") == 8
    assert (
        Options(models=Models(generator="my/model"), config="keywords-fast").recipe("keywords").precision_of("my/model")
        == 32
    )
    assert Comparison("keywords", {"g2lc": Entry()}).recipe("g2lc").precision == 32
