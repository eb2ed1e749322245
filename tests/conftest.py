"""Tiny models, made on the spot: an LSTM trained on a toy grammar, and untrained transformers."""

import copy
import gc
import os
import random
import re
import shutil
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

import g2lc

pytest_plugins = ["scripted"]

os.environ |= {"WANDB_MODE": "offline", "WANDB_ERROR_REPORTING": "false"}

# Converted models go to a folder of the tests' own, which the commands that they start share.
os.environ["HF_ASSETS_CACHE"] = (_ASSETS := tempfile.TemporaryDirectory(prefix="g2lc-assets-")).name

gc.set_threshold(200_000)  # as the command does: the libraries hold millions of objects
ROOT = Path(__file__).parent.parent
SHARED = ROOT.parent / "shared" / "data"
NOUNS = "dog cat tiger river doctor artist party coffee night umbrella invoice lottery forest order way".split()
VERBS = ["sees", "likes", "finds", "buys", "wants", "follows"]
TRAITS = ["big", "small", "good", "very good", "old", "happy"]
SMALL_LSTM = {"shape": {"width": 32, "bands": [12, 30]}, "data": {"batch": 32, "window": 10}}
FEW_WORDS = {"vocabulary": 40, "batch": 32, "window": 10}
SMALL_SHAPES = {
    "lm": {"width": 16},
    "generator": {"width": 32, "dropout": 0, "bands": [12, 30]},
    "recognizer": {"word_width": 16, "hidden": 8, "attention": 4},
    "vae": {"width": 48, "latent": 24, "bands": [12]},
}
# Few steps and a narrow beam: the tests are about what holds, not about how well it reads.
QUICK = {
    "beam": {"width": 4, "words": 12},
    "methods": {
        "g2lc": {"steps": 3},
        "g2lc-paper": {"steps": 3, "shortlist": 6, "inner_steps": 2},
        "cgmh": {"steps": 10, "shortlist": 6},
        "cgmh-authors": {"steps": 10, "shortlist": 6},
        "upsa": {"steps": 10, "shortlist": 6},
    },
}
UNGUARDED = {**QUICK, "terms": {"critic": {"guard": 0}}}  # an untrained critic would reject most texts


def toy_sentences(count, seed=0):
    pick = random.Random(seed).choice

    def thing():
        return f"{pick(['the', 'a', 'my'])} {pick(['', pick(TRAITS) + ' '])}{pick(NOUNS)}"

    for _ in range(count):
        tail = pick(["", f" in {thing()}", f" , and {thing()} {pick(VERBS)} it", " in New York"])
        text = f"{thing()} {pick(VERBS)} {thing()}{tail} ."
        yield text[0].upper() + text[1:]


def command(*arguments):
    return [sys.executable, "-m", "g2lc", *map(str, arguments)]


def with_flag(arguments, flag, value):
    """The arguments, with another value for a flag or with a further flag."""
    at = arguments.index(flag) if flag in arguments else len(arguments)
    return [*arguments[:at], flag, str(value), *arguments[at + 2 :]]


def run_command(*arguments, **options):
    return subprocess.run(command(*arguments), capture_output=True, text=True, timeout=300, **options)


def on_two_nodes(arguments):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        cluster = {"MASTER_ADDR": "127.0.0.1", "MASTER_PORT": str(probe.getsockname()[1]), "OMP_NUM_THREADS": "1"}
    nodes = [
        subprocess.Popen(command(*arguments, "--nodes", 2), env=os.environ | cluster | {"NODE_RANK": rank})
        for rank in "01"
    ]
    try:
        return [node.wait(timeout=200) for node in nodes]
    finally:
        for node in nodes:
            node.kill()


@pytest.fixture(scope="session")
def corpus(tmp_path_factory):
    folder = tmp_path_factory.mktemp("corpus")
    (folder / "train.txt").write_text("\n".join(toy_sentences(3000)))
    (folder / "valid.txt").write_text("\n".join(toy_sentences(100, seed=1)))
    return folder


@pytest.fixture(scope="session")
def lm(corpus, tmp_path_factory):
    folder = tmp_path_factory.mktemp("lm")
    g2lc.train("lm", corpus, folder, steps=250, config={**SMALL_LSTM, "schedule": {"learning_rate": 0.02}})
    return str(folder)


def toy_pairs(count, seed=0):
    """A paraphrase has "spots" for "sees", and "the" for "a" and "my". Half of the sentences hold a made-up name."""
    rng = random.Random(seed)
    for text in toy_sentences(count, seed):
        name = "".join(rng.choices("bcdfgklmnop", k=7)).capitalize()
        text = text.replace(rng.choice(NOUNS[:3] if rng.random() < 0.1 else text.split()[-2:-1]), name, 1)
        other = re.sub(r"\b(a|my)\b", "the", re.sub(r"^(A|My)\b", "The", text)).replace("sees", "spots")
        yield (text, other) if rng.random() < 0.5 else (text.replace(name, "cat"), other.replace(name, "cat"))


@pytest.fixture(scope="session")
def pairs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pairs")
    for name, count in (("train", 3000), ("valid", 200)):
        rows = "".join(f"{first}\t{second}\tentailment\n" for first, second in toy_pairs(count, count))
        (folder / f"{name}.tsv").write_text(f"premise\thypothesis\tlabel\n{rows}")
    return folder


def _trained(kind, data, tmp_path_factory, steps, config):
    folder = tmp_path_factory.mktemp(kind)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("WANDB_MODE", "disabled")
        rates = {"schedule": {"learning_rate": 0.015, "embedding_rate": 0.01, "warmup_steps": 10}}
        g2lc.train(kind, data, folder, steps=steps, config={**rates, **config})
    return str(folder)


@pytest.fixture(scope="session")
def backward_lm(corpus, tmp_path_factory):
    return _trained("lm", corpus, tmp_path_factory, 200, {**SMALL_LSTM, "base": "lm-backward"})


@pytest.fixture(scope="session")
def chains_lm(corpus, tmp_path_factory):
    return _trained("lm", corpus, tmp_path_factory, 200, {**SMALL_LSTM, "base": "lm-chains"})


@pytest.fixture(scope="session")
def generator(pairs, tmp_path_factory):
    return _trained("generator", pairs, tmp_path_factory, 250, {"data": FEW_WORDS, "shape": SMALL_SHAPES["generator"]})


@pytest.fixture(scope="session")
def recognizer(pairs, tmp_path_factory):
    return _trained("recognizer", pairs, tmp_path_factory, 50, {"data": FEW_WORDS, "shape": SMALL_SHAPES["recognizer"]})


@pytest.fixture(scope="session")
def vae(corpus, tmp_path_factory):
    return _trained("vae", corpus, tmp_path_factory, 300, {"data": FEW_WORDS, "shape": SMALL_SHAPES["vae"]})


@pytest.fixture(scope="session")
def quick(tmp_path_factory):
    """`QUICK` as a recipe file, with small batches."""
    import yaml

    path = tmp_path_factory.mktemp("recipe") / "quick.yaml"
    path.write_text(yaml.safe_dump({**QUICK, "batch": 4}))
    return path


def _tokenizer(kind):
    from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors, trainers
    from transformers import PreTrainedTokenizerFast

    specials = ["<pad>", "</s>", "<unk>", "<s>"]
    tokenizer = Tokenizer(models.BPE(unk_token="<unk>"))
    if kind == "bytes":
        tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
        tokenizer.decoder, alphabet = decoders.ByteLevel(), pre_tokenizers.ByteLevel.alphabet()
    else:
        tokenizer.pre_tokenizer, tokenizer.decoder = pre_tokenizers.Metaspace(), decoders.Metaspace()
        alphabet = [chr(code) for code in range(33, 127)]
        tokenizer.post_processor = processors.TemplateProcessing(
            single="$A </s>", pair="$A </s> $B:1 </s>:1", special_tokens=[("</s>", 1)]
        )
    trainer = trainers.BpeTrainer(
        vocab_size=400, special_tokens=specials, initial_alphabet=alphabet, show_progress=False
    )
    tokenizer.train_from_iterator([text.replace(" .", ".") for text in toy_sentences(300)], trainer)
    named = dict(zip(["pad_token", "eos_token", "unk_token", "bos_token"], specials, strict=True))
    return PreTrainedTokenizerFast(tokenizer_object=tokenizer, **named)


def _agreeable(network, tokenizer):
    """The chat model, made to prefer "Yes" to "No" whatever it reads, and so to pass any text as a critic."""
    yes, no = next(pair for pair in zip(*map(tokenizer.encode, (" Yes", " No")), strict=False) if pair[0] != pair[1])
    network.requires_grad_(False)
    network.model.embed_tokens.weight[:, 0] = 1
    for layer in network.model.layers:
        layer.self_attn.o_proj.weight[0] = layer.mlp.down_proj.weight[0] = 0
    network.lm_head.weight[no] = network.lm_head.weight[yes]
    network.lm_head.weight[no, 0] -= 100
    return network


def _sentiment(network, tokenizer):
    """The classifier, taught that a text is positive unless it calls someone rude."""
    import torch

    rng, optimizer = random.Random(0), torch.optim.Adam(network.parameters(), 0.005)
    for _ in range(40):
        texts = [f"The soup was cold and the waiter was {rng.choice(NOUNS + TRAITS)}.".split() for _ in range(16)]
        for words in texts[:8]:
            words[rng.choice([-1, rng.randrange(len(words))])] = "rude."
        batch = tokenizer([" ".join(words) for words in texts], padding=True, return_tensors="pt")
        optimizer.zero_grad()
        network(**batch, labels=torch.tensor([0] * 8 + [2] * 8)).loss.backward()
        optimizer.step()
    return network


@pytest.fixture(scope="session")
def hub(tmp_path_factory):
    """Folders of untrained Hugging Face models, by architecture."""
    import torch
    import transformers as t

    torch.manual_seed(0)
    by_bytes, by_pieces = _tokenizer("bytes"), _tokenizer("pieces")
    chatting = _tokenizer("bytes")
    chatting.chat_template = "{% for m in messages %}<s>{{ m.role }}\n{{ m.content }}</s>\n{% endfor %}"
    ids = {"pad_token_id": 0, "eos_token_id": 1, "bos_token_id": 3, "initializer_range": 0.2}
    size = {"hidden_size": 32, "intermediate_size": 48, "num_hidden_layers": 2, "num_attention_heads": 4}
    labels = {"id2label": {0: "contradiction", 1: "entailment", 2: "positive"}}
    wide, narrow = len(by_bytes), len(by_pieces)
    t5 = t.T5Config(vocab_size=narrow, d_model=32, d_kv=8, d_ff=48, num_layers=2, num_heads=4, decoder_start_token_id=0)
    layers = {
        f"{side}coder_{key}": n
        for side in ("en", "de")
        for key, n in (("layers", 1), ("attention_heads", 4), ("ffn_dim", 48))
    }
    bart = t.BartConfig(vocab_size=narrow, d_model=32, decoder_start_token_id=1, init_std=0.2, **layers, **ids)
    made = {
        "llama": (t.LlamaForCausalLM(t.LlamaConfig(vocab_size=wide, num_key_value_heads=2, **size, **ids)), chatting),
        "gpt2": (t.GPT2LMHeadModel(t.GPT2Config(vocab_size=wide, n_embd=32, n_layer=2, n_head=4, **ids)), by_bytes),
        "bloom": (t.BloomForCausalLM(t.BloomConfig(vocab_size=wide, hidden_size=32, n_head=4, **ids)), by_bytes),
        "t5": (t.T5ForConditionalGeneration(t5), by_pieces),
        "bert": (t.BertForSequenceClassification(t.BertConfig(vocab_size=narrow, **size, **ids, **labels)), by_pieces),
        "bart": (t.BartForConditionalGeneration(bart), by_pieces),
        "encoder": (t.BertModel(t.BertConfig(vocab_size=narrow, **size, **ids)), by_pieces),
    }
    made["agreeable"] = _agreeable(copy.deepcopy(made["llama"][0]), chatting), chatting
    made["sentiment"] = _sentiment(copy.deepcopy(made["bert"][0]).eval(), by_pieces), by_pieces
    made["entailing"] = copy.deepcopy(made["bert"][0]), by_pieces
    made["entailing"][0].classifier.bias.data[1] += 20  # it passes every rewrite
    folders = {}
    for name, (network, tokenizer) in made.items():
        folders[name] = str(tmp_path_factory.mktemp(name))
        network.save_pretrained(folders[name])
        tokenizer.save_pretrained(folders[name])
    return folders


def tiny_panel(hub, chat, entailment):
    """The recipe of the shipped judge, on tiny models."""
    models = {"language_model": hub["gpt2"], "chat_model": hub[chat], "entailment_model": hub[entailment]}
    return {"base": "panel", **models, "by_nll": 0, "least": 0}


STAND_INS = {
    "SmolLM": "agreeable",
    "flan-t5": "t5",
    "sst-2": "sentiment",
    "mnli": "entailing",
    "all-MiniLM": "encoder",
}


@pytest.fixture(scope="session")
def cache(hub, tmp_path_factory):
    """A Hugging Face cache that holds a tiny model under each name that a recipe uses."""
    folder = tmp_path_factory.mktemp("cache")
    recipes = "".join(path.read_text() for path in (ROOT / "configs" / "search").rglob("*.yaml"))
    named = re.findall(r"(?:generator|lm|recognizer|model|classifier): (?!runs/)([\w-]+/[\w.-]+)", recipes)
    for name in {*named, "google/flan-t5-base"}:
        repository = folder / f"models--{name.replace('/', '--')}"
        stand_in = next(kind for part, kind in STAND_INS.items() if part in name)
        shutil.copytree(hub[stand_in], repository / "snapshots" / ("0" * 40))
        (repository / "refs").mkdir()
        (repository / "refs" / "main").write_text("0" * 40)
    return str(folder)


@pytest.fixture
def offline(cache, monkeypatch):
    """No network, and tiny models under the names of the pretrained ones."""
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", cache)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    monkeypatch.setenv("HF_HUB_CACHE", cache)
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")


@pytest.fixture(autouse=True)
def tiny_defaults(request):
    """A test that names a tiny model also gets tiny ones in the roles that it leaves to the defaults."""
    if "hub" in request.fixturenames:
        request.getfixturevalue("offline")


@pytest.fixture
def no_model(monkeypatch):
    monkeypatch.setattr("g2lc.models.loader.locate", lambda name, *_: pytest.fail(f"{name} was loaded"))
    return g2lc.load()


@pytest.fixture(scope="module")
def browser():
    """The system's Chromium. It is told to look up no name, and to call nowhere by itself."""
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("needs Chromium")
    from playwright.sync_api import sync_playwright

    flags = ["--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=flags)
