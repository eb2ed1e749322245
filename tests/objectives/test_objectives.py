"""A user's own term, the classifier's, and the terms that compare with the source."""

import pytest
from conftest import QUICK
from manual_pages import file_shown

import g2lc
from g2lc.objectives.terms.correction import Edits
from g2lc.objectives.terms.paraphrase import Dropped, Overlap
from g2lc.request import Request
from g2lc.searchers.registry import GENERAL
from g2lc.tasks.facts import facts
from g2lc.text.english.frequency import unigram_surprisal
from g2lc.text.sentence import Sentence


class Without(g2lc.Term):
    quick = True

    def __init__(self, word: str):
        self.word = word

    def losses(self, requests, sentences):
        return [sentence.text.lower().split().count(self.word) for sentence in sentences]


@pytest.mark.parametrize("method", GENERAL)
def test_every_searcher_takes_a_term_of_the_users(lm, method):
    config = {**QUICK, "terms": {"mine": {"kind": Without, "weight": 7, "word": "dog"}}}
    result = g2lc.load(lm=lm, method=method, config=config).keywords(["dog sees"])
    assert result.terms["mine"] == 7 * result.output.lower().split().count("dog") > 0
    assert result.loss == pytest.approx(sum(result.terms.values()))


def test_the_manuals_term_works_as_printed(lm, tmp_path, monkeypatch):
    for name in ("plain.py", "plain.yaml"):
        (tmp_path / name).write_text(file_shown("docs/guides/extending.md", name))
    monkeypatch.chdir(tmp_path)
    steered = g2lc.load(lm=lm, config="plain.yaml").keywords(["dog", "umbrella"])
    assert steered.terms["plain"] == 3 * sum(len(word) > 6 for word in Sentence(steered.output).bare) > 0


def test_a_classifier_steers(lm, hub):
    def mean_loss(weight):
        term = {"model": hub["bert"], "label": "entailment", "weight": weight}
        editor = g2lc.load(lm=lm, steps=6, config={"beam": {"width": 3}, "terms": {"classifier": term}})
        return sum(r.terms["classifier"] / weight for r in editor.run("keywords", [["dog"], ["river"], ["cat", "old"]]))

    assert mean_loss(100) < 0.7 * mean_loss(1e-6)


def test_a_term_that_gives_nan_fails_only_its_row(lm):
    class Broken(g2lc.Term):
        def losses(self, requests, sentences):
            return [float("nan") if "tiger" in request.keywords[0] else 0.0 for request in requests]

    bad, good = g2lc.load(lm=lm, config={**QUICK, "terms": {"broken": {"kind": Broken}}}).run(
        "keywords", ["tiger", "dog"]
    )
    assert "'broken' gave the loss nan" in bad.error and good.error is None


@pytest.mark.parametrize(
    ("term", "source", "text", "loss"),
    [
        (Edits(0.25, 1.5, 4), "He go home.", "He go home.", 0),
        (Edits(0.25, 1.5, 4), "He go home.", "He goes home.", 1),
        (Edits(0.25, 1.5, 4), "I recieve alot.", "I receive a lot.", 0.5),
        (Edits(0.25, 1.5, 4), "He went to home.", "Then he went home.", 4),
        (Edits(0.25, 1.5, 4), "He likes cats.", "He likes big dogs.", 8),
        (Overlap(0.25, 2), "How do I learn it?", "how do I learn it", 2.75),
        (Overlap(0.25, 2), "How do I learn it?", "What helps?", 0),
        (Overlap(0.25, 2), "Is a computer alive?", "Is an computer alive?", 2.75),
        (Dropped(), "The dogs ran home.", "A dog runs.", (unigram_surprisal("home") / 10) ** 2),
    ],
)
def test_terms_that_compare_with_the_source(term, source, text, loss):
    assert term.losses([Request(source=source)], [Sentence(text)]) == [pytest.approx(loss)]


@pytest.mark.parametrize(
    ("source", "kept"),
    [
        ("Should I visit New York in 2027?", ["New York", "2027"]),
        ("Obama didn't buy an iPhone.", ["Obama", "iPhone", "didn't"]),
        ("What Is The Best Way To See Oslo?", ["Oslo"]),
    ],
)
def test_the_facts_of_a_source(source, kept):
    assert [group[0] for group in facts(source, ("names", "numbers", "negation"))] == kept


def test_avoid_lets_a_name_go(lm):
    assert "York" not in g2lc.load(lm=lm).paraphrase("The dog sees a cat in New York.", avoid=["York"]).output


def test_correction_mends_what_is_wrong_and_leaves_the_rest_byte_for_byte(lm):
    editor, right = g2lc.load(lm=lm), " The dog sees  a cat in New York.\tMy tiger likes the river .\n"
    assert (editor.correct(right).output, editor.correct(right).changes) == (right, ())
    mended = editor.correct("The doctr follow a tiger in Nuw Yorke.")
    assert [(change.before, change.after) for change in mended.changes] == [("doctr follow", "doctor follows")]
