"""The default recipes on their real models. A ruined prompt or threshold fails here, and in no other test."""

import json
import re
from pathlib import Path

import pytest
from default_models import require_default_models

import g2lc
from g2lc.text.bleu import sentence_bleu
from g2lc.text.sentence import Sentence

CASES = Path(__file__).parents[3] / "shared" / "cases" / "rewriting.jsonl"


@pytest.fixture(scope="module")
def editor():
    require_default_models()
    return g2lc.load(accelerator="cpu")


def has(pattern, text):
    return re.search(pattern, text or "", re.IGNORECASE) is not None


def drafters(result):
    return [step.action for step in result.trace]


# Each source, with what any true paraphrase of it must still say.
PARAPHRASES = {
    "Most of our customers renew their contract after the first year.": ["most|majority", "first|initial"],
    "The museum may close early on Friday if the storm gets worse.": ["may|might|could", "Friday", r"\bif\b|should"],
    "How do I change the address on my account?": ["address", r"\bmy\b", r"\?$"],
    "The bridge was not repaired until 2019, although engineers had warned about it.": ["2019", "engineers"],
    "Our bakery has sold more than 300 loaves since it opened in Leeds.": ["(more than|over) 300", "Leeds"],
    "Why was my card declined at the petrol station?": ["card", "station"],
}


def test_paraphrases_are_reworded_and_keep_their_facts(editor):
    results = list(editor.run("paraphrase", list(PARAPHRASES), trace=True))
    for (source, patterns), result in zip(PARAPHRASES.items(), results, strict=True):
        assert result.caveat is None
        assert [pattern for pattern in patterns if not has(pattern, result.output)] == [], result.output
        assert sentence_bleu(Sentence(result.output).wording, [Sentence(source).wording]) < 0.7
        assert result.meaning_changes == ()
    assert sum(drafters(result) == ["suggestion"] for result in results) >= 3  # else the prompt or the check is off


def test_a_command_stays_a_command(editor):
    output = editor.paraphrase("send 80 pounds to my brother on Monday").output
    assert not has(r"\b(I|we|your)\b", output)
    assert has("80 pounds", output)


@pytest.mark.parametrize(
    ("row", "pattern"),
    [
        (
            {"source": "The manager said that the hotel is cheap and very clean.", "avoid": ["cheap"]},
            r"The manager said that the hotel is (affordable|inexpensive|budget-friendly) and very clean\.",
        ),
        (
            {"source": "The clinic offers advice to anyone who lives in the county.", "keywords": ["medical"]},
            r"The clinic offers medical advice to anyone who lives in the county\.",
        ),
        (
            {"source": "The lift is out of order until Thursday.", "keywords": ["way"]},
            r"By the way, the lift is out of order until Thursday\.",
        ),
    ],
)
def test_a_revision_is_local(editor, row, pattern):
    assert re.fullmatch(pattern, editor.revise(**row).output)


def test_a_cut_keeps_a_claim_with_its_condition_and_lists_what_it_left_out(editor):
    source = "The lamp runs for up to 12 hours when it is dimmed, and it comes in four different colours."
    result = editor.revise(source, max_chars=62)
    assert not has("12", result.output) or (has("up to 12", result.output) and has("dim", result.output))
    assert result.meaning_changes
    assert all(source[change.start :].startswith(change.text) for change in result.meaning_changes)


def test_a_word_that_cannot_be_replaced_is_an_error_that_names_it(editor):
    source = "She plays the cello in a local orchestra."
    with pytest.raises(g2lc.RejectedError, match='lost: "cello"') as caught:
        editor.revise(source, avoid=["cello"])
    assert g2lc.MeaningChange("lost", "cello", source.index("cello")) in caught.value.meaning_changes


CORRECTIONS = {
    "The list of items that we ordered last week are still missing.": (
        "The list of items that we ordered last week is still missing."
    ),
    "She dont have no time for the meetting tomorow.": None,
    "The neighbours organises a colourful fete whilst we was away.": None,
    "Our team works on weekdays and answers most emails within an hour.": (
        "Our team works on weekdays and answers most emails within an hour."
    ),
}


def test_corrections_fix_plain_errors_and_leave_the_rest(editor):
    agreement, spelling, dialect, clean = (result.output for result in editor.run("correct", list(CORRECTIONS)))
    assert [agreement, clean] == [right for right in CORRECTIONS.values() if right]
    assert has("meeting tomorrow", spelling)
    assert has(r"neighbours organis\w+ a colourful .* whilst we were away", dialect)


def test_no_option_of_a_correction_holds_a_change_that_was_refused(editor):
    result = editor.correct("He spelt it wrongly whilst he were travelling.", n_best=2, allow_fewer=True)
    assert all(has("spelt .* whilst", one.output) for one in result.alternatives)
    assert has("he was", result.output)


def test_sentences_from_keywords_pass_the_critic(editor):
    rows = [["chef", "knife", "onions"], ["although", "rain", "match"], ["bank", "rates"]]
    results = list(editor.run("keywords", rows, trace=True))
    assert [result.error for result in results] == [None] * len(rows)
    assert all(5 <= len(result.output.split()) <= 20 for result in results)
    assert sum(drafters(result) == ["suggestion"] for result in results) >= 2


def test_a_summary_keeps_a_hedge_or_drops_its_claim(editor):
    source = (
        "The pool will close on 4 March for about two weeks while its roof is replaced. Members may use the pool in "
        "Holt meanwhile. No fees will be refunded."
    )
    output = editor.generate("Summarise this in one sentence.", source=source).output
    assert has("pool", output)
    assert not has("weeks", output) or has("(about|around|roughly|approximately) (two|2) weeks", output)


def test_a_brief_gives_a_polite_text_and_headlines_that_differ(editor):
    polite = editor.generate("Rewrite this politely.", source="Return the ladder today. I need it.").output
    assert has("please|could|would|kindly", polite)
    assert has("ladder", polite)
    headlines = editor.generate("Write a headline for Tavo, a folding bicycle.", n_best=3).alternatives
    assert len({one.output for one in headlines}) == 3
    assert all("Tavo" in one.output for one in headlines)


@pytest.mark.parametrize(
    ("text", "kind", "word"),
    [
        ("Guests get free parking behind the hotel during the summer.", "lost", "Most"),
        ("Most guests get parking behind the hotel during the summer.", "lost", "free"),
        ("Most guests get free parking behind the hotel and breakfast during the summer.", "added", "breakfast"),
        ("In the summer, most guests can park for free behind the station.", "added", "station"),
    ],
)
def test_the_gradient_points_at_a_planted_fault(editor, text, kind, word):
    verdict = editor.verify("Most guests get free parking behind the hotel during the summer.", text)
    assert not verdict.faithful
    assert word in next(change.text for change in verdict.meaning_changes if change.kind == kind)


def test_a_true_paraphrase_is_faithful(editor):
    source = "Most guests get free parking behind the hotel during the summer."
    verdict = editor.verify(source, "In the summer, most guests can park behind the hotel for free.")
    assert (verdict.faithful, verdict.meaning_changes) == (True, ())


def listed_cases():
    lines = CASES.read_text(encoding="utf-8").splitlines() if CASES.exists() else []
    return [pytest.param(case, id=case["kind"]) for case in map(json.loads, lines)]


@pytest.mark.parametrize("case", listed_cases())
def test_the_listed_cases_hold(editor, case):
    task, source, *flags = case["args"]
    row = {
        flag.removeprefix("--").replace("-", "_"): value for flag, value in zip(flags[::2], flags[1::2], strict=True)
    }
    (result,) = editor.run(task, [{"source": source, **row}])
    if result.error and case.get("may_refuse"):
        return
    assert result.error is None
    assert [text for text in case.get("must_contain", []) if text not in result.output] == []
    assert not re.search(case.get("must_not_match", "(?!)"), result.output)
