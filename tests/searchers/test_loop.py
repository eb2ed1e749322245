"""The one loop, and what a result may be: on a writer and a critic that follow a script."""

import math

import pytest
import torch

import g2lc
from g2lc.constraints.request import Request
from g2lc.data.io.row import Row
from g2lc.evaluation.scores import Scorer, read_outputs
from g2lc.objectives.objective import Objective, Saliency
from g2lc.objectives.terms.classifiers import Recognizer
from g2lc.objectives.terms.critic import Critic
from g2lc.searchers.core.batching import Scheduler, ask
from g2lc.searchers.registry import GENERAL

DOSE = "Do not double the dose."


def actions(result):
    return [step.action for step in result.trace]


def test_a_first_draft_that_passes_ends_the_search(script):
    result = script.editor(["A dog sees a cat.", "A dog runs."], ["A dog sees a cat."]).keywords(["dog"], trace=True)
    assert (result.output, result.caveat, actions(result)) == ("A dog sees a cat.", None, ["suggestion"])
    assert script.judged == [result.output] and result.trace[0].critic == 1


def test_a_draft_that_the_critic_fails_is_written_anew_where_the_gradient_points(script, monkeypatch):
    def saliency(self, pairs):
        return [Saliency([0.0] * len(text), [9.0 * (word == "a") for word in text.bare]) for _, text in pairs]

    monkeypatch.setattr(Objective, "saliency", saliency)
    answers = ["My dog buys a river.", "The dog is old.", "My dog buys no coffee."]
    config = {"methods": {"g2lc": {"places": 1, "regrow": 1, "by_gradient": 9}}}
    result = script.editor(answers, answers[1:], config=config).keywords(["dog"], trace=True)
    assert (result.output, actions(result), result.trace[1].position) == (answers[2], ["suggestion", "regrow"], 3)


@pytest.mark.parametrize("base", [None, "gradient-free"])
def test_only_the_gradient_free_recipe_takes_no_gradient_of_the_critic(script, base):
    result = script.editor(["My dog buys a river."], [], config={"base": base}).keywords(["dog"], trace=True)
    assert result.trace[1].surprisal and bool(result.trace[1].gradient) == (base is None)


def test_a_violation_says_where_to_edit_with_no_gradient_and_no_verdict(script, monkeypatch):
    monkeypatch.setattr(torch.autograd, "grad", None)
    editor = script.editor(["The big old dog sees it."], ["The old dog sees it."], steps=0)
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
    result = script.editor([answer], [answer], method=method, config=config).keywords(["dog"], trace=True)
    assert (
        actions(result)[0] == first and (result.output == answer) == (first == "suggestion") and "dog" in result.output
    )


def test_samples_follow_where_editing_fails(script):
    answers = ["My dog buys a river.", "The dog is old."]
    result = script.editor(answers, answers[1:], steps=0).keywords(["dog"], trace=True)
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
    monkeypatch.setattr("g2lc.searchers.gradient.GradientEditor._proposers", lambda self, pool: [])
    with pytest.raises(g2lc.RejectedError, match="loosen min_words"):
        g2lc.load(lm=lm).revise("The dog sees a cat.", min_words=9)


@pytest.mark.parametrize("task", ["paraphrase", "correct"])
def test_where_no_rewrite_passes_the_source_comes_back_with_a_caveat(script, task):
    editor = script.editor(["A cat."], [], config={"terms": {"edits": None}})
    result = getattr(editor, task)("The old dog sees a big cat in the river.")
    assert result.output == "The old dog sees a big cat in the river." and "unchanged" in result.caveat


def test_with_no_fact_at_stake_the_best_draft_comes_with_a_caveat(script):
    editor = script.editor(["My dog buys a river."], [], config={"methods": {"g2lc": {"start": "suggestion"}}})
    for result in (editor.keywords(["dog"]), editor.generate("Write.", keywords=["dog"])):
        assert result.output == "My dog buys a river." and "may not make sense" in result.caveat
    with pytest.raises(g2lc.RejectedError, match="loosen keywords"):
        editor.generate("Write.", source="A dog sees a cat.", keywords=["dog"])


def test_options_pass_really_differ_and_are_never_made_up(script):
    good = ["Please move my old order to the river.", "Please move my big order to the river.", "Shift it riverward."]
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


def test_a_correction_takes_the_changes_that_break_no_rule(script):
    wanted = "The dog sees 12 cats in Zyloprax."
    editor = script.editor(
        ["The dog sees 13 cats in Zyloprax."], [wanted], config={"terms": {"misspelt": {"weight": 999}}}
    )
    assert editor.correct("The dog seees 12 cats in Zyloprax.").output == wanted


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


def test_a_summary_needs_each_term_just_once(script):
    editor = script.editor(["One Datei."], ["One Datei."])
    source = "A file, a file and the file of {name}."
    assert editor.generate("Summarise it.", source=source, glossary={"file": "Datei"}).output == "One Datei."


def test_a_recipe_of_an_earlier_release_still_runs(lm):
    config = {"masked_lm": "a/b", "methods": {"g2lc": {"jumps": 3, "enough": 13}}, "terms": {"cloze": {"weight": 2}}}
    with pytest.warns(UserWarning, match="masked_lm, methods.g2lc.jumps, methods.g2lc.enough, terms.cloze no longer"):
        assert g2lc.load(lm=lm, config=config).keywords("dog").output == g2lc.load(lm=lm).keywords("dog").output


@pytest.mark.parametrize(("word", "framed"), [("way", True), ("tiger", False)])
def test_an_everyday_word_that_has_no_place_goes_into_a_stock_phrase(script, word, framed):
    wanted = f"By the {word}, the dog sees a cat."
    editor = script.editor([f"The dog sees a cat {word}.", f"By the {word}, ..."], [wanted], steps=0)
    (result,) = editor.run("revise", ["The dog sees a cat."], keywords=word)
    assert result.output == (wanted if framed else None)


def test_two_synonyms_in_a_short_sentence_are_too_close(script):
    answers = ["Have you ever encountered paranormal events?", "Did anything paranormal ever happen to you?"]
    result = script.editor(answers, answers).paraphrase("Have you ever experienced paranormal activities?")
    assert result.output == answers[1]


@pytest.fixture
def entailing(hub, monkeypatch):
    """The options for a recognizer that passes the texts of a list, and that list."""
    passed = []
    losses = lambda self, requests, texts: [0.0 if str(text) in passed else 3.0 for text in texts]  # noqa: E731
    monkeypatch.setattr(Recognizer, "losses", losses)
    return {"recognizer": hub["bert"]}, passed


def test_the_chat_critic_is_asked_only_about_what_the_recognizer_passes_and_until_one_is_enough(script, entailing):
    answers = ["A cat sees the dog.", "My river is old.", "A cat is seen by the dog.", "It is a cat that the dog sees."]
    options, passed = entailing
    passed += answers[2:]
    result = script.editor(answers, answers, steps=0, **options).paraphrase("The dog sees a cat.", trace=True)
    assert script.judged == [result.output] and result.output in passed
    assert result.trace[0].critic == pytest.approx(math.exp(-3), abs=0.01)


@pytest.mark.parametrize("doubter", [Recognizer, Critic])
def test_only_the_critic_that_doubts_a_draft_gives_its_gradient(script, entailing, doubter, monkeypatch):
    (options, passed), answers = entailing, ["A cat is seen by the dog."]
    passed += answers if doubter is Critic else []
    monkeypatch.setattr(Recognizer if doubter is Critic else Critic, "vector_losses", None)
    result = script.editor(answers, [], **options).paraphrase("The dog sees a cat.", trace=True)
    assert result.trace[1].gradient


@pytest.mark.parametrize(("novelty", "order"), [(None, "wholly different"), (0.2, "only a word or two")])
def test_a_paraphrase_is_written_and_scored_under_one_prompt(script, novelty, order):
    editor = script.editor(["A cat is seen by the dog."], [])
    editor.paraphrase("The dog sees a cat.", novelty=novelty)
    (prompt,) = set(script.prompts)
    scored = editor._engine("paraphrase").objective.proposal_term.prompt(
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
