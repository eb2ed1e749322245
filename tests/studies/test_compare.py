"""`g2lc compare` and `g2lc reproduce`: the figures, the W&B runs read back, and the report."""

import json
import re
import shutil
import struct
from itertools import islice
from statistics import fmean
from types import SimpleNamespace

import pytest
from checker import faults
from conftest import ROOT, SHARED, tiny_panel, toy_sentences
from scipy import stats

from g2lc.cli.main import main
from g2lc.data.io.results import write_rows
from g2lc.engine.engine import Engine
from g2lc.engine.reading import RequestReader
from g2lc.models.loader import ModelLoader
from g2lc.models.roles import Models
from g2lc.models.trained.language_models import LstmModel
from g2lc.objectives.objective import Objective
from g2lc.recipe import COMPARED_EVALUATIONS, Options
from g2lc.research.evaluation.statistics import PRECISION
from g2lc.research.studies.comparison import Comparison, Entry
from g2lc.research.studies.repair_rows import repair_rows
from g2lc.research.studies.reproduce import Study
from g2lc.support import limits, settings
from g2lc.tasks.registry import TASKS

HOSTILE = "</script><script>document.title='hacked'</script>"
ROWS = [[HOSTILE, "dog"], ["cat"], ["river", "sees"], ["old"], ["tiger", "buys", "night"], ["$x$", "coffee"], ["way"]]


def arguments(out, lm):
    methods = ["g2lc:keywords-bare", "cgmh", "dba"]
    given = ["--input", out.parent / "rows.json", "--out", out, "--lm", lm, "--judge", lm, "--evaluations", 150]
    return ["compare", "--methods", *methods, *map(str, given)]


@pytest.fixture(scope="module")
def out(lm, tmp_path_factory):
    folder = tmp_path_factory.mktemp("compare") / "out"
    rows = [{"keywords": keywords, "references": ["The dog sees a cat."]} for keywords in ROWS]
    (folder.parent / "rows.json").write_text(json.dumps(rows))
    assert main(arguments(folder, lm)) == 0
    return folder


def results(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def test_the_summary_is_what_the_files_say(out):
    systems = json.loads((out / "summary.json").read_text())["systems"]
    assert list(systems) == ["g2lc:keywords-bare", "cgmh", "dba", "references"]
    ours, theirs = ([row["loss"] for row in results(out / f"{name}.jsonl")] for name in ("g2lc-keywords-bare", "cgmh"))
    cgmh = systems["cgmh"]
    assert cgmh["differences"]["loss"]["value"] == pytest.approx(fmean(theirs) - fmean(ours))
    assert cgmh["differences"]["loss"]["p"] == pytest.approx(stats.wilcoxon(theirs, ours).pvalue, abs=0.03)
    assert cgmh["by_keywords"]["loss"]["3"] == theirs[4]
    assert len(cgmh["curves"]) == 3
    for curve in cgmh["curves"].values():
        losses = [loss for _, loss in curve]
        assert losses == sorted(losses, reverse=True) and losses[-1] == pytest.approx(fmean(theirs), abs=0.01)
    inserts = [s["accepted"] for row in results(out / "cgmh.jsonl") for s in row["trace"] if s["action"] == "insert"]
    assert cgmh["acceptance"]["insert"] == pytest.approx(100 * fmean(inserts))


def offline_records(path):
    """After a 7-byte header come LevelDB's log blocks: a checksum, a length, a kind of fragment, and its bytes."""
    from wandb.proto.wandb_internal_pb2 import Record

    content, at, whole = path.read_bytes(), 7, b""
    while at + 7 <= len(content):
        if (left := 32768 - at % 32768) < 7:
            at += left
            continue
        _, length, kind = struct.unpack_from("<IHB", content, at)
        whole, at = whole + content[at + 7 : at + 7 + length], at + 7 + length
        if kind in (1, 4):
            yield Record.FromString(whole)
            whole = b""


def plotted_keys(part):
    if isinstance(part, dict):
        yield from part.get("metrics") or ()
        yield from [part["xAxis"]] if part.get("xAxis") else ()
    for inner in part.values() if isinstance(part, dict) else part if isinstance(part, list) else ():
        yield from plotted_keys(inner)


def test_every_key_that_the_dashboard_plots_is_logged(out):
    logged, groups = {}, set()
    for path in out.glob("wandb/offline-run-*/*.wandb"):
        records = list(offline_records(path))
        run = next(record.run for record in records if record.HasField("run"))
        items = (item for record in records for item in record.history.item)
        logged[run.display_name] = {item.key or item.nested_key[0] for item in items}
        groups.add(run.run_group)
    dashboard = (out / "dashboard.json").read_text()
    plotted = {key.removeprefix("summary:") for key in plotted_keys(json.loads(dashboard))}
    assert logged.keys() == {"g2lc:keywords-bare", "cgmh", "dba"} and len(groups) == 1 and groups.pop() in dashboard
    assert {"best_loss/by_seconds", "search/evaluations", "acceptance/insert", "by_keywords/nll"} <= plotted
    assert "edits/insert" in plotted & logged["g2lc:keywords-bare"] & logged["cgmh"]
    assert plotted <= set().union(*logged.values())
    assert not any("outputs" in keys for keys in logged.values()) and '"outputs"' not in dashboard


def test_the_text_goes_to_wandb_only_when_that_is_asked_for(out, lm, tmp_path):
    def is_logged(folder):
        files = (path for path in (folder / "wandb").rglob("*") if path.is_file())
        return any(b"hacked" in path.read_bytes() for path in files)

    assert not is_logged(out) and "hacked" in (out / "report.html").read_text()
    again = shutil.copytree(out.parent, tmp_path / "again", ignore=shutil.ignore_patterns("wandb")) / "out"
    assert main([*arguments(again, lm), "--upload-text"]) == 0
    assert is_logged(again) and '"outputs"' in (again / "dashboard.json").read_text()


def test_a_second_call_runs_and_logs_nothing_again_and_other_settings_are_refused(out, lm, capsys):
    before = (out / "cgmh.jsonl").read_bytes(), sorted(out.glob("wandb/offline-run-*"))
    assert main(arguments(out, lm)) == 0
    assert main([*arguments(out, lm), "--seed", "5"]) == 2 and "--overwrite" in capsys.readouterr().err
    assert before == ((out / "cgmh.jsonl").read_bytes(), sorted(out.glob("wandb/offline-run-*")))


def test_the_report_stands_alone_and_keeps_text_as_text(out):
    page = (out / "report.html").read_text()
    assert page.count("<script>") == page.count("</script>") == 1 and page.count("<svg") == 7
    assert not re.search(r'(src|href)="(?!#)', page)
    assert len(list(out.glob("plots/*.svg"))) == 7


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (["--methods", "g2lc", "cgmj"], "did you mean 'cgmh'"),
        (["--methods", "cgmh,cgmh"], "named twice"),
        (["--methods", "g2lc:nothing"], "no recipe or file is named 'nothing'"),
        (["--seconds", "0"], "seconds must be at least"),
    ],
)
def test_a_slip_shows_before_anything_runs(lm, tmp_path, capsys, given, message):
    assert main(["compare", "--lm", lm, "--out", str(tmp_path / "out"), *given]) == 2
    assert message in capsys.readouterr().err and not (tmp_path / "out").exists()


@pytest.mark.parametrize("name", settings.shipped("studies"))
def test_every_entry_of_a_shipped_study_has_a_recipe(name):
    stages = settings.build(Study, settings.read(name, "studies")).stages.values()
    assert stages and all(stage.recipe(label).task == stage.task for stage in stages for label in stage.entries)


@pytest.mark.skipif(not SHARED.exists(), reason="needs the shared data")
def test_reproduce_at_its_small_size_resumes_by_stage(tmp_path, monkeypatch, capsys):
    pytest.importorskip("kenlm")
    monkeypatch.setenv("WANDB_MODE", "disabled")
    command = ["reproduce", "--data", str(SHARED), "--out", str(tmp_path), "--study", "small"]
    assert main([*command, "--only", "correction"]) == 0
    first = (tmp_path / "correction/g2lc.jsonl").read_bytes()
    assert main(command) == 0
    assert capsys.readouterr().err.count("training news-lm\n") == 1
    assert first == (tmp_path / "correction/g2lc.jsonl").read_bytes()
    page = (tmp_path / "results.md").read_text()
    for label in ("g2lc-paper", "sep-bf", "asyn-bf", "gbs", "dba", "cgmh", "upsa", "vae", "beam", "copy", "references"):
        assert f"\n| {label}" in page


def test_a_trace_may_be_longer_than_a_line_of_input(lm, tmp_path, monkeypatch):
    monkeypatch.setenv("WANDB_MODE", "disabled")
    (tmp_path / "rows.json").write_text(json.dumps([{"keywords": ["dog"], "prefix": " ".join(["O" * 200] * 12)}]))
    places = ["--input", str(tmp_path / "rows.json"), "--out", str(tmp_path)]
    assert main(["compare", "keywords", "--lm", lm, "--methods", "upsa", "--steps", "300", *places]) == 0
    assert (tmp_path / "upsa.jsonl").stat().st_size > limits.LINE_CHARACTERS
    write_rows(tmp_path / "upsa.csv", lambda: results(tmp_path / "upsa.jsonl"))
    assert main(["evaluate", "keywords", "--input", str(tmp_path / "upsa.csv")]) == 0
    assert main(["human", "export", str(tmp_path / "upsa.jsonl"), "--out", str(tmp_path / "sheet")]) == 0


def test_a_dear_entry_takes_fewer_rows_and_is_tested_on_those(lm, tmp_path, monkeypatch):
    monkeypatch.setenv("WANDB_MODE", "disabled")
    (tmp_path / "rows.json").write_text(json.dumps(ROWS[1:5]))
    entries = {"all": {"method": "dba"}, "few": {"method": "gbs", "rows": 2}}
    stage = {"task": "keywords", "input": "rows.json", "models": {"lm": lm}, "entries": entries}
    (study := tmp_path / "study.yaml").write_text(json.dumps({"stages": {"one": stage}}))
    assert main(["reproduce", "--data", str(tmp_path), "--out", str(tmp_path), "--study", str(study)]) == 0
    every, few = ([row["loss"] for row in results(tmp_path / f"one/{name}.jsonl")] for name in entries)
    difference = json.loads((tmp_path / "one/summary.json").read_text())["systems"]["few"]["differences"]["loss"]
    assert (len(every), difference["rows"]) == (4, 2)
    assert difference["value"] == pytest.approx(fmean(few) - fmean(every[:2]), abs=PRECISION)


def test_no_method_pays_for_what_is_done_once(lm, tmp_path, monkeypatch):
    """On a clock that only each model's first pass and first gradient move."""
    clock, seen = [0.0], set()

    def slow_at_first(function):
        def call(self, *arguments):
            clock[0] += 100 * ((self, function) not in seen)
            seen.add((self, function))
            return function(self, *arguments)

        return call

    monkeypatch.setenv("WANDB_MODE", "disabled")
    for module in ("stopwatch", "batching"):
        monkeypatch.setattr(f"g2lc.searchers.core.{module}.time", SimpleNamespace(perf_counter=lambda: clock[0]))
    monkeypatch.setattr(LstmModel, "decoder", slow_at_first(LstmModel.decoder))
    monkeypatch.setattr(Objective, "saliency", slow_at_first(Objective.saliency))
    assert main(["compare", "--lm", lm, "--rows", "2", "--evaluations", "200", "--out", str(tmp_path)]) == 0
    assert clock[0] >= 400
    assert {row["seconds"] for file in tmp_path.glob("*.jsonl") for row in results(file)} == {0}


def test_the_default_comparison_on_a_named_model_has_three_methods_and_bounded_traces(lm, tmp_path):
    rows = [{"keywords": ["dog", "river"]}, {"keywords": ["cat"], "max_words": 4}]
    rows.append({"keywords": ["dog"], "max_words": 1})  # no edit is possible
    (tmp_path / "rows.json").write_text(json.dumps(rows))
    out = tmp_path / "out"
    assert main(["compare", "--lm", lm, "--input", str(tmp_path / "rows.json"), "--out", str(out)]) == 0
    systems = json.loads((out / "summary.json").read_text())["systems"]
    assert list(systems) == ["g2lc", "g2lc-paper", "cgmh"]
    for name in systems:
        assert max(len(row["trace"]) for row in results(out / f"{name}.jsonl")) <= COMPARED_EVALUATIONS
    assert results(out / "g2lc.jsonl")[1]["evaluations"] < COMPARED_EVALUATIONS  # it was stuck, with budget to spare
    size = sum(file.stat().st_size for file in out.rglob("*") if file.is_file())
    assert size / len(rows) < 20e6 / 16  # the 16 rows that come with it stay under 20 MB


@pytest.mark.parametrize("task", TASKS)
def test_the_rows_that_come_with_it_are_valid_and_enough_to_settle_a_large_gap(task):
    engine = Engine(Options().recipe(task), ModelLoader(), lazy=True)
    rows = results(ROOT / "configs" / "comparisons" / f"{task}.jsonl")
    assert all(engine.plan(RequestReader(engine.recipe, {}).read(row, ())).needs_model for row in rows)
    assert stats.binomtest(len(rows) // 5, len(rows)).pvalue < 0.05  # a method that wins four rows in five


def test_the_default_models_are_compared_in_their_own_precision_and_others_in_32_bits(lm):
    entries = {"g2lc": Entry()}
    assert Comparison("keywords", entries).recipe("g2lc").precision == "auto"
    assert Comparison("keywords", entries, models=Models(lm)).recipe("g2lc").precision == 32


@pytest.mark.skipif(not SHARED.exists(), reason="needs the shared data")
def test_the_modern_study_runs_every_method_under_one_loss_and_the_panel(offline, hub, tmp_path, monkeypatch):
    monkeypatch.setenv("WANDB_MODE", "disabled")
    (tmp_path / "panel.yaml").write_text(json.dumps(tiny_panel(hub, "agreeable", "entailing")))
    config = {"beam": {"width": 2, "words": 4}, "terms": {"grammar": {"limit": 1000}, "recognizer": {"guard": 0}}}
    small = {"rows": 1, "budget": {"seconds": None, "evaluations": 2}, "config": config}
    study = {"base": "modern", "judged_by": str(tmp_path / "panel.yaml"), "stages": {"repairs": small}}
    (tmp_path / "study.yaml").write_text(json.dumps(study))
    places = ["--data", str(SHARED), "--out", str(tmp_path), "--study", str(tmp_path / "study.yaml")]
    assert main(["reproduce", *places, "--only", "repairs"]) == 0
    systems = json.loads((tmp_path / "repairs/summary.json").read_text())["systems"]
    assert len(systems) == 7 and all({"good", "loss"} <= system["scores"].keys() for system in systems.values())
    assert "- By the judge" in (tmp_path / "results.md").read_text() and (tmp_path / "judged.json").exists()


def test_each_open_repair_breaks_its_one_rule():
    rows = list(islice(repair_rows(toy_sentences(500)), 30))
    assert [[*row][1] for row in rows] == ["avoid", "keywords", "max_chars"] * 10
    assert all(faults(row, row["source"]) or len(row["source"]) > row["max_chars"] for row in rows)
