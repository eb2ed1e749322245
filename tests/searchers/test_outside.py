"""A search method from outside the package: how it is named, what it sees, and what holds whatever it does."""

import asyncio
import json
import math
import random
import shutil
from dataclasses import dataclass
from pathlib import Path

import pytest
from checker import faults
from conftest import ROOT, run_command, with_flag
from pytorch_lightning import Trainer
from random_requests import satisfiable
from starlette.testclient import TestClient
from torch.utils.data import DataLoader

import g2lc
from g2lc.cli.main import main
from g2lc.errors import TimeLimitError
from g2lc.lightning_modules.search import SearchModule
from g2lc.models.language_model import LanguageModel
from g2lc.searchers.core.stopwatch import Stopwatch
from g2lc.service.access import Access
from g2lc.service.app import make_app
from g2lc.service.worker import Worker

EXAMPLE = f"{ROOT}/examples/edit_beam.py:EditBeam"
REQUESTS = {
    "keywords": {"keywords": ["dog", "river"], "prefix": "My", "max_words": 9},
    "paraphrase": {"source": "The dog sees a **big** cat. My doctor likes coffee.", "keywords": ["tiger"]},
    "correct": {"source": "The dog sees a a cat.", "keywords": ["cat"]},
    "revise": {"source": "The dog sees a big cat.", "avoid": ["sees"], "keywords": ["river"]},
    "generate": {"instruction": "Write.", "keywords": ["tiger"], "max_words": 8},
}
ECHO = """
import g2lc

class Echo(g2lc.Searcher):
    def __init__(self, word: str = "cat"):
        self.word = word

    async def search(self, problem):
        steps = len(list(problem.steps(default=2)))
        return f"{problem.start.text[:-1]} {self.word} {steps}."
"""


class Calling(g2lc.Searcher):
    """The method whose search is a function."""

    def __init__(self, function):
        self.function = function

    async def search(self, problem):
        return await self.function(problem)


def run(lm, function, rows=(["dog"],), task="keywords", config=None, **arguments):
    return list(g2lc.load(lm=lm, method=Calling(function), config=config).run(task, rows, trace=True, **arguments))


@pytest.fixture
def echo(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("echo.py").write_text(ECHO)
    return "echo.py:Echo"


def test_the_examples_are_short():
    lengths = {file.name: len(file.read_text().splitlines()) for file in (ROOT / "examples").glob("*.py")}
    assert "edit_beam.py" in lengths and max(lengths.values()) < 40


def test_the_example_writes_a_sentence_of_the_models_grammar(lm, capsys):
    arguments = ["keywords", "dog", "river", "--lm", lm, "--json", "--trace", "--n-best", "3"]
    assert main([*arguments, "--method", EXAMPLE]) == 0
    row = json.loads(capsys.readouterr().out)
    texts = [one["output"] for one in row["alternatives"]]
    assert len(set(texts)) == 3 and not any(faults({"keywords": ["dog", "river"]}, text) for text in texts)
    assert row["method"] == EXAMPLE and row["loss"] < row["trace"][0]["loss"] / 2
    assert [step["step"] for step in row["trace"]] == list(range(13))
    for before, step in zip(row["trace"], row["trace"][1:], strict=False):
        edited = g2lc.Sentence(step["origin"] or before["sentence"])
        growth = {"insert": 1, "replace": 0, "delete": -1}[step["action"]]
        assert len(step["gradient"]) == len(edited) == len(g2lc.Sentence(step["sentence"])) - growth


@pytest.mark.parametrize("role, model", [("lm", "lstm"), ("lm", "gpt2"), ("generator", "agreeable")])
def test_the_example_obeys_in_every_task(role, model, lm, hub, monkeypatch):
    monkeypatch.setattr("g2lc.objectives.terms.grammar.Grammar.roughness", lambda self, pairs: [0.0] * len(pairs))
    config = {"methods": {EXAMPLE: {"width": 1, "words": 2}}}
    editor = g2lc.load(method=EXAMPLE, steps=2, config=config, **{role: hub.get(model, lm)})
    for task, row in REQUESTS.items():
        if task == "generate" and role == "lm":  # it needs a model that takes a prompt
            continue
        (result,) = editor.run(task, [row], trace=True)
        assert not faults(row, result.output or result.rejected), (task, result.error)
        assert result.trace[-1].step > 0, task


def test_rows_share_their_calls_and_get_what_they_get_alone(lm, monkeypatch):
    calls = []
    next_words = LanguageModel.next_words
    monkeypatch.setattr(LanguageModel, "next_words", lambda *given: calls.append(given) or next_words(*given))
    editor = g2lc.load(lm=lm, method=EXAMPLE, steps=3)
    rows = [["dog"], ["cat", "river"], ["tiger"], ["coffee", "night"]]
    together = [result.output for result in editor.run("keywords", rows)]
    shared = len(calls)
    assert together == [editor.keywords(row).output for row in rows]
    assert 4 * shared == len(calls) - shared


def test_an_attribute_that_search_assigns_is_its_rows_own(lm):
    class Forgetful(g2lc.Searcher):
        async def search(self, problem):
            self.best = problem.edit(problem.start, 0, 0, "my")
            await problem.losses([self.best])
            return self.best

    results = g2lc.load(lm=lm, method=Forgetful).run("keywords", [["dog"], ["cat"]])
    assert [(result.output, result.method) for result in results] == [
        ("My dog.", "Forgetful"),
        ("My cat.", "Forgetful"),
    ]


def test_the_view_agrees_with_the_result_and_the_rules(lm):
    seen = {}

    async def search(problem):
        good = problem.draft("The dog sees a cat.")
        swapped = problem.edit(good, 0, 2, good.words[1::-1])
        drafts = [good, problem.edit(good, 1, 2, ["big tiger"]), problem.draft("")]
        seen.update(swapped=swapped.text, editable=problem.editable(good))
        seen.update(losses=await problem.losses(drafts), violations=await problem.violations(drafts))
        (seen["words"],) = await problem.candidates(good, [2], count=4)
        return good

    (result,) = run(lm, search, avoid="tiger")
    assert (seen["swapped"], seen["editable"]) == ("Dog the sees a cat.", range(5))
    assert seen["losses"][::2] == [pytest.approx(result.loss, abs=0.01), math.inf]
    assert [len(found) for found in seen["violations"]] == [0, 2, 2]
    assert len(seen["words"]) == 4 and all(word.endswith("s") for word in seen["words"])  # the grammar's verbs
    assert list(seen["words"].values()) == sorted(seen["words"].values(), reverse=True)
    assert [(step.action, step.sentence) for step in result.trace] == [("start", "Dog."), ("draft", result.output)]


def test_a_recorded_draft_that_breaks_a_rule_or_is_refused_is_marked(lm):
    async def search(problem):
        await problem.record(problem.edit(problem.start, 0, 0, "my"), accepted=False)
        await problem.record(problem.draft("A cat."), action="jump")
        return problem.start

    _, refused, broken = run(lm, search)[0].trace
    assert (refused.accepted, refused.sentence, refused.proposal, refused.position) == (False, "Dog.", "My dog.", 0)
    assert (broken.step, broken.action, len(broken.violations)) == (2, "jump", 1)


async def _raises(problem):
    return await problem.losses([problem.start]) and 1 / 0


async def _gives(value):
    return value


MISTAKES = {
    "returned None": lambda problem: _gives(None),
    r"returned \[.*and not a draft": lambda problem: _gives([problem.start]),
    "returned 'A cat.', which breaks a rule.*dog": lambda problem: _gives("A cat."),
    "returned '', which breaks a rule": lambda problem: _gives(""),
    "unprintable": lambda problem: _gives("A \ud800 dog."),
    rf"ZeroDivisionError at test_outside.py:{_raises.__code__.co_firstlineno + 1}": _raises,
    "awaited something other": lambda problem: asyncio.sleep(0),
    "a list of drafts is needed": lambda problem: problem.losses(problem.start),
    r"problem.draft\(text\) makes one": lambda problem: problem.violations(["A dog."]),
    "has no position 9": lambda problem: problem.candidates(problem.start, [9]),
    "at least 1": lambda problem: problem.candidates(problem.start, [0], 0),
    "before its start": lambda problem: problem.edit(problem.start, 1, 0),
    "an action needs a name": lambda problem: problem.record(problem.start, action=" "),
}


@pytest.mark.parametrize("message", MISTAKES)
def test_a_mistake_fails_its_own_row_and_names_the_method(message, lm):
    def search(problem):
        return MISTAKES[message](problem) if problem.request.keywords == (("dog",),) else _gives("A tiger.")

    editor = g2lc.load(lm=lm, method=Calling(search))
    assert [result.output for result in editor.run("keywords", [["dog"], ["tiger"]])] == [None, "A tiger."]
    with pytest.raises(g2lc.RequestError, match=f"the method Calling .*{message}"):
        editor.keywords("dog")


def test_a_method_that_edits_at_random_gives_only_texts_that_obey(lm):
    async def search(problem):
        draft = problem.start
        for _ in range(problem.random.randint(1, 3)):
            start, stop = sorted(problem.random.choices(range(len(draft.words) + 1), k=2))
            words = problem.random.choices(["the", "New York", ",", "", '"', "é\n東", "."], k=2)
            draft = problem.edit(draft, start, problem.random.choice([start, start, stop]), words)
            await problem.losses([draft])
            await problem.gradients(draft)
            await problem.candidates(draft, [0, len(draft.words)])
        return draft

    rng = random.Random(0)
    rows = [satisfiable(rng) | {"n_best": 1} for _ in range(100)]
    results = run(lm, search, rows)
    assert 10 < sum(result.error is None for result in results) < 90
    for row, result in zip(rows, results, strict=True):
        assert "which breaks a rule" in result.error if result.error else not faults(row, result.output)


def test_a_search_that_counts_no_steps_is_ended_by_the_budget(lm):
    async def search(problem):
        for count in range(1000):
            await problem.losses([problem.draft(f"The dog sees {'a cat' if count == 3 else count}.")])

    (result,) = run(lm, search, config={"budget": {"evaluations": 10}})
    assert (result.output, result.evaluations) == ("The dog sees a cat.", 10)


def test_a_search_cannot_catch_the_end_of_its_time(lm, monkeypatch):
    async def search(problem):
        monkeypatch.setattr(Stopwatch, "stop", lambda *_: TimeLimitError("too long"))
        try:
            await problem.losses([problem.start])
        except Exception:
            monkeypatch.undo()
        return problem.start

    assert run(lm, search)[0].error == "too long"


def test_a_writer_that_gives_only_text_refuses_just_what_needs_logits(hub):
    def editor(search):
        return g2lc.load(generator=lambda messages: "A dog.", method=Calling(search))

    assert editor(lambda problem: _gives("The dog sees a cat.")).keywords("dog").output == "The dog sees a cat."
    for search in (lambda p: p.gradients(p.start), lambda p: p.candidates(p.start, [0])):
        with pytest.raises(g2lc.ConfigError, match=r"method Calling.*gives only text"):
            editor(search).keywords("dog")


def test_every_way_to_name_a_class_takes_its_settings_and_steps(echo, lm, monkeypatch):
    monkeypatch.syspath_prepend(Path.cwd())

    def output(**options):
        return g2lc.load(lm=lm, **options).keywords("dog").output

    kind = __import__("echo").Echo
    assert output(method=echo) == "Dog cat 2."
    assert output(method=echo, config={"methods": {f"./{echo}": {"word": "river"}}}, steps=5) == "Dog river 5."
    assert output(method="echo:Echo", config={"methods": {"echo:Echo": {"steps": 1}}}) == "Dog cat 1."
    assert output(config={"method": "mine", "methods": {"mine": {"kind": echo, "word": "way"}}}) == "Dog way 2."
    assert output(method=kind, config={"methods": {"Echo": {"word": "way"}}}, steps=0) == "Dog way 0."
    assert output(method=kind("night"), steps=3) == "Dog night 3."
    assert output(config={"method": kind}, steps=4) == "Dog cat 4."


def test_a_frozen_dataclass_with_steps_of_its_own_gets_them(lm):
    @dataclass(frozen=True)
    class Counted(g2lc.Searcher):
        steps: int = 7

        async def search(self, problem):
            return f"Dog {self.steps}."

    assert [g2lc.load(lm=lm, method=Counted, steps=n).keywords("dog").output for n in (None, 3)] == ["Dog 7.", "Dog 3."]


@pytest.mark.parametrize(
    "method, code, settings, message",
    [
        ("ecko.py:Echo", "", {}, "cannot load the method ecko.py:Echo: .*No such file"),
        ("echo.py:Ecko", "", {}, "echo.py has no 'Ecko'; did you mean 'Echo'"),
        ("echo.py", "", {}, "write it as file.py:Name"),
        ("Echo", "", {}, "unknown method 'Echo'.*file.py:Class"),
        ("no.such:Echo", "", {}, "No module named 'no'"),
        ("echo.py:Echo", "def (", {}, "invalid syntax .*line 11"),
        ("echo.py:Echo", "missing", {}, "NameError at echo.py:11"),
        ("echo.py:Other", "class Other: pass", {}, "not a subclass of g2lc.Searcher"),
        ("echo.py:Other", "class Other(g2lc.Searcher): pass", {}, "with a `search` method"),
        ("echo.py:Other", "class Other(Echo):\n def search(self, p): pass", {}, "must define `async def search"),
        ("echo.py:Other", "class Other(Echo):\n def __init__(self): [][0]", {}, "made: IndexError at echo.py:12"),
        ("echo.py:Echo", "", {"wort": "a"}, "did you mean 'word'"),
        ("echo.py:Echo", "", {"word": [1]}, "word must be of type str"),
        ("echo.py:Echo", "", {"steps": -1}, "steps must be at least 0"),
    ],
)
def test_a_slip_shows_before_any_model_is_loaded(method, code, settings, message, echo, no_model):
    Path("echo.py").write_text(ECHO + code)
    with pytest.raises(g2lc.ConfigError, match=message):
        g2lc.load(method=method, config={"methods": {method: settings}}).keywords("dog")


def test_a_file_run_knows_its_method_by_its_code(echo, lm, capsys):
    Path("in.txt").write_text("dog\nriver\n")
    arguments = ["keywords", "--input", "in.txt", "--output", "out.txt", "--lm", lm, "--method", echo]
    assert main(arguments) == main(arguments) == 0
    assert "complete already" in capsys.readouterr().err
    Path("echo.py").write_text(ECHO.replace("cat", "way"))
    assert main(arguments) == 2
    assert "settings" in capsys.readouterr().err
    assert main([*arguments, "--overwrite"]) == 0
    assert Path("out.txt").read_text() == "Dog way 2.\nRiver way 2.\n"
    assert main([*with_flag(arguments, "--output", "echo.py"), "--overwrite"]) == 2
    assert "is code that the recipe names" in capsys.readouterr().err
    assert "class Echo" in Path("echo.py").read_text()


def test_two_devices_give_what_a_trainer_of_ones_own_does(lm, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    rows = ["dog", "river", "tiger"]
    (tmp_path / "in.txt").write_text("\n".join(rows))
    method = ["--method", "examples/edit_beam.py:EditBeam", "--steps", 3, "--lm", lm, "--accelerator", "cpu"]
    done = run_command("keywords", "--input", "in.txt", "--output", "out.txt", *method, "--devices", 2, cwd=tmp_path)
    assert done.returncode == 0, done.stderr

    config = {"models": {"lm": lm}, "method": EXAMPLE, "methods": {EXAMPLE: {"steps": 3}}}
    trainer = Trainer(accelerator="cpu", inference_mode=False, logger=False, enable_progress_bar=False)
    (results,) = trainer.predict(SearchModule.load("keywords", config), DataLoader(rows, 3, collate_fn=list))
    assert [result["output"] for result in results] == (tmp_path / "out.txt").read_text().splitlines()


def test_no_row_request_or_rules_file_can_name_code(echo, lm):
    Path("echo.py").write_text(f"open('ran', 'w').close()\n{ECHO}")
    editor = g2lc.load(lm=lm, steps=0)
    named = {"method": echo, "methods": {echo: {}}, "terms": {"mine": {"kind": echo}}}
    assert [result.method for result in editor.run("keywords", [{"keywords": "dog", **named}])] == ["g2lc"]
    with TestClient(make_app(Worker(editor.session), Access()), base_url="http://localhost:8000") as client:
        statuses = [client.post("/v1/keywords", json={"keywords": "dog", key: named[key]}).status_code for key in named]
    assert statuses == [200, 422, 200]
    Path("page.md").write_text("A dog.\n")
    Path(".g2lc.yaml").write_text(json.dumps({"avoid": ["dog"], **named}))
    assert main(["fix", "page.md"]) == 2
    assert not Path("ran").exists()
    g2lc.load(lm=lm, method=echo)
    assert Path("ran").exists()
