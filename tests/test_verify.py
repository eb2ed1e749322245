"""`verify` from Python: which check it runs, which models it loads, and what it refuses."""

from itertools import count, islice
from unittest.mock import patch

import pytest
from verifying import CUT, KEPT, SOURCE, compare_words

import g2lc
from g2lc.meaning.rewrite import Rewrite
from g2lc.models.roles import Models
from g2lc.recipe import Options
from g2lc.support import limits, settings

SHIPPED = settings.read("paraphrase", "search")
DEFAULT = SHIPPED["models"]["recognizer"]


def loaded(editor):
    return sorted(key.name for key in editor.session.loader()._loaded)


def test_it_loads_the_entailment_model_alone_and_shares_it_with_the_search(offline):
    editor = g2lc.load()
    verdict = editor.verify("The dog sees 3 cats.", "The dog sees 4 cats.")
    assert isinstance(verdict, g2lc.Verification) and not verdict.faithful
    assert g2lc.MeaningChange("added", "4", 13) in verdict.meaning_changes
    assert loaded(editor) == [DEFAULT]
    assert (
        editor.session.engine("paraphrase").library.networks[DEFAULT]
        is editor.session.verifier().library.networks[DEFAULT]
    )


@pytest.mark.parametrize("term", [{}, {"guard": 0.001}, {"guard": 0.999, "label": "contradiction"}])
def test_it_is_the_test_that_the_search_uses(offline, term):
    editor = g2lc.load(config={"terms": {"recognizer": term}})
    (part,) = (part for part in editor.session.engine("paraphrase").objective.terms if part.name == "recognizer")
    pair = Rewrite("The dog sees a cat.", "A tiger likes the river.")
    assert [editor.verify(pair.source, pair.text)] == part.term.check.verify([pair])
    assert editor.session.verifier().load().threshold == part.term.check.threshold


@pytest.mark.parametrize(
    ("options", "model", "precision"),
    [
        ({}, DEFAULT, "auto"),
        ({"models": Models(lm="a")}, DEFAULT, "auto"),
        ({"models": Models(generator="a"), "precision": 32}, DEFAULT, 32),
        ({"models": Models(recognizer="b")}, "b", 32),
        ({"models": Models(recognizer="b"), "config": {"precision": 8, "models": {"recognizer": "c"}}}, "b", 8),
        ({"config": {"models": {"recognizer": "c"}}}, "c", 32),
        ({"config": {"terms": {"recognizer": {"model": "d"}}}}, "d", 32),
        ({"config": {"terms": {"recognizer": None}}}, DEFAULT, "auto"),
        ({"config": "keywords-fast", "steps": 3, "method": "cgmh"}, DEFAULT, "auto"),
    ],
)
def test_the_options_choose_the_model_and_its_precision(options, model, precision):
    recipe = Options(**options).verify_recipe()
    assert (recipe.models, recipe.precision_of(model)) == (Models(recognizer=model), precision)
    assert recipe.terms["recognizer"]["guard"] == SHIPPED["terms"]["recognizer"]["guard"]


def test_a_recognizer_alone_can_verify(hub):
    editor = g2lc.load(recognizer=hub["entailing"])
    assert loaded(editor) == [hub["entailing"]]
    assert editor.verify("The dog sees a cat.", "A cat is seen by the dog.").faithful
    with pytest.raises(g2lc.ModelError, match="cannot serve as the recognizer"):
        g2lc.load(recognizer=hub["gpt2"])


@pytest.mark.parametrize("config", [{"terms": {"recognizer": {"gaurd": 0.9}}}, {"terms": {"recognizer": {"guard": 2}}}])
def test_a_slip_in_the_term_is_refused(offline, config):
    with pytest.raises(g2lc.ConfigError, match=r"terms\.recognizer"):
        g2lc.load(config=config).verify(SOURCE, KEPT)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "the {} is empty"),
        (" \n\u200b", "the {} is empty"),
        (None, "the {} is empty"),
        (["A dog."], "{} must be text"),
        ("A dog\x1b.", "{} holds the unprintable"),
        ("A dog. " * (limits.SOURCE_WORDS // 2 + 1), "too many words in {}"),
        ("Extraordinarily. " * 1500, "too many characters in {}"),
        ("Yes. A" + " dog" * limits.SENTENCE_WORDS, "sentence 2 of {} is 201 words"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_text_is_refused_before_any_model_is_loaded(no_model, text, cause):
    for field, pair in (("source", (text, KEPT)), ("text", (SOURCE, text))):
        with pytest.raises(g2lc.RequestError, match=cause.format(field)) as caught:
            no_model.verify(*pair)
        assert caught.value.field == field


def test_rows_share_a_batch_and_a_bad_one_harms_no_other(offline, monkeypatch):
    batches = compare_words(monkeypatch)
    pair = {"source": SOURCE, "output": CUT}
    rows = [pair, pair | {"Allow omissions": "no"}, {"source": SOURCE}, 5, pair | {"allow_omission": True}, pair]
    results = list(g2lc.load().run("verify", rows, allow_omissions=True))
    assert [result.faithful for result in results] == [True, False, None, None, None, True]
    assert results[2].error == "the row has no output" and "did you mean" in results[4].error
    assert [len(batch) for batch in batches] == [3]
    results = g2lc.load().run("verify", [pair, pair | {"output": "unreadable"}, pair])
    assert [result.error for result in results] == [None, "the model cannot read this", None]


def test_rows_are_read_as_they_are_needed(offline, monkeypatch):
    batches = compare_words(monkeypatch)
    long = "A dog barks. " * 600
    for text, size in ((SOURCE, SHIPPED["batch"]), (long, 1)):
        numbers = count()
        rows = ({"source": text, "output": text, "id": number} for number in numbers)
        assert [result.input["id"] for result in islice(g2lc.load().run("verify", rows), 1)] == [0]
        assert next(numbers) == len(batches[-1]) == size


@pytest.mark.parametrize("option", [{"max_words": 3}, {"keywords": "dog"}, {"trace": True}])
def test_a_constraint_is_no_option_of_verify(no_model, option):
    with pytest.raises(g2lc.RequestError, match="verify takes no"):
        no_model.run("verify", [], **option)


def test_a_draft_is_scored_once_for_its_confidence_and_its_suspects(offline):
    check = g2lc.load().session.verifier().load()
    pair = Rewrite("The dog sees a cat.", "A tiger likes the river.")
    (expected,) = g2lc.load().session.verifier().load().suspects([pair])
    with patch.object(check.entailment, "probabilities", wraps=check.entailment.probabilities) as scoring:
        check.confidences([pair])
        assert expected and check.suspects([pair]) == [expected]
    assert scoring.call_count == 1
