"""What users of similar tools ran into. The cases that need good text are in `test_pretrained.py`."""

import json
import os

import pytest
from checker import faults, result_faults, starts
from conftest import NOUNS, QUICK, run_command

import g2lc
from g2lc.constraints.draft_rules import DraftRules
from g2lc.constraints.initial_draft import _FILLERS, initial_draft
from g2lc.request import Request
from g2lc.searchers.registry import GENERAL
from g2lc.text.sentence import Sentence


@pytest.fixture(scope="module", params=GENERAL)
def editor(request, lm):
    return g2lc.load(lm=lm, method=request.param, config=QUICK)


@pytest.mark.parametrize(
    "row",
    [
        {"keywords": ["umbrella", "invoice", "tiger"]},
        {"keywords": ["art"]},
        {"keywords": ["very very good"]},
        {"keywords": ["New York", "York Times"]},
        {"keywords": ["New York", "York Times"], "max_words": 3},
        {"keywords": ["York Times", "York", "New York"], "max_words": 3},
        {"keywords": ["New York"], "suffix": "York is big.", "max_words": 4},
        {"keywords": ["buy", "buy"]},
        {"keywords": ["dog"], "avoid": ["the", "a"]},
        {"keywords": ["ice", "cream"], "avoid": ["ice cream"], "ordered": True},
        {"keywords": ["night", "coffee", "doctor"], "ordered": True},
        {"keywords": [["rain", "rain forest"], "walk"]},
        {"keywords": [["ice cream", "coffee"]], "avoid": ["ice"]},
        {"keywords": ["<s>", "</s>", "<unk>"]},
        {"keywords": ["Zyloprax", "naïve", "東京", "C++", "$4.99"]},
        {"keywords": ["Yahoo!", ".NET", "U.S.", "(beta)", "#1", "rock 'n' roll", "e.g.", "it's"]},
        {"keywords": ["dog"], "min_words": 9, "avoid": [*_FILLERS, "0"]},
        {"keywords": ["tiger"], "prefix": "Hello.", "suffix": "at night."},
        {"prefix": "The dog", "suffix": "in the river."},
    ],
    ids=str,
)
def test_constraints_hold(editor, row):
    assert not result_faults(row, editor.keywords(**row))


def test_output_is_ordinary_text(editor):
    for keywords in (["dog"], ["tiger", "U.S."], ["Zyloprax", "river"]):
        text = editor.keywords(keywords).output
        assert text[0].isupper() and text[-1] in ".?!"
        assert not any(flaw in text for flaw in (" .", " ,", "  ", "..", ",.", "<unk"))


@pytest.mark.parametrize(
    ("row", "named"),
    [
        ({"keywords": ["the central bank of Norway"], "max_words": 3}, ["the central bank of Norway", "max_words 3"]),
        ({"keywords": ["ice cream"], "avoid": ["ice"]}, ["'ice cream'", "avoid 'ice'"]),
        ({"keywords": ["ran"], "avoid": ["run"], "inflect": True}, ["'ran'", "avoid 'run'"]),
        ({"prefix": "The tiger", "avoid": ["the"]}, ["prefix", "avoid 'the'"]),
        ({"keywords": ["dog"], "min_words": 5, "max_words": 4}, ["min_words 5", "max_words 4"]),
        ({"prefix": "One two", "suffix": "three.", "max_words": 2}, ["prefix", "suffix", "max_words 2"]),
    ],
    ids=str,
)
def test_conflicts_are_named_before_any_model_is_loaded(row, named):
    editor = g2lc.load()
    with pytest.raises(g2lc.RequestError) as error:
        editor.keywords(**row)
    assert all(part in str(error.value) for part in named)
    assert not editor.session.engines


def test_a_keyword_in_the_prefix_counts(editor):
    text = editor.keywords(["tiger", "river"], prefix="The tiger", max_words=3).output
    assert text.rstrip(".?!") == "The tiger river"
    assert len(starts(text, "tiger")) == 1


def test_a_new_sentence_after_the_prefix_takes_a_capital(lm):
    assert g2lc.load(lm=lm).keywords(["river"], prefix="Look!").output.split()[1].istitle()


def test_two_forms_of_one_word_are_two_keywords(editor):
    text = editor.keywords(["dog", "dogs"], inflect=True).output
    assert len(starts(text, "dog") + starts(text, "dogs")) >= 2


def test_inflect_lets_the_model_choose_the_form(lm):
    text = g2lc.load(lm=lm).keywords(["dogs", "follow", "river"], inflect=True).output
    assert starts(text, "follows") and starts(text, "dog")  # the only forms that the toy grammar has


def test_n_best_gives_different_texts_with_their_true_losses(editor):
    result = editor.keywords(["lottery"], n_best=5)
    assert not result_faults({"keywords": ["lottery"], "n_best": 5}, result)
    objective, request = editor.session.engine("keywords").objective, Request(keywords=(("lottery",),))
    pairs = [(request, Sentence(alternative.output)) for alternative in result.alternatives]
    losses = [alternative.loss for alternative in result.alternatives]
    assert losses == pytest.approx(
        [sum(term.losses([pair])[0] for term in objective.terms) for pair in pairs], abs=1e-3
    )
    assert losses == sorted(losses)


def test_n_best_that_cannot_be_had_gives_what_there_is_with_a_caveat(editor):
    result = editor.keywords(["lottery"], n_best=3, max_words=1)
    assert (len(result.alternatives), result.caveat) == (1, "only 1 of the 3 options could be found")


def test_a_string_is_one_keyword(editor):
    assert not faults({"keywords": ["tiger river"]}, editor.keywords("tiger river").output)


def test_each_row_of_a_batch_gets_what_it_would_get_alone(editor):
    rows = [{"keywords": words} for words in (["dog"], ["river", "cat", "night", "Oslo"], ["coffee", "doctor"])]
    together = list(editor.run("keywords", [{**row, "id": index} for index, row in enumerate(rows)]))
    alone = [editor.keywords(**row) for row in rows]
    assert [(r.output, r.evaluations) for r in together] == [(r.output, r.evaluations) for r in alone]


def test_samplers_vary_with_the_seed(lm):
    texts = {g2lc.load(lm=lm, method="cgmh", steps=30, seed=seed).keywords(["dog"]).output for seed in range(1, 6)}
    assert len(texts) > 1


def test_a_seed_repeats_under_any_hash_seed(lm):
    arguments = ["keywords", "dog", "river|forest", "buy", "--inflect", "--avoid", "my", "old", "--n-best", 3, "--json"]
    rows = [
        json.loads(run_command(*arguments, "--lm", lm, "--seed", 3, env=os.environ | {"PYTHONHASHSEED": salt}).stdout)
        for salt in "12"
    ]
    assert rows[0]["alternatives"] == rows[1]["alternatives"]


@pytest.mark.parametrize("count", [1, 4, 8, 12])
def test_many_keywords_are_all_kept(editor, count):
    row = {"keywords": NOUNS[:count]}
    assert not result_faults(row, editor.keywords(**row))


def test_the_beam_does_no_more_work_for_more_keywords(lm):
    editor = g2lc.load(lm=lm, method="dba")
    words = NOUNS[:12]
    assert editor.keywords(words).evaluations <= 1.5 * editor.keywords(words[:2]).evaluations


def test_paraphrase_with_terms_and_length(editor):
    row = {"keywords": ["Python"], "avoid": ["best"], "max_words": 8}
    assert not result_faults(row, editor.paraphrase("What is the best way to learn Python quickly?", **row))


def test_paraphrase_keeps_names_numbers_and_the_question_mark(editor):
    text = editor.paraphrase("Is NASA's budget over $20 billion in the U.S.?").output
    assert not faults({"keywords": ["NASA's", "$20", "U.S."], "suffix": "?"}, text)
    assert text[0].isupper()


def test_paraphrase_stays_negative(editor):
    text = editor.paraphrase("I do not want to cancel my order.").output.lower()
    assert "n't" in text or not faults(
        {"keywords": [["not", "no", "never", "cannot", "nobody", "nothing", "none", "neither"]]}, text
    )


def test_a_source_of_several_sentences_is_done_one_by_one(editor):
    first, second = "The dog sees a cat.", "Does Mr. Li buy coffee?"
    whole = editor.paraphrase(f"{first}  {second}\n")
    assert whole.output == f"{editor.paraphrase(first).output}  {editor.paraphrase(second).output}\n"


@pytest.mark.parametrize("keywords", [(), (("tiger",),)], ids=str)
def test_any_exact_number_of_characters_has_a_first_draft(keywords):
    for count in range(12, 140):
        request = Request(keywords=keywords, min_chars=count, max_chars=count)
        assert len(initial_draft(DraftRules(request)).text) == count
