"""A rejected text and a caveat reach the user in every form of output, and a rejected text is never an output."""

import csv
import json
import pickle

import openpyxl
import pytest
from conftest import QUICK
from pyarrow import parquet
from rejecting import CAVEAT, REJECTED, WHY, reject_tigers

import g2lc
from g2lc.cli.main import main
from g2lc.lightning_modules.search import SearchModule

MARKED = f"rejected text, not a result: {REJECTED}"


@pytest.fixture(autouse=True)
def critic(monkeypatch):
    reject_tigers(monkeypatch)


@pytest.fixture
def run(lm, quick, tmp_path, capsys):
    def printed(*flags, lines="dog\ntiger\ncat\n"):
        (tmp_path / "in.txt").write_text(lines)
        search = ["keywords", "--lm", lm, "--method", "dba", "--config", quick, "--input", tmp_path / "in.txt"]
        assert main([*map(str, search), *map(str, flags)]) == 1
        return capsys.readouterr()

    return printed


def read_workbook(path):
    header, *rows = openpyxl.load_workbook(path).active.values
    return [dict(zip(header, row, strict=True)) for row in rows]


READERS = {
    "jsonl": lambda path: list(map(json.loads, path.read_text().splitlines())),
    "json": lambda path: json.loads(path.read_text()),
    "csv": lambda path: list(csv.DictReader(path.read_text().splitlines())),
    "tsv": lambda path: list(csv.DictReader(path.read_text().splitlines(), delimiter="\t")),
    "xlsx": read_workbook,
    "parquet": lambda path: parquet.read_table(path).to_pylist(),
}


@pytest.mark.parametrize("kind", READERS)
def test_a_file_of_rows_holds_both(run, tmp_path, kind):
    printed = run("--output", tmp_path / f"out.{kind}")
    rows = READERS[kind](tmp_path / f"out.{kind}")
    notes = [[row.get(name) or None for name in ("error", "rejected", "caveat")] for row in rows]
    assert notes == [[None, None, None], [WHY, REJECTED, None], [None, None, CAVEAT]]
    assert not rows[1]["output"] and CAVEAT not in printed.err


@pytest.mark.parametrize("to_file", [True, False])
def test_plain_text_has_them_on_standard_error(run, tmp_path, to_file):
    printed = run(*(["--output", tmp_path / "out.txt"] if to_file else []), lines="dog\n" + "tiger\n" * 25 + "cat\n")
    text = (tmp_path / "out.txt").read_text() if to_file else printed.out
    assert [bool(line) for line in text.splitlines()] == [True, *[False] * 25, True]
    assert f"row 26: {WHY}\nrow 26: {MARKED}\n" in printed.err and f"row 27: {CAVEAT}\n" in printed.err


@pytest.mark.parametrize("flags", [[], ["--json"]])
def test_a_single_request_prints_it_after_the_error(lm, capsys, flags):
    assert main(["keywords", "tiger", "--lm", lm, *flags]) == 2
    assert capsys.readouterr() == ("", f"g2lc: {WHY}\ng2lc: {MARKED}\n")


def test_python_gets_it_in_the_error_and_in_the_row(lm):
    editor = g2lc.load(lm=lm, method="dba", config=QUICK)
    with pytest.raises(g2lc.RejectedError) as caught:
        editor.keywords("tiger")
    copied = pickle.loads(pickle.dumps(caught.value))
    assert (str(copied), copied.rejected) == (WHY, REJECTED)
    bad, good = editor.run("keywords", ["tiger", {"keywords": "dog", "rejected": "mine"}])
    assert (bad.output, bad.error, bad.rejected) == (None, WHY, REJECTED)
    assert "rejected" not in good.to_row() and good.to_row()["input_rejected"] == "mine"
    module = SearchModule.load("keywords", {"models": {"lm": lm}})
    assert module.predict_step(["tiger"])[0]["rejected"] == REJECTED
