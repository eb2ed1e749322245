"""Pair data in every layout, and the recognizer and the generator that learn from it."""

import gzip
import json
from pathlib import Path

import pytest
import torch
from checker import result_faults
from conftest import QUICK, SHARED, toy_pairs
from random_requests import requests

import g2lc
from g2lc.data.training.corpus import file_shard, open_corpus, read_shards
from g2lc.data.training.datamodule import DataSettings
from g2lc.data.training.pairs import PairDataModule
from g2lc.data.training.readers import Pair, PairReader, SentenceReader
from g2lc.models.language_model import Gap
from g2lc.models.loader import ModelLoader
from g2lc.models.prompt import Prompt
from g2lc.models.tokens import Fuzzy
from g2lc.models.tree_decoder import ROOT
from g2lc.models.vocabulary import BOUNDARY, tokenise
from g2lc.objectives.terms.classifiers import Recognizer
from g2lc.request import Request
from g2lc.searchers.registry import GENERAL
from g2lc.text.sentence import Sentence

ONE, OTHER = "Is it far, or near?", 'He said "no".'
SOURCE = "A dog sees my river in a Zyloprax."


def read(path):
    return list(file_shard(path, PairReader())())


@pytest.mark.parametrize(
    ("name", "content", "label"),
    [
        ("bare.tsv", f"{ONE}\t{OTHER}\n", (True, True)),
        ("trailing.tsv", f"{ONE}\t{OTHER}\t\n", (True, True)),
        ("bare.txt", f"\ufeff{ONE}\t{OTHER}\t0\r\n\r\n", (False, True)),
        ("own.csv", f'Before;After\n{ONE};"He said ""no""."\n', (True, True)),
        ("titled.csv", f'My export\nID,Source,Target,Label\n7,"{ONE}","He said ""no"".",TRUE\n', (True, True)),
        ("snli.tsv", f"gold_label\tsentence1\tsentence2\nneutral\t{ONE}\t{OTHER}\n-\ta\tb\n", (False, False)),
        ("hub.jsonl", json.dumps({"premise": ONE, "hypothesis": OTHER, "label": 0}), (True, False)),
        ("hub.json", json.dumps([{"sentence1": ONE, "sentence2": OTHER, "label": 0}]), (False, True)),
        ("lists.jsonl", json.dumps([ONE, OTHER]), (True, True)),
        ("references.jsonl", json.dumps({"source": ONE, "references": [OTHER]}), (True, True)),
    ],
)
def test_pairs_in_any_layout(tmp_path, name, content, label):
    (tmp_path / name).write_text(content, encoding="utf-8")
    assert read(tmp_path / name) == [Pair(ONE, OTHER, *label)]
    if not name.endswith(".txt"):
        assert list(file_shard(tmp_path / name, SentenceReader())())[:2] == [ONE, OTHER]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Just one sentence.\nAnd another.\n", "does not have two sentences in each row"),
        ("question1\tquestion2\tis_duplicate\na\tb\t1\nc\td\tmaybe\n", "line 3: the label 'maybe'"),
        ("id\tquestion1\tquestion2\n0\ta\tb\n", "published with no labels"),
    ],
)
def test_bad_pairs_are_named(tmp_path, content, message):
    (tmp_path / "pairs.tsv").write_text(content)
    with pytest.raises(g2lc.DataError, match=message):
        read(tmp_path / "pairs.tsv")


@pytest.mark.skipif(not SHARED.exists(), reason="needs the shared data")
def test_quora_qqp_and_snli_as_distributed():
    paths = set((SHARED / "as-distributed").iterdir()) - {SHARED / "as-distributed/glue_qqp_test.tsv"}
    assert len(paths) >= 3
    for path in paths:
        found = read(path)
        assert len(found) == pytest.approx(len(path.read_bytes().splitlines()), rel=0.05, abs=2), path
        assert {pair.positive for pair in found} == {True, False}
        assert {pair.symmetric for pair in found} == {"snli" not in path.name}


def test_a_folder_gives_each_split_once(tmp_path):
    for name in ("valid.tsv", "search-valid.tsv", "snli_train.txt"):
        (tmp_path / name).write_text(f"From {name}.\tThe same.\n")
    (tmp_path / "snli_train.jsonl.gz").write_bytes(gzip.compress(b'["From JSON.", "The same."]'))
    corpus = open_corpus(str(tmp_path), PairReader())
    assert len(list(read_shards(corpus.train))) == 1
    assert [pair.first for pair in read_shards(corpus.valid)] == ["From valid.tsv."]


def test_ranks_share_an_epoch_and_paraphrases_come_both_ways(tmp_path):
    rows = [(f"Number {n}.", f"Again {n}.") for n in range(60)]
    for name in ("train", "valid"):
        (tmp_path / f"{name}.tsv").write_text("".join(f"{a}\t{b}\n" for a, b in rows))
    data = PairDataModule(DataSettings(str(tmp_path)), negatives=False)
    seen = [pair[:2] for epoch in (0, 1) for rank in (0, 1) for pair in data.epoch(epoch, rank, 2)]
    assert sorted(seen) == sorted([*rows, *(row[::-1] for row in rows)])
    made_up = [pair for pair in PairDataModule(data.settings, negatives=True).train if not pair.positive]
    assert len(made_up) > 50 and not {pair[:2] for pair in made_up} & set(rows)


@pytest.fixture(scope="module")
def pointer(generator):
    return ModelLoader().generator(generator, Prompt(""))


def test_the_generator_agrees_with_its_training_pass(pointer):
    network, expected, pairs = pointer.network, [], list(toy_pairs(6))
    for source, target in pairs:
        ids = [torch.tensor([[*pointer.vocabulary.open_ids(tokenise(text)), BOUNDARY]]) for text in (source, target)]
        features = network(network.embedding(ids[1].roll(1)), network.encode(ids[0]), ids[0])[0]
        expected.append(float(network.nll(features, ids[1][0]).sum()))
    assert pointer.nll([a for a, _ in pairs], [Sentence(b) for _, b in pairs]) == pytest.approx(expected, abs=1e-3)


def test_the_generators_words_and_copies_add_up_to_one(pointer):
    features = pointer.decoder([SOURCE]).extend([0, 0], [ROOT, 0], pointer.embedding(torch.tensor([BOUNDARY, 5])))
    name = torch.tensor(pointer.tokenize_word(" Zyloprax", False)[0] * 2)
    total = pointer.log_probs(features).exp().sum(1) + (-pointer.target_nll(features, torch.arange(2), name)).exp()
    assert total.tolist() == pytest.approx([1, 1], abs=1e-3)


def test_only_the_sources_own_unknown_word_is_copied(pointer):
    (words,) = pointer.next_words([SOURCE], [Gap(Sentence("The dog spots the river in the way."), 7, 2, ["Qwerty"])])
    assert next(iter(words)) == "Zyloprax" and words["Qwerty"] < words["Zyloprax"] - 5


def test_plain_beam_search_gives_what_the_generator_learnt(generator):
    editor = g2lc.load(generator=generator, method="beam", config={"task": "paraphrase", "keep": ["kind"]})
    assert editor.paraphrase(SOURCE).output == "The dog spots the river in the Zyloprax."


def test_the_recognizer_learns_and_padding_changes_nothing(recognizer):
    assert json.loads(Path(recognizer, "config.json").read_text())["training"]["valid/accuracy"] > 0.9
    term, request = Recognizer(ModelLoader(), recognizer, both_ways=False), Request(SOURCE)
    texts = [
        "The dog spots the river in the Zyloprax.",
        "The cat likes the tiger, and the old doctor buys it.",
        "Qwerty.",
    ]
    together = term.losses([request] * 3, list(map(Sentence, texts)))
    assert together == pytest.approx([term.losses([request], [Sentence(text)])[0] for text in texts], abs=1e-4)
    assert together[0] < min(together[1:])
    printed = Recognizer(ModelLoader(), recognizer, both_ways=False, log=False).losses([request], [Sentence(texts[1])])
    assert printed[0] == pytest.approx(1 - torch.tensor(-together[1]).exp().item(), abs=1e-5)  # equation 3


@pytest.mark.parametrize("role", ["generator", "recognizer"])
def test_their_gradients_match_finite_differences(lm, generator, recognizer, role):
    models = {"lm": lm, role: {"generator": generator, "recognizer": recognizer}[role]}
    objective = g2lc.load(config={"task": "paraphrase"}, **models).session.engine("paraphrase").objective
    term = next(part.term for part in objective.terms if part.name == role)

    def loss(weights):
        fuzzy = Fuzzy(1, ["dog", "Zyloprax", "cat"], weights, weights)
        return term.vector_losses([Request(SOURCE)], [term.model.embed(Sentence("The word sees a river."), fuzzy)])[0]

    weights, direction = torch.tensor([0.5, 0.3, 0.2], requires_grad=True), torch.tensor([1.0, -0.4, -0.6])
    change = (loss(weights + 0.004 * direction) - loss(weights - 0.004 * direction)).item() / 0.008
    assert float(torch.autograd.grad(loss(weights), weights)[0] @ direction) == pytest.approx(
        change, rel=0.05, abs=0.01
    )


@pytest.mark.parametrize("method", GENERAL)
def test_constraints_hold_beside_both(lm, generator, recognizer, method):
    config = {**QUICK, "task": "paraphrase"}
    editor = g2lc.load(lm=lm, generator=generator, recognizer=recognizer, method=method, config=config)
    rows = requests(10, method, sources=True)
    results = list(editor.run("paraphrase", rows))
    assert not any(result_faults(row, result) for row, result in zip(rows, results, strict=True) if not result.error)
    assert sum(result.error is None for result in results) >= 3


def test_the_papers_recipe_is_equations_12_and_13(lm, generator, recognizer):
    for models, weights in (
        ({"recognizer": recognizer}, {"recognizer": 2}),
        ({"generator": generator}, {"generator": 2}),
    ):
        engine = g2lc.load(lm=lm, config="paraphrase-paper", **models).session.engine("paraphrase")
        assert {part.name: part.weight for part in engine.objective.terms} == {"fluency": 1, **weights}


def test_a_model_in_the_wrong_role_is_refused(lm, generator, recognizer):
    with pytest.raises(g2lc.ModelError, match="is a recognizer of pairs, so it cannot serve as the generator"):
        g2lc.load(generator=recognizer)
    with pytest.raises(g2lc.ModelError, match="is a paraphrase generator, so it cannot serve as the recognizer"):
        g2lc.load(lm=lm, recognizer=generator)
