"""What release 3 stored must open whole: each command of the README beside those files."""

import json
import shutil
from pathlib import Path

import pytest
from conftest import with_flag
from projects import write_files
from stored_runs import assert_read_whole, enter_copy, rows_of, upgrade_recipes

from g2lc.cli.main import main

SEARCH = "keywords --lm models/lm --config recipes/search.yaml"
FILE_RUN = f"{SEARCH} --method dba --input file-run/in.jsonl --output file-run/out.jsonl"
COMPARE = f"compare {SEARCH} --input data/compare.jsonl --evaluations 40 --out compare"
REVISE = "revise --input finished/in.csv --glossary finished/terms.csv --inflect --output finished/out.csv"
# Revisions that release 3 began, each killed after one row: the command, its files, its stamp and its journal's line.
KILLED = json.loads(Path(__file__).with_name("release_3_runs.json").read_text())


@pytest.fixture(autouse=True)
def stored(tmp_path, monkeypatch):
    enter_copy("release-3", tmp_path, monkeypatch)
    upgrade_recipes(monkeypatch)


def test_the_language_model_is_read_whole(capsys):
    assert_read_whole(capsys, lm="models/lm")


def test_a_killed_file_run_keeps_its_rows_and_goes_on():
    (part,) = Path("file-run/out.jsonl.partial").glob("*.part")
    lines = [line.partition("\t") for line in part.read_text().splitlines()]
    kept = {int(index): json.loads(row) for index, _, row in lines}
    assert main(FILE_RUN.split()) == 0
    rows = rows_of("file-run/out.jsonl")
    assert len(kept) == 16 and {index: rows[index] for index in kept} == kept
    assert len(rows) == 60 and all(row["output"] for row in rows)


@pytest.mark.parametrize(("flag", "value", "cause"), [("--seed", 1, "settings"), ("--lm", "other", "model weights")])
def test_another_command_is_refused_the_killed_run(lm, capsys, flag, value, cause):
    shutil.copytree(lm, "other")
    assert main(with_flag(FILE_RUN.split(), flag, value)) == 2
    assert f"unfinished run with other {cause};" in capsys.readouterr().err


def test_a_finished_revision_is_left_as_it_is(offline, capsys):
    status = main(REVISE.split())
    assert (status, capsys.readouterr().err.count("is complete already")) == (0, 1)
    assert Path("finished/out.csv").read_bytes() == Path("expected/finished.csv").read_bytes()


@pytest.mark.parametrize("name", KILLED)
def test_a_killed_revision_goes_on_though_its_glossary_is_now_read_differently(name, offline):
    run = KILLED[name]
    write_files(run["files"])
    assert main(run["command"].split()) == 0
    kept = json.loads(run["files"]["out.jsonl.partial/0.part"].partition("\t")[2])
    first, second = rows_of("out.jsonl")
    assert first == kept and second["output"] == "Nor here."


@pytest.mark.parametrize("name", ["habitual capitals", "a column pos"])
def test_a_killed_revision_is_refused_another_glossary(name, offline, capsys):
    run = KILLED[name]
    write_files(run["files"])
    write_files({"terms.csv": run["files"]["terms.csv"].replace("member", "mate")})
    assert main(run["command"].split()) == 2
    assert "unfinished run with other settings;" in capsys.readouterr().err


@pytest.mark.parametrize("methods", ["--methods g2lc cgmh", ""])
def test_a_finished_comparison_keeps_its_rows_and_scores_and_gets_todays_report(capsys, methods):
    """With no methods named, g2lc-paper joins the two that are stored."""
    files = {file: file.read_bytes() for file in Path("compare").glob("*.jsonl")}
    then = json.loads(Path("compare/summary.json").read_text())["systems"]
    assert main(f"{COMPARE} {methods}".split()) == 0
    assert capsys.readouterr().err.count("is complete already") == 2
    assert {file: file.read_bytes() for file in files} == files
    now = json.loads(Path("compare/summary.json").read_text())["systems"]
    for name, system in then.items():
        assert now[name].keys() >= system.keys() and now[name]["scores"] == pytest.approx(system["scores"])
    assert now["cgmh"]["acceptance"] == pytest.approx(then["cgmh"]["acceptance"]) and not now["cgmh"]["refusals"]
    assert "This trace does not say why" in Path("compare/report.html").read_text()
    assert Path("compare/plots/loss-by-steps.svg").exists() and "edits/" in Path("compare/dashboard.json").read_text()


def test_a_rules_file_and_the_comment_that_switches_it_off_are_read(capsys):
    assert main(["check", "style"]) == 0
    page = Path("style/docs/access.md")
    page.write_text("".join(line for line in page.read_text().splitlines(True) if "g2lc" not in line))
    assert main(["check", "style"]) == 1
    found = capsys.readouterr().out
    assert "access.md" in found and "old.md" not in found
