"""Markup, quantities and a text's own way of writing survive any rewrite, by any method."""

import random
import re

import pytest
import regex
from conftest import QUICK, toy_sentences
from markdown_it import MarkdownIt

import g2lc
from g2lc.documents.restoring import Restorer
from g2lc.searchers.registry import GENERAL
from g2lc.tasks.keeping import Keeping
from g2lc.text.english.inflection import phrase_inflections
from g2lc.text.markup import placeholders
from g2lc.text.markup_patterns import SKIP_PLAIN_WORDS, markup_pattern

KEEPING = Keeping(("markup",))
PLACEHOLDERS = "%zu %02X %c %-5.2f %lld %1 %L2 :name %{name} %<n>d %(n)s %PATH% %1$s".split()
ATOMS = ["{name}", "{{user.id}}", "%s", "%1$d", "$HOME", "`git log -1`", "https://a.example/x_y?q=1", "me@a.example"]
ATOMS += ["/etc/hosts", "&amp;", "[the garden](area)", "🎉", "👩‍⚕️", "C:\\Temp\\a.txt"]
WRAPPERS = [("**", "**"), ("_", "_"), ("<b>", "</b>"), ("[", "](https://b.example)"), ('<a href="x y">', "</a>")]


@pytest.mark.parametrize(
    ("source", "rewrite", "expected"),
    [
        ("The **config** file are here.", "The config file is here.", "The **config** file is here."),
        ("It is <em>very big</em> now.", "Now it is really big.", "Now it is <em>really big</em>."),
        ("Fly from [Paris](from) to [Rome](to).", "Go to Rome from Paris.", "Go to [Rome](to) from [Paris](from)."),
        ("Fly from [Paris](from).", "Fly away.", None),
        (
            "Read [the guide](https://a.example) now.",
            "Read the manual now.",
            "Read [the manual](https://a.example) now.",
        ),
        ("We was glad, 🎉 to see you", "We were glad, to see you", "We were glad, 🎉 to see you"),
        ("We ❤️ you", "We love you", None),
        ("They goes to the\nshop  today.", "They go to the shop today.", "They go to the\nshop  today."),
        ("I’m sure they dont.", "I'm sure they don't.", "I’m sure they don’t."),
        ("Run `npm install` first.", "First run X1.", "First run `npm install`."),
        ("Hello {name}.", "Hello {name}, {name}.", None),
        ("Got %s from %d.", "From %d got %s.", None),
        ("A **big** and _red_ cat.", "A cat.", None),
        ("It is un**believ**able.", "How X1.", None),
    ],
)
def test_markup_goes_back_round_the_words_that_it_belongs_to(source, rewrite, expected):
    assert Restorer(source, KEEPING.view(source)).restore(rewrite) == expected


@pytest.mark.parametrize(
    ("text", "sentences"),
    [
        ("See Fig. 3 for approx. 5 cases. It ends.", ["See Fig. 3 for approx. 5 cases.", "It ends."]),
        ("## Start\n\n- Run it.\n1. Stop it.", ["Start", "Run it.", "Stop it."]),
        (
            "We met on Monday and agreed on the\nplan.\nMilk\neggs",
            ["We met on Monday and agreed on the\nplan.", "Milk", "eggs"],
        ),
        ("Do this:\n\n```\nx = 1. Y\n```\n**Then stop.** Now.", ["Do this:", "Then stop.", "Now."]),
        ("<p>Hi <b>you</b></p><p>Bye.</p>", ["Hi <b>you</b>", "Bye."]),
        ("| a | b |\n|---|---|\n| One cat | Two |", ["a", "b", "One cat", "Two"]),
    ],
)
def test_sentences_are_found_between_the_markup(text, sentences):
    found, spaces = KEEPING.split(text)
    assert found == sentences
    assert "".join(space + sentence for space, sentence in zip(spaces, [*found, ""], strict=True)) == text


def marked_up(rng, sentence):
    """A sentence with atoms between its words, and wrappers round runs of them that nest or lie apart."""
    words, pieces = sentence.removesuffix(" .").replace(" ,", "").split(), rng.sample(ATOMS, rng.randint(0, 2))
    start, stop = sorted(rng.sample(range(len(words) + 1), 2))
    for opener, closer in rng.sample(WRAPPERS, rng.randint(0, 2)):
        if not (pieces.count("**") or pieces.count("_")) or opener not in "**_":
            words[start] = opener + words[start]
            words[stop - 1] += closer
            pieces += [opener, closer]
    for atom in [piece for piece in pieces if piece in ATOMS]:
        words.insert(rng.randint(1, len(words)), atom)
    return rng.choice(["", "- ", "## "]) + " ".join(words) + ".", pieces


def tags(text):
    return sorted(re.findall(r"</?\w+", MarkdownIt().render(text)))


@pytest.mark.parametrize("task", ["paraphrase", "correct", "revise"])
@pytest.mark.parametrize("method", GENERAL)
def test_random_markup_comes_through_whole_and_once(lm, task, method):
    rng = random.Random(task + method)
    cases = [marked_up(rng, sentence) for sentence in toy_sentences(12, rng.random())]
    config = {**QUICK, "terms": {"edits": {"weight": 0.1}}}
    rows = [{"source": source, "keywords": ["lottery"]} for source, _ in cases]
    for (source, pieces), result in zip(
        cases, g2lc.load(lm=lm, method=method, config=config).run(task, rows), strict=True
    ):
        text = result.output or (method != "g2lc" and result.rejected)
        assert text, (source, result.error)
        assert all(text.count(piece) == source.count(piece) for piece in pieces), (source, text)
        assert tags(text) == tags(source), (source, text)


def test_a_pattern_of_ones_own_is_protected(lm):
    source = "The dog sees SKU 12 b a cat."
    editor = g2lc.load(lm=lm, config={**QUICK, "keep": [], "protect": [r"SKU \d+ \w"]})
    assert "SKU 12 b" in editor.paraphrase(source, novelty=0.9).output
    with pytest.raises(g2lc.ConfigError, match="not a regular expression"):
        g2lc.load(config={"protect": ["("]})


@pytest.mark.parametrize(
    ("source", "kept"),
    [
        ("The dog sees up to 5 kg in the river.", r"(up to|at most|a maximum of) 5 kg"),
        ("My cat buys about -3 degrees.", r"(about|around|approximately) -3 degrees?"),
        ('The dog likes "die Tür ist offen" in the river.', '"?die Tür ist offen'),
        ("Visit https://a.example/guide today.", "https://a.example/guide"),
        ("THE DOG SEES A CAT IN THE RIVER.", r"^[^a-z]+$"),
    ],
)
def test_no_weak_model_can_damage(lm, source, kept):
    editor = g2lc.load(lm=lm, config=QUICK)
    assert re.search(kept, editor.paraphrase(source, novelty=0.9).output)
    assert re.search(kept, editor.correct(source).output)


@pytest.mark.parametrize(
    ("source", "banned", "gone"),
    [
        ("We sent two e-mails to the dog.", "e-mail", "mail"),
        ("The _dog_ is here.", "dog", "dog"),
        ("He said no.Dog is here.", "dog", "dog"),
        ("The cafe\u0301 is here.", "café", "caf"),
        ("A dog, a cat — and me!", ",", ","),
    ],
)
def test_a_ban_holds_in_every_form(lm, source, banned, gone):
    result = g2lc.load(lm=lm, config=QUICK).revise(source, avoid=[banned], inflect=True)
    assert gone not in result.output.lower()
    assert gone not in g2lc.load(lm=lm, config=QUICK).correct(source, avoid=[banned], inflect=True).output.lower()


def test_a_keyword_has_only_its_own_forms_in_either_normal_form(lm, hub):
    assert "clothes" not in phrase_inflections("clothing") and "run" in phrase_inflections("running")
    editor = g2lc.load(lm=hub["gpt2"], method="dba", config=QUICK)
    assert editor.keywords(["cafe\u0301"]).loss == pytest.approx(editor.keywords(["café"]).loss, abs=0.01)


def test_where_no_rewording_passes_the_guard_the_source_comes_back_and_the_row_says_so(lm, hub):
    editor = g2lc.load(lm=lm, recognizer=hub["bert"], config={**QUICK, "terms": {"recognizer": {"guard": 1}}})
    source = "The dog sees a cat."
    result = editor.paraphrase(source)
    assert result.output == source and "unchanged" in result.to_row()["caveat"]
    assert len(editor.paraphrase(source, n_best=3).alternatives) == 1
    with pytest.raises(g2lc.RejectedError, match="loosen keywords") as raised:
        editor.paraphrase(source, keywords=["river"])
    assert "river" in raised.value.rejected


def test_allow_fewer_gives_what_there_is(lm):
    editor = g2lc.load(lm=lm)
    asked, allowed = (editor.keywords(["lottery"], n_best=3, max_words=1, allow_fewer=f) for f in (False, True))
    assert len(asked.alternatives) == len(allowed.alternatives) == 1
    assert (asked.caveat, allowed.caveat) == ("only 1 of the 3 options could be found", None)


def test_the_placeholders_of_printf_qt_and_rails_are_known_and_prose_has_none():
    assert placeholders(f"Got {', then '.join(PLACEHOLDERS)}.") == PLACEHOLDERS
    assert placeholders("Note: 100% of it is 50%off at 10:30 :smile: :) see a:bc or %effort") == []


@pytest.mark.parametrize("is_typed", [False, True])
def test_jumping_over_plain_words_hides_no_markup(is_typed):
    quick = markup_pattern(is_typed)
    thorough = regex.compile(quick.pattern.removeprefix(f"{SKIP_PLAIN_WORDS}|"))
    assert thorough.pattern != quick.pattern
    pieces = [*ATOMS, *PLACEHOLDERS, "www", "run", "py", "()", "_", "@", "-", ":", ".", ",", "\ufe0f", "Москва"]
    chance = random.Random(0)
    for _ in range(2000):
        text = "".join(chance.choice(pieces) + chance.choice(["", " ", " the "]) for _ in range(6))
        found = [(match.span(), match.lastgroup) for match in quick.finditer(text)]
        assert found == [(match.span(), match.lastgroup) for match in thorough.finditer(text)], text
