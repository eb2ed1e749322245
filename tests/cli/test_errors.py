"""A user's mistake gets one clear line, and nothing heavy is loaded to find it."""

import json
import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import QUICK, run_command

import g2lc
from g2lc.cli.main import main
from g2lc.models.loader import ModelLoader


@pytest.fixture
def refusal(capsys):
    def line(*arguments):
        assert main([*map(str, arguments)]) == 2
        printed = capsys.readouterr()
        assert not printed.out and len(printed.err.splitlines()) == 1
        return printed.err

    return line


def edit_config(folder, **changes):
    path = folder / "config.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def cut(path):
    path.write_bytes(path.read_bytes()[:-50])


@pytest.mark.parametrize(
    ("kind", "damage", "message"),
    [
        ("lstm", shutil.rmtree, "no model folder"),
        ("lstm", lambda folder: (folder / "config.json").unlink(), "has no config.json"),
        ("lstm", lambda folder: cut(folder / "config.json"), "config.json is damaged"),
        ("lstm", lambda folder: cut(folder / "model.safetensors"), "model.safetensors is damaged"),
        ("lstm", lambda folder: (folder / "tokenizer.json").unlink(), "tokenizer.json is missing"),
        ("lstm", lambda folder: edit_config(folder, format_version=2), "format version 2"),
        ("lstm", lambda folder: edit_config(folder, shape={"width": 8}), "does not fit"),
        ("lstm", lambda folder: edit_config(folder, direction="backward"), "is a backward language model"),
        ("gpt2", lambda folder: cut(folder / "model.safetensors"), "cannot load"),
        ("gpt2", lambda folder: edit_config(folder, n_layer=3), "is missing"),
        ("bert", lambda folder: None, "is a classifier, so it cannot serve as the language model"),
        ("t5", lambda folder: None, "is a sequence-to-sequence model"),
    ],
)
def test_a_bad_model(refusal, lm, hub, tmp_path, kind, damage, message):
    folder = Path(shutil.copytree(hub.get(kind, lm), tmp_path / "model", ignore=shutil.ignore_patterns("wandb")))
    damage(folder)
    assert message in refusal("keywords", "dog", "--lm", folder)


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def test_loading_a_model_runs_no_code_from_it(refusal, hub, tmp_path):
    sprung = tmp_path / "sprung"
    custom = Path(shutil.copytree(hub["gpt2"], tmp_path / "custom"))
    (custom / "own.py").write_text(f"open({str(sprung)!r}, 'w')")
    edit_config(custom, model_type="own", auto_map={"AutoConfig": "own.Config", "AutoModelForCausalLM": "own.Model"})
    pickled = Path(shutil.copytree(hub["gpt2"], tmp_path / "pickled"))
    (pickled / "model.safetensors").unlink()
    (pickled / "pytorch_model.bin").write_bytes(pickle.dumps(Trap(sprung)))
    assert all("cannot load" in refusal("keywords", "dog", "--lm", folder) for folder in (custom, pickled))
    assert not sprung.exists()


def test_no_network(monkeypatch, tmp_path):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path))
    done = run_command("keywords", "dog")
    assert done.returncode == 2 and len(done.stderr.splitlines()) == 1 and "cannot be downloaded" in done.stderr


@pytest.mark.parametrize(
    ("recipe", "message"),
    [
        ("beams: {width: 2}", "unknown config key 'beams'; did you mean 'beam'?"),
        ("beam: {widht: 2}", "unknown config key 'beam.widht'; did you mean 'width'?"),
        ("beam: {width: 0}", "beam.width must be at least 1"),
        ("methods: {cgmh: {steps: many}}", "methods.cgmh.steps must be of type int"),
        ("methods: {g2lc: {start: middle}}", "methods.g2lc.start cannot be 'middle'"),
        ("terms: {lenght: {words: 3}}", "did you mean 'length'?"),
        ("terms: {length: {word: 3}}", "unknown config key 'terms.length.word'"),
        ("terms: {mine: {kind: 'missing.py:Mine'}}", "cannot load the term missing.py:Mine"),
        ("terms: {mine: {kind: 'json:JSONDecoder'}}", "is not a subclass of g2lc.Term"),
        ("terms: {fluency: {weight: 0}}", "needs a model that can write"),
        ("task: correct", "is for the task 'correct'"),
        ("base: recipe.yaml", "is its own base"),
        ("a: [", "is not valid YAML"),
    ],
)
def test_a_bad_recipe(refusal, lm, tmp_path, recipe, message):
    (tmp_path / "recipe.yaml").write_text(recipe)
    assert message in refusal("keywords", "dog", "--lm", lm, "--config", tmp_path / "recipe.yaml")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["keywords"], "no keywords"),
        (["correct"], "no source"),
        (["keywords", "dog", "--method", "cgmg"], "did you mean 'cgmh'?"),
        (["keywords", "dog", "--steps", 10**6], "from 0 to 100,000"),
        (["keywords", "dog", "--method", "dba", "--steps", 5], "takes no steps"),
        (["keywords", "dog", "--n-best", 0], "n_best must be"),
        (["keywords", "dog", "--min-words", 500], "the limit for one sentence is 200"),
        (["keywords", "dog", "--devices", 0], "devices must be at least 1"),
        (["keywords", "--input", "absent.txt"], "cannot read absent.txt"),
        (["keywords", "dog", "--input", "a.txt"], "not both"),
        (["keywords", "dog", "--output", "a.xls"], "name a file that ends in"),
        (["paraphrase", "word " * 300], "the limit for one sentence is 200"),
        (["train", "lm", "--data", "/absent/data", "--out", "/absent/out"], "does not exist"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_bad_arguments(refusal, arguments, message):
    assert message in refusal(*arguments)


@pytest.mark.parametrize("method", ["g2lc", "dba", "cgmh", "g2lc-paper"])
def test_a_model_that_gives_nan(lm, method):
    editor = g2lc.load(lm=lm, method=method, config=QUICK)
    editor.session.engine("keywords").library.networks[lm].output_norm.weight.fill_(float("nan"))
    with pytest.raises(g2lc.ModelError, match="gave the loss nan"):
        editor.keywords(["dog"])


def test_a_text_too_long_for_the_model_fails_alone(hub, tmp_path):
    editor = g2lc.load(lm=hub["gpt2"], config=QUICK)
    long, short = editor.run("keywords", [{"keywords": ["dog"], "prefix": "qzqzqzqzqz " * 150}, ["dog"]])
    assert "tokens too long" in long.error and short.error is None


def test_a_term_of_the_wrong_label(hub):
    with pytest.raises(g2lc.ConfigError, match="has no label 'happy'"):
        ModelLoader().classifier(hub["bert"]).label("happy")


def loaded_after(code):
    script = f"import sys\n{code}\nprint(*sorted(sys.modules))"
    return set(
        subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    )


def test_importing_loads_nothing_heavy():
    assert not loaded_after("import g2lc, g2lc.cli.main") & {"torch", "numpy", "transformers"}


def test_a_request_and_a_file_run_on_one_cpu_need_no_lightning(lm, tmp_path):
    arguments = ["keywords", "dog", "--lm", lm, "--accelerator", "cpu", "--output", str(tmp_path / "out.jsonl")]
    modules = loaded_after(
        f"import g2lc, g2lc.cli.main; g2lc.load(lm={lm!r}).keywords('dog'); assert not g2lc.cli.main.main({arguments})"
    )
    assert "torch" in modules and not modules & {"pytorch_lightning", "datasets", "wandb", "transformers"}


def test_a_config_alone_loads_no_model_of_another_task(monkeypatch):
    monkeypatch.setattr("g2lc.models.loader.locate", lambda name, approve: pytest.fail(f"{name} was loaded"))
    assert g2lc.load(config={"batch": 4}).session.engines == {}
    with pytest.raises(g2lc.ConfigError, match="batch"):
        g2lc.load(config={"batsh": 4})
