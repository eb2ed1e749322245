"""The `g2lc` command. Exit status: 0 all done, 1 some rows failed, 2 nothing could start."""

import os
import signal
import sys
import warnings
from argparse import Namespace
from collections.abc import Sequence

from g2lc import __version__, api
from g2lc.cli import evaluate, house_style, studies
from g2lc.cli.arguments import make_parser
from g2lc.cli.display import REJECTED
from g2lc.cli.search import search
from g2lc.cli.serve import serve
from g2lc.data.training.fetching import fetch
from g2lc.errors import G2LCError, RejectedError


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit status."""
    parser = make_parser()
    options = parser.parse_args(arguments)
    if options.version:
        print(__version__)
        return 0
    if options.command is None:
        parser.error("name a command")
    if reconfigure := getattr(sys.stdout, "reconfigure", None):
        reconfigure(encoding="utf-8")
    warnings.formatwarning = lambda message, *place, **more: f"g2lc: {message}\n"
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)  # a plain `kill` stops as Ctrl-C does
    try:
        return _COMMANDS.get(options.command, search)(options)
    except G2LCError as error:
        print(f"g2lc: {error}", file=sys.stderr)
        if isinstance(error, RejectedError):
            print(f"g2lc: {REJECTED}: {error.rejected}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        resumes = options.command in ("fix", "data", "train", "compare", "reproduce") or getattr(
            options, "output", None
        )
        print(f"\ng2lc: interrupted{'; the same command goes on from here' if resumes else ''}", file=sys.stderr)
        return 130
    except BrokenPipeError:  # the reader, such as `head`, has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except OSError as error:  # such as a full disk behind standard output
        print(f"g2lc: {error.filename or 'cannot write the results'}: {error.strerror}", file=sys.stderr)
        if error.filename is None and sys.stdout is sys.__stdout__:
            os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        return 2
    finally:
        signal.signal(signal.SIGTERM, before)


def _data(options: Namespace) -> int:
    fetch(options.out.expanduser(), options.mirror and options.mirror.expanduser())
    return 0


def _train(options: Namespace) -> int:
    arguments = {name: value for name, value in vars(options).items() if name not in ("command", "version")}
    scores = api.train(**arguments)
    for name, score in scores.items():
        print(f"{name} {score:.4g}")
    return 0


_COMMANDS = {
    "check": house_style.check,
    "fix": house_style.fix,
    "serve": serve,
    "data": _data,
    "train": _train,
    "evaluate": evaluate.evaluate,
    "judge": evaluate.judge,
    "human": evaluate.human,
    "compare": studies.compare,
    "reproduce": studies.reproduce,
}
