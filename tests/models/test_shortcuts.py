"""Each shortcut for speed, against the plain computation."""

import copy
import json
import shutil

import pytest
import torch
import transformers
from conftest import QUICK, UNGUARDED, toy_sentences
from torch import nn

import g2lc
from g2lc.cli.main import main
from g2lc.models import frozen_linear
from g2lc.models.batch_cache import Recent
from g2lc.models.hardware import Hardware
from g2lc.models.language_model import LanguageModel
from g2lc.models.loader import ModelLoader
from g2lc.models.networks.adaptive_softmax import TiedAdaptiveSoftmax
from g2lc.models.packed_decoder import TreeAttentionDecoder
from g2lc.models.tokens import Fuzzy
from g2lc.objectives.objective import Slot
from g2lc.objectives.registry import assemble
from g2lc.request import Request
from g2lc.searchers.core.batching import ask, run_together
from g2lc.searchers.registry import GENERAL
from g2lc.text.sentence import Sentence

SENTENCES = [Sentence(text.replace(" .", ".").replace(" ,", ",")) for text in toy_sentences(12, seed=5)]


def test_a_frozen_layer_gives_the_values_and_gradients_of_a_plain_one():
    torch.manual_seed(0)
    fast = nn.Sequential(nn.Linear(256, 300), nn.LayerNorm(300), nn.Linear(300, 5)).requires_grad_(False)
    plain = copy.deepcopy(fast)
    frozen_linear.prepare(fast)
    for rows in (1, 7, 16, 300, 500):
        inputs = torch.randn(1, rows, 256, requires_grad=True)
        ours, theirs = (network(inputs) for network in (fast, plain))
        assert torch.allclose(ours, theirs, atol=1e-5)
        assert torch.allclose(*(torch.autograd.grad(o.square().sum(), inputs)[0] for o in (ours, theirs)), atol=1e-4)
    assert type(fast[0]) is frozen_linear.FrozenLinear


@pytest.mark.parametrize("kind", ["t5", "llama", "gpt2"])
def test_a_model_stored_in_16_bits_writes_as_the_same_weights_in_32(hub, kind, tmp_path, monkeypatch):
    monkeypatch.setattr(frozen_linear, "_SMALL", 1)
    loader = transformers.AutoModelForSeq2SeqLM if kind == "t5" else transformers.AutoModelForCausalLM
    network, results = loader.from_pretrained(hub[kind]), []
    for stored in (torch.bfloat16, torch.float32):
        folder = shutil.copytree(hub[kind], tmp_path / str(stored))
        network.to(stored).save_pretrained(folder)
        results.append(g2lc.load(generator=folder, config=UNGUARDED, accelerator="cpu").keywords(["dog", "river"]))
    (tmp_path / "in.txt").write_text("dog, river")
    (recipe := tmp_path / "recipe.yaml").write_text(json.dumps(UNGUARDED))
    files = ["--input", str(tmp_path / "in.txt"), "--output", str(tmp_path / "out.txt"), "--config", str(recipe)]
    assert main(["keywords", *files, "--generator", str(tmp_path / str(torch.bfloat16))]) == 0
    assert (tmp_path / "out.txt").read_text().strip() == results[0].output
    assert results[0].output == results[1].output and results[0].loss == pytest.approx(results[1].loss, abs=1e-3)


@pytest.mark.skipif(not torch.ops.mkldnn._is_mkldnn_bf16_supported(), reason="needs bfloat16, native or emulated")
@pytest.mark.parametrize("kind", ["t5", "llama"])
def test_products_in_16_bits_write_at_nearly_the_same_loss(hub, kind, monkeypatch):
    monkeypatch.setattr(frozen_linear, "_SMALL", 1)
    monkeypatch.setattr(Hardware, "has_bfloat16", lambda self: True)
    editors = [g2lc.load(generator=hub[kind], config=UNGUARDED, precision=bits, accelerator="cpu") for bits in (32, 16)]
    full, rounded = (editor.keywords(["dog", "river"]).loss for editor in editors)
    assert rounded == pytest.approx(full, rel=0.02) and rounded != full
    assert isinstance(
        editors[1].session.engine("keywords").objective.proposal_term.model.decoder(["dog"]), TreeAttentionDecoder
    )


def test_shared_nodes_of_the_banded_softmax_give_the_whole_softmax():
    torch.manual_seed(0)
    softmax, hidden, table = TiedAdaptiveSoftmax(40, 8, (5, 12, 30)), torch.randn(6, 8), torch.randn(40, 8)
    nn.init.normal_(softmax.bands)
    nodes, targets = torch.randint(6, (90,)), torch.randint(40, (90,))
    assert torch.allclose(
        softmax.nll(hidden, table, targets, nodes), -softmax(hidden, table)[nodes, targets], atol=1e-5
    )


@pytest.mark.parametrize("count", [1, 5, 20, 1000])
def test_opening_only_likely_bands_gives_true_scores_and_loses_little(lm, count):
    model = ModelLoader().language_model(lm)
    features = model.read_vectors([""] * len(SENTENCES), model.embed_all(SENTENCES))
    rng = torch.Generator().manual_seed(0)
    places = torch.randint(len(model.token_masks.allowed), (len(features),), generator=rng)
    asked = torch.stack(
        [torch.randint(size, (30,), generator=rng) for size in (len(features), len(model.embedding_matrix))]
    )
    best, scores, answers = model.top_k(features, places, count, asked)
    _, true_scores, true_answers = LanguageModel.top_k(model, features, places, count, asked)
    assert torch.allclose(answers, true_answers, atol=1e-5)
    assert torch.allclose(
        *(s[scores.isfinite()] for s in (scores, model.log_probs(features).gather(1, best))), atol=1e-5
    )
    assert scores.exp().sum() >= (0.9999 if count == 1000 else 0.95) * true_scores.exp().sum()


def test_embedding_together_equals_embedding_apart(hub):
    model, weights = ModelLoader().language_model(hub["gpt2"]), torch.tensor([0.25, 0.75])
    fuzzies = [Fuzzy(at, ["cat", "Zyloprax"], weights, weights) for at in range(3)]
    for vectors, sentence, fuzzy in zip(model.embed_all(SENTENCES[:3], fuzzies), SENTENCES, fuzzies, strict=False):
        whole, owners = model.embed(sentence).values, model.encode(sentence).word_ids
        start, mixed = owners.index(fuzzy.position), weights @ model.word_vectors(fuzzy.position, fuzzy.words)
        expected = torch.cat([whole[:start], mixed[None], whole[start + owners.count(fuzzy.position) :]])
        assert torch.allclose(vectors.values, expected, atol=1e-6)


def test_gradients_of_a_batch_are_those_of_each_sentence_alone(lm, hub):
    terms = {"fluency": {}, "classifier": {"weight": 2, "model": hub["bert"], "label": "entailment"}}
    objective, pairs = assemble(terms, {"lm": lm}, ModelLoader()), [(Request(), sentence) for sentence in SENTENCES[:4]]
    for pair, found in zip(pairs, objective.saliency(pairs), strict=True):
        (alone,) = objective.saliency([pair])
        assert found.surprisal + found.gradient == pytest.approx(alone.surprisal + alone.gradient, abs=1e-3)
    words = ["dog", "old", "sees", "in", "my"]
    slots = [(r, Slot(s, 1, words[: n + 2], [1 / (n + 2)] * (n + 2))) for n, (r, s) in enumerate(pairs)]
    for slot, found in zip(slots, objective.estimates(slots), strict=True):
        assert torch.allclose(torch.tensor(found), torch.tensor(objective.estimates([slot])[0]), atol=1e-3)


@pytest.mark.parametrize("method", GENERAL)
def test_a_results_terms_are_those_of_its_text(lm, hub, method):
    editor = g2lc.load(lm=lm, generator=hub["agreeable"], method=method, config=QUICK)
    result, request = editor.keywords(["dog", "river"]), Request(keywords=(("dog",), ("river",)))
    terms = {
        t.name: t.losses([(request, Sentence(result.output))])[0]
        for t in editor.session.engine("keywords").objective.terms
    }
    assert result.terms == pytest.approx(terms, abs=2e-4)


def test_a_deferred_call_waits_for_the_rows_that_are_behind():
    calls = []

    def defer(items):
        calls.append(items)
        return items

    async def row(number):
        for _ in range(number // 2):
            await ask(list, [number])
        return await ask(defer, [number])

    defer.defer = True
    assert run_together([row(number) for number in range(3)]) == [[0], [1], [2]] and calls == [[0, 1, 2]]


def test_beams_that_do_not_fit_together_go_in_groups_and_write_the_same(hub, monkeypatch):
    editor, rows, widths = (
        g2lc.load(generator=hub["llama"], method="dba", config=QUICK),
        [["dog"], ["cat"], ["river"]],
        [],
    )
    together, model = (
        list(editor.run("keywords", rows)),
        editor.session.engine("keywords").objective.proposal_term.model,
    )
    monkeypatch.setattr(model, "_chunk", 1)
    monkeypatch.setattr(model, "decoder", lambda asks, own=model.decoder: widths.append(len(asks)) or own(asks))
    assert [result.output for result in editor.run("keywords", rows)] == [result.output for result in together]
    assert max(widths) == 1


def test_a_cache_keeps_the_latest_results_up_to_its_weight():
    computed, cache = [], Recent()

    def recent(keys):
        return cache.get(
            keys, lambda new: computed.extend(new) or list(map(str.upper, new)), 5, lambda key, _: len(key)
        )

    assert recent(["abc", "de", "abc"]) == ["ABC", "DE", "ABC"]
    assert recent(["f"]) + recent(["abc", "de", "too long"]) == ["F", "ABC", "DE", "TOO LONG"]
    assert computed == ["abc", "de", "f", "de", "too long"] and not cache._kept


def test_the_editor_starts_from_the_beams_best(lm):
    beam = g2lc.load(lm=lm).keywords(["tiger", "buys", "night"], trace=True).trace[0]
    assert beam.action == "beam"
    assert beam.loss <= g2lc.load(lm=lm, method="gbs").keywords(["tiger", "buys", "night"]).loss + 0.01
