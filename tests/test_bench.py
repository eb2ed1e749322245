"""`make bench`, on tiny models and without llama.cpp."""

import json
import sys

import pytest
from conftest import ROOT


@pytest.fixture
def bench(tmp_path, monkeypatch):
    """Runs the benchmark, and gives its tables. A process for each timing would spend minutes on imports."""
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    from speed.__main__ import main

    monkeypatch.setattr("speed.bench.apart", lambda function, *arguments: function(*arguments))

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["speed", "--out", str(tmp_path), *map(str, arguments)])
        main()
        return (tmp_path / "results.md").read_text()

    return run


def saved(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def test_the_lstms_table_is_what_its_files_say(bench, lm, tmp_path):
    tables = bench("--only", "lstm", "--rows", 2, "--lm", lm)
    assert tables.startswith("Machine: ")
    for method in ("g2lc", "g2lc-paper", "cgmh", "gbs", "dba"):
        losses = [row["loss"] for row in saved(tmp_path / f"lstm-{method}.jsonl")]
        assert f"| {method} | {sum(losses) / 2:.1f} | 100.0 |" in tables


def test_the_peer_gets_our_rows_after_a_warm_up_on_others(bench, offline, tmp_path, monkeypatch):
    asked = []

    def copying(rows):
        asked.append([row["source"] for row in rows])
        return [row | {"output": row["source"]} for row in rows]

    monkeypatch.setattr("speed.timing.Theirs.load", lambda self, task: copying)
    tables = bench("--only", "files", "lone", "--works", "corrections", "--rows", 2, "--lone", 2)
    warm_up, together, _, *alone = filter(None, asked)
    assert alone == [[source] for source in together] and not {*warm_up} & {*together}
    for label in ("files-corrections-g2lc", "files-corrections-fast", "lone-corrections-g2lc"):
        assert [row["source"] for row in saved(tmp_path / f"{label}.jsonl")] == together
    assert tables.count("| corrections | 2 |") == 3 and tables.count("Machine: ") == 1


def test_the_chains_are_timed_beside_another_commits(lm, tmp_path, monkeypatch):
    if not (ROOT / ".git").exists():
        pytest.skip("needs the repository's history")
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    from chains.__main__ import main

    monkeypatch.setattr("chains.__main__.apart", lambda function: function())
    options = ["--lm", lm, "--rows", "3", "--methods", "upsa", "--against", "HEAD", "--out", str(tmp_path)]
    monkeypatch.setattr(sys, "argv", ["chains", *options])
    main()
    *_, line = (tmp_path / "results.md").read_text().strip().splitlines()
    method, then, now, ratio, *_ = line.strip("| ").split(" | ")
    assert method == "upsa" and float(ratio) == pytest.approx(float(then) / float(now), rel=0.02, abs=0.06)
