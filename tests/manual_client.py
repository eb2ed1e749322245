"""The `g2lc` that the manual's commands find on their path. It has the test's own process run the command.

That process has already imported PyTorch and loaded the models, which saves several seconds on each example.
"""

import json
import os
import socket
import sys
import tempfile
from pathlib import Path

SOCKET_VARIABLE = "MANUAL_SOCKET"


def run_in_own_process(arguments):
    """Replace this process with the real command."""
    os.execv(sys.executable, [sys.executable, "-m", "g2lc", *arguments])


def run_in_test_process(arguments):
    """Send the command to the test's process, pass on what it printed, and return its exit status."""
    with tempfile.TemporaryDirectory() as folder:
        stdin = Path(folder, "stdin")
        stdout = Path(folder, "stdout")
        stderr = stdout if os.path.sameopenfile(1, 2) else Path(folder, "stderr")
        # Reading to the end first makes the commands of a pipeline take their turns in order.
        stdin.write_bytes(sys.stdin.buffer.read())
        request = {
            "arguments": arguments,
            "folder": str(Path.cwd()),
            "environment": dict(os.environ),
            "streams": [str(stdin), str(stdout), str(stderr)],
        }
        with socket.socket(socket.AF_UNIX) as connection:
            connection.connect(os.environ[SOCKET_VARIABLE])
            connection.sendall(json.dumps(request).encode() + b"\n")
            status = int(connection.makefile().readline())
        if stderr != stdout:
            os.write(2, stderr.read_bytes())
        try:
            os.write(1, stdout.read_bytes())
        except BrokenPipeError:  # the reader, such as `head`, has had enough
            return 141
    return status


def on_a_free_port(arguments):
    """Return the arguments of `g2lc serve` with `--port 0` in place of any port that they name."""
    at = arguments.index("--port") if "--port" in arguments else len(arguments)
    return [*arguments[:at], "--port", "0", *arguments[at + 2 :]]


def main(arguments):
    if arguments[:1] == ["serve"] and "--help" not in arguments:
        run_in_own_process(on_a_free_port(arguments))
    if "--devices" in arguments:  # Lightning starts the other ranks by repeating the process's own command
        run_in_own_process(arguments)
    return run_in_test_process(arguments)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
