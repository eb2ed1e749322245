"""Makes the Trainers of training and of search alike."""

import logging
import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any

from pytorch_lightning import Trainer
from pytorch_lightning.plugins.environments import (
    ClusterEnvironment,
    LightningEnvironment,
    SLURMEnvironment,
    TorchElasticEnvironment,
)
from pytorch_lightning.strategies import DDPStrategy

from g2lc.errors import ConfigError
from g2lc.hardware import Hardware

# Advice about choices that are made on purpose here.
_ADVICE = (
    r".*(does not have many workers|exists and is not empty|before the epoch ended|LeafSpec|but not used|Detected Keyb)"
    r"|.*in eval mode at the start"
)


def _cluster(hardware: Hardware) -> ClusterEnvironment | None:
    """SLURM's tasks are the ranks only if `srun` has started one for each device. Otherwise Lightning starts them."""
    if not SLURMEnvironment.detect() or TorchElasticEnvironment.detect():
        return None
    tasks = int(os.environ["SLURM_NTASKS"]) if "SLURM_STEP_ID" in os.environ else 1
    if tasks > 1 and (hardware.devices == "auto" or tasks == hardware.devices * hardware.nodes):
        return SLURMEnvironment(auto_requeue=False)  # the same command resumes
    if tasks > 1 and "NODE_RANK" not in os.environ:
        raise ConfigError(f"srun has started {tasks} tasks, so --devices times --nodes must be {tasks}")
    return LightningEnvironment()


def make_trainer(hardware: Hardware, **options: Any) -> Trainer:
    """A quiet Lightning Trainer on this hardware."""
    for name in ("pytorch_lightning", "lightning_fabric"):
        logging.getLogger(name).setLevel(logging.WARNING)
    warnings.filterwarnings("ignore", _ADVICE)
    alone = hardware.devices == 1 and hardware.nodes == 1
    return Trainer(
        # A rank of a search may end its rows days before another does.
        strategy="auto" if alone else DDPStrategy(timeout=timedelta(days=14)),
        **hardware.trainer_options(),
        plugins=_cluster(hardware),
        default_root_dir=os.devnull,  # under SLURM, Lightning would load any `hpc_ckpt_*.ckpt` that it found there
        use_distributed_sampler=False,  # our data modules shard by themselves
        enable_model_summary=False,
        **options,
    )


@contextmanager
def interruptible(trainer: Trainer) -> Iterator[None]:
    """Lightning answers Ctrl-C by ending the process. Raise KeyboardInterrupt, as Python does."""
    try:
        yield
    except SystemExit:
        if trainer.interrupted:
            raise KeyboardInterrupt from None
        raise
