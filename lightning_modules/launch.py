"""Makes the Trainers of training and of search alike."""

import logging
import os
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any

import torch
from pytorch_lightning import Trainer
from pytorch_lightning.plugins.environments import (
    ClusterEnvironment,
    LightningEnvironment,
    LSFEnvironment,
    MPIEnvironment,
    SLURMEnvironment,
    TorchElasticEnvironment,
)
from pytorch_lightning.strategies import DDPStrategy

from g2lc.errors import ConfigError, first_line
from g2lc.models.hardware import Hardware

# Advice about choices that are made on purpose here.
_ADVICE = (
    r".*(does not have many workers|exists and is not empty|before the epoch ended|LeafSpec|but not used|Detected Keyb)"
    r"|.*in eval mode at the start"
)
_MPI_VARIABLES = ("OMPI_COMM_WORLD_SIZE", "PMI_RANK", "PMIX_RANK", "MV2_COMM_WORLD_SIZE")  # each mpirun sets one
_SEARCH_TIMEOUT = timedelta(days=14)  # a rank may end its rows days before another does
_TRAINING_TIMEOUT = timedelta(hours=2)  # the longest wait is at the start, while other ranks read the data


def _cluster(hardware: Hardware) -> ClusterEnvironment:
    """Return the environment that started this process.

    Left to choose, Lightning would probe for MPI, which raises where mpi4py is installed without an MPI library.
    """
    if TorchElasticEnvironment.detect():
        return TorchElasticEnvironment()
    if SLURMEnvironment.detect():
        return _slurm_cluster(hardware)
    if LSFEnvironment.detect():
        return LSFEnvironment()
    if any(name in os.environ for name in _MPI_VARIABLES) and _is_one_of_several_mpi_ranks():
        return MPIEnvironment()
    return LightningEnvironment()


def _is_one_of_several_mpi_ranks() -> bool:
    try:
        return MPIEnvironment.detect()
    except RuntimeError as error:
        raise ConfigError(f"MPI started this process, but mpi4py cannot load it ({first_line(error)})") from None


def _slurm_cluster(hardware: Hardware) -> ClusterEnvironment:
    """SLURM's tasks are the ranks only if `srun` has started one for each device. Otherwise Lightning starts them."""
    tasks = int(os.environ["SLURM_NTASKS"]) if "SLURM_STEP_ID" in os.environ else 1
    if tasks > 1 and (hardware.devices == "auto" or tasks == hardware.devices * hardware.nodes):
        return SLURMEnvironment(auto_requeue=False)  # the same command resumes
    if tasks > 1 and "NODE_RANK" not in os.environ:
        raise ConfigError(f"srun has started {tasks} tasks, so --devices times --nodes must be {tasks}")
    return LightningEnvironment()


def _strategy(hardware: Hardware, cluster: ClusterEnvironment, is_search: bool) -> DDPStrategy | str:
    """Choose DDP where the run has several processes, and else Lightning's strategy for one device."""
    processes = hardware.processes()
    if hardware.devices == "auto":
        processes = max(processes, cluster.world_size())
    if processes == 1:
        return "auto"
    if hasattr(sys, "ps1") or sys.flags.interactive:
        raise ConfigError(f"{processes} processes cannot be started from a notebook; run a script, or pass devices=1")
    if is_search:
        # Its ranks exchange no tensors. Unlike NCCL, gloo waits off the card, and notices a rank that has died.
        return DDPStrategy(process_group_backend="gloo", timeout=_SEARCH_TIMEOUT)
    backend = None if torch.distributed.is_nccl_available() else "gloo"  # Windows has no NCCL
    return DDPStrategy(process_group_backend=backend, timeout=_TRAINING_TIMEOUT)


def make_trainer(hardware: Hardware, inference_mode: bool = True, **options: Any) -> Trainer:
    """Make a quiet Lightning Trainer on this hardware. One without `inference_mode` is for a search."""
    for name in ("pytorch_lightning", "lightning_fabric"):
        logging.getLogger(name).setLevel(logging.WARNING)
    warnings.filterwarnings("ignore", _ADVICE)
    cluster = _cluster(hardware)
    return Trainer(
        strategy=_strategy(hardware, cluster, is_search=not inference_mode),
        **hardware.trainer_options(),
        plugins=cluster,
        inference_mode=inference_mode,
        default_root_dir=os.devnull,  # under SLURM, Lightning would load any `hpc_ckpt_*.ckpt` that it found there
        use_distributed_sampler=False,  # our data modules shard by themselves
        enable_model_summary=False,
        **options,
    )


@contextmanager
def interruptible(trainer: Trainer) -> Iterator[None]:
    """End the ranks that this process has started if the block fails, and raise KeyboardInterrupt for Ctrl-C.

    Lightning leaves those ranks running after an error, and answers Ctrl-C by ending the process.
    """
    try:
        yield
    except BaseException as error:
        _end_other_ranks(trainer)
        if isinstance(error, SystemExit) and trainer.interrupted:
            raise KeyboardInterrupt from None
        raise


def _end_other_ranks(trainer: Trainer) -> None:
    watched = getattr(trainer.strategy.launcher, "procs", [])
    ranks = list(watched)
    watched.clear()  # Lightning kills this process if one in that list dies, and the error would never be shown
    for rank in ranks:
        rank.kill()
    for rank in ranks:
        rank.wait()
