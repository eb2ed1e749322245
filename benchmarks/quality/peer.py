"""What a builder would do without g2lc: llama.cpp in 4 bits, prompted, checked, and tried up to three times.

It gets the model and the prompt of the task's default recipe, so it is told the same rules and shown the same examples.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from queue import SimpleQueue
from threading import Lock
from typing import Any, Self

from g2lc.constraints.columns import read_fields
from g2lc.constraints.matcher import Matcher
from g2lc.models.huggingface.hub import locate
from g2lc.models.huggingface.prompt_layout import PromptLayout
from g2lc.models.huggingface.tokenizer_file import TokenizerFile
from g2lc.models.prompt import Prompt
from g2lc.objectives.orders import question_for
from g2lc.request import Request
from g2lc.support import settings
from g2lc.tasks.generate import is_a_summary
from g2lc.text.english.conventions import Convention
from quality.llama_server import LlamaServer, quantized

PARALLEL_SLOTS = 16
TEMPERATURES = (0.0, 0.8, 0.8)  # of the tries: the first is greedy, and the others are sampled
MAX_TOKENS = 200
_ROW_TOKENS = 512  # of KV cache for each slot's question and answer. A long row can use what the others leave free
_MIN_CONTEXT = 2048


def answer_row(task: str, row: Mapping[str, Any], first_that_obeys: Callable[[Request], str | None]) -> dict[str, Any]:
    """Return the `output` that a function gives for a row's request, or an `error` if it gives none."""
    fields = read_fields(row)
    typed_source = fields.pop("source", "")
    convention = Convention.of(typed_source, casual=False)
    source = convention.ordinary(typed_source)
    request = Request(source, **fields, writes_freely=task == "generate", revises=task == "revise")
    text = first_that_obeys(replace(request, summarises=is_a_summary(request)))
    if text is None:
        return {"output": None, "error": "no try obeyed"}
    return {"output": convention.restore(text)}


class Peer:
    """llama-server, started for one task. Use it in a `with` block, which stops the server.

    With one slot it answers one row at a time. With more, `answers` keeps that many rows in one batch. Every slot has
    the head of the prompt cached from the start.
    """

    def __init__(self, task: str, threads: int, slots: int = 1, avx2: bool = False) -> None:
        recipe = settings.read(task, "search")
        name = recipe["models"]["generator"]
        folder = locate(name)
        writer = next(term for term in recipe["terms"].values() if term and "prompt" in term)
        self._task = task
        self._prompt = settings.build(Prompt, writer["prompt"])
        self._layout = PromptLayout(TokenizerFile(folder), self._prompt)
        self._tokenizer_lock = Lock()
        self._free_slots: SimpleQueue[int] = SimpleQueue()
        for slot in range(slots):
            self._free_slots.put(slot)
        self._clients = ThreadPoolExecutor(slots)
        context = max(_MIN_CONTEXT, slots * (len(self._layout.head) + _ROW_TOKENS))
        self._server = LlamaServer(quantized(folder, name), threads, slots, context, avx2)
        try:
            self._server.cache_prefix(self._layout.head)
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Drop the rows that are still waiting, and stop the server."""
        self._clients.shutdown(wait=False, cancel_futures=True)
        self._server.close()

    def answers(self, rows: Iterable[Mapping[str, Any]]) -> Iterator[dict[str, Any]]:
        """Yield the `answer` to each row, in the order of the rows. A slot takes the next row as soon as it is free."""
        return self._clients.map(self.answer, rows)

    def answer(self, row: Mapping[str, Any]) -> dict[str, Any]:
        """Return the first try that obeys the row's rules as `output`, or else an `error`."""
        return answer_row(self._task, row, self._first_that_obeys)

    def _first_that_obeys(self, request: Request) -> str | None:
        """Return the first try that obeys, if any does. All tries use one slot, so the question is read only once."""
        with self._tokenizer_lock:
            tokens = [*self._layout.head, *self._layout.tail(question_for(request, self._prompt))]
        matcher = Matcher(request)
        slot = self._free_slots.get()
        try:
            for seed, temperature in enumerate(TEMPERATURES):
                text = self._server.complete(tokens, slot, MAX_TOKENS, temperature, seed).strip()
                if matcher.allows(text):
                    return text
            return None
        finally:
            self._free_slots.put(slot)
