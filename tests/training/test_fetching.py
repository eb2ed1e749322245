"""`g2lc data`, on local stand-ins for the hub's repositories."""

import gzip
import json
from functools import partial
from types import SimpleNamespace

import pyarrow as pa
import pytest
from conftest import toy_pairs, toy_sentences
from pyarrow import parquet

import g2lc
from g2lc.cli.main import main
from g2lc.data.training import hub
from g2lc.data.training.corpus import open_corpus, read_shards
from g2lc.data.training.readers import PairReader, SentenceReader


@pytest.fixture
def mirror(tmp_path):
    def save(name, rows):
        (path := tmp_path / "mirror" / f"{name}.parquet").parent.mkdir(parents=True, exist_ok=True)
        parquet.write_table(pa.Table.from_pylist(rows), path)

    for seed, name in enumerate(["train-00000-of-00002", "train-00001-of-00002", "test-00000-of-00001"]):
        save(f"dvruette/lm1b/data/{name}", [{"text": f"{text} {seed}"} for text in toy_sentences(200, seed)])
    pairs = [{"sentence1": f'{a} "Why?', "sentence2": b, "label": n % 2} for n, (a, b) in enumerate(toy_pairs(300))]
    save("sentence-transformers/quora-duplicates/pair-class/train-00000-of-00001", [*pairs, *pairs])
    card = (
        "---\nconfigs:\n- config_name: pair-class\n  data_files:\n  - split: train\n    path: pair-class/train-*\n---\n"
    )
    (tmp_path / "mirror/sentence-transformers/quora-duplicates/README.md").write_text(card)
    for split in ("train", "validation", "test"):
        rows = [{"premise": a, "hypothesis": b, "label": n % 4 - 1} for n, (a, b) in enumerate(toy_pairs(40))]
        save(f"stanfordnlp/snli/plain_text/{split}-00000-of-00001", rows)
    rows = [{"sentence": text, "corrections": ["A dog runs . "] * 4} for text in ("A dog run . ", "")]
    save("jhu-clsp/jfleg/data/validation-00000-of-00001", rows)
    return tmp_path / "mirror"


def rows_of(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def test_the_studys_files_are_made_and_nothing_that_is_scored_is_trained_on(mirror, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (news := mirror / "dvruette").rename(mirror / "away")
    assert main(["data", "--mirror", str(mirror)]) == 2 and "dvruette/lm1b" in capsys.readouterr().err
    (mirror / "away").rename(news)
    assert main(["data", "--mirror", str(mirror)]) == 0 and "quora" not in capsys.readouterr().err
    out = tmp_path / "corpora"
    terms = dict(line.split("/: ") for line in (out / "LICENCES.txt").read_text().splitlines())
    assert terms.keys() == {"news", "quora", "snli", "jfleg"} and "CC BY-NC-SA" in terms["jfleg"]
    corpus = open_corpus(str(out / "news"), SentenceReader())
    judged = gzip.decompress((out / "judge/news.txt.gz").read_bytes()).decode().splitlines()
    assert [{text[-1] for text in part} for part in (read_shards(corpus.train), judged)] == [{"0"}, {"1"}]
    keyed = rows_of(out / "news/keywords.jsonl")
    assert [len(row["keywords"]) for row in keyed[:5]] == [1, 2, 3, 4, 1]
    assert all(set(row["keywords"]) <= set(row["references"][0].split()) for row in keyed)
    trained = {
        text.lower().replace("?", "")
        for pair in read_shards(open_corpus(str(out / "quora"), PairReader()).train)
        for text in pair[:2]
    }
    searched = {
        text for row in rows_of(out / "quora/search-test.jsonl") for text in (row["source"], *row["references"])
    }
    assert searched and trained and not searched & trained
    assert sum(pair.positive for pair in read_shards(open_corpus(str(out / "snli"), PairReader()).valid)) == 10
    assert rows_of(out / "jfleg/dev.jsonl") == [{"source": "A dog run .", "references": ["A dog runs ."] * 4}]
    monkeypatch.setenv("WANDB_MODE", "disabled")
    g2lc.train("lm", steps=1, config={"shape": {"width": 8}})
    assert "corpora/news" in (tmp_path / "runs/lm/config.json").read_text()


def test_a_stream_that_is_refused_is_taken_up_where_it_was(monkeypatch):
    def batches(failures, batch_size):
        yield {"text": ["a", "b"]}
        if next(failures, False):
            raise OSError("429 Too Many Requests")
        yield {"text": ["c"]}

    monkeypatch.setattr(hub, "_WAITS", (0, 0))
    twice, always = (SimpleNamespace(iter=partial(batches, iter([True] * count))) for count in (2, 3))
    assert [row["text"] for row in hub._rows(twice, "a/b")] == ["a", "b", "c"]
    with pytest.raises(g2lc.DataError, match=r"cannot read a/b from the hub \(429"):
        list(hub._rows(always, "a/b"))


@pytest.mark.parametrize(("shards", "parts"), [(1, 3), (3, 4), (5, 4), (7, 32), (8, 4)])
def test_readers_share_the_items_evenly_and_each_opens_few_shards(shards, parts):
    opened = []

    def shard(index):
        opened.append(index)
        return iter(range(96 * index, 96 * (index + 1)))

    shares = [list(read_shards([partial(shard, at) for at in range(shards)], part, parts)) for part in range(parts)]
    assert sorted(item for share in shares for item in share) == list(range(96 * shards))
    assert len(set(map(len, shares))) == 1 and len(opened) < shards + parts
