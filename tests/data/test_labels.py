"""Labels, scores, triplets and single sentences: each is read rightly, or refused with the cause."""

import csv
import json
import random
from unittest.mock import Mock

import pyarrow as pa
import pytest
from pyarrow import parquet

import g2lc
from g2lc.data.training import corpus as corpora
from g2lc.data.training.datamodule import DataSettings
from g2lc.data.training.pair_corpus import read_pair_corpus
from g2lc.data.training.pairs import PairDataModule
from g2lc.data.training.readers import PairReader, SentenceReader
from g2lc.data.training.sentences import SentenceDataModule
from g2lc.support import settings

PLACES = "door window gate shop bank school park mill farm dock pool hall".split()
SINGLES = [
    "If it rains, the {} is closed.",
    "if it rains , the {} is closed .",
    "Near the {}, Mary waited.",
    "the {} costs 1,000 dollars",
    "It rained; the {} was closed.",
    '"Is it the {}?", she asked.',
    "If it rains,the {} is closed.",
]


def sentences(number):
    """An anchor, its paraphrase, and two sentences that mean something else."""
    place = f"{PLACES[number % 12]} {number}"
    return f"The {place} is closed.", f"They shut the {place}.", f"A walrus is at {place}.", f"We like {place}."


def save(path, header, rows):
    """Write rows in the format that the path names. A `header` of None leaves it out."""
    names = header and header.split(",")
    if path.suffix == ".parquet":
        parquet.write_table(pa.Table.from_pylist([dict(zip(names, row, strict=True)) for row in rows]), path)
    elif path.suffix == ".jsonl":
        values = [dict(zip(names, row, strict=True)) for row in rows] if names else rows
        path.write_text("".join(f"{json.dumps(value)}\n" for value in values))
    else:
        with path.open("w", newline="") as file:
            writer = csv.writer(file, delimiter="," if path.suffix == ".csv" else "\t")
            writer.writerows([names, *rows] if names else rows)
    return path


def labelled(path, header, labels):
    """A file with one pair for each label."""
    return save(path, header, [[*sentences(number)[:2], label] for number, label in enumerate(labels)])


def read(path, **keys):
    return read_pair_corpus(settings.build(DataSettings, {"source": str(path), **keys}))


def classes(corpus, count):
    """A character for each row of a `labelled` file: + or - for its class, and ? if it was skipped."""
    found = {pair.first: "+" if pair.positive else "-" for pair in corpus.train + corpus.valid}
    return "".join(found.get(sentences(number)[0], "?") for number in range(count))


@pytest.mark.parametrize("suffix", ["csv", "tsv", "jsonl", "parquet"])
@pytest.mark.parametrize(
    ("header", "labels", "expected"),
    [
        ("sentence1,sentence2,label", [1.0, 0.0, None], "+-?"),
        ("sentence1,sentence2,label", ["1.00", "0,0", "NaN", "N/A"], "+-??"),
        ("sentence1,sentence2,label", [True, False], "+-"),
        ("sentence1,sentence2,label", ["Yes", "NO", "y", " n"], "+-+-"),
        ("sentence1,sentence2,label", ["paraphrase", "Non-paraphrase", "not_duplicate"], "+--"),
        ("sentence1,sentence2,label", ["+1", "-1", ""], "+-?"),
        ("sentence1,sentence2,label", [1] * 1200 + [-1], "+" * 1200 + "-"),
        ("sentence1,sentence2,label", [1, -1] * 600 + [0], "+?" * 600 + "-"),
        ("premise,hypothesis,label", [0, 1, 2, -1], "+--?"),
        ("premise,hypothesis,label", [True, False], "+-"),
        ("sentence1,sentence2,label", ["entailment", "not_entailment", "-"], "+-?"),
        ("sentence1,sentence2,score", [1, 0], "+-"),
        ("sentence1,sentence2,Same meaning", ["yes"] * 60 + ["", "no"], "+" * 60 + "?-"),
        ("sentence1,sentence2,urteil", ["entailment", "neutral"], "+-"),
        ("before,after,target", [1, 0], "+-"),
        ("source,other,paraphrase", [True, False], "+-"),
        ("sentence1,sentence2,genre", ["news", "fiction"] * 3, "++++++"),
        ("sentence1,sentence2,pair_id", [7, 3], "++"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_labels_are_read(tmp_path, suffix, header, labels, expected):
    corpus = read(labelled(tmp_path / f"pairs.{suffix}", header, labels))
    assert classes(corpus, len(labels)) == expected
    positive, negative, skipped = map(expected.count, "+-?")
    assert corpus.counts() == f"{positive:,} positive, {negative:,} negative and {skipped:,} skipped pairs"


@pytest.mark.parametrize(
    ("header", "labels", "message", "keys", "expected"),
    [
        ("sentence1,sentence2,score", [4.8, 0.2, 4], "scores from 0.2 to 4.8", {"threshold": 4}, "+-+"),
        ("sentence1,sentence2,label", [1, 0] * 30 + [0.5], "line 62.*scores", {"threshold": 0.7}, "+-" * 30 + "-"),
        ("a,b,similarity", [0, 1, 3, 5], "scores from 0 to 5", {"threshold": 4, "labels": {3: "skip"}}, "--?+"),
        (None, [0.9, -1, ""], "scores", {"threshold": 0.5}, "+-?"),
        (
            "sentence1,sentence2,label",
            [0, 1, 2],
            "line 4: the label '2'",
            {"labels": {0: "contradiction", 1: "entailment", 2: "neutral"}},
            "-+-",
        ),
        ("premise,hypothesis,label", [0, 1], "by 0 or by 1", {"labels": {1: "entailment", 0: "neutral"}}, "-+"),
        (
            "sentence1,sentence2,label",
            ["good", "Bad", "unsure"],
            "the label 'good'",
            {"labels": {"good": "positive", "bad": "negative", "unsure": "skip"}},
            "+-?",
        ),
        (
            "sentence1,sentence2,is_different",
            [False, True],
            "'is_different' may hold labels",
            {"columns": ["sentence1", "sentence2", "is_different"], "labels": {False: "positive", True: "negative"}},
            "+-",
        ),
        ("a,b,valid", [1, 0], "'valid' may hold labels", {"columns": ["a", "b", "valid"]}, "+-"),
        ("a,b,reviewed", [1, 0], "'reviewed' may hold labels", {"columns": ["a", "b"]}, "++"),
        ("source,target,kind", ["good"] * 99 + ["bad"], "'kind' may", {"columns": ["source", "target"]}, "+" * 100),
        ("source,target,flag", ["", "x", ""], "'flag' may", {"columns": ["source", "target"]}, "+++"),
        ("source,target,negative", [0, 1], "'negative' may", {"columns": ["source", "target"]}, "++"),
        ("source,target,", [1, 0, 0], "'' may hold labels", {"columns": ["source", "target"]}, "+++"),
        ("a,b,c", ["This is a remark.", "So is this."], "has text in", {"columns": ["a", "b"]}, "++"),
        (None, ["This is a remark."] * 2, "anchor, positive and", {"columns": ["column 1", "column 2"]}, "++"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_what_is_in_doubt_is_refused_until_the_recipe_says(tmp_path, header, labels, message, keys, expected):
    path = labelled(tmp_path / "pairs.csv", header, labels)
    with pytest.raises(g2lc.DataError, match=message):
        read(path)
    assert classes(read(path, **keys), len(labels)) == expected


@pytest.mark.parametrize(
    ("header", "keys", "message"),
    [
        ("a,b,label", {"labels": {0: "positive"}}, "the label 1 is missing"),
        ("a,b,label", {"columns": ["a", "c"]}, "no column 'c'"),
        ("a,b,label", {"columns": ["a"]}, "takes two columns"),
        ("a,b,id", {"threshold": 1}, "no column of labels"),
    ],
)
def test_keys_that_do_not_fit_the_data_are_refused(tmp_path, header, keys, message):
    with pytest.raises(g2lc.G2LCError, match=message):
        read(labelled(tmp_path / "pairs.csv", header, [0, 1]), **keys)


def test_a_language_model_takes_no_keys_for_pairs():
    with pytest.raises(g2lc.ConfigError, match="only for models of pairs"):
        SentenceDataModule(DataSettings("any.txt", threshold=4))


def test_the_header_of_numbers_that_pandas_writes_is_no_pair(tmp_path):
    corpus = read(labelled(tmp_path / "pairs.csv", "0,1,2", [1, 0]))
    assert corpus.counts() == "1 positive, 1 negative and 0 skipped pairs"


def test_the_files_of_a_folder_share_the_meaning_of_their_labels(tmp_path):
    for name, labels in (("train-1", [1, 1]), ("train-2", [-1, -1, -1]), ("valid", [-1])):
        labelled(tmp_path / f"{name}.csv", "a,b,label", labels)
    assert read(tmp_path).counts() == "2 positive, 4 negative and 0 skipped pairs"


def test_a_json_row_with_no_label_is_skipped_where_others_have_one(tmp_path):
    rows = [{"text1": sentences(number)[0], "text2": sentences(number)[1]} for number in range(80)]
    rows[-1]["label"] = 0
    (tmp_path / "pairs.jsonl").write_text("\n".join(map(json.dumps, rows)))
    assert classes(read(tmp_path / "pairs.jsonl"), 80) == "?" * 79 + "-"


def test_numbered_classes_are_read_by_the_names_that_the_data_set_gives_them(tmp_path):
    import datasets

    rows = [dict(zip(("sentence1", "sentence2"), sentences(n), strict=False), label=n - 1) for n in range(3)]
    names = datasets.ClassLabel(names=["entailment", "not_entailment"])
    datasets.Dataset.from_list(rows).cast_column("label", names).to_parquet(tmp_path / "train.parquet")
    assert classes(read(tmp_path), 3) == "?+-"
    streamed, _ = corpora._hub_shards(str(tmp_path), PairReader())
    assert [pair.positive for pair in streamed[0]()] == [True, False]


@pytest.mark.parametrize(
    ("source", "arguments", "revision"),
    [
        ("owner/name", ("owner/name",), None),
        ("owner/name@0a1b", ("owner/name",), "0a1b"),
        ("owner/name:pair-class@refs/convert/parquet", ("owner/name", "pair-class"), "refs/convert/parquet"),
    ],
)
def test_a_data_set_on_the_hub_can_name_a_revision(monkeypatch, source, arguments, revision):
    load = Mock(return_value={})
    monkeypatch.setattr("datasets.load_dataset", load)
    with pytest.raises(g2lc.DataError, match="no split named train"):
        read(source)
    load.assert_called_once_with(*arguments, revision=revision, streaming=True)


@pytest.mark.parametrize("suffix", ["csv", "tsv", "jsonl", "parquet"])
@pytest.mark.parametrize(
    "header",
    ["anchor,positive,negative_1,negative_2", "query,pos,neg", "sent0,sent1,hard_neg", "Anchor,Positive,Negatives"],
)
def test_a_triplet_gives_a_pair_for_each_negative(tmp_path, suffix, header):
    rows = [sentences(number) for number in range(5)]
    cells = rows if header.count(",") == 3 else [[*row[:2], list(row[2:])] for row in rows]
    path = save(tmp_path / f"triplets.{suffix}", header, cells)
    corpus = read(path)
    expected = {(row[0], other, other == row[1]) for row in rows for other in row[1:]}
    assert {pair[:3] for pair in corpus.train + corpus.valid} == expected
    assert list(corpora.file_shard(path, SentenceReader())()) == [text for row in rows for text in row]


@pytest.mark.parametrize(
    ("name", "header", "row", "message"),
    [
        ("a.jsonl", None, lambda texts: texts, "has text in"),
        ("a.csv", "anchor,negative", lambda texts: texts[:2], "no second sentence"),
        ("a.csv", "anchor,positive,negative,label", lambda texts: [*texts[:3], 0], "both negatives and"),
        ("a.csv", "text,category", lambda texts: [texts[0], "sports"], "no second sentence"),
        ("a.tsv", None, lambda texts: [texts[0], 1], "no second sentence"),
        ("a.tsv", None, lambda texts: [texts[0].split()[1], "a word"], "could be a header or a pair"),
        ("a.csv", "a,b,label,Label", lambda texts: [*texts[:2], 0, 1], "2 columns are named 'label'"),
        ("a.jsonl", "source,keywords", lambda texts: [texts[0], texts[0].split()[1:3]], "no second sentence"),
        ("a.jsonl", "source,target,meta", lambda texts: [*texts[:2], {"label": 0}], "'meta' may hold labels"),
        ("a.jsonl", "query,pos", lambda texts: [texts[0], [{"text": texts[1]}]], "is not a sentence"),
    ],
)
def test_rows_that_are_no_pairs_are_refused(tmp_path, name, header, row, message):
    with pytest.raises(g2lc.DataError, match=message):
        read(save(tmp_path / name, header, [row(sentences(number)) for number in range(12)]))


def test_the_first_cell_of_a_file_with_no_header_may_hold_a_line_break(tmp_path):
    rows = [sentences(number)[:2] for number in range(6)]
    corpus = read(save(tmp_path / "a.tsv", None, [["One line\nand another.", "Two lines."], *rows]))
    assert corpus.train[0][:2] == ("One line and another.", "Two lines.")


def test_sentences_that_are_lists_of_tokens_are_joined(tmp_path):
    texts = sentences(0)[:2]
    corpus = read(save(tmp_path / "a.jsonl", "sentence1,sentence2", [[text.split() for text in texts]]))
    assert [pair[:2] for pair in corpus.train] == [texts]


@pytest.mark.parametrize("name", ["train.source", "a.txt", "a.csv"])
@pytest.mark.parametrize("opening", ["", "Hello, world\n"])
@pytest.mark.parametrize("sentence", SINGLES)
def test_single_sentences_are_not_split_at_their_commas(tmp_path, name, opening, sentence):
    (tmp_path / name).write_text(opening + "".join(sentence.format(place) + "\n" for place in PLACES))
    with pytest.raises(g2lc.DataError, match="does not have two sentences in each row"):
        read(tmp_path / name)


@pytest.mark.parametrize("seed", range(40))
def test_a_table_reads_back_in_any_order_of_columns_with_or_without_a_header(tmp_path, seed):
    rng = random.Random(seed)
    positive, negative = rng.choice([(1, 0), (1.0, 0.0), (1, -1), ("yes", "no"), (True, False)])
    truth = [True, False, *(rng.random() < 0.5 for _ in range(10))]
    columns = [[name, *(sentences(n)[at] for n in range(12))] for at, name in enumerate(["before", "after"])]
    columns.insert(rng.randrange(3), ["label", *(positive if same else negative for same in truth)])
    if rng.random() < 0.5:
        columns.insert(rng.randrange(4), ["key", *rng.sample(range(1000, 9000), 12)])
    names, *rows = zip(*columns, strict=True)
    header = rng.choice([None, ",".join(names)])
    corpus = read(save(tmp_path / f"a.{rng.choice(['csv', 'tsv', 'txt', 'jsonl'])}", header, rows))
    assert classes(corpus, 12) == "".join("+" if same else "-" for same in truth)


@pytest.mark.parametrize("negatives", [False, True])
@pytest.mark.parametrize("period", [[1, 0], [0, 1], [1, 0, 0, 0]])
def test_labels_that_alternate_leave_each_class_in_both_splits(tmp_path, period, negatives):
    labels = period * 24
    data = PairDataModule(DataSettings(str(labelled(tmp_path / "a.csv", "a,b,label", labels))), negatives)
    wanted = {True, not negatives}
    assert {pair.positive for pair in data.train} == {pair.positive for pair in data.valid} == wanted
    firsts = [pair.first for pair in [*data.train, *data.valid]]
    assert sorted(firsts) == sorted(sentences(n)[0] for n, label in enumerate(labels) if label or negatives)


def test_the_report_tells_of_made_up_negatives_and_unused_text(tmp_path):
    path = save(tmp_path / "a.csv", "source,target,wrong", [sentences(number)[:3] for number in range(30)])
    data = PairDataModule(DataSettings(str(path)), negatives=True)
    assert data.report[0] == f"read 30 positive, 0 negative and 0 skipped pairs from {path}"
    assert data.report[1].endswith("all are paraphrases, not using 'wrong'")
    assert f"so {sum(not pair.positive for pair in data.train)} were made" in data.report[2]
