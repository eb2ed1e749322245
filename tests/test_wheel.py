"""The package from a wheel and from a git URL, installed away from the checkout."""

import ast
import configparser
import os
import shutil
import subprocess
import sys
from importlib.metadata import packages_distributions

import pytest
from conftest import ROOT
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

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


def imported_packages():
    """The top-level names that the source imports."""
    for folder in ("src", "searchers", "lightning_modules", "data"):
        for file in (ROOT / folder).rglob("*.py"):
            for node in ast.walk(ast.parse(file.read_bytes())):
                if isinstance(node, ast.Import):
                    yield from (alias.name.partition(".")[0] for alias in node.names)
                elif isinstance(node, ast.ImportFrom):
                    yield node.module.partition(".")[0]


def test_every_imported_package_is_declared():
    setup = configparser.ConfigParser()
    setup.read(ROOT / "setup.cfg")
    extras = [lines for name, lines in setup["options.extras_require"].items() if name != "dev"]
    lines = "".join([setup["options"]["install_requires"], *extras]).split()
    declared = {canonicalize_name(Requirement(line).name) for line in lines}
    distributions = packages_distributions()
    for package in set(imported_packages()) - sys.stdlib_module_names - {"g2lc"}:
        assert declared & set(map(canonicalize_name, distributions.get(package, [package]))), package


def wheel(source, pip):
    subprocess.run([*pip("wheel"), "--wheel-dir", source.parent, source], check=True)
    return next(source.parent.glob("g2lc-*.whl"))


def git_url(source, pip):
    """Only what git would take of the working tree."""
    author = ["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
    for command in (["init"], ["add", "."], [*author, "commit", "-m", "all"]):
        subprocess.run(["git", *command], cwd=source, check=True, capture_output=True)
    return f"git+{source.as_uri()}"


@pytest.mark.parametrize("origin", [wheel, git_url])
def test_every_task_a_training_run_and_a_report_work_once_installed(tmp_path, corpus, origin):
    source, site = tmp_path / "source", tmp_path / "site"
    shutil.copytree(
        ROOT,
        source,
        ignore=lambda at, names: {".git", ".venv", "build", "runs", "wheels", ".mypy_cache"} if at == str(ROOT) else (),
    )

    def pip(verb):
        return [sys.executable, "-m", "pip", verb, "-qq", "--no-deps", "--no-build-isolation", "--no-index"]

    subprocess.run([*pip("install"), "--target", site, origin(source, pip)], check=True)
    shutil.rmtree(source)
    environment = os.environ | {"PYTHONPATH": str(site), "WANDB_MODE": "disabled"}
    subprocess.run([sys.executable, "-c", PROGRAM, site, corpus], cwd=tmp_path, env=environment, check=True)
    assert "<svg" in (tmp_path / "runs/compare/report.html").read_text()
    for recipe in (ROOT / "configs").rglob("*.yaml"):
        assert (site / "g2lc" / recipe.relative_to(ROOT)).exists()
