"""`toward` with a user's own function. The writer rewrites, the function decides, and the facts must hold."""

import json

import pytest
from function_writers import Replies

import g2lc
from g2lc.cli.main import main
from g2lc.constraints.target import Scorer

BLUNT = "Send the report to Ana by 5."
POLITE = "Could you please send the report to Ana by 5?"
SCORER = "def polite(text):\n    return 0.9 if 'please' in text else 0.2\n"


def polite(text):
    return 0.9 if "please" in text else 0.2


def test_the_writer_is_asked_until_the_function_agrees(offline):
    writer = Replies("Do send the report to Ana by 5.", POLITE)
    result = g2lc.load(generator=writer).revise(BLUNT, toward=polite)
    assert result.output == POLITE
    assert "Make it polite." in writer.asked[0]
    assert {change.rule.partition(":")[0] for change in result.changes} == {"toward"}
    assert json.loads(json.dumps(result.to_row()))["source"] == BLUNT


def test_a_local_writer_is_steered_too(script):
    editor = script.checked_editor(["Do send the report to Ana by 5.", POLITE], good=[POLITE])
    assert editor.revise(BLUNT, toward=polite).output == POLITE


def test_a_text_that_has_reached_the_target_stays(no_model):
    assert no_model.revise(POLITE, toward=polite).output == POLITE


def test_a_target_that_is_missed_is_an_error_with_the_score(offline):
    with pytest.raises(g2lc.RequestError, match=r"polite gives it 0\.2, and it must reach 0\.5") as caught:
        g2lc.load(generator=Replies("Do send the report to Ana by 5.")).revise(BLUNT, toward=polite)
    assert caught.value.field == "toward"


def test_a_recipe_sets_the_threshold(offline):
    editor = g2lc.load(generator=Replies(POLITE), config={"terms": {"toward": {"threshold": 0.95}}})
    with pytest.raises(g2lc.RequestError, match=r"gives it 0\.9, and it must reach 0\.95"):
        editor.revise(BLUNT, toward=polite)


@pytest.mark.parametrize(
    "false", ["Could you please send the report to Ana by 6?", "Could you please send the report by 5?"]
)
def test_names_and_numbers_must_hold(offline, false):
    assert g2lc.load(generator=Replies(false, POLITE)).revise(BLUNT, toward=polite).output == POLITE


def test_the_meaning_must_hold(script):
    with pytest.raises(g2lc.RejectedError, match="changes the meaning"):
        g2lc.load(generator=Replies("Could you please hide the report from Ana by 5?")).revise(BLUNT, toward=polite)


def test_the_function_judges_the_whole_text_as_the_user_gets_it(offline):
    seen = []

    def polite_once(text):
        seen.append(text)
        return polite(text)

    writer = Replies("It is late. Could you please send the report?")
    result = g2lc.load(generator=writer).revise("It is **late**. Send the report.", toward=polite_once)
    assert result.output == "It is **late**. Could you please send the report?"
    assert result.output in seen


@pytest.mark.parametrize("task", ["keywords", "generate", "paraphrase"])
@pytest.mark.parametrize("toward", [lambda text: "rude" not in text, "positive"], ids=["function", "label"])
def test_other_tasks_take_it_too(offline, task, toward):
    good = "The soup was cold and the waiter was good."
    fields = {"keywords": "soup"} if task == "keywords" else {"source": "A waiter brought a bowl that had gone cold."}
    editor = g2lc.load(generator=Replies("The soup was cold and the waiter was rude.", good))
    assert getattr(editor, task)(**fields, toward=toward).output == good


@pytest.mark.parametrize("score", [2, -0.1, float("nan"), None, "0.7", [0.7]])
def test_a_score_that_is_no_probability_is_refused(no_model, score):
    with pytest.raises(g2lc.RequestError, match="must return a number from 0 to 1"):
        no_model.revise(BLUNT, toward=lambda text: score)


def test_a_function_that_raises_costs_only_its_row(offline):
    def fussy(text):
        return 1 / len(text.replace(BLUNT, "")) > 0

    first, second = g2lc.load().run("revise", [BLUNT, POLITE], toward=fussy)
    assert "the function fussy failed" in first.error
    assert second.output == POLITE


@pytest.mark.parametrize(
    ("name", "wish"),
    [
        ("is_formal", "Make it formal."),
        ("politeness_score", "Rewrite it with more politeness."),
        ("score", "Say it in another way."),
        ("<lambda>", "Say it in another way."),
    ],
)
def test_the_writer_is_told_the_functions_name(name, wish):
    def function(text):
        return 0

    function.__name__ = name
    assert Scorer(function).wish == wish


def test_a_function_with_no_telling_name_is_probed_for_its_tone():
    assert Scorer(lambda text: "advised" in text).wish == "Make it formal."
    assert Scorer({BLUNT: 0.1}.__getitem__).wish == "Say it in another way."  # it fails on any other text


def test_the_writer_is_told_a_phrase_that_the_function_rewards(offline):
    def polite(text):
        return "appreciate" in text

    grateful = "I would appreciate it if you could send the report to Ana by 5."
    writer = Replies(POLITE, grateful)
    assert g2lc.load(generator=writer).revise(BLUNT, toward=polite).output == grateful
    assert ["I would appreciate it if you could" in asked for asked in writer.asked] == [False, True]


def test_the_writer_is_told_to_use_two_phrases_where_one_falls_short(offline):
    def polite(text):
        return 0.3 * ("appreciate" in text) + 0.3 * ("thank you" in text)

    grateful = "I would appreciate it if you could send the report to Ana by 5"
    writer = Replies(POLITE, f"{grateful}.", f"{grateful}, thank you.")
    assert g2lc.load(generator=writer).revise(BLUNT, toward=polite).output == f"{grateful}, thank you."
    assert 'Use two of these: "I would appreciate it if you could", "thank you".' in writer.asked[2]


@pytest.mark.parametrize("thanks", ["Thank you.", "Thanks so much!"])
def test_closing_thanks_are_no_added_fact(script, thanks):
    script.good = {POLITE}
    editor = g2lc.load(generator=Replies(f"{POLITE} {thanks}"))
    assert editor.revise(BLUNT, toward=polite).output == f"{POLITE} {thanks}"


def test_thanks_for_something_are_judged(script):
    script.good = {POLITE}
    editor = g2lc.load(generator=Replies(f"{POLITE} Thank you for the flowers."))
    with pytest.raises(g2lc.RejectedError, match="changes the meaning"):
        editor.revise(BLUNT, toward=polite)


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "tone.py").write_text(SCORER)
    (tmp_path / "writer.py").write_text(f"def write(messages):\n    return {POLITE!r}\n")
    return tmp_path


def test_the_flag_names_a_function_and_an_edited_one_is_another_run(offline, files, capsys):
    arguments = [
        "revise",
        BLUNT,
        "--toward",
        "tone.py:polite",
        "--generator",
        "writer.py:write",
        "--output",
        "out.jsonl",
    ]
    assert main(arguments) == 0
    assert json.loads((files / "out.jsonl").read_text())["output"] == POLITE
    assert main(arguments) == 0
    (files / "tone.py").write_text(SCORER.replace("0.9", "0.75"))
    assert main(arguments) == 2
    assert "settings" in capsys.readouterr().err


def test_check_asks_the_function(no_model, files, capsys):
    assert main(["revise", POLITE, "--check", "--toward", "tone.py:polite"]) == 0
    assert main(["revise", BLUNT, "--check", "--toward", "tone.py:polite"]) == 1
    assert "polite gives it 0.2" in capsys.readouterr().out


def test_a_row_cannot_name_code(offline, files):
    (files / "trap.py").write_text("open('sprung', 'w')\n" + SCORER)
    (result,) = g2lc.load(generator=Replies(POLITE)).run("revise", [{"source": BLUNT, "toward": "trap.py:polite"}])
    assert "has no label 'trap.py:polite'" in result.error
    assert not (files / "sprung").exists()
