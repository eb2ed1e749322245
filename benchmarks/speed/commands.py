"""Runs `g2lc` as users do: as a command, on a file, and as a service on the loopback address."""

import json
import re
import subprocess
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from pathlib import Path
from tempfile import TemporaryDirectory

from quality.rows import Row

from g2lc.cli.display import REJECTED
from g2lc.errors import G2LCError
from speed.bench import write_rows
from speed.processes import G2LC

_HOST = "127.0.0.1"
_POSITIONAL = {"keywords": ["keywords"], "generate": ["instruction"], "verify": ["source", "output"]}


def run_command(task: str, row: Row) -> Row:
    """Give one row to the command as its arguments, and return the result."""
    done = subprocess.run([*G2LC, task, "--json", *_arguments(task, row)], capture_output=True, text=True)
    if done.stdout:
        return json.loads(done.stdout)
    if REJECTED in done.stderr or "no text was found" in done.stderr:
        return {"output": None, "error": done.stderr}
    raise G2LCError(f"`g2lc {task}` failed: {done.stderr}")


def _arguments(task: str, row: Row) -> list[str]:
    positional = _POSITIONAL.get(task, ["source"])
    flags = []
    for name, value in row.items():
        if name not in positional:
            flags.append("--" + name.replace("_", "-"))
            flags.extend(_values(value))
    return [*flags, "--", *(text for name in positional for text in _values(row[name]))]


def _values(value: object) -> list[str]:
    if value is True:
        return []
    return value if isinstance(value, list) else [str(value)]


def run_file(task: str, rows: Sequence[Row]) -> list[Row]:
    """Give rows to the command as a file, and return the rows of its output file."""
    with TemporaryDirectory() as folder:
        source = Path(folder, "input.jsonl")
        output = Path(folder, "output.jsonl")
        write_rows(source, rows)
        done = subprocess.run([*G2LC, task, "--input", source, "--output", output], capture_output=True, text=True)
        if not output.exists():
            raise G2LCError(f"`g2lc {task}` failed: {done.stderr}")
        return [json.loads(line) for line in output.read_bytes().splitlines()]


@contextmanager
def running_service(log: Path) -> Iterator[int]:
    """Run `g2lc serve` for the length of the block, and give its port."""
    command = [*G2LC, "serve", "--host", _HOST, "--port", "0"]
    with log.open("wb") as file, subprocess.Popen(command, stderr=file) as service:
        try:
            yield _wait_for_port(service, log)
        finally:
            service.terminate()


def _wait_for_port(service: subprocess.Popen[bytes], log: Path) -> int:
    while service.poll() is None:
        found = re.search(r"listening on \S+:(\d+)\n", log.read_text(encoding="utf-8"))
        if found:
            return int(found[1])
        time.sleep(0.1)
    raise G2LCError(f"`g2lc serve` failed: {log.read_text(encoding='utf-8')}")


def post(port: int, task: str, rows: Sequence[Row]) -> list[Row]:
    """Send rows to the service as one list, and return their results."""
    with closing(HTTPConnection(_HOST, port)) as connection:
        connection.request("POST", f"/v1/{task}", json.dumps(list(rows)), {"Content-Type": "application/json"})
        answer = connection.getresponse()
        body = answer.read().decode()
    if answer.status != 200:
        raise G2LCError(f"the service answered {task} with status {answer.status}: {body}")
    return json.loads(body)
