"""The default model behind llama-server's chat interface: as the writer of g2lc, and prompted and retried."""

import hashlib
import json
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import asdict, replace
from functools import cached_property, partial
from pathlib import Path
from threading import Lock
from typing import Any

import torch

from g2lc.api import Editor
from g2lc.constraints.matcher import Matcher
from g2lc.models.chat.server import ServerWriter
from g2lc.models.chat.writer import ChatRequest, ChatWriter, Reply
from g2lc.models.hardware import Hardware
from g2lc.models.huggingface.hub import locate
from g2lc.objectives.prompted_writer import PromptedWriter
from g2lc.recipe import Options
from g2lc.request import Request
from g2lc.session import Session
from g2lc.support import settings
from quality.llama_server import LlamaServer, quantized
from quality.peer import MAX_TOKENS, TEMPERATURES, answer_row
from quality.rows import Row

SLOTS = 4  # as llama-server has by default
MODEL = settings.read("paraphrase", "search")["models"]["generator"]
_CONTEXT = 2048 * SLOTS


def start_server() -> LlamaServer:
    """Return llama-server on the default writer in 4 bits."""
    return LlamaServer(quantized(locate(MODEL), MODEL), torch.get_num_threads(), SLOTS, _CONTEXT)


class RecordedWriter(ChatWriter):
    """A server whose replies are kept in a file, so that the same call gets the same reply, whichever system makes it.

    With no `url`, llama-server is started at the first call that is not in the file.
    """

    name = MODEL
    concurrency = 2 * SLOTS

    def __init__(self, path: Path, url: str | None = None) -> None:
        self.calls = 0
        self._path = path
        self._url = url
        self._lock = Lock()
        lines = path.read_text(encoding="utf-8").splitlines() if path.exists() else []
        self._replies = {key: Reply(**reply) for key, reply in map(json.loads, lines)}

    @cached_property
    def _writer(self) -> ServerWriter:
        if self._url is None:
            self._server = start_server()
            self._url = self._server.url
        return ServerWriter(self._url, MODEL, self.concurrency)

    def submit(self, request: ChatRequest) -> Future[Reply]:
        seed = request.seed if request.temperature else 0
        key = hashlib.sha256(json.dumps([request.messages, request.temperature, seed]).encode()).hexdigest()
        with self._lock:
            self.calls += 1
            if key in self._replies:
                recorded = Future[Reply]()
                recorded.set_result(self._replies[key])
                return recorded
            future = self._writer.submit(request)
        future.add_done_callback(partial(self._record, key))
        return future

    def _record(self, key: str, future: Future[Reply]) -> None:
        if future.cancelled() or future.exception():
            return
        with self._lock, self._path.open("a", encoding="utf-8") as file:
            self._replies[key] = future.result()
            print(json.dumps([key, asdict(future.result())]), file=file)


def editor_on(writer: ChatWriter) -> Editor:
    """Return the editor that `g2lc.load(server=...)` gives, on this writer."""
    return Editor(Session(Options(writer=writer), Hardware()))


def prompted_and_retried(writer: ChatWriter, task: str, rows: list[Row], wish: str = "") -> Iterator[dict[str, Any]]:
    """Yield for each row the first of three tries that obeys its rules. The prompt is that of g2lc's first call."""
    recipe = Options(writer=writer).recipe(task)
    prompted = PromptedWriter.of(writer, (recipe.steered() if wish else recipe).terms)

    def first_that_obeys(request: Request) -> str | None:
        messages = prompted.messages(replace(request, wish=wish))
        for seed, temperature in enumerate(TEMPERATURES):
            reply = writer.submit(ChatRequest(messages, temperature, seed, MAX_TOKENS)).result()
            if Matcher(request).allows(reply.text.strip()):
                return reply.text.strip()
        return None

    with ThreadPoolExecutor(writer.concurrency) as clients:
        yield from clients.map(lambda row: answer_row(task, row, first_that_obeys), rows)
