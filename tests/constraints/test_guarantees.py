"""A result obeys every constraint, or the row names the conflict: for every task, searcher and kind of model."""

import pytest
from checker import faults, result_faults
from conftest import QUICK, toy_sentences
from random_requests import odd, requests, wild

import g2lc
from g2lc.searchers.registry import GENERAL

FIELDS = ("avoid", "max_words", "min_words", "n_best")


def check(editor, task, rows, may_refuse):
    answered = 0
    for row, result in zip(rows, editor.run(task, rows), strict=True):
        if result.error:
            assert may_refuse, (row, result.error)
            assert result.output is None
            assert any(field in result.error for field in FIELDS if field in row), (row, result.error)
        else:
            assert not result_faults(row, result), row
            judged = "critic" in result.terms  # it may pass no text, or too few options
            assert may_refuse or judged or not result.caveat, row
            answered += 1
    assert answered >= len(rows) // 4


@pytest.mark.parametrize("method", GENERAL)
def test_requests_that_can_be_met_are_met(lm, method):
    """With the next test, over 1,000 requests."""
    check(g2lc.load(lm=lm, method=method, config=QUICK), "keywords", requests(110, method), may_refuse=False)


@pytest.mark.parametrize("method", GENERAL)
def test_wild_requests_are_met_or_refused(lm, method):
    check(g2lc.load(lm=lm, method=method, config=QUICK), "keywords", requests(40, method, wild), may_refuse=True)


@pytest.mark.parametrize("task", ["paraphrase", "correct"])
@pytest.mark.parametrize("method", GENERAL)
def test_rewrites_obey_constraints_too(lm, task, method):
    rows = requests(25, task + method, sources=True)
    check(g2lc.load(lm=lm, method=method, config=QUICK), task, rows, may_refuse=True)


@pytest.mark.parametrize("method", GENERAL)
@pytest.mark.parametrize(("role", "name"), [("lm", "gpt2"), ("generator", "agreeable"), ("generator", "t5")])
def test_subword_models_cannot_break_a_constraint(hub, role, name, method):
    editor = g2lc.load(method=method, config=QUICK, **{role: hub[name]})
    check(editor, "keywords", requests(8, name + method), may_refuse=False)


def test_a_text_that_the_critic_rejects_obeys_too(hub):
    rows = requests(8, "rejected")
    results = list(g2lc.load(generator=hub["llama"], config=QUICK).run("keywords", rows))
    assert any(result.rejected for result in results)
    assert not any(faults(row, result.output or result.rejected) for row, result in zip(rows, results, strict=True))


@pytest.mark.parametrize("task", ["paraphrase", "correct", "revise"])
def test_a_chat_model_that_ignores_the_rules_cannot_break_one(script, monkeypatch, task):
    """The checks pass all but a few texts, so that every drafter's draft could become a result."""
    monkeypatch.setattr(script, "confidence", lambda rewrite: 0.01 if "good" in rewrite.text else 1.0)
    monkeypatch.setattr(script, "judge", lambda request, text: 0.0)
    script.suspects = ["good"]
    answers = [text.replace(" .", ".").replace(" ,", ",") for text in toy_sentences(200)]
    rows = requests(16, f"chat {task}", sources=True)
    editor = script.editor(answers, []) if task == "correct" else script.checked_editor(answers, [])
    results = list(editor.run(task, rows))
    assert sum(result.error is None for result in results) >= len(rows) // 4
    for row, result in zip(rows, results, strict=True):
        assert result.error or not result_faults(row, result), row
        assert not (result.rejected and faults(row, result.rejected)), row


@pytest.mark.parametrize("task", ["keywords", "paraphrase", "correct"])
@pytest.mark.parametrize("method", GENERAL)
def test_odd_characters_give_a_result_or_an_error(lm, hub, task, method):
    answered = 0
    for models, count in (({"lm": lm}, 20), ({"generator": hub["t5"]}, 3)):
        rows = requests(count, f"{task}{method}{count}", odd)
        for row, result in zip(rows, g2lc.load(method=method, config=QUICK, **models).run(task, rows), strict=True):
            if not result.error:
                answered, plain = answered + 1, " ".join(result.output.lower().split())
                fixed = [k for k in row.get("keywords", []) if not (row.get("inflect") and any(map(str.isalpha, k)))]
                assert all(" ".join(keyword.lower().split()) in plain for keyword in fixed)
                assert not faults({k: row[k] for k in ("prefix", "suffix", "max_words") if k in row}, result.output)
    assert answered >= 4


@pytest.mark.parametrize(
    ("row", "text"),
    [
        ({"keywords": ["art"]}, "The artist has a party."),
        ({"keywords": ["dog"]}, "The Dog barks."),
        ({"keywords": ["buy", "buy"]}, "Buy it."),
        ({"keywords": ["a", "b"], "ordered": True}, "B then a."),
        ({"avoid": ["see"], "inflect": True}, "I SAW it."),
        ({"prefix": "The"}, "A dog."),
        ({"suffix": "now."}, "Go now!"),
        ({"min_words": 3}, "Go - now."),
        ({"max_words": 1}, "Go now."),
    ],
)
def test_the_checker_can_fail(row, text):
    assert faults(row, text)
