"""The shell in which the commands of one page run."""

import json
import os
import re
import shlex
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import manual_client
from manual_in_process import run_command
from manual_pages import ROOT

_PATIENCE = 600  # seconds after which a command that hangs is stopped
_POLL_SECONDS = 0.02
_LISTENING = re.compile(r"listening on http://\S+:(\d+)")
_NOT_INHERITED = ("G2LC_TOKEN", "G2LC_API_KEY", "MAKEFLAGS", "MAKELEVEL", "MFLAGS", "ARGS")


class Shell:
    """Runs each command in bash, and carries the working folder and the exported variables over to the next.

    `scratch` is an empty folder. The page's own folder is made inside it, beside the shell's files.
    """

    def __init__(self, scratch):
        self.home = scratch / "project"
        self.folder = self.home
        self._scratch = scratch
        self._services = []
        for name in ("configs/examples", "examples"):
            shutil.copytree(ROOT / name, self.home / name, ignore=shutil.ignore_patterns("__pycache__"))
        shutil.copy(ROOT / "Makefile", self.home)

        self._listener = socket.socket(socket.AF_UNIX)
        self._listener.bind(str(scratch / "socket"))
        self._listener.listen()
        self._listener.settimeout(_POLL_SECONDS)

        self._add_program("g2lc", [sys.executable, "-I", "-S", manual_client.__file__])
        make_options = ["--no-print-directory", "-o", "install", "-o", ".venv/kenlm", "G2LC=g2lc"]
        self._add_program("make", [shutil.which("make"), *make_options])
        (scratch / ".curlrc").write_text('silent\nshow-error\nnoproxy = "*"\n')  # a terminal shows no meter either
        self.environment = {name: value for name, value in os.environ.items() if name not in _NOT_INHERITED}
        self.environment |= {
            "PATH": os.pathsep.join([str(scratch / "bin"), str(Path(sys.executable).parent), os.environ["PATH"]]),
            "COLUMNS": "120",
            "CURL_HOME": str(scratch),
            "WANDB_MODE": "offline",
            manual_client.SOCKET_VARIABLE: str(scratch / "socket"),
        }

    def run(self, command):
        """Run a command, and return its exit status and all that it printed."""
        state = self._scratch / "state"
        script = f"trap 'env -0 > {shlex.quote(str(state))}' EXIT\n{command}"
        log = self._scratch / "output"
        process = self._start(script, log)
        try:
            self._answer_commands(until=lambda: process.poll() is not None)
        finally:
            _stop(process)
        variables = state.read_text().split("\0")[:-1]
        self.environment = dict(variable.split("=", 1) for variable in variables)
        self.folder = Path(self.environment["PWD"])
        return process.returncode, _read(log)

    def start_service(self, command):
        """Start `g2lc serve` on a free port. Return the port, or None if it did not start, and what it printed."""
        log = self._scratch / f"service-{len(self._services)}"
        process = self._start(command, log)
        self._services.append(process)
        self._answer_commands(until=lambda: process.poll() is not None or _LISTENING.search(_read(log)))
        listening = _LISTENING.search(_read(log))
        return (listening[1] if listening else None), _read(log)

    def close(self):
        for process in self._services:
            _stop(process)
        self._listener.close()

    def _add_program(self, name, command):
        program = self._scratch / "bin" / name
        program.parent.mkdir(exist_ok=True)
        program.write_text(f'#!/bin/sh\nexec {shlex.join(command)} "$@"\n')
        program.chmod(0o755)

    def _start(self, script, log):
        log.unlink(missing_ok=True)
        with log.open("ab") as output:
            return subprocess.Popen(
                ["bash", "-c", script],
                cwd=self.folder,
                env=self.environment,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )

    def _answer_commands(self, until):
        """Run the `g2lc` commands that the shell sends here, until a condition holds."""
        deadline = time.monotonic() + _PATIENCE
        while not until():
            if time.monotonic() > deadline:
                raise TimeoutError("a command of the manual does not end")
            try:
                connection, _ = self._listener.accept()
            except TimeoutError:
                continue
            with connection, connection.makefile() as reader:
                status = run_command(**json.loads(reader.readline()))
                connection.sendall(f"{status}\n".encode())


def _read(log):
    return log.read_bytes().decode(errors="replace")


def _stop(process):
    """Kill a shell that is still running, with all that it started."""
    if process.poll() is None:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
