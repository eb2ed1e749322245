"""What release 2 stored must open whole: each command of the README beside those files, and other runs of it."""

import csv
import json
import shlex
import shutil
from pathlib import Path

import pytest
from conftest import with_flag
from stored_runs import assert_read_whole, enter_copy, rows_of, upgrade_recipes

from g2lc.cli.main import main

SEARCH = "keywords --lm models/lm --config recipes/search.yaml"
FILE_RUN = f"{SEARCH} --method dba --input file-run/in.jsonl --output file-run/out.jsonl"
COMPARE = f"compare {SEARCH} --input data/compare.jsonl --methods g2lc cgmh --evaluations 40 --out compare"
REVISE = "revise --input finished/in.csv --glossary finished/terms.csv --inflect --output finished/out.csv"
# Runs that release 2 began, each killed after one row: the command, its input, its stamp and its journal's line.
KILLED = json.loads(Path(__file__).with_name("release_2_runs.json").read_text())


@pytest.fixture(autouse=True)
def stored(tmp_path, monkeypatch):
    enter_copy("release-2", tmp_path, monkeypatch)
    upgrade_recipes(monkeypatch)


@pytest.mark.parametrize("generator", ["transformer", "dnpg", "vae-svg", "residual-lstm", "mtl"])
def test_a_generator_is_read_whole(capsys, generator):
    assert_read_whole(capsys, lm="models/lm", generator=f"models/{generator}")


def test_a_killed_file_run_keeps_its_rows_and_goes_on(capsys):
    (part,) = Path("file-run/out.jsonl.partial").glob("*.part")
    finished = dict(line.split("\t") for line in part.read_text().splitlines())
    assert main(FILE_RUN.split()) == 0
    rows = rows_of("file-run/out.jsonl")
    assert len(finished) == 16 and all(rows[int(index)] == json.loads(row) for index, row in finished.items())
    assert [row["id"] for row in rows if row["output"]] == list(range(60))
    assert capsys.readouterr().err.count("newer default") == 1


@pytest.mark.parametrize(
    ("change", "cause"),
    [("--seed 1", "settings"), ("--lm other", "model weights"), ("--input data/compare.jsonl", "input")],
)
def test_another_command_does_not_take_the_killed_run_for_its_own(lm, capsys, change, cause):
    shutil.copytree(lm, "other")
    assert main(with_flag(FILE_RUN.split(), *change.split())) == 2
    assert f"unfinished run with other {cause};" in capsys.readouterr().err


def test_a_finished_run_is_not_done_again(offline, capsys):
    assert main(REVISE.split()) == 0
    assert "is complete already" in capsys.readouterr().err
    assert Path("finished/out.csv").read_bytes() == Path("expected/finished.csv").read_bytes()


def test_a_finished_comparison_is_not_run_again(capsys):
    before = [rows_of(f"compare/{name}.jsonl") for name in ("g2lc", "cgmh")]
    assert main(COMPARE.split()) == 0
    assert capsys.readouterr().err.count("is complete already") == 2
    assert [rows_of(f"compare/{name}.jsonl") for name in ("g2lc", "cgmh")] == before
    assert "<svg" in Path("compare/report.html").read_text()


def resumed(name):
    """The header and the rows that today's release makes of a killed run."""
    run = KILLED[name]
    for file, text in run["files"].items():
        Path(file).parent.mkdir(exist_ok=True)
        Path(file).write_text(text)
    arguments = [word for word in shlex.split(run["command"]) if word != "--use-columns"]
    assert main(arguments) == 0
    header, *rows = csv.reader(Path("out.csv").read_text().splitlines())
    kept = json.loads(run["files"]["out.csv.partial/0.part"].partition("\t")[2])
    rows = [dict(zip(header, row, strict=True)) for row in rows]
    assert (rows[0]["output"], float(rows[0]["seconds"])) == (kept["output"], kept["seconds"])
    assert all(row["output"] for row in rows)
    return header, rows


@pytest.mark.parametrize("name", ["arguments", "two models"])
def test_other_killed_runs_keep_their_row(name):
    resumed(name)


def test_a_run_with_use_columns_goes_on_without_the_flag():
    header, rows = resumed("use-columns")
    assert header[:3] == ["keywords", "max_chars", "output"]
    assert [row["max_chars"] for row in rows] == ["30", "12"] and len(rows[1]["output"]) <= 12


def test_columns_that_passed_through_still_do():
    header, rows = resumed("own columns")
    assert header[:5] == ["keywords", "instructions", "input_caveat", "input_rejected", "output"]
    assert [row["input_rejected"] for row in rows] == ["no", "yes"] and not {"rejected", "caveat"} & set(header)
