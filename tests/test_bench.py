"""`make bench`, on tiny models and a stand-in for llama-server."""

import json
import os
import sys
from collections import Counter
from types import SimpleNamespace
from unittest.mock import patch

import pytest
from conftest import ROOT

from g2lc.cli.main import main as g2lc_main
from g2lc.errors import G2LCError
from g2lc.models.kernels import processors


@pytest.fixture
def bench(tmp_path, monkeypatch):
    """Runs the benchmark, and gives its tables. A process for each timing would spend minutes on imports."""
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    from speed.__main__ import main

    for module in ("speed.bench", "speed.__main__"):
        monkeypatch.setattr(f"{module}.apart", lambda function, *arguments: function(*arguments))

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["speed", "--out", str(tmp_path), *map(str, arguments)])
        with patch.dict(os.environ):
            main()
        (results,) = tmp_path.rglob("results.md")
        return results.read_text()

    return run


@pytest.fixture
def llama(offline, tmp_path, monkeypatch):
    """Installs the stand-in as llama.cpp's build. Call it with a plan, and it gives the path of the stand-in's log."""
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    build = tmp_path / "llama.cpp"
    script = (ROOT / "tests" / "fake_llama_server.py").read_text()
    for variant in ("native", "avx2"):
        program = build / variant / "llama-server"
        program.parent.mkdir(parents=True)
        program.write_text(f"#!{sys.executable}\n{script}")
        program.chmod(0o755)
    monkeypatch.setattr("quality.llama_server.BUILD", build)
    monkeypatch.setattr("quality.peer.quantized", lambda folder, name: build / "plan.json")

    def follow(**plan):
        (build / "plan.json").write_text(json.dumps(plan))
        return build / "requests.jsonl"

    return follow


def saved(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def test_the_lstms_table_is_what_its_files_say(bench, lm, tmp_path):
    tables = bench("--only", "lstm", "--rows", 2, "--lm", lm)
    assert tables.startswith("Machine: ")
    for method in ("g2lc", "g2lc-paper", "cgmh", "gbs", "dba"):
        losses = [row["loss"] for row in saved(tmp_path / f"lstm-{method}.jsonl")]
        assert f"| {method} | {sum(losses) / 2:.1f} | 100.0 |" in tables


def lines_of(tables, work):
    """Return the cells of each line of the tables that is about this work, without the first."""
    lines = [line for line in tables.splitlines() if line.startswith(f"| {work} |")]
    return [[cell.strip() for cell in line.split("|")[2:-1]] for line in lines]


def is_running(pid):
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return False
    return True


def test_the_peers_get_our_rows_after_a_warm_up_on_others(bench, llama, tmp_path):
    log = llama(texts=["Fine."])
    tables = bench("--only", "files", "lone", "--works", "corrections", "--rows", 2, "--lone", 2, "--slots", 3)
    sources = [row["source"] for row in saved(tmp_path / "files-corrections-g2lc.jsonl")]
    for label in ("files-corrections-peer", "files-corrections-server", "lone-corrections-g2lc"):
        assert [row["source"] for row in saved(tmp_path / f"{label}.jsonl")] == sources
    assert [line[:2] for line in lines_of(tables, "corrections")[:3]] == [["g2lc", "2"], ["peer", "2"], ["server", "2"]]
    assert len(lines_of(tables, "corrections")) == 4 and tables.count("Machine: ") == 1

    starts = [entry for entry in saved(log) if "pid" in entry]
    assert [start["slots"] for start in starts] == [1, 1, 3, 1]  # to convert the model, two files, and lone requests
    assert not any(is_running(start["pid"]) for start in starts)
    prompts = Counter(tuple(entry["prompt"]) for entry in saved(log) if entry.get("n_predict"))
    assert list(prompts.values()) == [3] * 4  # each run got the same two rows to warm up, and two others


@pytest.mark.parametrize("slots", [1, 4])
def test_a_peer_gives_each_row_its_first_try_that_obeys_and_reads_the_head_once(llama, slots):
    from quality.peer import Peer

    texts = ["The cat sat.", "The dog sat.", "The bird sat."]
    log = llama(texts=texts, together=slots)
    rows = [{"keywords": [word]} for word in ("fish", "bird", "cat", "dog", "sat", "bird")]
    with Peer("keywords", 1, slots) as peer:
        answers = list(peer.answers(rows))
    assert answers[0] == {"output": None, "error": "no try obeyed"}
    assert [answer["output"] for answer in answers[1:]] == [texts[at] for at in (2, 0, 1, 0, 2)]

    start, head, *tries = saved(log)
    assert start["host"] == "127.0.0.1" and not is_running(start["pid"])
    assert Counter((one["seed"], one["temperature"]) for one in tries) == {(0, 0): 6, (1, 0.8): 4, (2, 0.8): 3}
    assert {one["id_slot"] for one in tries} == set(range(slots))
    assert all(one["cached"] >= len(head["prompt"]) > 0 for one in tries)
    assert all(one["cached"] == len(one["prompt"]) for one in tries if one["seed"])


@pytest.mark.parametrize(
    ("fault", "message"),
    [("does not start", "model is damaged"), ("refuses", "status 400.*too long"), ("crashes", "out of memory")],
)
def test_a_failed_server_is_quoted_and_stopped(bench, llama, fault, message):
    log = llama(fault=fault)
    with pytest.raises(G2LCError, match=message):
        bench("--only", "files", "--works", "keywords", "--systems", "peer")
    assert not any(is_running(entry["pid"]) for entry in saved(log) if "pid" in entry)


def test_without_llama_cpp_the_message_says_how_to_build_it(bench, offline, tmp_path, monkeypatch):
    monkeypatch.setattr("quality.llama_server.BUILD", tmp_path / "nothing")
    with pytest.raises(G2LCError, match="is missing; `make "):
        bench("--only", "files", "--works", "keywords", "--systems", "server")


def test_avx2_alone_holds_for_both_sides_and_has_its_own_files(bench, llama, tmp_path, monkeypatch):
    from speed.processes import apart

    if "AVX2" not in [target.name for target in processors.available()]:
        pytest.skip("needs AVX2")
    log = llama(texts=["Fine."])
    monkeypatch.setattr("speed.__main__.apart", apart)  # PyTorch reads its variable in a new process
    tables = bench("--avx2", "--only", "files", "--works", "corrections", "--systems", "peer", "server", "--rows", 1)
    assert "Instructions: AVX2 in our kernels, AVX2 in PyTorch, AVX2 in llama.cpp." in tables
    assert {entry["build"] for entry in saved(log) if "build" in entry} == {"avx2"}
    assert (tmp_path / "avx2" / "files-corrections-server.jsonl").exists()
    assert not [path for path in tmp_path.iterdir() if path.is_file()]


def write_quality(folder, labels_by_file):
    """Write a run of `make quality` whose outputs have these labels. None is a row with no output."""
    from quality.sheet import item_of

    folder.mkdir()
    sheet = ["item,label"]
    for name, labels in labels_by_file.items():
        rows = [{"output": None if label is None else f"{name} {at}"} for at, label in enumerate(labels)]
        (folder / f"{name}.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
        sheet += [f"{item_of(row)},{label}" for row, label in zip(rows, labels, strict=True) if row["output"]]
    (folder / "sheet.csv").write_text("\n".join(sheet), encoding="utf-8-sig")
    return folder


def test_the_seconds_for_each_good_output_follow_from_the_labels(bench, tmp_path, monkeypatch, capsys):
    from speed.timing import Run

    labels = {
        "bans.g2lc": ["good", " Good"],
        "placed.g2lc": ["good", "good", "good", None],
        "cuts.g2lc": ["good", "false"],
        "bans.peer": ["good", "bad"],
        "placed.peer": [None],
        "cuts.peer": ["good", "close", "false", None],
        "keywords.g2lc": ["good", ""],
        "keywords.peer": ["bad"],
    }
    seconds = {"g2lc": 1.5, "peer": 2.0, "server": 0.75}

    def timed(self, label, system, job):
        return Run([{"output": "text"}], [seconds[system]], 1.0)

    monkeypatch.setattr("speed.bench.Bench.prepared", lambda self, name, work: name)
    monkeypatch.setattr("speed.bench.Bench.time", timed)
    tables = bench("--only", "files", "--quality", write_quality(tmp_path / "quality", labels))
    by_row, by_good_output = tables.split("For each good output")
    assert lines_of(by_row, "repairs")[0] == ["g2lc", "1", "1.50", "1.33", "0.50", "1", "1.00"]
    assert lines_of(by_good_output, "repairs") == [
        ["g2lc", "75", "2.00", "4.00", "1.50"],
        ["peer", "25", "8.00", "1.00", "0.38"],
        ["server", "25", "3.00", "2.67", "1.00"],
    ]
    for work in ("keywords", "paraphrases", "corrections"):  # partly labelled, not run, and never labelled
        assert lines_of(by_good_output, work)[0] == ["g2lc", "", "", "", ""]
    assert lines_of(by_good_output, "keywords")[1] == ["peer", "0", "inf", "-", "-"]
    assert "keywords.g2lc.jsonl is left out, since 1 of its outputs" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("sheet.csv", None, "there is no .*sheet.csv"),
        ("sheet.csv", "item;label", "needs the columns"),
        ("sheet.csv", "item,label\nt1,fine", "sheet.csv:2 has the label 'fine'"),
        ("keywords.g2lc.jsonl", '{"output": null}\n{"outp', "keywords.g2lc.jsonl:2 is not a result"),
    ],
)
def test_a_damaged_run_of_quality_is_refused_before_anything_is_timed(bench, tmp_path, name, content, message):
    path = write_quality(tmp_path / "quality", {"keywords.g2lc": ["good"]}) / name
    path.unlink()
    if content:
        path.write_text(content)
    with pytest.raises(G2LCError, match=message):
        bench("--quality", path.parent)


@pytest.mark.parametrize(("task", "field"), [("correct", "output"), ("verify", "faithful")])
def test_every_interface_is_given_the_same_rows(bench, offline, tmp_path, monkeypatch, capsys, task, field):
    def run_in_this_process(command, **options):
        capsys.readouterr()
        g2lc_main([str(argument) for argument in command[3:]])
        printed = capsys.readouterr()
        return SimpleNamespace(stdout=printed.out, stderr=printed.err)

    monkeypatch.setattr("speed.commands.subprocess", SimpleNamespace(run=run_in_this_process))
    monkeypatch.setattr("speed.interfaces.apart", lambda function, *arguments: function(*arguments))
    tables = bench("--only", "interfaces", "--tasks", task, "--rows", 1, "--interfaces", "command", "file", "python")

    lines = lines_of(tables, task)
    assert [line[0] for line in lines] == ["one row", "a long text", "many rows"]
    assert [[seconds != "-" for seconds in line[2:6]] for line in lines] == [
        [True, True, True, False],
        [True, False, True, False],
        [False, True, True, False],
    ]
    results = {
        name: [row[field] for row in saved(tmp_path / f"interfaces-{task}-{name}.jsonl")]
        for name in ("command", "file", "python")
    }
    assert results["command"] == results["python"][:4]
    assert results["file"] == results["python"][:3] + results["python"][4:]
