"""The search under a writer that gives only text. The meaning check follows a script."""

import random
import threading

import pytest
from checker import faults
from function_writers import Replies
from random_requests import WORDS, requests

import g2lc
from g2lc.cli.main import main
from g2lc.recipe import NEEDING_LOGITS
from g2lc.searchers.registry import METHODS

SOURCE = "Most shops in the old town close early."
TRUE = "In the old town, closing early is what most shops do."
FALSE = "In the old town, closing early is what famous shops do."


def test_a_first_draft_that_passes_takes_one_call_and_no_model(no_model):
    writer = Replies("A dog runs in the park.")
    result = g2lc.load(generator=writer).keywords(["dog", "park"])
    assert result.output == "A dog runs in the park."
    assert writer.asked == ["Words: dog, park"]
    assert [message["role"] for message in writer.chats[0][:3]] == ["system", "user", "assistant"]


def test_only_the_entailment_model_is_loaded(script):
    script.good = [TRUE]
    editor = g2lc.load(generator=Replies(TRUE))
    assert editor.paraphrase(SOURCE).output == TRUE
    assert ["mnli" in name for name in editor.session.engine("paraphrase").library.networks] == [True]


@pytest.mark.parametrize(
    ("rules", "first", "told"),
    [
        ({}, "A dog runs home.", 'must contain "park"'),
        ({"avoid": ["run"], "inflect": True}, "A dog runs in the park.", 'Do not use "runs"'),
        ({"max_words": 6}, "A big brown dog sits down in the park.", "it has 9 words, more than max_words 6"),
        ({"prefix": "A dog"}, "The dog sits in the park.", "does not start with the prefix 'A dog'"),
    ],
)
def test_a_violation_is_sent_back(no_model, rules, first, told):
    writer = Replies(first, "A dog sits in the park.")
    assert g2lc.load(generator=writer).keywords(["dog", "park"], **rules).output == "A dog sits in the park."
    assert told not in writer.asked[0]
    assert told in writer.asked[1]


def test_the_words_that_the_gradient_names_are_sent_back(script):
    script.good = [TRUE]
    script.suspects = ["Most", "famous"]
    writer = Replies(FALSE, TRUE)
    assert g2lc.load(generator=writer).paraphrase(SOURCE).output == TRUE
    assert 'must contain "most"' in writer.asked[1]
    assert 'Do not use "famous"' in writer.asked[1]


def test_a_false_text_is_never_the_output(script):
    script.suspects = ["famous"]
    editor = g2lc.load(generator=Replies(FALSE))
    unchanged = editor.paraphrase(SOURCE)
    assert (unchanged.output, bool(unchanged.caveat)) == (SOURCE, True)
    with pytest.raises(g2lc.RejectedError, match="famous") as caught:
        editor.paraphrase(SOURCE, avoid="close")
    assert caught.value.rejected == FALSE


@pytest.mark.parametrize(("options", "calls"), [({}, 4), ({"steps": 0}, 1), ({"steps": 6}, 7)])
def test_bare_keywords_are_no_result_when_the_calls_are_used_up(no_model, options, calls):
    writer = Replies("A cat sleeps.")
    with pytest.raises(g2lc.RequestError, match="the keyword 'dog' is missing"):
        g2lc.load(generator=writer, **options).keywords(["dog", "park"])
    assert len(writer.asked) == calls


@pytest.mark.parametrize(
    ("rules", "reply", "output"),
    [
        ({"prefix": "Note:"}, "The shop is open.", "Note: The shop is open."),
        ({"prefix": "Today,"}, "The shop is open.", "Today, the shop is open."),
        ({"prefix": "The shop"}, "is open.", "The shop is open."),
        ({"suffix": "Call us."}, "The shop is open.", "The shop is open. Call us."),
        ({"suffix": "is open!"}, "The shop is open.", "The shop is open!"),
        ({"avoid": ["!", "—"]}, "The shop — at last — is open!", "The shop, at last, is open."),
        ({"keywords": ["VelMo"]}, "Velmo is open.", "VelMo is open."),
        ({"glossary": {"purchase": "buy"}}, "Purchase it, or purchase two.", "Buy it, or buy two."),
        ({"max_sentences": 1}, "The shop is open. Come in.", "The shop is open."),
        ({"max_chars": 30}, "The shop is open. Come in. We have hats.", "The shop is open. Come in."),
        ({}, 'Sure! Here is a notice:\n\n"The shop is open."', "The shop is open."),
    ],
)
def test_an_exact_repair_takes_no_second_call(offline, rules, reply, output):
    writer = Replies(reply)
    assert g2lc.load(generator=writer).generate("Write a notice.", **rules).output == output
    assert len(writer.asked) == 1


def test_a_range_keeps_its_dash_rather_than_become_a_list(offline):
    writer = Replies("We open 9–5.", "We open from 9 to 5.")
    assert g2lc.load(generator=writer).generate("Write a notice.", avoid="–").output == "We open from 9 to 5."


@pytest.mark.parametrize(("reply", "cause"), [("I'm sorry, but I can't help with that.", "refused"), (" ", "empty")])
def test_a_writer_that_gives_no_text_does_not_pass_the_source_as_correct(no_model, reply, cause):
    writer = Replies(reply)
    with pytest.raises(g2lc.RequestError, match=cause):
        g2lc.load(generator=writer).correct("She go to school.")
    assert len(writer.asked) == 2


def test_a_correction_takes_the_fixes_and_leaves_the_rewording(no_model):
    editor = g2lc.load(generator=Replies("She goes to the huge school every day."))
    assert editor.correct("She go to the big school every day.").output == "She goes to the big school every day."


def test_a_revision_keeps_its_markup_and_its_other_sentences(script):
    script.good = ["The stove is affordable."]
    result = g2lc.load(generator=Replies("The stove is affordable.")).revise(
        "See `docs`.  The **stove** is cheap.\n", avoid="cheap"
    )
    assert result.output == "See `docs`.  The **stove** is affordable.\n"


def test_more_options_are_asked_for_unlike_the_first(no_model):
    writer = Replies("A dog runs in the park.", "The park was too muddy for my old dog.")
    result = g2lc.load(generator=writer).keywords(["dog", "park"], n_best=2)
    assert {option.output for option in result.alternatives} == set(writer.replies)
    assert "A dog runs in the park." in writer.asked[1]


@pytest.mark.parametrize(
    ("answer", "text"), [("Yes.", "Reserve a room."), ("No", "Book a room."), ("Hm", "Book a room.")]
)
def test_fix_replaces_a_term_only_if_the_writer_says_that_it_fits(offline, tmp_path, answer, text):
    (tmp_path / "writer.py").write_text(f"def write(messages):\n    return {answer!r}\n")
    (tmp_path / "terms.txt").write_text("book = reserve\n")
    page = tmp_path / "page.md"
    page.write_text("Book a room.\n")
    flags = ["--glossary", str(tmp_path / "terms.txt"), "--generator", f"{tmp_path}/writer.py:write"]
    assert main(["fix", str(page), *flags]) == 0
    assert page.read_text() == f"{text}\n"


@pytest.mark.parametrize("method", sorted(set(METHODS) - {"g2lc"}))
def test_a_method_that_needs_logits_is_refused_with_the_reason(no_model, method):
    assert method in NEEDING_LOGITS
    with pytest.raises(g2lc.ConfigError, match=f"{method} needs a model's logits or gradients"):
        g2lc.load(generator=Replies(""), method=method)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"server": "http://127.0.0.1:1/v1"}, "needs the name"),
        ({"server": "http://127.0.0.1:1/v1", "generator": print}, "needs the name"),
        ({"timeout": 5}, "timeout is for a server"),
        ({"concurrency": 5}, "concurrency is for a server"),
    ],
)
def test_options_that_do_not_go_together_are_refused(no_model, options, message):
    with pytest.raises(g2lc.ConfigError, match=message):
        g2lc.load(**options)


def test_a_slow_row_holds_no_other_up(no_model):
    last_row_asked = threading.Event()

    def write(messages):
        word = messages[-1]["content"].removeprefix("Words: ")
        if word == "w0":
            assert last_row_asked.wait(60)
        if word == "w19":
            last_row_asked.set()
        return f"This is {word}."

    results = g2lc.load(generator=write, concurrency=2).run("keywords", [f"w{number}" for number in range(20)])
    assert [result.output for result in results] == [f"This is w{number}." for number in range(20)]


@pytest.mark.parametrize("task", ["keywords", "generate", "paraphrase", "correct", "revise"])
def test_whatever_the_writer_says_a_result_obeys_or_is_an_error(offline, task):
    rng = random.Random(task)

    def babble(messages):
        words = [word.strip('",') for word in messages[-1]["content"].split()]
        kept = [word for word in words if rng.random() < 0.9]
        return " ".join([*kept, *rng.sample(WORDS, rng.randint(0, 2))]) + rng.choice([".", "!", "", "\n\nMore."])

    rows = requests(40, seed=5, sources=task != "keywords")
    results = list(g2lc.load(generator=babble).run(task, rows))
    assert any(result.output for result in results)
    for row, result in zip(rows, results, strict=True):
        assert bool(result.error) != bool(result.output)
        for option in result.alternatives:
            assert not faults(row, option.output), (row, option.output)
