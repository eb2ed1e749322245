"""A row's own drafts: they are checked and ranked, and repaired only if none passes."""

import pytest
from function_writers import Replies

import g2lc
from g2lc.cli.main import main
from g2lc.constraints.columns import read_fields

SOURCE = "Most shops in Leeds close at 6."
TRUE = "In Leeds, 6 is closing time for most shops."
FALSE = "In Leeds, 6 is closing time for famous shops."


def writers_loaded(editor):
    return [name for engine in editor.session.engines.values() for name in engine.library.networks if "Smol" in name]


def test_the_draft_that_passes_is_returned_as_it_is_and_no_writer_is_loaded(script):
    script.good = [TRUE]
    editor = g2lc.load()
    result = editor.paraphrase(SOURCE, drafts=[FALSE, "In York, 6 is closing time for most shops.", SOURCE, TRUE])
    assert (result.output, result.caveat) == (TRUE, None)
    assert script.verified == [FALSE, TRUE]  # the others fail an exact check
    assert not writers_loaded(editor)


def test_drafts_are_ranked(no_model):
    drafts = ["Dog park.", "A dog and a dog and a dog are in the park.", "My old dog likes to walk in the park."]
    result = no_model.keywords(["dog", "park"], drafts=[*drafts, "A cat."], n_best=4)
    assert result.output == drafts[2]
    assert sorted(option.output for option in result.alternatives) == sorted(drafts)
    assert "only 3 of the 4" in result.caveat


@pytest.mark.parametrize(
    ("task", "fields", "wrong", "right"),
    [
        ("keywords", {"keywords": ["dog"], "max_words": 3}, "A very old dog barks.", "A dog barks."),
        ("generate", {"instruction": "Greet.", "source": "Hi {name}"}, "Hello there!", "Hello, {name}!"),
        ("generate", {"instruction": "Sell it.", "source": "price: 5"}, "It costs 6.", "It costs 5."),
        ("generate", {"instruction": "Sell it.", "glossary": {"purchase": "buy"}}, "Purchase it.", "Buy it."),
        (
            "correct",
            {"source": "She go to the big school."},
            "She goes to the tiny school.",
            "She goes to the big school.",
        ),
        ("correct", {"source": "She go to school."}, "She go to school.", "She goes to school."),
        ("revise", {"source": "It is very old.", "avoid": "very"}, "It is Very old.", "It is old."),
        ("revise", {"source": "We purchase it.", "glossary": {"purchase": "buy"}}, "We purchase it.", "We buy it."),
        ("revise", {"source": "It is **very** old.", "avoid": "old"}, "It is very aged.", "It is **very** aged."),
        ("revise", {"source": "Run `make` quickly.", "avoid": "quickly"}, "Run `cmake` fast.", "Run `make` fast."),
        ("revise", {"source": "It is not cheap.", "avoid": "cheap"}, "It is affordable.", "It is not affordable."),
        ("paraphrase", {"source": "Ana left. She was ill."}, "Being ill, she went.", "Being ill, Ana went away."),
    ],
)
def test_a_draft_is_held_to_all_that_a_written_text_is(offline, task, fields, wrong, right):
    editor = g2lc.load()  # whose tiny entailment model passes every text
    assert getattr(editor, task)(**fields, drafts=[wrong, right]).output == right
    assert not writers_loaded(editor)


def test_a_draft_must_reach_the_label(offline):
    rude = "The soup was cold and the waiter was rude."
    good = "The soup was cold and the waiter was good."
    assert g2lc.load().revise(rude, toward="positive", drafts=[rude, good]).output == good


def test_an_accepted_cut_lists_its_changes_and_what_it_left_out(offline):
    result = g2lc.load().revise("The old stone bridge is shut.", max_words=4, drafts="The bridge is shut.")
    assert [change.text for change in result.meaning_changes] == ["old stone"]
    assert [change.before.strip() for change in result.changes] == ["old stone"]


def test_an_exact_repair_needs_no_call(offline):
    writer = Replies("Something else.")
    result = g2lc.load(generator=writer).generate("Write a notice.", avoid="!", drafts=["We are open!"])
    assert (result.output, writer.asked) == ("We are open.", [])


def test_the_writer_is_told_what_is_wrong_with_the_best_draft(script):
    script.good = [TRUE]
    script.suspects = ["famous"]
    writer = Replies(TRUE)
    assert g2lc.load(generator=writer).paraphrase(SOURCE, drafts=[FALSE]).output == TRUE
    assert 'Do not use "famous"' in writer.asked[0]
    assert writer.chats[0][-2] == {"role": "assistant", "content": FALSE}


def test_a_local_writer_goes_on_from_a_drafts_banned_word(script):
    mended = "My dog likes the old river."
    editor = script.editor(["The dog sees a cat.", mended], good=["The dog sees a cat.", mended])
    assert editor.keywords(["dog"], avoid="forest", drafts=["My dog likes the old forest."]).output == mended


def test_word_edits_start_from_a_draft(lm):
    result = g2lc.load(lm=lm, steps=0).keywords(["dog"], avoid="!", drafts=["The tiger follows my dog!"], trace=True)
    assert (result.trace[0].action, result.trace[0].sentence) == ("drafts", "The tiger follows my dog.")


@pytest.mark.parametrize(
    ("cell", "texts"),
    [
        ("One, two.\nThree.", ("One, two.\nThree.",)),
        ('["One.", "Two."]', ("One.", "Two.")),
        ("['One.', \"It's two.\"]", ("One.", "It's two.")),
        ("[name] is here.", ("[name] is here.",)),
        ("[]", ()),
        (["One.", " ", None, "One. "], ("One.",)),
    ],
)
def test_a_cell_is_one_draft_unless_it_spells_out_a_list(cell, texts):
    assert read_fields({"drafts": cell})["drafts"] == texts


@pytest.mark.parametrize(("drafts", "message"), [({"a": 1}, "a list of texts"), (["x"] * 101, "limit is 100")])
def test_wrong_drafts_are_refused(no_model, drafts, message):
    with pytest.raises(g2lc.RequestError, match=message):
        no_model.keywords(["dog"], drafts=drafts)


def test_a_file_of_drafts_loads_no_model(no_model, tmp_path):
    rows = tmp_path / "rows.csv"
    rows.write_text('keywords,drafts\ndog,"[""A cat."", ""A dog, at last.""]"\ncat,My cat sleeps.\n')
    assert main(["keywords", "--input", str(rows), "--output", str(tmp_path / "out.txt")]) == 0
    assert (tmp_path / "out.txt").read_text().splitlines() == ["A dog, at last.", "My cat sleeps."]
