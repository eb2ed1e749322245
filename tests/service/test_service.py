"""`g2lc serve`: its routes, what it refuses, and its page in a real browser."""

import json
import os
import random
import re
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import httpx
import pytest
from conftest import QUICK, command
from playwright.sync_api import expect
from rejecting import REJECTED, WHY, reject_tigers
from starlette.testclient import TestClient

import g2lc
from g2lc import limits
from g2lc.cli.main import main
from g2lc.constraints.fields import FIELDS
from g2lc.constraints.request import Request
from g2lc.service.access import Access
from g2lc.service.app import make_app
from g2lc.service.worker import Worker

ROWS = {
    "keywords": {"keywords": ["dog", "river"], "max_chars": 60, "id": 7},
    "paraphrase": {"source": "The dog sees a big cat.", "n_best": 2},
    "correct": {"source": "The dog sees a lotery."},
    "revise": {"source": "The dog sees a cat.", "glossary": {"cat": "umbrella"}, "avoid": ["sees"]},
    "generate": {"instruction": "Write.", "keywords": ["tiger"], "max_words": 8},
}


@contextmanager
def client_of(access=None, **options):
    app = make_app(Worker(g2lc.load(**options)), access or Access())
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
    assert (alone.status_code, alone.json()) == (422, {"error": WHY, "field": "keywords", "rejected": REJECTED})
    assert client.post("/v1/keywords", json={}).json().keys() == {"error", "field"}


def test_clients_take_turns_and_one_that_leaves_is_dropped(lm):
    worker, order = Worker(g2lc.load(lm=lm, method="dba", config={**QUICK, "batch": 2})), []
    calls = [worker.submit("keywords", [Request(keywords=(("dog",),))] * count) for count in (40, 500, 1)]
    for name, call in zip(("long", "gone", "short"), calls, strict=True):
        call.add_done_callback(lambda _, name=name: order.append(name))
    calls[1].cancel()
    worker.start()
    calls[0].result(200)
    worker.stop()
    assert order == ["gone", "short", "long"] and worker.held == 0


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
    assert set(described["paths"]) == {"/health", *(f"/v1/{task}" for task in ROWS)}
    body = described["paths"]["/v1/revise"]["post"]["requestBody"]["content"]["application/json"]["schema"]
    assert {"source", "glossary", "toward"} <= body["anyOf"][0]["properties"].keys()
    fields = body["anyOf"][0]["properties"]
    assert {key: fields["n_best"][key] for key in ("type", "minimum", "maximum")} == {
        "type": "integer", "minimum": 1, "maximum": limits.N_BEST,
    }  # fmt: skip
    assert [option["type"] for option in fields["keywords"]["anyOf"]] == ["string", "array"]
    assert fields["glossary"]["type"] == "object" and "novelty" not in fields
    assert all("rejected" in described["components"]["schemas"][name]["properties"] for name in ("Result", "Refusal"))
    assert set(re.findall(r'schemas/(\w+)"', json.dumps(described))) == described["components"]["schemas"].keys()


@pytest.fixture(scope="module")
def address(lm, quick):
    arguments = command("serve", "--port", 0, "--lm", lm, "--config", quick)
    with subprocess.Popen(arguments, stderr=subprocess.PIPE, text=True, env=os.environ | {"G2LC_TOKEN": ""}) as process:
        watchdog = threading.Timer(400, process.kill)
        watchdog.start()
        try:
            yield re.search(r"http://127\S+", process.stderr.readline())[0]
        finally:
            process.terminate()
            process.wait()
            watchdog.cancel()


@pytest.fixture
def page(browser, address):
    assert httpx.get(f"{address}/health", trust_env=False, timeout=60).json()["status"] == "ok"
    context = browser.new_context(
        viewport={"width": 360, "height": 740}, permissions=["clipboard-read", "clipboard-write"]
    )
    page, faults = context.new_page(), []
    page.on("pageerror", faults.append)
    page.on("request", lambda request: request.url.startswith(address) or faults.append(request.url))
    expect.set_options(timeout=30_000)
    page.goto(address)
    yield page
    assert not faults and page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    context.close()


def test_the_page_revises_from_the_keyboard_and_shows_text_as_text(page):
    source = '<img src="data:," onerror="document.title=1"> The dog sees a cat.'
    for keys in (source, "", "", "cat = umbrella"):  # the task, then the text, the two lists and the glossary
        page.keyboard.press("Tab") if keys != source else [page.keyboard.press("Tab") for _ in range(2)]
        page.keyboard.type(keys)
    page.keyboard.press("Control+Enter")
    expect(page.locator("#options ins")).to_have_text("an umbrella")
    expect(page.locator("#options del")).to_have_text("a cat")
    for key in ("Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.get_by_role("button", name="Copied")).to_be_focused()
    assert page.evaluate("navigator.clipboard.readText()") == source.replace("a cat", "an umbrella")
    assert page.title() == "g2lc" and page.locator("img").count() == 0


@pytest.mark.parametrize("task", ROWS)
def test_the_page_does_every_task(page, task):
    page.check(f"[value={task}]")
    for name, text in {"source": "The dog sees a cat.", "instruction": "Write.", "keywords": "New York"}.items():
        if page.is_visible(f"#{name}"):
            page.fill(f"#{name}", text)
    page.fill("#n_best", "2")
    page.click("#go")
    expect(page.locator("#options li")).to_have_count(2)
    expect(page.locator("#options p").first).to_contain_text("New York")
    assert page.locator("#options :is(ins, mark)").count()


def test_the_page_shows_a_rejected_text_apart_from_the_options(page):
    refusal = {"error": WHY, "field": "avoid", "rejected": "<b>Triple</b> it."}
    page.route("**/v1/*", lambda route: route.fulfill(status=422, json=refusal), times=1)
    page.fill("#source", "The dog sees a cat.")
    page.click("#go")
    expect(page.get_by_role("heading", name="This text was not accepted")).to_be_visible()
    expect(page.locator("#rejected-text")).to_have_text(refusal["rejected"])
    assert page.locator("#options li").count() == 0
    page.click("#go")
    expect(page.locator("#options li")).to_have_count(1)
    expect(page.locator("#rejected")).to_be_hidden()


def test_the_page_shows_work_under_way_and_an_error_beside_its_field(page):
    page.fill("#source", "The dog sees a cat.")
    page.click("summary")
    page.fill("#max_words", "few")
    page.click("summary")
    held = []
    page.route("**/v1/*", lambda route: held.append(route))
    page.click("#go")
    expect(page.get_by_role("progressbar")).to_be_visible()
    while not held:
        page.wait_for_timeout(20)
    held[0].continue_()
    expect(page.locator("#max_words-error")).to_contain_text("“Most words” must be a whole number")
    expect(page.locator("#max_words")).to_be_focused()
    expect(page.get_by_role("progressbar")).to_be_hidden()
