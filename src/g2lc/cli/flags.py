"""The flags that several commands share, and what they say."""

import os
from argparse import Action, ArgumentError, ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

from g2lc.errors import ConfigError
from g2lc.models.hardware import Hardware, Precision
from g2lc.support import settings
from g2lc.support.files import expanded
from g2lc.support.retired_settings import find_retired
from g2lc.text.cells import split_bans

if TYPE_CHECKING:
    from g2lc.models.chat.writer import ChatWriter
    from g2lc.recipe import Options


class _Once(Action):
    """Stores a flag's value. A second value is refused, since it would silently replace the first."""

    def __call__(self, parser: ArgumentParser, namespace: Namespace, values: Any, flag: str | None = None) -> None:
        assert isinstance(parser, Parser)
        if parser.values_given.setdefault(self.dest, values) != values:
            raise ArgumentError(self, "is given twice, with different values")
        setattr(namespace, self.dest, values)


class Parser(ArgumentParser):
    """A parser that takes no abbreviation, and no flag twice unless its values add up."""

    def __init__(self, prog: str, **options: Any) -> None:
        super().__init__(prog, allow_abbrev=False, **options)
        self.register("action", None, _Once)
        self.values_given: dict[str, Any] = {}

    def parse_known_args(self, args: Any = None, namespace: Any = None) -> Any:
        self.values_given = {}
        return super().parse_known_args(args, namespace)


def add_show_rules(add: Any) -> None:
    add("--show-rules", action="store_true", help="print the rules as they were understood, and stop")


def encoding(name: str) -> str:
    try:
        "a".encode(name)
    except LookupError:
        raise ArgumentTypeError(f"there is no text encoding named {name!r}") from None
    return name


def add_models(add: Any) -> None:
    add("--lm", metavar="MODEL", help="language model: a folder or a Hugging Face name")
    add("--backward-lm", metavar="MODEL", help="backward language model, for CGMH, UPSA and the B/F methods")
    add(
        "--generator",
        metavar="MODEL",
        help="a trained generator or VAE, a model that takes a prompt, or file.py:function",
    )
    add("--recognizer", metavar="MODEL", help="entailment or paraphrase classifier")


def add_server(add: Any) -> None:
    add("--server", metavar="URL", help="an OpenAI-compatible server, whose model --generator names, writes the drafts")
    add("--concurrency", type=int, metavar="N", help="calls at once (default: 16 of a server, and 1 of a function)")
    add("--timeout", type=float, metavar="S", help="the seconds after which a call of the server is given up")


def function_or_text(argument: str, what: str) -> Any:
    """Return the function that an argument `file.py:function` names, and any other argument as it is."""
    file, _, name = argument.rpartition(":")
    if not (file.endswith(".py") and name.isidentifier()):
        return argument
    from g2lc.support.plugins import imported

    function = imported(argument, what)
    if not callable(function):
        raise ConfigError(f"the {what} {argument} is not a function")
    return function


def add_precision(add: Any, default: str) -> None:
    add(
        "--precision", type=lambda text: int(text) if text.isdecimal() else text, choices=get_args(Precision),
        help=f"the arithmetic of pretrained models; auto is the fastest that is accurate (default: {default})",
    )  # fmt: skip


def add_recipe(add: Any) -> None:
    add("--config", metavar="RECIPE", help="a shipped recipe's name or a YAML file, laid over the default")
    add("--seed", type=int, metavar="N")


def output_file(given: Namespace) -> Path | None:
    """Return the file that `--output` names, or None for standard output."""
    name = getattr(given, "output", None)
    if name in (None, "-", "/dev/stdout"):
        return None
    return expanded(name)


def run_options(given: Namespace) -> "tuple[Options, Hardware]":
    """Return what the flags say of the search, and of the devices."""
    from g2lc.models.roles import Models
    from g2lc.recipe import Options
    from g2lc.tasks.registry import TASKS

    names = _values_of(given, "lm", "backward_lm", "generator", "recognizer")
    writer = _writer(given) if hasattr(given, "server") else None
    if writer:
        del names["generator"]
    models = Models(**names)
    chosen = _values_of(given, "method", "config", "steps", "seed", "precision", "classifier")
    options = Options(models=models, writer=writer, **chosen)
    if any(find_retired(options.configured())):
        options = replace(options, resumes=_resumes(given))
    if given.command in TASKS:
        options.refuse_unused_models(given.command)
    hardware = settings.build(Hardware, _values_of(given, "accelerator", "devices", "nodes"))
    return options, hardware


def _writer(given: Namespace) -> "ChatWriter | None":
    """Return the server's model or the function that the flags name, if they name either."""
    from g2lc.models.chat.choice import chosen_writer

    generator = given.generator
    if generator and given.server is None:
        generator = function_or_text(generator, "generator")
    return chosen_writer(given.server, generator, given.concurrency, given.timeout)


def _values_of(given: Namespace, *names: str) -> dict[str, Any]:
    """Return the value of each of these flags that the command has and was given."""
    return {name: getattr(given, name) for name in names if getattr(given, name, None) is not None}


def _resumes(given: Namespace) -> bool:
    """Return whether the command takes up a stored run."""
    output = output_file(given)
    if output is None or given.overwrite:
        return False
    from g2lc.runs.destination import holds_a_run  # it imports PyTorch

    return holds_a_run(output)


def names_a_file(argument: str) -> bool:
    """Whether an argument is the name of a file that is there, and no ordinary word."""
    return (
        bool(Path(argument).suffix or "/" in argument) and any(map(str.isalnum, argument)) and os.path.lexists(argument)
    )


def avoided(arguments: Sequence[str]) -> list[Any]:
    """The phrases of `--avoid`. An argument may be a list with commas or lines."""
    for name in filter(names_a_file, arguments):
        raise ConfigError(
            f"--avoid takes words, and {name} is a file. Name a document before --avoid, and a list of bans with "
            f"--glossary; to ban the name itself, write '\"{name}\"'"
        )
    return [item for text in arguments for item in split_bans(text)]
