import gzip
import json
import math
import subprocess
import time
from dataclasses import replace
from itertools import islice
from pathlib import Path
from unittest.mock import Mock

import pytest
import torch
import yaml
from conftest import SHARED, SMALL_LSTM, SMALL_SHAPES, command, on_two_nodes, run_command, toy_sentences
from torch.utils.data import DataLoader

import g2lc
from g2lc.data.training import corpus as corpora
from g2lc.data.training.corpus import open_corpus, read_shards
from g2lc.data.training.datamodule import DataSettings, _Stream
from g2lc.data.training.readers import SentenceReader
from g2lc.data.training.sentences import SentenceDataModule
from g2lc.lightning_modules.language_model import LanguageModelModule
from g2lc.models.loader import ModelLoader
from g2lc.models.vocabulary import UNKNOWN, Vocabulary, tokenise
from g2lc.research.training.recipes import RECIPES
from g2lc.support import settings
from g2lc.text.sentence import Sentence

NUMBERED = [f"word{number} ." for number in range(240)]


def report(folder):
    return json.loads((Path(folder) / "config.json").read_text())["training"]


@pytest.fixture
def recipe(tmp_path):
    path = tmp_path / "small.yaml"
    path.write_text(yaml.safe_dump({**SMALL_LSTM, "checkpoint_seconds": 0.2}))
    return path


def test_the_reported_perplexity_is_the_saved_models(lm):
    sentences = [Sentence(text) for text in toy_sentences(100, seed=1)]
    nll = sum(ModelLoader().language_model(lm).nll([""] * 100, sentences))
    perplexity = math.exp(nll / sum(len(sentence) + 1 for sentence in sentences))
    assert report(lm)["valid/perplexity"] == pytest.approx(perplexity, rel=1e-3)
    assert perplexity < 5  # of 40 words; the grammar's own is about 4


def test_the_run_is_logged_offline(lm):
    (log,) = Path(lm).glob("wandb/offline-run-*/*.wandb")
    assert all(key in log.read_bytes() for key in (b"train/nll", b"valid/perplexity", b"learning_rate"))


def test_a_budget_of_minutes_ends_with_the_rate_at_zero(corpus, tmp_path, monkeypatch):
    from g2lc.lightning_modules import trainable
    from g2lc.research import training

    rates = []

    class Clock:
        """A second for each step."""

        monotonic = staticmethod(lambda: float(len(rates)))

    def step(self, batch, index, real=LanguageModelModule.training_step):
        rates.append(self.trainer.optimizers[0].param_groups[0]["lr"])
        return real(self, batch, index)

    monkeypatch.setattr(trainable, "time", Clock)
    monkeypatch.setattr(training.fit, "time", Clock)
    monkeypatch.setattr(LanguageModelModule, "training_step", step)
    g2lc.train("lm", corpus, tmp_path, minutes=3, config=SMALL_LSTM)
    assert len(rates) == 180 and rates[-1] < max(rates) / 10


def test_training_resumes_after_a_kill(corpus, tmp_path, recipe):
    out = tmp_path / "model"
    arguments = ["train", "lm", "--data", corpus, "--out", out, "--config", recipe, "--steps", 400]
    with subprocess.Popen(command(*arguments), stderr=subprocess.DEVNULL) as process:
        while not (out / "last.ckpt").exists() and process.poll() is None:
            time.sleep(0.01)
        process.kill()
    assert 0 < torch.load(out / "last.ckpt", weights_only=True)["global_step"] < 400
    with pytest.raises(g2lc.ModelError, match="training has not ended"):
        g2lc.load(lm=out)
    with pytest.raises(g2lc.ConfigError, match="unfinished run of another recipe"):
        g2lc.train("lm", corpus, out, config=recipe, steps=400, seed=7)
    resumed = g2lc.train("lm", corpus, out, config=recipe, steps=400)
    assert resumed == pytest.approx(g2lc.train("lm", corpus, tmp_path / "whole", config=recipe, steps=400), rel=1e-4)
    assert report(out)["steps"] == 400 and not (out / "last.ckpt").exists()


def test_a_failed_save_leaves_the_old_model_whole(lm, tmp_path, monkeypatch):
    from g2lc.models.trained import folder

    stored = folder.load_model(Path(lm))
    folder.save_model(tmp_path, stored)
    before = {path.name: path.read_bytes() for path in tmp_path.iterdir()}
    monkeypatch.setattr("safetensors.torch.save", Mock(side_effect=OSError("full")))
    with pytest.raises(OSError, match="full"):
        folder.save_model(tmp_path, replace(stored, vocabulary=Vocabulary(stored.vocabulary.tokens[:5])))
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_model_is_not_overwritten_unasked(corpus, lm):
    with pytest.raises(g2lc.ConfigError, match="already holds a model"):
        g2lc.train("lm", corpus, lm, steps=1)


@pytest.mark.parametrize("launch", ["devices", "nodes"])
def test_training_on_two_processes(corpus, tmp_path, recipe, launch):
    arguments = ["train", "lm", "--data", corpus, "--out", tmp_path / "model", "--config", recipe, "--steps", 120]
    if launch == "nodes":
        assert on_two_nodes(arguments) == [0, 0]
    else:
        done = run_command(*arguments, "--devices", 2)
        assert done.returncode == 0 and done.stdout.count("valid/perplexity") == 1, done.stderr
    assert report(tmp_path / "model")["valid/perplexity"] < 12


def original_shards(folder):
    for split, name, lines in (
        ("training", "news.en-{:05}-of-00100", NUMBERED),
        ("heldout", "news.en.heldout-{:05}-of-00050", ["held ."] * 8),
    ):
        (inner := folder / f"{split}-monolingual.tokenized.shuffled").mkdir()
        for index in range(8):
            (inner / name.format(index)).write_text("\n".join(lines[index::8]))


def parquet_shards(folder):
    import datasets

    (folder / "data").mkdir()
    for index in range(8):
        datasets.Dataset.from_dict({"text": NUMBERED[index::8]}).to_parquet(
            folder / f"data/train-{index:05}-of-00008.parquet"
        )
    datasets.Dataset.from_dict({"text": ["held ."]}).to_parquet(folder / "data/validation-00000-of-00001.parquet")


def one_file(folder):
    (folder / "train.txt.gz").write_bytes(gzip.compress("\r\n\r\n".join(NUMBERED).encode("utf-16")))
    (folder / "dev.txt").write_text("held .")


@pytest.mark.parametrize("layout", [original_shards, parquet_shards, one_file, "hub"])
def test_ranks_and_workers_share_the_corpus_exactly(tmp_path, layout):
    (parquet_shards if layout == "hub" else layout)(tmp_path)
    data = SentenceDataModule(DataSettings(str(tmp_path), batch=10, window=6))
    if layout == "hub":
        data.corpus = replace(data.corpus, train=corpora._hub_shards(str(tmp_path), SentenceReader())[0])
    assert set(read_shards(data.corpus.valid)) == {"held ."}
    seen = []
    for rank in range(2):
        stream = _Stream(data, rank, 2, 0)
        for (batch,) in islice(DataLoader(stream, batch_size=None, num_workers=2), 12):
            seen += [data.vocabulary.tokens[token] for token in batch[:, 1].tolist()]
    assert sorted(seen) == sorted(line.split()[0] for line in NUMBERED)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", '\ufeffNA\r\n\r\nHe said "no, thanks\r\n'),
        ("a.csv", 'Export\nid;Text\n1;NA\n;\n2;"He said ""no, thanks"\n'),
        ("a.tsv", 'question1\tquestion2\tis_duplicate\nNA\tHe said "no, thanks\t0\n'),
        ("a.jsonl", '{"text": "NA"}\n\n{"premise": "He said \\"no, thanks", "hypothesis": null}\n'),
    ],
)
def test_training_text_in_any_format(tmp_path, name, content):
    (tmp_path / name).write_bytes(content.encode())
    assert list(corpora.file_shard(tmp_path / name, SentenceReader())()) == ["NA", 'He said "no, thanks']


@pytest.mark.skipif(not SHARED.exists(), reason="needs the shared data")
def test_pair_files_as_distributed_give_two_sentences_a_row():
    paths = list((SHARED / "as-distributed").iterdir())
    assert paths
    for path in paths:
        rows = len(path.read_bytes().splitlines()) - (path.suffix != ".jsonl")
        sentences = list(corpora.file_shard(path, SentenceReader())())
        assert len(sentences) == pytest.approx(2 * rows, abs=4) and not any("\t" in s for s in sentences), path


def test_a_single_file_holds_some_sentences_out(tmp_path):
    (tmp_path / "all.txt").write_text("\n".join(NUMBERED))
    corpus = open_corpus(str(tmp_path / "all.txt"), SentenceReader())
    train, valid = list(read_shards(corpus.train)), list(read_shards(corpus.valid))
    assert len(valid) == 12 and sorted(train + valid) == sorted(NUMBERED)


def test_with_no_data_and_no_network_it_says_what_to_pass(tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    done = run_command("train", "lm", "--accelerator", "cpu", "--out", tmp_path / "model")
    assert done.returncode == 2 and len(done.stderr.splitlines()) == 1 and "pass DATA=" in done.stderr


@pytest.mark.parametrize("name", settings.shipped("train"))
def test_every_shipped_training_recipe_runs(pairs, generator, recognizer, tmp_path, name, monkeypatch):
    monkeypatch.setenv("WANDB_MODE", "disabled")
    kind = name.partition("-")[0]
    own = settings.read(name, "train")
    others = {"domain": str(pairs), "start": generator, "reward": recognizer}
    others = {key: others[key] for key in others.keys() & own.keys()}
    settings.build(RECIPES[kind], settings.merge(settings.read(f"{kind}-cpu", "train"), own | others))
    data = {"batch": 8, "window": 2, "workers": int(name == "generator-gpu")}
    small = {"base": name, "shape": SMALL_SHAPES[kind], "data": data, "precision": "32-true", **others}
    if "heads" in own.get("shape", {}):
        small["shape"] = small["shape"] | {"heads": 2}
    scores = g2lc.train(kind, pairs, tmp_path, steps=3, config=small, accelerator="cpu", devices=1)
    assert scores and all(map(math.isfinite, scores.values()))


@pytest.mark.skipif(not SHARED.exists(), reason="needs the shared data")
def test_the_cpu_recipes_vocabulary_covers_the_news():
    data = SentenceDataModule(
        settings.build(DataSettings, settings.read("lm-cpu", "train")["data"] | {"source": str(SHARED / "news")})
    )
    ids = [index for text in read_shards(data.corpus.valid) for index in data.vocabulary.ids(tokenise(text))]
    assert ids.count(UNKNOWN) / len(ids) <= 0.06
