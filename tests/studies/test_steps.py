"""The frames of the step-through are true to the search, at each step."""

import random
from typing import get_args

import pytest
from made_up import edit, searched, start

import g2lc
from g2lc.data.io.row import Row
from g2lc.objectives.objective import Objective, Saliency
from g2lc.objectives.registry import KINDS
from g2lc.research.evaluation.scores import read_outputs
from g2lc.research.studies.edited_words import edited_words
from g2lc.research.studies.glossary import ACTIONS, DRAFTS, REFUSALS, TERMS
from g2lc.research.studies.steps import frames_of
from g2lc.result import Refusal
from g2lc.searchers.editing.drafters import DrafterName
from g2lc.text.sentence import Sentence, capitalised

NEW_FIELDS = ("segment", "origin", "places", "violations", "critic")


def frames(row, task="keywords"):
    return frames_of(next(read_outputs([Row(row)], task=task)))


def words(shown, touched=None):
    return [word for word, own in shown["words"] if touched in (None, own)]


@pytest.mark.parametrize("stored_by_release_2", [False, True])
def test_a_jump_is_shown_on_the_sentence_that_it_cut(lm, stored_by_release_2):
    editor, jumps, elsewhere = g2lc.load(lm=lm, config="keywords-bare", steps=60), 0, 0
    for result in editor.run("keywords", [["dog"], ["river", "old"], ["tiger", "buys"]], trace=True):
        row = result.to_row()
        if stored_by_release_2:
            row["trace"] = [{k: v for k, v in step.items() if k not in NEW_FIELDS} for step in row["trace"]]
        for before, step, frame in zip(result.trace, result.trace[1:], frames(row)[1:], strict=False):
            if step.action == "cut" and step.accepted:
                old, new = ([word.lower() for word in words(frame[side])] for side in ("before", "after"))
                assert new == old[: step.position] + old[step.position + len(old) - len(new) :] != old
                assert frame["before"]["gradient"] is None and "gradient" not in frame["why"]
                jumps, elsewhere = jumps + 1, elsewhere + (words(frame["before"]) != [*Sentence(before.sentence).bare])
    assert jumps > elsewhere > 0


def test_a_frame_has_the_gradient_and_the_edit_that_followed(lm, monkeypatch):
    def saliency(self, pairs):
        return [Saliency([0.0] * len(text), [9.0 * (word == "river") for word in text.bare]) for _, text in pairs]

    monkeypatch.setattr(Objective, "saliency", saliency)
    config = {"methods": {"g2lc": {"start": "bare", "places": 1, "by_gradient": 9, "steps": 1}}}
    (result,) = g2lc.load(lm=lm, config=config).run("keywords", [["dog", "river"]], trace=True)
    _, edit, last = frames(result.to_row())
    assert (edit["before"]["gradient"], edit["before"]["places"]) == ((0, 9, 0), (1,))
    assert words(edit["after"]) == list(Sentence(result.output).bare) and words(edit["after"], True)
    assert "by their gradient," in edit["why"] and last["title"] == "The result"


def test_a_repair_shows_its_edit_and_the_score_that_it_gained(script):
    script.suspects = ["happily"]
    config = {"methods": {"g2lc": {"start": ["suggestion", "repair"]}}}
    answers = ["The cat is happily seen by the dog."]
    editor = script.checked_editor(answers, ["The cat is seen by the dog."], config=config)
    (result,) = editor.run("paraphrase", ["The dog sees the cat."], trace=True)
    _, repair, _ = frames(result.to_row(), "paraphrase")
    assert (repair["before"]["critic"], repair["after"]["critic"]) == pytest.approx((0.01, 1))
    assert (words(repair["before"], True), words(repair["after"], True)) == (["happily"], [])
    assert "gradient" not in repair["why"] and repair["outcome"] == "Taken: the critic's score goes from 0.01 to 1.00."


def test_a_draft_that_is_not_taken_leaves_the_one_in_hand_with_its_own_loss(script):
    answers = ["A dog runs.", "The old dog sees the old tiger in the old river."]
    config = {"methods": {"g2lc": {"start": ["suggestion", "samples"], "enough": None}}}
    (result,) = script.editor(answers, answers, config=config).run("keywords", [["dog"]], trace=True)
    first, second, _ = frames(result.to_row())
    assert second["outcome"] == "The best so far stays." and second["after"] == first["after"]


def test_every_drafter_is_explained():
    assert set(get_args(DrafterName)) - {"repair"} <= DRAFTS.keys() and "repair" in ACTIONS


def test_a_violation_is_named_as_the_reason_and_not_the_gradient(script):
    config = {"methods": {"g2lc": {"word_edits": True}}}
    editor = script.editor(["The big old dog sees it."], ["The old dog sees it."], steps=0, config=config)
    (result,) = editor.run("revise", [{"source": "The big old dog sees it.", "avoid": ["big"]}], trace=True)
    edit = frames(result.to_row(), "revise")[1]
    assert "big" in edit["before"]["violations"][0] and edit["before"]["loss"] is None
    assert "mend" in edit["why"] and "mends a violation" in edit["outcome"]


@pytest.mark.parametrize("method", ["g2lc", "cgmh", "dba"])
def test_each_sentence_of_a_row_has_its_own_search_and_tokenised_text_its_result(lm, quick, method):
    rows = ["The dog , it sees a cat . My tiger does n't buy coffee ."]
    (result,) = g2lc.load(lm=lm, config=quick, method=method).run("paraphrase", rows, trace=True)
    found = frames(result.to_row(), "paraphrase")
    starts = [frame["title"][:15] for frame in found if frame.get("outcome") == "The search starts here."]
    assert starts == ["Sentence 1 of 2", "Sentence 2 of 2"]
    assert "".join(words(found[-1]["after"])) == result.output.replace(" ", "") and result.output.endswith(" .")


def test_every_kind_of_term_is_explained_without_its_own_name():
    assert TERMS.keys() == KINDS.keys()
    assert not [kind for kind, text in TERMS.items() if kind in text and kind not in ("classifier", "question")]


def test_the_edited_word_is_the_true_one_among_equal_words_and_whatever_has_the_capital():
    rng = random.Random(0)
    for _ in range(500):
        old = rng.choices(["to", "be"], k=rng.randint(2, 7))
        action, taken_out, put_in = rng.choice([("insert", 0, 1), ("replace", 1, 1), ("delete", 1, 0)])
        at = rng.randrange(len(old) + (action == "insert"))
        new = [*old[:at], *rng.choices(["to", "be", "or"], k=put_in), *old[at + taken_out :]]
        found = edited_words(*(capitalised(" ".join(text)) + "." for text in (old, new)), action, at)
        assert (list(found.removed), list(found.added)) == ([at] * taken_out, [at] * put_in)


@pytest.mark.parametrize(
    ("old", "new", "action", "position", "removed", "added"),
    [
        ("They saw us.", "They saw US.", "variant", 2, [2], [2]),
        ("It is a a a dog.", "It is a dog.", "cut", 2, [2, 3], []),
        ("It is a big ape.", "It is an ape.", "unban", 3, [2, 3], [2]),
        ("Dogs see a cat.", "The dogs see a rat.", "insert+replace", 3, [3], [0, 4]),
        ("We saw a dog in town.", "We met the dog at home.", "regrow", 1, [1, 2, 4, 5], [1, 2, 4, 5]),
    ],
)
def test_longer_edits_mark_all_their_words_and_no_others(old, new, action, position, removed, added):
    assert [list(side) for side in edited_words(old, new, action, position)] == [removed, added]


def refused_frame(method, **fields):
    step = edit(1, "delete", 1, 9, "A big dog.", accepted=False) | fields
    return frames(searched([start(9, "A big dog."), step], method=method))[1]


@pytest.mark.parametrize("refusal", get_args(Refusal))
@pytest.mark.parametrize("proposal", [None, "A dog."])
def test_a_refused_step_gives_the_reason_that_its_trace_holds(refusal, proposal):
    frame = refused_frame("cgmh", refusal=refusal, proposal=proposal)
    assert frame["outcome"] == f"Not taken: {REFUSALS[refusal]}." and not frame["taken"]
    assert ("rule" in frame["outcome"]) == (refusal == "rules")


@pytest.mark.parametrize("method", ["cgmh", "cgmh-authors", "upsa", "g2lc-paper"])
@pytest.mark.parametrize("proposal", [None, "A dog."])
def test_no_reason_is_made_up_for_an_older_trace(method, proposal):
    assert refused_frame(method, proposal=proposal)["outcome"] == "Not taken. This trace does not say why."


def test_the_gradient_is_said_to_have_chosen_a_place_only_if_there_was_one():
    assert "largest gradient" in refused_frame("g2lc-paper", refusal="rules", gradient=[1, 2, 1, 0])["why"]
    why = refused_frame("g2lc-paper", refusal="rules", gradient=None)["why"]
    assert "gradient" not in why and "at random" in why
