"""The stages in their order. Run as a program, it carries out one of them."""

import gc
import platform
import sys
from importlib import import_module
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

from gpu.run import Run

MACHINE = "machine"
MACHINE_FILE = "machine.txt"


class Stage(NamedTuple):
    """A function of this package, the arguments that come before its `Run`, and its share of the time."""

    seconds: int
    function: str
    arguments: tuple[str, ...] = ()


STAGES = {
    MACHINE: Stage(25, "stages.describe_machine"),
    "train-lm": Stage(45, "training.train", ("lm",)),
    "train-recognizer": Stage(35, "training.train", ("recognizer",)),
    "train-generator": Stage(35, "training.train", ("generator",)),
    "target": Stage(125, "searching.target"),
    "random-weights": Stage(35, "random_weights.write"),
    "tests": Stage(75, "testing.run_tests"),
    **{
        f"{task}-{method}": Stage(20, "searching.trained", (task, method))
        for task in ("keywords", "paraphrase")
        for method in ("g2lc-paper", "cgmh", "g2lc")
    },
    "defaults": Stage(85, "searching.defaults"),
}


def describe_machine(run: Run) -> None:
    """Write down the device and the versions. Raise if a GPU is needed and there is none."""
    import torch

    from g2lc.models.hardware import Hardware

    device = f"a CPU ({platform.machine()}), with every model and run shrunken"
    if not run.shrink:
        if Hardware().device() != "cuda":
            raise RuntimeError("there is no CUDA GPU that works; ARGS=--shrink tries the stages on a CPU")
        card = torch.cuda.get_device_properties(0)
        device = f"{card.name}, {card.total_memory / 2**30:.0f} GiB"
    versions = ", ".join(f"{name} {version(name)}" for name in ("torch", "pytorch-lightning", "transformers"))
    description = f"Machine: {device}; Python {platform.python_version()}, {versions}"
    (run.scratch / MACHINE_FILE).write_text(description, encoding="utf-8")


def carry_out(name: str, run: Run) -> None:
    """Import only what this stage needs, and run it."""
    stage = STAGES[name]
    module, _, function = stage.function.partition(".")
    getattr(import_module(f"gpu.{module}"), function)(*stage.arguments, run)


def main() -> None:
    gc.set_threshold(200_000)  # as the `g2lc` command does
    name, data, scratch, size, deadline = sys.argv[1:]
    run = Run(Path(data), Path(scratch), size == "shrunken", float(deadline))
    try:
        carry_out(name, run)
    except Exception as error:
        summary = f"{type(error).__name__}: {error}".splitlines()[0]
        (run.scratch / f"{name}.error").write_text(summary, encoding="utf-8")
        raise
    gc.freeze()  # or the libraries' objects are all swept on the way out


if __name__ == "__main__":
    main()
