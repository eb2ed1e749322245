"""What differs on Windows, tested by faking each difference. Windows itself is not run."""

import json
import os
import shutil
import subprocess
import sys
import zipfile
from types import SimpleNamespace

import pytest
from conftest import ROOT

import g2lc
from g2lc.cli.inputs import piped_rows
from g2lc.data.training.hub import hub_splits
from g2lc.models import hardware

WINDOWS = {"OS": "Windows_NT"}


def test_make_finds_the_commands_in_scripts():
    command = ["make", "--dry-run", "--always-make", "-C", ROOT, "search-keywords", "test", "lint", "judge", "bench"]
    printed = subprocess.run(command, env=os.environ | WINDOWS, capture_output=True, text=True, check=True).stdout
    assert ".venv/Scripts/g2lc keywords" in printed
    assert ".venv/bin" not in printed


@pytest.mark.parametrize("has_card", [False, True])
def test_the_setup_takes_a_cuda_build_for_a_card(tmp_path, has_card):
    """Every program that the script calls is a stand-in, and pip only notes its arguments."""
    stand_ins = {
        "path/python": "exit 0",
        "path/uname": "echo MINGW64_NT",
        "path/nvidia-smi": "exit 0" if has_card else "exit 1",
        ".venv/Scripts/pip": 'echo "$@" >> asked; [ "$1" != show ]',
    }
    for name, code in stand_ins.items():
        file = tmp_path / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(f"#!/bin/sh\n{code}\n")
        file.chmod(0o755)
    shutil.copy(ROOT / "setup.cfg", tmp_path)
    variables = {"PYTHON": "python", "BIN": ".venv/Scripts", "PATH": f"{tmp_path / 'path'}:{os.environ['PATH']}"}
    subprocess.run(["sh", ROOT / "scripts/setup.sh"], cwd=tmp_path, env=WINDOWS | variables, check=True)
    (installed,) = (line for line in (tmp_path / "asked").read_text().splitlines() if "torch==" in line)
    assert ("/whl/cu" in installed) == has_card


@pytest.fixture
def card_without_cuda(monkeypatch):
    monkeypatch.setattr("torch.cuda.is_available", lambda: False)
    monkeypatch.setattr("torch.version.cuda", None)
    monkeypatch.setattr(hardware, "sys", SimpleNamespace(platform="win32", stderr=None))
    monkeypatch.setattr(hardware, "shutil", SimpleNamespace(which=lambda name: f"C:\\Windows\\System32\\{name}.exe"))
    hardware._has_card_but_no_cuda.cache_clear()
    yield
    hardware._has_card_but_no_cuda.cache_clear()


def test_a_card_that_pytorch_cannot_use_is_explained(card_without_cuda, capsys):
    assert hardware.Hardware("auto").device() == "cpu"
    assert "this build of PyTorch has no CUDA" in capsys.readouterr().out
    with pytest.raises(g2lc.ConfigError, match="this build of PyTorch has no CUDA"):
        hardware.Hardware("gpu").device()


def test_a_mirrors_drive_letter_is_no_subset(monkeypatch):
    asked = []
    datasets = SimpleNamespace(load_dataset=lambda *names, **options: asked.append(names) or {})
    monkeypatch.setitem(sys.modules, "datasets", datasets)
    hub_splits("C:\\x\\owner\\news")
    hub_splits("C:\\x\\owner\\quora:pair-class")
    assert asked == [("C:\\x\\owner\\news",), ("C:\\x\\owner\\quora", "pair-class")]


def test_a_pipe_that_says_it_can_seek_is_read_line_by_line(tmp_path, monkeypatch):
    reading, writing = os.pipe()
    buffer = SimpleNamespace(seekable=lambda: True, fileno=lambda: reading)
    monkeypatch.setattr(sys, "stdin", SimpleNamespace(buffer=buffer, fileno=buffer.fileno))
    with os.fdopen(writing, "wb", buffering=0) as writer:
        writer.write(b"dog\n")
        assert next(iter(piped_rows("keywords", None, tmp_path, None))).fields == {"keywords": "dog"}


def test_the_exe_launcher_starts_other_ranks(lm, tmp_path):
    """The launcher that pip makes hands itself to Python, as a zip archive that holds the script."""
    launcher = tmp_path / "g2lc.exe"
    with zipfile.ZipFile(launcher, "w") as archive:
        archive.writestr("__main__.py", "from g2lc.__main__ import program\nprogram()\n")
    (tmp_path / "in.txt").write_text("dog\ncat\n")
    arguments = ["keywords", "--input", "in.txt", "--lm", lm, "--method", "dba", "--devices", "2", "--json"]
    command = [sys.executable, launcher, *arguments, "--accelerator", "cpu"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr
    assert [json.loads(line)["keywords"] for line in done.stdout.splitlines()] == ["dog", "cat"]
