"""The generators of the papers' tables: what they share, and what is particular to each."""

import json
from pathlib import Path

import pytest
import torch
from checker import result_faults
from conftest import FEW_WORDS, QUICK, toy_pairs
from torch.nn.utils.rnn import pad_sequence

import g2lc
from g2lc.lightning_modules.policy_gradient import PolicyGradientModule
from g2lc.models.loader import ModelLoader
from g2lc.models.networks.attention import Sentences
from g2lc.models.networks.generators import ARCHITECTURES, make_generator
from g2lc.models.networks.seq2seq import GeneratorShape
from g2lc.models.prompt import Prompt
from g2lc.models.vocabulary import BOUNDARY, PAD, tokenise
from g2lc.research.training.recipes import GeneratorRecipe
from g2lc.support import settings
from g2lc.text.sentence import Sentence

SHAPE = {"width": 32, "dropout": 0, "bands": [12, 30], "latent": 4}
RATES = {"learning_rate": 0.01, "embedding_rate": 0.01, "warmup_steps": 5}
SOURCE, TARGETS = torch.tensor([[5, 150, 7, 0], [9, 0, PAD, PAD]]), torch.tensor([[6, 150, 0], [8, 0, PAD]])


@pytest.fixture(autouse=True)
def _no_wandb(monkeypatch):
    monkeypatch.setenv("WANDB_MODE", "disabled")


def untrained(architecture, layers=2):
    torch.manual_seed(0)
    return make_generator(200, GeneratorShape(32, 0.0, (12,), architecture, layers, latent=4))


@pytest.mark.parametrize("architecture", [name for name in ARCHITECTURES if name != "pointer"])
def test_each_learns_and_is_the_same_model_in_a_search(architecture, pairs, corpus, lm, tmp_path):
    config = {"base": f"generator-{architecture}", "data": FEW_WORDS, "shape": SHAPE, "schedule": RATES}
    config |= {"domain": str(corpus)} if architecture == "mtl" else {}
    assert g2lc.train("generator", pairs, tmp_path, steps=50, config=config)["valid/perplexity"] < 25
    model = ModelLoader().generator(str(tmp_path), Prompt("{source}"))
    sources, texts = zip(*toy_pairs(6, seed=9), strict=True)
    batch = [
        pad_sequence([torch.tensor([*model.vocabulary.open_ids(tokenise(t)), BOUNDARY]) for t in side], True, PAD)
        for side in (sources, texts)
    ]
    features, mask = model.network.read(batch, 1.0)[0], batch[1] != PAD
    whole = [
        float(part.sum()) for part in model.network.nll(features[mask], batch[1][mask]).split(mask.sum(1).tolist())
    ]
    assert model.nll(sources, list(map(Sentence, texts))) == pytest.approx(whole, abs=1e-3)
    row = {"source": sources[0], "keywords": ["river"]}
    for method in ("g2lc", "g2lc-paper"):  # a beam, and gradients
        result = g2lc.load(lm=lm, generator=tmp_path, method=method, config=QUICK).paraphrase(**row)
        assert not result_faults(row, result)
        assert result.terms["generator"] == pytest.approx(
            model.nll(sources[:1], [Sentence(result.output)])[0], abs=0.02
        )


@pytest.mark.parametrize("name", [name for name in settings.shipped("train") if name.endswith("-paper")])
def test_the_papers_sizes_can_be_built(name):
    recipe = settings.build(
        GeneratorRecipe, settings.merge(*(settings.read(one, "train") for one in ("generator-cpu", name)))
    )
    with torch.device("meta"):
        assert sum(weight.numel() for weight in recipe.module(recipe.data.vocabulary).parameters()) > 10**7


def test_the_residual_lstm_passes_its_input_round_each_pair_of_layers():
    stack, vectors = untrained("residual-lstm", layers=4).encoder, torch.randn(1, 3, 32)
    for weight in stack.parameters():
        weight.detach().zero_()  # so that each layer gives zeros
    first, second, third, fourth = stack(vectors)
    assert not first.any() and not third.any() and second.equal(vectors) and fourth.equal(vectors)


def test_the_transformer_knows_the_order_of_words_and_sees_none_ahead():
    network, vectors = untrained("transformer"), torch.randn(1, 3, 32)

    def outputs(vectors, source):
        return network(vectors, network.encode(source), source)[0, :, :32]

    plain, changed = outputs(vectors, SOURCE[:1]), outputs(vectors.index_fill(1, torch.tensor([2]), 0), SOURCE[:1])
    assert torch.allclose(plain[:2], changed[:2], atol=1e-6) and not torch.allclose(plain[2], changed[2], atol=1e-3)
    assert not torch.allclose(plain, outputs(vectors, SOURCE[:1, [1, 0, 2, 3]]), atol=1e-4)


def test_vae_svgs_code_comes_from_both_sentences_and_pays_its_kl_divergence():
    network, other = untrained("vae-svg"), SOURCE.flip(0)
    mean, log_spread = network.code(network.encode(SOURCE), SOURCE, TARGETS)
    assert not torch.allclose(mean, network.code(network.encode(other), other, TARGETS)[0])
    assert not torch.allclose(mean, network.code(network.encode(SOURCE), SOURCE, TARGETS.flip(0))[0])
    normal = torch.distributions.Normal
    kl = torch.distributions.kl_divergence(normal(mean, log_spread.exp()), normal(0.0, 1.0)).sum().item()
    assert [network.read([SOURCE, TARGETS], share)[1].item() for share in (0, 1)] == pytest.approx([0, kl], abs=1e-5)


def test_dnpg_learns_to_separate_and_its_sentence_level_does_not_see_the_phrases():
    network = untrained("dnpg", layers=1)
    optimizer = torch.optim.Adam(network.parameters(), 0.01)
    for _ in range(40):
        optimizer.zero_grad()
        network.read([SOURCE, TARGETS], 0.0)[1].backward()
        optimizer.step()
    vectors = network.embedding(SOURCE[:1])
    assert (network.separate(vectors, Sentences(vectors, SOURCE[:1] != PAD)) > 0).flatten().tolist() == [1, 0, 1, 1]
    network.separator.bias.detach().fill_(-1000)  # every word is a phrase's
    (upper, lower), (other_upper, other_lower) = (network.encode(SOURCE[:1] + n).chunk(2, -1) for n in (0, 1))
    assert torch.allclose(upper, other_upper) and not torch.allclose(lower, other_lower)


def test_mtls_language_model_trains_only_the_layer_that_sees_no_source():
    network = untrained("mtl")
    network.read([SOURCE, TARGETS, None, TARGETS], 0.0)[1].backward()
    trained = {name.split(".")[0] for name, weight in network.named_parameters() if weight.grad is not None}
    assert trained == {"embedding", "norm", "lower", "language_norm", "softmax"}


def test_rbm_writes_more_of_what_is_rewarded(generator, recognizer, pairs, tmp_path, monkeypatch):
    def short(self, first, second):
        return ((second != PAD).sum(1) < (first != PAD).sum(1)).float()

    config = {"base": "generator-rbm", "start": generator, "reward": recognizer, "schedule": RATES}
    assert 0 < g2lc.train("generator", pairs, tmp_path / "real", steps=2, config=config)["valid/reward"] < 1
    shapes = [json.loads(Path(folder, "config.json").read_text())["shape"] for folder in (generator, tmp_path / "real")]
    assert shapes[0] == shapes[1]
    monkeypatch.setattr(PolicyGradientModule, "reward", short)
    monkeypatch.setattr("g2lc.lightning_modules.policy_gradient._LIKELIHOOD", 0.0)
    before, after = (g2lc.train("generator", pairs, tmp_path / str(n), steps=n, config=config) for n in (1, 40))
    assert after["valid/reward"] > before["valid/reward"] + 0.3
