"""What release 1 stored must open whole: each command of the README beside those files."""

import json
import shlex
import shutil
from pathlib import Path

import pytest
import torch
from conftest import with_flag
from stored_runs import assert_read_whole, enter_copy, rows_of, upgrade_recipes

from g2lc.cli.main import main
from g2lc.constraints.columns import Columns
from g2lc.data.io.requests import RowFile
from g2lc.lightning_modules.language_model import LanguageModelModule
from g2lc.migrations import release_1
from g2lc.runs.fingerprint import digest_rows
from g2lc.runs.journal import Journal

SEARCH = "keywords --lm models/lm --config recipes/search.yaml"
FILE_RUN = f"{SEARCH} --method dba --input file-run/in.jsonl --output file-run/out.jsonl"
COMPARE = f"compare {SEARCH} --input data/compare.jsonl --methods g2lc cgmh --evaluations 40 --out compare"


@pytest.fixture
def stored(tmp_path, monkeypatch):
    enter_copy("release-1", tmp_path, monkeypatch)


@pytest.fixture
def newer_recipes(monkeypatch):
    return lambda: upgrade_recipes(monkeypatch)


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("keywords dog river --lm models/lm --method dba", "lm"),
        ("paraphrase 'My dog sees a cat.' --generator models/vae --method vae", "vae"),
        ("human score human/filled1.csv human/filled2.csv --key human", "human-score"),
    ],
)
def test_models_and_rating_sheets_give_what_they_gave(stored, capsys, command, expected):
    assert main(shlex.split(command)) == 0
    assert capsys.readouterr().out == Path(f"expected/{expected}.txt").read_text()


def test_the_generator_and_the_recognizer_are_read_whole(stored, capsys):
    assert_read_whole(capsys, lm="models/lm", generator="models/generator", recognizer="models/recognizer")


def test_a_killed_training_run_goes_on(stored, capsys, monkeypatch):
    monkeypatch.setenv("WANDB_MODE", "disabled")
    steps, step = [], LanguageModelModule.training_step
    monkeypatch.setattr(
        LanguageModelModule, "training_step", lambda self, *given: steps.append(self.global_step) or step(self, *given)
    )
    first = torch.load("unfinished/last.ckpt")["global_step"]
    assert (
        main("train lm --data data/sentences.txt --config recipes/unfinished.yaml --steps 400 --out unfinished".split())
        == 0
    )
    found, expected = (
        dict(map(str.split, text.splitlines()))
        for text in (capsys.readouterr().out, Path("expected/resumed-training.txt").read_text())
    )
    assert first > 0 and steps == list(range(first, 400))
    assert {k: float(v) for k, v in found.items()} == pytest.approx(
        {k: float(v) for k, v in expected.items()}, rel=0.02
    )


@pytest.mark.parametrize("upgraded", [False, True])
def test_a_killed_file_run_keeps_its_rows_and_goes_on(stored, capsys, newer_recipes, upgraded):
    finished = list(Journal(Path("file-run/out.jsonl.partial")).rows())
    if upgraded:
        newer_recipes()
    assert main(FILE_RUN.split()) == 0
    rows, expected = rows_of("file-run/out.jsonl"), rows_of("expected/out.jsonl")
    assert len(finished) == 16 and rows[:16] == finished
    assert [row["keywords"] for row in rows] == [row["keywords"] for row in expected]
    assert sum(row["loss"] for row in rows) == pytest.approx(sum(row["loss"] for row in expected), rel=0.01)
    assert capsys.readouterr().err.count("newer default") == 1


@pytest.mark.parametrize(("change", "cause"), [("--seed 1", "settings"), ("--lm other", "model weights")])
def test_another_command_does_not_take_the_killed_run_for_its_own(stored, lm, capsys, change, cause):
    shutil.copytree(lm, "other")
    assert main(with_flag(FILE_RUN.split(), *change.split())) == 2
    assert f"unfinished run with other {cause};" in capsys.readouterr().err


@pytest.mark.parametrize("upgraded", [False, True])
def test_a_finished_comparison_is_not_run_again(stored, capsys, newer_recipes, upgraded):
    before = [rows_of(f"compare/{name}.jsonl") for name in ("g2lc", "cgmh")]
    if upgraded:
        newer_recipes()
    assert main(COMPARE.split()) == 0
    assert capsys.readouterr().err.count("is complete already") == 2
    assert [rows_of(f"compare/{name}.jsonl") for name in ("g2lc", "cgmh")] == before
    assert "<svg" in Path("compare/report.html").read_text()


def test_todays_runs_outlast_an_upgrade_too(lm, tmp_path, capsys, newer_recipes):
    arguments = ["keywords", "dog", "--lm", lm, "--method", "dba", "--output", str(tmp_path / "out.jsonl")]
    assert main(arguments) == main([*arguments, "--seed", "0"]) == 0
    newer_recipes()
    assert main(arguments) == 0
    assert capsys.readouterr().err.count("is complete already") == 2


# What release 1 itself computed for these commands.
DIGESTS = {
    "keywords": "4019e8b3f22d83e847bb01dd373831a9bb3a84d0b4c2e434695de22aa2c2e511",
    "paraphrase": "48fa0946a2a530120bd7a10f12cc4d46cabac7c78871aee2fc3e2973ceca993c",
    "correct": "25fd794354a0b6cd5c5e882352e6787e4afc871eccb0604257fd7fcd72216358",
    "keywords --config keywords-fast --max-words 9": (
        "2f8129cdb6c85654aef93a03d71dc24925e8b73226e0ce01424788b25f818346"
    ),
    "keywords --config keywords-cheerful --steps 2": (
        "487641e583753921b76e2f71c2d4c374605e01c944b6bed676ee5a3c41c338c1"
    ),
    "paraphrase --config gradient-free --method cgmh --seed 3": (
        "3f2a16ad7e5879895d8a35d90f403efc421029039c51a57dc779b350c4bf38f2"
    ),
}


@pytest.mark.parametrize(("command", "digest"), DIGESTS.items())
def test_a_run_on_the_pretrained_defaults_resumes_without_their_old_weights(
    command, digest, offline, tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    Path("in.jsonl").write_text('{"source": "A dog sees it.", "keywords": ["dog"]}\n' * 2)
    rows, _ = digest_rows(RowFile(Path("in.jsonl"), "in.jsonl", "source", columns=Columns()))
    (journal := Path("out.jsonl.partial")).mkdir()
    stamp = {"format_version": 1, "fingerprint": {"input": rows, "settings": digest, "model weights": "old"}}
    (journal / "run.json").write_text(json.dumps(stamp))
    (journal / "0.part").write_text('0\t{"output": "Kept."}\n1\t{"output": "Also kept."}\n')
    monkeypatch.setattr(release_1, "_digest_weights", lambda networks: "old")
    assert main([*command.split(), "--input", "in.jsonl", "--output", "out.jsonl"]) == 0
    assert [row["output"] for row in rows_of("out.jsonl")] == ["Kept.", "Also kept."]
