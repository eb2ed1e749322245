"""Runs llama.cpp's programs, which scripts/llama-cpp.sh builds: the converter to GGUF, and llama-server."""

import json
import os
import re
import subprocess
import sys
import time
import weakref
from collections.abc import Mapping, Sequence
from contextlib import closing
from http import HTTPStatus
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from g2lc.errors import G2LCError

BUILD = Path(sys.prefix, "llama.cpp")
_HOST = "127.0.0.1"
_START_SECONDS = 600
_STOP_SECONDS = 10
_LOG_LINES = 10  # that an error message quotes


def program(name: str, avx2: bool = False) -> Path:
    """Return the path of one of llama.cpp's programs, as built for this processor or for AVX2 alone."""
    path = BUILD / ("avx2" if avx2 else "native") / name
    if not path.exists():
        raise G2LCError(f"{path} is missing; `make .venv/llama.cpp/native` builds it")
    return path


def _last_lines(log: str) -> str:
    return "\n".join(log.strip().splitlines()[-_LOG_LINES:])


def quantized(folder: Path, name: str) -> Path:
    """Return the GGUF file in Q4_0 of the Hugging Face model in this folder. The first call makes it."""
    path = BUILD / f"{Path(name).name}.Q4_0.gguf"
    if path.exists():
        return path
    quantizer = program("llama-quantize")
    converter = BUILD / "converter" / "convert_hf_to_gguf.py"
    with TemporaryDirectory(dir=BUILD) as scratch:
        wide = Path(scratch, "bf16.gguf")
        narrow = Path(scratch, "Q4_0.gguf")
        convert = [sys.executable, converter, folder, "--outtype", "bf16", "--outfile", wide]
        for command in (convert, [quantizer, wide, narrow, "Q4_0"]):
            done = subprocess.run(command, capture_output=True, text=True, errors="replace")
            if done.returncode:
                raise G2LCError(f"llama.cpp could not convert {name}:\n{_last_lines(done.stderr)}")
        narrow.rename(path)
    return path


def _stop(process: subprocess.Popen[bytes], scratch: TemporaryDirectory[str]) -> None:
    process.terminate()
    try:
        process.wait(_STOP_SECONDS)
    except subprocess.TimeoutExpired:
        process.kill()
        process.wait()
    scratch.cleanup()


class LlamaServer:
    """A llama-server process on a free port of the loopback address.

    Its slots decode in one batch, and share a KV cache of `context` tokens. It runs until `close` is called, or else
    until this object is collected or Python exits.
    """

    def __init__(self, model: Path, threads: int, slots: int, context: int, avx2: bool = False) -> None:
        command = [str(program("llama-server", avx2)), "--model", str(model), "--offline", "--no-ui"]
        command += ["--host", _HOST, "--port", "0", "--cors-origins", "localhost"]
        command += ["--threads", str(threads), "--threads-batch", str(threads)]
        # With one KV cache, a step is one batch whichever slots are busy.
        command += ["--parallel", str(slots), "--ctx-size", str(context), "--kv-unified"]
        # Otherwise the server empties idle slots into a second cache, and copies them back for each request.
        command += ["--cache-ram", "0"]
        scratch = TemporaryDirectory()
        command += ["--slot-save-path", scratch.name]
        # llama.cpp takes options from the environment too, and those would change what is measured.
        environment = {name: value for name, value in os.environ.items() if not name.startswith("LLAMA_")}
        self._slots = slots
        self._log = Path(scratch.name, "server.log")
        with self._log.open("wb") as log:
            self._process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, env=environment)
        self._finalizer = weakref.finalize(self, _stop, self._process, scratch)
        try:
            self._port = self._wait_for_port()
        except BaseException:
            self.close()
            raise

    @property
    def url(self) -> str:
        """The base URL of its OpenAI-compatible interface."""
        return f"http://{_HOST}:{self._port}/v1"

    def busy_slots(self) -> int:
        """Return how many slots are at work."""
        with closing(HTTPConnection(_HOST, self._port)) as connection:
            connection.request("GET", "/slots")
            return sum(slot["is_processing"] for slot in json.load(connection.getresponse()))

    def close(self) -> None:
        """Stop the server, and wait until it has ended."""
        self._finalizer()

    def cache_prefix(self, tokens: Sequence[int]) -> None:
        """Put these tokens in the KV cache of every slot. The model reads them once, and the other slots get copies."""
        self._post("/completion", {"prompt": tokens, "n_predict": 0, "id_slot": 0})
        file = {"filename": "prefix.bin"}
        self._post("/slots/0?action=save", file)
        for slot in range(1, self._slots):
            self._post(f"/slots/{slot}?action=restore", file)

    def complete(self, tokens: Sequence[int], slot: int, max_tokens: int, temperature: float, seed: int) -> str:
        """Return the text that the model writes after these tokens. What the slot has cached is not read again."""
        request = {"prompt": tokens, "id_slot": slot, "cache_prompt": True}
        sampling = {"n_predict": max_tokens, "temperature": temperature, "seed": seed}
        return self._post("/completion", request | sampling)["content"]

    def _read_log(self) -> str:
        return self._log.read_text(encoding="utf-8", errors="replace") if self._log.exists() else ""

    def _wait_for_port(self) -> int:
        """Wait until the server has loaded its model, and return the port that its log names."""
        deadline = time.monotonic() + _START_SECONDS
        while self._process.poll() is None and time.monotonic() < deadline:
            listening = re.search(r"listening on \S+:(\d+)\s", self._read_log())
            if listening:
                return int(listening[1])
            time.sleep(0.05)
        raise G2LCError(f"llama-server did not start:\n{_last_lines(self._read_log())}")

    def _post(self, path: str, body: Mapping[str, Any]) -> dict[str, Any]:
        try:
            with closing(HTTPConnection(_HOST, self._port)) as connection:
                connection.request("POST", path, json.dumps(body), {"Content-Type": "application/json"})
                response = connection.getresponse()
                text = response.read().decode(errors="replace")
        except (OSError, HTTPException) as error:
            raise G2LCError(f"llama-server did not answer ({error}):\n{_last_lines(self._read_log())}") from error
        if response.status != HTTPStatus.OK:
            raise G2LCError(f"llama-server answered {path} with status {response.status}: {text}")
        return json.loads(text)
