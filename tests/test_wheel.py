"""The wheel, installed away from the checkout."""

import os
import shutil
import subprocess
import sys

from conftest import ROOT

PROGRAM = """
import sys
import g2lc
from g2lc.cli.main import main

assert g2lc.__file__.startswith(sys.argv[1])
assert main(["train", "lm", "--data", sys.argv[2], "--out", "lm", "--steps", "2"]) == 0
for task in ("keywords", "paraphrase", "correct"):
    assert main([task, "A dog", "--lm", "lm", "--steps", "1"]) == 0
assert main(["compare", "correct", "--lm", "lm", "--steps", "1", "--rows", "1"]) == 0
"""


def test_every_task_a_training_run_and_a_report_work_from_the_wheel(tmp_path, corpus):
    source, site = tmp_path / "source", tmp_path / "site"
    shutil.copytree(
        ROOT, source, ignore=lambda at, names: {".git", ".venv", "build", "runs"} if at == str(ROOT) else ()
    )
    pip = [sys.executable, "-m", "pip", "install", "-qq", "--no-deps", "--no-build-isolation", "--no-index"]
    subprocess.run([*pip, "--target", site, source], check=True)
    shutil.rmtree(source)
    environment = os.environ | {"PYTHONPATH": str(site), "WANDB_MODE": "disabled"}
    subprocess.run([sys.executable, "-c", PROGRAM, site, corpus], cwd=tmp_path, env=environment, check=True)
    assert "<svg" in (tmp_path / "runs/compare/report.html").read_text()
    assert (site / "g2lc/configs/studies/papers.yaml").exists()
