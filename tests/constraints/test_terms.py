"""Where a glossary's terms are found: their forms, their letter case and their parts of speech."""

import random
import subprocess
import sys

import pytest

import g2lc
from g2lc.errors import RequestError
from g2lc.glossary.entries import Entry
from g2lc.glossary.forms import BaseForm, base_forms
from g2lc.glossary.glossary import Glossary
from g2lc.text.english.frequency import word_counts
from g2lc.text.english.inflection import FUNCTION_WORDS


def glossary(*rules: str) -> Glossary:
    """Make a glossary of rules such as "login = sign in, verb"."""
    entries = []
    for number, rule in enumerate(rules):
        pair, _, pos = rule.partition(", ")
        term, _, replacement = pair.partition(" = ")
        replacements = (replacement,) if replacement else ()
        entries.append(Entry(term, replacements, f"line {number + 1}", always=True, pos=pos or None))
    return Glossary(entries)


def found(rules: Glossary, text: str) -> list[str]:
    return [text[one.start : one.stop] for one in rules.occurrences(text)]


@pytest.mark.parametrize(
    ("rule", "forms", "others"),
    [
        ("employee = team member", ["employees", "Employees", "EMPLOYEES"], ["employed", "employer"]),
        ("utilize = use", ["utilizes", "utilized", "utilizing"], ["utility", "utilizer"]),
        ("child = minor", ["children"], ["childish"]),
        ("person = user", ["people", "persons"], ["personal"]),
        ("cancel = stop", ["canceled", "cancelled", "cancelling"], ["cancellation"]),
        ("whitelist = allowlist", ["whitelists", "whitelisted", "white-listing", "white lists"], ["whitelister"]),
        ("dockerize = pack", ["dockerized", "dockerizing", "dockerizes"], ["docker"]),
        ("new = fresh", ["New"], ["news", "newer", "newest"]),
        ("good = fine", ["good"], ["better", "best"]),
        ("clothe = dress", ["clothed"], ["clothing"]),
        ("fee = charge", ["fees"], ["feed", "fed"]),
        ("car = vehicle", ["cars"], ["cared", "caring", "cares"]),
        ("saw = blade", ["saws"], ["see", "seen"]),
        ("disabled = off", ["disabled"], ["disable", "disables"]),
        ("http = web", ["HTTP"], ["https"]),
        ("can = may", ["can"], ["cans", "canned", "could"]),
        ("API = interface", ["API", "APIs"], ["api", "apis", "APIS"]),
        ("PDF = file", ["PDFs"], ["pdf"]),
        ("go = Go", ["go"], ["went", "going"]),
        ("log in = sign in", ["logs in", "logged in", "logging in"], ["logger in"]),
        ("point of contact = owner", ["points of contact"], ["pointer of contact"]),
        ("touch base = talk", ["touched base", "touches base"], []),
        ("check box = checkbox", ["check boxes"], ["checked box", "checks box"]),
        ("file name = filename", ["file names"], ["file named", "filed name", "files name"]),
        ("filename = path", ["file names"], []),
        ("access = entry, noun", ["access", "accesses"], ["accessed", "accessing"]),
        ("leaf = page, noun", ["leaves"], ["leafed"]),
        ("man = staff, verb", ["mans", "manned"], ["men"]),
    ],
)
def test_a_term_matches_its_true_inflections_and_nothing_else(rule, forms, others):
    rules = glossary(rule)
    for form in forms:
        assert found(rules, f"So {form} here.") == [form]
    for other in others:
        assert found(rules, f"So {other} here.") == []


@pytest.mark.parametrize(("rule", "word", "pos"), [("see = view", "saw", "verb"), ("good = ware", "goods", "noun")])
def test_a_form_that_may_be_another_word_is_left_to_be_checked(rule, word, pos):
    [occurrence] = glossary(rule).occurrences(f"The {word} fell.")
    assert occurrence.entry.pos == pos
    assert not occurrence.entry.always


def test_base_forms_agree_with_lemminflect():
    import lemminflect

    words = random.Random(0).sample(list(word_counts())[:20_000], 2_000)
    differing = []
    for word in set(words) - FUNCTION_WORDS:
        lemmas = lemminflect.getAllLemmas(word)
        expected = {BaseForm(lemma, pos.lower()) for pos in ("NOUN", "VERB") for lemma in lemmas.get(pos, ())}
        expected = {base for base in expected if base.word != word and base.word not in FUNCTION_WORDS}
        if lemmas and set(base_forms(word)) != expected:
            differing.append(word)
    assert len(differing) < 10, differing  # the library overrides a few of its dictionary's lines


def test_looking_for_forms_imports_neither_lemminflect_nor_numpy():
    program = """
import sys
from g2lc.glossary.entries import Entry
from g2lc.glossary.glossary import Glossary
assert Glossary([Entry("child", ("minor",), "here")]).occurrences("The children.")
assert not {"lemminflect", "numpy"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", program], check=True)


def test_a_term_may_have_an_entry_for_each_part_of_speech():
    rules = glossary("access = use", "access = entry, noun", "access = open, verb")

    def replacements(text):
        return [one.entry.replacements[0] for one in rules.occurrences(text)]

    assert replacements("It accesses it.") == ["entry", "open", "use"]
    assert replacements("It accessed it.") == ["open", "use"]
    with pytest.raises(RequestError, match="another replacement"):
        glossary("access = entry, noun", "access = way in, noun")


def test_a_row_overrules_the_run_only_where_its_entry_applies():
    run = glossary("access = entry, noun", "access = open, verb", "Kid = Child")
    both = glossary("access = reach, verb", "kid = minor").over(run)
    replacements = [one.entry.replacements[0] for one in both.occurrences("Kids access it.")]
    assert replacements == ["minor", "reach", "entry"]


@pytest.mark.parametrize(
    ("rule", "written", "replacement"),
    [
        ("Employee = Team member", "employee", "team member"),
        ("Employee = Team member", "employees", "team member"),
        ("Employee = Team member", "Employee", "Team member"),
        ("Log On = Sign In", "log on", "sign in"),
        ("Slack = Teams", "Slack", "Teams"),
        ("Tweet = Post on X", "tweet", "post on X"),
        ("Login = GitHub login", "login", "GitHub login"),
        ("Myself = I", "myself", "I"),
        ("A lot = Much", "a lot", "much"),
        ("Iphone = iPhone", "iphones", "iPhone"),
        ("Iphone = iPhone", "iPhones", None),
        ("New york = New York", "new york", "New York"),
        ("python = Python", "python", "Python"),
        ("python = Python", "Python", None),
        ("Internet = internet", "Internet", "internet"),
        ("Internet = internet", "internet", None),
        ("US = United States", "US", "United States"),
        ("US = United States", "us", None),
        ("US dollar = USD", "US Dollars", "USD"),
        ("US dollar = USD", "us dollar", None),
        ("iPad = tablet", "iPads", "tablet"),
        ("iPad = tablet", "ipad", None),
    ],
)
def test_letter_case_is_decided_for_each_entry_alone(rule, written, replacement):
    rules = glossary("macOS = the system", rule, "widget = part")
    replacements = [one.entry.replacements[0] for one in rules.occurrences(f"Ask {written} now.")]
    assert replacements == ([replacement] if replacement else [])


def test_of_two_entries_that_differ_in_a_capital_each_has_its_own_spelling():
    rules = glossary("apple = fruit", "Apple = Acme")
    assert [one.entry.replacements for one in rules.occurrences("An apple by Apple.")] == [("fruit",), ("Acme",)]


def test_no_form_of_a_replacement_is_replaced_again():
    rules = glossary("app = mobile app", "datum = data", "game-changer = game changer")
    assert found(rules, "The mobile apps hold data on game changers, apps and game-changers.") == [
        "apps",
        "game-changers",
    ]


def test_the_digest_is_that_of_release_3():
    rules = Glossary([Entry("kid", ("child", "minor"), "a"), Entry("US", (), "b", always=True)])
    assert repr(rules) == "Glossary(7a20f713e4e61843137015cb14c119b19299063b8810816aac0a15443ac6d625)"


@pytest.mark.parametrize(
    ("rule", "text", "expected"),
    [
        ("& = and", "Salt & pepper for R&D at AT&T.", "Salt and pepper for R&D at AT&T."),
        ("w/ = with", "Tea w/ milk and w/o sugar.", "Tea with milk and w/o sugar."),
        ("% = percent", "It rose 5% or 6 %.", "It rose 5 percent or 6 percent."),
        ("No. = number", "See room No.5 today.", "See room number 5 today."),
        ("– = to", "Open 9–5 daily.", "Open 9 to 5 daily."),
        ("– = -", "See pages 3–5.", "See pages 3-5."),
        ("/ = -", "It is read/write here.", "It is read-write here."),
    ],
)
def test_a_word_that_replaces_a_mark_never_runs_into_its_neighbours(no_model, rule, text, expected):
    assert g2lc.load().revise(text, glossary=glossary(rule)).output == expected
