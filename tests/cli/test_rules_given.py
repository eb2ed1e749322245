"""No rule of a command line is dropped, no check passes that checked nothing, and the rules can be shown."""

from pathlib import Path

import pytest

from g2lc.cli.main import main


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Gives the exit status, the output and the messages."""
    monkeypatch.chdir(tmp_path)

    def command(arguments, files=None):
        for name, text in (files or {}).items():
            Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())
        try:
            status = main(arguments.split() if isinstance(arguments, str) else arguments)
        except SystemExit as stop:
            status = stop.code
        return status, *capsys.readouterr()

    return command


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("revise --check a.md --avoid very", "a.md is the name of a file"),
        ("revise --check absent.md --avoid very", "absent.md is the name of a file"),
        ("correct a.csv", "a.csv is the name of a file"),
        ("check a.md --avoid very b.md", "b.md is a file"),
        ("revise Fine --avoid a.csv", "a.csv is a file"),
        ("revise Fine --avoid utiliz*", "holds the pattern"),
        ("revise --check Fine", "nothing to check: give a rule"),
        ("revise --check --input a.csv --inflect", "nothing to check: give a rule"),
        ("revise --check --input b.md --avoid very", "b.md holds no text"),
        ("revise --check --input header.csv --avoid very", "header.csv holds no text"),
        ("revise --check --input a.md --avoid very --output c.md", "--check writes no file"),
        ("revise --check --input a.md --input b.md --avoid very", "--input: is given twice"),
        ("revise Fine --max-words 3 --max-words 9", "--max-words: is given twice"),
        ("check . --rules none.yaml", "only documents that are excluded"),
        ("check a.md --rules a --rules b", "--rules: is given twice"),
        ("revise Fine --max-chars 1.000", "max_chars must be a whole number"),
    ],
)
def test_a_command_that_would_drop_a_rule_or_check_nothing_is_refused(run, no_model, arguments, message):
    files = {"a.md": "It is very good.\n", "b.md": "\n", "a.csv": "source\nFine.\n", "header.csv": "source\n"}
    files["none.yaml"] = "avoid: very\nexclude: '*.md'"
    status, out, err = run(arguments, files)
    assert (status, out) == (2, "") and message in err


def test_the_rules_are_shown_as_they_were_understood(run, no_model):
    files = {
        "g.csv": "Right,Wrong\nchild,kid\n,synergy\n",
        "rows.csv": 'source,avoid,keywords\nHi.,"!, ?",Acme Co tea\n',
    }
    status, out, _ = run("revise --show-rules --input rows.csv --glossary g.csv --avoid a|b --max-chars 1,000", files)
    assert status == 0 and out.splitlines() == [
        "avoid: “a”", "avoid: “b”", "glossary: “kid” → “child”  (g.csv, line 2)",
        "glossary: “synergy” is banned  (g.csv, line 3)", "max_chars: 1000", "rows.csv:2: keywords: “Acme Co tea”",
        "rows.csv:2: avoid: “!”", "rows.csv:2: avoid: “?”",
    ]  # fmt: skip
    status, out, _ = run("fix a.md --show-rules --avoid so", {"a.md": "A kid.", ".g2lc.yaml": "glossary: kid = child"})
    assert status == 0 and out.startswith("for a.md:\n  avoid: “so”\n  glossary: “kid” → “child”")
    assert Path("a.md").read_text() == "A kid."


@pytest.mark.parametrize("output", ["", "--output out.csv"])
def test_a_run_that_needs_no_model_loads_none(run, no_model, output):
    files = {"rows.txt": "The colour is red.\n\nFine.\n", "g.txt": "colour = color"}
    status, out, _ = run(f"revise --input rows.txt --glossary g.txt {output}", files)
    assert status == 0 and "The color is red." in (Path("out.csv").read_text() if output else out)


def test_rows_from_python_load_no_model_where_none_needs_one(no_model):
    results = no_model.run("revise", ["The colour is red.", "It is very red."], glossary={"colour": "color"})
    assert [result.output for result in results] == ["The color is red.", "It is very red."]


def test_another_encoding_is_asked_for_and_serves_the_glossary_too(run):
    files = {"a.txt": "Кошка сидит на окне.\n".encode("cp1251"), "g.csv": "сидит,спит\n".encode("cp1251")}
    status, _, err = run("revise --check --input a.txt --avoid so", files)
    assert status == 2 and "--encoding" in err
    for content in (files["g.csv"], "сидит,спит\n"):
        status, out, _ = run("revise --check --input a.txt --glossary g.csv --encoding cp1251", {"g.csv": content})
        assert status == 1 and "'сидит' breaks" in out


def test_a_documents_result_that_its_encoding_cannot_hold_says_so_and_is_marked(run):
    files = {
        "a.html": "<p>The café in Lodz is near the river.</p>".encode("cp1252"),
    }
    files["g.txt"] = "term,replacement,always\nLodz,Łódź,yes"
    status, _, err = run("revise --input a.html --glossary g.txt --output b.html", files)
    assert (status, Path("b.html").read_text("utf-8")) == (0, "\ufeff<p>The café in Łódź is near the river.</p>")
    assert "the result is in UTF-8" in err


def test_a_term_that_cannot_be_replaced_is_an_error_and_a_document_still_gets_the_rest(run, no_model):
    files = {"g.txt": "CLI = command-line tool\ncolour = color", "a.md": "The colour.\n\nRun the CLI command.\n"}
    status, out, err = run(["revise", "Run the CLI command.", "--glossary", "g.txt"], files)
    assert (status, out) == (2, "") and "'CLI' in line 1 cannot be replaced" in err
    status, out, err = run("revise --input a.md --glossary g.txt")
    assert (status, out) == (1, "The color.\n\nRun the CLI command.\n") and "'CLI' in line 3" in err
