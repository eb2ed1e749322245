"""A user's function as the writer."""

import runpy
import sys
import threading
from functools import partial

import pytest
from stand_in_server import PATIENCE

from g2lc.errors import ConfigError, WriterError
from g2lc.models.chat.function import FunctionWriter
from g2lc.models.chat.writer import ChatRequest


def request(text="Hi"):
    return ChatRequest([{"role": "user", "content": text}], temperature=0.0, seed=0, max_tokens=10)


def test_the_function_gets_its_own_copy_of_the_messages():
    def meddle(messages):
        messages[0]["content"] += "!"
        return messages.pop()["content"]

    asked = request()
    assert FunctionWriter(meddle).submit(asked).result(PATIENCE).text == "Hi!"
    assert asked == request()


@pytest.mark.parametrize(
    ("prompt", "reply", "text"),
    [
        ("Hi", "<think>Hm.</think> Hello.", "Hello."),
        ("Hi", "[THINK]Hm.[/THINK]Hello.", "Hello."),
        ("Hi", "<think>Hm.\nAnd", ""),
        ("Reword: Put it in <think> and </think>.", "Wrap it in <think> and </think>.", None),
        ("Reword: <think> opens a block.", "<think> starts a block.", None),
        ("Reword: End with </think>.", "<think>\nHm.\n</think>\nClose with </think>.", "Close with </think>."),
    ],
)
def test_reasoning_is_removed_but_not_a_tag_that_the_user_wrote(prompt, reply, text):
    future = FunctionWriter(lambda messages: reply).submit(request(prompt))
    assert future.result(PATIENCE).text == (reply if text is None else text)


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (lambda: 1 / 0, "the generator write raised ZeroDivisionError: division by zero"),
        (sys.exit, "the generator write raised SystemExit"),
        (lambda: None, "the generator write must return a string, not NoneType"),
    ],
)
def test_a_fault_fails_only_its_own_call(fault, message):
    def write(messages):
        return fault() if messages[0]["content"] == "bad" else "Hello."

    writer = FunctionWriter(write)
    found = writer.submit(request("bad")).exception(PATIENCE)
    assert (type(found), str(found)) == (WriterError, message)
    assert writer.submit(request()).result(PATIENCE).text == "Hello."


def test_calls_come_one_at_a_time_by_default():
    has_begun = threading.Event()
    gate = threading.Event()
    threads = set()

    def write(messages):
        threads.add(threading.current_thread())
        has_begun.set()
        gate.wait(PATIENCE)
        return "Hello."

    writer = FunctionWriter(write)
    futures = [writer.submit(request()) for _ in range(20)]
    has_begun.wait(PATIENCE)
    gate.set()
    assert all(future.result(PATIENCE) for future in futures)
    assert len(threads) == 1


def test_calls_overlap_if_that_is_allowed():
    barrier = threading.Barrier(3, timeout=PATIENCE)
    writer = FunctionWriter(lambda messages: str(barrier.wait()), concurrency=3)
    futures = [writer.submit(request()) for _ in range(3)]
    assert {future.result().text for future in futures} == {"0", "1", "2"}


def test_what_is_no_plain_function_is_refused():
    async def write(messages):
        return "Hello."

    for function in (write, "write"):
        with pytest.raises(ConfigError, match="function"):
            FunctionWriter(function)


@pytest.mark.parametrize("wrap", [lambda function: function, partial])
def test_its_identity_follows_its_file(tmp_path, wrap):
    def identity(model):
        (tmp_path / "own.py").write_text(f"MODEL = {model!r}\ndef write(messages): return MODEL")
        return FunctionWriter(wrap(runpy.run_path(str(tmp_path / "own.py"))["write"])).identity

    assert identity("small") == identity("small") != identity("large")
