"""`g2lc compare` and `g2lc reproduce`: the figures, the W&B runs read back, and the report."""

import json
import re
import shutil
import struct
from statistics import fmean

import pytest
from conftest import SHARED
from scipy import stats

from g2lc import limits, settings
from g2lc.cli.main import main
from g2lc.data.io.results import write_rows
from g2lc.studies.reproduce import Study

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
    (tmp_path / "rows.json").write_text(json.dumps([{"keywords": ["dog"], "max_words": 1}]))
    places = ["--input", str(tmp_path / "rows.json"), "--out", str(tmp_path)]
    assert main(["compare", "keywords", "--lm", lm, "--methods", "upsa", "--steps", "7000", *places]) == 0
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
    assert difference["value"] == pytest.approx(fmean(few) - fmean(every[:2]))
