"""A run never writes its output over a file that it reads."""

import os
import subprocess

import pytest
from conftest import command

from g2lc.cli.main import main

FILES = {
    "rows.csv": "source,output\nWe utilize it.,We use it.\n",
    "page.md": "We utilize it.\n",
    "terms.txt": "utilize = use\n",
    "style/Words.yml": "extends: substitution\nmessage: Use '%s'.\nswap:\n  purchase: buy\n",
    "recipe.yaml": "base: base.yaml\nconstraints:\n  mine: {kind: 'mine.py:Mine'}\n",
    "base.yaml": "seed: 3\n",
    "mine.py": "import g2lc\nclass Mine(g2lc.Constraint):\n    def violations(self, text):\n        return []\n",
}
RULES = ["--glossary", "terms.txt", "--glossary", "style", "--config", "recipe.yaml"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch, no_model):
    """Works in a folder with the files, and checks afterwards that none has changed."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "style").mkdir()
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)
    yield tmp_path
    assert {name: (tmp_path / name).read_text() for name in FILES} == FILES


@pytest.mark.parametrize("link", [None, os.symlink, os.link])
@pytest.mark.parametrize("source", ["rows.csv", "page.md"])
def test_no_input_is_replaced_under_any_name(source, link, capsys):
    for number, name in enumerate([source, "terms.txt", "style/Words.yml", "recipe.yaml", "base.yaml", "mine.py"]):
        output = f"link{number}.txt" if link else name
        if link:
            link(name, output)
        assert main(["revise", "--input", source, *RULES, "--output", output, "--overwrite"]) == 2
        assert "name another" in capsys.readouterr().err


def test_nor_by_one_request_or_by_verify(capsys):
    assert main(["revise", "We utilize it.", *RULES, "--output", "terms.txt", "--overwrite"]) == 2
    assert "is the glossary" in capsys.readouterr().err
    assert main(["verify", "--input", "rows.csv", "--config", "base.yaml", "--output", "base.yaml", "--overwrite"]) == 2
    assert "is the recipe" in capsys.readouterr().err


def test_nor_a_file_behind_standard_input(folder):
    arguments = command("revise", "--input", "-", "--avoid", "very", "--output", "rows.csv", "--overwrite")
    with (folder / "rows.csv").open() as rows:
        done = subprocess.run(arguments, stdin=rows, capture_output=True, text=True, timeout=100)
    assert done.returncode == 2
    assert "is the input" in done.stderr


def test_a_copy_of_an_input_may_be_replaced(folder):
    (folder / "copy.md").write_text(FILES["page.md"])
    assert main(["revise", "--input", "page.md", "--avoid", "very", "--output", "copy.md", "--overwrite"]) == 0
