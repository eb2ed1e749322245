"""Models in 8 bits: against float32, in any batch, and from a cache in any state."""

import json
import os
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest
import torch
from conftest import QUICK, UNGUARDED, command, toy_sentences

import g2lc
from g2lc.models.int8 import llama_weights
from g2lc.models.int8.deberta import Int8Deberta
from g2lc.models.kernels import processors
from g2lc.models.kernels.panels import bits_of
from g2lc.models.loader import ModelLoader
from g2lc.models.prompt import Example, Prompt
from g2lc.models.roles import Models
from g2lc.recipe import Options
from g2lc.request import Request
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


def test_granite_runs_on_our_own_network_with_all_its_multipliers(hub, tmp_path):
    import transformers

    torch.manual_seed(0)
    sizes = transformers.AutoConfig.from_pretrained(hub["llama"]).to_diff_dict()
    sizes = {key: sizes[key] for key in sizes if key.endswith(("_size", "_heads", "_id", "_range"))}
    factors = {"embedding_multiplier": 12.0, "attention_multiplier": 0.1, "residual_multiplier": 0.6}
    config = transformers.GraniteConfig(**sizes, **factors, logits_scaling=0.4, num_hidden_layers=2, rms_norm_eps=2.0)
    transformers.GraniteForCausalLM(config).save_pretrained(tmp_path)
    transformers.AutoTokenizer.from_pretrained(hub["llama"]).save_pretrained(tmp_path)
    ours, theirs = generator(tmp_path), generator(tmp_path, 32)
    assert ours.network.config.branch_scale == pytest.approx(0.05)
    assert ours.nll(ASKS, SENTENCES) == pytest.approx(theirs.nll(ASKS, SENTENCES), rel=0.003)


@pytest.mark.parametrize("name", ["llama", "t5"])
def test_a_loss_does_not_depend_on_the_batch(hub, name):
    together, model = generator(hub[name]).nll(ASKS, SENTENCES), generator(hub[name])
    alone = [model.nll([ask], [sentence])[0] for ask, sentence in zip(ASKS, SENTENCES, strict=True)]
    assert alone == pytest.approx(together, abs=1e-4)


def losses_and_gradients(model, count):
    read = model.embed_all(SENTENCES[:count])
    inputs = [vectors.values.requires_grad_() for vectors in read]
    losses = torch.stack([own.sum() for own in model.vector_nll(ASKS[:count], read)])
    return losses.tolist(), torch.autograd.grad(losses.sum(), inputs)


def test_a_gradient_does_not_depend_on_the_batch(hub):
    alone, together = (losses_and_gradients(generator(hub["llama"]), count)[1][0] for count in (1, 5))
    assert torch.equal(alone, together)


@pytest.mark.parametrize("bits", [6, 7])
def test_the_kernels_and_pytorch_run_the_same_llama(hub, assets, bits, monkeypatch):
    monkeypatch.setattr(llama_weights, "_LARGE", 0 if bits == 6 else 10**9)
    model = generator(hub["llama"])
    assert bits_of(model.network.head.weight) == bits
    losses, gradients = losses_and_gradients(model, 3)
    assert model.nll(ASKS[:3], SENTENCES[:3]) == pytest.approx(losses, abs=1e-4)
    monkeypatch.setattr(processors, "best", lambda: None)
    plain, plain_gradients = losses_and_gradients(model, 3)
    assert losses == pytest.approx(plain, rel=0.01) and losses != plain
    assert torch.cosine_similarity(torch.cat(gradients).flatten(), torch.cat(plain_gradients).flatten(), 0) > 0.99


def test_deberta_runs_on_our_own_network_as_on_that_of_transformers(hub, tmp_path):
    import transformers

    torch.manual_seed(0)
    tokenizer = transformers.AutoTokenizer.from_pretrained(hub["bert"])
    config = transformers.DebertaV2Config(
        vocab_size=len(tokenizer), hidden_size=32, num_hidden_layers=2, num_attention_heads=2, intermediate_size=48,
        pooler_hidden_size=32, max_position_embeddings=64, position_buckets=8, relative_attention=True,
        share_att_key=True, norm_rel_ebd="layer_norm", pos_att_type=["p2c", "c2p"], position_biased_input=False,
        initializer_range=0.25, id2label={0: "entailment", 1: "neutral", 2: "contradiction"},
    )  # fmt: skip
    transformers.DebertaV2ForSequenceClassification(config).save_pretrained(tmp_path)
    tokenizer.save_pretrained(tmp_path)
    found = []
    for precision in (32, 8):
        model = ModelLoader().at(lambda name, own=precision: own).recognizer(str(tmp_path))
        texts = [vectors.values.requires_grad_() for vectors in model.embed_all(SENTENCES)]
        pairs = list(zip(texts[::2], texts[1::2], strict=True))
        log_probs = model.log_probs(pairs)
        found.append((log_probs, torch.cat(torch.autograd.grad(log_probs[:, 0].sum(), texts)).flatten()))
    (theirs, their_gradient), (ours, our_gradient) = found
    assert isinstance(model.network, Int8Deberta) and torch.equal(model.log_probs(pairs[2:3]), ours[2:3])
    assert (ours - theirs).norm() < 0.15 * (theirs - theirs.mean(0)).norm()
    assert torch.cosine_similarity(our_gradient, their_gradient, 0) > 0.98


def cut(folder):
    path = next(folder.glob("*/*/weights-1*"))
    path.write_bytes(path.read_bytes()[:-9])


def overwritten(kind):
    return lambda folder: next(folder.glob(f"*/*/{kind}-*")).write_text("x")


def flipped(kind):
    def damage(folder):
        content = (path := next(folder.glob(f"*/*/{kind}*"))).read_bytes()
        path.write_bytes(content[:-2000] + bytes(byte ^ 0x40 for byte in content[-2000:]))

    return damage


def older(folder):
    path = next(folder.glob("*/*/index.json"))
    path.write_text(path.read_text().replace('"format_version": 3', '"format_version": 1'))


@pytest.mark.parametrize("damage", [cut, older, *map(flipped, ("weights-1", "prompt")), overwritten("tokens")])
def test_a_damaged_cache_is_made_again_and_a_whole_one_is_not(hub, assets, damage, monkeypatch):
    expected, texts = (model := generator(hub["llama"])).nll(ASKS, SENTENCES), model.token_masks.texts
    damage(assets)
    assert generator(hub["llama"]).token_masks.texts == texts
    assert generator(hub["llama"]).nll(ASKS, SENTENCES) == expected
    monkeypatch.setattr("g2lc.models.huggingface.pretrained.convert_llama", None)
    model = generator(hub["llama"])
    monkeypatch.setattr(model, "_prefill", None)
    assert model._head_cache.tokens == len(model.head)


def test_changed_weights_are_converted_again(hub, assets, tmp_path):
    from safetensors.torch import load_file, save_file

    folder = Path(shutil.copytree(hub["llama"], tmp_path / "model"))
    before, weights = generator(folder).nll(ASKS, SENTENCES), load_file(Path(hub["llama"], "model.safetensors"))
    stat = (folder / "model.safetensors").stat()
    save_file({name: 0.5 * weight for name, weight in weights.items()}, folder / "model.safetensors")
    os.utime(folder / "model.safetensors", ns=(stat.st_atime_ns, stat.st_mtime_ns))  # as an image's layer has it
    assert generator(folder).nll(ASKS, SENTENCES) != pytest.approx(before, rel=0.01)


@pytest.mark.parametrize("place", ["model", f"models--a--model/snapshots/{'0' * 40}"])
def test_a_copy_with_other_times_is_not_converted_again(hub, assets, tmp_path, monkeypatch, place):
    folder = Path(shutil.copytree(hub["llama"], tmp_path / place))
    expected = generator(folder).nll(ASKS, SENTENCES)
    monkeypatch.setattr("g2lc.models.huggingface.pretrained.convert_llama", None)
    if "snapshots" in place:
        folder = shutil.copytree(folder, tmp_path / "moved" / place)
    os.utime(folder / "model.safetensors", (1, 1))
    assert generator(folder).nll(ASKS, SENTENCES) == expected


def test_only_the_files_of_the_index_are_read(hub, tmp_path):
    import transformers
    from safetensors.torch import load_file, save_file

    folder = Path(shutil.copytree(hub["llama"], tmp_path / "model", ignore=shutil.ignore_patterns("*.safetensors")))
    transformers.AutoModelForCausalLM.from_pretrained(hub["llama"]).save_pretrained(folder, max_shard_size="50KB")
    weights = load_file(Path(hub["llama"], "model.safetensors"))
    for name in ("model-old", "model.fp16", "model-00000-of-00009", "model_z"):
        save_file({key: 0.5 * weight for key, weight in weights.items()}, folder / f"{name}.safetensors")
    assert generator(folder).nll(ASKS, SENTENCES) == generator(hub["llama"]).nll(ASKS, SENTENCES)


@pytest.mark.parametrize("name", ["Llama", "SmolLM3", "Granite"])
def test_a_key_that_a_config_leaves_out_is_what_transformers_takes(name):
    import transformers

    bare = {"architectures": [f"{name}ForCausalLM"]}
    whole = getattr(transformers, f"{name}Config")(**bare).to_dict()
    assert llama_weights.LlamaShape.of(bare) == llama_weights.LlamaShape.of(whole) is not None


def test_a_home_that_cannot_be_written_changes_no_result(hub, assets):
    assets.write_text("no folder")
    found = generator(hub["llama"]).nll(ASKS, SENTENCES)
    assets.unlink()
    assert generator(hub["llama"]).nll(ASKS, SENTENCES) == found


def test_two_processes_may_convert_at_once(hub, assets, tmp_path):
    (recipe := tmp_path / "recipe.yaml").write_text(json.dumps(UNGUARDED))
    arguments = command("keywords", "dog", "--generator", hub["llama"], "--config", recipe, "--precision", 8, "--json")
    processes = [subprocess.Popen(arguments, stdout=subprocess.PIPE) for _ in range(2)]
    first, second = (json.loads(process.communicate()[0]) for process in processes)
    assert (first["output"], first["loss"]) == (second["output"], second["loss"])
    term = g2lc.load(generator=hub["llama"], config=QUICK).session.engine("keywords").objective.proposal_term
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
