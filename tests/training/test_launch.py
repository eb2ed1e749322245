"""The Trainer that each kind of hardware gets, and the recipe and the optimiser that training runs with."""

import sys
from types import SimpleNamespace

import pytest
import torch
from faked_gpu import fake_cuda
from pytorch_lightning.plugins.environments import MPIEnvironment

import g2lc
from g2lc.lightning_modules import launch
from g2lc.lightning_modules.language_model import LanguageModelModule
from g2lc.lightning_modules.launch import make_trainer
from g2lc.lightning_modules.trainable import Schedule
from g2lc.models.hardware import Hardware
from g2lc.models.networks.lstm import LstmShape
from g2lc.recipe import TRAINABLE
from g2lc.support import settings


@pytest.fixture
def no_mpi_library(monkeypatch):
    def detect():
        raise RuntimeError("cannot load MPI library")

    monkeypatch.setattr(MPIEnvironment, "detect", detect)


@pytest.mark.parametrize("devices", [1, 2])
def test_mpi_is_probed_only_under_mpirun(no_mpi_library, devices, monkeypatch):
    assert make_trainer(Hardware("cpu", devices), logger=False).world_size == devices
    monkeypatch.setenv("OMPI_COMM_WORLD_SIZE", "2")
    with pytest.raises(g2lc.ConfigError, match="mpi4py cannot load it"):
        make_trainer(Hardware("cpu", devices), logger=False)


def test_the_ranks_of_torchrun_are_kept(no_mpi_library, monkeypatch):
    for name, value in {"TORCHELASTIC_RUN_ID": "run", "WORLD_SIZE": "2", "RANK": "0", "LOCAL_RANK": "0"}.items():
        monkeypatch.setenv(name, value)
    environment = make_trainer(Hardware("cpu", 2), logger=False).strategy.cluster_environment
    assert environment.creates_processes_externally and type(environment).__name__ == "TorchElasticEnvironment"


@pytest.fixture
def strategy_on(monkeypatch):
    """Gives the strategy that Lightning is asked for on so many faked cards, under `devices: auto`."""
    monkeypatch.setattr(launch, "Trainer", lambda strategy, **options: strategy)
    monkeypatch.setattr("g2lc.models.hardware._fault_of", lambda card: "")

    def strategy(cards, **options):
        fake_cuda(monkeypatch, cards=cards)
        return make_trainer(Hardware("gpu", "auto"), **options)

    return strategy


def test_one_device_takes_no_ddp_and_so_works_in_a_notebook(strategy_on, monkeypatch):
    monkeypatch.setattr(sys, "ps1", ">>> ", raising=False)
    assert strategy_on(1) == make_trainer(Hardware("cpu", "auto")) == "auto"
    with pytest.raises(g2lc.ConfigError, match="2 processes cannot be started from a notebook"):
        strategy_on(2)


@pytest.mark.parametrize(("has_nccl", "backend"), [(True, None), (False, "gloo")])
def test_a_search_takes_gloo_and_training_takes_nccl_where_there_is_one(strategy_on, has_nccl, backend, monkeypatch):
    monkeypatch.setattr(torch.distributed, "is_nccl_available", lambda: has_nccl)
    assert strategy_on(2, inference_mode=False).process_group_backend == "gloo"
    assert strategy_on(2).process_group_backend == backend


@pytest.mark.parametrize(("precision", "fused"), [("32-true", True), ("bf16-mixed", None), ("16-mixed", None)])
def test_the_optimiser_is_fused_or_else_left_to_pick_its_fastest_kernels(precision, fused):
    module = LanguageModelModule(10, LstmShape(width=4), Schedule(steps=1))
    module.trainer = SimpleNamespace(precision=precision)
    defaults = module.configure_optimizers().defaults
    assert defaults["fused"] is fused and defaults["foreach"] is None


@pytest.fixture
def values_of(monkeypatch, tmp_path):
    """Gives the recipe that `g2lc.train` would run, on a machine with a GPU."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("g2lc.research.training.fit.train_model", lambda kind, values, *others: values)
    monkeypatch.setattr(Hardware, "device", lambda self: "cuda")
    return g2lc.train


@pytest.mark.parametrize("kind", TRAINABLE)
@pytest.mark.parametrize("device", ["cpu", "gpu"])
@pytest.mark.parametrize("data", [None, "corpus"])
def test_a_named_recipe_keeps_its_own_budget(values_of, kind, device, data):
    name = f"{kind}-{device}"
    own = settings.read(name, "train")["schedule"]
    for config in (name, {"base": name}):
        found = values_of(kind, data, config=config)["schedule"]
        assert (found.get("minutes"), found.get("steps")) == (own.get("minutes"), own.get("steps"))


@pytest.mark.parametrize(
    ("data", "schedule", "budget"),
    [
        ("corpus", {"steps": 9}, (None, 9)),
        (None, {"minutes": 9}, (9, None)),
        ("corpus", {"minutes": 3, "steps": 9}, (3, 9)),
        ("corpus", {"warmup_steps": 9}, (20, None)),
    ],
)
def test_a_budget_of_ones_own_replaces_the_default_one(values_of, data, schedule, budget):
    found = values_of("lm", data, config={"schedule": schedule})["schedule"]
    assert (found.get("minutes"), found.get("steps")) == budget
