"""The dashboard is saved to a server, through wandb itself, and shows every run."""

import json
import threading

import pytest
from made_up import edit, searched, start, summary_of
from wandb_stand_in import ENTITY, StandIn

from g2lc.research.studies.dashboard import log_comparison, make_dashboard

wandb = pytest.importorskip("wandb")
ROW = searched([start(9), edit(1, "insert", 1, 7, "A private dog.")])


@pytest.fixture
def server(monkeypatch, tmp_path):
    """A user who is logged in to the stand-in. It is the proxy too, so that no request can go anywhere else."""
    stand_in = StandIn()
    threading.Thread(target=stand_in.serve_forever, daemon=True).start()
    settings = {"MODE": "online", "BASE_URL": stand_in.url, "API_KEY": "0" * 40}
    settings |= dict.fromkeys(("CONFIG_DIR", "CACHE_DIR", "DATA_DIR"), str(tmp_path))
    settings |= dict.fromkeys(("X_DISABLE_STATS", "X_DISABLE_META", "X_DISABLE_MACHINE_INFO"), "true")
    wandb.teardown()
    with monkeypatch.context() as patch:
        for name, value in settings.items():
            patch.setenv(f"WANDB_{name}", value)
        for name in ("HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"):
            patch.setenv(name, stand_in.url)
        for name in ("NO_PROXY", "no_proxy"):
            patch.setenv(name, "127.0.0.1")
        patch.setenv("NETRC", str(tmp_path / "netrc"))
        yield stand_in
        wandb.teardown()
    stand_in.shutdown()
    stand_in.server_close()


def log(folder):
    summary = summary_of(folder, {"ours": [ROW], "theirs": [ROW]})
    log_comparison(summary, {system.label: system.file for system in summary.systems}, folder, with_text=False)


def panels_of(spec):
    grids = [block["metadata"] for block in spec["blocks"] if block["type"] == "panel-grid"]
    return [panel for grid in grids for panel in grid["panelBankSectionConfig"]["panels"]]


def test_the_runs_and_their_dashboard_are_saved_once(server, tmp_path, capsys):
    log(tmp_path)
    log(tmp_path)
    assert f"the dashboard is at {server.url}/{ENTITY}/g2lc/reports/" in capsys.readouterr().err
    (report,) = server.reports
    assert (report["entityName"], report["projectName"]) == (ENTITY, "g2lc")
    assert [run["displayName"] for run in server.runs.values()] == ["ours", "theirs"]
    (group,) = {run["groupName"] for run in server.runs.values()}
    spec = json.loads(report["spec"])
    run_sets = [one for block in spec["blocks"] for one in block.get("metadata", {}).get("runSets", [])]
    assert run_sets and all(group in json.dumps(one["filters"]) for one in run_sets)
    plotted = {metric for panel in panels_of(spec) for metric in panel["config"].get("metrics", [])}
    for run in server.runs:
        rows = server.history[run]
        assert {"edits/insert", "best_loss/by_step"} <= plotted <= {key for row in rows for key in row}
        curve = [(row["search/step"], row["best_loss/by_step"]) for row in rows if "search/step" in row]
        assert curve == [(0, 9), (1, 7)]
    assert "private" not in json.dumps([server.runs, server.history, server.reports])


def test_a_dashboard_that_the_server_refuses_is_kept_and_saved_by_the_next_call(server, tmp_path, capsys):
    server.takes_reports = False
    log(tmp_path)
    assert "W&B failed" in capsys.readouterr().err and (tmp_path / "dashboard.json").exists()
    server.takes_reports = True
    log(tmp_path)
    assert len(server.reports) == 1
    assert len(server.runs) == 2


def test_each_panel_shows_all_runs_though_there_are_more_than_ten(tmp_path):
    summary = summary_of(tmp_path, {f"method {number}": [ROW] for number in range(12)})
    spec = make_dashboard(summary, "g2lc", "group", has_text=False)._to_model().spec.model_dump(by_alias=True)
    limits = [panel["config"]["limit"] for panel in panels_of(spec) if panel["config"].get("metrics")]
    assert len(limits) > 5 and set(limits) == {12}
