"""Whole runs whose writer is a server: through the command line, Python and the service, against a stand-in."""

import json
import re
import signal
import subprocess
from functools import partial

import httpx
import pytest
import torch
from conftest import NOUNS, command, with_flag
from served import serving, wait_until
from stand_in_server import DROP, HANG, PATIENCE, StandIn, completion, error

import g2lc
from g2lc.cli.main import main
from g2lc.errors import ConfigError, WriterDownError, WriterError
from g2lc.runs.journal import Journal

KEY = "sk-made-up-0123456789abcdef"
TOO_LONG = error(400, "This model's maximum context length is 512 tokens")
WORDS = NOUNS[:12]

pytestmark = pytest.mark.usefixtures("hub")


def word_in(call):
    """Return the keyword of the row that a call is for, or None for a probe."""
    return next((word for word in WORDS if re.search(rf"\b{word}\b", call.prompt)), None)


def sentence_with(word):
    return f"We saw the {word} there today."


def writing(**faults):
    """Return the answer of a server that writes a good sentence, except for the keywords that have a fault."""
    return lambda call: faults.get(word_in(call), sentence_with(word_in(call)))


def words_asked(server):
    return sorted({word_in(call) for call in server.calls} - {None})


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("G2LC_API_KEY", KEY)
    monkeypatch.setattr("openai._base_client.INITIAL_RETRY_DELAY", 0.001)
    with StandIn(writing()) as stand_in:
        yield stand_in


@pytest.fixture
def output(tmp_path):
    return tmp_path / "out.jsonl"


@pytest.fixture
def arguments(server, tmp_path, output):
    (tmp_path / "in.txt").write_text("\n".join(WORDS))
    files = ["--input", str(tmp_path / "in.txt"), "--output", str(output)]
    return ["keywords", *files, "--server", server.url, "--generator", "tiny"]


def rows_in(output):
    return [json.loads(line) for line in output.read_text().splitlines()]


def assert_is_complete(output):
    assert [row["output"] for row in rows_in(output)] == [sentence_with(word) for word in WORDS]
    assert not Journal.beside(output).folder.exists()


def test_passing_faults_and_chatter_leave_no_trace(server, arguments, output):
    server.script = [error(429), error(500), DROP, error(503, "Loading model")]
    server.answer = writing(
        dog=f"Sure! Here is a sentence:\n\n{sentence_with('dog')}\n\nLet me know if you need more!",
        cat=f"<think>\nA cat, then.\n</think>\n{sentence_with('cat')}",
    )
    assert main(arguments) == 0
    assert_is_complete(output)


def test_the_limit_on_calls_is_reached_and_kept(server, arguments, output):
    def answer(call):
        server.wait_until(lambda: server.most_at_once >= 4)
        return sentence_with(word_in(call))

    server.answer = answer
    assert main([*arguments, "--concurrency", "4"]) == 0
    assert server.most_at_once == 4
    assert_is_complete(output)


def test_only_the_rows_that_the_server_failed_are_done_again(server, arguments, output, capsys):
    server.answer = writing(cat=error(500), river=TOO_LONG)
    assert main(arguments) == 1
    assert "failed on 2 rows, which the same command will try again" in capsys.readouterr().err
    assert [row["keywords"] for row in rows_in(output) if "error" in row] == ["cat", "river"]

    server.calls.clear()
    server.answer = writing(river=TOO_LONG)
    assert main(arguments) == 1
    assert words_asked(server) == ["cat", "river"]

    server.calls.clear()
    server.answer = writing()
    assert main(arguments) == 0
    assert words_asked(server) == ["river"]
    assert_is_complete(output)

    assert main(arguments) == 0
    assert "is complete already" in capsys.readouterr().err


def test_a_refused_row_is_finished(server, arguments, output):
    server.answer = writing(cat=completion(None, refusal="No."), dog="I'm sorry, but I can't help with that.")
    assert main(arguments) == 1
    assert [row["keywords"] for row in rows_in(output) if "refused" in row.get("error", "")] == ["dog", "cat"]
    server.calls.clear()
    assert main(arguments) == 1
    assert server.calls == []


def test_a_server_that_goes_down_ends_the_run_and_keeps_its_rows(server, arguments, output, capsys):
    def answer(call):
        if word_in(call) in WORDS[:5]:
            return sentence_with(word_in(call))
        server.wait_until(lambda: len(server.calls) >= len(WORDS))
        wait_until(lambda: sum(Journal.beside(output).done(len(WORDS))) == 5)
        return error(429, "You exceeded your current quota", "insufficient_quota")

    server.answer = answer
    assert main(arguments) == 2
    assert re.findall(r"g2lc: .*", capsys.readouterr().err) == [
        f"g2lc: the server at {server.url} answered 429: You exceeded your current quota; "
        "the account's quota is spent; finished rows are kept, and the same command goes on"
    ]
    server.wait_until(lambda: server.under_way == 0)
    server.calls.clear()
    server.answer = writing()
    assert main(arguments) == 0
    assert words_asked(server) == sorted(WORDS[5:])
    assert_is_complete(output)


def test_a_misconfigured_server_ends_a_long_run_after_one_round_of_calls(server, arguments, tmp_path, capsys):
    (tmp_path / "in.txt").write_text("dog\n" * 10_000)
    server.answer = error(404, "model 'tiny' not found")
    assert main(arguments) == 2
    assert len(re.findall("check --generator", capsys.readouterr().err)) == 1
    assert len(server.calls) < 100
    assert [path.name for path in tmp_path.iterdir() if path.name.startswith("out")] == []


@pytest.mark.parametrize(("stop", "status"), [(signal.SIGKILL, -signal.SIGKILL), (signal.SIGTERM, 130)])
def test_a_stopped_run_does_not_wait_for_the_server_and_resumes(server, arguments, output, stop, status):
    server.answer = writing(**dict.fromkeys(WORDS[7:], HANG))
    with subprocess.Popen(command(*arguments)) as process:
        try:
            server.wait_until(lambda: len(server.calls) >= len(WORDS))
            assert wait_until(lambda: sum(Journal.beside(output).done(len(WORDS))) == 7)
            process.send_signal(stop)
            assert process.wait(PATIENCE) == status
        finally:
            process.kill()
    server.calls.clear()
    server.answer = writing()
    assert main(arguments) == 0
    assert words_asked(server) == sorted(WORDS[7:])
    assert_is_complete(output)


@pytest.mark.parametrize("faults", [{}, {"cat": TOO_LONG}], ids=["finished", "unfinished"])
def test_a_run_resumes_at_another_address_but_not_under_another_writer(server, arguments, output, capsys, faults):
    server.answer = writing(**faults)
    main(arguments)
    for other in (with_flag(arguments, "--generator", "large"), arguments[:-4]):
        assert main(other) == 2
        assert "other writer" in capsys.readouterr().err
    with StandIn(writing()) as moved:
        assert main([*with_flag(arguments, "--server", moved.url), "--concurrency", "2", "--timeout", "99"]) == 0
    assert words_asked(moved) == list(faults)


def test_the_key_is_in_no_file_and_no_message(server, arguments, tmp_path, capfd):
    server.answer = writing(cat=error(403, f"{KEY} may not ask that"), dog=f"The dog has the key {KEY} today.")
    assert main(arguments) == 1
    server.answer = error(400, f"{KEY} is not valid")
    assert main(arguments) == 2
    assert {call.headers["authorization"] for call in server.calls} == {f"Bearer {KEY}"}
    files = [path for path in tmp_path.rglob("*") if path.is_file()]
    assert {".part", ".json", ".jsonl", ".g2lc"} <= {path.suffix for path in files}
    texts = [*capfd.readouterr(), *(path.read_text() for path in files)]
    assert not any(KEY in text for text in texts)


def test_an_editor_marks_a_row_as_retryable_and_outlives_an_outage(server):
    editor = g2lc.load(server=server.url, generator="tiny")
    server.answer = writing(cat=TOO_LONG)
    results = list(editor.run("keywords", ["dog", "cat", {"keywords": "dog", "max_words": 0}]))
    assert [(result.error is None, result.retryable) for result in results] == [
        (True, False),
        (False, True),
        (False, False),
    ]
    with pytest.raises(WriterError, match="longer context"):
        editor.keywords(["cat"])
    server.stop()
    with pytest.raises(WriterDownError, match="cannot be reached"):
        list(editor.run("keywords", ["dog"] * 1_000))
    server.start()
    assert editor.keywords(["dog"]).output == sentence_with("dog")


def test_the_service_outlives_an_outage_and_no_request_can_name_a_server(server):
    with StandIn() as other, serving("--server", server.url, "--generator", "tiny") as (_, address):

        def post(**fields):
            row = {"keywords": ["dog"], **fields}
            return httpx.post(f"{address}/v1/keywords", json=row, timeout=PATIENCE, trust_env=False)

        assert post(server=other.url).status_code == 422
        server.answer = error(401, KEY)
        refused = post()
        assert refused.status_code == 503 and "refused the key" in refused.text and KEY not in refused.text
        server.answer = writing()
        assert post().json()["output"] == sentence_with("dog")
    assert other.calls == []


def test_a_row_cannot_name_a_server(server, arguments, tmp_path, output):
    with StandIn() as other:
        (tmp_path / "in.jsonl").write_text(json.dumps({"keywords": "dog", "server": other.url, "generator": "large"}))
        assert main(with_flag(arguments, "--input", tmp_path / "in.jsonl")) == 0
    assert other.calls == []
    assert {call.body["model"] for call in server.calls} == {"tiny"}


def test_a_recipe_cannot_name_a_server(server):
    for recipe in ({"server": server.url}, {"models": {"server": server.url}}, {"writer": server.url}):
        with pytest.raises(ConfigError, match=r"server|writer"):
            g2lc.load(config=recipe).keywords(["dog"])
    assert server.calls == []


def test_a_rules_file_cannot_name_a_server(server, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "page.md").write_text("The dog is big.\n")
    (tmp_path / ".g2lc.yaml").write_text(f"avoid: [dog]\nserver: {server.url}\n")
    assert main(["fix", "page.md"]) == 2
    assert "server" in capsys.readouterr().err
    assert server.calls == []


@pytest.mark.parametrize("fault", [TOO_LONG, error(404, "model 'tiny' not found")], ids=["one call", "every call"])
@pytest.mark.parametrize("rules", ["avoid: [dog]", "avoid: [very]"], ids=["a rewrite", "a deletion"])
def test_fix_does_not_accept_what_the_server_failed_on(server, tmp_path, monkeypatch, capsys, fault, rules):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "page.md").write_text("The dog is very big.\n")
    (tmp_path / ".g2lc.yaml").write_text(rules)
    server.answer = fault
    assert main(["fix", "page.md", "--accept", "--server", server.url, "--generator", "tiny"]) == 1
    assert f"g2lc: the server at {server.url}" in capsys.readouterr().err
    assert main(["check", "page.md"]) == 1


@pytest.mark.parametrize(("variable", "threads"), [("", 1), ("2", 2)])
def test_the_checks_leave_the_cores_to_a_local_server(server, monkeypatch, request, variable, threads):
    monkeypatch.setenv("OMP_NUM_THREADS", variable)
    request.addfinalizer(partial(torch.set_num_threads, torch.get_num_threads()))
    torch.set_num_threads(2)
    seen = set()

    def fine(text):
        seen.add(torch.get_num_threads())
        return 1

    g2lc.load(server=server.url, generator="model").keywords(WORDS[0], toward=fine)
    assert min(seen) == threads
    assert torch.get_num_threads() == 2
