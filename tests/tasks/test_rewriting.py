"""What paraphrase and correction keep of a source, and how far they move from it."""

import re

import pytest
from conftest import QUICK
from hypothesis import given, settings
from hypothesis import strategies as st

import g2lc
from g2lc.constraints.matcher import Matcher
from g2lc.objectives.terms.correction import Edits, Misspelt
from g2lc.objectives.terms.paraphrase import Dropped, Question
from g2lc.request import Request
from g2lc.tasks.facts import facts
from g2lc.text.bleu import sentence_bleu
from g2lc.text.english.confusions import confusion_set
from g2lc.text.english.conventions import Convention
from g2lc.text.sentence import Sentence, closing


@pytest.mark.parametrize(
    ("source", "ordinary"),
    [
        ("why isn 't my question answered", "Why isn't my question answered?"),
        ("i like it . it 's good", "I like it. it's good."),
        ("Well , I do n't know .", "Well, I don't know."),
        ("Well, that is fine .", "Well, that is fine ."),
        ("It costs 3.50, or so...", "It costs 3.50, or so..."),
    ],
)
def test_a_source_is_searched_in_ordinary_writing(source, ordinary):
    assert Convention.of(source, casual=True).ordinary(source) == ordinary


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*"i A is n't 's 't , . ? ... é ß".split(), " ", " ", " "]), min_size=1), st.booleans())
def test_a_convention_gives_its_source_back(pieces, casual):
    convention = Convention.of(source := "".join(pieces), casual)
    assert convention.restore(convention.ordinary(source)) == source


def test_a_result_is_written_as_its_source_is(lm):
    editor = g2lc.load(lm=lm, config=QUICK)
    casual = editor.paraphrase("a dog sees my cat in new york").output
    assert casual.islower() and casual[-1].isalpha() and casual != "a dog sees my cat in new york"
    assert "York" in editor.paraphrase("a dog sees my cat", keywords=["York"]).output
    assert editor.correct("The dog sees a rivver , and a cat likes it .").output == (
        "The dog sees a river , and a cat likes it ."
    )


@pytest.mark.parametrize(
    "text", ["The dog sees a cat.", "  My  tiger finds Zyloprax’s river .\r\n\r\nA cat likes the dog. "]
)
def test_text_that_is_right_comes_back_byte_for_byte(lm, text):
    result = g2lc.load(lm=lm).correct(text)
    assert (result.output, result.changes) == (text, ())


def test_an_abbreviations_stop_is_not_part_of_a_questions_ending():
    assert [closing(text) for text in ("In the U.S.?", 'He said "go."', "Well...", "No")] == ["?", '."', "...", ""]


def test_rare_words_are_kept_in_lower_case_too():
    kept = list(facts("Is the bhagavad gita a good book on quora or an anachronism?", ["rare"]))
    assert kept == [("bhagavad gita",), ("quora",), ("anachronism", "anachronisms")]


@pytest.mark.parametrize(
    ("source", "right", "wrong"),
    [
        ("Two things matter here.", "What matters is two things.", "What matters is Two things."),
        ("About 30 people came.", "We had around 30 people.", "We had About 30 people."),
        ("Up to five days are needed.", "It takes up to five days.", "It takes Up to five days."),
        ("Two Rivers is a town.", "One town is Two Rivers.", "One town is Rivers."),
    ],
)
def test_a_quantity_that_starts_the_source_takes_no_capital_into_the_sentence(source, right, wrong):
    allows = Matcher(Request(source, kept=tuple(facts(source, ["quantities"])))).allows
    assert allows(source) and allows(right) and not allows(wrong)


@pytest.mark.parametrize(
    "source", ['Phillips says, "No pine was used."', "Warning: Never open the lid.", "Our motto is Nothing Wasted."]
)
def test_a_negation_with_a_capital_inside_the_source_counts_as_kept(source):
    allows = Matcher(Request(source, kept=tuple(facts(source, ["negation"])))).allows
    assert allows(source)
    assert not allows(re.sub("No |Never |Nothing ", "", source))


def test_a_negation_that_starts_the_source_takes_no_capital_into_the_sentence():
    allows = Matcher(Request("No pine was used.", kept=tuple(facts("No pine was used.", ["negation"])))).allows
    assert allows("We used no pine.")
    assert not allows("We used No pine.")


def losses(term, source, *texts):
    return term.losses([Request(source)] * len(texts), list(map(Sentence, texts)))


def test_the_terms_that_compare_wording():
    assert losses(Question(), "Who won?", "In 2020, who won?", "The winner is?", "Did he win?") == [0, 1, 1]
    assert losses(Question(), "When it rains, I stay in.", "I stay in when it rains.") == [0]
    assert losses(Edits(first=3), "He go home.", "He go home.", "He goes home.", "He goes to home.") == [0, 4, 5]
    assert losses(Misspelt(), "", "I recieve teh Zyloprax xqzzyvk.") == [2]
    inflected, common, rare = losses(Dropped(), "Good cats purr.", "A good cat purrs.", "Cats purr.", "Good cats.")
    assert inflected == 0 < common < rare
    assert losses(Dropped(added=1), "What's a cat? I do not know.", "What is a cat? I don't know.") == [0]


def test_novelty_moves_the_wording_further(lm):
    editor, source = g2lc.load(lm=lm, steps=8), "The old doctor sees a big tiger in my forest, and a cat likes it."
    outputs = [editor.paraphrase(source, novelty=novelty).output for novelty in (0, 0.25, "80%")]
    same, near, far = (sentence_bleu(Sentence(text).wording, [Sentence(source).wording]) for text in outputs)
    assert same == 1 > near > far + 0.2
    with pytest.raises(g2lc.RequestError, match="novelty must be a number from 0 to 1, not 3"):
        editor.paraphrase(source, novelty=3)


def test_a_short_sentence_pays_less_to_be_changed(lm):
    short, long = "The dog see a cat.", "The old dog see a cat in the river."
    editor = correcting(lm, first=40, words=100)
    assert editor.correct(short).terms["edits"] == pytest.approx(1 + 40 * 0.05**2)
    assert editor.correct(long).terms["edits"] == pytest.approx(1 + 40 * 0.09**2)
    assert correcting(lm, first=40, words=5).correct(short).output == short


def correcting(lm, **edits):
    return g2lc.load(lm=lm, config={"terms": {"edits": {"weight": 1, "first": 0, "content": 7, **edits}}})


def test_a_wrong_form_and_a_missing_word_are_mended(lm):
    assert re.fullmatch(
        r"The dog sees a cat in (a|the|my) river\.", correcting(lm).correct("The dog see a cat in river.").output
    )


@pytest.mark.parametrize(
    ("word", "expected"),
    [("An", ["A"]), ("goes", ["go"]), ("has", ["have"]), ("doesn’t", ["don’t"]), ("went", []), ("be", []), ("the", [])],
)
def test_rivals(word, expected):
    assert list(confusion_set(word)) == expected


def test_a_rival_needs_no_company_and_pays_for_none(lm):
    source = "The dog see a cat in river."
    assert correcting(lm, first=100).correct(source).output == source
    result = correcting(lm, first=100, rival=-0.5).correct(source)
    assert (result.output, result.terms["edits"]) == ("The dog sees a cat in river.", -0.5)


def test_questions_have_their_own_weights_prompt_and_first_writer(lm, hub):
    prompt = {"ask": "Say: {source}", "question": "Ask: {source}"}
    second = {"kind": "generator", "model": hub["t5"], "prompt": prompt, "weight": 0.5, "for_questions": 2}
    editor = g2lc.load(lm=lm, config={**QUICK, "task": "paraphrase", "terms": {"second": second}})
    objective = editor.session.engine("paraphrase").objective
    term = objective.terms[-1].term
    for source, weight, asked in (("A dog sees it.", 0.5, "Say"), ("A dog sees it?", 2, "Ask")):
        result, request = editor.paraphrase(source), Request(source)
        assert term.prompt(request) == f"{asked}: {source}"
        assert (objective.writers(request)[0].term is term) == (weight > 1)
        assert result.terms["second"] == pytest.approx(weight * losses(term, source, result.output)[0], abs=1e-2)
