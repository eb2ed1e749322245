"""Runs a `g2lc` command or a Python example in this process, and keeps the loaded models for the next one."""

import functools
import os
import sys
import tempfile
import traceback
import warnings
from contextlib import chdir, contextmanager
from pathlib import Path
from unittest import mock

_MODELS_KEPT = 4


def run_command(arguments, folder, environment, streams):
    """Run `g2lc` on the three files in `streams` as its standard streams, and return its exit status."""
    from g2lc.cli.main import main

    with _as_a_new_process(folder, environment, streams):
        try:
            return main(arguments)
        except SystemExit as stop:  # from argparse
            return stop.code or 0
        except Exception:
            traceback.print_exc()
            return 70  # no example expects this status


def run_python(source, mode, namespace, folder, environment):
    """Run Python code, and return what it printed to standard output. `mode` is that of `compile`.

    An exception is part of the output, in the form that a doctest shows it.
    """
    with tempfile.NamedTemporaryFile() as output:
        streams = [os.devnull, output.name, os.devnull]
        with _as_a_new_process(folder, environment, streams), mock.patch("sys.path", [str(folder), *sys.path]):
            try:
                exec(compile(source, "<example>", mode), namespace)
            except Exception as error:
                print("Traceback (most recent call last):\n  ...")
                print("".join(traceback.format_exception_only(error)), end="")
        return output.read().decode()


def forget_modules_in(folder):
    """Drop the modules that were imported from a page's folder, since another page may use the same names."""
    for name, module in list(sys.modules.items()):
        file = getattr(module, "__dict__", {}).get("__file__")
        if isinstance(file, str) and file.startswith(str(folder)):
            del sys.modules[name]


@contextmanager
def _as_a_new_process(folder, environment, streams):
    _share_models()
    with warnings.catch_warnings():
        pass  # this makes Python forget which warnings it has shown
    with chdir(folder), mock.patch.dict(os.environ, environment, clear=True), _redirected(*streams):
        yield


@contextmanager
def _redirected(stdin, stdout, stderr):
    """Point the standard streams at files. It is done by descriptor, so that it holds for libraries too."""
    sys.stdout.flush()
    sys.stdout.reconfigure(line_buffering=True)  # as on a terminal, so that the two streams interleave
    saved = {descriptor: os.dup(descriptor) for descriptor in (1, 2)}
    with Path(stdin).open() as source, Path(stdout).open("a") as output, Path(stderr).open("a") as errors:
        os.dup2(output.fileno(), 1)
        os.dup2(errors.fileno(), 2)
        try:
            with mock.patch("sys.stdin", source):
                yield
        finally:
            sys.stdout.flush()
            sys.stderr.flush()
            for descriptor, copy in saved.items():
                os.dup2(copy, descriptor)
                os.close(copy)


def _share_models():
    """Make the loader keep pretrained models. It waits until an example has imported it, since many need no PyTorch."""
    loader = sys.modules.get("g2lc.models.loader")
    if loader is not None and not hasattr(loader.load_pretrained, "cache_info"):
        loader.load_pretrained = functools.lru_cache(_MODELS_KEPT)(loader.load_pretrained)
