"""The default search with a chat model: its drafters, when it stops, and its repairs, on scripted models."""

import warnings

import pytest
import torch

import g2lc
from g2lc.meaning.check import MeaningCheck
from g2lc.objectives.terms.grammar import Grammar
from g2lc.searchers.decoding.sampling import Sample, Sampler
from g2lc.searchers.draft_and_verify import DraftAndVerify
from g2lc.searchers.gradient_edit import GradientEditor

SOURCE = "Most dogs follow the doctor."
FAITHFUL = "The doctor is followed by most dogs."
RIVERS = [f"My dog buys {count} rivers." for count in range(60)]


def actions(result):
    return [step.action for step in result.trace]


def only(*drafters, **settings):
    """Return a recipe in which `g2lc` has just these drafters."""
    return {"methods": {"g2lc": {"start": list(drafters), **settings}}}


def run_one(editor, task, **row):
    (result,) = editor.run(task, [row], trace=True)
    return result


@pytest.mark.parametrize(
    ("model", "settings", "expected"),
    [("llama", {}, DraftAndVerify), ("llama", {"word_edits": True}, GradientEditor), ("t5", {}, GradientEditor)],
)
def test_only_a_chat_model_drafts_and_verifies(hub, model, settings, expected):
    engine = g2lc.load(generator=hub[model], config={"methods": {"g2lc": settings}}).session.engine("keywords")
    assert isinstance(engine.searcher, expected)


def test_a_setting_of_the_word_editor_warns_unless_that_is_used(script):
    answers = ["A dog sees a cat."]
    with pytest.warns(UserWarning, match="places, probes has no effect without `word_edits: true`"):
        script.editor(answers, answers, config=only("suggestion", places=2, probes=1)).keywords(["dog"])
    with warnings.catch_warnings():
        warnings.filterwarnings("error", "methods.g2lc")
        for config in ({}, {"base": "gradient-free"}, only("suggestion", places=2, word_edits=True)):
            script.editor(answers, answers, config=config).keywords(["dog"])


# When the search stops.


def test_a_draft_that_obeys_and_passes_is_returned_untouched_and_takes_no_gradient(script, monkeypatch):
    monkeypatch.setattr(MeaningCheck, "suspects", None)
    result = run_one(script.checked_editor([FAITHFUL, "A cat."], [FAITHFUL]), "paraphrase", source=SOURCE)
    assert (result.output, actions(result), result.meaning_changes) == (FAITHFUL, ["suggestion"], ())
    assert script.verified == [FAITHFUL] and len(script.prompts) == 1
    assert not script.judged and not script.proofread


@pytest.mark.parametrize("steps", [0, 1, 2, 6])
def test_steps_are_the_turns_after_the_first_draft_that_obeys(script, steps):
    result = run_one(script.editor(RIVERS, [], steps=steps, config=only("suggestion")), "keywords", keywords=["dog"])
    assert actions(result) == ["suggestion"] + ["samples"] * steps


def test_turns_before_a_draft_obeys_use_no_steps(script):
    answers = ["A cat runs.", "A tiger runs.", "A doctor runs.", "A dog runs."]
    result = run_one(script.editor(answers, answers, steps=0), "keywords", keywords=["dog"])
    assert (result.output, actions(result)) == (answers[-1], ["suggestion", "samples", "samples"])


def test_a_budget_ends_the_search_once_a_draft_obeys(script):
    config = {**only("suggestion"), "budget": {"evaluations": 20}}
    result = run_one(script.editor(RIVERS, [], steps=1000, config=config), "keywords", keywords=["dog"])
    assert result.trace[-2].evaluations < 20 <= result.trace[-1].evaluations


@pytest.mark.parametrize("answers", [RIVERS[:1], ["A cat runs."], []])
def test_a_search_that_gains_nothing_stops_though_it_has_steps_left(script, answers):
    run_one(script.editor(answers, [], steps=1000, config=only("suggestion")), "keywords", keywords=["dog"])
    assert 2 < len(script.prompts) < 12


def test_the_beam_forces_a_keyword_only_where_the_writer_leaves_it_out(script):
    assert "beam" in actions(run_one(script.editor(["A cat runs."], []), "keywords", keywords=["dog"]))
    assert "beam" not in actions(run_one(script.editor(RIVERS, []), "keywords", keywords=["dog"]))


@pytest.mark.parametrize("answer", ["A tiger is seen by the doctor.", "In town the doctor sees some tigers."])
def test_a_kept_name_or_number_is_never_forced_in(script, answer):
    source = "The doctor sees 12 tigers in Zyloprax."
    result = run_one(script.checked_editor([answer], [answer]), "paraphrase", source=source)
    assert result.output == source and "unchanged" in result.caveat
    assert {step.sentence for step in result.trace} <= {answer, source}


# The drafters.


def test_a_paraphrase_pays_for_the_first_word_of_its_source_unless_it_is_to_stay_close(script):
    editor = script.checked_editor([FAITHFUL], [FAITHFUL])
    model = editor.session.engine("paraphrase").objective.proposal_term.model
    editor.paraphrase(SOURCE)
    (opening,) = script.samplings[0].openings
    assert opening.shunned == {model.token_ids_at(0, "Most")[0]} and opening.penalty > 0
    script.samplings.clear()
    editor.paraphrase(SOURCE, novelty=0.2)
    assert not script.samplings[0].openings[0].shunned


def test_samples_are_told_a_tighter_limit_after_a_draft_that_is_too_long(script):
    answers = ["The old dog sees a big cat in the old river at night.", "A dog runs."]
    assert script.editor(answers, answers).keywords(["dog"], max_words=6).output == answers[1]
    assert "6 words" in script.prompts[0] and "2 words" in script.prompts[1]


def surprising_unless(monkeypatch, natural):
    """Make every word surprise the writer's network, but for those of a text that starts as the natural one does."""

    def surprisals(self, sentences):
        return [[0.0 if natural.startswith(one.text) else 30.0] * len(one) for one in sentences]

    def next_words(self, gaps):
        return [dict.fromkeys(gap.extra, -1.0) for gap in gaps]

    monkeypatch.setattr(Grammar, "surprisals", surprisals)
    monkeypatch.setattr(Grammar, "next_words", next_words)


@pytest.mark.parametrize("natural", ["The dog sees a small cat.", "The small dog sees a cat."])
def test_insertion_puts_a_keyword_where_it_fits_and_asks_the_writer_nothing(script, monkeypatch, natural):
    surprising_unless(monkeypatch, natural)
    result = run_one(script.checked_editor([], [natural]), "revise", source="The dog sees a cat.", keywords=["small"])
    assert (result.output, actions(result), script.prompts) == (natural, ["insertion"], [])


def test_insertion_gives_nothing_where_a_keyword_fits_nowhere(script, monkeypatch):
    surprising_unless(monkeypatch, "The dog sees a cat.")
    result = run_one(script.checked_editor([], []), "revise", source="The dog sees a cat.", keywords=["small"])
    assert "insertion" not in actions(result)


def test_extension_goes_on_from_the_source_with_no_new_word_but_the_keyword(script):
    answers = ["The dog sees a cat.", "A river is seen.", "The dog sees a cat by the river."]
    editor = script.checked_editor(answers, answers, config=only("extension"))
    result = run_one(editor, "revise", source=answers[0], keywords=["river"])
    assert (result.output, actions(result)) == (answers[2], ["extension"])
    rules_out = script.samplings[0].rules_out
    allowed = [token for token in (" by", " riv", " dog", " tiger", ".") if not rules_out("The dog sees a cat", token)]
    assert allowed == [" by", " riv", " dog", "."]


@pytest.mark.parametrize(("word", "expected"), [("way", "By the way, the dog sees a cat."), ("tiger", None)])
def test_an_everyday_word_that_has_no_place_goes_into_a_stock_phrase(script, word, expected):
    editor = script.checked_editor([], [], config=only("phrases"))
    script.good = ["The dog sees a cat."]  # which is what a stock phrase leaves
    assert run_one(editor, "revise", source="The dog sees a cat.", keywords=[word]).output == expected


@pytest.mark.parametrize(
    ("source", "answer", "expected", "opening"),
    [
        ("We buy a cheap car now.", "We buy an affordable car soon.", "We buy an affordable car now.", "We buy"),
        ("We discard the old car.", "We drop the old car!", "We drop the old car.", "We"),
    ],
)
def test_replacement_changes_only_the_banned_words_and_their_article(script, source, answer, expected, opening):
    editor = script.checked_editor(["They do something else.", answer], [expected])
    result = run_one(editor, "revise", source=source, avoid=["cheap", "discard"])
    assert (result.output, actions(result)) == (expected, ["replacement"])
    model = editor.session.engine("revise").objective.proposal_term.model
    assert model.joined_text("", script.samplings[0].openings[0].tokens).strip() == opening


def test_deletion_cuts_a_whole_phrase_and_lists_what_was_left_out(script):
    source = "The doctor buys coffee in the forest."
    editor = script.checked_editor([], ["The doctor buys coffee."], config=only("deletion"))
    result = run_one(editor, "revise", source=source, max_words=4, keywords=["doctor", "buys", "coffee"])
    assert (result.output, actions(result)) == ("The doctor buys coffee.", ["deletion"])
    (lost,) = result.meaning_changes
    assert lost.kind == "lost" and "forest" in lost.text and source[lost.start : lost.end] == lost.text


STORY = "The dog sees a cat. The doctor buys coffee at night. An artist likes the old river. A tiger finds the forest."
SUMMARY = {"instruction": "Summarise this.", "source": STORY, "keywords": ["coffee", "tiger"]}


def test_focus_shows_the_writer_only_the_sentences_that_hold_the_keywords(script):
    answers = ["The doctor buys coffee, and a tiger finds the forest."]
    result = run_one(script.checked_editor(answers, answers, config=only("focus")), "generate", **SUMMARY)
    assert (result.output, actions(result), script.judged) == (answers[0], ["focus"], [])
    assert '"The doctor buys coffee at night. A tiger finds the forest."' in script.prompts[0]


def test_a_summary_that_stays_false_gives_way_to_an_extract(script):
    extract = "The doctor buys coffee at night; a tiger finds the forest."
    result = run_one(script.checked_editor(["A tiger buys coffee."], [extract]), "generate", **SUMMARY)
    assert (result.output, actions(result)[-1]) == (extract, "extract")
    assert all(STORY[one.start : one.end] == one.text for one in result.meaning_changes)
    assert any("river" in one.text for one in result.meaning_changes)


@pytest.mark.parametrize("seen", ["Bill", "a cat"])
def test_an_extract_keeps_the_capital_of_a_name_that_is_also_a_word(script, seen):
    source = f"The dog sees {seen}. The doctor buys coffee at night. An artist likes the river. Bill finds a tiger."
    extract = "The doctor buys coffee at night; Bill finds a tiger."
    editor = script.checked_editor(["A tiger buys coffee."], [extract])
    assert run_one(editor, "generate", **SUMMARY | {"source": source}).output == extract


def test_the_writer_is_told_what_a_users_own_constraint_says(script):
    class NoPets(g2lc.Constraint):
        def violations(self, text):
            if "dog" in text:
                yield "it names a pet"

    answers = ["The tiger sees a river."]
    editor = script.checked_editor(answers, answers, config={"constraints": {"no_pets": {"kind": NoPets}}})
    assert editor.revise("The dog sees a river.").output == answers[0]
    assert "it names a pet" in script.prompts[0]


def test_a_users_own_term_has_a_caveat_where_there_is_nothing_to_revise(script):
    class Short(g2lc.Term):
        def losses(self, requests, sentences):
            return list(map(len, sentences))

    editor = script.editor([], [], config={"terms": {"short": {"kind": Short}}})
    assert "'short' did not steer" in editor.revise("The dog sees a cat.", avoid=["tiger"]).caveat
    assert script.editor([], []).revise("The dog sees a cat.", avoid=["tiger"]).caveat is None


# Correction.


@pytest.mark.parametrize(
    ("source", "answer", "expected"),
    [
        ("The dog see the colour.", "The dog sees the color.", "The dog sees the colour."),
        (
            'He wrote "teh dog" [sic] and it see us.',
            'He wrote "the dog" [sic] and it sees us.',
            'He wrote "teh dog" [sic] and it sees us.',
        ),
        ("The dog see a cat 😀", "The dog sees a cat", "The dog sees a cat 😀"),
        (
            "The dog see a cat, and my doctor buys coffee at night.",
            "The dog sees a cat.",
            "The dog sees a cat, and my doctor buys coffee at night.",
        ),
        (
            "The dog seees 12 cats in Zyloprax.",
            "The dog sees 13 cats in Zyloprax.",
            "The dog sees 12 cats in Zyloprax.",
        ),
    ],
    ids=["dialect", "sic", "emoji", "a large deletion", "a number"],
)
def test_a_correction_takes_the_change_that_fixes_an_error_and_leaves_the_other(script, source, answer, expected):
    result = run_one(script.editor([answer], []), "correct", source=source)
    assert (result.output, actions(result), script.judged) == (expected, ["correction"], [])


@pytest.mark.parametrize(("margin", "expected"), [(0.1, "The dog see a cat."), (10, "The dog sees a cat.")])
def test_a_correction_needs_the_writer_to_be_sure_of_it(script, margin, expected):
    script.margin = margin
    result = script.editor(["The dog sees a cat."], []).correct("The dog see a cat.")
    assert (result.output, result.caveat) == (expected, None)


# Repairs of the meaning.

REPAIRING = only("suggestion", "repair", "repair")
REPAIRS = {
    "an added word goes": ("The doctor is happily followed by most dogs.", ["happily"], FAITHFUL),
    "an added clause goes": ("The doctor is followed by most dogs, which bark.", ["bark"], FAITHFUL),
    "a lost word takes the place of an added one": (
        "The artist is followed by most dogs.",
        ["artist", "doctor"],
        FAITHFUL,
    ),
}


@pytest.mark.parametrize(("draft", "suspects", "expected"), REPAIRS.values(), ids=REPAIRS)
def test_a_doubted_draft_is_edited_at_the_words_that_the_gradient_names(script, draft, suspects, expected):
    script.suspects = suspects
    result = run_one(script.checked_editor([draft], [expected], config=REPAIRING), "paraphrase", source=SOURCE)
    assert (result.output, actions(result), len(script.prompts)) == (expected, ["suggestion", "repair"], 1)
    assert script.proofread == [expected]


def test_a_lost_word_is_put_back_beside_its_neighbour(script):
    script.suspects = ["old"]
    expected = "The old doctor is followed by dogs."
    editor = script.checked_editor(["The doctor is followed by dogs."], [expected], config=REPAIRING)
    assert editor.paraphrase("Dogs follow the old doctor.").output == expected


def test_a_second_repair_takes_the_next_suspect(script):
    script.suspects = ["followed", "happily"]
    result = run_one(
        script.checked_editor([REPAIRS["an added word goes"][0]], [FAITHFUL], config=REPAIRING),
        "paraphrase",
        source=SOURCE,
    )
    assert result.output == FAITHFUL and actions(result)[-1] == "repair"
    assert script.verified.index("The doctor is happily by most dogs.") < script.verified.index(FAITHFUL)


def test_a_repair_that_is_not_grammatical_is_not_taken(script):
    draft, script.suspects, _ = REPAIRS["an added word goes"]
    script.rough = [FAITHFUL]
    result = run_one(script.checked_editor([draft], [FAITHFUL], config=REPAIRING), "paraphrase", source=SOURCE)
    assert result.output == SOURCE and FAITHFUL in script.proofread


def test_a_repair_does_not_excuse_the_grammar_of_a_forced_word(script, monkeypatch):
    def roughness(self, pairs):
        return [99.0 * ("tiger" in new.text and "tiger" not in old.text) for old, new in pairs]

    monkeypatch.setattr(Grammar, "roughness", roughness)
    script.suspects = ["happily"]
    draft = "The doctor is happily followed by most dogs tiger."
    editor = script.checked_editor([draft], [draft.replace(" happily", "")], config=only("suggestion", "repair"))
    result = run_one(editor, "paraphrase", source=SOURCE, keywords=["tiger"])
    assert result.output is None and "repair" in actions(result)


def test_where_no_splice_will_do_the_writer_goes_on_from_the_lost_word(script):
    script.suspects = ["artist", "doctor"]
    answers = ["Most dogs trail the artist to an old stream.", "Most dogs trail the doctor to an ancient river."]
    editor = script.checked_editor(answers, answers[1:], config=REPAIRING)
    result = run_one(editor, "paraphrase", source="Most dogs follow the doctor to the old river.")
    assert (result.output, actions(result)) == (answers[1], ["suggestion", "repair"])


def test_the_gradient_free_recipe_repairs_without_the_gradient(script, monkeypatch):
    monkeypatch.setattr(MeaningCheck, "suspects", None)
    config = {"base": "gradient-free", **only("suggestion", *["repair"] * 20)}
    editor = script.checked_editor(["The doctor is happily followed by most dogs."], [FAITHFUL], config=config)
    assert editor.paraphrase(SOURCE).output == FAITHFUL


def test_the_only_backward_pass_is_that_of_the_entailment_model(hub, monkeypatch):
    """Nothing is scripted here. The untrained entailment model doubts every draft."""
    monkeypatch.setattr(Sampler, "__call__", lambda self, items: [[Sample(FAITHFUL, (), 0.0)] for _ in items])
    editor = g2lc.load(generator=hub["llama"], recognizer=hub["bert"], config={"beam": {"width": 2, "words": 6}})
    objective = editor.session.engine("paraphrase").objective
    differentiated = set()

    def note(name):
        def hook(module, inputs, output):
            if isinstance(output, torch.Tensor) and output.requires_grad:
                differentiated.add(name)

        return hook

    writer = objective.proposal_term.model
    (check,) = (critic.term.check for critic in objective.critics if critic.name == "recognizer")
    for name, network in (("writer", writer.network), ("entailment", check.entailment.model.network)):
        for module in network.modules():
            module.register_forward_hook(note(name))
    editor.paraphrase(SOURCE)
    list(editor.run("revise", [{"source": SOURCE, "avoid": ["follow"]}]))
    list(editor.run("generate", [{"instruction": "Write.", "keywords": ["doctor"]}]))
    assert differentiated == {"entailment"}
