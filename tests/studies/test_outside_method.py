"""A search method from outside the package, in a comparison."""

import json
import shutil
from pathlib import Path

import pytest
from conftest import ROOT

from g2lc.cli.main import main
from g2lc.research.studies.entries import read_entries
from g2lc.research.studies.steps import frames_of
from g2lc.research.studies.summary import outputs_in

EXAMPLE = "examples/edit_beam.py:EditBeam"


@pytest.mark.parametrize(
    "text, label, method, recipe",
    [
        ("g2lc:gradient-free", "g2lc:gradient-free", "g2lc", "gradient-free"),
        ("cgmh:typo", "cgmh:typo", "cgmh", "typo"),
        ("mine:keywords", "mine:keywords", "mine", "keywords"),
        ("mine:my.yaml", "mine:my.yaml", "mine", "my.yaml"),
        ("../a/m.py:Mine", "Mine", "../a/m.py:Mine", None),
        (r"C:\a\m.py:Mine:C:\wide.yaml", r"Mine:C:\wide.yaml", r"C:\a\m.py:Mine", r"C:\wide.yaml"),
        ("lab:Mine", "Mine", "lab:Mine", None),
        ("lab.methods:Mine:gradient-free", "Mine:gradient-free", "lab.methods:Mine", "gradient-free"),
    ],
)
def test_a_class_is_told_from_a_recipe(text, label, method, recipe):
    ((found, entry),) = read_entries([text]).items()
    assert (found, entry.method, entry.config) == (label, method, recipe)


def test_classes_of_one_name_keep_their_paths_and_a_path_may_hold_a_space(tmp_path):
    assert list(read_entries(["g2lc, old.py:Mine new.py:Mine"])) == ["g2lc", "old.py:Mine", "new.py:Mine"]
    (tmp_path / "my method.py").touch()
    assert list(read_entries([f"{tmp_path}/my method.py:Mine", "cgmh"])) == ["Mine", "cgmh"]


def test_the_example_is_compared_like_any_method(lm, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(ROOT / "examples", "examples")
    logged = {}
    monkeypatch.setattr(
        "g2lc.research.studies.dashboard._log_runs",
        lambda summary, *_: logged.update({system.label: system for system in summary.systems}),
    )
    Path("rows.txt").write_text("dog, river\ntiger\ncoffee, night\n")
    Path("wide.yaml").write_text(f"methods:\n  {EXAMPLE}: {{width: 6}}\n")
    arguments = ["compare", "--lm", lm, "--input", "rows.txt", "--out", "out", "--evaluations", "300"]
    arguments += ["--methods", "cgmh", EXAMPLE, f"{EXAMPLE}:wide.yaml"]
    assert main(arguments) == 0

    systems = json.loads(Path("out/summary.json").read_text())["systems"]
    assert list(systems) == list(logged) == ["cgmh", "EditBeam", "EditBeam:wide.yaml"]
    own = systems["EditBeam"]
    curve = [loss for _, loss in own["curves"]["evaluations"]]
    assert curve[0] == systems["cgmh"]["curves"]["evaluations"][0][1] > curve[-1]
    assert curve[-1] == pytest.approx(own["scores"]["loss"], abs=0.01)
    assert own["differences"]["loss"]["rows"] == 3 and own["edits"]["insert"] > 1
    assert "EditBeam" in Path("out/dashboard.json").read_text() and "EditBeam" in Path("out/report.html").read_text()

    narrow, wide = (
        list(outputs_in(Path(f"out/{name}.jsonl"), "keywords")) for name in ("EditBeam", "EditBeam-wide.yaml")
    )
    for output in (*narrow, *wide):
        *_, before, last = output.fields["trace"]
        assert before["evaluations"] < 300 <= last["evaluations"]
    assert all(len(one.fields["trace"]) > len(other.fields["trace"]) for one, other in zip(narrow, wide, strict=True))
    outcomes = [frame["outcome"] for output in wide for frame in frames_of(output)[1:-1]]
    assert all(text.startswith("Taken") for text in outcomes) and any("kept beside" in text for text in outcomes)

    code = Path("examples/edit_beam.py")
    code.write_text(code.read_text().replace("words: int = 4", "words: int = 5"))
    capsys.readouterr()
    assert main(arguments) == 2
    assert "EditBeam.jsonl" in capsys.readouterr().err
