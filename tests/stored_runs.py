"""What the tests of earlier releases' files share."""

import json
import math
import shutil
from pathlib import Path

import pytest
import torch
from conftest import SHARED
from safetensors.torch import load_file

from g2lc.cli.main import main
from g2lc.models.loader import ModelLoader
from g2lc.support import settings


def enter_copy(release, tmp_path, monkeypatch):
    """Work in a copy of what a release stored."""
    stored = SHARED.parent / release
    if not stored.is_dir():
        pytest.skip(f"needs {stored}")
    folder = shutil.copytree(stored, tmp_path / "stored", copy_function=shutil.copyfile)
    for path in (folder, *folder.rglob("*")):
        path.chmod(0o755)
    monkeypatch.chdir(folder)


def upgrade_recipes(monkeypatch):
    """As after an upgrade: every shipped recipe has a key that it lacked, and its terms in another order."""
    parse = settings._parse

    def newer(name, folder):
        recipe = parse(name, folder)
        if name not in settings.shipped(folder):
            return recipe
        recipe |= {"terms": dict(reversed(recipe["terms"].items()))} if "terms" in recipe else {}
        return settings.merge(recipe, {"beam": {"words": 24}})

    monkeypatch.setattr(settings, "_parse", newer)


def rows_of(path):
    return [json.loads(line) for line in Path(path).read_text().splitlines()]


def assert_read_whole(capsys, **models):
    """A paraphrase on these models has a finite loss, and each network has the very weights of its file."""
    flags = [word for role, folder in models.items() for word in (f"--{role}", folder)]
    assert main(["paraphrase", "My dog sees a cat.", "--json", *flags]) == 0
    row = json.loads(capsys.readouterr().out)
    assert row["output"] and math.isfinite(row["loss"])
    loader = ModelLoader()
    load = {
        "lm": loader.language_model,
        "generator": lambda folder: loader.generator(folder, None),
        "recognizer": loader.recognizer,
    }
    for role, folder in models.items():
        load[role](folder)
        weights, stored = loader.networks[folder].state_dict(), load_file(f"{folder}/model.safetensors")
        assert stored and all(torch.equal(weights[name], tensor.to(weights[name])) for name, tensor in stored.items())
