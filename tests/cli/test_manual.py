"""Every command in the README and the docs, and every shipped search recipe, with tiny models under the real names."""

import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest
from checker import faults
from conftest import ROOT

import g2lc
from g2lc.cli.main import main
from g2lc.support import settings

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.DOTALL)


def make(*arguments):
    environment = {name: value for name, value in os.environ.items() if name not in ("MAKEFLAGS", "ARGS")}
    command = ["make", "-s", "--no-print-directory", "-C", ROOT, "-o", "install", "-o", ".venv/kenlm", *arguments]
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, env=environment, check=True).stdout


@pytest.fixture
def workplace(offline, corpus, pairs, tmp_path, monkeypatch):
    """An offline folder with all that the manual's commands name."""
    monkeypatch.chdir(tmp_path)
    shutil.copytree(ROOT / "configs" / "examples", "configs/examples")
    monkeypatch.setenv("WANDB_MODE", "disabled")
    return {"my/corpus": corpus, "my/pairs": pairs, "runs/": f"{tmp_path}/runs/", r"MINUTES=\d+": "ARGS=--steps=3"}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_pages_commands_run(page, workplace, monkeypatch):
    # The untrained stand-in for the writer finds every word surprising.
    monkeypatch.setattr("g2lc.objectives.terms.grammar.Grammar.roughness", lambda self, pairs: [0.0] * len(pairs))
    if page.name == "comparing.md":
        pytest.importorskip("kenlm")
    lines = [line for block in blocks(page, "sh") for line in block.splitlines()]
    for line in lines:
        for name, stand_in in workplace.items():
            line = re.sub(name, str(stand_in), line)
        program, *arguments = shlex.split(line, comments=True)
        if "--toward" in arguments:
            continue  # it has a test of its own
        if Path(program).name == "g2lc":
            assert main(arguments) == line.endswith("# exits 1"), line
        elif program == "make" and arguments == ["search-paraphrase"]:
            make(*arguments)
        elif program == "make" and arguments != ["test"]:  # a process for each would spend minutes on imports
            command = make(*arguments, r"G2LC=printf '%s\0'").split("\0")[:-1]
            assert main([*command, *["--rows", "1"] * (command[0] == "compare")]) == 0, line
        else:  # this very run, and the launch on two nodes that `test_runs.py` makes
            assert line.startswith(("make test", "MASTER_ADDR")), line
    namespace = {}  # a page's later examples build on its earlier ones
    for block in blocks(page, "python"):
        exec(block, namespace)


def test_the_example_of_toward_passes_over_a_text_that_lacks_the_label(offline, script, capsys):
    """The writer first repeats the source, which the critic passes. Only the classifier can tell the two apart."""
    (line,) = (
        line for page in PAGES for code in blocks(page, "sh") for line in code.splitlines() if "--toward" in line
    )
    _, *arguments = shlex.split(line)
    script.answers = script.good = [arguments[1], arguments[1].replace("rude", "happy")]
    assert main(arguments) == 0
    assert capsys.readouterr().out.strip() == script.answers[1] != arguments[1]


@pytest.mark.parametrize("name", settings.shipped("search"))
def test_every_shipped_search_recipe_runs(name, workplace, lm, generator, recognizer):
    recipe = {"task": "keywords", **settings.read(name, "search")}
    trained = {"lm": lm, "generator": generator, "recognizer": recognizer}
    named = recipe.get("models") or {"lm": "runs/lm"}
    models = {role: trained[role] for role, model in named.items() if (model or "").startswith("runs/")}
    editor = g2lc.load(config=name, steps=None if recipe.get("method") in (None, "shallow-fusion") else 5, **models)
    row = {"source": "The dog sees a cat.", "keywords": ["river"]}
    (result,) = editor.run(recipe["task"], [row])
    assert not faults(row, result.output)


def test_the_printed_objective_is_the_same_on_a_pretrained_generator(hub, lm):
    """It then lies over the default recipe, whose terms and thresholds must not show through."""
    editor = g2lc.load(config="paraphrase-paper", lm=lm, generator=hub["agreeable"], steps=1)
    terms = editor.paraphrase("The dog sees a cat.").terms
    assert terms.keys() == {"fluency", "recognizer", "generator"}
    assert 0 <= terms["recognizer"] <= 2  # equation 3 is at most 1, and its weight is 2


@pytest.mark.parametrize("task", ["keywords", "paraphrase", "correct"])
def test_each_default_recipe_runs_as_shipped(task, offline):
    """With every model and threshold of its own."""
    editor, recipe = g2lc.load(), settings.read(task, "search")
    rows = [{"source": source, "keywords": ["river"]} for source in ("The dog sees a cat.", "Who sees a cat?")]
    for row, result in zip(rows, editor.run(task, rows), strict=True):
        assert not faults(row, result.output)
        assert result.terms.keys() == {name for name, term in recipe["terms"].items() if term.get("weight", 1)} - {
            "fluency"
        }
    assert editor.session.engine(task).recipe.methods == recipe["methods"]
