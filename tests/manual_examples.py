"""Runs the examples on pages of the manual, and checks the output that they show.

    python tests/manual_examples.py [--update] PAGE...

CONTRIBUTING.md says how to write an example.
"""

import argparse
import gc
import re
import sys
import tempfile
import textwrap
import time
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path

from manual_in_process import forget_modules_in, run_python
from manual_outputs import matches, readable
from manual_pages import SERVER, TEXT_VARIES, TRAINED, Example, PageError, read_examples, with_outputs
from manual_shell import Shell
from manual_training import brief_training
from stand_in_server import StandIn

_DEFAULT_PORT = "8000"  # of `g2lc serve`
_IN_BACKGROUND = re.compile(r"(?<!&)&\s*(#.*)?$")
_TRAINS = re.compile(r"\b(g2lc[ .]train|make train-)")
_MODEL_SERVER = re.compile(r"https?://[\w.:-]+/v1(?![/\w])")
_LOCAL_ADDRESS = re.compile(r"\b(localhost|127\.0\.0\.1):(\d+)")


@dataclass(frozen=True)
class Outcome:
    """What an example did."""

    example: Example
    status: int
    printed: str

    @property
    def has_right_output(self):
        return matches(self.example.shown, self.printed, self.example.marker) and not self._raised_unexpectedly()

    @property
    def has_right_status(self):
        return self.status == self.example.status

    @property
    def can_be_filled_in(self):
        """Whether the page may show this output. That of a stand-in is not what a user would get."""
        return self.example.kind in ("command", "doctest") and not self.example.marker

    def describe(self, page):
        """Return a report of what the page shows and what happened."""
        lines = [f"{page}:{self.example.line + 1}:", textwrap.indent(self.example.source.rstrip(), "    ")]
        if not self.has_right_status:
            lines.append(f"  exits with {self.status}, not {self.example.status}")
        lines += ["  shown:", textwrap.indent(self.example.shown.rstrip() or "(nothing)", "    ")]
        lines += ["  printed:", textwrap.indent(self.printed or "(nothing)", "    ")]
        if self.example.marker == SERVER:
            lines.append("  The stand-in server answers every call with the last line that the example shows.")
        return "\n".join(lines)

    def _raised_unexpectedly(self):
        return "Traceback (most recent" in self.printed and "Traceback (most recent" not in self.example.shown


class PageRun:
    """The state that the examples of one page share: a shell, a Python namespace and the servers."""

    def __init__(self, shell, model_server):
        self._shell = shell
        self._model_server = model_server
        self._namespace = {"__name__": "__main__"}
        self._service_ports = {}  # the real port of each service, by the one that the page shows

    def run(self, example):
        """Run one example, and return its outcome."""
        if example.kind == "file":
            file = self._shell.folder / example.title
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(example.source, encoding="utf-8")
            return Outcome(example, 0, "")

        self._model_server.answer = _last_line(example.shown)
        source = self._with_real_addresses(example)
        if example.kind != "command":
            mode = "single" if example.kind == "doctest" else "exec"
            status = 0
            printed = run_python(source, mode, self._namespace, self._shell.folder, self._shell.environment)
        elif _IN_BACKGROUND.search(source):
            status = 0
            printed = self._start_service(_IN_BACKGROUND.sub("", source))
        else:
            status, printed = self._shell.run(source)
        return Outcome(example, status, self._as_on_the_page(readable(printed)))

    def _start_service(self, command):
        port, printed = self._shell.start_service(command)
        if port is None:
            raise PageError(f"`{command.strip()}` started no service, and printed: {printed}")
        named = re.search(r"--port (\d+)", command)
        self._service_ports[named[1] if named else _DEFAULT_PORT] = port
        return printed

    def _with_real_addresses(self, example):
        """Return an example's source with each address replaced by that of a server which this run started."""

        def of_the_service(address):
            if address[2] == str(self._model_server.port):
                return address[0]
            if address[2] not in self._service_ports:
                raise PageError(f"line {example.line + 1}: the page has started no service on {address[0]}")
            return f"{address[1]}:{self._service_ports[address[2]]}"

        source = _MODEL_SERVER.sub(self._model_server.url, example.source)
        return _LOCAL_ADDRESS.sub(of_the_service, source)

    def _as_on_the_page(self, printed):
        """Return an output with the page's ports, and with `...` for the temporary folder."""
        for shown_port, real_port in self._service_ports.items():
            printed = printed.replace(f":{real_port}", f":{shown_port}")
        return printed.replace(str(self._shell.home), "...")


def _last_line(shown):
    """Return the text that an example shows as its result. The stand-in server gives it as the model's draft."""
    lines = shown.strip().splitlines()
    return lines[-1].strip("'") if lines else "Hello."


def run_examples(examples):
    """Run a page's examples in order, in a fresh folder, and return their outcomes."""
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="manual-"))).resolve()
        shell = stack.enter_context(closing(Shell(scratch)))
        stack.callback(forget_modules_in, shell.home)
        if any(example.marker in (TRAINED, TEXT_VARIES) or _TRAINS.search(example.source) for example in examples):
            stack.enter_context(brief_training(shell.home))
        page_run = PageRun(shell, stack.enter_context(StandIn()))
        return [page_run.run(example) for example in examples]


def check_page(page, update=False):
    """Run a page, and return a report of each fault. With `update`, write the real outputs into it where allowed."""
    text = page.read_text(encoding="utf-8")
    try:
        outcomes = run_examples(read_examples(text))
    except PageError as error:
        return [f"{page}: {error}"]

    faults = []
    new_outputs = {}
    for outcome in outcomes:
        fills_in = update and outcome.can_be_filled_in and not outcome.has_right_output
        if fills_in:
            new_outputs[outcome.example] = outcome.printed
            print(f"filling in {outcome.describe(page)}")
        if not outcome.has_right_status or not (outcome.has_right_output or fills_in):
            faults.append(outcome.describe(page))
    if new_outputs and page.read_text(encoding="utf-8") != text:
        faults.append(f"{page} was edited during the run, so nothing was filled in")
    elif new_outputs:
        page.write_text(with_outputs(text, new_outputs), encoding="utf-8")
    return faults


def main():
    parser = argparse.ArgumentParser(description="Run the examples on pages of the manual, and check their output.")
    parser.add_argument("pages", nargs="+", type=Path, metavar="PAGE")
    parser.add_argument("--update", action="store_true", help="fill in the output of each example that does not match")
    options = parser.parse_args()
    gc.set_threshold(200_000)  # as the command does
    status = 0
    for page in options.pages:
        began = time.monotonic()
        faults = check_page(page, options.update)
        for fault in faults:
            print(f"FAULT {fault}")
            status = 1
        print(f"{page}: {len(faults)} wrong, {time.monotonic() - began:.1f} s", flush=True)
    return status


if __name__ == "__main__":
    sys.exit(main())
