"""The flags that several commands share, and what they say."""

from argparse import ArgumentTypeError, Namespace
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, get_args

from g2lc import settings
from g2lc.constraints.cells import split_cell
from g2lc.hardware import Hardware, Precision

if TYPE_CHECKING:
    from g2lc.recipe import Options


def encoding(name: str) -> str:
    try:
        "a".encode(name)
    except LookupError:
        raise ArgumentTypeError(f"there is no text encoding named {name!r}") from None
    return name


def add_models(add: Any) -> None:
    add("--lm", metavar="MODEL", help="language model: a folder or a Hugging Face name")
    add("--backward-lm", metavar="MODEL", help="backward language model, for CGMH, UPSA and the B/F methods")
    add("--generator", metavar="MODEL", help="a trained generator or VAE, or a model that takes a prompt")
    add("--recognizer", metavar="MODEL", help="entailment or paraphrase classifier")


def add_precision(add: Any, default: str) -> None:
    add(
        "--precision", type=lambda text: int(text) if text.isdecimal() else text, choices=get_args(Precision),
        help=f"the arithmetic of pretrained models; auto is the fastest that is accurate (default: {default})",
    )  # fmt: skip


def add_recipe(add: Any) -> None:
    add("--config", metavar="RECIPE", help="a shipped recipe's name or a YAML file, laid over the default")
    add("--seed", type=int, metavar="N")


def run_options(given: Namespace) -> "tuple[Options, Hardware]":
    """What the flags say of the search, and of the devices."""
    from g2lc.models.roles import Models
    from g2lc.recipe import Options

    models = Models(given.lm, given.backward_lm, given.generator, given.recognizer)
    chosen = {
        name: getattr(given, name, None) for name in ("method", "config", "steps", "seed", "precision", "classifier")
    }
    devices = {name: getattr(given, name, None) for name in ("accelerator", "devices", "nodes")}
    devices = {name: value for name, value in devices.items() if value is not None}
    return Options(models=models, **chosen), settings.build(Hardware, devices)


def avoided(arguments: Sequence[str]) -> list[Any]:
    """The phrases of `--avoid`. An argument may be a list with commas."""
    return [word for text in arguments for word in (split_cell(text) if "," in text or ";" in text else []) or [text]]
