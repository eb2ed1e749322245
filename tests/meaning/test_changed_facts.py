"""The exact checks find changed numbers, bounds, units, names and atoms, and pass their equivalents."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from g2lc.meaning.facts import changed_facts
from g2lc.meaning.omissions import omissions
from g2lc.meaning.rewrite import Rewrite, claims_of
from g2lc.meaning.spans import relocated
from g2lc.result import MeaningChange


def changed(source, text, given=""):
    return [fact.change.text for fact in changed_facts(Rewrite(source, text), given)]


@pytest.mark.parametrize(
    ("source", "text", "words"),
    [
        ("Take 1.5 mg.", "Take 15 mg.", "15"),
        ("It needs Python 3.10.", "It needs Python 3.1.", "3.1"),
        ("Sixteen people came.", "Seventeen people came.", "Seventeen"),
        ("It has twenty-five rooms.", "It has twenty rooms.", "twenty"),
        ("It has 300 million users.", "It has 300 users.", "300"),
        ("It cost $5m.", "It cost $5bn.", "5bn"),
        ("She came third.", "She came fourth.", "fourth"),
        ("Sales doubled.", "Sales tripled.", "tripled"),
        ("Save up to 20%.", "Save 20%.", "up to 20"),
        ("More than 300 came.", "No more than 300 came.", "More than 300"),
        ("It takes 3 weeks.", "It takes about 3 weeks.", "about 3"),
        ("Plans start from $5.", "Plans cost $5.", "from $5"),
        ("It is -5 outside.", "It is 5 outside.", "-5"),
        ("It has 50+ games.", "It has 50 games.", "50+"),
        ("Take 5 mg.", "Take 5 g.", "5 g"),
        ("It costs $50.", "It costs 50 euros.", "50 euros"),
        ("It costs $5 per month.", "It costs $5 a year.", "5 a year"),
        ("Come at 9 am.", "Come at 9 p.m.", "9 p.m."),
        ("Allow 10 working days.", "Allow 10 weeks.", "10 weeks"),
        ("Rates rose 2%.", "Rates rose 2 percentage points.", "2 percentage points"),
        ("It ends on 26 May.", "It ends on June 26.", "June 26"),
        ("It ends in March.", "It ends in May.", "May"),
        ("We have 3 cats and 2 dogs.", "We have 2 cats and 3 dogs.", "2 cats"),
        ("It went from 5 to 10.", "It went from 10 to 5.", "from 10 to 5"),
        ("Jones won the race.", "Garcia won the race.", "Garcia"),
        ("We planned it with Maria.", "We planned it with Mario.", "Mario"),
        ("We planned it with Joe.", "We planned it with Ann.", "Ann"),
        ("It is made in Austria.", "It is Australian.", "Australian"),
        ("Open /etc/hosts now.", "Open /etc/host now.", "/etc/host"),
        ("Hello {name}, welcome.", "Hello, welcome.", "{name}"),
        ("It works.", "...", "It works."),
    ],
)
def test_a_changed_fact_is_named(source, text, words):
    assert words in changed(source, text)


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ("It has more than 300 million users.", "Its users have surpassed 300 million."),
        ("It has 1,500,000 users.", "It has 1.5 million users."),
        ("It cost $5m.", "It cost 5 million dollars."),
        ("It has 25 rooms and 250 beds.", "It has twenty-five rooms and two hundred and fifty beds."),
        ("It has 3 to 4 million users.", "It has between 3 million and 4 million users."),
        ("Come at 09:00 on the 3rd.", "Come on the third at 9."),
        ("Do not take more than 3 tablets.", "Take at most three tablets."),
        ("You must be 18 or older.", "You must be at least 18."),
        ("Tickets from $5.", "Tickets start at $5."),
        ("It rose from $5 to $7.", "It was $5 and is now $7."),
        ("Some 9400 homes are dark.", "About 9,400 homes are dark."),
        ("It weighs 5 lbs and costs £9 a month.", "It weighs 5 pounds and costs 9 pounds monthly."),
        ("Please double-check it.", "Please verify it."),
        ("Only 5 of the 10 students came.", "Only 5 students out of 10 came."),
        ("He lives in the United Kingdom.", "He lives in the UK."),
        ("Wine from Italy, France and China.", "Italian, French and Chinese wine."),
        ("We saw the Galápagos on Tue.", "On Tuesday we saw the Galapagos."),
        ("Anna owns the U.S. firm.", "The US firm is Anna's."),
        ("But it works.", "Nevertheless, it works."),
        ("Run `make test` first.", "First run `make test`."),
    ],
)
def test_an_equivalent_is_no_change(source, text):
    assert changed(source, text) == []
    assert changed(text, source) == []


def test_a_text_may_take_facts_from_the_rest_of_its_request():
    assert changed("It is cheap.", "It is 5 euros at Lidl.", given="Lidl, 5 euros") == []


def test_omissions_are_listed_with_the_most_informative_first():
    found = omissions("The big dog slept on the veranda, and then it ate.", "The dog slept, and then it ate.")
    assert [change.text for change in found] == ["veranda", "big"]


def test_a_change_is_found_again_in_a_text_with_markup():
    read, shown = "A cat saw a red cat.", "A cat saw a **red** cat."
    assert relocated(MeaningChange("added", "cat", 16), read, shown) == MeaningChange("added", "cat", 20)


PIECES = """if unless may not only up to from with off say critics most the cat Anna US İ ß ǅ é ٣ ² 5 1.5 1/2 $ % -
    million twenty one hundred and May mg per day , . ! ( ) " ' n't — `x` {a} /a/b <b> ** 🎉 ſix according""".split()
TEXTS = st.lists(st.sampled_from([*PIECES, *(f" {piece}" for piece in PIECES * 3), "\n", "\u00a0"]), max_size=25)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(TEXTS.map("".join), TEXTS.map("".join), st.booleans())
def test_every_change_is_at_its_place_and_a_copy_has_none(source, other, allow_omissions):
    for text in (other, source[: len(source) // 2] + other[:8]):
        rewrite = Rewrite(source, text, allow_omissions)
        for change in [*(fact.change for fact in changed_facts(rewrite)), *omissions(source, text)]:
            holder = source if change.kind == "lost" else text
            assert change.text and holder[change.start : change.end] == change.text
        for claim in claims_of(rewrite):
            assert (source if claim.kind == "lost" else text).startswith(claim.written, claim.start)
    copy = Rewrite(source, source, allow_omissions)
    assert not [*changed_facts(copy), *omissions(source, source), *claims_of(copy)]
