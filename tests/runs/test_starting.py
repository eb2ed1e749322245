"""How a file run starts: into a stream, with no model loaded yet, and from a recipe of an earlier release."""

import gzip
import json
import os
from pathlib import Path

import pytest
from stored_runs import rows_of

from g2lc.cli.main import main
from g2lc.engine.engine import Engine
from g2lc.runs.journal import Journal

REVISE = ["revise", "--input", "in.txt", "--avoid", "very"]


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("WANDB_MODE", "disabled")
    Path("in.txt").write_text("A dog ran.\nA cat sat.\n")


@pytest.mark.parametrize(("name", "unpack"), [("out.txt", bytes), ("out.txt.gz", gzip.decompress)])
def test_a_fifo_is_written_into_and_nothing_is_left_beside_it(no_model, name, unpack):
    os.mkfifo(name)
    reader = os.open(name, os.O_RDONLY | os.O_NONBLOCK)
    assert main([*REVISE, "--output", name]) == 0
    assert unpack(os.read(reader, 1000)) == b"A dog ran.\nA cat sat.\n"
    os.close(reader)
    assert Path(name).is_fifo()
    assert sorted(os.listdir()) == ["in.txt", name]  # noqa: PTH208


def test_a_pipe_that_the_shell_names_is_written_into(no_model):
    read_end, write_end = os.pipe()
    assert main([*REVISE, "--output", f"/dev/fd/{write_end}"]) == 0
    os.close(write_end)
    with os.fdopen(read_end) as pipe:
        assert [json.loads(line)["output"] for line in pipe] == ["A dog ran.", "A cat sat."]


def test_the_first_row_is_saved_before_the_last_is_planned(no_model, monkeypatch):
    Path("in.txt").write_text("A dog ran.\n" * 200)
    events = []
    plan = Engine.plan
    append = Journal.append
    monkeypatch.setattr(Engine, "plan", lambda *given: events.append("planned") or plan(*given))
    monkeypatch.setattr(Journal, "append", lambda *given: events.append("saved") or append(*given))
    assert main([*REVISE, "--output", "out.jsonl"]) == 0
    assert events.index("saved") < 100
    assert events.count("planned") == 200


def test_a_run_that_loads_its_models_late_is_still_known_as_finished(offline, capsys):
    Path("in.txt").write_text("A dog ran.\n" * 40 + "A very big dog ran.\n")
    command = [*REVISE, "--output", "out.jsonl"]
    assert main(command) == 0
    assert "very" not in rows_of("out.jsonl")[-1]["output"]
    assert main([*command, "--seed", "0"]) == 0
    assert "is complete already" in capsys.readouterr().err


def test_a_default_model_that_is_missing_leaves_no_journal(offline, monkeypatch, tmp_path_factory, capsys):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path_factory.mktemp("empty")))
    assert main(["keywords", "--input", "in.txt", "--output", "out.jsonl"]) == 2
    assert "SmolLM3" in capsys.readouterr().err
    assert list(Path().iterdir()) == [Path("in.txt")]


@pytest.mark.parametrize("command", ["keywords --method dba --output", "compare keywords --methods dba --out"])
def test_a_retired_setting_is_refused_in_a_new_run_and_passed_over_in_a_stored_one(lm, monkeypatch, capsys, command):
    Path("old.yaml").write_text("beam: {width: 2}\nmethods: {g2lc: {regrow: 2}}")
    Path("in.txt").write_text("dog\n")
    arguments = [*command.split(), "out", "--input", "in.txt", "--lm", lm, "--config", "old.yaml"]
    assert main(arguments) == 2
    assert "methods.g2lc.regrow (delete it)" in capsys.readouterr().err
    with monkeypatch.context() as earlier_release:
        earlier_release.setattr("g2lc.runs.destination.holds_a_run", lambda output: True)
        assert main(arguments) == 0
    assert main(arguments) == 0
    assert "is complete already" in capsys.readouterr().err
    assert main([*arguments, "--overwrite"]) == 2
