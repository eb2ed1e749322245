"""`g2lc serve`: its routes, what it refuses, and how its clients share it."""

import json
import random
import re
import signal
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import count

import httpx
import pytest
from conftest import QUICK
from rejecting import REJECTED, WHY, reject_tigers
from served import serving, wait_until
from starlette.testclient import TestClient

import g2lc
from g2lc.cli.main import main
from g2lc.data.io.glossaries import glossary_of
from g2lc.engine.engine import Engine
from g2lc.errors import StoppedError, TimeLimitError
from g2lc.request import FIELDS, Request
from g2lc.searchers.core.batching import Scheduler, ask
from g2lc.searchers.core.stopwatch import Stopwatch
from g2lc.service.access import Access
from g2lc.service.app import make_app
from g2lc.service.worker import Worker
from g2lc.support import limits
from g2lc.support.pausing import with_pauses

ROWS = {
    "keywords": {"keywords": ["dog", "river"], "max_chars": 60, "id": 7},
    "paraphrase": {"source": "The dog sees a big cat.", "n_best": 2},
    "correct": {"source": "The dog sees a lotery."},
    "revise": {"source": "The dog sees a cat.", "glossary": {"cat": "umbrella"}, "avoid": ["sees"]},
    "generate": {"instruction": "Write.", "keywords": ["tiger"], "max_words": 8},
}


@contextmanager
def client_of(access=None, **options):
    app = make_app(Worker(g2lc.load(**options).session), access or Access())
    with TestClient(app, base_url="http://localhost:8000") as client:
        yield client


@pytest.fixture(scope="module")
def client(lm):
    with client_of(lm=lm, config=QUICK) as client:
        yield client


def timeless(row):
    return row | {"seconds": 0, "loss": 0, "terms": 0, "alternatives": [one["output"] for one in row["alternatives"]]}


def test_every_client_gets_what_python_would_give(client, lm):
    editor, asked = g2lc.load(lm=lm, config=QUICK), list(ROWS.items()) * 3
    with ThreadPoolExecutor(len(asked)) as pool:
        answers = list(pool.map(lambda pair: client.post(f"/v1/{pair[0]}", json=pair[1]).json(), asked))
    expected = [next(editor.run(task, [row])).to_row() for task, row in ROWS.items()]
    assert all(row["output"] for row in expected)
    assert list(map(timeless, answers)) == list(map(timeless, expected)) * 3


def test_a_bad_row_of_a_list_harms_no_other(client):
    rows = client.post("/v1/keywords", json=[["dog"], {"keywords": "cat", "max_words": "x"}, 5, "river"]).json()
    assert [row["output"] is not None for row in rows] == [True, False, False, True] and "max_words" in rows[1]["error"]
    assert client.post("/v1/keywords", json=[]).json() == []


@pytest.mark.parametrize(
    ("task", "row", "status", "field"),
    [
        ("keywords", {"keywords": ["dog"], "max_words": -1}, 422, "max_words"),
        ("keywords", {"keywords": ["dog"], "maxwords": 3}, 422, "maxwords"),
        ("keywords", {"keywords": ["dog"], "avoid": ["dog"]}, 422, "keywords"),
        ("keywords", {"keywords": ["dog"], "toward": "positive"}, 422, "toward"),
        ("correct", {}, 422, "source"),
        ("revise", {"source": "A dog.", "glossary": "terms.csv"}, 422, "glossary"),
        *(
            ("correct", {"source": "A dog.", name: "x"}, 422, name)
            for name in ("lm", "config", "protect", "constraints")
        ),
        ("keywords", {"keywords": ["dog"] * 65}, 413, "keywords"),
        ("keywords", {"keywords": ["dog"], "n_best": 101}, 413, "n_best"),
        ("correct", {"source": "dog " * 2001}, 413, "source"),
    ],
)
def test_a_bad_request_names_its_field(client, task, row, status, field):
    answer = client.post(f"/v1/{task}", json=row)
    assert (answer.status_code, answer.json()["field"]) == (status, field)


def test_what_is_refused_before_it_is_read(client, monkeypatch):
    def status(content, **headers):
        return client.post(
            "/v1/keywords", content=content, headers={"Content-Type": "application/json", **headers}
        ).status_code

    assert [status(body) for body in (b"", b"{", b"\xff", b"[" * 5000, b'{"a": 1, "a": 2}', b"1 2")] == [400] * 6
    assert status('{"keywords": "dog", "id": 1e999}') == 400
    assert status('"dog"', **{"Content-Type": "text/plain"}) == 415
    assert [status('"dog"', Host=host) for host in ("other.test", "localhost.other.test:80", "[::1]:80")] == [
        400,
        400,
        200,
    ]
    assert client.get("/", headers={"Host": "other.test"}).status_code == 400
    assert status(json.dumps(["dog"] * (limits.REQUEST_ROWS + 1))) == status(b" " * (limits.REQUEST_BYTES + 1)) == 413
    monkeypatch.setattr(limits, "QUEUE_ROWS", 2)
    assert [status(json.dumps(["dog"] * count)) for count in (3, 2)] == [429, 200]
    assert client.post("/v1/translate", json="dog").status_code == 404 and client.get("/health").json()["rows"] == 0


def test_no_row_brings_a_server_error(client):
    rng = random.Random(0)
    values = [
        None,
        True,
        0,
        3,
        -1,
        0.5,
        1e30,
        "",
        " ",
        "dog",
        "A cat.",
        "\ud800",
        "!",
        ["dog"],
        [[]],
        {"a": "b"},
        {"a": {}},
    ]
    for _ in range(150):
        task = rng.choice(list(ROWS))
        row = ROWS[task] | {name: rng.choice(values) for name in rng.sample([*FIELDS, "output", ""], 2)}
        answer = client.post(f"/v1/{task}", content=json.dumps(row), headers={"Content-Type": "application/json"})
        assert answer.status_code in (200, 413, 422), row


class Faulty(g2lc.Term):
    def losses(self, requests, sentences):
        return [1 // ("tiger" not in request.keywords[0]) for request in requests]


def test_a_fault_costs_only_its_own_row(lm):
    with client_of(lm=lm, config={**QUICK, "task": "keywords", "terms": {"own": {"kind": Faulty}}}) as client:
        rows = client.post("/v1/keywords", json=["dog", "tiger", "cat"]).json()
        assert ["error" in row for row in rows] == [False, True, False]
        assert client.get("/health").json() == {"status": "ok", "tasks": ["keywords"], "rows": 0}


def test_a_rejected_text_is_in_the_refusal_and_in_a_lists_row(client, monkeypatch):
    reject_tigers(monkeypatch)
    answer = client.post("/v1/keywords", json=["tiger", "dog"]).json()
    assert [(row["output"] is None, row.get("rejected")) for row in answer] == [(True, REJECTED), (False, None)]
    alone = client.post("/v1/keywords", json="tiger")
    assert (alone.status_code, alone.json()) == (
        422,
        {"error": WHY, "field": "keywords", "rejected": REJECTED, "meaning_changes": []},
    )
    assert client.post("/v1/keywords", json={}).json().keys() == {"error", "field"}


def test_clients_take_turns_and_one_that_leaves_is_dropped(lm):
    worker, order = Worker(g2lc.load(lm=lm, method="dba", config={**QUICK, "batch": 2}).session), []
    with worker._changed:  # so that all three wait before the first begins
        calls = [worker.submit("keywords", [Request(keywords=(("dog",),))] * count) for count in (40, 500, 1)]
        for name, call in zip(("long", "gone", "short"), calls, strict=True):
            call.add_done_callback(lambda _, name=name: order.append(name))
        calls[1].cancel()
    calls[0].result(200)
    worker.stop()
    assert order == ["gone", "short", "long"] and worker.held == 0


def test_the_thread_that_runs_the_models_is_the_one_that_loads_them(lm, monkeypatch):
    editor, threads, load = g2lc.load(lm=lm, config=QUICK), set(), Engine.load
    monkeypatch.setattr(Engine, "load", lambda engine: threads.add(threading.current_thread()) or load(engine))
    (worker := Worker(editor.session)).stop()
    assert threads == {worker._thread}


def test_a_token_is_needed_off_the_loopback_address(lm, monkeypatch, capsys):
    monkeypatch.delenv("G2LC_TOKEN", raising=False)
    monkeypatch.setattr("socket.create_server", lambda *given, **more: pytest.fail("it would listen"))
    assert main(["serve", "--host", "0.0.0.0", "--lm", lm]) == 2 and "G2LC_TOKEN" in capsys.readouterr().err
    with client_of(Access("secret", ()), lm=lm, config=QUICK) as client:
        tokens = ("", "Bearer wrong", "secret", "Bearer secret")
        answers = [client.post("/v1/keywords", json="dog", headers={"Authorization": token}) for token in tokens]
        assert [answer.status_code for answer in answers] == [401, 401, 401, 200] and "secret" not in client.get(
            "/"
        ).text


def test_openapi_describes_each_route(client):
    described = client.get("/openapi.json").json()
    assert set(described["paths"]) == {
        "/health",
        "/v1/verify",
        "/v1/verify/stream",
        *(f"/v1/{task}{end}" for task in ROWS for end in ("", "/stream", "/rules")),
    }
    body = described["paths"]["/v1/revise"]["post"]["requestBody"]["content"]["application/json"]["schema"]
    assert {"source", "glossary", "toward"} <= body["anyOf"][0]["properties"].keys()
    fields = body["anyOf"][0]["properties"]
    assert {key: fields["n_best"][key] for key in ("type", "minimum", "maximum")} == {
        "type": "integer", "minimum": 1, "maximum": limits.N_BEST,
    }  # fmt: skip
    assert [option["type"] for option in fields["keywords"]["anyOf"]] == ["string", "array"]
    assert fields["glossary"]["anyOf"][0]["type"] == "object" and "novelty" not in fields
    assert all("rejected" in described["components"]["schemas"][name]["properties"] for name in ("Result", "Refusal"))
    assert set(re.findall(r'schemas/(\w+)"', json.dumps(described))) == described["components"]["schemas"].keys()


def test_a_rows_rules_are_listed_as_they_are_understood(client):
    row = {"avoid": "!, ?", "glossary": "Use\tAvoid\nchild\tkid", "max_chars": "1,000"}
    assert [tuple(rule.values()) for rule in client.post("/v1/revise/rules", json=row).json()] == [
        ("avoid", "“!”"), ("avoid", "“?”"), ("glossary", "“kid” → “child”"), ("max_chars", "1000"),
    ]  # fmt: skip
    for path in ("/v1/revise", "/v1/revise/rules"):
        refused = client.post(path, json={"source": "A well known dog.", "glossary": {"well known": "-"}})
        assert (refused.status_code, refused.json()["field"]) == (422, "glossary")


def test_another_option_under_a_glossary_differs_only_in_its_terms(client):
    row = {"source": "The dog sees a feline.", "glossary": {"feline": ["cat", "tiger"]}, "n_best": 3}
    answer = client.post("/v1/revise", json=row).json()
    assert {one["output"] for one in answer["alternatives"]} == {"The dog sees a cat.", "The dog sees a tiger."}
    assert "only 2 of the 3" in answer["caveat"]


ENDLESS = {"method": "cgmh", "config": {**QUICK, "batch": 2, "methods": {"cgmh": {"steps": limits.STEPS}}}}


@contextmanager
def working(lm, **options):
    worker = Worker(g2lc.load(lm=lm, **options).session)
    try:
        yield worker
    finally:
        worker.stop()


def test_a_row_is_given_up_at_the_time_limit(lm):
    with TestClient(make_app(Worker(g2lc.load(lm=lm, **ENDLESS).session, 0.3), Access()), "http://localhost") as client:
        alone, (row,) = client.post("/v1/keywords", json="dog"), client.post("/v1/keywords", json=["dog"]).json()
        assert alone.status_code == 504 and "limit of 0.3 s" in row["error"] == alone.json()["error"]
        assert client.head("/health").status_code == 200 and client.get("/health").json()["rows"] == 0


def test_steps_that_need_no_model_end_at_the_limit_too(lm, monkeypatch):
    monkeypatch.setattr("g2lc.searchers.chains.chain.Chain._is_stuck", lambda chain, walk: False)
    worker = Worker(g2lc.load(lm=lm, method="upsa", steps=limits.STEPS).session, 0.2)
    (outcome,) = worker.submit("keywords", [Request(keywords=(("dog",),), max_words=1)]).result(100)
    worker.stop()
    assert isinstance(outcome, TimeLimitError)


def test_long_rows_keep_nobody_out_and_stop_when_they_are_cancelled(lm):
    with working(lm, **ENDLESS) as worker:
        long = worker.submit("correct", [Request("The dog sees a cat.")] * 4)
        short = worker.submit("correct", [Request("`dog`")])  # nothing but markup, so it needs no search
        assert short.result(60)[0].output == "`dog`" and not long.done()
        long.cancel()
        assert worker.submit("correct", [Request("`cat`")]).result(60) and wait_until(lambda: worker.held == 0)


def test_a_document_gives_way_while_it_is_read(lm, monkeypatch):
    monkeypatch.setattr("g2lc.searchers.core.batching._SLICE", 0.001)
    glossary = glossary_of({"colour": "color"})
    with working(lm, config=QUICK) as worker:
        texts = ("The colour is red.\n\n" * size for size in (20_000, 1))
        document, sentence = (worker.submit("revise", [Request(text, glossary=glossary)]) for text in texts)
        assert sentence.result(60)[0].output == "The color is red.\n\n" and not document.done()
        document.cancel()
        assert wait_until(lambda: worker.held == 0)


def test_a_models_call_ends_once_no_row_wants_it():
    def endless(items):
        for number in with_pauses(count()):
            cancelled.extend([True] * (number in (10, 20)))
            seen.append(number)

    async def row():
        return await ask(endless, [0])

    scheduler, cancelled, seen = Scheduler(), [], []
    for number in (1, 2):
        scheduler.add(number, row(), Stopwatch(is_cancelled=lambda number=number: len(cancelled) >= number))
    outcomes = scheduler.step() + scheduler.step()
    assert [type(outcome) for _, outcome in outcomes] == [StoppedError] * 2 and seen[-1] == 20


SLOW_LOAD = """
import signal, threading, torch
from g2lc.__main__ import program
from g2lc.engine.engine import Engine

def load(engine):
    signal.pthread_kill(threading.main_thread().ident, signal.SIGTERM)
    while True:
        torch.ones(200, 200) @ torch.ones(200, 200)

Engine.load = load
program()
"""


def test_a_stop_while_a_model_loads_says_one_line(lm):
    arguments = [sys.executable, "-c", SLOW_LOAD, "serve", "--port", "0", "--lm", lm]
    stopped = subprocess.run(arguments, capture_output=True, text=True, timeout=200)
    assert (stopped.stderr.strip(), stopped.returncode) == ("g2lc: interrupted", 130)


def test_ctrl_c_answers_what_is_open_and_says_one_line(lm, tmp_path):
    (recipe := tmp_path / "endless.json").write_text(json.dumps(ENDLESS["config"] | {"method": "cgmh"}))
    with serving("--lm", lm, "--config", recipe, "--allow-host", "Proxy.test") as (process, address):
        client = httpx.Client(base_url=address, trust_env=False, timeout=100)
        assert [client.get("/", headers={"Host": host}).status_code for host in ("proxy.test", "a.test")] == [200, 400]
        with ThreadPoolExecutor() as pool:
            answer = pool.submit(client.post, "/v1/keywords", json="dog")
            assert wait_until(lambda: client.get("/health").json()["rows"])
            process.send_signal(signal.SIGINT)
            assert answer.result().status_code == 503
        assert (process.stderr.read().strip(), process.wait()) == ("g2lc: interrupted", 130)


def test_a_stop_hangs_up_on_a_client_that_stalls():
    head = b"POST /v1/keywords HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\nContent-Length: 99\r\n"
    with serving() as (process, address):
        url = httpx.URL(address)
        with socket.create_connection((url.host, url.port), timeout=100) as stalled:
            stalled.sendall(head + b"Expect: 100-continue\r\n\r\n")
            assert b"100 Continue" in stalled.recv(100)  # so its handler is waiting for the body
            process.send_signal(signal.SIGTERM)
            assert (process.stderr.read().strip(), process.wait()) == ("g2lc: interrupted", 130)


def test_a_rows_cells_fill_its_keywords_and_bans(client):
    row = {"keywords": ["{animal}"], "avoid": "{other}", "animal": "tiger", "other": "dog"}
    assert [rule["text"] for rule in client.post("/v1/keywords/rules", json=row).json()] == ["“tiger”", "“dog”"]
    assert "tiger" in client.post("/v1/keywords", json=row).json()["output"].lower()
