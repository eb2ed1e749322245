"""A run does not depend on the devices that it is spread over."""

import os
import subprocess
import sys

from g2lc.constraints.columns import Columns
from g2lc.data.io.requests import RowFile
from g2lc.engine.engine import Engine
from g2lc.models.loader import ModelLoader
from g2lc.models.roles import Models
from g2lc.recipe import Options
from g2lc.runs.fingerprint import Fingerprint
from g2lc.runs.job import Job

# Each rank marks its weights, as the kernels of two kinds of processor would.
SCRIPT = """
import sys
from pathlib import Path

from g2lc.models.hardware import Hardware
from g2lc.lightning_modules.launch import make_trainer
from g2lc.lightning_modules.search import SearchModule

trainer = make_trainer(Hardware("cpu", 2), inference_mode=False, logger=False, enable_progress_bar=False)
module = SearchModule.load("keywords", {"models": {"lm": sys.argv[1]}, "precision": 8})
(network,) = module.engine.library.networks.values()
tensors = [*network.parameters(), *network.buffers()]
for tensor in tensors:
    tensor.fill_(trainer.global_rank)
trainer.predict(module, iter([[]]))
Path(f"rank-{trainer.global_rank}").write_text(str({int(tensor.max()) for tensor in tensors}))
trainer.strategy.barrier()
"""
FAILING_SCRIPT = """
import threading
import time

import psutil
from pytorch_lightning import LightningModule

from g2lc.models.hardware import Hardware
from g2lc.lightning_modules.launch import interruptible, make_trainer


class Failing(LightningModule):
    def predict_step(self, batch):
        if self.global_rank == 0:
            raise OSError("the disk is full")
        time.sleep(30)


trainer = make_trainer(Hardware("cpu", 2), inference_mode=False, logger=False, enable_progress_bar=False)
try:
    with interruptible(trainer):
        trainer.predict(Failing(), iter([[]]))
except OSError:
    left = psutil.Process().children()
    for thread in threading.enumerate():
        if thread.name == "child-process-observer":  # Lightning's, which kills this process if it sees a dead rank
            thread.join()
    print("ranks left:", len(left))
"""


def test_each_rank_keeps_its_own_frozen_weights(hub, tmp_path):
    (tmp_path / "ranks.py").write_text(SCRIPT)
    environment = os.environ | {"OMP_NUM_THREADS": "1"}
    subprocess.run([sys.executable, "ranks.py", hub["llama"]], cwd=tmp_path, env=environment, check=True, timeout=200)
    assert [(tmp_path / f"rank-{rank}").read_text() for rank in (0, 1)] == ["{0}", "{1}"]


def test_the_other_ranks_end_when_the_first_fails_and_it_lives_to_tell(tmp_path):
    (tmp_path / "ranks.py").write_text(FAILING_SCRIPT)
    environment = os.environ | {"OMP_NUM_THREADS": "1"}
    done = subprocess.run(
        [sys.executable, "ranks.py"], cwd=tmp_path, env=environment, stdout=subprocess.PIPE, text=True, timeout=200
    )
    assert (done.returncode, done.stdout) == (0, "ranks left: 0\n")


def test_the_number_of_rows_in_a_batch_is_no_part_of_a_fingerprint(lm, tmp_path):
    def digests(config):
        options = Options(models=Models(lm=lm), config=config)
        job = Job(options, Engine(options.recipe("keywords"), ModelLoader()), {}, False)
        return Fingerprint(job, RowFile(tmp_path / "in.txt", "in.txt", "keywords", columns=Columns()), "").digests

    assert digests({}) == digests({"batch": 3}) != digests({"seed": 3})
