"""`POST /v1/TASK/stream`, and the labels that the service offers."""

import json
from contextlib import contextmanager
from pathlib import Path

import httpx
import pytest
from conftest import QUICK
from live_service import Gate, gate_after_each_sentence, live_service
from rejecting import reject_tigers
from served import wait_until

import g2lc
from g2lc.models import loader
from g2lc.models.huggingface import hub as hub_client
from g2lc.service.access import Access
from g2lc.service.worker import Worker
from g2lc.support import limits

TOKEN = {"Authorization": "Bearer secret"}
TWO_SENTENCES = {"source": "The dog sees a lotery. A cat likes the rivr."}


@pytest.fixture(scope="module")
def service(lm):
    with live_service(g2lc.load(lm=lm, config=QUICK), Access("secret")) as service:
        yield service


def client_of(address):
    return httpx.Client(base_url=address, headers=TOKEN, trust_env=False, timeout=60)


@pytest.fixture
def client(service):
    address, worker = service
    assert wait_until(lambda: worker.held == 0)
    with client_of(address) as client:
        yield client


@contextmanager
def lines_of(client, task, row):
    with client.stream("POST", f"/v1/{task}/stream", json=row) as response:
        assert response.headers["content-type"] == "application/x-ndjson"
        yield map(json.loads, response.iter_lines())


def progress_when(lines, holds):
    """Return the first report of which something holds."""
    return next(line["progress"] for line in lines if holds(line["progress"]))


def test_the_last_line_has_what_the_plain_route_answers(client, monkeypatch):
    reject_tigers(monkeypatch)
    for row, status in [({"keywords": "dog", "id": 7}, 200), ("tiger", 422), ({}, 422)]:
        plain = client.post("/v1/keywords", json=row)
        with lines_of(client, "keywords", row) as lines:
            *_, last = lines
        assert last["status"] == plain.status_code == status
        assert last["answer"] | {"seconds": 0} == plain.json() | {"seconds": 0}


def test_a_stream_is_refused_as_a_plain_request_is(client, monkeypatch):
    def status(task, row, **headers):
        return client.post(f"/v1/{task}/stream", json=row, headers=headers).status_code

    for task in ("correct", "verify"):
        assert status(task, TWO_SENTENCES, Authorization="Bearer wrong") == 401
        assert status(task, TWO_SENTENCES, Host="other.test") == 400
        assert status(task, [TWO_SENTENCES]) == 400
        assert status(task, TWO_SENTENCES | {"lm": "mine"}) == 422
    monkeypatch.setattr(limits, "QUEUE_ROWS", 0)
    assert status("correct", TWO_SENTENCES) == 429


def test_each_client_is_told_of_its_own_row(client, monkeypatch):
    with gate_after_each_sentence(monkeypatch) as gate, lines_of(client, "correct", TWO_SENTENCES) as lines:
        first = progress_when(lines, lambda progress: progress.get("drafts"))
        assert (first["stage"], first["other_rows"]) == ("searching", 0)
        assert (first["sentences_done"], first["sentences"]) == (0, 2)

        gate.let_one_through()
        second = progress_when(lines, lambda progress: progress["sentences_done"] == 1)
        assert second["drafts"] >= first["drafts"]
        assert second["seconds"] > first["seconds"]

        assert wait_until(lambda: gate.arrivals == 2)
        with lines_of(client, "keywords", "dog") as other_lines:
            other = next(other_lines)["progress"]
            gate.open()
        assert other | {"seconds": 0} == {"stage": "waiting", "other_rows": 1, "seconds": 0}
        assert list(lines)[-1]["status"] == 200


def test_a_download_and_a_load_are_told_apart(hub, monkeypatch):
    gate = Gate()
    cached = hub_client.cached
    load_pretrained = loader.load_pretrained
    downloaded = set()

    def download(name, approve):
        approve(hub_client.Download(missing=1234, weights=1234, config={}))
        gate.wait()
        downloaded.add(name)
        return Path(cached(name))

    def load(name, precision):
        gate.wait()
        return load_pretrained(name, precision)

    with live_service(g2lc.load()) as (address, _), client_of(address) as client:
        monkeypatch.setattr(hub_client, "cached", lambda name: cached(name) if name in downloaded else None)
        monkeypatch.setattr(hub_client, "_download", download)
        monkeypatch.setattr(loader, "load_pretrained", load)
        with lines_of(client, "verify", {"source": "A dog.", "output": "The dog."}) as lines:
            assert progress_when(lines, lambda one: one["stage"] == "downloading")["download_bytes"] == 1234
            gate.let_one_through()
            assert "download_bytes" not in progress_when(lines, lambda one: one["stage"] == "loading")
            gate.open()
            assert "faithful" in list(lines)[-1]["answer"]


def labels_under(**options):
    worker = Worker(g2lc.load(**options).session)
    worker.stop()
    return worker.labels


def test_the_default_labels_are_known_without_a_download(tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(hub_client, "_download", lambda name, approve: pytest.fail(f"{name} was downloaded"))
    labels = labels_under()
    assert (labels["revise"], labels["correct"]) == (("negative", "positive"), ())


def test_a_named_classifier_gives_its_own_labels(hub):
    assert labels_under(classifier=hub["bert"])["revise"] == ("contradiction", "entailment", "positive")
    assert labels_under(config={"terms": {"toward": None}})["revise"] == ()
