"""`POST /v1/verify`."""

import threading

import pytest
from starlette.testclient import TestClient
from verifying import CUT, KEPT, LOST, SOURCE, compare_words

import g2lc
from g2lc.meaning.check import MeaningCheck
from g2lc.service.access import Access
from g2lc.service.app import make_app
from g2lc.service.worker import Worker
from g2lc.support import limits

PAIR = {"source": SOURCE, "output": CUT}


@pytest.fixture
def client(offline, monkeypatch):
    compare_words(monkeypatch)
    with TestClient(make_app(Worker(g2lc.load().session), Access()), base_url="http://localhost") as client:
        yield client


def test_a_row_or_a_list_gets_what_python_would_give(client):
    verdict = {"faithful": False, "confidence": 0.25, "meaning_changes": [LOST]}
    assert client.post("/v1/verify", json=PAIR | {"id": 7}).json() == PAIR | {"id": 7} | verdict
    assert client.post("/v1/verify", json={"source": SOURCE, "text": KEPT}).json()["faithful"]
    rows = [PAIR | {"allow_omissions": True}, 5, PAIR | {"output": "unreadable"}, {"source": SOURCE}, *[PAIR] * 60]
    expected = [result.to_row() for result in g2lc.load().run("verify", rows)]
    assert client.post("/v1/verify", json=rows).json() == expected
    assert [row["faithful"] for row in expected[:5]] == [True, None, None, None, False]
    assert client.get("/health").json()["rows"] == 0


def test_a_bad_pair_names_its_field(client):
    for row, status, field in [
        ({"source": SOURCE}, 422, "output"),
        ({"source": " ", "text": KEPT}, 422, "source"),
        (PAIR | {"allow_omissions": "perhaps"}, 422, "allow_omissions"),
        (PAIR | {"recognizer": "mine"}, 422, "recognizer"),
        (PAIR | {"output": "A dog. " * limits.SOURCE_WORDS}, 413, "output"),
        ([PAIR] * (limits.REQUEST_ROWS + 1), 413, None),
    ]:
        answer = client.post("/v1/verify", json=row)
        assert (answer.status_code, answer.json()["field"]) == (status, field)


def test_the_worker_runs_the_check_and_hides_a_fault(client, monkeypatch):
    threads = []

    def broken(check, pairs):
        threads.append(threading.current_thread().name)
        raise KeyError("private")

    monkeypatch.setattr(MeaningCheck, "verify", broken)
    alone = client.post("/v1/verify", json=PAIR)
    listed = client.post("/v1/verify", json=[PAIR])
    assert (alone.status_code, listed.json()[0]["faithful"]) == (500, None)
    assert "private" not in alone.text + listed.text and threads == ["g2lc-worker"] * 2


def test_a_named_recognizer_serves_verify_behind_the_token(hub):
    app = make_app(Worker(g2lc.load(recognizer=hub["entailing"]).session), Access("secret"))
    with TestClient(app, base_url="http://localhost") as client:
        assert client.post("/v1/verify", json=PAIR).status_code == 401
        assert client.post("/v1/verify", json=PAIR, headers={"Authorization": "Bearer secret"}).status_code == 200
        described = client.get("/openapi.json").json()
    assert {"/v1/verify", "/v1/paraphrase"} <= set(described["paths"])
    fields = described["components"]["schemas"]["VerifiedRow"]["properties"]
    assert list(fields) == ["faithful", "confidence", "meaning_changes", "error"]
