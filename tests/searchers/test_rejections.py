"""A text that fails a check is no output. The error names that check, and the words at fault in the user's text."""

import pytest

import g2lc

CHECKS = ("changes the meaning", "good English", "critic doubts", "number")


def rejection_of(call, *arguments, **fields):
    with pytest.raises(g2lc.RejectedError) as raised:
        call(*arguments, **fields)
    return raised.value


def named_checks(error):
    return [check for check in CHECKS if check in str(error)]


@pytest.mark.parametrize("task", ["keywords", "generate"])
def test_a_new_text_that_the_critic_doubts_is_rejected(script, task):
    row = {"keywords": ["dog"], **({"instruction": "Write."} if task == "generate" else {})}
    (result,) = script.editor(["My dog buys a river."], []).run(task, [row])
    assert (result.output, result.rejected) == (None, "My dog buys a river.")
    assert named_checks(result.error) == ["critic doubts"] and "loosen keywords" in result.error


def test_a_rough_revision_is_rejected_for_its_grammar_alone(script):
    answers = script.rough = ["The dog gaze a cat."]
    error = rejection_of(script.checked_editor(answers, answers).revise, "The dog sees a cat.", avoid=["sees"])
    assert (error.rejected, named_checks(error), error.meaning_changes) == (answers[0], ["good English"], ())


def test_a_changed_number_is_named_though_the_meaning_check_would_pass_it(script):
    answers = ["Do not triple the dose."]
    error = rejection_of(script.checked_editor(answers, answers).revise, "Do not double the dose.", avoid=["double"])
    assert "triple" in str(error) and "changes the meaning" not in str(error)
    changes = [(one.kind, one.text, one.start) for one in error.meaning_changes]
    assert changes == [("added", "triple", 7)]


@pytest.mark.parametrize(
    ("source", "fields"),
    [
        ("The «doctor» buys coffee.", {}),
        ("  It is late.  A cat runs.\n\nThe «doctor» buys coffee. It rains.", {}),
        ("the «doctor» buys coffee .", {}),
        ("The dog , it runs . The «doctor» buys coffee .", {}),
        ("Run `doctor` now. The **«doctor»** buys coffee.", {}),
        ('<i class="doctor">The</i> «doctor» buys <b>coffee</b>.', {}),
        ("The colour is a colour. The «doctor» buys coffee.", {"glossary": {"colour": "color"}}),
    ],
    ids=["plain", "sentences", "lower case", "tokenised", "markdown", "html", "after a glossary"],
)
def test_the_words_at_fault_have_their_places_in_the_source_and_the_rejected_text(script, monkeypatch, source, fields):
    """The lost word is marked in each source. The writer swaps it, whatever stands in for the markup."""

    def write(model, item):
        script.answers = [item.prompt.split('"')[1].replace("doctor", "artist")]
        return type(script).write(script, model, item)

    monkeypatch.setattr(script, "write", write)
    script.suspects = ["doctor", "artist"]
    start = source.index("«")
    source = source.replace("«", "").replace("»", "")
    error = rejection_of(script.checked_editor([], []).revise, source, avoid=["doctor"], **fields)
    lost, added = error.meaning_changes
    assert (lost.kind, lost.text, lost.start) == ("lost", "doctor", start)
    assert (added.kind, added.text, added.start) == ("added", "artist", error.rejected.index("artist"))
    assert named_checks(error) == ["changes the meaning"] and 'lost: "doctor"; added: "artist"' in str(error)


def test_a_word_that_comes_twice_is_placed_in_the_sentence_that_was_rejected(script):
    script.suspects = ["old"]
    source = "The old dog sees a cat. The old doctor buys coffee."
    error = rejection_of(script.checked_editor(["The artist buys coffee."], []).revise, source, avoid=["doctor"])
    assert [(one.text, one.start) for one in error.meaning_changes] == [("old", source.rindex("old"))]
