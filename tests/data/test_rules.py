"""However a rule is written down, it is enforced or refused: never lost, and never turned round."""

import json
import random
import re

import openpyxl
import pytest
import saved_rules as saved
from saved_rules import ENTRIES, some_entries

import g2lc
from g2lc.cli.main import main
from g2lc.constraints.columns import read_fields
from g2lc.data.io.glossaries import glossary_of, read_glossary
from g2lc.engine.reading import read_arguments
from g2lc.tasks.revise import REVISE

pytestmark = pytest.mark.filterwarnings("ignore:.*is left out")

AMBIGUOUS = [
    "substitute,replace", "usage,use", "old,new", "new,old", "from,to", "term,word", "Term,Notes", "Use,Slang",
    "plain,fancy", "simple,avoid", "Good,Bad", "british,american", "A,B", "English,Klingon",
]  # fmt: skip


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
        with pytest.raises(g2lc.RequestError, match=r"`term` and `replacement`|`term,replacement`"):
            glossary_of(saved.as_table(entries, rng, saved.UNCLEAR))


def test_rules_from_several_places_all_hold(tmp_path, monkeypatch, capsys, no_model):
    monkeypatch.chdir(tmp_path)
    for seed in range(30):
        items = (rng := random.Random(seed)).sample([*ENTRIES.items()], 6)
        first, second, own = (dict(items[at : at + 2]) for at in (0, 2, 4))
        names, bans = rng.sample([*saved.TEXTS], 2), rng.sample(["very", "of course", "!", "co-op"], 3)
        for name, entries in zip(names, (first, second), strict=True):
            (tmp_path / name).write_text(saved.TEXTS[name](entries, rng))
        row = [" ".join(f"So {phrase} it is." for phrase in (*dict(items), *bans))]
        row += [saved.as_pairs(own, rng), f"{bans[0]},"]
        (tmp_path / "rows.csv").write_text(saved.delimited([["source", "glossary", "avoid"], row], ","))
        flags = ["--glossary", names[0], "--avoid", bans[1], "--glossary", names[1], "--avoid", bans[2]]
        assert main(["revise", "--check", "--json", "--input", "rows.csv", *flags]) == 1
        assert [one["text"] for one in json.loads(capsys.readouterr().out)["violations"]] == [*dict(items), *bans]


@pytest.mark.parametrize(
    ("text", "rules"),
    [
        ("utilize,use\nin order to,to", {"utilize": ("use",), "in order to": ("to",)}),
        ("Utilize,Use\nLog in,Sign in", {"Utilize": ("Use",), "Log in": ("Sign in",)}),
        ("Avoid,Use\nSlack,Teams\nIphone,iPhone", {"Slack": ("Teams",), "Iphone": ("iPhone",)}),
        ("Github,GitHub\nkid,child", {"Github": ("GitHub",), "kid": ("child",)}),
        (
            "Avoid,Use,Notes\nBad,Poor,Use in reviews\nsearch term,key phrase",
            {"Bad": ("Poor",), "search term": ("key phrase",)},
        ),
        ("term,replacement\nusage,use\nold,new", {"usage": ("use",), "old": ("new",)}),
        ("kid,child\nsubstitute,replace", {"kid": ("child",), "substitute": ("replace",)}),
        ("New,Old,Notes\nchild,kid,", {"kid": ("child",)}),
        ("| New | Old |\n|-|-|\n| **child** | `kid` |", {"kid": ("child",)}),
        ('[{"to": "child", "from": "kid"}, {"to": "buy", "from": "get"}]', {"kid": ("child",), "get": ("buy",)}),
        (
            '{"term": "word", "avoid": "shun", "use": "wield"}',
            {"term": ("word",), "avoid": ("shun",), "use": ("wield",)},
        ),
        ("term,replacement\n'avoid',use\nterm,replacement", {"avoid": ("use",)}),
        ("# Ours, not theirs\nkid,child\n# More, later\ntot,infant", {"kid": ("child",), "tot": ("infant",)}),
        ("term = replacement\navoid = use", {"avoid": ("use",)}),
        ("kid,child\nenglish,English", {"english": ("English",), "kid": ("child",)}),
        ("en-GB,en-US\ncolour,color", {"colour": ("color",)}),
        ("it is,it was\nkid,child", {"it is": ("it was",), "kid": ("child",)}),
        ("Words to avoid\nTerm,Use instead\nkid,child", {"kid": ("child",)}),
        ("Our words, May 2031\n# By Ann, Bo\nterm,replacement\nkid,child", {"kid": ("child",)}),
        ("US,United States\nkid,child", {"US": ("United States",), "kid": ("child",)}),
        ("old = new\nbad = good", {"old": ("new",), "bad": ("good",)}),
        ("term = replacement\nkid = child", {"kid": ("child",)}),
        ("Avoid,Reason\nsynergy,sounds cold", {"synergy": ()}),
        ("Words to avoid\nsynergy\nof course", {"synergy": (), "of course": ()}),
        ("Old school\nError", {"Old school": (), "Error": ()}),
        ("1. synergy\n2. of course", {"synergy": (), "of course": ()}),
        ("English,German\nfile,Datei", {"file": ("Datei",)}),
        ("Use,Instead of\nchild,kid|tot", {"kid": ("child",), "tot": ("child",)}),
        ("Term,Option 1,Source,Replacement\nkid,x,AP,child", {"kid": ("child",)}),
        ("Avoid,Alternative 1,Alternative 2\nkid,child,minor", {"kid": ("child", "minor")}),
        (
            "Avoid|Use\n--|--\nkid|child\n\nUse|Avoid\n--|--\nbuy|purchase",
            {"kid": ("child",), "purchase": ("buy",)},
        ),
        ("sep=;\nOwner:;Ann\nterm;replacement\nkid;child", {"kid": ("child",)}),
        ("kid     child\nlog in  sign in", {"kid": ("child",), "log in": ("sign in",)}),
        ("kid: child\nlog in: sign in", {"kid": ("child",), "log in": ("sign in",)}),
        ('"kid = child",\n"tot = infant",', {"kid": ("child",), "tot": ("infant",)}),
        ("term,replacement\nkid\u200b,\n–,—\n->,→", {"kid": (), "–": ("—",), "->": ("→",)}),
        ("e.g. = for example # Latin\nand = &", {"e.g.": ("for example",), "and": ("&",)}),
        ('"Washington, D.C.",DC\nnay,"\'no, thanks\'"', {"Washington, D.C.": ("DC",), "nay": ("no, thanks",)}),
    ],
)
def test_a_glossary_as_someone_typed_it(text, rules):
    assert rules_of(glossary_of(text)) == rules


@pytest.mark.parametrize(
    ("text", "message"),
    [
        *((f"{row}\nkid,child", f"line 1: {row!r} could be a header or a rule") for row in AMBIGUOUS),
        ("Term,Preferred\nkid,no\nchild,yes", "line 1: the column of replacements only says yes or no"),
        ("Term,Avoid,Use instead\na,kid,child", "line 1: it is unclear"),
        ("en,de,fr\nfile,Datei,fichier", "line 1: it is unclear"),
        ("| kid | child |\n|---|---|\n| tot | infant |", "line 1: it is unclear"),
        ('[{"a": "kid", "b": "child"}, {"a": "tot", "b": "infant"}]', "it is unclear from 'a,b'"),
        ('{"term": "kid", "replacement": "child"}', "could be a record's headings or terms"),
        ('[{"from": "kid", "to": "child"}]', "could be a record's headings or terms"),
        ('{"kid": {"use": "child"}}', "must be text"),
        ('[{"term": "kid", "replacement": {"a": "b"}}]', "entry 1: a cell holds a mapping"),
        ("Banned words:\n- synergy\n- leverage", "is a title, give just the list"),
        ("Preferred term\nchild\nbuy", "line 1: 'Preferred term' could be a header or a rule"),
        ("avoid\nsynergy", "line 1: 'avoid' could be a header or a rule"),
        ("Spring report\nkid,child", "line 1 could be a title or a ban"),
        ("house style\nnew,old\nchild,kid", "line 2: 'new,old' could be a header or a rule"),
        ("Avoid,Use\nkid,child\nUse,Avoid\nbuy,purchase", "line 3: 'Use,Avoid' could be another header"),
        ("Avoid,Use\nkid,child\n\nNew,Old\nbuy,purchase", "line 4: 'New,Old' could be another header"),
        ("avoid = use\nkid = child", "line 1 could be a header or a rule"),
        ("# new,old\nchild,kid", "line 1: '# new,old' could be a header or a rule"),
        ("terms\nkid,child", "line 1 could be a title or a ban"),
        ("House style\nWords to avoid\nsynergy", "line 2: 'Words to avoid' could be a header or a ban"),
        ('{"kid": "child", "login": [{"replacement": "sign in", "pos": "verb"}]}', "must be text"),
        ("Use -> Avoid\nchild -> kid", "line 1 could be a header or a rule"),
        ("term,replacement\n# of,number of", "line 2 could be a comment or a rule"),
        ("term,replacement,notes\n,,to be decided", "line 2: the row has no term"),
        ("term,replacement,pos\nfirm,solid,nuon", "line 2: `pos` must be noun, verb or empty"),
        ("term,replacement,pos,Part of speech\nkid,child,,", "`pos` is given twice"),
        ("1. kid → child.\n2. tot → infant.", "line 1: every pair ends in a full stop"),
        ("term,replacement\nkid,(delete)", "may be a remark"),
        ("synergy\nwell, actually\nleverage", "line 2: 'well, actually' may be a list"),
        ('term,replacement\nkid,"child\nfoot,12"', "line 2: a quote opens a cell and is closed only on line 3"),
        ("Kid,Child\nterm,replacement\ntot,infant", "line 1 stands above the header"),
        ("\x1b[32mkid = child", "unprintable"),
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
        ('kid,"child\ntot,infant', "line 1: a quote opens a cell and is not closed"),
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


@pytest.mark.parametrize("row", AMBIGUOUS)
def test_both_ways_to_write_an_ambiguous_first_row_work(row):
    term, replacement = row.split(",")
    assert rules_of(glossary_of(f"term,replacement\n{row}\nkid,child")) == {term: (replacement,), "kid": ("child",)}
    assert rules_of(glossary_of("replacement,term\nchild,kid")) == {"kid": ("child",)}


@pytest.mark.parametrize("heading", ["pos", "POS", "Part of speech", "part_of_speech"])
def test_a_term_has_an_entry_for_each_part_of_speech(heading):
    text = f"term,{heading},replacement\nlogin,Noun,sign-in\nlogin,verb,sign in\nkid,,child"
    found = [(entry.term, entry.pos, entry.replacements) for entry in glossary_of(text).entries]
    assert found == [("login", "noun", ("sign-in",)), ("login", "verb", ("sign in",)), ("kid", None, ("child",))]


def aliased(depth):
    """YAML that is deep only once its aliases are expanded."""
    return "a0: &a0 [x]\n" + "".join(f"a{level + 1}: &a{level + 1} [*a{level}]\n" for level in range(depth))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.json", "[" * 100_000),
        ("a.json", '{"a":' * 33 + "1" + "}" * 33),
        ("a.yaml", "[" * 100_000),
        ("a.yaml", "- " * 100_000 + "a"),
        ("a.yaml", "? " * 100_000 + "a"),
        ("a.yaml", "".join(f"{' ' * level}a:\n" for level in range(2000))),
        ("a.yaml", aliased(400)),
        ("a.yaml", "a: &a [*a]"),
    ],
    ids=lambda value: value[:8],
)
def test_nesting_past_the_limit_is_refused(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    with pytest.raises(g2lc.DataError, match="nested deeper than the limit of 32"):
        read_glossary(tmp_path / name)


def test_lists_as_python_gives_them(tmp_path, no_model):
    for name, text in (("a.txt", "colour = color"), ("b.csv", "centre,center")):
        (tmp_path / name).write_text(text)
    files = [tmp_path / "a.txt", str(tmp_path / "b.csv")]
    assert no_model.revise("The colour of the centre.", glossary=files).output == "The color of the center."
    for avoid in ("very, of course", ["very|of course"]):
        assert read_arguments(REVISE, {"avoid": avoid}) == {"avoid": ("very", "of course")}


def test_a_ban_that_yaml_takes_for_a_tag_is_refused(tmp_path, capsys):
    (tmp_path / ".g2lc.yaml").write_text("glossary: {kid: child}\navoid: !\n")
    (tmp_path / "a.md").write_text("Go!")
    assert main(["check", str(tmp_path)]) == 2 and "in quotes, at line 2" in capsys.readouterr().err


def test_only_a_noun_or_a_verb_narrows_an_entry():
    glossary = glossary_of("Term,Replacement,Part of speech\nfirm,solid,Adjective\nlogin,sign in,v.\nask,request,n")
    assert [entry.pos for entry in glossary.entries] == [None, "verb", "noun"]
