"""What a result may be under any method, on a writer and a critic that follow a script."""

import pytest
import torch

import g2lc
from g2lc.data.io.row import Row
from g2lc.request import Request
from g2lc.research.evaluation.scores import Scorer, read_outputs
from g2lc.searchers.core.batching import Scheduler, ask
from g2lc.searchers.registry import GENERAL

DOSE = "Do not double the dose."
WORD_EDITS = {"methods": {"g2lc": {"word_edits": True, "shortlist": 0}}}


def actions(result):
    return [step.action for step in result.trace]


def test_a_first_draft_that_passes_ends_the_search(script):
    result = script.editor(["A dog sees a cat.", "A dog runs."], ["A dog sees a cat."]).keywords(["dog"], trace=True)
    assert (result.output, result.caveat, actions(result)) == ("A dog sees a cat.", None, ["suggestion"])
    assert script.judged == [result.output] and result.trace[0].critic == 1


@pytest.mark.parametrize("base", [None, "gradient-free"])
def test_word_edits_take_a_gradient_unless_the_recipe_is_gradient_free(script, base):
    editor = script.editor(["My dog buys a river."], [], steps=1, config={"base": base, **WORD_EDITS})
    (result,) = editor.run("keywords", [["dog"]], trace=True)
    assert result.trace[1].surprisal and bool(result.trace[1].gradient) == (base is None)


def test_a_violation_says_where_to_edit_with_no_gradient_and_no_verdict(script, monkeypatch):
    monkeypatch.setattr(torch.autograd, "grad", None)
    editor = script.editor(["The big old dog sees it."], ["The old dog sees it."], steps=0, config=WORD_EDITS)
    result = editor.revise("The big old dog sees it.", avoid=["big"], trace=True)
    assert (result.output, actions(result)) == ("The old dog sees it.", ["suggestion", "unban"])
    assert [len(step.violations) for step in result.trace] == [1, 0]
    assert not any("big" in text for text in script.judged)


def test_sampling_goes_on_until_a_draft_obeys_and_passes_and_never_edits(script):
    answers = ["A cat runs.", *(f"My dog buys {count} rivers." for count in range(3)), "The dog is old."]
    result = script.editor(answers, answers[-1:], method="sampling").keywords(["dog"], trace=True)
    assert (result.output, actions(result)) == (answers[-1], ["suggestion", "samples", "samples"])
    assert answers[0] not in script.judged


def test_a_row_that_fails_tells_what_its_search_took(script):
    editor = script.editor(["The old dog sees it."], [], steps=0)
    (result,) = editor.run("revise", [{"source": "The big dog sees it.", "avoid": ["big"]}], trace=True)
    assert result.error and result.seconds > 0 and result.evaluations >= result.trace[-1].evaluations > 0
    (scores,) = Scorer("revise").add_all(read_outputs([Row(result.to_row())], task="revise"))
    assert scores["seconds"] == result.seconds and "loss" not in scores


def test_sampling_is_refused_without_a_chat_model(lm):
    with pytest.raises(g2lc.ConfigError, match="needs a chat model"):
        g2lc.load(lm=lm, method="sampling").keywords(["dog"])


@pytest.mark.parametrize("method", ["cgmh", "cgmh-authors", "upsa", "g2lc-paper"])
@pytest.mark.parametrize(("answer", "first"), [("A dog sees a cat.", "suggestion"), ("A cat sees a cat.", "beam")])
def test_a_chain_may_start_from_the_writers_draft_if_that_obeys(script, method, answer, first):
    config = {"methods": {method: {"start": "suggestion", "steps": 1, "shortlist": 2}}}
    (result,) = script.editor([answer], [answer], method=method, config=config).run("keywords", [["dog"]], trace=True)
    assert actions(result)[0] == first and (result.output == answer) == (first == "suggestion")
    assert "dog" in (result.output or result.rejected)


def test_samples_follow_a_draft_that_the_critic_doubts(script):
    answers = ["My dog buys a river.", "The dog is old."]
    result = script.editor(answers, answers[1:]).keywords(["dog"], trace=True)
    assert (result.output, actions(result)) == (answers[1], ["suggestion", "samples"])


@pytest.mark.parametrize("method", GENERAL)
def test_a_revision_that_the_critic_rejects_is_never_an_output(script, method):
    steps = {"steps": 2} if "gmh" in method or method in ("upsa", "g2lc-paper") else {}
    (result,) = script.editor(["Do not skip the dose."], [], method=method, **steps).run(
        "revise", [DOSE], avoid="double"
    )
    assert result.output is None and "loosen avoid" in result.error
    assert result.rejected and "double" not in result.rejected


def test_a_changed_number_is_barred_though_the_critic_would_pass_it(script):
    answers = ["Do not triple the dose.", "Do not take twice the dose."]
    assert script.editor(answers, answers).revise(DOSE, avoid="double").output == answers[1]


def test_a_rejected_sentence_is_named_and_the_others_are_kept(script):
    source = f"It is very old. It is a big cat in a big river. {DOSE}"
    with pytest.raises(g2lc.RejectedError, match="for 'Do not double") as raised:
        script.editor(["It is old."], ["It is old."]).revise(source, avoid=["very", "double"])
    assert raised.value.rejected.startswith("It is old. It is a big cat in a big river. ")


def test_with_no_critic_a_makeshift_is_no_revision(lm, monkeypatch):
    monkeypatch.setattr("g2lc.searchers.gradient_edit.GradientEditor._proposers", lambda self, pool: [])
    with pytest.raises(g2lc.RejectedError, match="loosen min_words"):
        g2lc.load(lm=lm).revise("The dog sees a cat.", min_words=9)


def test_where_no_paraphrase_passes_the_source_comes_back_with_a_caveat(script):
    result = script.editor(["A cat."], []).paraphrase("The old dog sees a big cat in the river.")
    assert result.output == "The old dog sees a big cat in the river." and "unchanged" in result.caveat


def test_options_pass_really_differ_and_are_never_made_up(script):
    good = ["Please move the old order to the river.", "Please move the big order to the river.", "Shift it riverward."]
    editor = script.editor([*good, "A cat."], good)
    result = editor.paraphrase("Take that thing down to the water.", n_best=4)
    assert len(result.alternatives) == 2 and good[2] in [one.output for one in result.alternatives]
    assert result.caveat == "only 2 of the 4 options could be found"
    asked = len(script.prompts)
    script.used.clear()
    assert editor.paraphrase("Take that thing down to the water.", n_best=4, allow_fewer=True).caveat is None
    assert len(script.prompts) - asked < asked


@pytest.mark.parametrize(("novelty", "expected"), [(0.2, 0), (None, 1), (0.9, 1)])
def test_novelty_picks_how_far_the_wording_moves(script, novelty, expected):
    answers = [
        "The old dog sees a big cat in the stream.",
        "In that stream a large cat gets spotted by some old hound.",
    ]
    for order in (answers, answers[::-1]):
        script.used.clear()
        result = script.editor(order, answers).paraphrase("The old dog sees a big cat in the river.", novelty=novelty)
        assert result.output == answers[expected]


def test_a_rewording_that_stays_close_is_still_better_than_none(script):
    close = "The old dog sees a big cat in the stream."
    assert script.editor([close], [close]).paraphrase("The old dog sees a big cat in the river.").output == close


def test_a_draft_is_styled_as_the_source_and_keeps_a_keywords_case(script):
    editor = script.editor(['"Please go and find my velmo!"'], ["Please go and find my Velmo."])
    assert editor.paraphrase("Look for my Velmo.", keywords="Velmo").output == "Please go and find my Velmo."


def test_a_revision_takes_only_the_changes_that_were_needed(script):
    wanted = "sadly, the old dog sees a pet in new york!"
    editor = script.editor(["The dog sees a pet in New York."], [wanted])
    assert editor.revise("sadly, the old dog sees a cat in new york!", avoid="cat").output == wanted


def test_a_glossary_needs_no_writer_and_its_other_senses_are_listed(script):
    editor = script.editor([], ["The dog sees a cat, with feline grace."])
    result = editor.revise("The dog sees a feline, with feline grace.", glossary={"feline": ["tiger", "cat"]})
    assert result.output == script.good[0] and not script.prompts
    assert [(one.start, one.text, one.reason) for one in result.skipped] == [(28, "feline", "another sense")]


def test_a_users_own_term_is_lowered_though_the_first_draft_passes(script):
    class NoCats(g2lc.Term):
        quick = True

        def losses(self, requests, sentences):
            return [1000 * ("cat" in sentence.bare) for sentence in sentences]

    answers = ["A dog sees a cat.", "The dog sees a river."]
    editor = script.editor(answers, answers, config={"terms": {"mine": {"kind": NoCats}}})
    assert editor.keywords(["dog"]).output == answers[1]


def test_a_translation_keeps_each_placeholder_once_and_in_order_and_gives_each_occurrence_its_term(script):
    right = "{name}: Datei %s zu Datei %d."
    wrong = [
        "Datei %s zu Datei %d.",
        "{name}: Datei %s zu Akte %d.",
        "{name}: Datei %d zu Datei %s.",
        f"{{name}} {right}",
    ]
    for first in wrong:
        script.used.clear()
        editor = script.editor([first, right], [*wrong, right])
        result = editor.generate("Translate.", source="{name}: file %s to file %d.", glossary={"file": "Datei"})
        assert result.output == right


def test_two_synonyms_in_a_short_sentence_are_too_close(script):
    answers = ["Have you ever encountered paranormal events?", "Did anything paranormal ever happen to you?"]
    result = script.editor(answers, answers).paraphrase("Have you ever experienced paranormal activities?")
    assert result.output == answers[1]


@pytest.mark.parametrize("has_a_recognizer", [True, False])
def test_the_chat_critic_judges_a_paraphrase_only_where_there_is_no_recognizer(script, has_a_recognizer):
    answers = ["My river is old.", "A cat is seen by the dog."]
    editor = (script.checked_editor if has_a_recognizer else script.editor)(answers, answers[1:])
    result = editor.paraphrase("The dog sees a cat.", trace=True)
    assert result.output == answers[1] and bool(script.judged) != has_a_recognizer == bool(script.verified)


def test_the_chat_critic_alone_judges_a_revision_toward_a_label(script, hub):
    answers = ["The soup was cold and the waiter was happy."]
    editor = script.checked_editor(answers, answers, classifier=hub["sentiment"])
    result = editor.revise("The soup was cold and the waiter was rude.", toward="positive")
    assert [result.output] == script.judged == answers and not script.verified


@pytest.mark.parametrize(("novelty", "order"), [(0.9, "wholly different"), (0.2, "only a word or two")])
def test_a_paraphrase_is_written_and_scored_under_one_prompt(script, novelty, order):
    editor = script.editor(["A cat is seen by the dog."], [])
    editor.paraphrase("The dog sees a cat.", novelty=novelty)
    (prompt,) = set(script.prompts)
    scored = editor.session.engine("paraphrase").objective.proposal_term.prompt(
        Request("The dog sees a cat.", novelty=novelty)
    )
    assert order in prompt and prompt == scored


def test_a_row_that_wants_what_no_other_does_is_not_kept_waiting():
    def common(items):
        return items

    async def row(function, calls):
        for _ in range(calls):
            await ask(function, [0])

    scheduler = Scheduler()
    for key, coroutine in enumerate([row(list, 1), row(common, 50), row(common, 50)]):
        scheduler.add(key, coroutine)
    ended = [key for _ in range(60) for key, _ in scheduler.step()]
    assert ended == [0, 1, 2]


@pytest.mark.parametrize("verb", ["is", "are"])
def test_a_verb_may_follow_the_number_of_a_replacement(script, verb):
    editor = script.editor([], ["The employees are happy."])
    assert editor.revise(f"The staff {verb} happy.", glossary={"staff": "employees"}).output == script.good[0]
