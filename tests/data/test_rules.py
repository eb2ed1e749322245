"""However a rule is written down, it is enforced or refused: never lost, and never turned round."""

import json
import random
import re

import openpyxl
import pytest
import saved_rules as saved
from saved_rules import BANS, ENTRIES, some_entries

import g2lc
from g2lc.cli.main import main
from g2lc.constraints.columns import read_fields
from g2lc.data.io.glossaries import glossary_of, read_glossary
from g2lc.session import stated
from g2lc.tasks.revise import REVISE

pytestmark = pytest.mark.filterwarnings("ignore:.*is left out")


def rules_of(glossary):
    everything = (*glossary.entries, *(entry for rule in glossary.patterns for entry in rule.entries))
    return {entry.term: entry.replacements for entry in everything}


def assert_enforced(glossary, entries, written):
    assert rules_of(glossary) == entries, written
    for term, replacements in entries.items():
        assert [one.entry.replacements for one in glossary.occurrences(f"So {term} it is.", False)] == [replacements]


@pytest.mark.parametrize("name", saved.TEXTS)
def test_a_text_gives_the_same_rules_as_a_file_and_as_a_cell(name, tmp_path):
    for seed in range(200):
        entries = some_entries(rng := random.Random(seed))
        text, path = saved.TEXTS[name](entries, rng), tmp_path / name
        path.write_bytes(saved.as_saved(text, rng))
        assert_enforced(read_glossary(path), entries, text)
        if name == "vale.yml":
            with pytest.raises(g2lc.RequestError, match="patterns come only from a file"):
                glossary_of(text)
        else:
            assert_enforced(read_fields({"glossary": text})["glossary"], entries, text)


@pytest.mark.parametrize(("name", "write"), [("a.xlsx", saved.write_workbook), ("a.parquet", saved.write_parquet)])
def test_a_binary_table_gives_the_same_rules(name, write, tmp_path):
    for seed in range(40):
        write(tmp_path / name, entries := some_entries(rng := random.Random(seed)), rng)
        assert_enforced(read_glossary(tmp_path / name), entries, seed)


def test_a_header_that_gives_no_direction_is_refused_with_the_one_to_write():
    for seed in range(100):
        entries = {"employee": ("team member",)} | some_entries(rng := random.Random(seed))
        entries.pop("Github", None)
        with pytest.raises(g2lc.RequestError, match="head the columns `term` and `replacement`"):
            glossary_of(saved.as_table(entries, rng, saved.UNCLEAR))


def test_a_list_of_bans_gives_the_same_bans_however_it_is_typed():
    for seed in range(1000):
        bans = (rng := random.Random(seed)).sample(BANS, rng.randint(1, 4))
        cell = saved.bans_as_cell(bans, rng)
        assert set(read_fields({"avoid": cell})["avoid"]) == set(bans), cell


def test_rules_from_several_places_all_hold(tmp_path, monkeypatch, capsys, no_model):
    monkeypatch.chdir(tmp_path)
    for seed in range(30):
        items = (rng := random.Random(seed)).sample([*ENTRIES.items()], 6)
        first, second, own = (dict(items[at : at + 2]) for at in (0, 2, 4))
        names, bans = rng.sample([*saved.TEXTS], 2), rng.sample(["very", "of course", "!", "co-op"], 3)
        for name, entries in zip(names, (first, second), strict=True):
            (tmp_path / name).write_text(saved.TEXTS[name](entries, rng))
        row = [" ".join(f"So {phrase} it is." for phrase in (*dict(items), *bans))]
        row += [saved.as_pairs(own, rng), saved.bans_as_cell(bans[:1], rng)]
        (tmp_path / "rows.csv").write_text(saved.delimited([["source", "glossary", "avoid"], row], ","))
        flags = ["--glossary", names[0], "--avoid", bans[1], "--glossary", names[1], "--avoid", bans[2]]
        assert main(["revise", "--check", "--json", "--input", "rows.csv", *flags]) == 1
        assert [one["text"] for one in json.loads(capsys.readouterr().out)["violations"]] == [*dict(items), *bans]


@pytest.mark.parametrize(
    ("cell", "bans"),
    [
        ("!, ?", "! ?"), ("! ?", "! ?"), ('"!"', "!"), (",", ","), (", ;", ", ;"), ("!,?", "! ?"),
        ("very;", "very"), ("a, , b", "a b"), ("very\n;\n,", "very ; ,"), ('"a" "b", c', "a b c"), ("“ ”", "“ ”"),
        ("1. very 2. just", "very just"), ("Very Nice", "Very Nice"), ("ve\u200bry\u00a0just", "very just"),
        ("very, ;", "very ;"),
        ("a) very\nb) just", "very just"), ("“very”, “just”.", "very just"), ("very • just", "very just"),
        ("...", "..."), ("3.5, 1,250", "3.5 1,250"), ("very|just", "very just"), ("[draft]", "[draft]"),
    ],
)  # fmt: skip
def test_a_cell_of_bans(cell, bans):
    assert set(read_fields({"avoid": cell})["avoid"]) == set(bans.split())


@pytest.mark.parametrize(
    ("text", "rules"),
    [
        ("utilize,use\nin order to,to", {"utilize": ("use",), "in order to": ("to",)}),
        (
            "Utilize,Use\nLog in,Sign in\nIT,Tech",
            {"utilize": ("use",), "log in": ("sign in",), "IT": ("Tech",)},
        ),
        (
            "Log in,Sign in\nDenylist,Blocklist",
            {"log in": ("sign in",), "Denylist": ("Blocklist",), "denylist": ("blocklist",)},
        ),
        ("'Slack',Teams\nZoom,Meet", {"Slack": ("Teams",), "Zoom": ("Meet",)}),
        ("Plain English,Jargon\nBuy now,Purchase", {"purchase": ("buy now",)}),
        (
            "Avoid,Use,Notes\nBad,Poor,Use in reviews\nsearch term,key phrase",
            {"Bad": ("Poor",), "search term": ("key phrase",)},
        ),
        ("US,United States\nkid,child", {"US": ("United States",), "kid": ("child",)}),
        ("old = new\nbad = good", {"old": ("new",), "bad": ("good",)}),
        ("term = replacement\nkid = child", {"kid": ("child",)}),
        ("Avoid,Reason\nsynergy,sounds cold", {"synergy": ()}),
        ("Words to avoid\nsynergy\nof course", {"synergy": (), "of course": ()}),
        ("Old school\nError", {"old school": (), "error": ()}),
        ("1. synergy\n2. of course", {"synergy": (), "of course": ()}),
        ("English,German\nfile,Datei", {"file": ("Datei",)}),
        ("Term,Instead of\nchild,kid|tot", {"kid": ("child",), "tot": ("child",)}),
        ("Term,Option 1,Source,Replacement\nkid,x,AP,child", {"kid": ("child",)}),
        ("Avoid,Alternative 1,Alternative 2\nkid,child,minor", {"kid": ("child", "minor")}),
        ("Avoid,Use\nkid,child\n\nUse,Avoid\nbuy,purchase", {"kid": ("child",), "purchase": ("buy",)}),
        ("sep=;\nOwner:;Ann\nterm;replacement\nkid;child", {"kid": ("child",)}),
        ("kid     child\nlog in  sign in", {"kid": ("child",), "log in": ("sign in",)}),
        ("kid: child\nlog in: sign in", {"kid": ("child",), "log in": ("sign in",)}),
        ("1. kid → child.\n2. tot → infant.", {"kid": ("child",), "tot": ("infant",)}),
        ('"kid = child",\n"tot = infant",', {"kid": ("child",), "tot": ("infant",)}),
        ("term,replacement\nkid\u200b,(delete)\n–,—\n->,→", {"kid": (), "–": ("—",), "->": ("→",)}),
        ("e.g. = for example # Latin\nand = &", {"e.g.": ("for example",), "and": ("&",)}),
        ('"Washington, D.C.",DC\nnay,"\'no, thanks\'"', {"Washington, D.C.": ("DC",), "nay": ("no, thanks",)}),
    ],
)
def test_a_glossary_as_someone_typed_it(text, rules):
    assert rules_of(glossary_of(text)) == rules


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Term,Notes\nkid,sounds cold", "line 1: it is unclear"),
        ("Term,Approved\nkid,no\nchild,yes", "line 1: it is unclear"),
        ("Use,Slang\nBuy,Purchase", "line 1: it is unclear"),
        ("en,de,fr\nfile,Datei,fichier", "line 1: it is unclear"),
        ("Preferred term\nchild\nbuy", "line 1: it is unclear"),
        ("Spring report\nkid,child", "line 1 may be a title or a ban"),
        ("Kid,Child\nterm,replacement\ntot,infant", "line 1 stands above the header"),
        ("\x1b[32mkid = child", "unprintable"),
        ("Avoid,Use\nSlack,Teams\nPurchase,Buy", "every term has a capital"),
        ("kid,child,sounds cold", "line 1: more than a term"),
        ("term,replacement\nkid,child,minor", "line 2: more than a term"),
        ("Term,Status,Use instead\nchild,approved,", "line 2: a term with no replacement is banned"),
        ("Use,Avoid\nchild,", "line 2: the replacement 'child' has no term"),
        ("kid = child\npurchase buy", "line 2: write 'purchase buy' as"),
        ("kid - sounds cold\ntot - infant", "line 1: write"),
        ("child ← kid\nbuy ← purchase", "line 1: write"),
        ("Use child instead of kid\nUse buy rather than purchase", "line 1: write"),
        ("kid -> child -> minor", "two marks"),
        ("kid = child, minor", "may be a list"),
        ("kid / tot = child", "may be a list"),
        ("login (verb) = log in", "may be a remark"),
        ("kid\tN/A", "may be a remark"),
        *((f"well known = {mark}", "is no replacement") for mark in "-_—?"),
        ("colou?r = color", "is a pattern"),
        ('{"utiliz(e|ed)": "use"}', "is a pattern"),
        ('kid,"child\ntot,infant', "line 1: a quote is not closed"),
        ("avoid: [very]\ninflect: true", "key `avoid` of a rules file"),
        ('["terms.csv"]', "names a file"),
        ("terms.csv", "must hold lines such as"),
    ],
)
def test_what_could_be_read_in_two_ways_is_refused_with_its_place(text, message):
    with pytest.raises(g2lc.RequestError, match=re.escape(message)):
        glossary_of(text)


@pytest.mark.parametrize(
    ("state", "rows", "message"),
    [("hidden", [["Avoid", "Use"], ["tot", "infant"]], "is hidden"), ("visible", [["tot", "infant"]], "has no header")],
)
def test_a_sheet_whose_rules_are_in_doubt_is_refused(tmp_path, state, rows, message):
    book = openpyxl.Workbook()
    second = book.create_sheet("More")
    second.sheet_state = state
    for sheet, own in ((book.active, [["Use", "Avoid"], ["child", "kid"]]), (second, rows)):
        for row in own:
            sheet.append(row)
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(g2lc.DataError, match=f"sheet 'More' {message}"):
        read_glossary(tmp_path / "a.xlsx")


@pytest.mark.parametrize("cell", ["Banned: very, just", "very (filler), just", "utiliz*"])
def test_a_ban_that_would_match_nothing_is_refused(cell):
    with pytest.raises(g2lc.RequestError, match="avoid holds"):
        read_fields({"avoid": cell})


def test_lists_as_python_gives_them(tmp_path, no_model):
    for name, text in (("a.txt", "colour = color"), ("b.csv", "centre,center")):
        (tmp_path / name).write_text(text)
    files = [tmp_path / "a.txt", str(tmp_path / "b.csv")]
    assert no_model.revise("The colour of the centre.", glossary=files).output == "The color of the center."
    for avoid in ("very, of course", ["very|of course"]):
        assert stated(REVISE, {"avoid": avoid}) == {"avoid": ("very", "of course")}


def test_a_ban_that_yaml_takes_for_a_tag_is_refused(tmp_path, capsys):
    (tmp_path / ".g2lc.yaml").write_text("glossary: {kid: child}\navoid: !\n")
    (tmp_path / "a.md").write_text("Go!")
    assert main(["check", str(tmp_path)]) == 2 and "in quotes, at line 2" in capsys.readouterr().err
