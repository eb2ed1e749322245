"""Bans and terms under the shared normalisation, lists of phrases, and lengths in characters."""

import json
import random
import subprocess
import sys
import unicodedata

import pytest

from g2lc.cli.main import main
from g2lc.constraints.avoid import Avoid
from g2lc.errors import RequestError
from g2lc.glossary.entries import Entry
from g2lc.glossary.glossary import Glossary
from g2lc.text.cells import split_bans, split_cell
from g2lc.text.normalising import NormalisedText
from g2lc.text.sentence import count_characters

SAME = [
    ("efficient", "e\ufb03cient"),
    ("\ufb01ne", "Fine"),
    ("...", "…"),
    ("…", "..."),
    ("tapestry", "tap\u00ades\u00adtry"),
    ("delve", "de\u200bl\u2060v\u200de"),
    ("of course", "of\u00a0course"),
    ("of course", "of\u202fcourse"),
    ("game-changer", "game\u2011changer"),
    ("game-changer", "game changer"),
    ("game changer", "Game-Changer"),
    ("state-of-the-art", "state of\nthe-art"),
    ("café", "cafe\u0301"),
    ("cafe\u0301", "CAFÉ"),
    ("don't", "don’t"),
    ("very", "\uff56\uff45\uff52\uff59"),
    ("❤", "❤\ufe0f"),
]
DIFFERENT = [("tap", "tap\u00adestry"), ("cafe", "cafe\u0301"), ("fine", "re\ufb01ne"), ("--", "- -"), ("2", "x²")]


def banned_in(phrase: str, text: str) -> list[str]:
    return [text[start:stop] for start, stop, _ in Avoid([phrase], inflect=False).spans(text)]


def terms_in(term: str, text: str) -> list[str]:
    return [text[one.start : one.stop] for one in Glossary([Entry(term, (), "here")]).occurrences(text)]


@pytest.mark.parametrize("find", [banned_in, terms_in])
@pytest.mark.parametrize(("phrase", "written"), SAME)
def test_a_phrase_is_found_in_each_spelling_at_its_own_offsets(find, phrase, written):
    assert find(phrase, f"A \ufb02at so\u00adfa, {written} \ufb01ts, {written}") == [written, written]


@pytest.mark.parametrize(("phrase", "written"), DIFFERENT)
def test_a_ban_is_not_found_in_another_word(phrase, written):
    assert banned_in(phrase, f"So {written} it is") == []


def test_a_symbol_does_not_join_the_word_before_it():
    assert banned_in("acme", "Acme™ wins") == terms_in("acme", "Acme™ wins") == ["Acme"]


def test_a_ban_is_named_as_it_was_given_and_once_for_one_character():
    avoid = Avoid(["Game-changer", "."], inflect=False)
    assert list(avoid.spans("A game changer…")) == [(2, 14, "Game-changer"), (14, 15, ".")]


def test_an_entry_may_prefer_one_spelling_of_the_same_marks():
    for term, replacement in (("...", "…"), ("…", "...")):
        text = f"Wait{term} or wait{replacement}"
        [occurrence] = Glossary([Entry(term, (replacement,), "here")]).occurrences(text)
        assert occurrence.start == 4


def test_every_span_maps_to_the_least_of_the_original_that_gives_it():
    pieces = ["a", "b", " ", "\ufb03", "…", "\u00ad", "\u200b", "e\u0301", "é", "\u00a0", "İ", "o\u0323\u0300"]
    rng = random.Random(0)
    for _ in range(500):
        chosen = rng.choices(pieces, k=rng.randint(1, 8))
        owners = []  # for each normalised character, the span of its piece
        offset = 0
        for piece in chosen:
            plain = "" if piece in "\u00ad\u200b" else unicodedata.normalize("NFKC", piece)
            owners += [(offset, offset + len(piece))] * len(plain)
            offset += len(piece)
        normalised = NormalisedText("".join(chosen))
        assert len(normalised.text) == len(normalised.lower) == len(owners)
        for start in range(len(owners)):
            for stop in range(start + 1, len(owners) + 1):
                assert normalised.original_span(start, stop) == (owners[start][0], owners[stop - 1][1]), chosen


def test_bans_need_no_pydantic():
    program = "import sys, g2lc.constraints.avoid; assert 'pydantic' not in sys.modules"
    subprocess.run([sys.executable, "-c", program], check=True)


@pytest.mark.parametrize(
    ("text", "count"),
    [("e\u0323\u0301", 1), ("🇳🇴🇸🇪", 2), ("👩🏽‍🚀!", 2), ("\u1112\u1161\u11ab", 1), ("a b\r\nc", 5), ("", 0)],
)
def test_characters_are_counted_as_a_reader_sees_them(text, count):
    assert count_characters(text) == count


@pytest.mark.parametrize(("flag", "bound", "status"), [("max", 6, 0), ("max", 5, 1), ("min", 6, 0), ("min", 7, 1)])
def test_both_bounds_count_grapheme_clusters(flag, bound, status):
    assert main(["revise", "--check", "Go 👨‍👩‍👧🇳🇴!", f"--{flag}-chars", str(bound)]) == status


@pytest.mark.parametrize(
    ("cell", "items"),
    [
        ("dog park", ["dog park"]),
        ("20% more", ["20% more"]),
        ("tl;dr", ["tl;dr"]),
        ("tl;dr, 'wait; see'", ["tl;dr", "wait; see"]),
        ("Acme Co tea", ["Acme Co tea"]),
        ("dog, central\u00a0bank,", ["dog", "central bank"]),
        ("a, , b", ["a", "b"]),
        ("$1,250 fine, 2019,2020", ["$1,250 fine", "2019", "2020"]),
        ("- dog park\r\n- cat", ["dog park", "cat"]),
        ("1. very\n2. just", ["very", "just"]),
        ("- 5", ["- 5"]),
        ('"Washington, D.C.", rain | light snow', ["Washington, D.C.", ["rain", "light snow"]]),
        ('"yes, sir"|"no, sir"', [["yes, sir", "no, sir"]]),
        ('5" nail, 6" nail', ['5" nail', '6" nail']),
        ("'tis, dogs', it's", ["tis, dogs", "it's"]),
        ("!, ?", ["!", "?"]),
        (",", [","]),
        ('",", ;', [",", ";"]),
        ("very\n,\n;", ["very", ",", ";"]),
        ("|", ["|"]),
        ("[draft]", ["[draft]"]),
        ("[very, just]", ["very", "just"]),
        ('[["rain", "rain forest"], "a, b"]', [["rain", "rain forest"], "a, b"]),
        ("['sun' 'big hat']", ["sun", "big hat"]),
        ("""['sun', "it's"]""", ["sun", "it's"]),
        ("", []),
    ],
)
def test_a_cell_is_split_at_commas_and_line_breaks_only(cell, items):
    assert split_cell(cell) == items


@pytest.mark.parametrize("cell", [", ;", "!, ,", "!,,?"])
def test_a_comma_that_may_be_an_item_is_refused(cell):
    with pytest.raises(RequestError, match='write ","'):
        split_cell(cell)


def test_a_list_gives_the_same_phrases_however_it_is_typed():
    phrases = [
        "very",
        "of course",
        "50% off",
        "!",
        ";",
        "...",
        "co-op",
        "New York",
        "1,250",
        "R&D",
        "Note: this",
        "C++",
    ]
    rng = random.Random(0)
    for _ in range(500):
        chosen = rng.sample(phrases, rng.randint(2, 4))
        quote = rng.choice(["{}", '"{}"', "“{}”", "'{}'"])
        items = [quote.format(phrase) for phrase in chosen]
        bulleted = "\n".join(f"• {item}" for item in items)
        for cell in (", ".join(items), "\r\n".join(items), bulleted, json.dumps(chosen), repr(chosen)):
            assert split_cell(cell) == split_bans(cell) == chosen, cell


@pytest.mark.parametrize("split", [split_cell, split_bans])
@pytest.mark.parametrize("cell", ["very; just", "so, very; just", "very\tjust", "so, very \t just"])
def test_what_may_be_a_list_with_another_separator_is_refused(split, cell):
    with pytest.raises(RequestError, match="just' may be one phrase or a list"):
        split(cell)
