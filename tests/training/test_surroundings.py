"""Training among other things: W&B's settings and server, SLURM, a second training, and a changed recipe or corpus."""

import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import torch
from conftest import toy_sentences

import g2lc
from g2lc.lightning_modules.launch import make_trainer
from g2lc.lightning_modules.trainable import Trainable
from g2lc.models.hardware import Hardware
from g2lc.support.files import exclusive

TINY = {"shape": {"width": 8}, "data": {"batch": 8, "window": 2}, "checkpoint_seconds": 1e-9}
ASK = """
import os, wandb
from click.testing import CliRunner
from wandb.cli.cli import cli
from g2lc.research.tracking import with_wandb

def mode(log=lambda options: options["mode"]):
    print(with_wandb(log))
    wandb.teardown()

mode()
assert CliRunner().invoke(cli, ["login", "--host", os.environ["WANDB_BASE_URL"], "a" * 40]).exit_code == 0
wandb.teardown()
mode()
mode(lambda options: options["mode"] if options["mode"] == "offline" else 1 / 0)
assert CliRunner().invoke(cli, ["offline"]).exit_code == 0
wandb.teardown()
mode()
"""


class StandIn(BaseHTTPRequestHandler):
    """A W&B server that knows everyone."""

    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        body = json.dumps({"data": {"viewer": {"id": "1", "entity": "team", "username": "team", "flags": "{}"}}})
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *arguments):
        pass


def test_wandb_login_and_wandb_offline_are_heeded_and_a_failure_goes_offline(tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), StandIn) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        own = {"HOME": str(tmp_path), "WANDB_BASE_URL": f"http://127.0.0.1:{server.server_port}"}
        own |= {"PATH": os.environ["PATH"], "WANDB_ERROR_REPORTING": "false"}
        done = subprocess.run(
            [sys.executable, "-c", ASK], cwd=tmp_path, env=own, capture_output=True, text=True, timeout=200
        )
        server.shutdown()
    assert done.stdout.split() == ["offline", "online", "offline", "offline"], done.stderr
    assert done.stderr.count("so this is logged offline") == 1


@pytest.mark.parametrize(
    ("tasks", "by_srun", "devices", "environment"),
    [(4, False, 1, "Lightning"), (1, True, 2, "Lightning"), (2, False, 2, "Lightning"), (2, True, 2, "SLURM")],
)
def test_slurms_tasks_are_the_ranks_only_where_srun_started_them(tasks, by_srun, devices, environment, monkeypatch):
    given = {"NTASKS": tasks, "NTASKS_PER_NODE": tasks, "JOB_NAME": "job", "PROCID": 0, "LOCALID": 0, "NODEID": 0}
    for name, value in (given | ({"STEP_ID": 0} if by_srun else {})).items():
        monkeypatch.setenv(f"SLURM_{name}", str(value))
    trainer = make_trainer(Hardware("cpu", devices), logger=False)
    assert trainer.world_size == devices
    assert devices == 1 or type(trainer.strategy.cluster_environment).__name__ == f"{environment}Environment"
    if by_srun and tasks > 1:
        with pytest.raises(g2lc.ConfigError, match="srun has started 2 tasks"):
            make_trainer(Hardware("cpu", 1))


@pytest.fixture
def text(tmp_path, monkeypatch):
    monkeypatch.setenv("WANDB_MODE", "disabled")
    (tmp_path / "text.txt").write_text("\n".join(toy_sentences(200)))
    return tmp_path / "text.txt"


def test_a_stray_checkpoint_of_slurms_is_left_alone(text, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SLURM_NTASKS", "4")
    (tmp_path / "hpc_ckpt_1.ckpt").write_text("another project's")
    assert g2lc.train("lm", text, "out", steps=2, config=TINY)


def test_two_trainings_cannot_share_a_folder(text, tmp_path):
    with exclusive(tmp_path / "out/model.safetensors"), pytest.raises(g2lc.DataError, match="another run is writing"):
        g2lc.train("lm", text, tmp_path / "out", steps=2, config=TINY)


@pytest.fixture
def cut_off(text, tmp_path, monkeypatch):
    """The folder of a training that stopped after five steps."""
    with monkeypatch.context() as patch, pytest.raises(g2lc.DataError):
        patch.setattr(Trainable, "on_train_batch_start", lambda self, batch, index: index == 5 and tmp_path.read_text())
        g2lc.train("lm", text, tmp_path / "out", steps=20, config=TINY)
    return tmp_path / "out"


def test_a_resumed_run_takes_a_changed_learning_rate(text, cut_off):
    from safetensors.torch import load_file

    before = torch.load(cut_off / "last.ckpt", weights_only=True)["state_dict"]["network.embedding.weight"]
    still = {"schedule": {"learning_rate": 1e-12, "embedding_rate": 1e-12}}
    g2lc.train("lm", text, cut_off, steps=20, config=TINY | still)
    assert torch.allclose(load_file(cut_off / "model.safetensors")["embedding.weight"], before, atol=1e-8)


def test_a_corpus_whose_vocabulary_has_grown_is_not_resumed(text, cut_off):
    text.write_text("Some quite other words come first .\n" + text.read_text())
    with pytest.raises(g2lc.DataError, match="has changed since the checkpoint"):
        g2lc.train("lm", text, cut_off, steps=20, config=TINY)


def test_a_checkpoint_with_overwritten_bytes_is_called_damaged(text, cut_off):
    content = bytearray((cut_off / "last.ckpt").read_bytes())
    content[len(content) // 2 : len(content) // 2 + 400] = b"\xff" * 400
    (cut_off / "last.ckpt").write_bytes(content)
    with pytest.raises(g2lc.ConfigError, match="is damaged"):
        g2lc.train("lm", text, cut_off, steps=20, config=TINY)
