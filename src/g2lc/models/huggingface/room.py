"""Whether this machine has the disk and the memory for a model, checked before it is downloaded or converted."""

import json
import os
import shutil
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil

from g2lc.errors import ModelError
from g2lc.models.hardware import Precision
from g2lc.models.huggingface.hub import Download, in_words, locate
from g2lc.models.int8.cache import ModelCache
from g2lc.models.int8.llama_weights import LlamaShape
from g2lc.models.trained.folder import read_config
from g2lc.models.weight_files import weight_files
from g2lc.support import settings

_OWN_CGROUPS, _CGROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")


@dataclass(frozen=True)
class Needs:
    """What a model takes to run, in bytes. The estimates are low rather than high."""

    bits: int
    memory: float
    copy: float = 0  # on disk, for the weights in 8 bits

    @classmethod
    def of(cls, weights: int, config: Mapping[str, Any], precision: Precision) -> "Needs":
        """The needs of a model whose weight files hold so many bytes."""
        count = _weight_count(weights, config)
        if not _runs_in_8_bits(config, precision):
            return cls(16, 2 * count) if precision == 16 else cls(32, 4 * count)
        shape = _shape(config)
        copy = count * (0.75 if shape and shape.bits == 6 else 1) + min(0.2 * count, 1e9)  # with the word vectors
        return cls(8, copy + min(0.25 * count, 8e8), copy)  # with PyTorch, the activations and the KV cache


def gpu_memory(name: str, precision: Precision) -> float:
    """The bytes that a model takes on a GPU, with one row's KV cache and backward pass. Downloads no weights."""
    try:
        weights, config = _sizes(locate(name, _stop))
    except _NotDownloadedError as stopped:
        _, weights, config = stopped.args[0]
    needs = Needs.of(weights, config, precision)
    return (needs.copy or needs.memory) + min(0.4 * _weight_count(weights, config), 1.2e9)


class _NotDownloadedError(ModelError):
    """Stops a download, and carries what is known of it."""


def _stop(download: Download) -> None:
    raise _NotDownloadedError(download)


def _sizes(place: Path) -> tuple[int, Mapping[str, Any]]:
    """The bytes of a model's weight files, and its config."""
    return sum(file.stat().st_size for file in weight_files(place)), read_config(place) if place.is_dir() else {}


def _weight_count(weights: int, config: Mapping[str, Any]) -> float:
    stored = config.get("dtype") or config.get("torch_dtype")
    return weights / (2 if stored in ("float16", "bfloat16") else 4)


def _shape(config: Mapping[str, Any]) -> LlamaShape | None:
    with suppress(KeyError, TypeError):  # loading will say what is wrong with the config
        return LlamaShape.of(config)
    return None


def _runs_in_8_bits(config: Mapping[str, Any], precision: Precision) -> bool:
    """Under "auto", a causal model does so only on our own network."""
    if precision != "auto":
        return precision == 8
    return "CausalLM" not in str(config.get("architectures")) or _shape(config) is not None


@dataclass(frozen=True)
class RoomCheck:
    """Raises `ModelError` where the model `name` cannot run here. With a `task`, it names a recipe that is smaller."""

    name: str
    precision: Precision
    task: str | None = None

    def before_download(self, download: Download) -> None:
        from huggingface_hub import constants

        needs = Needs.of(download.weights, download.config, self.precision)
        self._check(needs, download.missing, Path(constants.HF_HUB_CACHE).expanduser())

    def before_loading(self, place: Path) -> None:
        """A model that is converted already is mapped from its files, and so is never refused."""
        needs = Needs.of(*_sizes(place), self.precision)
        is_converted = needs.copy and place.is_dir() and (ModelCache(self.name, place).folder / "index.json").exists()
        if not is_converted:
            self._check(needs)

    def _check(self, needs: Needs, download: int = 0, downloads: Path | None = None) -> None:
        memory = total_memory()
        lacks = _lack_of_disk(download, downloads, needs.copy)
        if needs.memory > memory:
            wanted = f"about {in_words(needs.memory)} of memory in {needs.bits} bits"
            can_round = needs.bits > 8 and ".gguf" not in self.name
            share = "a third" if needs.bits == 32 else "three quarters"
            less = f" (`--precision 8` needs about {share})" if can_round else ""
            lacks.append(f"{wanted}{less}, and this machine has {in_words(memory)}")
        if lacks:
            raise ModelError(f"{self.name} needs {'; it also needs '.join(lacks)}{self._advice()}")

    def _advice(self) -> str:
        recipe = f"{self.task}-fast"
        if recipe not in settings.shipped("search") or f'"{self.name}"' in json.dumps(settings.read(recipe, "search")):
            return ""
        return f"; use a smaller model, as `--config {recipe}` does"


def _lack_of_disk(download: int, downloads: Path | None, copy: float) -> list[str]:
    """What is missing on each disk that the download and the copy in 8 bits go to."""
    from huggingface_hub import constants

    parts = [(_nearest(downloads), download, "to download")] if downloads and download else []
    copies = _nearest(Path(constants.HF_ASSETS_CACHE).expanduser())
    if copy and os.access(copies, os.W_OK):  # or else it is converted in memory
        parts.append((copies, int(copy), "for its copy in 8 bits"))
    by_disk = defaultdict(list)
    for part in parts:
        by_disk[part[0].stat().st_dev].append(part)
    lacks = []
    for here in by_disk.values():
        folder = here[0][0]
        total, free = sum(size for _, size, _ in here), shutil.disk_usage(folder).free
        if total > free:
            uses = " and ".join(f"{in_words(size)} {use}" for _, size, use in here)
            lacks.append(f"disk space, {uses}, and {folder} has {in_words(free)} free (HF_HOME names another place)")
    return lacks


def _nearest(folder: Path) -> Path:
    """The folder, or the nearest above it that exists."""
    return next(path for path in (folder, *folder.absolute().parents) if os.path.exists(path))  # noqa: PTH110


def total_memory() -> int:
    """The bytes of memory that this process may have: the machine's, or its container's limit.

    What other programs use is not taken off, since they can be swapped out. Swap is not added, since every step of a
    search reads all the weights.
    """
    return min([psutil.virtual_memory().total, *_cgroup_limits()])


def _cgroup_limits() -> list[int]:
    """The memory limits of this process's control group and those above it, in versions 1 and 2. psutil has none."""
    try:
        lines = _OWN_CGROUPS.read_text().splitlines()
    except OSError:
        return []
    files = {"": (_CGROUPS, "memory.max"), "memory": (_CGROUPS / "memory", "memory.limit_in_bytes")}
    limits = []
    for line in lines:
        _, controller, path = line.split(":", 2)
        if controller in files:
            root, file = files[controller]
            group = Path(path.lstrip("/"))
            for folder in (group, *group.parents):
                with suppress(OSError, ValueError):  # no such file, or "max"
                    limits.append(int((root / folder / file).read_text()))
    return limits
