"""`make bench-gpu`, shrunken, without the packages that a bare GPU node lacks."""

import gzip
import json
import os
import subprocess
import sys
from importlib import import_module

import psutil
import pytest
from conftest import ROOT, toy_pairs, toy_sentences

ABSENT = (
    "babel datasets defusedxml fastapi kenlm nltk openai openpyxl pathspec pyarrow pyicumessageformat "
    "sentencepiece ssf tree_sitter wandb wandb_workspaces"
).split()
# All stages in one process, since a process for each would spend a minute on imports.
EVERY_STAGE = """
import sys, time
from pathlib import Path
from gpu.run import Run
from gpu.stages import STAGES, carry_out

for name in STAGES:
    carry_out(name, Run(Path(sys.argv[1]), Path(sys.argv[2]), True, time.time() + 300))
"""


@pytest.fixture
def bench(monkeypatch):
    """Imports a module of the benchmark."""
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    return lambda name: import_module(f"gpu.{name}")


@pytest.fixture
def data(tmp_path):
    folder = tmp_path / "the data"
    sentences = list(toy_sentences(200))
    pairs = [f"{first}\t{second}\t1" for first, second in toy_pairs(100)]
    files = {
        "news/keywords.jsonl": [json.dumps({"keywords": [word]}) for word in ("dog", "river", "cat")],
        "quora/train.tsv": ["question1\tquestion2\tis_duplicate", *pairs],
        "quora/search-test.jsonl": [json.dumps({"source": text}) for text in sentences],
    }
    for name, lines in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text("\n".join(lines))
    (folder / "news/train.txt.gz").write_bytes(gzip.compress("\n".join(sentences).encode()))
    return folder


@pytest.fixture
def bare_node(tmp_path, monkeypatch):
    """Every Python that is started lacks the `ABSENT` packages, and has mpi4py without an MPI library."""
    folder = tmp_path / "node"
    (folder / "mpi4py").mkdir(parents=True)
    (folder / "mpi4py/__init__.py").touch()
    (folder / "mpi4py/MPI.py").write_text("raise RuntimeError('cannot load MPI library')")
    (folder / "mpi4py-4.1.dist-info").mkdir()
    (folder / "mpi4py-4.1.dist-info/METADATA").write_text("Name: mpi4py\nVersion: 4.1\n")
    (folder / "sitecustomize.py").write_text(f"import sys\nsys.modules.update(dict.fromkeys({ABSENT}))")
    monkeypatch.setenv("PYTHONPATH", str(folder))


def test_every_stage_runs_on_a_bare_node(bench, bare_node, data, tmp_path):
    environment = bench("node").prepare(tmp_path, tmp_path / "no wheels") | {"CUDA_VISIBLE_DEVICES": ""}
    subprocess.run([sys.executable, "-c", EVERY_STAGE, data, tmp_path], env=environment, check=True, timeout=600)
    counts = {found.work: found.count for found in bench("run").take_measurements(tmp_path)}
    assert counts["train lm"] == counts["train recognizer"] == counts["train generator"] == 3 * 8
    assert counts["keywords, g2lc-paper, 2 steps, the whole command"] == 4
    for task in ("keywords", "paraphrase"):
        for method in ("g2lc-paper, 2 steps", "cgmh, 2 steps", "g2lc"):
            assert counts[f"{task}, {method}"] == 2
    for task in ("keywords", "paraphrase", "correct", "revise", "generate"):
        assert counts[f"{task}, the default recipe on random weights"] == 2
    assert "GPU tests" in counts


def test_make_reports_a_stage_that_fails_and_goes_on(bare_node, data, tmp_path):
    variables = {"PYTHON": sys.executable, "DATA": data, "OUT": tmp_path / "out"}
    variables["ARGS"] = "--shrink --time-factor 20 --only target defaults"
    command = ["make", "--silent", "bench-gpu", *(f"{name}={value}" for name, value in variables.items())]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=300)
    assert done.returncode and done.stdout == (tmp_path / "out/results.md").read_text()
    assert done.stdout.startswith("Machine: a CPU") and done.stdout.endswith("failed: target, defaults.\n")
    assert "the stage train-lm has made no model" in done.stdout


def test_a_stage_that_runs_out_of_time_is_ended_with_its_children(bench, tmp_path):
    log = tmp_path / "log.txt"
    assert bench("__main__").run_limited(["sh", "-c", "sleep 100 & echo $!; wait"], 1, os.environ, log) is None
    try:
        child = psutil.Process(int(log.read_text()))
        psutil.wait_procs([child], timeout=1)
        assert child.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        pass


def test_a_larger_round_that_runs_out_of_time_leaves_the_smaller_ones_figure(bench, tmp_path):
    class SlowEditor:
        def run(self, task, rows):
            while len(rows) > 1:
                pass
            yield self

        def to_row(self):
            return {"output": "A dog."}

    searching, run = bench("searching"), bench("run")
    work = searching.Work("work", SlowEditor(), "keywords", [{}])
    searching._time_rounds([work], (1, 8), run.Run(tmp_path, tmp_path, False, deadline=0))
    assert [found.count for found in run.take_measurements(tmp_path)] == [1]


def test_a_package_that_is_neither_there_nor_brought_is_named(bench, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "rapidfuzz", None)
    with pytest.raises(SystemExit, match=r"lacks rapidfuzz.*`make wheels`"):
        bench("node").prepare(tmp_path, tmp_path)


def test_the_limits_add_up_to_under_ten_minutes(bench):
    assert sum(stage.seconds for stage in bench("stages").STAGES.values()) <= 585


def test_the_random_models_have_as_many_weights_as_the_published_ones(bench):
    import torch
    import transformers

    shapes = bench("random_weights")
    with torch.device("meta"):
        writer = transformers.SmolLM3ForCausalLM(transformers.SmolLM3Config(**shapes.WRITER))
        entailment = transformers.DebertaV2ForSequenceClassification(transformers.DebertaV2Config(**shapes.ENTAILMENT))
    assert (writer.num_parameters(), entailment.num_parameters()) == (3_075_098_624, 184_424_451)
