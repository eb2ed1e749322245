"""`g2lc verify`, on a pair and on files of every format."""

import csv
import io
import json
import os
import subprocess
import sys
from pathlib import Path

import openpyxl
import pytest
from pyarrow import parquet, table
from verifying import CUT, KEPT, LOST, SOURCE, compare_words

from g2lc.cli.main import main
from g2lc.data.io.results import write_rows
from g2lc.meaning.check import MeaningCheck
from g2lc.result import Alternative, MeaningChange, Result

# Before `output` stand names that a search would rename or take for slips.
PAIRS = [
    {
        "method": "mine",
        "Max characters": "=1+1",
        "Max Words": "x",
        "source": SOURCE,
        "output": text,
        "alternatives": "b",
    }
    for text in (KEPT, CUT, "")
]


@pytest.fixture(autouse=True)
def batches(offline, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    return compare_words(monkeypatch)


def save(name, rows):
    if name.endswith("xlsx"):
        book = openpyxl.Workbook()
        for cells in (list(rows[0]), *(list(row.values()) for row in rows)):
            book.active.append(cells)
        for cell in book.active["B"]:
            cell.data_type = "s"
        book.save(name)
    elif name.endswith("parquet"):
        parquet.write_table(table({key: [row[key] for row in rows] for key in rows[0]}), name)
    elif name.endswith("csv"):
        with Path(name).open("w", newline="") as file:
            csv.writer(file).writerows([list(rows[0]), *(row.values() for row in rows)])
    else:
        Path(name).write_text("".join(json.dumps(row) + "\n" for row in rows))


def read(name):
    if name.endswith("xlsx"):
        header, *rows = openpyxl.load_workbook(name).active.values
        return [dict(zip(header, row, strict=True)) for row in rows]
    if name.endswith("parquet"):
        return parquet.read_table(name).to_pylist()
    lines = Path(name).read_text("utf-8-sig").splitlines()
    return list(csv.DictReader(lines) if name.endswith("csv") else map(json.loads, lines))


@pytest.mark.parametrize(
    ("arguments", "status", "printed"),
    [
        ([KEPT], 0, ""),
        (["All dogs bark."], 1, 'lost: "Most"\nadded: "All"\n'),
        ([CUT, "--allow-omissions"], 0, 'lost: "Most"\n'),
    ],
)
def test_a_pair_gives_a_line_for_each_change(capsys, arguments, status, printed):
    assert main(["verify", SOURCE, *arguments]) == status
    assert capsys.readouterr().out == printed


def test_a_pair_as_json_is_the_row_that_a_file_would_hold(capsys):
    expected = {"source": SOURCE, "output": CUT, "faithful": False, "confidence": 0.25, "meaning_changes": [LOST]}
    assert main(["verify", SOURCE, CUT, "--json"]) == 1
    assert main(["verify", SOURCE, CUT, "--output", "out.jsonl"]) == 1
    assert [json.loads(capsys.readouterr().out)] == read("out.jsonl") == [expected]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([SOURCE], "a source and a text"),
        (["Most", "dogs", "bark"], "each in quotes"),
        ([SOURCE, " "], "the text is empty"),
        (["in.csv", "other.csv"], "name of a file"),
        ([SOURCE, KEPT, "--input", "in.csv"], "not both"),
        (["--input", "other.csv"], "no 'output' column"),
        (["--input", "texts.csv"], "no 'source' column"),
        (["--input", "in.csv", "--output", "in.csv"], "is the input"),
        (["--input", "in.csv", "--output", "other.csv"], "--overwrite"),
        (["--input", "in.csv", "--recognizer", "./nowhere"], "nowhere"),
    ],
)
def test_bad_input_exits_with_2(capsys, batches, arguments, cause):
    save("in.csv", PAIRS)
    save("other.csv", [{"source": SOURCE, "rewrite": KEPT}])
    save("texts.csv", [{"original": SOURCE, "output": KEPT}])
    assert main(["verify", *arguments]) == 2
    assert cause in capsys.readouterr().err and not batches


@pytest.mark.parametrize("written", ["jsonl", "csv", "xlsx", "parquet"])
@pytest.mark.parametrize("given", ["jsonl", "csv", "xlsx", "parquet"])
def test_every_column_comes_through_under_its_own_name(given, written):
    save(f"in.{given}", PAIRS)
    assert main(["verify", "--input", f"in.{given}", "--output", f"out.{written}"]) == 1
    kept, cut, empty = read(f"out.{written}")
    guarded = {"Max characters": "'=1+1"} if written == "csv" else {}
    assert list(cut.items())[:6] == list((PAIRS[1] | guarded).items())
    assert list(cut)[6:9] == ["faithful", "confidence", "meaning_changes"]
    assert [str(row["faithful"]).lower() for row in (kept, cut)] == ["true", "false"]
    assert (empty["faithful"] or None, empty["error"]) == (None, "the output is empty")
    in_a_cell = {"csv": json.dumps([LOST]), "xlsx": 'lost: "Most"'}
    assert cut["meaning_changes"] == in_a_cell.get(written, [LOST])
    assert written != "csv" or cut["meaning_notes"] == 'lost: "Most"'


@pytest.mark.parametrize("kind", ["jsonl", "csv", "xlsx", "parquet"])
def test_our_own_results_can_be_checked_and_then_evaluated(kind, capsys):
    changes = (MeaningChange("lost", "bark", 10),)
    results = [
        Result(f"-{CUT}", method="g2lc", alternatives=(Alternative(CUT, 1), Alternative(KEPT, 2))),
        Result(error="no text passed", rejected="Most dogs.", meaning_changes=changes),
    ]
    rows = [{"source": SOURCE} | result.to_row() for result in results]
    write_rows(Path(f"in.{kind}"), rows.copy)
    assert main(["verify", "--input", f"in.{kind}", "--output", f"out.{kind}", "--allow-omissions"]) == 1
    for before, after in zip(read(f"in.{kind}"), read(f"out.{kind}"), strict=True):
        renamed = {f"input_{name}" if name.startswith("meaning_") else name: value for name, value in before.items()}
        assert {name: after[name] for name in renamed} == renamed and "input_error" not in after
    assert "Most" in str(read(f"out.{kind}")[0]["meaning_changes"])
    assert main(["evaluate", "revise", "--input", f"out.{kind}", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["failed"] == 50


@pytest.mark.parametrize("kind", ["jsonl", "xlsx"])
def test_a_column_named_error_fails_no_row_and_is_never_lost(kind):
    row = {"source": SOURCE, "output": KEPT, "error": "none", "confidence": "high"}
    save(f"in.{kind}", [row])
    assert main(["verify", "--input", f"in.{kind}", "--output", f"good.{kind}"]) == 0
    (good,) = read(f"good.{kind}")
    assert (good["error"], good["input_confidence"], good["confidence"]) == ("none", "high", 0.75)
    save(f"in.{kind}", [row | {"source": ""}])
    assert main(["verify", "--input", f"in.{kind}", "--output", f"bad.{kind}"]) == 1
    (bad,) = read(f"bad.{kind}")
    assert (bad["error"], bad["input_error"]) == ("the source is empty", "none")


def test_standard_input_gives_a_line_for_each_row(monkeypatch, capsys):
    content = f"Source;Output\n{SOURCE};{KEPT}\n{SOURCE};{CUT}\n{SOURCE};\n"
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(content.encode())))
    assert main(["verify", "--input", "-"]) == 1
    printed = capsys.readouterr()
    assert printed.out == 'faithful\nnot faithful\tlost: "Most"\nnot checked\n'
    assert "row 3: the output is empty" in printed.err and "2 of 3 rows did not pass" in printed.err


def test_an_open_pipe_is_answered_line_by_line(monkeypatch):
    reading, writing = os.pipe()
    line = json.dumps(PAIRS[0]).encode() + b"\n"
    answers = []

    def answer_and_go_on(text, **options):
        answers.append(text)
        if len(answers) == 1:
            os.write(writing, line)
            os.close(writing)

    os.write(writing, line)
    monkeypatch.setattr("g2lc.cli.verify.print", answer_and_go_on, raising=False)
    with os.fdopen(reading) as pipe:
        monkeypatch.setattr("sys.stdin", pipe)
        assert main(["verify", "--input", "-"]) == 0
    assert answers == ["faithful", "faithful"]


def test_an_interrupted_run_does_only_the_missing_rows(batches, monkeypatch, capsys):
    rows = [PAIRS[number % 2] | {"id": number} for number in range(10)]
    save("in.jsonl", rows)
    Path("small.yaml").write_text("batch: 4")
    command = ["verify", "--input", "in.jsonl", "--output", "out.jsonl", "--config", "small.yaml"]
    verify = MeaningCheck.verify

    def interrupted(check, pairs):
        if batches:
            raise KeyboardInterrupt
        return verify(check, pairs)

    with monkeypatch.context() as patch:
        patch.setattr(MeaningCheck, "verify", interrupted)
        assert main(command) == 130
    assert main([*command, "--allow-omissions"]) == 2 and "other settings" in capsys.readouterr().err
    assert main(command) == main(command) == 1
    assert [len(batch) for batch in batches] == [4, 4, 2]
    assert [(row["id"], row["faithful"]) for row in read("out.jsonl")] == [(n, n % 2 == 0) for n in range(10)]


def test_a_pair_imports_neither_lightning_nor_the_search(hub):
    arguments = ["verify", SOURCE, KEPT, "--recognizer", hub["entailing"]]
    heavy = {"pytorch_lightning", "g2lc.engine.engine"}
    code = f"import sys; from g2lc.cli.main import main; print(main({arguments}), sys.modules.keys() & {heavy})"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "0 set()\n"
