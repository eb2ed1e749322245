"""`g2lc revise`: glossaries, open repairs, labels, documents and `--check`."""

import json

import pytest
from checker import faults
from conftest import QUICK
from pyarrow import parquet
from random_requests import requests
from styled import fixed

import g2lc
from g2lc.cli.main import main
from g2lc.searchers.registry import GENERAL


@pytest.mark.parametrize(
    ("source", "glossary", "expected"),
    [
        ("The colours.  Then teh file.\n", {"colour": "color"}, "The colors.  Then teh file.\n"),
        ("Check the white-list first.", {"white-list": "whitelist"}, "Check the whitelist first."),
        ("Restart the server.", {"whitelist": "allowlist"}, "Restart the server."),
        ("They utilised it.", {"utilise": "utilize"}, "They utilized it."),
        ("Ask Github or GitHub.", {"github": "GitHub"}, "Ask GitHub or GitHub."),
    ],
)
def test_a_respelling_needs_no_model(no_model, source, glossary, expected):
    result = no_model.revise(source, glossary=glossary, inflect=True)
    assert result.output == expected
    assert all(change.rule.startswith("glossary") for change in result.changes)
    assert no_model.revise(expected, glossary=glossary, inflect=True).changes == ()


@pytest.mark.parametrize(
    ("source", "glossary", "expected"),
    [
        ("Those who logged in must log in.", {"log in": "sign in"}, "Those who signed in must sign in."),
        ("An employee purchased it.", {"employee": "team member", "purchase": "buy"}, "A team member bought it."),
        ("The kids' toys and a kid's hat.", {"kid": "child"}, "The children's toys and a child's hat."),
        ("FOLDER and Folders.", {"folder": "directory"}, "DIRECTORY and Directories."),
        ("Use a hard disk or a disk.", {"disk": "drive", "hard disk": "SSD"}, "Use an SSD or a drive."),
        ("The app is a mobile app.", {"app": "mobile app"}, "The mobile app is a mobile app."),
        ("A **folder**, `folder`, /a/folder.", {"folder": "inbox"}, "An **inbox**, `folder`, /a/folder."),
    ],
)
def test_grammar_follows_a_replacement(source, glossary, expected):
    assert fixed("a.txt", source, glossary, inflect=True) == expected


def test_what_was_skipped_is_a_column_of_any_output(offline, tmp_path):
    (tmp_path / "in.csv").write_text("source,skipped\nPass --whitelist a whitelist.,no\n")
    (tmp_path / "terms.csv").write_text("whitelist,allowlist\n")
    arguments = ["revise", "--input", str(tmp_path / "in.csv"), "--glossary", str(tmp_path / "terms.csv"), "--output"]
    expected = [{"start": 7, "text": "whitelist", "rule": "glossary: whitelist → allowlist", "reason": "identifier"}]
    for name in ("out.jsonl", "out.csv", "out.parquet", "out.xlsx"):
        assert main([*arguments, str(tmp_path / name)]) == 0
    assert (
        json.loads((tmp_path / "out.jsonl").read_text()).items() >= {"skipped": expected, "input_skipped": "no"}.items()
    )
    assert parquet.read_table(tmp_path / "out.parquet")["skipped"].to_pylist() in ([expected], [json.dumps(expected)])


def test_the_model_picks_among_replacements(lm):
    result = g2lc.load(lm=lm).revise("The dog sees a feline.", glossary={"feline": ["follows", "cat"]})
    assert result.output == "The dog sees a cat."


@pytest.mark.parametrize(
    ("content", "more", "message"),
    [
        ("term,replacement\na,b\nb,c\n", [], "line 2: the replacement 'b' is itself a term"),
        ("dog\tcat\ndog\tcow\n", [], "line 2: 'dog' has another replacement"),
        ("dog,cat\n", ["--keywords", "dog"], "line 1"),
        ("dog,cat\n", ["--avoid", "cat"], "line 1"),
        ("dog,cat,cow\n", [], "more than a term and its replacement"),
    ],
)
def test_a_glossary_that_contradicts_is_refused_with_its_line(tmp_path, capsys, content, more, message):
    (tmp_path / "terms.csv").write_text(content)
    assert main(["revise", "A dog.", "--glossary", str(tmp_path / "terms.csv"), *more]) == 2
    assert message in capsys.readouterr().err


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_document_is_checked_and_revised_and_keeps_its_bytes(no_model, tmp_path, capsys, monkeypatch, encoding):
    monkeypatch.chdir(tmp_path)
    text = "# Café\r\n\r\n```\r\ncolour\r\n```\r\n- It is teh end. Open the *colour*.\r\n"
    (tmp_path / "a.md").write_bytes(text.encode(encoding))
    (tmp_path / "terms.json").write_text(json.dumps({"colour": "color"}))
    arguments = ["revise", "--input-format", "document", "--glossary", "terms.json", "--input"]
    assert main([*arguments, "a.md", "--check"]) == 1
    assert capsys.readouterr().out == "a.md:6:28: 'colour' breaks glossary: colour → color\n"
    assert main([*arguments, "a.md", "--output", "b.md"]) == main([*arguments, "b.md", "--check"]) == 0
    assert (tmp_path / "b.md").read_bytes() == text.replace("*colour", "*color").encode(encoding)


def test_a_check_of_rows_gives_each_rows_line(no_model, tmp_path, capsys):
    (tmp_path / "a.csv").write_text("source,max_chars\nFine.,9\n\nIt is very long.,9\n")
    arguments = ["revise", "--check", "--input", str(tmp_path / "a.csv"), "--avoid", "very"]
    assert main(arguments) == main([*arguments, "--json"]) == 1
    long, banned, _, row = capsys.readouterr().out.splitlines()
    assert ":4:1: max_chars" in long and ":4:7: 'very' breaks avoid" in banned
    assert json.loads(row)["violations"][1] == {"start": 6, "text": "very", "rule": "avoid: very"}


def test_only_a_sentence_with_a_violation_is_searched(lm):
    result = g2lc.load(lm=lm).revise("Teh  cat is heer. The old dog sees a cat.", avoid=["old"], trace=True)
    assert result.output.startswith("Teh  cat is heer. The ") and "old" not in result.output
    assert result.trace and not any("heer" in step.sentence for step in result.trace)
    assert [change.rule for change in result.changes] == ["avoid: old"]


def test_a_long_text_loses_a_phrase_and_ends_whole(lm):
    result = g2lc.load(lm=lm).revise("The old dog sees a big cat in New York, and my tiger likes it.", max_chars=40)
    assert len(result.output) <= 40 and result.output.endswith("in New York.")


@pytest.mark.parametrize("method", GENERAL)
def test_random_requests_are_met_or_refused(lm, method):
    rows = requests(20, method, sources=True)
    results = list(g2lc.load(lm=lm, method=method, config=QUICK).run("revise", rows))
    assert sum(result.error is None for result in results) > 12
    assert not [
        faults(row, r.output) for row, r in zip(rows, results, strict=True) if r.output and faults(row, r.output)
    ]


@pytest.mark.parametrize("config", [None, "gradient-free"])
def test_a_label_is_a_hard_constraint(lm, hub, config):
    import transformers

    classify, editor = (
        transformers.pipeline("text-classification", hub["bert"]),
        g2lc.load(lm=lm, classifier=hub["bert"], config=config),
    )
    rows = [
        {"source": source, "toward": label}
        for source in ("The dog sees a cat", "My old tiger likes the river", "A doctor buys coffee")
        for label in ("positive", "entailment", "contradiction")
    ]
    answered = [
        (row, result.output) for row, result in zip(rows, editor.run("revise", rows), strict=True) if result.output
    ]
    assert sum(row["source"] == text for row, text in answered) == 3 < len(answered)
    assert all(classify(text)[0]["label"] == row["toward"] for row, text in answered)
    with pytest.raises(g2lc.RequestError, match="choose from: contradiction, entailment, positive"):
        editor.revise("The dog sees a cat.", toward="happy")
