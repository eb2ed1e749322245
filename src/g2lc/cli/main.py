"""The `g2lc` command. Exit status: 0 all done, 1 some rows failed or did not pass, 2 nothing could start."""

import os
import signal
import sys
import warnings
from argparse import Namespace
from collections.abc import Sequence
from importlib import import_module

from g2lc import __version__
from g2lc.cli.style_arguments import style_parser
from g2lc.errors import G2LCError, RejectedError

# The module of each command's function. Only the one that runs is imported.
_MODULES = {
    "search": "search",  # for every task
    "verify": "verify",
    "check": "check",
    "fix": "fix",
    "serve": "serve",
    "data": "training",
    "train": "training",
    "evaluate": "evaluate",
    "judge": "evaluate",
    "human": "evaluate",
    "compare": "studies",
    "reproduce": "studies",
}


def _parsed(arguments: Sequence[str]) -> Namespace:
    if arguments and (alone := style_parser(arguments[0])):
        return alone.parse_args(arguments[1:])
    from g2lc.cli.arguments import make_parser

    parser = make_parser()
    options = parser.parse_args(arguments)
    if options.command is None and not options.version:
        parser.error("name a command")
    return options


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit status."""
    options = _parsed(sys.argv[1:] if arguments is None else arguments)
    if options.version:
        print(__version__)
        return 0
    if reconfigure := getattr(sys.stdout, "reconfigure", None):
        reconfigure(encoding="utf-8")
    warnings.formatwarning = lambda message, *place, **more: f"g2lc: {message}\n"
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)  # a plain `kill` stops as Ctrl-C does
    try:
        name = options.command if options.command in _MODULES else "search"
        return getattr(import_module(f"g2lc.cli.{_MODULES[name]}"), name)(options)
    except G2LCError as error:
        print(f"g2lc: {error}", file=sys.stderr)
        if isinstance(error, RejectedError):
            from g2lc.cli.display import REJECTED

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
