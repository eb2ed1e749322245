"""The client against a real llama-server on a tiny model. These tests skip if that program is not on the PATH."""

import json
import os
import re
import shutil
import subprocess
from contextlib import contextmanager
from dataclasses import replace

import httpx
import pytest
from served import wait_until
from tiny_gguf import write_gguf

from g2lc.cli.main import main
from g2lc.errors import WriterDownError, WriterError
from g2lc.models.chat.dialect import body_of
from g2lc.models.chat.server import ServerWriter
from g2lc.models.chat.writer import ChatRequest

pytestmark = pytest.mark.skipif(not shutil.which("llama-server"), reason="needs llama-server")

KEY = "made-up-key-0123456789"
# The model's own layout, with the switch that reasoning models have in their templates.
TEMPLATE = """\
{% for message in messages %}<|im_start|>{{ message.role }}
{{ message.content }}<|im_end|>
{% endfor %}{% if add_generation_prompt %}<|im_start|>assistant
{% if enable_thinking is not defined or enable_thinking %}<think>{% endif %}{% endif %}"""


@contextmanager
def llama_server(folder):
    """Start the server on the model in a folder, and give its address as soon as it listens."""
    command = ["llama-server", "--model", folder / "tiny.gguf", "--chat-template-file", folder / "template.jinja"]
    command += ["--host", "127.0.0.1", "--port", "0", "--api-key", KEY, "--offline"]
    command += ["--threads", "1", "--parallel", "2", "--ctx-size", "2048"]
    environment = {name: value for name, value in os.environ.items() if not name.startswith("LLAMA_")}
    log = folder / "server.log"
    with log.open("wb") as file, subprocess.Popen(command, stdout=file, stderr=file, env=environment) as process:

        def address():
            return re.search(r"http://127\.0\.0\.1:[1-9]\d*(?=\s)", log.read_text(errors="replace"))

        try:
            wait_until(lambda: address() or process.poll() is not None)
            assert address(), log.read_text(errors="replace")
            yield address()[0]
        finally:
            process.kill()


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    folder = tmp_path_factory.mktemp("llama")
    write_gguf(folder / "tiny.gguf")
    (folder / "template.jinja").write_text(TEMPLATE)
    with llama_server(folder) as address:
        yield f"{address}/v1"


@pytest.fixture
def writer(url, monkeypatch):
    monkeypatch.setenv("G2LC_API_KEY", KEY)
    return ServerWriter(url, "tiny")


def request(text, max_tokens=20):
    return ChatRequest([{"role": "user", "content": text}], temperature=0.0, seed=0, max_tokens=max_tokens)


def capital_of(country):
    return request(f"What is the capital of {country}? Answer in one sentence.")


def test_more_calls_than_slots_each_get_their_own_answer(writer):
    capitals = {"France": "Paris", "Italy": "Rome", "Japan": "Tokyo", "Spain": "Madrid"}
    futures = {capital: writer.submit(capital_of(country)) for country, capital in capitals.items()}
    for capital, future in futures.items():
        assert capital in future.result().text
        assert future.result().ending == "whole"


def test_a_long_answer_is_cut_off(writer):
    writer.submit(capital_of("France")).result()
    reply = writer.submit(request("Tell a long story.", max_tokens=5)).result()
    assert reply.ending == "cut off"
    assert 0 < len(reply.text.split()) <= 5


def test_the_seed_decides_a_sample(writer):
    writer.submit(capital_of("France")).result()
    sampled = replace(request("Tell a story.", max_tokens=8), temperature=2.0)
    first, again, other = (writer.submit(replace(sampled, seed=seed)).result().text for seed in (1, 1, 2))
    assert first == again != other


def test_the_template_is_told_not_to_reason(url):
    def prompt(body):
        address = url.replace("/v1", "/apply-template")
        return httpx.post(address, json=body, headers={"Authorization": f"Bearer {KEY}"}, trust_env=False).json()

    assert "<think>" in prompt({"messages": request("Hi").messages})["prompt"]
    assert "<think>" not in prompt(body_of(request("Hi"), "tiny", frozenset()))["prompt"]


def test_a_prompt_past_the_context_fails_only_its_row(writer):
    found = writer.submit(request("word " * 3_000)).exception()
    assert type(found) is WriterError
    assert "longer context" in str(found)
    assert "Paris" in writer.submit(capital_of("France")).result().text


def test_a_wrong_key_ends_the_run(url, monkeypatch):
    monkeypatch.setenv("G2LC_API_KEY", "another")
    with pytest.raises(WriterDownError, match="refused the key"):
        ServerWriter(url, "tiny").submit(capital_of("France")).result()


def test_a_file_is_written_within_its_rules(url, writer, hub, tmp_path):
    (tmp_path / "in.txt").write_text("dog, park\ncoffee, morning\n")
    files = ["--input", str(tmp_path / "in.txt"), "--output", str(tmp_path / "out.jsonl")]
    assert main(["keywords", *files, "--server", url, "--generator", "tiny", "--max-words", "20"]) == 0
    outputs = [json.loads(line)["output"] for line in (tmp_path / "out.jsonl").read_text().splitlines()]
    for keywords, output in zip([{"dog", "park"}, {"coffee", "morning"}], outputs, strict=True):
        words = re.findall(r"[\w'-]+", output.lower())
        assert keywords < set(words) and len(words) <= 20
