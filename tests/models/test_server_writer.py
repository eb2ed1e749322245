"""The client of an OpenAI-compatible server, against a stand-in that has each fault."""

import base64
import logging
import subprocess
import sys
import threading
import time
import traceback
from types import SimpleNamespace

import pytest
from stand_in_server import DROP, HANG, PATIENCE, TRICKLE, Response, StandIn, completion, error

from g2lc.errors import ConfigError, WriterDownError, WriterError
from g2lc.models.chat.connection import RETRIES
from g2lc.models.chat.endpoint import Endpoint
from g2lc.models.chat.health import FAILURES_IN_A_ROW
from g2lc.models.chat.server import ServerWriter
from g2lc.models.chat.writer import ChatRequest

KEY = "sk-made-up-0123456789abcdef"
TOO_LONG = error(400, "request (9000 tokens) exceeds the available context size (4096 tokens), try increasing it")
LOADING = error(503, "Loading model", headers={})
OUT_OF_QUOTA = error(429, "You exceeded your current quota", "insufficient_quota")
TRIES = 1 + RETRIES


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    """The seconds that the client would have waited between tries. They pass at once, but on its clock."""
    seconds = []
    sleeping = SimpleNamespace(**vars(time) | {"sleep": seconds.append})
    monkeypatch.setattr("openai._base_client.time", sleeping)
    clock = SimpleNamespace(monotonic=lambda: time.monotonic() + sum(seconds))
    monkeypatch.setattr("g2lc.models.chat.connection.time", clock)
    monkeypatch.delenv("G2LC_API_KEY", raising=False)
    return seconds


@pytest.fixture
def server():
    with StandIn("Hello.") as stand_in:
        yield stand_in


@pytest.fixture
def writer(server):
    return ServerWriter(server.url, "tiny")


def request(text="Greet me."):
    messages = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": text}]
    return ChatRequest(messages, temperature=0.7, seed=5, max_tokens=100)


def ask(writer, text="Greet me."):
    return writer.submit(request(text)).result(PATIENCE)


def failure(writer, text="Greet me."):
    return writer.submit(request(text)).exception(PATIENCE)


def limits_of(server):
    return [call.body["max_tokens"] for call in server.calls]


def test_a_request_has_its_settings_and_turns_reasoning_off(server, writer):
    reply = ask(writer)
    assert (reply.text, reply.ending) == ("Hello.", "whole")
    assert server.calls[0].body == {
        "model": "tiny",
        "messages": request().messages,
        "max_tokens": 100,
        "temperature": 0.7,
        "seed": 5,
        "chat_template_kwargs": {"enable_thinking": False},
        "reasoning_effort": "none",
    }


@pytest.mark.parametrize(
    "arguments",
    [
        {"url": "localhost:11434"},
        {"url": "ftp://localhost/v1"},
        {"url": "http:///v1"},
        {"url": "http://me:hunter2@localhost:port/v1"},
        {"url": "http://me:12/hunter2@localhost/v1"},
        {"url": "http://local host/v1"},
        {"url": None},
        {"model": " "},
        {"concurrency": 0},
        {"concurrency": 1.5},
        {"concurrency": True},
        {"timeout": 0},
        {"timeout": float("nan")},
        {"timeout": float("inf")},
        {"timeout": "5"},
    ],
)
def test_a_bad_setting_is_refused(arguments):
    with pytest.raises(ConfigError) as caught:
        ServerWriter(**{"url": "http://localhost/v1", "model": "tiny", **arguments})
    assert "hunter2" not in str(caught.value)


@pytest.mark.parametrize("path", ["", "/", "/v1/", "/v1/chat/completions"])
def test_each_usual_form_of_the_url_works(server, path):
    writer = ServerWriter(server.url.removesuffix("/v1") + path, "tiny")
    assert ask(writer).text == "Hello."
    server.calls.clear()
    ask(writer)
    assert [call.path for call in server.calls] == ["/v1/chat/completions"]


def test_a_query_in_the_url_is_sent(server):
    ask(ServerWriter(f"{server.url}?api-version=1", "tiny"))
    assert server.calls[0].path == "/v1/chat/completions?api-version=1"


# Faults that pass


@pytest.mark.parametrize(
    "fault",
    [
        error(500),
        Response(502, "<html>Bad Gateway</html>"),
        DROP,
        Response(200, '{"choices": [', {"Content-Length": 500, "Connection": "close"}),
        Response(200, '{"choices": ['),
        Response(200, {"choices": []}),
        Response(200, {"choices": [{"message": None}]}),
        Response(200, [1]),
        Response(200, {"error": {"code": 502, "message": "the provider failed"}}),
        completion("Hel", "abort"),
    ],
)
def test_a_passing_fault_is_retried(server, writer, fault):
    server.script = [fault] * RETRIES
    assert ask(writer).text == "Hello."
    assert len(server.calls) == TRIES


def test_retry_after_is_obeyed(server, writer, waits):
    server.script = [error(429, headers={"Retry-After": "7"})] * (2 * RETRIES)
    assert ask(writer).text == "Hello."
    assert waits == [7] * (2 * RETRIES)


def test_a_loading_model_is_waited_for(server, writer, waits):
    server.script = [LOADING] * 40
    assert ask(writer).text == "Hello."
    assert sum(waits) > 200


@pytest.mark.parametrize("stall", [HANG, TRICKLE])
def test_a_call_that_times_out_is_made_once_more(server, stall):
    server.script = [stall]
    assert ask(ServerWriter(server.url, "tiny", timeout=1)).text == "Hello."
    assert [call.is_probe for call in server.calls] == [False, True, False]


# Faults of one row


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        (TOO_LONG, "longer context"),
        (error(429, "Request too large for tiny on tokens per min"), "too large"),
        (error(500, "Failed to parse input"), "500: Failed to parse input"),
        (error(403, "Your input was flagged"), "flagged"),
        (DROP, "dropped the connection"),
    ],
)
def test_a_fault_of_one_row_spares_the_others(server, writer, fault, words):
    server.answer = lambda call: fault if call.prompt == "bad" else "Hello."
    futures = [writer.submit(request(text)) for text in ["good", "bad"] * 20]
    assert [future.result(PATIENCE).text for future in futures[::2]] == ["Hello."] * 20
    for future in futures[1::2]:
        assert type(future.exception(PATIENCE)) is WriterError
        assert words in str(future.exception())


def test_a_passing_fault_of_the_probe_does_not_end_the_run(server, writer):
    server.script = [error(403, "Your input was flagged"), error(429)]
    assert type(failure(writer)) is WriterError


def test_a_rate_limit_that_lets_others_through_costs_only_its_row(server, writer):
    other_has_ended = threading.Event()

    def answer(call):
        if call.prompt == "lucky":
            return "Hello."
        other_has_ended.wait(PATIENCE)
        return error(429, headers={})

    server.answer = answer
    unlucky = writer.submit(request())
    server.wait_until(lambda: server.calls)
    ask(writer, "lucky")
    other_has_ended.set()
    assert type(unlucky.exception(PATIENCE)) is WriterError


def test_text_that_cannot_be_encoded_fails_its_row(writer):
    assert type(failure(writer, "caf\udce9")) is WriterError


# Faults of the whole server


@pytest.mark.parametrize(
    ("fault", "words", "most_calls"),
    [
        (error(401), "wants a key (401); check G2LC_API_KEY", 2),
        (error(404, "model 'tiny' not found"), "model 'tiny' not found; check --generator", 2),
        (Response(404, "404 page not found"), "check that --server", 2),
        (Response(200, "<!doctype html><title>Chat</title>"), "not JSON", 2),
        (OUT_OF_QUOTA, "quota is spent", 2),
        (error(402, "Pay up"), "quota is spent", 2),
        (error(429, headers={"Retry-After": "3600"}), "try later", 2),
        (error(429, headers={"Retry-After": "30"}), "try later", 5),
        (error(400, "No such deployment"), "400: No such deployment", 4),
        (error(500, "out of memory\n\x1b[31m"), "500: out of memory [31m", TRIES + 1),
        (Response(200, {"choices": []}), "without a message", TRIES + 1),
        (DROP, "dropped the connection", TRIES + 1),
        (LOADING, "Loading model", 110),
        (TOO_LONG, f"failed {FAILURES_IN_A_ROW} calls in a row", FAILURES_IN_A_ROW),
    ],
)
def test_a_server_that_can_answer_nothing_fails_all_waiting_calls_and_may_come_back(server, fault, words, most_calls):
    all_are_submitted = threading.Event()
    server.answer = lambda call: all_are_submitted.wait(PATIENCE) and fault
    writer = ServerWriter(server.url, "tiny", concurrency=1)
    futures = [writer.submit(request()) for _ in range(1_000)]
    all_are_submitted.set()
    last = futures[-1].exception(PATIENCE)
    assert isinstance(last, WriterDownError)
    assert server.url in str(last) and words in str(last)
    assert len(server.calls) <= most_calls

    server.answer = "Back."
    assert ask(writer).text == "Back."


def test_a_server_that_never_answers_is_down_after_one_time_out(server):
    server.answer = HANG
    found = failure(ServerWriter(server.url, "tiny", timeout=0.3))
    assert isinstance(found, WriterDownError) and "no answer in 0.3 seconds" in str(found)
    server.wait_until(lambda: len(server.calls) >= 2)
    assert [call.is_probe for call in server.calls] == [False, True]


def test_a_stopped_server_is_used_again_once_it_is_back(server, writer, waits):
    ask(writer)
    server.stop()
    assert "cannot be reached" in str(failure(writer))
    waits.clear()
    assert isinstance(failure(writer), WriterDownError)
    assert waits == []
    server.start()
    assert ask(writer).text == "Hello."


# Strict servers


def rejecting(name, message):
    return lambda call: error(400, message) if name in call.body else "Hello."


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("chat_template_kwargs", "Unknown parameter: 'chat_template_kwargs'."),
        ("reasoning_effort", "Unrecognized request argument supplied: reasoning_effort"),
        ("temperature", "Unsupported value: 'temperature' does not support 0.7 with this model."),
        ("seed", 'Unknown name "seed": Cannot find field.'),
        ("max_tokens", "'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead."),
    ],
)
def test_only_a_rejected_parameter_is_left_out_and_that_is_remembered(server, writer, name, message):
    server.answer = rejecting(name, message)
    assert ask(writer).text == ask(writer).text == "Hello."
    first, second, third = (call.body for call in server.calls)
    assert first.keys() - second.keys() == {name}
    assert second.get("max_tokens", second.get("max_completion_tokens")) == 100
    assert third == second


def test_a_rejection_that_names_nothing_drops_the_reasoning_switches(server, writer):
    server.answer = rejecting("chat_template_kwargs", "Invalid request")
    ask(writer)
    assert server.calls[-1].body.keys() == {"model", "messages", "max_tokens", "temperature", "seed"}


def test_a_rewording_that_did_not_help_is_forgotten(server, writer):
    server.answer = lambda call: error(400, "Bad seed or temperature") if call.prompt == "bad" else "Hello."
    failure(writer, "bad")
    ask(writer)
    assert server.calls[-1].body.keys() == server.calls[0].body.keys()


def test_reasoning_that_cannot_be_off_is_low(server, writer):
    message = "'reasoning_effort' does not support 'none' with this model. Supported values are: 'low' and 'high'."
    server.answer = lambda call: error(400, message) if call.body["reasoning_effort"] == "none" else "Hello."
    ask(writer)
    assert server.calls[-1].body["reasoning_effort"] == "low"


@pytest.mark.parametrize("fault", [error(400, "'role' does not support 'system'"), error(500, "System role unknown")])
def test_a_rejected_system_message_joins_the_users(server, writer, fault):
    server.answer = lambda call: fault if call.body["messages"][0]["role"] == "system" else "Hello."
    ask(writer)
    assert server.calls[-1].body["messages"] == [{"role": "user", "content": "Be brief.\n\nGreet me."}]


# Replies


@pytest.mark.parametrize(
    ("answer", "text", "ending"),
    [
        (completion(None), "", "whole"),
        (completion(None, refusal="I cannot help with that."), "", "refused"),
        (completion("Half a", "content_filter"), "", "refused"),
        (error(400, "The prompt was filtered", "content_filter"), "", "refused"),
        (completion("Hi.", reasoning_content="Let me think."), "Hi.", "whole"),
        (completion(None, reasoning="Let me think."), "", "whole"),
        (completion("<think>\nLet me think.\n</think>\n\nHi."), "Hi.", "whole"),
        (completion("Let me think.\n</think>\n\nHi."), "Hi.", "whole"),
        (completion("<think>Let me think."), "", "whole"),
        (completion([{"type": "thinking", "thinking": []}, {"type": "text", "text": "Hi."}]), "Hi.", "whole"),
        (completion("Hi \ud83d"), "Hi ?", "whole"),
    ],
)
def test_a_reply_has_only_the_answer(server, writer, answer, text, ending):
    server.answer = answer
    reply = ask(writer)
    assert (reply.text, reply.ending, len(server.calls)) == (text, ending, 1)


THOUGHTS = "Let me think about what is being asked here."
CUT_OFF_THINKING = [
    completion(f"<think>{THOUGHTS}", "length"),
    completion(None, "length", reasoning_content=THOUGHTS),
    completion("Hel", "length", usage={"completion_tokens_details": {"reasoning_tokens": 99}}),
    error(400, "Could not finish the message because max_tokens or model output limit was reached."),
]


def thinking_for(tokens, cut_off, context=1_000_000):
    def answer(call):
        if call.body["max_tokens"] > context:
            return error(400, f"'max_tokens' is too large. This model's maximum context length is {context} tokens")
        return f"{THOUGHTS}</think>Hello." if call.body["max_tokens"] > tokens else cut_off

    return answer


@pytest.mark.parametrize("cut_off", CUT_OFF_THINKING)
def test_reasoning_gets_more_tokens_and_keeps_them(server, writer, cut_off):
    server.answer = thinking_for(2_000, cut_off)
    assert ask(writer).text == ask(writer).text == "Hello."
    assert limits_of(server) == [100, 1_124, 4_196, 4_196]


def test_reasoning_that_the_template_opened_gets_more_tokens(server, writer):
    cut_off = completion(THOUGHTS, "length")
    server.answer = thinking_for(500, cut_off)
    assert ask(writer).text == "Hello."
    server.answer = thinking_for(2_000, cut_off)
    assert ask(writer).text == "Hello."


def test_reasoning_gets_what_the_context_has_room_for(server, writer):
    server.answer = thinking_for(2_000, CUT_OFF_THINKING[0], context=4_000)
    assert ask(writer).text == "Hello."
    assert limits_of(server) == [100, 1_124, 4_196, 2_148]


def test_endless_reasoning_is_cut_off(server, writer):
    server.answer = CUT_OFF_THINKING[0]
    assert ask(writer).ending == "cut off"
    assert limits_of(server) == [100, 1_124, 4_196, 16_484]


@pytest.mark.parametrize("reasoning", [None, THOUGHTS])
def test_an_answer_that_runs_on_gets_no_more_tokens(server, writer, reasoning):
    server.script = ["Hello.", completion("and on " * 100, "length", reasoning=reasoning)]
    ask(writer)
    assert ask(writer).ending == "cut off"
    assert limits_of(server) == [100, 100]


# Credentials and privacy


def test_no_variable_of_openai_is_used(server, monkeypatch):
    with StandIn() as other:
        for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
            monkeypatch.setenv(f"OPENAI_{name}", "private")
        monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Team: private é\nAuthorization: private\nAccept: private")
        monkeypatch.setenv("OPENAI_BASE_URL", other.url)
        ask(ServerWriter(server.url, "tiny"))
        monkeypatch.setenv("G2LC_API_KEY", f"{KEY}\n")
        ask(ServerWriter(server.url, "tiny"))
    assert other.calls == []
    assert "private" not in repr(server.calls)
    assert [call.headers.get("authorization") for call in server.calls] == [None, f"Bearer {KEY}"]


def test_a_key_that_no_header_can_hold_is_refused_unquoted(monkeypatch):
    monkeypatch.setenv("G2LC_API_KEY", f"{KEY}\nmore")
    with pytest.raises(ConfigError) as caught:
        ServerWriter("http://localhost/v1", "tiny")
    assert KEY not in str(caught.value)


ECHOES = [
    lambda secret: error(401, f"Incorrect API key provided: {secret}"),
    lambda secret: error(403, f"{secret} may not use this model"),
    lambda secret: error(400, f"The key {secret[:-3]}... is odd"),
    lambda secret: error(500, "x" * 185 + secret),
    lambda secret: Response(500, {"detail": [{"input": secret}]}),
    lambda secret: Response(200, {"error": secret}),
    lambda secret: Response(307, "", {"Location": f"/login?token={secret}"}),
    lambda secret: f"Your key is {secret}.",
]


@pytest.mark.parametrize("echo", ECHOES)
@pytest.mark.parametrize("in_url", [False, True])
def test_a_secret_that_the_server_echoes_is_never_shown(server, monkeypatch, caplog, echo, in_url):
    caplog.set_level(logging.INFO)
    caplog.set_level(logging.DEBUG, "openai")
    if in_url:
        writer = ServerWriter(server.url.replace("//", f"//me:{KEY}@"), "tiny")
        authorization = "Basic " + base64.b64encode(f"me:{KEY}".encode()).decode()
    else:
        monkeypatch.setenv("G2LC_API_KEY", KEY)
        writer = ServerWriter(server.url, "tiny")
        authorization = f"Bearer {KEY}"
    server.answer = echo(KEY)
    found = failure(writer)
    assert isinstance(found, WriterError) and found.__context__ is None
    assert server.calls[0].headers["authorization"] == authorization
    shown = [*traceback.format_exception(found), repr(writer), repr(vars(writer)), writer.identity, caplog.text]
    assert KEY[:14] not in "".join(shown)


@pytest.mark.parametrize("status", [301, 307, 308])
def test_a_redirect_is_not_followed(server, writer, status):
    with StandIn() as other:
        server.answer = Response(status, "", {"Location": f"{other.url}/chat/completions"})
        assert f"redirects to {other.url}" in str(failure(writer))
    assert other.calls == []


def test_a_loopback_server_is_not_reached_through_a_proxy(server, monkeypatch):
    with StandIn() as proxy:
        for name in ("http_proxy", "all_proxy", "HTTP_PROXY", "ALL_PROXY"):
            monkeypatch.setenv(name, proxy.url.removesuffix("/v1"))
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        assert ask(ServerWriter(server.url, "tiny")).text == "Hello."
    assert proxy.calls == []


def test_each_spelling_of_this_machine_counts_as_loopback():
    own = ["localhost", "LOCALHOST.", "a.localhost", "127.0.0.2", "127.1", "0.0.0.0", "[::1]", "[::ffff:127.0.0.1]"]
    others = ["localhost.example.com", "127.0.0.1.example.com", "192.0.2.1"]
    assert [host for host in own + others if Endpoint.parse(f"http://{host}:80/v1").is_loopback] == own


# Calls at once


def test_the_limit_on_calls_is_reached_and_kept_and_a_cancelled_call_is_never_sent(server):
    gate = threading.Event()
    server.answer = lambda call: gate.wait(PATIENCE) and call.prompt
    writer = ServerWriter(server.url, "tiny", concurrency=5)
    futures = [writer.submit(request(str(number))) for number in range(30)]
    server.wait_until(lambda: server.under_way >= 5)
    assert futures.pop(5).cancel()
    gate.set()
    expected = [str(number) for number in range(30) if number != 5]
    assert [future.result(PATIENCE).text for future in futures] == expected
    assert len(server.calls) == 29
    assert server.most_at_once == 5


def test_a_writer_imports_its_client_late_and_does_not_hold_up_the_exit(server):
    server.answer = HANG
    program = f"""
import sys
from g2lc.models.chat.server import ChatRequest, ServerWriter
writer = ServerWriter({server.url!r}, "tiny")
assert "openai" not in sys.modules
writer.submit(ChatRequest([{{"role": "user", "content": "Hi"}}], 0.0, 0, 9))
input()
"""
    with subprocess.Popen([sys.executable, "-c", program], stdin=subprocess.PIPE) as process:
        try:
            server.wait_until(lambda: server.calls)
            process.communicate(b"\n", PATIENCE)
        finally:
            process.kill()
    assert process.returncode == 0
