"""After `g2lc fix`, `g2lc check` passes, and it still finds what is new."""

import json
import random
import shutil
from pathlib import Path

import pytest
from projects import write_files

from g2lc.cli.main import main

BASELINE = Path(".g2lc-baseline.json")
OLD = "The firm made a firm offer.\n"
NEW = "The company made a firm offer.\n"


@pytest.fixture
def fix(tmp_path, monkeypatch, offline, script):
    """Runs `fix` with a critic that knows the two senses of "firm" in `OLD`."""
    monkeypatch.chdir(tmp_path)
    write_files({".g2lc.yaml": "glossary: {firm: company}\n", "a.md": OLD})
    script.good = [NEW.strip()]
    return lambda *arguments: main(["fix", *arguments])


def records(path=BASELINE):
    return json.loads(path.read_text())["files"]


def lines_found(capsys, *arguments):
    capsys.readouterr()
    main(["check", *arguments, "--format", "json"])
    return [(one["file"], one["line"]) for one in json.loads(capsys.readouterr().out)]


def test_check_passes_after_fix(fix, capsys):
    assert fix(".") == 0
    assert Path("a.md").read_text() == NEW
    assert main(["check", "."]) == 0
    ((record,),) = records().values()
    assert (record["text"], record["reason"]) == ("firm", "another sense")
    assert "offer" not in BASELINE.read_text()  # a document may be private
    assert lines_found(capsys, ".", "--no-baseline") == [("a.md", 1)]


def test_a_second_fix_asks_no_model_and_writes_nothing(fix, script):
    fix(".")
    written = BASELINE.stat()
    script.judged.clear()
    assert fix(".") == 0
    assert script.judged == []
    assert BASELINE.stat().st_mtime_ns == written.st_mtime_ns


def test_without_the_baseline_fix_decides_again(fix, script):
    fix(".")
    script.good = ["The company made a company offer."]
    assert fix(".", "--no-baseline") == 0
    assert Path("a.md").read_text() == "The company made a company offer.\n"
    assert not BASELINE.exists()


def test_a_record_survives_edits_outside_its_sentence(fix):
    fix(".")
    blocks = ["# Prices\n", "Read *this* [first](a.md).\n", "- one\n- two\n", "```\nfirm\n```\n", "> Quoted.\n"]
    forms = [NEW, "The company made\na firm offer.\n", f"We asked. {NEW}", "The company made a **firm** offer. Good.\n"]
    generator = random.Random(0)
    for _ in range(20):
        parts = [*generator.sample(blocks, 3), generator.choice(forms)]
        generator.shuffle(parts)
        Path("a.md").write_text("\n".join(parts), newline=generator.choice(["\n", "\r\n"]))
        assert main(["check", "."]) == 0, parts


@pytest.mark.parametrize(
    ("files", "found"),
    [
        ({"a.md": f"{NEW}\nOur firm is old.\n"}, [("a.md", 3)]),
        ({"a.md": "The company is a firm offering loans.\n"}, [("a.md", 1)]),
        ({"a.md": f"{NEW}\n{NEW}"}, [("a.md", 1), ("a.md", 3)]),
        ({"b.md": NEW}, [("b.md", 1)]),
        ({".g2lc.yaml": "glossary: {firm: solid}\n"}, [("a.md", 1)]),
        ({".g2lc.yaml": "glossary: t.csv\n", "t.csv": "term,replacement,always\nfirm,company,yes\n"}, [("a.md", 1)]),
    ],
)
def test_a_record_accepts_nothing_else(fix, capsys, files, found):
    fix(".")
    write_files(files)
    assert lines_found(capsys, ".") == found


def test_a_copy_of_the_project_passes_from_any_folder(fix, tmp_path_factory, monkeypatch):
    write_files({"docs/b.md": OLD})
    fix(".")
    copy = shutil.copytree(".", tmp_path_factory.mktemp("clone") / "project")
    monkeypatch.chdir(copy / "docs")
    assert main(["check", "b.md", ".."]) == 0


@pytest.mark.parametrize(
    ("folders", "named", "place"),
    [([".git"], "docs/x/b.md", "."), ([], "docs", "docs"), ([], "docs/x/b.md", "docs/x")],
)
def test_with_no_rules_file_it_goes_to_the_top_of_the_project(fix, folders, named, place):
    Path(".g2lc.yaml").unlink()
    write_files({"docs/x/b.md": OLD, "terms.txt": "firm = company\n"})
    for folder in folders:
        Path(folder).mkdir()
    fix(named, "--glossary", "terms.txt")
    assert list(Path().rglob(BASELINE.name)) == [place / BASELINE]
    assert main(["check", "docs/x/b.md", "--glossary", "terms.txt"]) == 0


def test_records_go_with_their_sentence_or_file_and_others_stay(fix):
    write_files({"b.md": OLD, "c.md": OLD, "other.yaml": "glossary: {offer: bid}\n"})
    fix(".")
    fix("c.md", "--rules", "other.yaml")
    write_files({"a.md": "Nothing.\n"})
    Path("b.md").unlink()
    fix("a.md")
    assert {name: [one["text"] for one in own] for name, own in records().items()} == {"c.md": ["firm", "offer"]}


def test_a_diff_writes_no_baseline(fix):
    assert fix(".", "--diff") == 1
    assert not BASELINE.exists()


def test_a_replacement_that_would_stutter_is_a_skip(fix):
    write_files({".g2lc.yaml": "glossary: {CLI: command-line tool}\n", "a.md": "Run the CLI command.\n"})
    assert (fix("."), main(["check", "."])) == (0, 0)


def test_what_is_not_mended_fails_the_check_unless_it_is_accepted(fix, quick):
    write_files({".g2lc.yaml": "avoid: [old]\n", "a.md": "The old dog sleeps.\n"})
    assert (fix(".", "--config", str(quick)), main(["check", "."])) == (1, 1)
    assert (fix(".", "--config", str(quick), "--accept"), main(["check", "."])) == (0, 0)
    assert (fix("."), Path("a.md").read_text()) == (0, "The old dog sleeps.\n")


def test_a_missing_model_accepts_nothing(fix):
    assert fix(".", "--accept", "--generator", "./missing") == 1
    assert not BASELINE.exists()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("<<<<<<< HEAD\n{}", "not valid JSON"),
        ("[" * 100_000, "not valid JSON"),
        ('{"format_version": 1, "files": {"a.md": [{"rule": 1}]}}', "not a baseline"),
        ("[]", "not a baseline"),
        ('{"format_version": 2}', "format version 2"),
    ],
    ids=["conflict", "nested", "record", "list", "version"],
)
def test_a_damaged_baseline_is_refused_before_any_edit(fix, capsys, content, message):
    write_files({BASELINE.name: content})
    assert (fix("."), main(["check", "."])) == (2, 2)
    assert message in capsys.readouterr().err
    assert (Path("a.md").read_text(), BASELINE.read_text()) == (OLD, content)


@pytest.mark.parametrize(
    "rules",
    ["Color: Colour\n", "extends: substitution\nmessage: Use '%s'.\nswap:\n  colors?: colour\n"],
    ids=["an entry with capitals", "a pattern"],
)
def test_a_record_is_neither_doubled_nor_kept_past_its_sentence(rules, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("Terms.yml").write_text(rules)
    Path("a.md").write_text("It has a color colour mix.\n")
    fix = ["fix", "a.md", "--glossary", "Terms.yml"]
    assert main(fix) == main(fix) == 0
    assert len(records()["a.md"]) == 1
    Path("a.md").write_text("She said nothing.\n")
    assert main(fix) == 0
    assert not BASELINE.exists()


def test_a_record_of_a_file_that_cannot_exist_is_dropped(fix):
    fix(".")
    kept = records()
    BASELINE.write_text(json.dumps({"format_version": 1, "files": {**kept, "a" * 5000: kept["a.md"]}}))
    assert fix(".") == 0
    assert records() == kept
