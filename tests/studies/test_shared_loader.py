"""A comparison loads each model once, frees it after its last entry, and stamps each entry as if it ran alone."""

import gc
import json
import shutil
import weakref

import pytest

from g2lc.data.io.row import Row
from g2lc.models import loader
from g2lc.models.hardware import Hardware
from g2lc.models.roles import Models
from g2lc.models.trained.generator import GeneratorModel
from g2lc.research.studies.comparison import Comparison, Entry, run_entries
from g2lc.research.studies.warm_run import WarmRun


def run(entries, out):
    comparison = Comparison("keywords", entries, config={"beam": {"width": 2, "words": 4}}, steps=1)
    run_entries(comparison, [Row({"keywords": ["dog"]})], out, Hardware("cpu"))


@pytest.fixture
def entries(lm, tmp_path):
    """The models are used in the order a, b, a, c."""
    a, b, c = (Models(str(shutil.copytree(lm, tmp_path / name))) for name in "abc")
    return {"1": Entry("g2lc", a), "2": Entry("g2lc-paper", b), "3": Entry("cgmh", a), "4": Entry("dba", c)}


def test_a_model_is_loaded_once_and_lives_only_while_an_entry_needs_it(entries, tmp_path, monkeypatch):
    networks, alive = [], []
    frozen_network, run_file = loader.frozen_network, WarmRun.run

    def noting_network(folder, *arguments):
        network = frozen_network(folder, *arguments)
        networks.append((folder.name, weakref.ref(network)))
        return network

    def noting_run(self, hardware):
        alive.append("".join(name for name, network in networks if network() is not None))
        return run_file(self, hardware)

    monkeypatch.setattr(loader, "frozen_network", noting_network)
    monkeypatch.setattr(WarmRun, "run", noting_run)
    gc.disable()  # or it might free them by luck
    try:
        run(entries, tmp_path / "out")
    finally:
        gc.enable()
    assert alive == ["a", "ab", "a", "c"]


def test_an_entrys_fingerprint_does_not_depend_on_the_entries_before_it(entries, tmp_path):
    run({label: entries[label] for label in "123"}, tmp_path / "together")
    for label in "23":
        run({label: entries[label]}, tmp_path / "alone")
        together, alone = (tmp_path / folder / f".{label}.jsonl.g2lc" for folder in ("together", "alone"))
        assert json.loads(together.read_text())["fingerprint"] == json.loads(alone.read_text())["fingerprint"]


def test_each_entry_pays_for_encoding_its_own_sources(generator, tmp_path, monkeypatch):
    encoded = []
    encode = GeneratorModel._encode_sources

    def noting(self, prompts):
        encoded.extend(prompts)
        return encode(self, prompts)

    monkeypatch.setattr(GeneratorModel, "_encode_sources", noting)
    entries = {"first": Entry("beam"), "second": Entry("beam")}
    comparison = Comparison("paraphrase", entries, models=Models(generator=generator))
    run_entries(comparison, [Row({"source": "My dog sees a cat."})], tmp_path, Hardware("cpu"))
    assert encoded.count("My dog sees a cat.") == 2
