"""A misspelling is an error, and a spelling of another dialect is not."""

import pytest

from g2lc.text.english.dialects import is_other_dialect, regional_usage
from g2lc.text.english.error_kinds import error_kind, is_respelling

DIALECTS = """colour/color favourite/favorite neighbourhood/neighborhood apologised/apologized analyse/analyze
    organisation/organization centre/center centred/centered kilometres/kilometers defence/defense catalogue/catalog
    travelling/traveling cancelled/canceled fulfil/fulfill enrolment/enrollment skilful/skillful anaemia/anemia
    paediatric/pediatric oestrogen/estrogen foetus/fetus programme/program mould/mold spelt/spelled learnt/learned
    judgement/judgment ageing/aging towards/toward whilst/while draughty/drafty gaol/jail cheques/checks tyres/tires
    manoeuvring/maneuvering jewellery/jewelry storeys/stories grey/gray practise/practice mum/mom""".split()
ERRORS = """realy/really untill/until adress/address finaly/finally whit/white though/through your/you're four/for
    our/or controled/controlled carefull/careful comeing/coming arguement/argument humourous/humorous dose/does
    surprize/surprise advertize/advertise sise/size sence/sense wel/well fell/feel tomatos/tomatoes ment/meant
    meant/meaned shoud/should pronounciation/pronunciation""".split()


@pytest.mark.parametrize("pair", DIALECTS)
def test_a_spelling_of_another_dialect_is_no_error(pair):
    british, american = pair.split("/")
    assert error_kind([british], [american]) is None
    assert error_kind([american], [british]) is None


@pytest.mark.parametrize("pair", ERRORS)
def test_a_misspelling_is_no_dialect(pair):
    assert not is_other_dialect(*pair.split("/"))


@pytest.mark.parametrize(
    ("before", "old", "new", "kind"),
    [
        ("it is", "realy", "really", "spelling"),
        ("I", "excercise", "exercise", "spelling"),
        ("they", "loves", "love", "agreement"),
        ("we", "advise", "advised", "form"),
        ("he", "promise", "promises", "agreement"),
        ("the team", "play", "plays", None),
        ("the council", "have", "has", None),
        ("two", "colour", "colors", None),
        ("two", "colour", "colours", "agreement"),
        ("in", "paris", "Paris", "capital"),
        ("so", "you are", "you're", None),
        ("it is", "big", "large", None),
        ("it is", "", "not", None),
        ("the", "β-blockers", "beta-blockers", None),
    ],
)
def test_the_kind_of_an_error(before, old, new, kind):
    assert error_kind(old.split(), new.split(), before.split()) == kind


def test_a_respelling_changes_nothing_but_the_spelling():
    assert is_respelling("colecting", "collecting")
    assert not is_respelling("olders", "older")


def test_regional_and_informal_phrases_are_found():
    text = "She's gonna be in hospital at the weekend."
    assert [text[start:stop] for start, stop in regional_usage(text)] == ["gonna", "in hospital", "at the weekend"]
