"""File runs: resuming, refusing to overwrite, and many devices."""

import errno
import json
import os
import signal
import subprocess
import time

import pytest
from conftest import command, on_two_nodes, run_command, with_flag
from random_requests import requests

import g2lc
from g2lc.cli.main import main
from g2lc.runs.journal import Journal
from g2lc.support.files import exclusive

ROWS = [{"id": index, **row} for index, row in enumerate(requests(60, "runs"))]


def write(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def texts(path):
    return [(row["id"], row["output"]) for row in map(json.loads, path.read_text().splitlines())]


@pytest.fixture(scope="module")
def expected(lm, quick):
    """What the Python API, which never imports Lightning, makes of the rows."""
    return [(result.input["id"], result.output) for result in g2lc.load(lm=lm, config=quick).run("keywords", ROWS)]


@pytest.fixture
def job(tmp_path, lm, quick):
    def arguments(count=12):
        source = write(tmp_path / "in.jsonl", ROWS[:count])
        return [
            *map(
                str, ["keywords", "--input", source, "--output", tmp_path / "out.jsonl", "--lm", lm, "--config", quick]
            )
        ]

    return arguments


def test_a_file_run_agrees_with_the_api_and_cleans_up(job, tmp_path, expected):
    assert main(job()) == 0
    assert texts(tmp_path / "out.jsonl") == expected[:12]
    assert sorted(path.name for path in tmp_path.iterdir()) == [".out.jsonl.g2lc", "in.jsonl", "out.jsonl"]


def test_a_bad_row_fails_alone(job, tmp_path, capsys):
    arguments = job()
    write(
        tmp_path / "in.jsonl",
        [{"keywords": ["ice"], "avoid": ["ice"]}, {"keywords": ["dog"], "max_words": 9}, {"keywords": "cat"}],
    )
    assert main([*arguments, "--max-words", "2"]) == 1
    bad, own, default = map(json.loads, (tmp_path / "out.jsonl").read_text().splitlines())
    assert bad["output"] is None and "avoid 'ice'" in bad["error"]
    assert len(own["output"].split()) > 2 >= len(default["output"].split())
    assert own.keys() == {
        "meaning_changes",
        "keywords",
        "max_words",
        "output",
        "loss",
        "terms",
        "method",
        "seconds",
        "evaluations",
        "alternatives",
    }
    assert "1 of 3 rows failed" in capsys.readouterr().err
    assert main([*arguments, "--max-words", "2"]) == 1


def test_output_lines_match_input_lines(lm, quick):
    done = run_command("keywords", "--input", "-", "--lm", lm, "--config", quick, input="dog\n\nriver, old cat\n")
    first, blank, last = done.stdout.splitlines()
    assert (done.returncode, blank) == (0, "") and "dog" in first.lower() and "old cat" in last.lower()


def test_finished_output_is_left_alone(job, tmp_path, capsys, backward_lm):
    out = tmp_path / "out.jsonl"
    assert main(job()) == 0
    written = out.read_bytes()
    assert main(job()) == 0
    for change, cause in ((["--seed", "5"], "other settings"), (["--backward-lm", backward_lm], "model weights")):
        assert main([*job(), *change]) == 2
        assert cause in capsys.readouterr().err
    assert main(job(11)) == 2
    assert "other input" in capsys.readouterr().err
    assert out.read_bytes() == written
    assert main([*job(11), "--overwrite"]) == 0
    assert len(texts(out)) == 11


def test_someone_elses_file_is_left_alone(job, tmp_path, capsys):
    (tmp_path / "out.jsonl").write_text("mine")
    assert main(job()) == 2
    assert main([*with_flag(job(), "--output", tmp_path / "in.jsonl"), "--overwrite"]) == 2
    assert (tmp_path / "out.jsonl").read_text() == "mine"
    assert "is the input" in capsys.readouterr().err


def test_two_runs_cannot_write_one_output(job, tmp_path, capsys):
    with exclusive(tmp_path / "out.jsonl"):
        assert main(job()) == 2
    assert "another run is writing" in capsys.readouterr().err


@pytest.mark.parametrize("failing_sync", [9, 15])  # at the eighth row; in the merged output
def test_a_full_disk_loses_nothing(job, tmp_path, expected, monkeypatch, capsys, failing_sync):
    syncs = []
    monkeypatch.setattr("g2lc.runs.journal._SYNC_SECONDS", -1)

    def fsync(descriptor):
        syncs.append(descriptor)
        if len(syncs) == failing_sync:
            os.ftruncate(descriptor, os.fstat(descriptor).st_size - 30)
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", fsync)
        assert main(job()) == 2
    assert "No space left on device; finished rows are kept" in capsys.readouterr().err
    kept = list(Journal(tmp_path / "out.jsonl.partial").rows())
    assert len(kept) == (7 if failing_sync == 9 else 12) and not (tmp_path / "out.jsonl").exists()
    assert main([*job(), "--seed", "9"]) == 2
    assert "unfinished run with other settings" in capsys.readouterr().err
    assert main(job()) == 0
    assert texts(tmp_path / "out.jsonl") == expected[:12]
    rows = list(map(json.loads, (tmp_path / "out.jsonl").read_text().splitlines()))
    assert all(row in rows for row in kept)  # with their `seconds`, so they were not searched again


@pytest.mark.parametrize(("stop", "devices"), [(signal.SIGKILL, "2"), (signal.SIGINT, "1"), (signal.SIGTERM, "1")])
def test_a_stopped_run_goes_on_with_any_number_of_devices(job, tmp_path, expected, stop, devices):
    journal = Journal(tmp_path / "out.jsonl.partial")
    with subprocess.Popen(
        command(*job(60)),
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        while not journal.has_rows() and process.poll() is None:
            time.sleep(0.01)
        process.send_signal(stop)
        assert "Traceback" not in process.communicate()[1]
    assert process.returncode == (-9 if stop == signal.SIGKILL else 130)
    assert 0 < len(list(journal.rows())) < 60
    assert (main(job(60)) if devices == "1" else run_command(*job(60), "--devices", devices).returncode) == 0
    assert texts(tmp_path / "out.jsonl") == expected


def test_fewer_rows_than_devices_from_standard_input(lm, quick, expected):
    done = run_command(
        "keywords", "--input", "-", "--json", "--lm", lm, "--config", quick, "--devices", 2, input=json.dumps(ROWS[0])
    )
    assert done.returncode == 0, done.stderr
    assert [json.loads(line)["output"] for line in done.stdout.splitlines()] == [expected[0][1]]


def test_two_nodes_write_one_file_in_order(job, tmp_path, expected):
    assert on_two_nodes(job(13)) == [0, 0]
    assert texts(tmp_path / "out.jsonl") == expected[:13]
